"""One change, under History or Jobs. Its buttons call the tools that an assistant would, as the admin."""

from dataclasses import replace
from typing import Any

import oauth
from server.access.caller import in_person
from server.access.grants import PERSONAL_DATA
from server.access.roles import APPROVE_CHANGES
from server.audit import calls as audited
from server.calls import Answer, call_tool
from server.changes import records
from server.changes.outcome import ROWS_IN_A_PAGE, Outcome
from server.changes.records import ChangeRecord
from server.changes.tools import ChangeArgs, get_change
from server.changes.verdict import Status
from server.console.page import Visit, redirect
from server.console.paging import Paging
from server.errors import ToolError
from server.session import Session, UnknownTool
from server.tools.kit.tool import ReadTool
from workers.messages import Refusal, Response

HISTORY = "/history"

_CLIENT = "console"
_GONE = "There is no such change that your role may see. It may have been deleted for its age."
_CANCELLABLE = (Status.AWAITING_APPROVAL, Status.SCHEDULED, Status.QUEUED, Status.RUNNING)


def session_of(visit: Visit, *, sees_people: bool = True) -> Session:
    """With every grant, so that only the role, the integration and the server's switches limit it."""
    grants = [each for each in visit.runtime.oauth.scopes if sees_people or each != PERSONAL_DATA]
    caller = replace(in_person(visit.admin, grants, visit.policy), client=_CLIENT)
    session = Session(visit.links, caller, address=visit.address)
    session.waits_for_jobs = False  # the page follows it
    return session


async def show(visit: Visit, error: str | None = None) -> Response:
    change = await _find(visit)
    session, batch = session_of(visit), change.plan.batch
    rows = batch.rows + batch.rejected if batch and batch.listed else len(change.plan.rows)
    paging = Paging(visit, rows, ROWS_IN_A_PAGE)
    outcome, masked = await _outcome(visit, change, paging.offset)
    under_history = visit.request.path == HISTORY
    is_undoable = change.took_effect and outcome.undoable and (not change.undone_by or batch is not None)
    return visit.render(
        "history_change.html",
        409 if error else 200,
        change=change,
        outcome=outcome,
        page=paging.number,
        pages=paging.last,
        error=error,
        masked=masked,
        under_history=under_history,
        is_own_undo=_is_own_undo(session, change),
        is_undoable=is_undoable,
        why_no_undo=session.why_withheld(change.authority) or session.why_withheld("undo_change"),
        may_cancel=may_cancel(session, change),
    )


async def act(visit: Visit) -> Response:
    change, session = await _find(visit), session_of(visit)
    await _outcome(visit, change)
    match visit.fields.one("action"), visit.request.path == HISTORY:
        case "undo", True:
            answer = await _call(session, change, "undo_change", change_id=change.id)
        case "confirm", True if _is_own_undo(session, change):
            answer = await _call(session, change, "apply_change", plan_id=change.id)
        case "cancel", _:
            answer = await _call(session, change, "cancel_change", change_id=change.id)
        case _:
            raise Refusal(400, "The form holds no action for this change. Reload the page and try again.")
    if answer.data is None:
        mask = None if _sees_people(session, change) else session.full_mask()
        return await show(visit, mask.text(answer.error or "") if mask else answer.error)
    if made := answer.data.get("change_id") or answer.data.get("plan_id"):
        return redirect(visit.request.path, id=made)
    return await show(visit, "There is nothing to undo: the store is already as it was before.")


def is_job(change: ChangeRecord) -> bool:
    return bool(change.plan.batch or change.plan.rows or change.apply_at or change.revert_at)


def may_cancel(session: Session, change: ChangeRecord) -> bool:
    """Only whether to offer it: `cancel_change` decides."""
    caller, tool = session.caller, session.runtime.abilities.get(change.authority)
    return (
        change.status in _CANCELLABLE
        and not (change.authorised or change.job_id or change.cancel_requested)
        and (change.admin_id == caller.admin_id or caller.role.holds(APPROVE_CHANGES))
        and tool is not None
        and session.access.unrestricted.allows(tool)
        and not session.why_withheld("cancel_change")
    )


async def _find(visit: Visit) -> ChangeRecord:
    change = await records.find(visit.db, visit.fields.one("id"))
    if change is None or not (visit.request.path == HISTORY or is_job(change)):
        raise oauth.NotFound(_GONE)
    return change


async def _outcome(visit: Visit, change: ChangeRecord, first_row: int = 0) -> tuple[Outcome, bool]:
    """As `get_change` gives it, but at any length; and whether personal data in it is masked."""
    session = session_of(visit, sees_people=_sees_people(session_of(visit), change))
    try:
        outcome = await get_change(session, ChangeArgs(change_id=change.id, first_row=first_row))
    except ToolError:
        raise oauth.NotFound(_GONE) from None
    if tool := visit.runtime.catalogue.get("get_change"):
        await audited.read(session, tool, outcome)
    mask, in_rows = session.mask(), (each for row in outcome.rows or () for each in row.changes or ())
    if mask is None or not any(each.personal for each in (*outcome.changes, *in_rows)):
        return outcome, False
    return Outcome.model_validate(mask.over(lambda mask: outcome.model_dump(context=mask))), True


def _sees_people(session: Session, change: ChangeRecord) -> bool:
    """Only a role that could look these people up in the store sees them in its history."""
    authority = session.runtime.abilities.get(change.authority)
    return authority is not None and any(
        isinstance(tool, ReadTool)
        and tool.shows_people
        and tool.area == authority.area
        and session.access.shows_changes_of(tool)
        for tool in session.runtime.catalogue.values()
    )


def _is_own_undo(session: Session, change: ChangeRecord) -> bool:
    return bool(change.undoes) and change.connection_id == session.caller.connection_id


async def _call(session: Session, change: ChangeRecord, tool: str, **arguments: Any) -> Answer:
    try:
        answer = await call_tool(session, tool, arguments)
    except UnknownTool as withheld:
        answer = Answer(error=str(withheld), cause=withheld)
    if isinstance(answer.cause, UnknownTool):
        # An assistant is never told why, but an admin may know.
        why = session.why_withheld(change.authority) or session.why_withheld(tool) or "its tool is denied"
        return Answer(error=f"Nothing was changed, since {why}.")
    return answer
