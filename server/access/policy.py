"""What admins have denied, or want confirmed, on the catalogue page. `decision` says what that means.

A process keeps the last copy that it saw. The query that authenticates a request names that copy's version,
and gets the restrictions back only if they have changed.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, Self
from uuid import UUID

import asyncpg

from server.db.connection import Connection

Restriction = Literal["denied", "confirmed"]
Marks = Mapping[str, str]  # by a tool's name, the admin who restricted it


@dataclass(frozen=True, slots=True)
class Policy:
    version: UUID | None = None  # random, so that no other database or restored backup can repeat one
    denied: Marks = field(default_factory=dict)
    confirmed: Marks = field(default_factory=dict)

    def marks(self, restriction: Restriction) -> Marks:
        return self.denied if restriction == "denied" else self.confirmed

    @classmethod
    def stored(cls, version: UUID, restrictions: Mapping[str, Marks]) -> Self:
        return cls(version, restrictions.get("denied", {}), restrictions.get("confirmed", {}))


UNRESTRICTED = Policy()
_last_seen = UNRESTRICTED


def last_seen() -> Policy:
    return _last_seen


def columns(parameter: int) -> str:
    """What `in_row` reads, from `catalogue_policy`. The parameter is the version of the copy at hand."""
    changed = f"CASE WHEN version IS DISTINCT FROM ${parameter} THEN restrictions END"
    return f"version AS policy_version, {changed} AS restrictions"


def in_row(row: asyncpg.Record, at_hand: Policy) -> Policy:
    global _last_seen
    if row["policy_version"] is None:
        return UNRESTRICTED
    if row["restrictions"] is None:
        return at_hand
    _last_seen = Policy.stored(row["policy_version"], row["restrictions"])
    return _last_seen


async def current(db: Connection) -> Policy:
    at_hand = _last_seen
    row = await db.fetchrow(f"SELECT {columns(1)} FROM catalogue_policy", at_hand.version)
    return in_row(row, at_hand) if row else UNRESTRICTED


async def impose(db: Connection, restriction: Restriction, names: Collection[str], admin: str) -> list[str]:
    """Within a transaction. Returns the names that did not have it yet."""
    marks = await _locked(db, restriction)
    added = sorted({*names} - marks.keys())
    if added:
        await _save(db, restriction, marks | dict.fromkeys(added, admin))
    return added


async def lift(db: Connection, restriction: Restriction, names: Collection[str]) -> list[str]:
    """Within a transaction. Returns the names that had it."""
    marks = await _locked(db, restriction)
    lifted = marks.keys() & names
    if lifted:
        await _save(db, restriction, {name: by for name, by in marks.items() if name not in lifted})
    return sorted(lifted)


async def _locked(db: Connection, restriction: Restriction) -> dict[str, str]:
    marks = await db.fetchval(
        """INSERT INTO catalogue_policy AS p (version, restrictions) VALUES (gen_random_uuid(), '{}')
           ON CONFLICT (only_row) DO UPDATE SET only_row = true RETURNING p.restrictions -> $1::text""",
        restriction,
    )
    return dict(marks or {})


async def _save(db: Connection, restriction: Restriction, marks: Marks) -> None:
    await db.execute(
        "UPDATE catalogue_policy SET version = gen_random_uuid(), restrictions = restrictions || $1::jsonb",
        {restriction: marks},
    )
