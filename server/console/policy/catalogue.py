"""The Catalogue page: every tool and ability with its exposure, and actions on many at once."""

from collections import Counter
from collections.abc import Sequence

from server.access.roles import MANAGE_CATALOGUE
from server.changes.planning import digest
from server.console.page import Page, Visit, redirect
from server.console.paging import Paging
from server.console.policy.entries import EXPOSURES, SOURCES, Entry, Search, all_entries, twins_of
from server.console.policy.restricting import ACTIONS, carry_out, chosen_action, why_not
from server.console.rendering import area_name, plural
from workers.messages import Refusal, Response

_PAGE_SIZE = 50


async def _show(visit: Visit) -> Response:
    entries, search = all_entries(visit.runtime, visit.policy), Search.asked(visit.fields)
    found = list(filter(search.finds, entries))
    return visit.render(
        "catalogue.html",
        search=search,
        found=found,
        total=len(entries),
        paging=Paging(visit, len(found), _PAGE_SIZE),
        counts=Counter(each.exposure for each in entries),
        areas=sorted({(each.tool.area, area_name(each.tool.area)) for each in entries}),
        modules=sorted({(module, module) for each in entries if (module := each.tool.category)}),
        exposures=EXPOSURES,
        sources=SOURCES,
        actions=ACTIONS,
        news=_news(visit),
    )


async def _act(visit: Visit) -> Response:
    """First it shows what the action would touch, and the same form then carries it out."""
    action, search = chosen_action(visit), Search.asked(visit.fields)
    chosen = _chosen(visit, search)
    if not chosen:
        raise Refusal(400, "No tool is ticked. Go back, and tick some or all that the search found.")
    to_change = [each for each in chosen if (action.restriction in each.restrictions) != action.imposes]
    left_out = {each.tool.name: why for each in to_change if (why := why_not(visit, action, each.tool))}
    tools = [each.tool for each in to_change if each.tool.name not in left_out]
    # A search may find other tools by now than those that the admin was shown.
    shown = digest([tool.name for tool in tools])
    if visit.fields.one("shown") != shown:
        return visit.render(
            "catalogue_action.html",
            action=action,
            search=search,
            tools=tools,
            twins=twins_of(visit.runtime, tools) if action.imposes else [],
            left_out=left_out,
            already=len(chosen) - len(to_change),
            shown=shown,
        )
    done = f"{visit.fields.one('action')} {await carry_out(visit, action, tools)}"
    page = {"page": number} if (number := visit.fields.one("page")) else {}
    return redirect(PAGE.path, **search.query, **page, done=done)


def _chosen(visit: Visit, search: Search) -> Sequence[Entry]:
    entries, ticked = all_entries(visit.runtime, visit.policy), set(visit.fields.all("tool"))
    if visit.fields.one("everything"):
        return list(filter(search.finds, entries))
    return [each for each in entries if each.tool.name in ticked]


def _news(visit: Visit) -> str | None:
    name, _, count = visit.fields.one("done").partition(" ")
    if name not in ACTIONS or not (count.isdecimal() and len(count) < 10):
        return None
    return f"{plural(int(count), 'tool')} {ACTIONS[name].done}. It holds from the next request."


PAGE = Page(
    path="/catalogue", menu="Catalogue", section="Permissions", right=MANAGE_CATALOGUE, get=_show, post=_act
)
