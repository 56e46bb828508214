"""Text stays text: new code in content needs the design right, and is called out in the preview.

It looks at what a plan sends, so no tool, raw ability or plug-in has to ask for it. Code is not new if the
field had it before. Many saves also repeat fields that they do not change, so outside the changed ones it is
not new if the store showed it while the plan was made.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from server.access.roles import Role
from server.changes.batches.kind import BatchRow
from server.changes.plan import Content, Plan
from server.changes.verdict import Status
from server.magento.request import StoreRequest
from server.magento.routes import cms
from server.tools.directives import new_directives
from server.tools.kit.tool import Tool
from server.tools.markup import Code, code_in, may_hold_code, new_code

DESIGN_RIGHT = "Magento_Cms::save_design"
# Our own tools here write only comments, names and numbers, which Magento escapes.
AREAS_WITHOUT_CONTENT = frozenset({"sales", "returns", "customers", "carts", "stock", "prices", "ops"})

_BLOCKS = cms.CREATE_BLOCK().path
_MOST_NAMED = 10
_LONGEST_QUOTED = 200
_IN_A_ROW = "Adds a script or a template directive, which runs on the storefront"
_WAY_OUT = f"That needs {DESIGN_RIGHT}, which the admin's role lacks. Leave it out, or ask an admin."


class Shown(set[str]):
    """The texts that the store has shown. They are taken at once, since a tool may edit a record in place."""

    def note(self, request: StoreRequest, answer: Any) -> None:
        # A POST that checks a value repeats it, and a search repeats its criteria.
        if request.method == "GET":
            is_search = isinstance(answer, dict) and "search_criteria" in answer
            self.update(_texts(answer.get("items") if is_search else answer))


def applies_to(tool: Tool) -> bool:
    return tool.source != "tool" or tool.area not in AREAS_WITHOUT_CONTENT


def called_out(plan: Plan, shown: Shown) -> Plan:
    """The plan, with a warning and the concern `script` if it brings new code."""
    found = _new_in(plan, shown)
    if not found:
        return plan
    named = [f"{code.kind} in {field}: {_quoted(code)}" for code, field in list(found.items())[:_MOST_NAMED]]
    more = [f"{len(found) - _MOST_NAMED:,} more pieces of code"] if len(found) > _MOST_NAMED else []
    return plan.model_copy(
        update={
            "new_code": [*named, *more],
            "warnings": [*(f"This adds {each}" for each in (*named, *more)), *plan.warnings],
            "concerns": sorted({*plan.concerns, "script"}),
        }
    )


def why_refused(plan: Plan, role: Role) -> str | None:
    if not plan.new_code or role.holds(DESIGN_RIGHT):
        return None
    return f"This adds {'; '.join(plan.new_code[:3])}. {_WAY_OUT}"


def screen(row: BatchRow, *, allowed: bool) -> bool:
    """Notes new code in a row of a batch, or rejects the row for it. Returns whether it goes in with some."""
    for field, after in row.after.items():
        if found := _added(row.before.get(field), after):
            if allowed:
                row.notes = [*row.notes, _IN_A_ROW]
            else:
                row.status = Status.REJECTED
                row.reason = f"This adds {found[0].kind} in {field}: {_quoted(found[0])}. {_WAY_OUT}"
            return allowed
    return False


def _new_in(plan: Plan, shown: Shown) -> dict[Code, str]:
    """Each with its field."""
    declared = {each.field for each in plan.contents}
    changes = [each for each in plan.changes if each.field not in declared]
    changes += [each for row in plan.rows for each in row.changes]
    is_block = any(step.request.path.startswith(_BLOCKS) for step in plan.steps)
    found = {code: each.field for each in plan.contents for code in _added_to(each, is_block)}
    found |= {code: each.field for each in changes for code in _added(each.before, each.after)}

    compared = {*(each.after for each in plan.contents), *_texts([each.after for each in changes])}
    bodies = [step.request.body for step in plan.steps if not step.request.only_reads]
    sent = dict.fromkeys(_texts([bodies, [row.call.arguments for row in plan.rows]]))
    if others := _code(each for each in sent if each not in compared and each not in shown):
        known = {*found, *_code(shown)}
        found |= {code: "what is saved" for code in others if code not in known}
    return found


def _added_to(content: Content, is_block: bool) -> list[Code]:
    found = new_code(content.before, content.after, is_block=is_block)
    if not content.is_email:
        return found
    reworded = {code.text for code in found if code.text.startswith("{{")}
    reworded -= {*new_directives(content.before, content.after)}
    return [code for code in found if code.text not in reworded]


def _added(before: Any, after: Any) -> list[Code]:
    found = _code(_texts(after))
    known = {*_code(_texts(before))} if found else ()
    return [code for code in found if code not in known]


def _code(texts: Iterable[str]) -> list[Code]:
    return [code for text in texts for code in code_in(text)]


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        if may_hold_code(value):
            yield value
    elif isinstance(value, Mapping | Sequence):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from _texts(each)


def _quoted(code: Code) -> str:
    text = " ".join(code.text[: 2 * _LONGEST_QUOTED].split())
    return text if len(text) <= _LONGEST_QUOTED else f"{text[:_LONGEST_QUOTED]}…"
