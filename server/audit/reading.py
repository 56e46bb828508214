"""Reads the audit log, newest first. A page begins at a position, so its cost does not grow with depth."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple, Self

import asyncpg

from server.db.connection import Connection

_EPOCH = datetime.fromtimestamp(0, UTC)
_MICROSECOND = timedelta(microseconds=1)


class Position(NamedTuple):
    """An entry's place in the log, which stays valid after the entry has been deleted."""

    at: datetime
    id: int

    @classmethod
    def of(cls, entry: asyncpg.Record) -> Self:
        return cls(entry["at"], entry["id"])

    @classmethod
    def parse(cls, text: str) -> Self | None:
        found = re.fullmatch(r"([0-9]{1,17})-([0-9]{1,18})", text)
        return cls(_EPOCH + int(found[1]) * _MICROSECOND, int(found[2])) if found else None

    def __str__(self) -> str:
        return f"{(self.at - _EPOCH) // _MICROSECOND}-{self.id}"


@dataclass(frozen=True)
class Filter:
    event: str | None = None  # or its beginning
    admin: str | None = None
    client: str | None = None
    tool: str | None = None
    change_id: str | None = None  # a job's finds its rows too
    since: datetime | None = None
    until: datetime | None = None  # the moment after


async def entries(
    db: Connection,
    wanted: Filter,
    most: int,
    *,
    start: Position | None = None,
    skipping: int = 0,
    backwards: bool = False,
) -> list[asyncpg.Record]:
    """From `start` itself towards the older entries, or `backwards` towards the newer."""
    condition, values = await _condition(db, wanted)
    order, sign = ("ASC", ">=") if backwards else ("DESC", "<=")
    if start:
        at, entry_id = len(values) + 1, len(values) + 2
        condition += f" AND at {sign} ${at} AND (at, id) {sign} (${at}, ${entry_id}::bigint)"
        values += start
    return await _fetch(
        db,
        f"""SELECT id, at, event, admin, client, connection_id, address, detail FROM audit_log
            WHERE {condition} ORDER BY at {order}, id {order} OFFSET {skipping:d} LIMIT {most:d}""",
        values,
    )


async def count(db: Connection, wanted: Filter) -> int:
    condition, values = await _condition(db, wanted)
    [(total,)] = await _fetch(db, f"SELECT count(*) FROM audit_log WHERE {condition}", values)
    return int(total)


async def event_names(db: Connection) -> list[str]:
    """One look into the index for each name, where DISTINCT would read every entry."""
    rows = await db.fetch(
        """WITH RECURSIVE names (event) AS (
               SELECT min(event) FROM audit_log
               UNION ALL
               SELECT (SELECT min(event) FROM audit_log WHERE event > n.event) FROM names n
               WHERE n.event IS NOT NULL)
           SELECT event FROM names WHERE event IS NOT NULL"""
    )
    return [name for (name,) in rows]


async def _condition(db: Connection, wanted: Filter) -> tuple[str, list[Any]]:
    """Only the filters that are set, each in the form of its index."""
    events = wanted.event and [name for name in await event_names(db) if name.startswith(wanted.event)]
    tests = {
        "event = $": events[0] if events and len(events) == 1 else None,
        "event = ANY($::text[])": events if wanted.event and len(events or ()) != 1 else None,
        "lower(admin) = lower($)": wanted.admin,
        "lower(client) = lower($)": wanted.client,
        "detail->>'tool' = $": wanted.tool,
        "(detail->>'change_id' = $ OR detail->>'job' = $)": wanted.change_id,
        "at >= $": wanted.since,
        "at < $": wanted.until,
    }
    used = {test: value for test, value in tests.items() if value is not None}
    numbered = (test.replace("$", f"${number}") for number, test in enumerate(used, 1))
    return " AND ".join(["true", *numbered]), list(used.values())


async def _fetch(db: Connection, query: str, values: list[Any]) -> list[asyncpg.Record]:
    async with db.transaction():
        # The best index depends on how common each value is, which a cached plan cannot know.
        await db.execute("SET LOCAL plan_cache_mode = force_custom_plan")
        return await db.fetch(query, *values)
