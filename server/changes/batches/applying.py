"""Applies one batch of rows: lock, read again, record intent, send, read back, record.

While rows are `applying`, the change has a `settle_at` and keeps their locks, even if its process dies.
"""

from collections.abc import Mapping, Sequence
from datetime import timedelta

import anyio

from server.changes import locks, records, switch
from server.changes.applying import EntityBusy, settling_time
from server.changes.batches import judging, table, undoing
from server.changes.batches.kind import Batcher, BatchRow, Values
from server.changes.batches.sending import Delivery
from server.changes.planning import batcher_of
from server.changes.records import ChangeRecord, FromNow
from server.changes.standing import agent_of
from server.changes.verdict import Ending, Status
from server.db.connection import OUTAGES, Connection
from server.errors import ToolError
from server.magento.errors import Unreachable
from server.magento.reader import StoreReader
from server.runtime import Links

_OPEN = (Status.QUEUED, Status.APPLYING)
_MOST_TRIES_TO_FOLLOW_UP = 8
_MOST_ROWS = 500
_SECONDS = 5  # of the store's time: no lock is held, and no cancellation waits, for much longer


async def next_batch(db: Connection, batcher: Batcher, job: ChangeRecord) -> list[BatchRow]:
    queued = await table.select(db, job.id, f"status = 'queued' ORDER BY position LIMIT {_MOST_ROWS}")
    seconds = 0.0
    for count, row in enumerate(queued, 1):
        if (seconds := seconds + batcher.weigh(job.plan.facts, row).seconds) >= _SECONDS:
            return queued[:count]
    return queued


async def apply_batch(db: Connection, links: Links, job: ChangeRecord, rows: Sequence[BatchRow]) -> None:
    """Raises a `ToolError` if the job cannot get on just now."""
    batcher, store = batcher_of(links.runtime, job.tool), await reader_of(links, job)
    delivery = await _delivery(db, links, job)
    if taken := await locks.hold(db, job.id, [each for row in rows for each in batcher.entities(row)]):
        raise EntityBusy(f"It waits for {taken[1]}, another change to {taken[0]}.")
    try:
        if job.undoes:
            await undoing.skip_undone(db, job, rows)
        now = await batcher.read(store, job.plan.facts, rows)
        for row in _with_status(rows, Status.QUEUED):
            judging.aim(batcher, row, now.get(row.key))
        await follow_up(db, links, job, [row for row in rows if row.status not in _OPEN])
        going = _with_status(rows, Status.QUEUED)
        stages = await batcher.writes(store, job.plan.facts, going)
    except ToolError:
        await locks.release(db, job.id)
        raise
    # From here on nothing may interrupt it, not even a reload of the keeper.
    with anyio.CancelScope(shield=True):
        for row in going:
            row.status = Status.APPLYING
        # On the connection that owns the change: if that has gone, so has the right to send.
        await _record(db, links, job, rows, may_take=timedelta(seconds=links.runtime.store.timeout))
        await delivery.deliver(stages)
        await _read_back(db, links, job, going, delivery)
    if delivery.trouble:
        raise delivery.trouble


async def settle_batch(db: Connection, links: Links, job: ChangeRecord) -> None:
    """Look at the rows whose answer was lost, or whose process was."""
    rows = await table.select(db, job.id, "status = 'applying' ORDER BY position")
    await _read_back(db, links, job, rows, None)
    if any(row.status is Status.APPLYING for row in rows):
        raise Unreachable(
            "The answer to some rows was lost. They are looked at again before anything is sent."
        )


async def _read_back(
    db: Connection, links: Links, job: ChangeRecord, rows: Sequence[BatchRow], delivery: Delivery | None
) -> None:
    batcher = batcher_of(links.runtime, job.tool)
    waited = not delivery and await db.fetchval(
        "SELECT settle_at <= now() FROM changes WHERE id = $1", job.id
    )
    now: Mapping[str, Values] = await batcher.read(await reader_of(links, job), job.plan.facts, rows)
    for row in rows:
        ending = delivery.ending(row.key) if delivery else Ending.LOST
        if ending is not Ending.LOST or waited or judging.has_arrived(row, now.get(row.key)):
            error = delivery.errors.get(row.key) if delivery else None
            judging.judge(batcher, row, now.get(row.key), ending, error)
    ended = [row for row in rows if row.status not in _OPEN]
    try:
        await follow_up(db, links, job, ended)
    except switch.WritesStopped:
        # Queued again, these rows hold no lock, and get their follow-up on resuming. `done` is not resent.
        for row in ended:
            if row.done and row.status is not Status.UNKNOWN:
                row.status = Status.QUEUED
    await _record(db, links, job, rows, may_take=timedelta() if delivery else None)


async def follow_up(
    db: Connection, links: Links, job: ChangeRecord, rows: Sequence[BatchRow], *, last_try: bool = False
) -> None:
    """For rows that have ended, before that is recorded, so that a crash cannot leave it out."""
    batcher, delivery = batcher_of(links.runtime, job.tool), await _delivery(db, links, job)
    touched = [row for row in rows if row.done or row.status in (Status.APPLYING, Status.UNKNOWN)]
    if touched:
        await delivery.deliver(batcher.follow_up(job.plan.facts, touched))
    may_wait = isinstance(delivery.trouble, switch.WritesStopped) or job.setbacks < _MOST_TRIES_TO_FOLLOW_UP
    if delivery.trouble and may_wait and not last_try:
        raise delivery.trouble
    if job.plan.batch and (why := delivery.trouble or next(iter(delivery.errors.values()), None)):
        batch = job.plan.batch.model_copy(update={"not_followed_up": str(why)})
        await records.touch(db, job, plan=job.plan.model_copy(update={"batch": batch}))


async def _record(
    db: Connection, links: Links, job: ChangeRecord, rows: Sequence[BatchRow], may_take: timedelta | None
) -> None:
    """`may_take`: how long from now a request can be under way. None if none has gone out since last time."""
    async with db.transaction():
        await table.save(db, job.id, rows)
        if job.undoes:
            await undoing.mark_undone(db, job, rows)
        if not _with_status(rows, Status.APPLYING):
            await records.touch(db, job, settle_at=None)
            await locks.release(db, job.id)
        elif may_take is not None:
            await records.touch(db, job, settle_at=FromNow(may_take + settling_time(links.runtime)))


def _with_status(rows: Sequence[BatchRow], status: Status) -> list[BatchRow]:
    return [row for row in rows if row.status is status]


async def _delivery(db: Connection, links: Links, job: ChangeRecord) -> Delivery:
    one_query_at_a_time = anyio.Lock()

    async def check_not_stopped() -> None:
        try:
            async with one_query_at_a_time:
                await switch.check(db)
        except OUTAGES:
            raise Unreachable("The database was lost midway.") from None

    return Delivery((await agent_of(links, job)).send, check_not_stopped)


async def reader_of(links: Links, job: ChangeRecord) -> StoreReader:
    store = (await agent_of(links, job)).reader()
    if not store.model.modules:
        await store.boot()
    return store
