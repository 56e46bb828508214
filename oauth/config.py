"""Everything that the authorization server needs from the application."""

import ssl
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from oauth.database import Connection
from oauth.events import Event

DEFAULT_REDIRECT_URIS = (
    "https://claude.ai/api/mcp/auth_callback",
    "https://claude.com/api/mcp/auth_callback",
)


@dataclass(frozen=True, kw_only=True)
class Config:
    public_url: str  # an origin with no trailing slash; it is the issuer, byte for byte
    scopes: Sequence[str]
    secret_key: bytes = field(repr=False)
    tls: ssl.SSLContext  # for fetching client metadata documents
    audit: Callable[[Connection, Event], Awaitable[None]]  # runs in the transaction of what it records
    in_good_standing: Callable[[Connection, str], Awaitable[bool]]
    redirect_uris: Sequence[str] = DEFAULT_REDIRECT_URIS  # a final `/*` stands for one path segment
    allow_loopback_redirects: bool = False
    allow_registration: bool = False
    access_token_lifetime: timedelta = timedelta(hours=1)
    connection_lifetime: timedelta = timedelta(days=30)

    @property
    def resource(self) -> str:
        return f"{self.public_url}/mcp"
