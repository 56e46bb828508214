"""Which client is calling `/token` or `/revoke` (RFC 6749 §2.3.1)."""

import base64
import hmac
from urllib.parse import unquote_plus

from oauth.admission import REFUSED, Arrival, check_place
from oauth.bearer import authorization
from oauth.clients import Client, get_client
from oauth.credentials import digest
from oauth.database import Connection
from oauth.errors import ProtocolError
from oauth.parameters import Parameters
from workers.messages import Request


async def authenticate(db: Connection, request: Request, parameters: Parameters) -> Client:
    client_id, secret = _credentials(request, parameters)
    client = await get_client(db, client_id)
    if client is None or client.disabled:
        raise _refusal()
    if client.secret_hash is not None and not hmac.compare_digest(digest(secret), client.secret_hash):
        raise _refusal()
    await check_place(db, client.id, Arrival.of(request), client.event(REFUSED, None, None))
    return client


def _credentials(request: Request, parameters: Parameters) -> tuple[str, str]:
    posted_id, posted_secret = parameters.optional("client_id"), parameters.optional("client_secret")
    basic = authorization(request, "basic")
    if basic is None:
        return posted_id or "", posted_secret or ""
    try:
        encoded_id, _, encoded_secret = base64.b64decode(basic, validate=True).decode().partition(":")
    except ValueError:
        raise _refusal() from None
    client_id, secret = unquote_plus(encoded_id), unquote_plus(encoded_secret)
    if posted_id not in (None, client_id) or posted_secret not in (None, secret):
        raise ProtocolError(
            "invalid_request", "The body and the Authorization header name different credentials."
        )
    return client_id, secret


def _refusal() -> ProtocolError:
    """The same for every cause, so that a caller cannot tell which ids exist."""
    return ProtocolError("invalid_client", "The client is unknown, or its secret is wrong.")
