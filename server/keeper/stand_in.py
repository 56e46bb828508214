"""The keeper's chores in a process that has no daemon of its own."""

from functools import partial

from server.changes.settling import settle_due
from server.db.presence import keeper_is_present
from server.keeper import Chore
from server.keeper.changes import CHANGE_CHORES
from server.keeper.cleanup import clean_up
from server.mirror.keeping import keep_mirror
from server.runtime import Links
from server.settings import Settings

_LOOK_AGAIN_SECONDS = 2.0


def stand_in_chores(settings: Settings) -> dict[str, Chore]:
    # With writes off, it would end another process's jobs as no longer permitted.
    of_changes = CHANGE_CHORES if settings.allow_writes else {"unknown outcomes": _settle}
    chores: dict[str, Chore] = {"clean-up": clean_up, "mirror": keep_mirror, **of_changes}
    return {name: partial(_unless_kept, chore) for name, chore in chores.items()}


async def _unless_kept(chore: Chore, links: Links) -> float:
    """A daemon is the better keeper: no client closes it in the middle of a job."""
    if await keeper_is_present(await links.database.connection()):
        return _LOOK_AGAIN_SECONDS
    return await chore(links)


async def _settle(links: Links) -> float:
    await settle_due(links)
    return _LOOK_AGAIN_SECONDS
