"""The way in: the requests with which a client begins, sent to the public URL."""

import ssl
from collections.abc import AsyncIterator, Iterator
from ipaddress import ip_address
from urllib.parse import urlsplit

import anyio

import oauth
from oauth.metadata import RESOURCE_METADATA_PATH, SERVER_METADATA_PATH, resource_metadata, server_metadata
from server import app
from server.doctor import tls
from server.doctor.finding import Finding, State, fault, fine, note
from server.doctor.probe import Answer, NoAnswer, NoTls, UntrustedCertificate, probe
from server.settings import Settings

_CLAUDES_CALLBACK = "https://claude.ai/api/mcp/auth_callback"
_DECISIVE = (
    "resource",
    "authorization_servers",
    "issuer",
    "authorization_endpoint",
    "token_endpoint",
    "registration_endpoint",
    "code_challenge_methods_supported",
)
_PING = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}'
_AS_A_CLIENT = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}


class _Broken(Exception):
    """A step failed, and a client would get no further."""


async def examine_entrance(settings: Settings) -> AsyncIterator[Finding]:
    config = app.oauth_config(settings)
    for finding in _settings(settings):
        yield finding
    if settings.public_url:
        yield (addresses := await _addresses(urlsplit(config.public_url).hostname or ""))
        if addresses.state is State.FAULT:
            return
    async for finding in _walk(config):
        yield finding


async def _walk(config: oauth.Config) -> AsyncIterator[Finding]:
    walk = _Walk(config)
    try:
        answer = await walk.knock()
        if answer.certificate_expires:
            yield tls.trusted(answer.certificate_expires)
        await walk.discover()
        await walk.sign_in()
    except UntrustedCertificate as error:
        yield fault("TLS", tls.why_untrusted(error))
    except NoTls as error:
        yield fault("TLS", f"At {config.public_url}, {error}. Give nginx's `listen` the word `ssl`.")
    except NoAnswer as error:
        yield fault(
            "Public URL",
            f"{config.public_url} does not answer: {error}. Start the daemon and nginx, and open the port in "
            "the firewall.",
        )
    except _Broken as error:
        yield fault("Public URL", str(error))
    else:
        yield fine("Public URL", f"A client that is given {config.resource} finds its way to sign in.")


def _settings(settings: Settings) -> Iterator[Finding]:
    url = urlsplit(settings.public_url or "")
    if url.scheme != "https":
        yield note("Public URL", "claude.ai needs an https URL. Set public_url once you have one.")
    elif url.port not in (None, 443):
        yield note(
            "Public URL", f"claude.ai calls only port 443, and this is {url.port}. Have nginx listen on 443."
        )
    if url.scheme == "https" and not settings.trusted_proxies:
        yield note("Proxy", "Every client seems to have the proxy's address. List it in trusted_proxies.")
    if _CLAUDES_CALLBACK not in settings.allowed_redirect_uris:
        yield note(
            "Redirects", f"claude.ai cannot sign in. Add {_CLAUDES_CALLBACK} to allowed_redirect_uris."
        )


async def _addresses(host: str) -> Finding:
    try:
        addresses = {ip_address(each[4][0]) for each in await anyio.getaddrinfo(host, None)}
    except OSError:
        return fault("DNS", f"{host} has no address. Add an A record for it, or mend public_url.")
    if private := sorted(str(each) for each in addresses if not each.is_global):
        return note(
            "DNS",
            f"From here {host} is {private[0]}, a private address, which claude.ai refuses. Check that "
            "public DNS gives a public one.",
        )
    if not any(each.version == 4 for each in addresses):
        return note("DNS", f"{host} has no IPv4 address, which claude.ai needs. Add an A record.")
    return fine("DNS", f"{host} has a public IPv4 address.")


class _Walk:
    def __init__(self, config: oauth.Config) -> None:
        self._config = config
        self._tls = ssl.create_default_context()

    async def knock(self) -> Answer:
        for path in ("/mcp/", "/mcp"):
            answer = await self._ask("POST", path, 401, _AS_A_CLIENT, _PING)
            if "resource_metadata=" not in answer.headers.get("www-authenticate", ""):
                raise _Broken(f"The 401 of {path} lacks our WWW-Authenticate header. Have the proxy keep it.")
        with_token = await self._ask("POST", "/mcp", 401, _AS_A_CLIENT | {"Authorization": "Bearer -"}, _PING)
        if "invalid_token" not in with_token.headers.get("www-authenticate", ""):
            raise _Broken(
                "A client's token does not arrive. Have the proxy pass the Authorization header on."
            )
        return answer

    async def discover(self) -> None:
        for path, ours in (
            (f"{RESOURCE_METADATA_PATH}/mcp", resource_metadata(self._config)),
            (SERVER_METADATA_PATH, server_metadata(self._config)),
        ):
            found = (await self._ask("GET", path, 200)).document
            if found.keys().isdisjoint(_DECISIVE):
                raise _Broken(f"{path} is not our document. Have the proxy pass it on to Storehand.")
            if field := next((each for each in _DECISIVE if found.get(each) != ours.get(each)), None):
                raise _Broken(
                    f"{path} has {str(found.get(field))[:200]!r} as its {field}, not {ours.get(field)!r}. "
                    "The running daemon has another public_url or other settings: reload it."
                )

    async def sign_in(self) -> None:
        """Empty requests, which are refused before anything is recorded."""
        await self._ask("GET", "/authorize", 400)
        await self._ask("POST", "/token", 400, {"Content-Type": "application/x-www-form-urlencoded"})

    async def _ask(
        self, method: str, path: str, expected: int, headers: dict[str, str] | None = None, body: bytes = b""
    ) -> Answer:
        answer = await probe(method, self._config.public_url + path, self._tls, headers, body)
        if answer.status != expected:
            raise _Broken(f"{method} {path} answers {answer.status}, not {expected}. {_cause(answer)}")
        return answer


def _cause(answer: Answer) -> str:
    if 300 <= answer.status < 400:
        target = answer.headers.get("location", "")[:200]
        return f"It redirects to {target!r}, and clients lose their token on the way. Remove the redirect."
    if answer.status == 404 and answer.body == b"Not found.\n":
        return (
            "It reaches the console's port, or its path is rewritten. Pass it unchanged to the public port."
        )
    if answer.status in (502, 504):
        return "The proxy cannot reach Storehand. Check that it runs, on the port that the proxy uses."
    if answer.status == 503 and answer.document:
        return "The daemon has lost its database. See Database above, or its log."
    return "Something in front of Storehand answers instead. Let this path through, with no bot challenge."
