"""The keeper's work on changes with an `apply_at` or a `revert_at`.

Nobody is watching when their time comes, so whatever blocks one raises an alert. A revert is a change of its
own, which was authorised together with the first: it runs even if that connection has ended.
"""

from datetime import UTC, datetime, timedelta

import structlog

from server.access.standing import StandingUnknown
from server.changes import ledger, locks, records, switch
from server.changes.applying import EntityBusy, Moved
from server.changes.pipeline import proceed, store_preview
from server.changes.planning import inverse_of, make_plan, why_any_is_denied
from server.changes.records import ChangeRecord, FromNow
from server.changes.standing import session_of, standing_session, why_no_longer
from server.changes.verdict import Status
from server.db.connection import Connection
from server.errors import ToolError
from server.magento.errors import is_passing
from server.plugins import listening
from server.runtime import Links

log = structlog.get_logger()

_MOST_IN_A_ROUND = 20
_LOOK_AGAIN = timedelta(seconds=5)
_TRY_AGAIN = timedelta(seconds=30)
_PATIENCE = timedelta(minutes=5)  # with a store that is away, before a person is told
_UNDER_WAY = (Status.APPLYING, Status.QUEUED, Status.RUNNING)


class _Blocked(Exception):
    """For now: it is tried again."""


async def run_due(links: Links) -> None:
    db = await links.database.connection()
    for change in await records.select(db, f"due_at <= now() ORDER BY due_at LIMIT {_MOST_IN_A_ROUND}"):
        async with locks.owning(db, change.id) as owned:
            # Another machine's keeper may have been here since the list was read.
            for due in await records.select(db, "due_at <= now() AND id = $1", change.id) if owned else ():
                await _attend(db, links, await ledger.recover(db, due))


async def _attend(db: Connection, links: Links, change: ChangeRecord) -> None:
    # First, so that a fault of ours with one change cannot hold up the others for ever.
    await _set(db, change, due_at=FromNow(_TRY_AGAIN))
    try:
        if change.apply_at and change.status in (Status.SCHEDULED, Status.NOT_APPLIED):
            change = await _start(db, links, change)
        await _follow(db, links, change)
    except (_Blocked, StandingUnknown) as blocked:
        since = change.revert_at if change.timing.is_over else change.apply_at
        if since and not change.alert and datetime.now(UTC) - since > _PATIENCE:
            await _alert(db, change, f"It is overdue, and still being tried. {blocked}")


async def _start(db: Connection, links: Links, change: ChangeRecord) -> ChangeRecord:
    if change.timing.is_over:
        return await _end(db, change, Status.CANCELLED, "Its revert_at came before it could be applied.")
    await _wait_while_stopped(db)
    session = await session_of(links, change)
    if session is None:
        return await _end(db, change, Status.CANCELLED, "The connection that asked for it has ended.")
    if why := why_no_longer(session, change):
        if change.authorised:
            raise _Blocked(f"It may not run now: {why}.")
        return await _end(db, change, Status.CANCELLED, f"Its connection may no longer do this: {why}.")
    try:
        return await listening.to_change(proceed, session, change)
    except Moved as moved:
        return await _end(
            db, change, Status.UNCHANGED if moved.fresh.is_empty else Status.SUPERSEDED, str(moved)
        )
    except ToolError as error:
        _raise_if_passing(error)
        return await _end(db, change, Status.FAILED, str(error))


async def _follow(db: Connection, links: Links, change: ChangeRecord) -> None:
    if change.status in _UNDER_WAY and change.setbacks:
        raise _Blocked(change.reason)
    if change.status in _UNDER_WAY or change.status is Status.SCHEDULED:
        await _wait_while_stopped(db)
        await _set(db, change, due_at=FromNow(_LOOK_AGAIN))
    elif change.status is Status.UNKNOWN or (change.apply_at and change.status is Status.NOT_APPLIED):
        raise _Blocked("The store has not confirmed it.")
    elif change.timing.is_over and await _awaits_revert(db, change):
        await _revert(db, links, change)
    else:
        went_wrong = change.apply_at and change.status not in (Status.APPLIED, Status.UNCHANGED)
        due_at = change.revert_at if await _awaits_revert(db, change) else None
        async with db.transaction():
            await _set(db, change, due_at=due_at, alert=None)
            if went_wrong:
                what = f"The revert of {change.undoes}" if change.authorised else "This scheduled change"
                await _alert(db, change, f"{what} did not go as planned: it is {change.status}.")


async def _revert(db: Connection, links: Links, change: ChangeRecord) -> None:
    session = await standing_session(links, change)
    try:
        intent = inverse_of(change)
        if why := why_any_is_denied(session, intent, change.plan):
            raise _Blocked(f"It may not be reverted now: {why}.")
        plan = await make_plan(session, intent)
    except ToolError as error:
        _raise_if_passing(error)
        async with db.transaction():
            await _set(db, change, due_at=None)
            await _alert(db, change, f"It was not reverted, and is still in force. {error}")
        return
    async with db.transaction():
        await _set(db, change, due_at=None, alert=None)
        if not plan.is_empty:
            revert = await store_preview(session, intent, "", plan)
            await ledger.move(
                db, revert, Status.SCHEDULED, authorised=True, apply_at=change.revert_at, due_at=FromNow()
            )


async def _awaits_revert(db: Connection, change: ChangeRecord) -> bool:
    if not (change.revert_at and change.took_effect):
        return False
    # An undo that failed in part has left the rest in force.
    undo = await records.find(db, change.undone_by) if change.undone_by else None
    return not change.undone_by or (undo is not None and undo.status is Status.PARTLY_APPLIED)


async def _wait_while_stopped(db: Connection) -> None:
    if stop := await switch.current(db):
        raise _Blocked(f"{stop} It goes ahead once writes are resumed.")


def _raise_if_passing(error: ToolError) -> None:
    if isinstance(error, EntityBusy) or is_passing(error):
        raise _Blocked(str(error))


async def _end(db: Connection, change: ChangeRecord, status: Status, why: str) -> ChangeRecord:
    return await ledger.move(db, change, status, reason=why) or await records.again(db, change)


async def _alert(db: Connection, change: ChangeRecord, text: str) -> None:
    log.error("a schedule is blocked", change=change.id, tool=change.tool)
    await _set(db, change, alert=text, announce_at=FromNow())
    await ledger.note(db, change, "change_blocked")


async def _set(db: Connection, change: ChangeRecord, **columns: records.Value) -> None:
    await records.update(db, change, list(Status), **columns)
