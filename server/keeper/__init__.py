"""The keeper: the one child that does the background work, each chore on a database connection of its own."""

from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from time import monotonic

import anyio
import structlog

from server.db.connection import OUTAGES
from server.db.presence import announce_keeper
from server.keeper.changes import CHANGE_CHORES
from server.keeper.cleanup import clean_up
from server.keeper.model_watch import ModelWatch
from server.mirror.keeping import keep_mirror
from server.runtime import Links, Runtime, open_links

log = structlog.get_logger()

DATABASE_CONNECTIONS = 4
_RETRY_SECONDS = 5

# Does one round, and returns the seconds until the next.
Chore = Callable[[Links], Awaitable[float]]


async def keep(runtime: Runtime) -> None:
    upkeep = in_turn(ModelWatch(), clean_up)
    chores: dict[str, Chore] = {"store model and clean-up": upkeep, "mirror": keep_mirror, **CHANGE_CHORES}
    await do_chores(runtime, {name: partial(_announced, chore) for name, chore in chores.items()})


def in_turn(*chores: Chore) -> Chore:
    """Chores that are rare and short share a connection."""
    due = dict.fromkeys(chores, 0.0)

    async def next_due(links: Links) -> float:
        chore = min(due, key=due.__getitem__)
        due[chore] = monotonic() + _RETRY_SECONDS  # if it fails, the other still gets its turn
        pause = await chore(links)
        due[chore] = monotonic() + pause
        return max(min(due.values()) - monotonic(), 0)

    return next_due


async def _announced(chore: Chore, links: Links) -> float:
    """In every round, since a database connection that was opened again has lost its locks."""
    await announce_keeper(await links.database.connection())
    return await chore(links)


async def do_chores(runtime: Runtime, chores: Mapping[str, Chore]) -> None:
    async with anyio.create_task_group() as group:
        for name, chore in chores.items():
            group.start_soon(partial(_repeat, runtime, name, chore))


async def _repeat(runtime: Runtime, name: str, chore: Chore) -> None:
    async with open_links(runtime) as links:
        while True:
            pause: float = _RETRY_SECONDS
            try:
                pause = await chore(links)
            except OUTAGES as error:
                log.warning("database unavailable", chore=name, cause=str(error))
            except Exception:
                log.exception("chore failed", chore=name)
            await links.client.rest(pause)
