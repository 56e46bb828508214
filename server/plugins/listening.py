"""Tells the plug-ins' listeners about calls. Nothing that a listener does changes how a call ends."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from copy import deepcopy
from dataclasses import replace
from typing import Any, TypeVar

import anyio
import structlog

from server.changes.applying import Moved
from server.changes.outcome import FAILURES, ConsentNeeded, Outcome
from server.changes.records import ChangeRecord
from server.errors import ToolError
from server.plugins.events import Call, ChangeInfo, Finished
from server.plugins.guarding import call_of
from server.session import Forbidden, Session, UnknownTool

log = structlog.get_logger()

Event = TypeVar("Event", Call, Finished)
Note = Callable[[object], None]  # is given the call's result, or its error

_SECONDS_EACH = 5
_FORWARDING = ("read_ability", "execute_ability")


@asynccontextmanager
async def to_call(
    session: Session, name: str, arguments: Mapping[str, Any], undoes: str | None = None
) -> AsyncIterator[Note]:
    plugins, call = session.runtime.plugins, call_of(session, *_meant(name, arguments), undoes)
    endings: list[object] = []
    await _tell(plugins.started, call)
    began = anyio.current_time()
    try:
        yield endings.append
    except BaseException as error:
        endings.append(error)
        raise
    finally:
        with anyio.CancelScope(shield=True):
            await _tell(plugins.finished, _finished(call, endings[-1], anyio.current_time() - began))


async def to_change(
    work: Callable[[Session, ChangeRecord], Awaitable[ChangeRecord]], session: Session, change: ChangeRecord
) -> ChangeRecord:
    """Does work on a change after its own call has ended: once approved, at its time, or as a job's row."""
    if not session.runtime.plugins.listening:
        return await work(session, change)
    async with to_call(session, change.tool, change.arguments, change.undoes) as note:
        note(done := await work(session, change))
        return done


def _meant(name: str, arguments: Mapping[str, Any]) -> tuple[str, Mapping[str, Any]]:
    """A call through execute_ability is heard once, as a call of the ability."""
    inner, given = arguments.get("name"), arguments.get("arguments") or {}
    is_forwarded = name in _FORWARDING and isinstance(inner, str) and isinstance(given, Mapping)
    return (str(inner), given) if is_forwarded else (name, arguments)


def _finished(call: Call, end: object, seconds: float) -> Finished:
    finished = Finished(call=call, ending="answered", reason=None, change=None, seconds=seconds)
    match end.preview if isinstance(end, ConsentNeeded) else end:
        case UnknownTool() | Forbidden():
            return replace(finished, ending="refused", reason=str(end))
        case ToolError() | Moved():
            return replace(finished, ending="failed", reason=str(end))
        case BaseException():
            return replace(finished, ending="failed", reason=f"It ended with {type(end).__name__}.")
        case Outcome() as each if change_id := each.change_id or each.plan_id:
            change = ChangeInfo(id=change_id, tool=each.tool, status=str(each.status), summary=each.summary)
            failed, reason = each.failed, each.reason
        case ChangeRecord() as kept:
            change = ChangeInfo(
                id=kept.id, tool=kept.tool, status=str(kept.status), summary=kept.plan.summary
            )
            failed, reason = kept.status in FAILURES, kept.reason
        case _:
            return finished
    return replace(finished, ending="failed" if failed else "answered", reason=reason, change=change)


async def _tell(listeners: Sequence[tuple[str, Callable[[Event], Awaitable[None]]]], event: Event) -> None:
    for plugin, listener in listeners:
        try:
            with anyio.fail_after(_SECONDS_EACH):
                await listener(deepcopy(event))
        except (Exception, SystemExit):
            log.exception("a listener failed", plugin=plugin)
