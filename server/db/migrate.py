"""Numbered SQL migrations. `oauth` and `server` each keep their own series, applied in that order."""

from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import anyio
import asyncpg

from server.db.connection import Connection
from server.errors import OperatorError

_SERIES = {"oauth": "oauth", "server": "server.db"}
_LOCK = 7361_0001
_LONGEST_SECONDS = 3600
# Every request queues behind a migration that waits for a table. It also gives way before PostgreSQL looks
# for a deadlock, after 1 s, and picks a worker as the victim.
_WAIT_FOR_A_TABLE = "200ms"
_PAUSE_SECONDS = 0.3
ATTEMPTS = 120


@dataclass(frozen=True)
class Migration:
    series: str
    number: int
    name: str
    sql: str


@cache  # in the master, so that a release which is installed over a running one is not taken for its own
def migrations() -> list[Migration]:
    return [
        Migration(series, int(file.name.partition("_")[0]), f"{series}/{file.name}", file.read_text("utf-8"))
        for series, package in _SERIES.items()
        for file in sorted((files(package) / "migrations").iterdir(), key=lambda file: file.name)
        if file.name.endswith(".sql")
    ]


async def pending(db: Connection) -> list[Migration]:
    if not await db.fetchval("SELECT to_regclass('migrations')"):
        return migrations()
    applied = {tuple(row) for row in await db.fetch("SELECT series, number FROM migrations")}
    return [each for each in migrations() if (each.series, each.number) not in applied]


async def is_from_a_newer_release(db: Connection) -> bool:
    applied = {tuple(row) for row in await db.fetch("SELECT series, number FROM migrations")}
    return bool(applied - {(each.series, each.number) for each in migrations()})


async def migrate(db: Connection) -> list[str]:
    """Apply what is missing, all or nothing, and return the names applied. Machines take turns."""
    for _ in range(ATTEMPTS):
        try:
            return await _attempt(db)
        except (asyncpg.LockNotAvailableError, asyncpg.DeadlockDetectedError):
            await anyio.sleep(_PAUSE_SECONDS)
    raise OperatorError(
        "The database was not migrated, since a long transaction, such as a dump, holds a table. Nothing "
        "has changed: try again when it has ended."
    )


async def _attempt(db: Connection) -> list[str]:
    async with db.transaction():
        await db.execute("SELECT pg_advisory_xact_lock($1)", _LOCK, timeout=_LONGEST_SECONDS)
        await db.execute(
            """CREATE TABLE IF NOT EXISTS migrations (
                   series text, number integer, applied_at timestamptz NOT NULL DEFAULT now(),
                   PRIMARY KEY (series, number))"""
        )
        await db.execute(f"SET LOCAL lock_timeout = '{_WAIT_FOR_A_TABLE}'")
        missing = await pending(db)
        for migration in missing:
            await db.execute(migration.sql, timeout=_LONGEST_SECONDS)
            await db.execute("INSERT INTO migrations VALUES ($1, $2)", migration.series, migration.number)
    return [migration.name for migration in missing]
