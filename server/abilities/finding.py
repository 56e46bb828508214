"""Lists and describes the abilities that this caller may use, listed or not."""

from collections.abc import Callable
from typing import Any, Literal

from server.abilities.search.profile import deletes
from server.access.decision import why_confirmed
from server.errors import ToolError
from server.magento.names import suggest
from server.session import Session, UnknownTool
from server.tools.kit.args import Args, Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.schemas import output_schema
from server.tools.kit.tool import Tool, Toolset

tools = Toolset("store")

AccessKind = Literal["read", "write", "delete"]
SourceKind = Literal["tool", "rest", "graphql", "plugin"]


class AbilitySearch(PageArgs):
    query: Text | None = None
    """One job in plain words, such as "refund an order"."""
    area: Text | None = None
    access: AccessKind | None = None
    source: SourceKind | None = None
    category: Text | None = None
    """A module, such as Magento_Tax."""

    def admits(self, tool: Tool) -> bool:
        """A delete is a write too."""
        return (
            self.area in (None, tool.area)
            and self.source in (None, tool.source)
            and self.category in (None, tool.category)
            and (not self.access or self.access == _access(tool) or (self.access == "write" and tool.writes))
        )


class NamedAbility(Args):
    name: Text


class AbilityRow(Result):
    name: str
    title: str
    area: str
    access: AccessKind
    source: SourceKind
    category: str | None
    description: str


class Ability(AbilityRow):
    outlined = ("name", "run_with", "input_schema")

    run_with: Literal["read_ability", "execute_ability"] | None
    """Left out for a raw write that is always refused."""
    exposure: Literal["exposed", "needs_confirmation", "refused"]
    acl_resources: list[str]
    """What the admin's role must hold."""
    related_tools: list[str] | None
    """Named tools for the same job or data, which are to be preferred."""
    input_schema: dict[str, Any]
    output_schema: dict[str, Any] | None
    """Left out for a write, whose result is always a preview or an outcome."""


@tools.service("Find abilities", everyday=True)
async def discover_abilities(session: Session, args: AbilitySearch) -> Page[AbilityRow]:
    """Search everything that this connection can do, which is far more than the listed tools. The best
    come first. Use it before saying that something is not possible."""

    def wanted(tool: Tool) -> bool:
        return args.admits(tool) and session.access.allows(tool)

    runtime = session.runtime
    if args.query:
        found = runtime.index.search(args.query, wanted)
    else:
        found = list(filter(wanted, runtime.abilities.values()))
    if not found:
        _check_filter(session, "area", args.area, lambda tool: tool.area)
        _check_filter(session, "category", args.category, lambda tool: tool.category)
    page = found[args.offset : args.offset + args.page_size]
    return Page[AbilityRow].of(args, list(map(_row, page)), len(found))


@tools.service("Describe an ability", everyday=True)
async def get_ability_info(session: Session, args: NamedAbility) -> Ability:
    """Show what an ability does and the arguments that it takes."""
    tool = await permitted_ability(session, args.name)
    return Ability(
        **dict(_row(tool)),
        run_with=None if tool.only_points else "execute_ability" if tool.writes else "read_ability",
        exposure="refused"
        if tool.only_points
        else "needs_confirmation"
        if _is_confirmed(session, tool)
        else "exposed",
        acl_resources=list(dict.fromkeys(filter(None, (tool.right, *tool.more_rights)))),
        related_tools=[each.name for each in tool.stands_for if session.access.allows(each)] or None,
        input_schema=tool.input_schema(),
        output_schema=None if tool.writes else output_schema(tool.result),
    )


async def permitted_ability(session: Session, name: str) -> Tool:
    try:
        return await session.permitted(name)
    except UnknownTool as unknown:
        nearest = session.runtime.index.search(name, session.access.allows)[:3]
        hint = f"The nearest are: {', '.join(tool.name for tool in nearest)}." if nearest else ""
        raise UnknownTool(name, hint) from unknown


def _check_filter(session: Session, what: str, given: str | None, of: Callable[[Tool], str | None]) -> None:
    if given:
        offered = filter(session.access.allows, session.runtime.abilities.values())
        known = sorted({*filter(None, map(of, offered))})
        if given not in known:
            raise ToolError(f"This connection has no {what} {given!r}. {suggest(given, known)}")


def _is_confirmed(session: Session, tool: Tool) -> bool:
    return "confirm" in tool.args.model_fields or bool(why_confirmed(tool, session.access.policy))


def _access(tool: Tool) -> AccessKind:
    return "delete" if deletes(tool) else "write" if tool.writes else "read"


def _row(tool: Tool) -> AbilityRow:
    return AbilityRow(
        name=tool.name,
        title=tool.title,
        area=tool.area,
        access=_access(tool),
        source=tool.source,
        category=tool.category,
        description=tool.description,
    )
