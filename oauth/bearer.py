"""The resource server's side of RFC 6750: reading a token, and asking for one."""

from oauth.config import Config
from oauth.metadata import RESOURCE_METADATA_PATH
from workers.messages import Request


def bearer_token(request: Request) -> str | None:
    return authorization(request, "bearer")


def authorization(request: Request, scheme: str) -> str | None:
    """The credentials in the Authorization header, if it uses this scheme."""
    used, _, credentials = request.headers.get("authorization", "").partition(" ")
    return (credentials.strip() or None) if used.lower() == scheme else None


def challenge(config: Config, *, token_sent: bool) -> str:
    """The WWW-Authenticate value of a 401 (RFC 9728 §5.1)."""
    metadata_url = f"{config.public_url}{RESOURCE_METADATA_PATH}/mcp"
    value = f'Bearer resource_metadata="{metadata_url}", scope="{" ".join(config.scopes)}"'
    # RFC 6750 §3.1: a request with no credentials gets no error code.
    return f'{value}, error="invalid_token"' if token_sent else value
