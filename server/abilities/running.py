"""Runs a tool by its name, under exactly the checks that a direct call would meet."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import PrivateAttr

from server.abilities.finding import NamedAbility, permitted_ability
from server.errors import ToolError
from server.session import Session
from server.tools.kit.args import Confirmation
from server.tools.kit.results import Result
from server.tools.kit.tool import Tool, Toolset

tools = Toolset("store")


class AbilityCall(NamedAbility):
    arguments: dict[str, Any] | None = None


class ConfirmableCall(Confirmation, AbilityCall):
    pass


class Forward(Result):
    """Stands for the result of another call, which is still to be made."""

    _call: tuple[Tool, Mapping[str, Any]] = PrivateAttr()

    @classmethod
    def to(cls, tool: Tool, arguments: Mapping[str, Any]) -> Self:
        if tool in tools.tools:
            raise ToolError(f"Call {tool.name} directly.")
        forward = cls()
        forward._call = (tool, arguments)
        return forward

    @property
    def call(self) -> tuple[Tool, Mapping[str, Any]]:
        return self._call


@tools.service("Run a reading ability", everyday=True)
async def read_ability(session: Session, args: AbilityCall) -> Forward:
    """Run an ability that only reads, by the name from discover_abilities."""
    tool = await permitted_ability(session, args.name)
    if tool.writes:
        raise ToolError(f"{tool.name} changes the store. Run it with execute_ability.")
    return Forward.to(tool, args.arguments or {})


@tools.service("Run any ability", writes=True, destructive=True, everyday=True)
async def execute_ability(session: Session, args: ConfirmableCall) -> Forward:
    """Run an ability that changes the store, by the name from discover_abilities. It is previewed and
    confirmed like any write."""
    tool = await permitted_ability(session, args.name)
    # A time is passed on even to a tool that must refuse it, which would otherwise act at once.
    passed_on = (Confirmation.model_fields.keys() & tool.args.model_fields.keys()) | {"apply_at", "revert_at"}
    confirmation = args.model_dump(include=passed_on, exclude_unset=True, exclude_none=True)
    return Forward.to(tool, {**(args.arguments or {}), **confirmation})
