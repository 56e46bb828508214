"""Whether a daemon's keeper works on this database. It holds a lock, which ends when it does."""

from server.db.connection import Connection

_HELD = """SELECT FROM pg_locks WHERE locktype = 'advisory' AND (classid, objid, objsubid) = (7361, 1, 2)
           AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""


async def announce_keeper(db: Connection) -> None:
    await db.execute(
        f"SELECT pg_advisory_lock_shared(7361, 1) WHERE NOT EXISTS ({_HELD} AND pid = pg_backend_pid())"
    )


async def keeper_is_present(db: Connection) -> bool:
    return bool(await db.fetchval(f"SELECT EXISTS ({_HELD})"))
