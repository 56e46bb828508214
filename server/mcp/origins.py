"""Browsers at `/mcp`: the check against DNS rebinding, and CORS for the origins that pass it."""

from collections.abc import Iterable
from urllib.parse import urlsplit

from server.settings import LOOPBACK_HOSTS
from workers.messages import Request, Response


class Origins:
    def __init__(self, public_url: str, allowed: Iterable[str]) -> None:
        self._allowed = {public_url, *allowed}
        self._on_loopback = urlsplit(public_url).hostname in LOOPBACK_HOSTS

    def admit(self, request: Request) -> bool:
        origin = request.headers.get("origin")
        if not self._on_loopback:
            return origin is None or origin in self._allowed
        # A page whose name was rebound to this machine sends its own name as Host.
        local_host = _is_loopback(f"//{request.headers.get('host', 'localhost')}")
        return local_host and (origin is None or origin in self._allowed or _is_loopback(origin))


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


def _is_loopback(url: str) -> bool:
    try:
        return urlsplit(url).hostname in LOOPBACK_HOSTS
    except ValueError:
        return False
