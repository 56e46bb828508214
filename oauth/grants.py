"""The two grants: redeeming an authorization code, and refreshing. Both run in the caller's transaction.

Refresh tokens rotate, but real clients send one token from several places at once. So a token's successor
is an HMAC of it: for a short grace, every repeat is given the same newest token, though none is stored in
the clear. The chain never forks, so a thief and the client cannot both go on using it unnoticed.
"""

import hmac
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import UUID

import asyncpg

from oauth import pkce
from oauth.clients import Client, SecondApproval, existing_client
from oauth.config import Config
from oauth.connections import revoke_replaced
from oauth.credentials import Prefix, base64url, digest, new_secret
from oauth.database import Connection
from oauth.errors import ProtocolError
from oauth.pairing import why_not_approvable
from oauth.parameters import Parameters

REFRESH_GRACE = timedelta(minutes=2)

TokenResponse = dict[str, Any]


@dataclass(frozen=True)
class Replay:
    """A code or refresh token came a second time, so two parties hold it."""

    kind: str
    connection_id: UUID
    subject: str


async def redeem_code(
    db: Connection, config: Config, client: Client, parameters: Parameters
) -> TokenResponse | Replay:
    code, verifier = parameters.required("code"), parameters.required("code_verifier")
    redirect_uri = parameters.required("redirect_uri")
    request = await db.fetchrow(
        """SELECT id, stage, subject, scopes, resource, redirect_uri, code_challenge, connection_id,
                  expires_at > now() AS in_time
           FROM oauth_requests WHERE code_hash = $1 AND client_id = $2 FOR UPDATE""",
        *(digest(code), client.id),
    )
    # Checked first: a code that merely leaked, without its verifier, must not be able to revoke anything.
    if request is None or not pkce.verifies(verifier, request["code_challenge"]):
        raise _invalid_grant("The code is unknown, or does not match the code_verifier.")
    if request["stage"] == "redeemed":
        return Replay("code_replayed", request["connection_id"], request["subject"])
    if not request["in_time"]:
        raise _invalid_grant("The code has expired.")
    if redirect_uri != request["redirect_uri"]:
        raise _invalid_grant("The redirect_uri is not the one that the code was sent to.")
    await _check_still_valid(db, config, request)
    await _make_way(db, config, client.id, request["subject"])

    connection_id = await db.fetchval(
        """WITH created AS (
               INSERT INTO oauth_connections
                   (subject, client_id, resource, scopes, profile, for_scripts, approved_areas, ends_at)
               SELECT subject, client_id, resource, scopes, profile, for_scripts, areas, now() + $2
               FROM oauth_requests LEFT JOIN oauth_approved_areas ON request_id = id
               WHERE id = $1 RETURNING id)
           UPDATE oauth_requests r SET stage = 'redeemed', connection_id = created.id
           FROM created WHERE r.id = $1 RETURNING connection_id""",
        *(request["id"], config.connection_lifetime),
    )
    return await _issue(db, config, connection_id, request["scopes"], new_secret(Prefix.REFRESH_TOKEN))


async def refresh(
    db: Connection, config: Config, client: Client, parameters: Parameters
) -> TokenResponse | Replay:
    token = parameters.required("refresh_token")
    # The lock makes refreshes and revocations of one connection take turns.
    connection = await db.fetchrow(
        """SELECT id, subject, resource, scopes FROM oauth_live_connections
           WHERE id = (SELECT connection_id FROM oauth_refresh_tokens WHERE token_hash = $1)
             AND client_id = $2 FOR NO KEY UPDATE""",
        *(digest(token), client.id),
    )
    if connection is None:
        raise _invalid_grant("The refresh token is unknown, or its connection has ended.")
    in_grace = await db.fetchval(
        """UPDATE oauth_refresh_tokens SET spent_at = coalesce(spent_at, now())
           WHERE token_hash = $1 RETURNING spent_at > now() - $2::interval""",
        *(digest(token), REFRESH_GRACE),
    )
    if not in_grace:
        return Replay("refresh_token_replayed", connection["id"], connection["subject"])
    await _check_still_valid(db, config, connection)
    newest = await _newest_successor(db, config, connection["id"], token)
    return await _issue(db, config, connection["id"], connection["scopes"], newest)


async def _make_way(db: Connection, config: Config, client_id: str, subject: str) -> None:
    """Apply the client's rules as they are now. The update makes its redemptions take turns."""
    await db.execute("UPDATE oauth_clients SET last_connected_at = now() WHERE id = $1", client_id)
    client = await existing_client(db, client_id)
    if why := await why_not_approvable(db, client, subject):
        raise _invalid_grant(why)
    if client.second_approval is SecondApproval.REPLACE:
        await revoke_replaced(db, config, client_id, subject)


async def _check_still_valid(db: Connection, config: Config, approval: asyncpg.Record) -> None:
    if approval["resource"] != config.resource:
        raise _invalid_grant("The server's address has changed since the approval.")
    if not await config.in_good_standing(db, approval["subject"]):
        raise _invalid_grant("The admin who approved this is no longer active.")


async def _newest_successor(db: Connection, config: Config, connection_id: UUID, token: str) -> str:
    """Skips successors that are already spent: a straggler must not leave its client holding one."""
    rows = await db.fetch(
        """SELECT token_hash FROM oauth_refresh_tokens
           WHERE connection_id = $1 AND spent_at > now() - $2::interval""",
        *(connection_id, REFRESH_GRACE),
    )
    spent = {row["token_hash"] for row in rows}
    while digest(token) in spent:
        successor = hmac.digest(config.secret_key, f"refresh token after {token}".encode(), "sha256")
        token = Prefix.REFRESH_TOKEN + base64url(successor)
    return token


async def _issue(
    db: Connection, config: Config, connection_id: UUID, scopes: list[str], refresh_token: str
) -> TokenResponse:
    access_token = new_secret(Prefix.ACCESS_TOKEN)
    lifetime: timedelta = await db.fetchval(
        """INSERT INTO oauth_access_tokens
           SELECT $1, id, least(now() + $3, ends_at) FROM oauth_connections WHERE id = $2
           RETURNING expires_at - now()""",
        *(digest(access_token), connection_id, config.access_token_lifetime),
    )
    await db.execute(
        "INSERT INTO oauth_refresh_tokens VALUES ($1, $2) ON CONFLICT DO NOTHING",
        *(digest(refresh_token), connection_id),
    )
    return {
        "access_token": access_token,
        "token_type": "Bearer",
        "expires_in": int(lifetime.total_seconds()),
        "refresh_token": refresh_token,
        "scope": " ".join(scopes),  # RFC 6749 §3.3: what the admin granted, whatever was asked for
    }


def _invalid_grant(description: str) -> ProtocolError:
    return ProtocolError("invalid_grant", description)
