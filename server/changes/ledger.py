"""Moves a change to its next status, together with all that must be true at once: locks, links and audit."""

from collections.abc import Collection
from datetime import timedelta

import oauth
from server import audit
from server.changes import locks, records
from server.changes.records import ChangeRecord, FromNow, Value
from server.changes.verdict import Attempt, Status, judge
from server.db.connection import Connection

PLAN_LIFETIME = timedelta(minutes=10)
APPROVAL_LIFETIME = timedelta(hours=72)

_UNDER_WAY = (Status.APPLYING, Status.UNKNOWN)
_OPEN = (
    *_UNDER_WAY,
    Status.PREVIEWING,
    Status.PREVIEW,
    Status.AWAITING_APPROVAL,
    Status.SCHEDULED,
    Status.QUEUED,
    Status.RUNNING,
)


async def move(
    db: Connection,
    change: ChangeRecord,
    status: Status,
    *,
    only_if: Collection[Status] = (),
    by: str | None = None,
    address: str | None = None,
    **columns: Value,
) -> ChangeRecord | None:
    """None if someone else moved it first. `by` is an admin's id, when a person other than its owner acts."""
    async with db.transaction():
        finished = None if status in _OPEN else FromNow()
        moved = await records.update(db, change, only_if, status=status, finished_at=finished, **columns)
        if moved is None:
            return None
        if status not in _UNDER_WAY:
            await locks.release(db, change.id)
        if change.undoes and status in (Status.APPLIED, Status.PARTLY_APPLIED):
            await db.execute("UPDATE changes SET undone_by = $1 WHERE id = $2", change.id, change.undoes)
        await note(db, moved, f"change_{status}", by=by, address=address)
    return moved


async def note(
    db: Connection, change: ChangeRecord, event: str, *, by: str | None = None, address: str | None = None
) -> None:
    value = change.plan.value
    detail = {
        "change_id": change.id,
        "tool": change.tool,
        "entities": None if change.plan.rows else list(change.plan.entities) or None,
        "rows": change.plan.row_count or None,
        "amount": f"{value.amount} {value.currency}" if value else None,
        "undoes": change.undoes,
        "job": change.job_id,
        "asked_by": change.admin if by else None,
    }
    said = {name: each for name, each in detail.items() if each is not None}
    await audit.record(
        db, oauth.Event(event, by or change.admin_id, change.client, change.connection_id, address, said)
    )


async def conclude(
    db: Connection,
    change: ChangeRecord,
    attempt: Attempt,
    *,
    waited: bool,
    settle_in: timedelta,
    address: str | None = None,
) -> ChangeRecord:
    """Record the verdict on an attempt. An unknown one is looked at again after `settle_in`."""
    status, steps = judge(change.plan, attempt, waited=waited)
    columns: dict[str, Value] = {
        "attempt": attempt.model_copy(update={"steps": steps}),
        "settle_at": FromNow(settle_in) if status is Status.UNKNOWN else None,
    }
    if status is Status.NOT_APPLIED:
        columns["expires_at"] = FromNow(PLAN_LIFETIME)
    if status is change.status:
        concluded = await records.update(db, change, **columns)
    else:
        # A worker that lost its connection finds its change marked unknown, and may still say what it saw.
        concluded = await move(
            db, change, status, only_if={change.status, *_UNDER_WAY}, by=None, address=address, **columns
        )
    return concluded or await records.again(db, change)


async def recover(db: Connection, change: ChangeRecord) -> ChangeRecord:
    """For a change's new owner: deal with what an earlier one left when it died."""
    change = await records.again(db, change)
    if change.status is Status.APPLYING:
        return await move(db, change, Status.UNKNOWN) or await records.again(db, change)
    # A batch keeps the locks of the rows that may still be on their way.
    if change.status is not Status.UNKNOWN and not (change.plan.batch and change.settle_at):
        await locks.release(db, change.id)
    return change


async def recover_if_abandoned(db: Connection, change: ChangeRecord) -> ChangeRecord:
    async with locks.owning(db, change.id) as owned:
        return await recover(db, change) if owned else change
