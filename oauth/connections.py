"""Connections: an approval with its tokens, or a static token. `actor` is the admin who acts on one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from uuid import UUID

from oauth.config import Config
from oauth.credentials import Prefix, digest, new_secret
from oauth.database import Connection
from oauth.errors import InvalidValue, NotFound
from oauth.events import Event
from oauth.values import checked_name, checked_scopes

_LONGEST_LIFETIME = timedelta(days=3650)


@dataclass(frozen=True, kw_only=True)
class ConnectionInfo:
    id: UUID
    subject: str
    client_id: str | None
    client_name: str  # a static token's label
    client_disabled: bool
    scopes: Sequence[str]
    profile: str | None
    for_scripts: bool
    created_at: datetime
    ends_at: datetime | None
    last_used_at: datetime | None

    @property
    def is_static(self) -> bool:
        return self.client_id is None


async def create_static_token(
    db: Connection,
    config: Config,
    *,
    subject: str,
    name: str,
    scopes: Iterable[str],
    for_scripts: bool = False,
    lifetime: timedelta | None = None,
    token: str | None = None,
) -> str:
    """A token for a script, which cannot be shown again. Without a lifetime it lasts until revoked.

    `token` is one that was issued elsewhere, in place of a new one.
    """
    name, granted = checked_name(name), checked_scopes(config, scopes)
    if lifetime is not None and not timedelta(0) < lifetime <= _LONGEST_LIFETIME:
        raise InvalidValue(
            f"A token's lifetime must be above zero and at most {_LONGEST_LIFETIME.days} days."
        )
    token = token or new_secret(Prefix.STATIC_TOKEN)
    async with db.transaction():
        connection_id = await db.fetchval(
            """WITH created AS (
                   INSERT INTO oauth_connections (subject, label, scopes, for_scripts, ends_at)
                   VALUES ($2, $3, $4, $5, now() + $6::interval) RETURNING id, ends_at)
               INSERT INTO oauth_access_tokens SELECT $1, id, ends_at FROM created RETURNING connection_id""",
            *(digest(token), subject, name, granted, for_scripts, lifetime),
        )
        detail = {"scopes": granted, "for_scripts": for_scripts}
        await config.audit(db, Event("static_token_created", subject, name, connection_id, detail=detail))
    return token


async def local_connection(
    db: Connection, config: Config, *, subject: str, name: str, scopes: Iterable[str]
) -> UUID:
    """A connection with no token, for a process on this machine. The same one each time, until revoked."""
    granted = checked_scopes(config, scopes)
    async with db.transaction():
        await db.execute("SELECT pg_advisory_xact_lock(hashtextextended($1, 0))", f"connections of {subject}")
        connection_id: UUID | None = await db.fetchval(
            """SELECT id FROM oauth_live_connections n
               WHERE subject = $1 AND label = $2 AND scopes @> $3 AND scopes <@ $3
                 AND NOT EXISTS (SELECT FROM oauth_access_tokens WHERE connection_id = n.id)""",
            *(subject, name, granted),
        )
        if connection_id:
            return connection_id
        created: UUID = await db.fetchval(
            """INSERT INTO oauth_connections (subject, label, scopes, for_scripts)
               VALUES ($1, $2, $3, false) RETURNING id""",
            *(subject, name, granted),
        )
        detail = {"scopes": granted}
        await config.audit(db, Event("local_connection_created", subject, name, created, detail=detail))
    return created


async def list_connections(db: Connection, *, subject: str | None = None) -> list[ConnectionInfo]:
    """Those that have not ended, newest first."""
    rows = await db.fetch(
        """SELECT n.id, subject, client_id, coalesce(c.name, label) AS client_name,
                  c.disabled IS TRUE AS client_disabled, scopes, profile, for_scripts,
                  n.created_at, ends_at, last_used_at
           FROM oauth_live_connections n LEFT JOIN oauth_clients c ON c.id = n.client_id
           WHERE $1::text IS NULL OR subject = $1 ORDER BY n.created_at DESC""",
        subject,
    )
    return [ConnectionInfo(**dict(row)) for row in rows]


async def touch(db: Connection, connection_id: UUID) -> None:
    await db.execute("UPDATE oauth_connections SET last_used_at = now() WHERE id = $1", connection_id)


async def revoke_connection(
    db: Connection,
    config: Config,
    connection_id: UUID,
    *,
    actor: str | None = None,
    address: str | None = None,
) -> None:
    if not await _revoke(db, config, "id", connection_id, "by_admin", actor, address):
        raise NotFound(f"There is no live connection {connection_id}.")


async def revoke_subject(
    db: Connection, config: Config, subject: str, *, actor: str | None = None, address: str | None = None
) -> int:
    """End an admin's connections and static tokens, and return how many there were."""
    async with db.transaction():
        # First the approvals not yet redeemed: this waits for a redemption that is under way.
        await db.execute("DELETE FROM oauth_requests WHERE subject = $1 AND stage <> 'redeemed'", subject)
        return await _revoke(db, config, "subject", subject, "all_of_admin", actor, address)


async def revoke_client_connections(
    db: Connection, config: Config, client_id: str, *, actor: str | None, address: str | None
) -> None:
    await _revoke(db, config, "client_id", client_id, "client_deleted", actor, address)


async def revoke_for(db: Connection, config: Config, connection_id: UUID, reason: str, address: str) -> None:
    """End a connection because of something that its client sent."""
    await _revoke(db, config, "id", connection_id, reason, None, address)


async def _revoke(
    db: Connection,
    config: Config,
    column: str,
    value: UUID | str,
    reason: str,
    actor: str | None,
    address: str | None,
) -> int:
    async with db.transaction():
        rows = await db.fetch(
            f"""UPDATE oauth_live_connections n SET revoked = true WHERE {column} = $1
                RETURNING id, subject, client_id,
                          coalesce(label, (SELECT name FROM oauth_clients c WHERE c.id = n.client_id))""",
            value,
        )
        for connection_id, owner, client_id, name in rows:
            detail = {"reason": reason, "owner": owner, "client_id": client_id}
            event = Event("connection_revoked", actor or owner, name, connection_id, address, detail)
            await config.audit(db, event)
    return len(rows)
