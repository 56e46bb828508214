"""Lists and describes the tools that this caller may use, listed or not."""

from typing import Any, Literal

from server.abilities.ranking import ranked
from server.errors import ToolError
from server.magento.names import suggest
from server.session import Session, UnknownTool
from server.tools.kit.args import Args, Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.schemas import input_schema, output_schema
from server.tools.kit.tool import Tool, Toolset

tools = Toolset("store")

AccessKind = Literal["read", "write"]


class AbilitySearch(PageArgs):
    query: Text | None = None
    """The job in plain words, such as "refund an order"."""
    area: Text | None = None
    access: AccessKind | None = None


class NamedAbility(Args):
    name: Text


class AbilityRow(Result):
    name: str
    title: str
    area: str
    access: AccessKind
    description: str


class Ability(AbilityRow):
    run_with: Literal["read_ability", "execute_ability"]
    input_schema: dict[str, Any]
    output_schema: dict[str, Any] | None
    """Left out for a write, whose result is always a preview or an outcome."""


@tools.service("Find abilities", everyday=True)
async def discover_abilities(session: Session, args: AbilitySearch) -> Page[AbilityRow]:
    """Search everything that this connection can do, which is more than the listed tools. Use it before
    saying that something is not possible."""
    offered = _offered(session)
    areas = sorted({tool.area for tool in offered})
    if args.area and args.area not in areas:
        raise ToolError(f"This connection has no area {args.area!r}. {suggest(args.area, areas)}")
    found = [
        each for each in offered if args.area in (None, each.area) and args.access in (None, _access(each))
    ]
    return Page[AbilityRow].among(
        args, [_row(each) for each in (ranked(args.query, found) if args.query else found)]
    )


@tools.service("Describe an ability", everyday=True)
async def get_ability_info(session: Session, args: NamedAbility) -> Ability:
    """Show what an ability does and the arguments that it takes."""
    tool = await permitted_ability(session, args.name)
    return Ability(
        **dict(_row(tool)),
        run_with="execute_ability" if tool.writes else "read_ability",
        input_schema=tool.describe_input() if tool.describe_input else input_schema(tool.args),
        output_schema=None if tool.writes else output_schema(tool.result),
    )


async def permitted_ability(session: Session, name: str) -> Tool:
    try:
        return await session.permitted(name)
    except UnknownTool as unknown:
        nearest = ", ".join(tool.name for tool in ranked(name, _offered(session))[:3])
        raise UnknownTool(name, f"The nearest are: {nearest}." if nearest else "") from unknown


def _offered(session: Session) -> list[Tool]:
    return [tool for tool in session.runtime.abilities.values() if session.access.allows(tool)]


def _access(tool: Tool) -> AccessKind:
    return "write" if tool.writes else "read"


def _row(tool: Tool) -> AbilityRow:
    return AbilityRow(
        name=tool.name, title=tool.title, area=tool.area, access=_access(tool), description=tool.description
    )
