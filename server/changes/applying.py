"""Applies a change that this process owns: lock, plan again, record intent, send, read back, record."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from typing import Any

import anyio
import structlog

from server.changes import ledger, limits, locks, records, switch
from server.changes.plan import Observed, Plan, Sent, Step, filled
from server.changes.planning import Intent, make_plan, what_moved, write_tool
from server.changes.records import ChangeRecord, FromNow
from server.changes.verdict import Attempt, Ending, Status, judge
from server.db.connection import OUTAGES, Connection
from server.errors import ToolError
from server.magento import errors
from server.magento.reader import StoreReader
from server.runtime import Runtime
from server.session import Session

log = structlog.get_logger()

_ENTITY_WAIT_SECONDS = 15
_READ_BACK_SECONDS = 20
_READ_AGAIN_AFTER = timedelta(seconds=10)
_STEPS_FINISHED_WHEN_STOPPED = 3  # so that no record is left half made, while a long list is cut short


class EntityBusy(ToolError):
    pass


class Moved(Exception):
    """The store is no longer as the preview showed it."""

    def __init__(self, what: str, fresh: Plan) -> None:
        super().__init__(f"The store has changed since the preview ({what}).")
        self.fresh = fresh


async def apply(session: Session, change: ChangeRecord) -> ChangeRecord:
    """Raises `Moved` or a `ToolError` only while nothing has been sent."""
    db = await session.db()
    async with _holding(db, session, change):
        if late := await _arrived_late(session, change):
            return late
        fresh = await make_plan(session, Intent.of(change))
        if what := what_moved(change.plan, fresh, only_changes=change.job_id is not None):
            raise Moved(what, fresh)
        session.take_slot()
        # From here on nothing may interrupt it: not a reload of the keeper, nor a client that hangs up.
        with anyio.CancelScope(shield=True):
            change = await _record_intent(db, session, change, fresh)
            attempt = await _send(db, session, change, fresh)
            if attempt.answers or attempt.ending is not Ending.NOT_SENT:
                attempt = await with_read_back(session.runtime, await session.store(), change, attempt)
            # Magento has finished with a request that it answered, so that one needs no long wait.
            wait = settling_time(session.runtime)
            wait = wait if attempt.ending is Ending.LOST else min(wait, _READ_AGAIN_AFTER)
            change = await ledger.conclude(
                await session.db(), change, attempt, waited=False, settle_in=wait, address=session.address
            )
    return change


def settling_time(runtime: Runtime) -> timedelta:
    return timedelta(seconds=runtime.settings.settle_seconds)


async def with_read_back(
    runtime: Runtime, store: StoreReader, change: ChangeRecord, attempt: Attempt
) -> Attempt:
    observed: Observed | None = None
    unreadable = False
    try:
        with anyio.move_on_after(_READ_BACK_SECONDS):
            sent = Sent(change.id, change.plan.facts, attempt.answers)
            observed = await write_tool(runtime, change.tool).read_back(store, sent)
    except ToolError as error:
        log.warning("cannot read back", change=change.id, error=type(error).__name__)
        unreadable = not errors.is_passing(error)
    except Exception:
        # The write may be done, so its outcome must be recorded whatever went wrong here.
        log.exception("read-back failed", change=change.id, tool=change.tool)
        unreadable = True
    return attempt.model_copy(update={"observed": observed, "unreadable": unreadable})


@asynccontextmanager
async def _holding(db: Connection, session: Session, change: ChangeRecord) -> AsyncIterator[None]:
    await _wait_for_entities(db, session, change)
    try:
        yield
    except BaseException:
        with anyio.CancelScope(shield=True), suppress(*OUTAGES):
            await ledger.recover(db, change)
        raise


async def _wait_for_entities(db: Connection, session: Session, change: ChangeRecord) -> None:
    async for _ in locks.pauses(_ENTITY_WAIT_SECONDS, session.may_wait):
        taken = await locks.hold(db, change.id, change.plan.entities)
        if taken is None:
            return
        entity, holder_id = taken
        holder = await records.find(db, holder_id)
        if holder and (await ledger.recover_if_abandoned(db, holder)).status is Status.UNKNOWN:
            raise EntityBusy(
                f"Nothing was changed: the outcome of an earlier change to {entity}, {holder_id}, is not "
                "known yet. Follow it with get_change, and confirm again once it is settled."
            )
    raise EntityBusy(f"Nothing was changed: another change to {entity} is under way. Confirm again shortly.")


async def _arrived_late(session: Session, change: ChangeRecord) -> ChangeRecord | None:
    """Before a request that was given up for lost is sent again, one more look at the store."""
    if change.attempt is None or change.attempt.ending is not Ending.LOST:
        return None
    attempt = await with_read_back(session.runtime, await session.store(), change, change.attempt)
    if attempt.observed is None:
        raise errors.Unreachable(
            "Nothing was sent, since the store cannot be read just now. Try again later."
        )
    if judge(change.plan, attempt, waited=True)[0] not in (Status.APPLIED, Status.PARTLY_APPLIED):
        return None
    return await ledger.conclude(await session.db(), change, attempt, waited=True, settle_in=timedelta())


async def _record_intent(db: Connection, session: Session, change: ChangeRecord, plan: Plan) -> ChangeRecord:
    refund = limits.refund_of(plan)
    # On the connection that owns the change: if that has gone, so has the right to send.
    async with db.transaction():
        await switch.check_until_commit(db)
        await limits.check_refund_ceiling(db, session, plan)
        claimed = await ledger.move(
            db,
            change,
            Status.APPLYING,
            address=session.address,
            plan=plan,
            attempts=change.attempts + 1,
            attempt=Attempt(),
            role=session.caller.role.name,
            refund=refund.amount if refund else None,
            refund_currency=refund.currency if refund else None,
            started_at=FromNow(),
            settle_at=FromNow(
                settling_time(session.runtime) + timedelta(seconds=session.runtime.store.timeout)
            ),
        )
    if claimed is None:
        raise ToolError("Nothing was sent, since the change has just been cancelled.")
    return claimed


async def _send(db: Connection, session: Session, change: ChangeRecord, plan: Plan) -> Attempt:
    answers: list[Any] = []
    kept = write_tool(session.runtime, change.tool).kept
    for step in plan.steps:
        if answers and (why := await _record_progress(db, session, change, answers)):
            return Attempt(answers=answers, ending=Ending.NOT_SENT, error=why)
        try:
            answers.append(kept(plan, await session.send(filled(step.request, change.id, answers))))
        except errors.StoreError as error:
            return Attempt(answers=answers, ending=_ending(step, error), error=str(error))
    return Attempt(answers=answers, ending=Ending.ANSWERED)


async def _record_progress(
    db: Connection, session: Session, change: ChangeRecord, answers: list[Any]
) -> str | None:
    """Returns the reason why the next step must not be sent, if there is one."""
    later = settling_time(session.runtime) + timedelta(seconds=session.runtime.store.timeout)
    with suppress(*OUTAGES):
        if await records.update(db, change, attempt=Attempt(answers=answers), settle_at=FromNow(later)):
            is_long = len(change.plan.steps) - len(answers) > _STEPS_FINISHED_WHEN_STOPPED
            stop = await switch.current(db) if is_long else None
            return f"{stop} The remaining steps were not sent." if stop else None
    return "The database was lost midway."


def _ending(step: Step, error: errors.StoreError) -> Ending:
    if isinstance(error, errors.Unreachable):
        return Ending.NOT_SENT
    if isinstance(error, errors.Crashed):
        return Ending.BROKE
    if not isinstance(error, errors.Refused):
        return Ending.LOST
    # Past validation, Magento words a declined payment and a failed save after a successful one alike.
    past_validation = type(error) is errors.Refused and "Validation Error" not in str(error)
    return Ending.BROKE if step.gateway and past_validation else Ending.REFUSED
