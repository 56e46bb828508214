"""One tool's page: what it is, why it is exposed or not, its restrictions, and a form to try a read."""

import orjson

import oauth
from server.access.roles import MANAGE_CATALOGUE
from server.calls import Answer
from server.console.page import Page, Visit, redirect
from server.console.policy import trying
from server.console.policy.entries import EXPOSURES, SOURCES, entry_maker, twins_of
from server.console.policy.restricting import ACTIONS, carry_out, chosen_action, why_not
from server.tools.kit.tool import Tool
from workers.messages import Refusal, Response


async def _show(visit: Visit) -> Response:
    return _screen(visit, _tool(visit))


async def _act(visit: Visit) -> Response:
    tool = _tool(visit)
    if visit.fields.one("action") == "try":
        if tool.writes:
            raise Refusal(400, f"{tool.name} changes the store, so it cannot be tried here.")
        return _screen(visit, tool, await trying.run(visit, tool))
    action = chosen_action(visit)
    if why := why_not(visit, action, tool):
        await visit.audit("console_refused", path=PAGE.path, tool=tool.name, reason=why)
        raise Refusal(403, f"Nothing was changed: {why}.")
    await carry_out(visit, action, [tool])
    return redirect(PAGE.path, name=tool.name)


def _tool(visit: Visit) -> Tool:
    if tool := visit.runtime.abilities.get(visit.fields.one("name")):
        return tool
    raise oauth.NotFound("This server has no such tool. Find it in the catalogue.")


def _screen(visit: Visit, tool: Tool, answer: Answer | None = None) -> Response:
    entry = entry_maker(visit.runtime, visit.policy)(tool)
    offered = {
        name: (action, why_not(visit, action, tool))
        for name, action in ACTIONS.items()
        if (action.restriction in entry.restrictions) != action.imposes
    }
    data = answer.data if answer else None
    return visit.render(
        "tool.html",
        entry=entry,
        tool=tool,
        offered=offered,
        twins=twins_of(visit.runtime, [tool]),
        schema=_indented(tool.input_schema()),
        exposures=EXPOSURES,
        sources=SOURCES,
        arguments=[] if tool.writes else trying.arguments_of(tool),
        why_not_tried=trying.session_of(visit, sees_people=True).why_withheld(tool.name),
        error=answer.error if answer else None,
        result=None if data is None else _indented(data),
    )


def _indented(data: object) -> str:
    return orjson.dumps(data, option=orjson.OPT_INDENT_2).decode()


PAGE = Page(path="/catalogue/tool", right=MANAGE_CATALOGUE, get=_show, post=_act)
