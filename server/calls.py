"""Runs a tool call, from whichever door it came, and turns its outcome into what the caller sees."""

from collections.abc import Mapping
from dataclasses import dataclass
from time import monotonic
from typing import Any

from server import held_reads
from server.abilities.running import Forward
from server.audit import calls as audited
from server.changes import pipeline
from server.changes.limits import OverLimit
from server.changes.outcome import ConsentNeeded, Outcome
from server.changes.planning import Intent, digest
from server.errors import ToolError
from server.files.searches import save_search
from server.monitoring import counts
from server.plugins import guarding, listening
from server.session import Busy, Forbidden, Session, UnknownTool
from server.tools.kit.args import Confirmation, check_text
from server.tools.kit.pages import Savable
from server.tools.kit.results import Result, present, present_error
from server.tools.kit.tool import ReadTool, ServiceTool, Tool, WriteTool


@dataclass(frozen=True, slots=True)
class Answer:
    data: dict[str, Any] | None = None
    error: str | None = None
    failed: bool = False  # `data` describes a change that went wrong
    cause: ToolError | None = None  # of `error`; its own words are not masked


async def call_tool(session: Session, name: str, arguments: Mapping[str, Any]) -> Answer:
    """Raises `UnknownTool`; every other refusal or failure that the caller can act on is an `Answer`."""
    began = monotonic()
    outcome: counts.CallOutcome = "failed"
    try:
        answer = await _with_listeners(session, name, arguments)
        outcome = _outcome(answer)
    except (UnknownTool, ConsentNeeded) as turn:
        outcome = "refused" if isinstance(turn, UnknownTool) else "ok"
        raise
    finally:
        counts.tool_call(name, outcome, monotonic() - began)
    return answer


def _outcome(answer: Answer) -> counts.CallOutcome:
    match answer.cause:
        case Busy():
            return "busy"
        case OverLimit():
            return "over_limit"
        case ToolError():
            return "refused"
    return "failed" if answer.failed else "ok"


async def _with_listeners(session: Session, name: str, arguments: Mapping[str, Any]) -> Answer:
    if not session.runtime.plugins.listening:
        return await _answer(session, name, arguments, None)
    async with listening.to_call(session, name, arguments) as note:
        return await _answer(session, name, arguments, note)


async def _answer(
    session: Session, name: str, arguments: Mapping[str, Any], note: listening.Note | None
) -> Answer:
    tool = await session.permitted(name)
    mask = session.mask()
    try:
        with session.turn():
            result = await run_tool(session, tool, arguments)
    except ToolError as error:
        if note:
            note(error)
        return Answer(error=present_error(error, mask), cause=error)
    if note:
        note(result)
    return Answer(present(result, mask), failed=isinstance(result, Outcome) and result.failed)


async def run_tool(session: Session, tool: Tool, arguments: Mapping[str, Any]) -> Result:
    """For a tool that is known to be permitted."""
    try:
        result = await _run(session, tool, arguments)
    except ToolError as error:
        if not isinstance(error, UnknownTool) and (tool.writes or isinstance(error, Forbidden)):
            await audited.refusal(session, tool, arguments, error)
        raise
    if isinstance(result, Forward):
        return await run_tool(session, *result.call)
    if isinstance(tool, ReadTool) or (tool.shows_people and not tool.writes):
        await audited.read(session, tool, result)
    return result


async def _run(session: Session, tool: Tool, arguments: Mapping[str, Any]) -> Result:
    check_text(arguments)
    if not tool.writes and session.must_confirm(tool):
        args = await held_reads.confirmed_arguments(session, tool, arguments)
    else:
        args = await session.arguments(tool.args, arguments)
    # A write meets the guards whenever it is planned, which is not only in a call.
    if session.runtime.plugins.guards and not isinstance(tool, WriteTool):
        await guarding.check(session, tool.name, args)
    if isinstance(tool, ServiceTool):
        return await tool.serve(session, args)
    if isinstance(tool, WriteTool):
        assert isinstance(args, Confirmation)
        control = set(Confirmation.model_fields)
        own = {name: value for name, value in arguments.items() if name not in control}
        call = digest([tool.name, args.model_dump(mode="json", exclude=control, exclude_unset=True)])
        return await pipeline.submit(
            session, Intent(tool=tool.name, arguments=own, authority=tool.name), call, args
        )
    assert isinstance(tool, ReadTool)
    if isinstance(args, Savable) and args.save_as_csv:
        return await save_search(session, tool, args)
    with session.reading():
        return await tool.read(await session.store(), args)
