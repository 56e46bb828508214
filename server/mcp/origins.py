"""Browsers at `/mcp`: the check against DNS rebinding, and CORS for the origins that pass it."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from server.settings import LOOPBACK_HOSTS
from workers.messages import Request, Response

_LOOPBACK = r"(?:localhost|127\.0\.0\.1|\[::1\])(?::[0-9]+)?"
_LOOPBACK_HOST = re.compile(_LOOPBACK, re.IGNORECASE | re.ASCII)
_LOOPBACK_ORIGIN = re.compile(f"https?://{_LOOPBACK}")


class Origins:
    def __init__(self, public_url: str, allowed: Iterable[str]) -> None:
        self._allowed = {public_url, *allowed}
        self._on_loopback = urlsplit(public_url).hostname in LOOPBACK_HOSTS

    def objection(self, request: Request) -> str | None:
        # A page whose name was rebound to this machine sends its own name as Host.
        if self._on_loopback and not _LOOPBACK_HOST.fullmatch(request.headers.get("host", "localhost")):
            return "This server answers only to loopback names. Behind a proxy, set STOREHAND_PUBLIC_URL."
        origin = request.headers.get("origin")
        if origin is None or origin in self._allowed:
            return None
        if self._on_loopback and _LOOPBACK_ORIGIN.fullmatch(origin):
            return None
        return "Pages of this origin may not call the server. STOREHAND_ALLOWED_ORIGINS lists those that may."


def share_with(origin: str, response: Response) -> None:
    response.headers += [
        ("Access-Control-Allow-Origin", origin),
        ("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After"),
        ("Vary", "Origin"),
    ]


def preflight() -> Response:
    headers = "Authorization, Content-Type, MCP-Protocol-Version, Mcp-Method, Mcp-Name, *"
    allowed = [("Access-Control-Allow-Methods", "POST"), ("Access-Control-Allow-Headers", headers)]
    return Response(204, b"", [*allowed, ("Access-Control-Max-Age", "7200")])
