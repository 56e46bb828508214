"""The admins' way in, without which no client can be approved in a browser."""

import ssl
from collections.abc import AsyncIterator

from server.doctor import tls
from server.doctor.finding import Finding, fault, fine, note
from server.doctor.probe import NoAnswer, UntrustedCertificate, probe
from server.settings import Settings


async def examine_console(settings: Settings) -> AsyncIterator[Finding]:
    if settings.console_url:
        yield await _knock(settings.console_url)
    elif (settings.public_url or "").startswith("https:"):
        yield note(
            "Console", "It accepts forms only at its own port. To use it through nginx, set console_url."
        )


async def _knock(url: str) -> Finding:
    """It may be closed to this machine on purpose, or have a private CA. Neither is a fault."""
    try:
        answer = await probe("GET", f"{url}/readyz", ssl.create_default_context())
    except UntrustedCertificate as error:
        return note("Console", tls.why_untrusted(error))
    except NoAnswer as error:
        return note("Console", f"{url} does not answer from here: {error}. Try it from an admin's computer.")
    match answer.status:
        case 200 if answer.body == b"ready\n":
            return fine("Console", f"{url} is ready.")
        case 403:
            return note("Console", f"{url} is closed to this machine. Check that `allow` lists your admins.")
        case 503 if "retry-after" in answer.headers:
            return fault("Console", "The daemon is not ready. See Database above, or its log.")
    return fault(
        "Console",
        f"{url}/readyz answers {answer.status}, not as we do. Have the proxy pass it to console_port.",
    )
