"""Imposes and lifts the catalogue's restrictions, for one tool or many, with an audit entry for each."""

from collections.abc import Sequence
from typing import NamedTuple

from server.access import policy
from server.access.caller import in_person
from server.access.decision import Access, can_be_confirmed, names_of
from server.access.policy import Restriction
from server.console.page import Visit
from server.tools.kit.tool import Tool
from workers.messages import Refusal


class Action(NamedTuple):
    label: str
    restriction: Restriction
    imposes: bool
    event: str
    done: str  # follows "3 tools"
    meaning: str


ACTIONS = {
    "deny": Action(
        "Deny",
        "denied",
        True,
        "tool_denied",
        "denied",
        "Nobody can list, find or call a denied tool, or a raw ability that stands for it. Its running jobs "
        "are cancelled, and so is a scheduled change whose time comes. A revert that needs it waits.",
    ),
    "allow": Action(
        "Allow",
        "denied",
        False,
        "tool_allowed",
        "no longer denied",
        "The denial is lifted. Roles, grants and the server's settings still decide who may use it.",
    ),
    "confirm": Action(
        "Require confirmation",
        "confirmed",
        True,
        "tool_confirmation_required",
        "set to need confirmation",
        "Each call then needs a second one that confirms it, even a read or a script's write.",
    ),
    "unconfirm": Action(
        "Clear confirmation",
        "confirmed",
        False,
        "tool_confirmation_cleared",
        "cleared of confirmation",
        "Reads run at once again. Writes are still previewed, unless a connection is marked for scripts.",
    ),
}


def chosen_action(visit: Visit) -> Action:
    if action := ACTIONS.get(visit.fields.one("action")):
        return action
    raise Refusal(400, "The form names no action. Reload the page and try again.")


def why_not(visit: Visit, action: Action, tool: Tool) -> str | None:
    if action.imposes:
        fits = action.restriction == "denied" or can_be_confirmed(tool)
        return None if fits else "it only runs, confirms or withdraws other calls"
    # Nobody grants more than they hold.
    access = Access(in_person(visit.admin, (), visit.policy), visit.runtime.model, allow_writes=True)
    holds = access.shows_changes_of(tool) and not (tool.writes and visit.admin.role.read_only)
    return None if holds else "your own role could not use it"


async def carry_out(visit: Visit, action: Action, tools: Sequence[Tool]) -> int:
    """Returns how many were not so already."""
    db = visit.db
    async with db.transaction():
        if action.imposes:
            changed = await policy.impose(db, action.restriction, [t.name for t in tools], visit.admin.name)
        else:
            changed = await policy.lift(db, action.restriction, {name for t in tools for name in names_of(t)})
        for name in changed:
            await visit.audit(action.event, tool=name)
    return len(changed)
