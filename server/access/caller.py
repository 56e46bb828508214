"""The caller: an admin, their role as it is now, and the connection that they approved."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self
from uuid import UUID

import asyncpg

import oauth
from server.access import policy
from server.access.admins import STANDING_COLUMNS, Admin, actor_in, admin_by_id, find_admin
from server.access.grants import PERSONAL_DATA
from server.access.policy import Policy
from server.access.roles import EVERYTHING, OWNER, ROLE_COLUMNS, Role
from server.db.connection import Connection
from server.errors import OperatorError
from server.magento.acting import Actor

# Whoever can run commands on this machine holds the store's keys anyway.
OPERATOR = UUID(int=0)
_COMMAND_LINE = "command line"
_FROM_NOWHERE = oauth.Arrival()  # which no allow-list admits


@dataclass(frozen=True, slots=True, kw_only=True)
class Caller:
    admin_id: str
    admin: str
    role: Role
    connection_id: UUID
    client: str
    grants: frozenset[str]
    areas: frozenset[str] | None = None  # the client's and the connection's limit; None for none
    profile: str | None = None
    for_scripts: bool = False
    rate_key: str = ""
    actor: Actor | None = None  # None for a local admin
    is_due: bool = field(default=False, compare=False)  # see `standing.confirmed`
    policy: Policy = field(default_factory=Policy, compare=False)  # as it was when they were recognised

    @classmethod
    def from_row(cls, row: asyncpg.Record, in_force: Policy) -> Self:
        return cls(
            admin_id=row["subject"],
            admin=row["admin"],
            role=Role.from_row(row),
            connection_id=row["connection_id"],
            client=row["client_name"],
            grants=frozenset(row["scopes"]),
            areas=None if row["areas"] is None else frozenset(row["areas"]),
            profile=row["profile"],
            for_scripts=row["for_scripts"],
            rate_key=row["rate_key"],
            actor=actor_in(row),
            is_due=row["is_due"],
            policy=in_force,
        )

    @property
    def sees_people(self) -> bool:
        return PERSONAL_DATA in self.grants


class Usage(NamedTuple):
    """The caller's minute before this request."""

    earlier_calls: int
    seconds_left: int


# An admin's OAuth connections share one allowance, so that pairing again earns no more. A static token has
# its own.
_RATE_KEY = "CASE WHEN client_id IS NULL THEN connection_id::text ELSE subject END AS rate_key"
_CALLERS = f"""
    SELECT subject, a.name AS admin, {ROLE_COLUMNS}, connection_id, client_name, scopes, areas, profile,
           for_scripts, {_RATE_KEY}, coalesce(last_used_at < now() - interval '1 minute', true) AS idle,
           client_id, objection, {STANDING_COLUMNS}
    FROM {{}} JOIN admins a ON a.id = subject AND a.active JOIN roles r ON r.name = a.role"""
_BY_TOKEN = _CALLERS.format(
    """(SELECT * FROM oauth_live_tokens, oauth_objection(client_id, $3::text::inet, $4, $5)
        WHERE token_hash = $1 AND (resource IS NULL OR resource = $2)) live"""
)
_BY_CONNECTION = _CALLERS.format(
    "(SELECT *, NULL AS objection FROM oauth_usable_connections WHERE connection_id = $1) live"
)
# A table of one row is never analysed. Without the limits the planner expects millions of rows of this, and
# has the query compiled, which takes a second.
_WITH_POLICY = "SELECT found.*, {} FROM ({} LIMIT 1) found LEFT JOIN catalogue_policy ON true LIMIT 1"
# An unwelcome request is not counted, or a leaked token could use up its admin's allowance.
_COUNTED = """
    WITH caller AS ({}), counted AS (
        INSERT INTO rate_counters AS c SELECT rate_key, 'calls', ${}, now() + interval '1 minute' FROM caller
        WHERE objection IS NULL
        ON CONFLICT (rate_key, kind) DO UPDATE
        SET used = CASE WHEN c.resets_at > now() THEN c.used ELSE 0 END + excluded.used,
            resets_at = CASE WHEN c.resets_at > now() THEN c.resets_at ELSE excluded.resets_at END
        RETURNING used, ceil(date_part('epoch', resets_at - now()))::integer AS seconds_left)
    SELECT * FROM caller LEFT JOIN counted ON true"""


async def authenticate(
    db: Connection, token: str, audience: str, calls: int = 0, arrival: oauth.Arrival = _FROM_NOWHERE
) -> tuple[Caller, Usage] | None:
    """Check the token, allow-lists, admin, role and policy, and count calls, in one round trip.

    Raises `oauth.Unwelcome`.
    """
    keys = (oauth.digest(token), audience, arrival.address, arrival.origin, arrival.key_hash)
    return await _admit(db, _BY_TOKEN, keys, calls, arrival)


async def recognise(db: Connection, connection_id: UUID, calls: int = 0) -> tuple[Caller, Usage] | None:
    """The same for a process on this machine, whose connection has no token."""
    return await _admit(db, _BY_CONNECTION, (connection_id,), calls)


async def _admit(
    db: Connection, query: str, keys: tuple[object, ...], calls: int, arrival: oauth.Arrival = _FROM_NOWHERE
) -> tuple[Caller, Usage] | None:
    at_hand = policy.last_seen()
    query, keys = _WITH_POLICY.format(policy.columns(len(keys) + 1), query), (*keys, at_hand.version)
    if calls:
        row = await db.fetchrow(_COUNTED.format(query, len(keys) + 1), *keys, calls)
    else:
        row = await db.fetchrow(query, *keys)
    if row is None:
        return None
    if row["objection"]:
        whose = row["subject"], row["client_name"], row["connection_id"]
        event = oauth.Event(oauth.REFUSED, *whose, detail={"client_id": row["client_id"]})
        raise oauth.Unwelcome(oauth.Objection(row["objection"]), arrival, event)
    if row["idle"]:
        await oauth.touch(db, row["connection_id"])
    caller = Caller.from_row(row, policy.in_row(row, at_hand))
    return caller, Usage(row["used"] - calls, row["seconds_left"]) if calls else Usage(0, 0)


async def local_caller(db: Connection, admin: str | None, grants: Iterable[str]) -> Caller:
    """For a command run on this machine: as the named admin, or as the operator, who holds every right."""
    in_force = await policy.current(db)
    if admin is None:
        return operator(grants, in_force)
    found = await find_admin(db, admin)
    if found is None or not found.active:
        raise OperatorError(f"There is no active admin {admin!r}. See `storehand admin list`.")
    return in_person(found, grants, in_force)


async def caller_now(db: Connection, connection_id: UUID, local_grants: Iterable[str]) -> Caller | None:
    """Who a connection is at this moment, for work done after its request; None once it has ended."""
    in_force = await policy.current(db)
    if connection_id == OPERATOR:
        return operator(local_grants, in_force)
    if row := await db.fetchrow(_BY_CONNECTION, connection_id):
        return Caller.from_row(row, in_force)
    admin = await admin_by_id(db, str(connection_id))
    return in_person(admin, local_grants, in_force) if admin and admin.active else None


def in_person(admin: Admin, grants: Iterable[str], in_force: Policy) -> Caller:
    caller = _local(UUID(admin.id), admin.name, admin.role, grants)
    return replace(caller, actor=admin.actor, is_due=admin.is_due, policy=in_force)


def operator(grants: Iterable[str], in_force: Policy) -> Caller:
    caller = _local(OPERATOR, "operator", Role(OWNER, frozenset({EVERYTHING})), grants)
    return replace(caller, policy=in_force)


def _local(admin_id: UUID, admin: str, role: Role, grants: Iterable[str]) -> Caller:
    # With no token there is no connection, so the admin's id stands in for one.
    return Caller(
        admin_id=str(admin_id),
        admin=admin,
        role=role,
        connection_id=admin_id,
        client=_COMMAND_LINE,
        grants=frozenset(grants),
        rate_key=str(admin_id),
    )
