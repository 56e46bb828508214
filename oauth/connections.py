"""Connections: an approval with its tokens, or a static token. `actor` is the admin who acts on one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal
from uuid import UUID

from oauth.config import Config
from oauth.credentials import Prefix, digest, new_secret
from oauth.database import Connection
from oauth.errors import InvalidValue, NotFound
from oauth.events import Event
from oauth.urls import LONGEST_URL
from oauth.values import checked_name, checked_scopes, tidied

_LONGEST_LIFETIME = timedelta(days=3650)

_LISTED = "oauth_live_connections n LEFT JOIN oauth_clients c ON c.id = n.client_id"
_CONNECTIONS = f"""
    SELECT n.id, subject, client_id, coalesce(c.name, label) AS client_name,
           c.disabled IS TRUE AS client_disabled, scopes, approved_areas, c.areas AS client_areas, profile,
           for_scripts, n.created_at, ends_at, last_used_at
    FROM {_LISTED}"""

Trait = Literal["paired", "static", "for_scripts", "idle"]

_TRAITS: dict[Trait | None, str] = {
    None: "true",
    "paired": "client_id IS NOT NULL",
    "static": "client_id IS NULL",
    "for_scripts": "for_scripts",
    "idle": "coalesce(last_used_at, n.created_at) < now() - interval '7 days'",
}


@dataclass(frozen=True, kw_only=True)
class ConnectionInfo:
    id: UUID
    subject: str
    client_id: str | None
    client_name: str  # a static token's label
    client_disabled: bool
    scopes: Sequence[str]
    approved_areas: Sequence[str] | None  # None: all
    client_areas: Sequence[str] | None
    profile: str | None
    for_scripts: bool
    created_at: datetime
    ends_at: datetime | None
    last_used_at: datetime | None

    @property
    def is_static(self) -> bool:
        return self.client_id is None

    @property
    def areas(self) -> Sequence[str] | None:
        """Those that it was approved with and that its client still allows."""
        if self.approved_areas is None:
            return self.client_areas
        return [
            area for area in self.approved_areas if self.client_areas is None or area in self.client_areas
        ]


@dataclass(frozen=True, kw_only=True)
class ConnectionFilter:
    subject: str | None = None
    client_id: str | None = None
    search: str = ""  # a part of the client's name
    scope: str = ""  # the beginning of one of its scopes
    trait: Trait | None = None

    async def count(self, db: Connection) -> int:
        return int(await db.fetchval(f"SELECT count(*) FROM {_LISTED} WHERE {self._where}", *self._values))

    async def fetch(self, db: Connection, limit: int | None = None, offset: int = 0) -> list[ConnectionInfo]:
        """Those that have not ended, newest first."""
        rows = await db.fetch(
            f"{_CONNECTIONS} WHERE {self._where} ORDER BY n.created_at DESC, n.id LIMIT $5 OFFSET $6",
            *(*self._values, limit, offset),
        )
        return [ConnectionInfo(**dict(row)) for row in rows]

    @property
    def _where(self) -> str:
        return f"""($1::text IS NULL OR subject = $1) AND ($2::text IS NULL OR client_id = $2)
                   AND strpos(lower(coalesce(c.name, label)), lower($3)) > 0 AND {_TRAITS[self.trait]}
                   AND ($4 = '' OR EXISTS (SELECT FROM unnest(scopes) scope WHERE starts_with(scope, $4)))"""

    @property
    def _values(self) -> tuple[str | None, ...]:
        subject, client_id = (text and tidied(text, LONGEST_URL) for text in (self.subject, self.client_id))
        return subject, client_id, tidied(self.search), self.scope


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
    address: str | None = None,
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
        await config.audit(db, Event("static_token_created", subject, name, connection_id, address, detail))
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
    return await ConnectionFilter(subject=subject).fetch(db)


async def get_connection(db: Connection, connection_id: UUID) -> ConnectionInfo | None:
    """Inside a transaction, nothing else can change or refresh it until that ends."""
    row = await db.fetchrow(f"{_CONNECTIONS} WHERE n.id = $1 FOR NO KEY UPDATE OF n", connection_id)
    return ConnectionInfo(**dict(row)) if row else None


async def count_by_client(db: Connection, client_ids: Sequence[str]) -> dict[str, int]:
    rows = await db.fetch(
        "SELECT client_id, count(*) FROM oauth_live_connections WHERE client_id = ANY ($1) GROUP BY 1",
        client_ids,
    )
    return dict.fromkeys(client_ids, 0) | {row["client_id"]: row["count"] for row in rows}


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
    if not await _revoke(db, config, "id = $1", [connection_id], "by_admin", actor, address):
        raise NotFound(f"There is no live connection {connection_id}.")


async def revoke_subject(
    db: Connection, config: Config, subject: str, *, actor: str | None = None, address: str | None = None
) -> int:
    """End an admin's connections and static tokens, and return how many there were."""
    async with db.transaction():
        # First the approvals not yet redeemed: this waits for a redemption that is under way.
        await db.execute("DELETE FROM oauth_requests WHERE subject = $1 AND stage <> 'redeemed'", subject)
        return await _revoke(db, config, "subject = $1", [subject], "all_of_admin", actor, address)


async def revoke_client_connections(
    db: Connection,
    config: Config,
    client_id: str,
    reason: str,
    *,
    sparing: Sequence[str] = (),
    actor: str | None,
    address: str | None,
) -> int:
    """End them, but for those of the admins in `sparing`, and return how many there were."""
    where = "client_id = $1 AND subject <> ALL ($2)"
    return await _revoke(db, config, where, [client_id, sparing], reason, actor, address)


async def revoke_replaced(db: Connection, config: Config, client_id: str, subject: str) -> None:
    await _revoke(db, config, "client_id = $1 AND subject = $2", [client_id, subject], "replaced", None, None)


async def revoke_for(db: Connection, config: Config, connection_id: UUID, reason: str, address: str) -> None:
    """End a connection because of something that its client sent."""
    await _revoke(db, config, "id = $1", [connection_id], reason, None, address)


async def _revoke(
    db: Connection,
    config: Config,
    where: str,
    values: Sequence[object],
    reason: str,
    actor: str | None,
    address: str | None,
) -> int:
    async with db.transaction():
        rows = await db.fetch(
            f"""UPDATE oauth_live_connections n SET revoked = true WHERE {where}
                RETURNING id, subject, client_id,
                          coalesce(label, (SELECT name FROM oauth_clients c WHERE c.id = n.client_id))""",
            *values,
        )
        for connection_id, owner, client_id, name in rows:
            detail = {"reason": reason, "owner": owner, "client_id": client_id}
            event = Event("connection_revoked", actor or owner, name, connection_id, address, detail)
            await config.audit(db, event)
    return len(rows)
