"""The History page: the changes that `search_changes` would show an assistant of this admin."""

from datetime import UTC, datetime

from server.access.roles import SEE_HISTORY
from server.changes.tools import ChangeRow, ChangeSearch, search_changes
from server.changes.verdict import Status
from server.console.page import Page, Visit
from server.console.paging import PAGE_SIZE, Paging
from server.console.records import change, filters
from server.console.rendering import in_words
from server.errors import ToolError
from workers.messages import Response

_STATUSES = [(each, in_words(each)) for each in Status if each not in (Status.PREVIEWING, Status.PREVIEW)]
_MOST_CHANGES = 10**8  # until they have been counted


async def _show(visit: Visit) -> Response:
    if visit.fields.one("id"):
        return await change.show(visit)
    error = None
    try:
        rows, paging = await _search(visit, Paging(visit, _MOST_CHANGES))
        if paging.total and not rows:
            rows, paging = await _search(visit, paging)
    except ToolError as refusal:
        rows, paging, error = [], Paging(visit, 0), str(refusal)
    access = change.session_of(visit).access
    return visit.render(
        "history.html",
        400 if error else 200,
        changes=[(row, datetime.fromisoformat(row.created_at).astimezone(UTC)) for row in rows],
        paging=paging,
        statuses=_STATUSES,
        tools=sorted(
            (name, in_words(name))
            for name, tool in visit.runtime.catalogue.items()
            if tool.writes and tool.area != "changes" and access.shows_changes_of(tool)
        ),
        error=error,
    )


async def _search(visit: Visit, paging: Paging) -> tuple[list[ChangeRow], Paging]:
    search = filters.chosen(visit, ChangeSearch)
    page = {"page_size": PAGE_SIZE, "cursor": search.cursor_at(paging.offset)}
    found = await search_changes(change.session_of(visit), search.model_copy(update=page))
    return found.items, Paging(visit, found.total_count)


PAGE = Page(path="/history", menu="History", right=SEE_HISTORY, get=_show, post=change.act)
