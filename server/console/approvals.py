"""The Approvals page: the changes that wait for a person, each as a diff to approve, reject or settle."""

import math

import oauth
from server.access.caller import Caller, in_person
from server.access.roles import APPROVE_CHANGES
from server.changes import approvals
from server.changes.outcome import ROWS_IN_A_PAGE
from server.changes.showing import whole
from server.console.page import Page, Visit, redirect
from workers.messages import Refusal, Response


async def _show(visit: Visit) -> Response:
    person = _person(visit)
    if change_id := visit.fields.one("id"):
        return await _one(visit, person, change_id)
    return visit.render("approvals.html", changes=await approvals.waiting(visit.links, person))


async def _decide(visit: Visit) -> Response:
    links, person, change_id = visit.links, _person(visit), visit.fields.one("id")
    try:
        match visit.fields.one("decision"):
            case "approve":
                await approvals.approve(links, person, change_id, visit.address)
            case "reject":
                await approvals.reject(
                    links, person, change_id, visit.fields.one("note").strip(), visit.address
                )
            case "happened" | "did_not_happen" as found:
                await approvals.settle(
                    links, person, change_id, applied=found == "happened", address=visit.address
                )
            case "dismiss":
                await approvals.dismiss(links, person, change_id, visit.address)
            case _:
                raise Refusal(400, "The form holds no decision. Reload the page and try again.")
    except approvals.NotDecided as error:
        return await _one(visit, person, change_id, str(error))
    return redirect(PAGE.path, id=change_id)


async def _one(visit: Visit, person: Caller, change_id: str, error: str | None = None) -> Response:
    try:
        change = await approvals.find(visit.links, person, change_id)
    except approvals.NotDecided as absent:
        raise oauth.NotFound(str(absent)) from None
    asked = visit.fields.one("page")
    batch = change.plan.batch
    pages = math.ceil((batch.rows + batch.rejected) / ROWS_IN_A_PAGE) if batch and batch.listed else 1
    page = max(min(int(asked) if asked.isdecimal() and len(asked) < 10 else 1, pages), 1)
    return visit.render(
        "change.html",
        409 if error else 200,
        change=change,
        outcome=await whole(visit.db, visit.runtime.model, change, (page - 1) * ROWS_IN_A_PAGE),
        page=page,
        pages=pages,
        obstacle=approvals.why_not_approvable(person, change),
        longest_note=approvals.LONGEST_NOTE,
        error=error,
    )


def _person(visit: Visit) -> Caller:
    return in_person(visit.admin, visit.runtime.oauth.scopes, visit.policy)


PAGE = Page(path="/approvals", menu="Approvals", right=APPROVE_CHANGES, get=_show, post=_decide)
