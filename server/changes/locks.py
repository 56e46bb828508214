"""Two kinds of lock.

A process *owns* a change while it works on it. That is an advisory lock, so it ends when the process does,
and whoever gets it next knows that a change still marked `applying` has been abandoned. A change *holds* its
entities until its outcome is known. Those are rows, so they outlive the process.
"""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress

import anyio

from server.db.connection import OUTAGES, Connection

_KEY = "hashtextextended($1, 7361)"
_FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 0.25


async def pauses(seconds: float, may_wait: Callable[[], bool] = lambda: True) -> AsyncIterator[None]:
    """Yields at once, and then at growing intervals until the time is up. A call gives `Session.may_wait`."""
    deadline, pause = anyio.current_time() + seconds, _FIRST_PAUSE
    yield
    while anyio.current_time() < deadline and may_wait():
        await anyio.sleep(pause)
        pause = min(pause * 2, _LONGEST_PAUSE)
        yield


@asynccontextmanager
async def owning(
    db: Connection, name: str, wait: float = 0, may_wait: Callable[[], bool] = lambda: True
) -> AsyncIterator[bool]:
    """Yields whether this process became the owner within the wait."""
    owned = False
    async for _ in pauses(wait, may_wait):
        if owned := await db.fetchval(f"SELECT pg_try_advisory_lock({_KEY})", name):
            break
    try:
        yield owned
    finally:
        if owned:
            # A connection that is gone has let go already.
            with anyio.CancelScope(shield=True), suppress(*OUTAGES):
                await db.execute(f"SELECT pg_advisory_unlock({_KEY})", name)


async def hold(db: Connection, change_id: str, entities: Sequence[str]) -> tuple[str, str] | None:
    """Take all the entities or none. If one is held, returns it with the change that holds it."""
    # In one order, so that two changes cannot deadlock.
    wanted = sorted({entity.casefold() for entity in entities})
    async with db.transaction():
        holders = await db.fetch(
            """INSERT INTO entity_locks SELECT unnest($2::text[]), $1
               ON CONFLICT (entity) DO UPDATE SET change_id = entity_locks.change_id
               RETURNING entity, change_id""",
            *(change_id, wanted),
        )
        taken = next(((entity, holder) for entity, holder in holders if holder != change_id), None)
        if taken:
            await release(db, change_id)
    return taken


async def release(db: Connection, change_id: str) -> None:
    await db.execute("DELETE FROM entity_locks WHERE change_id = $1", change_id)
