"""Asks the plug-ins' guards. Callers first check that there are any, so that it is otherwise free."""

from collections.abc import Mapping
from typing import Any

import structlog

from server.changes.records import ChangeRecord
from server.errors import ToolError
from server.magento.reader import StoreReader
from server.plugins.events import Call
from server.plugins.plugin import Guard
from server.session import Forbidden, Session
from server.tools.kit.args import Args, Confirmation
from server.tools.kit.tool import WriteTool

log = structlog.get_logger()


def call_of(session: Session, name: str, arguments: Mapping[str, Any], undoes: str | None = None) -> Call:
    tool, caller = session.runtime.abilities.get(name), session.caller
    # The name of a plan is all that apply_change is given.
    control = Confirmation.model_fields if tool and issubclass(tool.args, Confirmation) else {}
    return Call(
        tool=name,
        arguments={key: value for key, value in arguments.items() if key not in control},
        area=tool.area if tool else None,
        writes=bool(tool and tool.writes),
        admin=caller.admin,
        role=caller.role.name,
        client=caller.client,
        undoes=undoes,
    )


async def check(session: Session, name: str, args: Args, undoes: str | None = None) -> None:
    """Guards see the arguments as the tool will, so that no other spelling of a value gets past them."""
    store = session.reader()
    for plugin, guard in session.runtime.plugins.guards:
        call = call_of(session, name, args.model_dump(mode="json", exclude_unset=True), undoes)
        with session.reading():
            reason = await _ask(plugin, guard, store, call)
        if reason is not None:
            raise Forbidden(f"The plug-in {plugin} refuses this: {reason}")


async def check_again(session: Session, change: ChangeRecord) -> None:
    """For a change that goes ahead without being planned again: a job, or one that is left for later."""
    tool = session.runtime.abilities.get(change.tool)
    if change.undoes and change.plan.batch:
        await check(session, change.tool, Args(), change.undoes)
    elif not change.arguments and change.plan.batch:
        raise Forbidden("A plug-in's guard has been added since this was previewed. Preview again.")
    elif isinstance(tool, WriteTool):
        args = await session.arguments(tool.plan_args, change.arguments, undoing=bool(change.undoes))
        await check(session, change.tool, args, change.undoes)


async def _ask(plugin: str, guard: Guard, store: StoreReader, call: Call) -> str | None:
    try:
        reason = await guard(store, call)
        if reason is None or (reason and isinstance(reason, str)):
            return reason
        raise TypeError("A guard must return a reason or None.")
    except ToolError:
        raise  # in words already, and a schedule must know a store that is only away
    except (Exception, SystemExit):
        log.exception("a guard failed", plugin=plugin, tool=call.tool)
        return "its guard failed, so nothing was done. The server's log has the cause."
