"""Takes a batch plan from its heading to its end, a turn at a time, and pauses for a store in trouble."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

import anyio
import structlog

from server.changes import ledger, locks, records, switch
from server.changes.applying import EntityBusy
from server.changes.batches import table
from server.changes.batches.applying import apply_batch, follow_up, next_batch, reader_of, settle_batch
from server.changes.batches.listing import list_rows
from server.changes.planning import Intent, batcher_of, check_reach
from server.changes.records import ChangeRecord, FromNow
from server.changes.standing import session_of
from server.changes.verdict import Status
from server.db.connection import OUTAGES, Connection
from server.errors import ToolError
from server.magento.errors import is_passing
from server.runtime import Links
from server.session import Session

log = structlog.get_logger()

ACTIVE = (Status.PREVIEWING, Status.QUEUED, Status.RUNNING)
HEAD_START = timedelta(minutes=1)  # of the call that previews, before the keeper takes it to be dead

_ROWS_LISTED_IN_A_CALL = 500
_LISTING_SECONDS = 15  # in a call; then the keeper takes it over
_PATIENCE_SECONDS = 30
_PICK_UP_SECONDS = 3
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 60
_MOST_FAULTS = 4  # of a kind that waiting does not cure
_SAMPLE = 10


async def preview(session: Session, change: ChangeRecord) -> ChangeRecord:
    """List a new plan's rows here if they are few, and otherwise leave that to the keeper."""
    db, deadline = await session.db(), anyio.current_time() + _LISTING_SECONDS

    async def in_time() -> bool:
        return anyio.current_time() < deadline

    if change.plan.batch and change.plan.batch.expected_rows <= _ROWS_LISTED_IN_A_CALL:
        try:
            async with locks.owning(db, change.id):
                with session.reading():
                    change = await list_rows(session, change, in_time)
        except ToolError:
            await db.execute("DELETE FROM changes WHERE id = $1", change.id)
            raise
    await records.touch(db, change, resume_at=None)
    return await wait_briefly(session, change)


async def enqueue(session: Session, job: ChangeRecord) -> ChangeRecord:
    db = await session.db()
    queued = await ledger.move(db, job, Status.QUEUED, address=session.address, resume_at=None, setbacks=0)
    return queued or await records.again(db, job)


async def wait_briefly(session: Session, job: ChangeRecord) -> ChangeRecord:
    """A short job is answered as done, unless nobody is at work on it."""
    db, began = await session.db(), anyio.current_time()
    assert job.plan.batch
    is_long = job.plan.batch.listed and job.plan.batch.seconds > _PATIENCE_SECONDS
    if job.status not in ACTIVE or is_long or not session.waits_for_jobs:
        return job
    async for _ in locks.pauses(_PATIENCE_SECONDS, session.may_wait):
        [(status, untouched, paused)] = await db.fetch(
            "SELECT status, started_at IS NULL OR status = 'queued', setbacks > 0 FROM changes WHERE id = $1",
            job.id,
        )
        if status not in ACTIVE or (
            (untouched or paused) and anyio.current_time() - began > _PICK_UP_SECONDS
        ):
            break
    return await records.again(db, job)


async def take_turn(
    db: Connection, links: Links, job: ChangeRecord, meanwhile: Callable[[], Awaitable[object]]
) -> bool:
    """For a job that this process owns. Returns whether it got on. `meanwhile` runs during a long listing."""
    try:
        await _get_on(db, links, job, meanwhile)
    except OUTAGES:
        raise
    except switch.WritesStopped:
        return False  # no setback: it goes on as soon as writes do
    except Exception as error:
        await _set_back(db, links, await records.again(db, job), error)
        return False
    if job.setbacks:
        await db.execute(
            "UPDATE changes SET setbacks = 0, reason = NULL WHERE id = $1 AND finished_at IS NULL", job.id
        )
    return True


async def stop(db: Connection, links: Links, job: ChangeRecord, why: str, status: Status) -> None:
    """For a job that this process owns. Rows whose outcome is still open are given up as unknown."""
    begun = await table.select(
        db, job.id, f"(status = 'applying' OR status = 'queued' AND {table.TOOK_EFFECT})"
    )
    await follow_up(db, links, job, begun, last_try=True)
    await db.execute(
        f"""UPDATE batch_rows SET reason = $2, status = CASE WHEN status = 'applying' THEN 'outcome_unknown'
                WHEN {table.TOOK_EFFECT} THEN 'partly_applied' ELSE 'cancelled' END
            WHERE change_id = $1 AND status IN ('queued', 'applying')""",
        *(job.id, why),
    )
    await _finish(db, links, await records.again(db, job), why, status)


async def _get_on(
    db: Connection, links: Links, job: ChangeRecord, meanwhile: Callable[[], Awaitable[object]]
) -> None:
    assert job.plan.batch
    if job.settle_at:
        await settle_batch(db, links, job)
        return
    # Rights are those of this moment, batch by batch.
    session = await session_of(links, job)
    why = _why_stop(job, session)
    if why or session is None:
        await stop(db, links, job, why or "The connection that asked for it has ended.", Status.CANCELLED)
        return
    if job.status is Status.QUEUED:
        job = await ledger.move(db, job, Status.RUNNING, started_at=FromNow()) or job
    if job.plan.batch and not job.plan.batch.listed:

        async def after_the_others() -> bool:
            await meanwhile()
            return not await db.fetchval("SELECT cancel_requested FROM changes WHERE id = $1", job.id)

        await records.touch(db, job, started_at=FromNow())
        await list_rows(session, job, after_the_others)
    elif rows := await next_batch(db, batcher_of(links.runtime, job.tool), job):
        await apply_batch(db, links, job, rows)
    else:
        await _finish(db, links, job)


def _why_stop(job: ChangeRecord, session: Session | None) -> str | None:
    if job.cancel_requested:
        return "The job was cancelled."
    if session is None:
        return None
    if why := session.why_withheld(job.authority):
        return f"The connection may no longer use {job.authority}: {why}."
    try:
        check_reach(session, Intent.of(job), job.plan)
    except ToolError as error:
        return str(error)
    return None


async def _set_back(db: Connection, links: Links, job: ChangeRecord, error: Exception) -> None:
    if not isinstance(error, ToolError):
        log.error("a batch failed", change=job.id, tool=job.tool, exc_info=error)
    why = str(error) if isinstance(error, ToolError) else "Storehand failed with an error of its own."
    passes = is_passing(error) or isinstance(error, EntityBusy)
    if job.status is Status.PREVIEWING and (job.overdue or not passes):
        await table.clear(db, job.id)
        await ledger.move(db, job, Status.FAILED, reason=why, arguments={})
    elif not passes and job.setbacks >= _MOST_FAULTS:
        await stop(db, links, job, why, Status.FAILED)
    else:
        pause = timedelta(seconds=min(_FIRST_PAUSE * 2 ** min(job.setbacks, 10), _LONGEST_PAUSE))
        await records.touch(
            db, job, setbacks=job.setbacks + 1, resume_at=FromNow(pause), reason=f"Paused. {why}"
        )


async def _finish(
    db: Connection, links: Links, job: ChangeRecord, why: str | None = None, status: Status | None = None
) -> None:
    assert job.plan.batch
    counts, changed = await table.tally(db, job.id), await table.count(db, job.id, table.TOOK_EFFECT)
    # Whoever confirmed it saw the rejected rows; nobody saw those of a revert.
    fine = counts[Status.APPLIED] + counts[Status.UNCHANGED] + counts[Status.REJECTED] * (not job.authorised)
    if status is None and fine == counts.total():
        status = Status.APPLIED if changed else Status.UNCHANGED
    elif status is not Status.CANCELLED:
        status = Status.PARTLY_APPLIED if changed or counts[Status.UNKNOWN] else Status.FAILED
    plan = job.plan.model_copy(
        update={
            "batch": job.plan.batch.model_copy(update={"changed": changed}),
            "warnings": [*job.plan.warnings, *(await _still_to_do(db, links, job) if changed else ())],
        }
    )
    await ledger.move(db, job, status, only_if=ACTIVE, plan=plan, reason=why, settle_at=None, setbacks=0)


async def _still_to_do(db: Connection, links: Links, job: ChangeRecord) -> list[str]:
    assert job.plan.batch
    batcher = batcher_of(links.runtime, job.tool)
    if job.plan.batch.not_followed_up:
        return [f"{batcher.without_follow_up(job.plan.facts)} The cause: {job.plan.batch.not_followed_up}"]
    sample = await table.select(db, job.id, f"{table.TOOK_EFFECT} ORDER BY random() LIMIT {_SAMPLE}")
    with suppress(ToolError):
        return list(await batcher.last_look(await reader_of(links, job), job.plan.facts, sample))
    return ["The storefront could not be asked whether it shows the change."]
