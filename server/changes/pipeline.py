"""From a call to a change: a preview, a confirmation of one, or for scripts both in one step."""

from dataclasses import replace

from server.access.patterns import matches
from server.changes import jobs, ledger, limits, locks, records, switch
from server.changes.applying import Moved, apply
from server.changes.batches import running as batches
from server.changes.outcome import ConsentNeeded, Outcome
from server.changes.plan import Plan
from server.changes.planning import (
    Intent,
    approval_for,
    check_not_denied,
    digest,
    likeness,
    make_plan,
    must_be_confirmed,
    write_tool,
)
from server.changes.records import ChangeRecord, FromNow
from server.changes.showing import outcome_of, unchanged
from server.changes.timing import Timing
from server.changes.verdict import Status, is_back_as_before, surprises
from server.errors import ToolError
from server.plugins import guarding
from server.session import Session
from server.tools.kit.args import Confirmation

_OWNER_WAIT_SECONDS = 40
_CONFIRMABLE = (Status.PREVIEW, Status.NOT_APPLIED)


async def submit(session: Session, intent: Intent, call_digest: str, how: Confirmation) -> Outcome:
    """`call_digest` identifies the call's tool and arguments, which a confirmation must repeat."""
    intent = replace(intent, timing=Timing.asked(how, session.runtime.model.zone()))
    call_digest = digest([call_digest, intent.timing])
    if how.confirm and how.plan_id:
        change = await own_change(session, how.plan_id)
        if change.call_digest != call_digest:
            raise ToolError(
                "That plan was made for another tool or other arguments. Repeat the previewed call exactly, "
                "use apply_change with the plan_id, or preview again."
            )
        return await confirm(session, change)
    always_previewed = matches(intent.tool, session.runtime.settings.abilities_needing_confirmation)
    if how.confirm and session.caller.for_scripts and not always_previewed:
        return await _in_one_step(session, intent, call_digest, how.idempotency_key)
    plan = await _first_plan(session, intent)
    if plan.is_empty:
        return unchanged(intent.tool, plan)
    outcome = await outcome_of(session, await _previewed(session, intent, call_digest, plan))
    if how.confirm:
        outcome.warnings.append("`confirm` without a `plan_id` only previews. Nothing was changed.")
    return outcome


async def own_change(session: Session, plan_id: str) -> ChangeRecord:
    change = await records.find(await session.db(), plan_id)
    if change is None or change.connection_id != session.caller.connection_id or change.job_id:
        raise ToolError(f"This connection has no plan {plan_id!r}. Call the tool without `confirm` for one.")
    return change


async def confirm(session: Session, change: ChangeRecord) -> Outcome:
    """However often and from however many workers, one write, and the same answer for each."""
    await session.permitted(change.authority)
    db = await session.db()
    if change.status in (*_CONFIRMABLE, Status.APPLYING):
        async with locks.owning(db, change.id, _OWNER_WAIT_SECONDS, session.may_wait) as owned:
            change = await (ledger.recover if owned else records.again)(db, change)
            if owned and change.status in _CONFIRMABLE:
                change = await _go_ahead(session, change)
            elif change.status in _CONFIRMABLE:
                raise ToolError(
                    "Another confirmation of this plan is still under way. Confirm again shortly."
                )
    while change.replaced_by and (replacement := await records.find(db, change.replaced_by)):
        change = replacement
    if change.status is Status.EXPIRED and change.approval is None:
        raise ToolError("That plan has expired, and nothing was changed. Preview again.")
    wait_briefly = batches.wait_briefly if change.plan.batch else jobs.wait_briefly
    return await outcome_of(session, await wait_briefly(session, change))


async def proceed(session: Session, change: ChangeRecord) -> ChangeRecord:
    """Apply a change that this process owns and that needs nobody else's word, or leave it to the keeper."""
    if change.timing.is_over:
        raise ToolError("Its revert_at has passed, so nothing was changed. Preview again, with a later one.")
    if session.runtime.plugins.guards and (change.plan.batch or change.plan.rows or change.timing.is_early):
        await guarding.check_again(session, change)
    if change.timing.is_early:
        return await _move(session, change, Status.SCHEDULED, due_at=change.apply_at)
    if change.status in (Status.PREVIEW, Status.AWAITING_APPROVAL) and change.timing != Timing():
        # Whoever has just agreed to it sees how it goes, so the keeper has only the revert to look after.
        change = (
            await records.update(await session.db(), change, apply_at=None, due_at=change.revert_at) or change
        )
    if change.plan.batch:
        return await batches.enqueue(session, change)
    if change.plan.rows:
        return await jobs.enqueue(session, change)
    return await apply(session, change)


async def _first_plan(session: Session, intent: Intent) -> Plan:
    await _check_kept(session, intent.timing)
    plan = await make_plan(session, intent)
    if not plan.is_empty:
        intent.timing.check(plan, session.runtime.model.zone())
    return plan


async def _check_kept(session: Session, timing: Timing) -> None:
    if timing != Timing() and not await session.has_daemon():
        raise ToolError(
            "Nothing was changed. apply_at and revert_at need the daemon, since this process ends with its "
            "client. Leave them out, or ask the user to run `storehand serve` with the same settings."
        )


async def _previewed(session: Session, intent: Intent, call_digest: str, plan: Plan) -> ChangeRecord:
    change = await store_preview(session, intent, call_digest, plan)
    return await batches.preview(session, change) if plan.batch else change


async def _go_ahead(session: Session, change: ChangeRecord) -> ChangeRecord:
    db = await session.db()
    if change.overdue:
        raise ToolError("That plan has expired, and nothing was changed. Preview again.")
    await switch.check(db)
    check_not_denied(session, Intent.of(change), change.plan)
    await _check_kept(session, change.timing)
    first_time = change.status is Status.PREVIEW
    if first_time and not await _user_agrees(session, change):
        return await _move(session, change, Status.CANCELLED, reason="The user declined it.")
    await limits.count_write(session)
    # By today's rules, not those of the preview.
    approval = None if change.decided_by else approval_for(session.runtime, Intent.of(change), change.plan)
    if approval:
        waiting: dict[str, records.Value] = {
            "approval": approval,
            "expires_at": FromNow(ledger.APPROVAL_LIFETIME),
            "announce_at": FromNow(),
        }
        return await _move(session, change, Status.AWAITING_APPROVAL, **waiting)
    try:
        return await proceed(session, change)
    except Moved as moved:
        if moved.fresh.is_empty:
            return await _move(session, change, Status.UNCHANGED, reason=str(moved))
        async with db.transaction():
            fresh = await store_preview(
                session, Intent.of(change), change.call_digest, moved.fresh, str(moved)
            )
            return await _move(session, change, Status.SUPERSEDED, replaced_by=fresh.id, reason=str(moved))


async def _user_agrees(session: Session, change: ChangeRecord) -> bool:
    if session.consents is None or change.plan.inverse:
        return True
    if change.id not in session.consents:
        raise ConsentNeeded(await outcome_of(session, change))
    return session.consents[change.id]


async def _move(
    session: Session, change: ChangeRecord, status: Status, **columns: records.Value
) -> ChangeRecord:
    db = await session.db()
    moved = await ledger.move(db, change, status, only_if=(), by=None, address=session.address, **columns)
    return moved or await records.again(db, change)


async def store_preview(
    session: Session, intent: Intent, call_digest: str, plan: Plan, reason: str | None = None
) -> ChangeRecord:
    db, caller = await session.db(), session.caller
    await limits.check_refund_ceiling(db, session, plan)
    change = await records.insert(
        db,
        id=records.new_id(),
        status=Status.PREVIEWING if plan.batch else Status.PREVIEW,
        resume_at=FromNow(batches.HEAD_START) if plan.batch else None,
        tool=intent.tool,
        authority=intent.authority,
        arguments=intent.arguments,
        undoes=intent.undoes,
        call_digest=call_digest,
        likeness=likeness(plan),
        plan=plan,
        entities=[entity.casefold() for entity in plan.entities],
        connection_id=caller.connection_id,
        admin_id=caller.admin_id,
        admin=caller.admin,
        role=caller.role.name,
        client=caller.client,
        reason=reason,
        apply_at=intent.timing.apply_at,
        revert_at=intent.timing.revert_at,
        expires_at=FromNow(ledger.PLAN_LIFETIME),
    )
    await ledger.note(db, change, "change_previewed", address=session.address)
    return change


async def _in_one_step(session: Session, intent: Intent, call_digest: str, key: str | None) -> Outcome:
    db, connection = await session.db(), session.caller.connection_id
    call = f"{connection} {key or call_digest}"
    async with locks.owning(db, call, _OWNER_WAIT_SECONDS, session.may_wait) as owned:
        if not owned:
            raise ToolError("The same call is still under way. Repeat it shortly to learn its outcome.")
        change = await (
            _by_key(session, key, call_digest) if key else _same_call_just_now(session, call_digest)
        )
        if change is None:
            await switch.check(db)
            plan = await _first_plan(session, intent)
            if plan.is_empty:
                return unchanged(intent.tool, plan)
            change = await _previewed(session, intent, call_digest, plan)
            if why := _why_two_steps(session, intent, plan):
                outcome = await outcome_of(session, change)
                outcome.warnings.append(f"{why} is never applied in one step. Nothing was changed.")
                return outcome
            await records.update(db, change, list(Status), one_step=True, idempotency_key=key)
        return await confirm(session, change)


def _why_two_steps(session: Session, intent: Intent, plan: Plan) -> str | None:
    if plan.inverse is None:
        return "What cannot be undone"
    return "What an admin wants confirmed" if must_be_confirmed(session, intent, plan) else None


async def _by_key(session: Session, key: str, call_digest: str) -> ChangeRecord | None:
    db = await session.db()
    for change in await records.select(
        db, "connection_id = $1 AND idempotency_key = $2", session.caller.connection_id, key
    ):
        if change.call_digest != call_digest:
            raise ToolError(f"That idempotency_key was used for another call ({change.id}). Use a new one.")
        if not _came_to_nothing(change):
            return change
        await db.execute("UPDATE changes SET idempotency_key = NULL WHERE id = $1", change.id)
    return None


async def _same_call_just_now(session: Session, call_digest: str) -> ChangeRecord | None:
    db = await session.db()
    for change in await records.select(
        db,
        """one_step AND connection_id = $1 AND call_digest = $2 AND created_at > now() - interval '2 minutes'
           ORDER BY created_at DESC LIMIT 1""",
        *(session.caller.connection_id, call_digest),
    ):
        if not (
            _came_to_nothing(change) or change.status is Status.FAILED or await _reversed(session, change)
        ):
            return change
    return None


def _came_to_nothing(change: ChangeRecord) -> bool:
    lapsed = change.status is Status.NOT_APPLIED and change.overdue
    return (
        lapsed
        or change.status is Status.SUPERSEDED
        or (change.status is Status.EXPIRED and not change.approval)
    )


async def _reversed(session: Session, change: ChangeRecord) -> bool:
    """Hold, release, hold: the third call is a new one, and "applied" from the first would be untrue."""
    if change.plan.batch:
        return change.undone_by is not None or change.status is Status.UNCHANGED
    db = await session.db()
    followed = change.status is Status.APPLIED and await db.fetchval(
        """SELECT EXISTS (SELECT FROM changes WHERE created_at > $1 AND status = 'applied'
                          AND entities && (SELECT entities FROM changes WHERE id = $2))""",
        *(change.created_at, change.id),
    )
    if not followed:
        return False
    tool = write_tool(session.runtime, change.tool)
    observed = await tool.read_back(await session.store(), change.sent)
    # Where a repeat cannot add to the first call, any other value is reason enough to plan again.
    overwritten = tool.idempotent and bool(surprises(change.plan, observed))
    return overwritten or is_back_as_before(change.plan, observed)
