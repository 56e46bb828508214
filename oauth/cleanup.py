"""Removes what can no longer be used. Nothing depends on it for safety: every query checks expiry itself."""

from oauth.database import Connection

_STATEMENTS = (
    "DELETE FROM oauth_connections WHERE revoked OR ends_at <= now()",
    "DELETE FROM oauth_access_tokens WHERE expires_at <= now()",
    "DELETE FROM oauth_requests WHERE expires_at <= now() AND stage <> 'redeemed'",
    "DELETE FROM oauth_throttles WHERE resets_at <= now()",
    # A client that once connected keeps its id and expects it to work when its user signs in again.
    # One that an admin has disabled or limited stays, or it could come back without the restriction.
    """DELETE FROM oauth_clients c
       WHERE kind <> 'created' AND NOT disabled AND areas IS NULL
         AND coalesce(last_connected_at + interval '180 days', created_at + interval '1 day') <= now()
         AND NOT EXISTS (SELECT FROM oauth_client_rules WHERE client_id = c.id)
         AND NOT EXISTS (SELECT FROM oauth_connections WHERE client_id = c.id)
         AND NOT EXISTS (SELECT FROM oauth_requests WHERE client_id = c.id)""",
)


async def clean_up(db: Connection) -> None:
    for statement in _STATEMENTS:
        await db.execute(statement)
