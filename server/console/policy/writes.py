"""The Writes page: the switch that stops all writes, and what waits behind it."""

from server.access.caller import in_person
from server.access.roles import STOP_WRITES
from server.changes import switch
from server.console.page import Page, Visit, redirect
from workers.messages import Refusal, Response

_LATEST = 10


async def _show(visit: Visit) -> Response:
    history = await visit.db.fetch(
        """SELECT at, event, coalesce(admin, 'operator') AS admin, detail->>'reason' AS reason FROM audit_log
           WHERE event IN ('writes_stopped', 'writes_resumed') ORDER BY id DESC LIMIT $1""",
        _LATEST,
    )
    return visit.render(
        "writes.html",
        backlog=await switch.backlog(visit.db),
        history=history,
        allowed=visit.runtime.settings.allow_writes,
        longest_reason=switch.LONGEST_REASON,
    )


async def _throw(visit: Visit) -> Response:
    person = in_person(visit.admin, (), visit.policy)
    match visit.fields.one("writes"):
        case "stop":
            await switch.stop(visit.db, person, visit.fields.one("reason"), visit.address)
        case "resume":
            await switch.resume(visit.db, person, visit.address)
        case _:
            raise Refusal(400, "The form says neither stop nor resume. Reload the page and try again.")
    return redirect(PAGE.path)


PAGE = Page(path="/writes", menu="Stop writes", section="Server", right=STOP_WRITES, get=_show, post=_throw)
