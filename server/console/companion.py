"""The page that says whether the store has the companion module, and what installing it would add."""

from server.access.roles import OPERATIONS
from server.companion import gains
from server.companion.export import shipped_version
from server.console.page import Page, Visit
from workers.messages import Response


async def _show(visit: Visit) -> Response:
    return visit.render(
        "companion.html",
        model=visit.runtime.model,
        shipped=shipped_version(),
        improvements=gains.IMPROVEMENTS,
        tools=gains.tools_by_area(visit.runtime.catalogue),
    )


PAGE = Page(path="/companion", menu="Companion", section="Server", right=OPERATIONS, get=_show)
