"""The plan of a raw write and its read-back, with the help of a matching GET where there is one."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from server.abilities.raw import longest_list
from server.abilities.rest.comparing import change, fields_of, holds
from server.abilities.rest.facts import Facts, stock_facts
from server.abilities.rest.guards import refuse_secrets
from server.abilities.rest.inputs import parameters
from server.abilities.rest.requests import Routes, path_names, subject_of
from server.abilities.rest.trimming import trimmed
from server.changes.plan import Change, Concern, Observed, Plan, Sent, Step
from server.errors import ToolError
from server.field_names import snake_case, without_secrets
from server.magento.reader import StoreReader
from server.magento.request import ALL_VIEWS, StoreRequest
from server.magento.swagger import Operation

_FINAL = "It is a raw write, and only Magento knows all that it does."
_UNSEEN = "No route shows the record, so the preview lacks its current values and only the answer is checked."
_OMITTED = "Magento may reset fields that are left out, and change others as it saves."


@dataclass(frozen=True, kw_only=True)
class Target:
    """The record that a write is about. It is kept in the plan, for the read-back."""

    key: str  # of the GET that shows it
    values: list[Any] | None  # for that route's path; None for a new record, which has no id yet
    scope: str

    async def read(self, store: StoreReader, routes: Routes, values: list[Any]) -> Any:
        operation = routes.by_key.get(self.key)
        if operation is None:
            raise ToolError(f"The store no longer has the route {self.key}.")
        arguments = dict(zip(path_names(operation), values, strict=True))
        return await store.find(routes.request(operation, arguments, self.scope, only_reads=True))


async def plan(
    store: StoreReader,
    routes: Routes,
    facts: Facts,
    operation: Operation,
    given: Mapping[str, Any],
    scope: str,
) -> Plan:
    refuse_secrets({subject_of(operation): given})
    request = routes.request(operation, given, scope, only_reads=False)
    in_path = {name: given[name] for name in path_names(operation)}
    body = _record_in({name: value for name, value in given.items() if name not in in_path})
    target = _target(routes, operation, in_path, body, scope)
    current = (
        await target.read(store, routes, target.values) if target and target.values is not None else None
    )
    deletes = operation.method == "DELETE"
    if deletes and target and current is None:
        raise ToolError("There is no such record to delete. Check the id.")
    before, wanted = fields_of(current) if isinstance(current, dict) else {}, fields_of(body)
    if deletes:
        changes = [change(name, value, None, personal=facts.personal) for name, value in before.items()]
    else:
        changes = [
            change(name, before.get(name), value, personal=facts.personal)
            for name, value in wanted.items()
            if not (before and holds(value, before.get(name)))
        ]
    # On a personal route, any value but a number may name somebody.
    private = {name: each for name, each in in_path.items() if facts.personal and not str(each).isdecimal()}
    named = [change(name, None, each, personal=True) for name, each in private.items()]
    summary = f"{facts.title}: {_in_words(operation, in_path, private, scope)}"
    entities = [_entity(facts, target.values if target else list(in_path.values()))]
    if before and wanted and not changes:
        return Plan(summary=f"{summary}. The record is already so", entities=entities)
    return Plan(
        summary=summary,
        entities=entities,
        changes=[*named, *changes] or [Change(field="done", before=False, after=True, estimate=True)],
        effects=[facts.caution] if facts.caution else [],
        warnings=_warnings(target, current, deletes=deletes),
        steps=[Step(does=facts.title.lower(), request=request)],
        final_because=_FINAL,
        facts={
            "target": asdict(target) if target else None,
            "called": subject_of(operation),
            "deletes": deletes,
            "wanted": {} if deletes else {each.field: each.after for each in changes},
        },
        concerns=_concerns(facts),
        listed_records=longest_list(given),
    )


def plan_of_a_read(
    facts: Facts, request: StoreRequest, given: Mapping[str, Any], fields: str | None, called: str
) -> Plan:
    """For a read that the operator wants confirmed or approved, or has declared a write."""
    asked = [change(name, None, each, personal=facts.personal) for name, each in fields_of(given).items()]
    return Plan(
        summary=f"{facts.title}: run {facts.name} in the scope {request.scope}",
        entities=[] if request.only_reads else [_entity(facts, None)],
        changes=asked,
        effects=["The store's answer is shown to this connection."],
        steps=[Step(does=facts.title.lower(), request=request)],
        final_because="It only reads." if request.only_reads else _FINAL,
        facts={"fields": fields, "called": called, "only_reads": request.only_reads},
        concerns=[] if request.only_reads else _concerns(facts),
    )


def kept(plan: Plan, answer: Any) -> Any:
    return without_secrets(answer, str(plan.facts["called"]))


def _answer_of_a_read(sent: Sent) -> Observed:
    if not sent.answers:
        return Observed(happened=False if sent.facts["only_reads"] else None)
    answer, notes = trimmed(sent.answers[0], sent.facts["fields"])
    return Observed(happened=True, answer=answer, notes=notes)


async def read_back(store: StoreReader, routes: Routes, sent: Sent) -> Observed:
    if "target" not in sent.facts:
        return _answer_of_a_read(sent)
    answer = sent.answers[0] if sent.answers else None
    by_the_answer = Observed(happened=answer is not False if sent.answers else None, result=_result(answer))
    if sent.facts["target"] is None:
        return by_the_answer
    target = Target(**sent.facts["target"])
    values = target.values if target.values is not None else _id_in(answer, routes.by_key.get(target.key))
    if values is None:
        return by_the_answer
    record = await target.read(store, routes, values)
    if sent.facts["deletes"]:
        return Observed(happened=record is None)
    made = {"id": values[0]} if target.values is None else {}
    if not isinstance(record, dict):
        return Observed(happened=False) if target.values else by_the_answer
    now, wanted = fields_of(record), sent.facts["wanted"]
    # Some fields can only be written.
    unseen = [name for name, value in wanted.items() if not (name in now or holds(value, None))]
    seen = {
        name: value if holds(value, now.get(name)) else now.get(name)
        for name, value in wanted.items()
        if name not in unseen
    }
    notes = [f"The store does not show {', '.join(unseen[:10])}, so that is unchecked."] if unseen else []
    return Observed(values=seen, happened=None if seen else by_the_answer.happened, result=made, notes=notes)


def _record_in(body: Mapping[str, Any]) -> Mapping[str, Any]:
    """A body wraps its record, as `{"taxRate": {...}}`, and a GET does not."""
    records = [name for name, value in body.items() if isinstance(value, dict)]
    if len(records) != 1:
        return body
    others = {name: value for name, value in body.items() if name != records[0]}
    return body if others.keys() & body[records[0]].keys() else {**body[records[0]], **others}


def _target(
    routes: Routes, operation: Operation, in_path: Mapping[str, Any], body: Mapping[str, Any], scope: str
) -> Target | None:
    key = f"GET {operation.key.partition(' ')[2]}"
    same, member = (_plain(routes.by_key.get(each)) for each in (key, f"{key}/{{}}"))
    if in_path and same and _service(same) == _service(operation):
        return Target(key=key, values=list(in_path.values()), scope=scope)
    if member and not in_path and operation.method != "DELETE":
        # A POST that carries an id overwrites that record.
        return Target(key=member.key, values=_id_in(body, member), scope=scope)
    return None


def _service(operation: Operation) -> str:
    facts = stock_facts().get(operation.key)
    return facts.name.rpartition(".")[0] if facts else operation.service


def _plain(operation: Operation | None) -> Operation | None:
    """If its path is all that it needs."""
    needs_more = operation and any(
        each["required"] and each["in"] != "path" for each in parameters(operation)
    )
    return None if needs_more else operation


def _id_in(value: Any, getter: Operation | None) -> list[Any] | None:
    """The id of a record, or the answer that is one. `taxClassId` is found as `class_id` too."""
    if isinstance(value, Mapping) and getter:
        words = snake_case(path_names(getter)[-1]).split("_")
        names = [*("_".join(words[start:]) for start in range(len(words))), "id", "entity_id"]
        value = next((value[name] for name in names if value.get(name)), None)
    return [value] if value and type(value) in (int, str) else None


def _result(answer: Any) -> dict[str, Any]:
    """Only an id: the rest may be personal."""
    found = answer.get("entity_id") or answer.get("id") if isinstance(answer, dict) else answer
    return {"id": found} if type(found) in (int, str) and str(found).isdecimal() else {}


def _in_words(
    operation: Operation, in_path: Mapping[str, Any], private: Mapping[str, Any], scope: str
) -> str:
    path = operation.path
    for name in in_path.keys() - private.keys():
        path = path.replace(f"{{{name}}}", str(in_path[name]))
    return f"{operation.method} {path}" + ("" if scope == ALL_VIEWS else f" in the view {scope}")


def _entity(facts: Facts, ids: list[Any] | None) -> str:
    service, text = facts.name.rpartition(".")[0], " ".join(map(str, ids or ()))
    if facts.personal and not text.replace(" ", "0").isdecimal() and text:
        text = hashlib.sha256(text.encode()).hexdigest()[:12]
    return f"{service} {text}".strip()


def _warnings(target: Target | None, current: Any, *, deletes: bool) -> list[str]:
    if target is None:
        return [_UNSEEN]
    if target.values is not None and current is None:
        return ["There is no such record yet. Magento will create it, or refuse."]
    return [_OMITTED] if current and not deletes else []


def _concerns(facts: Facts) -> list[Concern]:
    return ["raw", "configuration"] if facts.configures else ["raw"]
