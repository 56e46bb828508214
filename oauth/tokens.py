"""The token endpoint (RFC 6749 §3.2) and token revocation (RFC 7009)."""

from oauth.client_authentication import authenticate
from oauth.config import Config
from oauth.connections import revoke_for
from oauth.credentials import digest
from oauth.database import LazyConnection
from oauth.errors import ProtocolError
from oauth.grants import Replay, redeem_code, refresh
from oauth.parameters import Parameters, check_resource
from workers.messages import Request, Response

_GRANTS = {"authorization_code": redeem_code, "refresh_token": refresh}


async def token(config: Config, request: Request, database: LazyConnection) -> Response:
    parameters = await _form(request)
    grant = _GRANTS.get(parameters.required("grant_type"))
    if grant is None:
        raise ProtocolError("unsupported_grant_type", f"The grant_type must be {' or '.join(_GRANTS)}.")
    db = await database()
    async with db.transaction():
        client = await authenticate(db, request, parameters)
        check_resource(config, parameters)
        outcome = await grant(db, config, client, parameters)
        if not isinstance(outcome, Replay):
            return Response.json(outcome)
        address = request.client_address
        await config.audit(db, client.event(outcome.kind, outcome.subject, address, outcome.connection_id))
        await revoke_for(db, config, outcome.connection_id, outcome.kind, address)
    # Raised after the commit: the request fails, and the revocation must stand.
    raise ProtocolError("invalid_grant", "That was used before, so the connection is revoked. Sign in again.")


async def revoke(config: Config, request: Request, database: LazyConnection) -> Response:
    """A refresh token takes its connection with it (§2.1); an access token goes alone."""
    parameters = await _form(request)
    token_hash = digest(parameters.required("token"))
    db = await database()
    async with db.transaction():
        client = await authenticate(db, request, parameters)
        connection_id = await db.fetchval(
            """SELECT id FROM oauth_refresh_tokens JOIN oauth_connections ON id = connection_id
               WHERE token_hash = $1 AND client_id = $2""",
            *(token_hash, client.id),
        )
        if connection_id:
            await revoke_for(db, config, connection_id, "by_client", request.client_address)
        elif row := await db.fetchrow(
            """DELETE FROM oauth_access_tokens USING oauth_connections
               WHERE token_hash = $1 AND id = connection_id AND client_id = $2 RETURNING subject, id""",
            *(token_hash, client.id),
        ):
            event = client.event("access_token_revoked", row["subject"], request.client_address, row["id"])
            await config.audit(db, event)
    return Response.json({})  # §2.2: an unknown token gets 200 too


async def _form(request: Request) -> Parameters:
    if not request.headers.get("content-type", "").lower().startswith("application/x-www-form-urlencoded"):
        raise ProtocolError("invalid_request", "The body must be application/x-www-form-urlencoded.")
    return Parameters(await request.form())
