"""The keeper's part in changes: it runs jobs and schedules, settles outcomes and announces what waits."""

from server.changes.jobs import run_jobs
from server.changes.schedules import run_due
from server.changes.settling import settle_due
from server.changes.webhook import announce_due
from server.runtime import Links

_JOB_POLL_SECONDS = 0.5
_WATCH_SECONDS = 2


async def _jobs(links: Links) -> float:
    return 0 if await run_jobs(links) else _JOB_POLL_SECONDS


async def _watch(links: Links) -> float:
    await settle_due(links)
    await run_due(links)
    await announce_due(links)
    return min(_WATCH_SECONDS, links.runtime.settings.settle_seconds)


CHANGE_CHORES = {"jobs": _jobs, "waiting changes": _watch}
