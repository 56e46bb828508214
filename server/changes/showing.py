"""A change as its caller sees it. A record always reads the same, so a repeat gets the first answer."""

from collections.abc import Sequence

from server.changes import records, switch
from server.changes.batches.showing import add_batch
from server.changes.outcome import ROWS_IN_A_PAGE, Outcome, ShownChange, ShownRow, ShownStep
from server.changes.plan import Plan, Row
from server.changes.planning import Intent, approval_for
from server.changes.records import ChangeRecord
from server.changes.verdict import Status, surprises
from server.db.connection import Connection
from server.magento.model import StoreModel
from server.runtime import Runtime
from server.session import Session

_ROWS_IN_A_PREVIEW = 20

_EITHER_PLACE = "in the console or with `storehand approve`"
_NEXT = {
    Status.PREVIEWING: "Nothing has changed. The preview is being worked out: follow it with get_change, "
    "giving the plan_id.",
    Status.PREVIEW: "Nothing has changed. Show this to the user; if they agree, repeat the call with "
    "confirm: true and this plan_id.",
    Status.UNCHANGED: "The store is already as asked.",
    Status.AWAITING_APPROVAL: f"Nothing has changed. A person must approve it, {_EITHER_PLACE}; you cannot. "
    "Follow it with get_change.",
    Status.SCHEDULED: "Nothing has changed yet. At apply_at it is checked again and applied; stop it with "
    "cancel_change.",
    Status.QUEUED: "Follow it with get_change, or stop it with cancel_change.",
    Status.RUNNING: "Follow it with get_change, or stop it with cancel_change.",
    Status.APPLYING: "It is being applied. Follow it with get_change.",
    Status.PARTLY_APPLIED: "Only part of it was applied. Tell the user which, and look before going on.",
    Status.UNKNOWN: "Outcome unknown: the store may or may not have done it. Do not ask for it again. "
    "It is checked against the store in a few minutes; follow it with get_change.",
    Status.NOT_APPLIED: "Nothing was changed. It is safe to confirm the same plan again.",
    Status.FAILED: "Nothing was changed.",
    Status.SUPERSEDED: "Nothing was changed. Preview again.",
    Status.EXPIRED: "Nothing was changed. Preview again.",
}
_WHILE_STOPPED = {
    Status.PREVIEW: "This cannot be confirmed until a person resumes writes.",
    Status.AWAITING_APPROVAL: "This cannot be approved until a person resumes writes.",
    Status.SCHEDULED: "If its time comes first, this is applied when a person resumes writes.",
    **dict.fromkeys((Status.QUEUED, Status.RUNNING), "The job goes on when a person resumes writes."),
}
_LEFT_TO_A_PERSON = (
    "Outcome unknown, and the store cannot tell. Do not ask for it again. A person must check (for a "
    f"payment, with the gateway), and settle it {_EITHER_PLACE}."
)
_ONLY_THE_STORE_COULD_TELL = "Magento answered that it was done, but the store does not show it."


def unchanged(tool: str, plan: Plan) -> Outcome:
    outcome = _from_plan(Status.UNCHANGED, tool, plan)
    outcome.why_not_undoable = None
    return outcome


async def outcome_of(session: Session, change: ChangeRecord, first_row: int | None = None) -> Outcome:
    db = await session.db()
    outcome = await _shown(db, session.runtime.model, change, first_row)
    if change.attempt and change.attempt.observed and change.connection_id == session.caller.connection_id:
        outcome.answer = change.attempt.observed.answer
    if not await session.has_daemon():
        _without_console(outcome, change)
    elif outcome.batch:
        outcome.batch.all_rows_at = page_of(session.runtime, change)
    if change.status in (Status.PREVIEW, Status.AWAITING_APPROVAL, Status.NOT_APPLIED):
        outcome.expires_at = session.runtime.model.local_time(change.expires_at)
    if change.status is Status.PREVIEW:
        approval = approval_for(session.runtime, Intent.of(change), change.plan)
        outcome.needs_approval = list(approval.reasons) if approval else None
    if change.status in _WHILE_STOPPED and (stop := await switch.current(db)):
        outcome.warnings.append(f"{stop} {_WHILE_STOPPED[change.status]}")
        if change.status in (Status.QUEUED, Status.RUNNING):
            outcome.reason = f"Paused. {stop}"
    return outcome


def page_of(runtime: Runtime, change: ChangeRecord) -> str:
    return f"{runtime.console_url}/approvals?id={change.id}"


def _without_console(outcome: Outcome, change: ChangeRecord) -> None:
    in_a_terminal = f"by running `storehand approve {change.id}` in a terminal"
    outcome.next = outcome.next and outcome.next.replace(_EITHER_PLACE, in_a_terminal)


async def whole(db: Connection, model: StoreModel, change: ChangeRecord, first_row: int = 0) -> Outcome:
    """For the person who decides it, who must see every row: those of a batch plan by the page."""
    outcome = await _shown(db, model, change, first_row)
    if change.plan.rows and outcome.progress is None:
        outcome.rows = _planned_rows(change.plan.rows)
    return outcome


async def _shown(db: Connection, model: StoreModel, change: ChangeRecord, first_row: int | None) -> Outcome:
    outcome = _from_plan(change.status, change.tool, change.plan)
    if change.status in (Status.PREVIEWING, Status.PREVIEW):
        outcome.plan_id = change.id
    else:
        outcome.change_id = change.id
    if change.status in (Status.PREVIEW, Status.AWAITING_APPROVAL):
        outcome.warnings += await _twins(db, change)
    outcome.needs_approval = list(change.approval.reasons) if change.approval else None
    outcome.decided_by, outcome.undoes, outcome.undone_by = change.decided_by, change.undoes, change.undone_by
    outcome.reason, outcome.alert = _reason(change), change.alert
    outcome.apply_at, outcome.revert_at = (
        model.local_time(each) if each else None for each in (change.apply_at, change.revert_at)
    )
    if change.attempt:
        _add_attempt(outcome, change)
    if change.plan.rows:
        await _add_rows(outcome, db, change, first_row or 0)
    if change.plan.batch:
        await add_batch(outcome, db, change, first_row)
    return outcome


def _from_plan(status: Status, tool: str, plan: Plan) -> Outcome:
    return Outcome(
        status=status,
        tool=tool,
        summary=plan.summary,
        changes=[ShownChange.of(each) for each in plan.changes],
        effects=plan.effects,
        warnings=plan.warnings,
        undoable=plan.inverse is not None,
        why_not_undoable=None if plan.inverse else f"It cannot be undone. {plan.final_because or ''}".strip(),
        rejected_rows=plan.rejected_rows or None,
        next=_NEXT.get(status),
    )


def _add_attempt(outcome: Outcome, change: ChangeRecord) -> None:
    attempt, steps = change.attempt, change.plan.steps
    assert attempt is not None
    if change.status is Status.UNKNOWN and change.settle_at is None:
        outcome.next = _LEFT_TO_A_PERSON
    if len(steps) > 1 and change.status is not Status.APPLIED:
        # Nothing is judged yet of an attempt whose worker was killed.
        answered = len(attempt.answers)
        states = [*attempt.steps] or ["applied"] * answered + ["unknown"] + ["not_sent"] * len(steps)
        outcome.steps = [
            ShownStep(does=step.does, status=state) for step, state in zip(steps, states, strict=False)
        ]
    if attempt.observed:
        outcome.warnings += attempt.observed.notes
    if attempt.observed and change.status in (Status.APPLIED, Status.PARTLY_APPLIED):
        outcome.result = dict(attempt.observed.result) or None
        actual = {each.field: value for each, value in surprises(change.plan, attempt.observed)}
        outcome.changes = [ShownChange.of(each, actual.get(each.field)) for each in change.plan.changes]
        if actual:
            outcome.warnings.append(
                f"The store differs from the preview in: {', '.join(actual)}. See `actual`."
            )


def _reason(change: ChangeRecord) -> str | None:
    error = change.attempt.error if change.attempt and change.status is not Status.APPLIED else None
    ignored = change.status is Status.FAILED and change.attempt and not error
    # A preview's reason says why it replaced an earlier one, which is of no interest once it is confirmed.
    own = change.reason if change.attempt is None or change.decided_by else None
    return " ".join(filter(None, [error, own])) or (_ONLY_THE_STORE_COULD_TELL if ignored else None)


async def _add_rows(outcome: Outcome, db: Connection, job: ChangeRecord, first: int) -> None:
    planned = job.plan.rows
    outcome.row_count = len(planned)
    counts = await db.fetch(
        "SELECT status, count(*) FROM changes WHERE job_id = $1 GROUP BY 1 ORDER BY 1", job.id
    )
    if not counts:
        size = ROWS_IN_A_PAGE if first or job.status is not Status.PREVIEW else _ROWS_IN_A_PREVIEW
        outcome.rows = _planned_rows(planned[first : first + size])
        return
    outcome.progress = {_row_status(Status(status)): count for status, count in counts}
    # Those that need attention come first.
    rows = await db.fetch(
        f"""SELECT id, position FROM changes WHERE job_id = $1
            ORDER BY status IN ('applied', 'queued', 'cancelled'), position
            OFFSET $2 LIMIT {ROWS_IN_A_PAGE}""",
        *(job.id, first),
    )
    found = {each.id: each for each in await records.select(db, "id = ANY($1)", [row["id"] for row in rows])}
    outcome.rows = [_row(planned[position - 1].label, found[row_id]) for row_id, position in rows]


def _planned_rows(rows: Sequence[Row]) -> list[ShownRow]:
    return [ShownRow(row=row.label, changes=[ShownChange.of(each) for each in row.changes]) for row in rows]


def _row(label: str, row: ChangeRecord) -> ShownRow:
    observed = row.attempt.observed if row.attempt else None
    return ShownRow(
        row=label,
        status=_row_status(row.status),
        change_id=row.id,
        result=dict(observed.result) or None if observed else None,
        reason=_reason(row),
    )


def _row_status(status: Status) -> str:
    return "skipped" if status is Status.SUPERSEDED else status


async def _twins(db: Connection, change: ChangeRecord) -> list[str]:
    """An undo may send just what was sent before the change that it undoes, and that is no repeat."""
    twins = await db.fetch(
        """SELECT id, status, ceil(date_part('epoch', now() - created_at) / 60)::integer FROM changes
           WHERE likeness = $1 AND id <> $2 AND created_at > now() - interval '24 hours' AND undone_by IS NULL
             AND created_at > coalesce((SELECT created_at FROM changes WHERE id = $3), '-infinity')
             AND status IN ('awaiting_approval', 'scheduled', 'queued', 'running', 'applying', 'applied',
                            'partly_applied', 'outcome_unknown')
           ORDER BY created_at DESC LIMIT 1""",
        *(change.likeness, change.id, change.undoes),
    )
    return [
        f"An identical change, {twin}, was asked for within the last {minutes} min and is {status}. Make "
        "sure that it is meant to happen twice."
        for twin, status, minutes in twins
    ]
