"""Reads a posted form, once it is known to come from one of our pages in this browser."""

import re

from server.console.cookie import Cookie
from server.console.page import Fields
from server.console.uploads import MULTIPART, multipart_fields
from server.runtime import Runtime
from workers.messages import Refusal, Request

_LOOPBACK_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]+)?")


async def posted_fields(
    runtime: Runtime, request: Request, cookie: Cookie | None, upload_megabytes: int = 0
) -> Fields:
    if not _from_our_origin(runtime, request):
        raise Refusal(
            403,
            "This form was not sent from the console's own address. If the address bar shows the right one, "
            "set STOREHAND_CONSOLE_URL to it.",
        )
    if upload_megabytes and request.headers.get("content-type", "").startswith(MULTIPART):
        fields = await multipart_fields(request, upload_megabytes)
    else:
        fields = Fields(await request.form())
    if cookie is None or not cookie.signed("form", fields.one("csrf")):
        raise Refusal(403, "This form is out of date, or cookies are blocked. Reload its page and try again.")
    return fields


def _from_our_origin(runtime: Runtime, request: Request) -> bool:
    """Browsers name the origin of every POST. Matching `Host` alone would admit a rebound DNS name."""
    origin, host = request.headers.get("origin"), request.headers.get("host", "")
    if origin in (None, runtime.console_url):
        return True
    # Loopback by another name or port, as through an SSH tunnel.
    return bool(_LOOPBACK_HOST.fullmatch(host)) and origin in (f"http://{host}", f"https://{host}")
