"""Asks a tool for its plan, and for an undo checks first that nobody has edited what it would restore."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import orjson

from server.access.decision import as_if_in, why_confirmed, why_denied
from server.access.narrowing import WHOLE
from server.access.patterns import matches
from server.changes import content_guard, records
from server.changes.batches import undoing
from server.changes.batches.kind import Batcher
from server.changes.plan import Change, Plan, filled
from server.changes.records import ChangeRecord
from server.changes.rules import DEFAULT_RULES, Approval, ApprovalRule, approval_needed
from server.changes.timing import Timing
from server.errors import ToolError
from server.magento.request import Route
from server.plugins import guarding
from server.runtime import Runtime
from server.session import Forbidden, Session
from server.tools.kit.args import Args
from server.tools.kit.tool import BatchTool, WriteTool

_LONGEST_QUOTED = 80


@dataclass(frozen=True, kw_only=True)
class Intent:
    """A change that is asked for, whether in a call, an undo or a job's row."""

    tool: str
    arguments: Mapping[str, Any]
    authority: str
    undoes: str | None = None
    timing: Timing = field(default_factory=Timing)

    @classmethod
    def of(cls, change: ChangeRecord) -> "Intent":
        return cls(
            tool=change.tool,
            arguments=change.arguments,
            authority=change.authority,
            undoes=change.undoes,
            timing=change.timing,
        )


def write_tool(runtime: Runtime, name: str) -> WriteTool:
    tool = runtime.abilities.get(name)
    if not isinstance(tool, WriteTool):
        raise ToolError(f"This change needs the tool {name}, which this server no longer has.")
    return tool


def batcher_of(runtime: Runtime, name: str) -> Batcher:
    tool = write_tool(runtime, name)
    assert isinstance(tool, BatchTool)
    return tool.batcher


async def make_plan(session: Session, intent: Intent) -> Plan:
    tool = write_tool(session.runtime, intent.tool)
    with session.reading():
        if intent.undoes and isinstance(tool, BatchTool):
            if session.runtime.plugins.guards:
                await guarding.check(session, tool.name, Args(), intent.undoes)
            plan = await undoing.heading(await session.db(), intent.undoes)
        else:
            if intent.undoes:
                await _check_undoable(session, intent.undoes)
            args = await session.arguments(tool.plan_args, intent.arguments, undoing=bool(intent.undoes))
            if session.runtime.plugins.guards:
                await guarding.check(session, tool.name, args, intent.undoes)
            plan = await _guarded_plan(session, intent, tool, args)
    check_reach(session, intent, plan)
    if intent.undoes:
        return plan.model_copy(update={"summary": f"Undo {intent.undoes}: {plan.summary}"})
    return plan


async def _guarded_plan(session: Session, intent: Intent, tool: WriteTool, args: Args) -> Plan:
    store, shown = await session.store(), content_guard.Shown()
    if not content_guard.applies_to(tool):
        return await tool.plan(store, args)
    store.on_answer = shown.note
    plan = content_guard.called_out(await tool.plan(store, args), shown)
    if plan.new_code and await undoes_own_change(session, intent.undoes):
        return plan.model_copy(update={"new_code": ()})
    return plan


async def undoes_own_change(session: Session, undoes: str | None) -> bool:
    """An admin may put back code that they took out. Another's removal may have been a clean-up."""
    original = await records.find(await session.db(), undoes) if undoes else None
    return original is not None and original.admin_id == session.caller.admin_id


def check_reach(session: Session, intent: Intent, plan: Plan) -> None:
    """Neither a job nor another area's field may be a way round what is withheld."""
    access, authority = (
        replace(session.access, narrowing=WHOLE),
        write_tool(session.runtime, intent.authority),
    )
    check_not_denied(session, intent, plan)
    for name in {row.call.tool for row in plan.rows}:
        if not access.allows(write_tool(session.runtime, name)):
            raise Forbidden(f"Each row is a call of {name}, which this connection may not use.")
    for area in plan.further_areas:
        if why := access.why_withheld(as_if_in(area, authority)):
            raise Forbidden(f"This also changes {area}, and {why}. Leave those fields out, or ask an admin.")
    role = session.caller.role
    if why := content_guard.why_refused(plan, role):
        raise Forbidden(why)
    if role.is_magentos and (why := role.why_magento_refuses(_routes_of(session.runtime, intent, plan))):
        raise Forbidden(f"Magento would refuse this change, or its revert: {why}.")


def why_any_is_denied(session: Session, intent: Intent, plan: Plan) -> str | None:
    """An undo or a revert needs no right to the tool that makes it, but a denied tool does nothing at all."""
    for name in _tools_of(intent, plan):
        tool = session.runtime.abilities.get(name)
        if tool and why_denied(tool, session.access.policy):
            return f"it needs {name}, which an admin has denied"
    return None


def check_not_denied(session: Session, intent: Intent, plan: Plan) -> None:
    if why := why_any_is_denied(session, intent, plan):
        raise Forbidden(f"This change cannot be made: {why}.")


def must_be_confirmed(session: Session, intent: Intent, plan: Plan) -> bool:
    tools = (write_tool(session.runtime, name) for name in _tools_of(intent, plan))
    return any(why_confirmed(tool, session.access.policy) for tool in tools)


def _tools_of(intent: Intent, plan: Plan) -> list[str]:
    # A revert runs with nobody asked, so whatever its tool needs is settled with the change.
    revert = [plan.inverse.tool] if plan.inverse and intent.timing.revert_at else []
    return sorted({intent.tool, intent.authority, *revert, *(row.call.tool for row in plan.rows)})


def _routes_of(runtime: Runtime, intent: Intent, plan: Plan) -> Iterator[Route]:
    """An optional step, an undo and a revert use routes that the permitted tool does not insist on."""
    tool = write_tool(runtime, intent.tool)
    for step in plan.steps:
        if fitting := [route for route in (*tool.routes, *tool.may_use) if route.leads_to(step.request)]:
            yield min(fitting, key=lambda route: route.template.count("{"))
    if plan.inverse and intent.timing.revert_at:
        yield from write_tool(runtime, plan.inverse.tool).routes


def inverse_of(change: ChangeRecord) -> Intent:
    inverse, attempt = change.plan.inverse, change.attempt
    if not change.took_effect:
        raise ToolError(f"Only a change that was applied can be undone, and {change.id} is {change.status}.")
    if inverse is None:
        raise ToolError(f"{change.id} cannot be undone. {change.plan.final_because or ''}".strip())
    result = attempt.observed.result if attempt and attempt.observed else {}
    if not set(inverse.from_result.values()) <= result.keys():
        raise ToolError(f"{change.id} cannot be undone, since what it made was never found in the store.")
    arguments = {**inverse.arguments, **{name: result[key] for name, key in inverse.from_result.items()}}
    return Intent(tool=inverse.tool, arguments=arguments, authority=change.authority, undoes=change.id)


def approval_for(runtime: Runtime, intent: Intent, plan: Plan) -> Approval | None:
    settings = runtime.settings
    rules = [*(DEFAULT_RULES[name] for name in settings.default_approvals), *settings.approval_rules]
    tools = _tools_of(intent, plan)
    areas = [*(write_tool(runtime, name).area for name in tools), *plan.further_areas]
    if held := [name for name in tools if matches(name, settings.abilities_needing_approval)]:
        rules.append(ApprovalRule(tools=held))
    # A rule for a named tool also covers the raw write that does a part of its job.
    tools += [each.name for name in tools for each in write_tool(runtime, name).stands_for]
    return approval_needed(rules, plan, tools, areas)


def what_moved(previewed: Plan, fresh: Plan, *, only_changes: bool = False) -> str | None:
    """How the plan differs from the one that was agreed to, in words; None if it does not."""
    old, new = ({each.field: each for each in plan.changes} for plan in (previewed, fresh))
    if moved := [name for name in old | new if old.get(name) != new.get(name)]:
        return ", ".join(moved[:5])
    if list(previewed.entities) != list(fresh.entities) or fresh.is_empty:
        return "the record itself"
    agreed = (list(previewed.effects), previewed.value, previewed.inverse is None)
    same = only_changes or agreed == (list(fresh.effects), fresh.value, fresh.inverse is None)
    return None if same else "its side effects"


def likeness(plan: Plan) -> str:
    requests = [filled(step.request, "", [""] * len(plan.steps)) for step in plan.steps]
    return digest([requests, [row.call.model_dump() for row in plan.rows]])


def digest(value: Any) -> str:
    return hashlib.sha256(orjson.dumps(value, default=str, option=orjson.OPT_SORT_KEYS)).hexdigest()


async def _check_undoable(session: Session, change_id: str) -> None:
    original = await records.find(await session.db(), change_id)
    if original is None:
        raise ToolError(f"{change_id} is no longer on record.")
    if original.undone_by:
        raise ToolError(f"{change_id} has already been undone, by {original.undone_by}.")
    tool = write_tool(session.runtime, original.tool)
    # Some arguments need rights of their own.
    await session.arguments(tool.plan_args, original.arguments, undoing=bool(original.undoes))
    observed = original.attempt.observed if original.attempt else None
    # A change that a person settled may never have been read back.
    left = observed.values if observed else {each.field: each.after for each in original.plan.changes}
    now = (await tool.read_back(await session.store(), original.sent)).values
    conflicts = [
        _conflict(each, left[each.field], now.get(each.field))
        for each in original.plan.changes
        if each.field in left and not each.estimate and now.get(each.field) != left[each.field]
    ]
    if conflicts:
        raise ToolError(
            f"{change_id} cannot be undone without overwriting a later edit: {'; '.join(conflicts[:5])}. "
            "If the old value is still wanted, set it with a new change."
        )


def _conflict(change: Change, left: Any, now: Any) -> str:
    # Errors reach the audit log, which holds no personal data.
    if change.personal:
        return f"{change.field} has been changed since"
    was, is_now = ("empty" if each is None else repr(each)[:_LONGEST_QUOTED] for each in (left, now))
    return f"{change.field} is now {is_now}, not {was}"
