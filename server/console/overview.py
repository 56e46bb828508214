"""The home page: the briefing and the best sellers, exactly as an assistant of this admin would get them."""

from typing import Any

from server.access.caller import in_person
from server.access.grants import READ
from server.access.roles import PAIR_CLIENTS, REPORTS
from server.calls import Answer, call_tool
from server.console.page import Page, Visit
from server.session import Session
from workers.messages import Response

_BEST_SELLERS = 8


async def _show(visit: Visit) -> Response:
    session = Session(visit.links, in_person(visit.admin, [READ], visit.policy), address=visit.address)
    session.is_person = True
    briefing = await _ask(session, "store_briefing")
    best = await _ask(session, "top_products", limit=_BEST_SELLERS) if briefing.data else Answer()
    return visit.render(
        "overview.html",
        briefing=briefing.data,
        why_none=briefing.error,
        best=best.data,
        may_pair=visit.admin.role.holds(PAIR_CLIENTS),
    )


async def _ask(session: Session, tool: str, **arguments: Any) -> Answer:
    if reason := session.why_withheld(tool):
        return Answer(error=f"There are no figures here, since {reason}.")
    return await call_tool(session, tool, arguments)


PAGE = Page(path="/overview", menu="Overview", right=REPORTS, get=_show)
