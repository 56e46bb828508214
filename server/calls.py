"""Runs a tool call, from whichever door it came, and turns its outcome into what the caller sees."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import anyio

from server.errors import ToolError
from server.session import Session
from server.tools.kit.args import check_text
from server.tools.kit.results import Result, present
from server.tools.kit.tool import ReadTool, Tool

_READ_SECONDS = 50  # clients give up after about a minute


@dataclass(frozen=True, slots=True)
class Answer:
    data: dict[str, Any] | None = None
    error: str | None = None


async def call_tool(session: Session, name: str, arguments: Mapping[str, Any]) -> Answer:
    """Raises `UnknownTool`; every other refusal or failure that the caller can act on is an `Answer`."""
    tool = await session.permitted(name)
    mask = session.mask()
    try:
        check_text(arguments)
        with session.turn():
            return Answer(present(await run_tool(session, tool, arguments), mask))
    except ToolError as error:
        return Answer(error=mask.text(str(error)) if mask else str(error))


async def run_tool(session: Session, tool: Tool, arguments: Mapping[str, Any]) -> Result:
    assert isinstance(tool, ReadTool)
    args = await session.arguments(tool, arguments)
    with anyio.move_on_after(_READ_SECONDS):
        return await tool.read(await session.store(), args)
    raise ToolError(
        f"The store took more than {_READ_SECONDS} s over this. Ask for less, or try again later."
    )
