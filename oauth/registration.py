"""Dynamic client registration (RFC 7591). What we do not support is dropped rather than refused (§3.2.1)."""

from datetime import timedelta

from oauth.client_metadata import ClientMetadata, invalid_metadata
from oauth.clients import ClientKind, insert_client
from oauth.config import Config
from oauth.database import LazyConnection
from oauth.errors import ProtocolError
from oauth.metadata import GRANT_TYPES
from oauth.throttle import Throttle, address_key
from oauth.urls import is_allowed_redirect
from oauth.values import tidied
from workers.messages import BadJson, Request, Response

_LARGEST_BODY = 16 * 1024
_REGISTRATIONS = Throttle("registrations", 20, timedelta(hours=1))


async def register(config: Config, request: Request, database: LazyConnection) -> Response:
    try:
        metadata = ClientMetadata.parse(await request.json(_LARGEST_BODY))
    except BadJson:
        raise invalid_metadata("The body must be a JSON object.") from None
    uris = [uri for uri in metadata.redirect_uris if is_allowed_redirect(config, uri)]
    if not uris:
        raise ProtocolError(
            "invalid_redirect_uri", "None of the redirect_uris is on this server's allow-list."
        )
    name = tidied(metadata.client_name or "") or "Unnamed client"

    db = await database()
    async with db.transaction():
        await _REGISTRATIONS.count(db, address_key(request.client_address))
        client = await insert_client(db, ClientKind.REGISTERED, name, uris)
        event = client.event("client_registered", None, request.client_address, redirect_uris=uris)
        await config.audit(db, event)
    registered = {
        "client_id": client.id,
        "client_id_issued_at": int(client.created_at.timestamp()),
        "client_name": client.name,
        "redirect_uris": client.redirect_uris,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",  # a secret that anyone can get proves nothing
    }
    return Response.json(registered, 201)
