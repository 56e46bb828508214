"""Jobs: a plan of many rows, which the keeper applies one by one, each as a change of its own.

So a row has the same lock, intent, read-back and settling as any change, and resuming after a crash is only a
matter of finding the rows that are still queued.
"""

from collections import Counter
from functools import partial

import anyio

from server.access.standing import StandingUnknown
from server.changes import ledger, locks, records, switch
from server.changes.applying import Moved, apply
from server.changes.batches import running as batches
from server.changes.plan import Plan
from server.changes.records import ChangeRecord
from server.changes.standing import session_of
from server.changes.verdict import Status
from server.db.connection import Connection
from server.errors import ToolError
from server.magento.errors import is_passing
from server.plugins import listening
from server.runtime import Links
from server.session import Session

_ROWS_IN_A_TURN = 20  # then the next job has its turn
_MOST_ATTEMPTS = 5
_PATIENCE_SECONDS = 40
_PICK_UP_SECONDS = 3
_TO_DO = f"(status = 'queued' OR status = 'not_applied' AND attempts < {_MOST_ATTEMPTS})"
_CANCELLED = "The job was cancelled."
_ACTIVE = batches.ACTIVE


async def enqueue(session: Session, job: ChangeRecord) -> ChangeRecord:
    db, rows = await session.db(), job.plan.rows
    async with db.transaction():
        queued = await ledger.move(db, job, Status.QUEUED, address=session.address)
        if queued is None:
            return await records.again(db, job)
        await db.execute(
            """INSERT INTO changes
                   (id, tool, arguments, plan, position, job_id, status, authority,
                    call_digest, likeness, entities, connection_id, admin_id, admin, role, client, expires_at)
               SELECT r.id, r.tool, r.arguments::json, r.plan::json, r.position, j.id, 'queued', authority,
                      '', '', '{}', connection_id, admin_id, admin, role, client, expires_at
               FROM changes j, unnest($2::text[], $3::text[], $4::text[], $5::text[])
                    WITH ORDINALITY AS r (id, tool, arguments, plan, position)
               WHERE j.id = $1""",
            job.id,
            [records.new_id() for _ in rows],
            [row.call.tool for row in rows],
            [records.as_json(row.call.arguments) for row in rows],
            [
                records.as_json(Plan(summary=row.label, entities=row.entities, changes=row.changes))
                for row in rows
            ],
        )
    return queued


async def tally(db: Connection, job_id: str) -> Counter[Status]:
    rows = await db.fetch("SELECT status, count(*) FROM changes WHERE job_id = $1 GROUP BY status", job_id)
    return Counter({Status(status): count for status, count in rows})


async def wait_briefly(session: Session, job: ChangeRecord) -> ChangeRecord:
    """A small job is answered as done. We stop waiting as soon as its pace shows that it will not be."""
    if job.status not in _ACTIVE:
        return job
    db, began, total = await session.db(), anyio.current_time(), len(job.plan.rows)
    left_at_first = (await tally(db, job.id))[Status.QUEUED]
    async for _ in locks.pauses(_PATIENCE_SECONDS, session.may_wait):
        if await db.fetchval("SELECT finished_at IS NOT NULL FROM changes WHERE id = $1", job.id):
            break
        waited, left = anyio.current_time() - began, (await tally(db, job.id))[Status.QUEUED]
        expected_by_now = min(left_at_first, total) * waited / _PATIENCE_SECONDS
        if waited > _PICK_UP_SECONDS and left_at_first - left <= expected_by_now:
            break
    return await records.again(db, job)


async def cancel(session: Session, job: ChangeRecord) -> ChangeRecord:
    """A keeper that is at work on the job sees the request before its next row or batch."""
    db = await session.db()
    async with db.transaction():
        await records.update(db, job, _ACTIVE, cancel_requested=True, resume_at=None)
        await ledger.note(
            db, job, "change_cancel_requested", by=session.caller.admin_id, address=session.address
        )
    async with locks.owning(db, job.id, _PICK_UP_SECONDS, session.may_wait) as owned:
        if owned and (job := await records.again(db, job)).status in _ACTIVE:
            if not job.plan.batch:
                await _drop_remaining(db, job, _CANCELLED)
                await _finish_if_done(db, job)
            elif not job.settle_at:
                await batches.stop(db, session.links, job, _CANCELLED, Status.CANCELLED)
    return await records.again(db, job)


async def run_jobs(links: Links) -> bool:
    """Give each job a turn. Returns whether any got on, and so whether to come back at once."""
    db, got_on = await links.database.connection(), False
    active = "SELECT id FROM changes WHERE status IN ('previewing', 'queued', 'running') AND job_id IS NULL"
    for (job_id,) in await db.fetch(f"{active} ORDER BY created_at"):
        got_on |= await give_turn(links, job_id)
    return got_on


async def give_turn(links: Links, job_id: str) -> bool:
    db = await links.database.connection()
    due = "id = $1 AND status = ANY($2) AND coalesce(resume_at <= now(), true)"
    async with locks.owning(db, job_id) as owned:
        for job in await records.select(db, due, job_id, _ACTIVE) if owned else ():
            if await _is_paused(db, job):
                return False
            if job.plan.batch:
                return await batches.take_turn(db, links, job, partial(_let_others_on, links))
            return await _take_turn(db, links, job)
    return False


async def _is_paused(db: Connection, job: ChangeRecord) -> bool:
    """While writes are stopped, a job may still be previewed, be cancelled, or learn what became of rows."""
    if job.status is Status.PREVIEWING or job.cancel_requested or job.settle_at:
        return False
    return await switch.current(db) is not None


async def _let_others_on(links: Links) -> None:
    """A sale that is due must not wait for the whole of someone's preview."""
    db = await links.database.connection()
    for job in await records.select(db, "status IN ('queued', 'running') AND job_id IS NULL"):
        if not job.plan.batch or job.plan.batch.listed:
            await give_turn(links, job.id)


async def _take_turn(db: Connection, links: Links, job: ChangeRecord) -> bool:
    if job.status is Status.QUEUED:
        job = await ledger.move(db, job, Status.RUNNING, started_at=records.FromNow()) or job
    rows = await records.select(
        db, f"job_id = $1 AND {_TO_DO} ORDER BY position LIMIT {_ROWS_IN_A_TURN}", job.id
    )
    for row in rows:
        # Rights are those of this moment, row by row.
        try:
            session = await session_of(links, job)
        except StandingUnknown:
            return False
        if why := await _why_stop(db, job, row, session):
            await _drop_remaining(db, job, why)
            break
        if session and not await _apply_row(db, session, row):
            return False
    await _finish_if_done(db, job)
    return bool(rows)


async def _why_stop(
    db: Connection, job: ChangeRecord, row: ChangeRecord, session: Session | None
) -> str | None:
    if await db.fetchval("SELECT cancel_requested FROM changes WHERE id = $1", job.id):
        return _CANCELLED
    if session is None:
        return "The connection that asked for the job has ended."
    for name in (job.authority, row.tool):
        if session.why_withheld(name):
            return f"The connection may no longer use {name}."
    return None


async def _apply_row(db: Connection, session: Session, row: ChangeRecord) -> bool:
    """False if the store is away: the job then waits for it, rather than fail row after row."""
    async with locks.owning(db, row.id, _PICK_UP_SECONDS) as owned:
        if not owned:
            return False
        try:
            row = await listening.to_change(apply, session, row)
            return row.status not in (Status.NOT_APPLIED, Status.UNKNOWN)
        except Moved as moved:
            await ledger.move(db, row, Status.SUPERSEDED, reason=str(moved))
        except ToolError as error:
            if is_passing(error):
                return False
            await ledger.move(db, row, Status.FAILED, reason=str(error))
    return True


async def _drop_remaining(db: Connection, job: ChangeRecord, why: str) -> None:
    async with db.transaction():
        await db.execute(
            f"""UPDATE changes SET status = 'cancelled', reason = $2, finished_at = now()
                WHERE job_id = $1 AND {_TO_DO}""",
            *(job.id, why),
        )
        await records.update(db, job, reason=why)


async def _finish_if_done(db: Connection, job: ChangeRecord) -> None:
    unsettled = "status = 'applying' OR status = 'outcome_unknown' AND settle_at IS NOT NULL"
    if await db.fetchval(
        f"SELECT EXISTS (SELECT FROM changes WHERE job_id = $1 AND ({_TO_DO} OR {unsettled}))", job.id
    ):
        return
    counts = await tally(db, job.id)
    if counts[Status.APPLIED] == counts.total():
        status = Status.APPLIED
    elif counts[Status.CANCELLED]:
        status = Status.CANCELLED
    elif counts[Status.APPLIED] or counts[Status.PARTLY_APPLIED] or counts[Status.UNKNOWN]:
        status = Status.PARTLY_APPLIED
    else:
        status = Status.FAILED
    await ledger.move(db, job, status, only_if=_ACTIVE)
