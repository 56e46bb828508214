"""Numbered SQL migrations. `oauth` and `server` each keep their own series, applied in that order."""

from dataclasses import dataclass
from importlib.resources import files

from server.db.connection import Connection

_SERIES = {"oauth": "oauth", "server": "server.db"}
_LOCK = 7361_0001
_LONGEST_SECONDS = 3600


@dataclass(frozen=True)
class Migration:
    series: str
    number: int
    name: str
    sql: str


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


async def migrate(db: Connection) -> list[str]:
    """Apply what is missing, all or nothing, and return the names applied. Machines take turns."""
    async with db.transaction():
        await db.execute("SELECT pg_advisory_xact_lock($1)", _LOCK, timeout=_LONGEST_SECONDS)
        await db.execute(
            """CREATE TABLE IF NOT EXISTS migrations (
                   series text, number integer, applied_at timestamptz NOT NULL DEFAULT now(),
                   PRIMARY KEY (series, number))"""
        )
        missing = await pending(db)
        for migration in missing:
            await db.execute(migration.sql, timeout=_LONGEST_SECONDS)
            await db.execute("INSERT INTO migrations VALUES ($1, $2)", migration.series, migration.number)
    return [migration.name for migration in missing]
