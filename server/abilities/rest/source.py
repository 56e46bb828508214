"""Makes the abilities from the store's schema, our facts about its routes, and the operator's overrides."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import structlog

from server.abilities.exposure import is_held
from server.abilities.raw import ConfirmableRawArgs, RawArgs, RawResult
from server.abilities.rest.ability import RestAbility
from server.abilities.rest.extensions import extension_facts
from server.abilities.rest.facts import Facts, is_for_customers, stock_facts
from server.abilities.rest.inputs import argument_of, parameters
from server.abilities.rest.requests import Routes, path_names, route_of
from server.abilities.rest.writing import kept
from server.access.patterns import matches
from server.changes.outcome import Outcome
from server.magento import companion
from server.magento.model import StoreModel
from server.magento.swagger import Operation
from server.settings import Settings
from server.tools.extensions import installed_extensions
from server.tools.kit.args import Confirmation
from server.tools.kit.catalogue import Catalogue
from server.tools.kit.tool import ReadTool, Tool, WriteTool

log = structlog.get_logger()

FOR_CUSTOMERS = "it acts as a signed-in customer"
THE_COMPANIONS = "it is the companion's, which only named tools use"

_PATH = re.compile(r"(/([A-Za-z0-9_][\w.-]*|\{\w+\}))+/?", re.ASCII)
_LONGEST_PATH = 150  # so that a name stays within 255 characters


def why_left_out(operation: Operation) -> str | None:
    if operation.key in stock_facts():
        return None
    if is_for_customers(operation):
        return FOR_CUSTOMERS
    if operation.path.startswith(f"/V1/{companion.PREFIX}"):
        return THE_COMPANIONS
    if not _PATH.fullmatch(operation.path) or len(operation.path + operation.service) > _LONGEST_PATH:
        return "its path is of a form that cannot be filled in safely"
    own = parameters(operation)
    if {*path_names(operation)} != {each["name"] for each in own if each["in"] == "path"}:
        return "the schema does not describe the parameters of its path"
    if taken := sorted(Confirmation.model_fields.keys() & set(map(argument_of, own))):
        return f"its parameter {taken[0]} has a name that confirmation needs"
    return None


def rest_abilities(named: Catalogue, model: StoreModel, settings: Settings) -> Iterator[Tool]:
    schema = model.rest_schema
    routes, users = Routes(schema.operations), _users_of_routes(named)
    extensions = installed_extensions(model)
    for facts, operations in _methods(model, settings):
        reads = _reads(facts, operations[0], settings)
        alike = _alike(facts, named, users)
        if extension := next((each for each in extensions if each.serves(operations[0].key)), None):
            # A route that none of its tools uses does a part of the job of any of them.
            own = [each for each in named.values() if extension.owns(each) and each.writes != reads]
            facts, alike = replace(facts, area=extension.area), alike or own
        refusal = None if reads else _refusal(facts, alike, users)
        ability = RestAbility(
            facts=facts,
            operations=operations,
            types=schema.types,
            routes=routes,
            reads=reads,
            also_writes=matches(facts.name, settings.write_abilities),
            refusal=refusal,
        )
        common = _definition(ability, alike)
        if reads and not is_held(facts.name, settings):
            yield ReadTool(args=RawArgs, result=RawResult, read=ability.read, idempotent=True, **common)
        else:
            yield WriteTool(
                args=ConfirmableRawArgs,
                plan_args=RawArgs,
                result=Outcome,
                plan=ability.plan,
                read_back=ability.read_back,
                kept=kept,
                writes=True,
                destructive=ability.also_writes or not reads,
                deletes=operations[0].method == "DELETE",
                **common,
            )


def _methods(model: StoreModel, settings: Settings) -> Iterator[tuple[Facts, list[Operation]]]:
    """Each with its routes: to save a record, there is often a POST and a PUT."""
    usable = (each for each in model.rest_schema.operations if not why_left_out(each))
    others = [each for each in usable if each.key not in stock_facts()]
    known = {
        **extension_facts(others, model, settings),
        **stock_facts(),
    }
    methods: dict[str, tuple[Facts, list[Operation]]] = {}
    # Stock routes first, so that no other can take one's name.
    for operation in sorted(model.rest_schema.operations, key=lambda each: each.key not in stock_facts()):
        if not (reason := why_left_out(operation)):
            facts = known[operation.key]
            first, operations = methods.setdefault(facts.name, (facts, []))
            if first is facts:
                operations.append(operation)
                continue
            reason = "its name is taken"
        if reason not in (FOR_CUSTOMERS, THE_COMPANIONS):
            log.warning("a REST route is left out", route=operation.key, reason=reason)
    return (methods[name] for name in sorted(methods))


def _reads(facts: Facts, operation: Operation, settings: Settings) -> bool:
    if operation.method == "GET" or facts.only_reads:
        return True
    asked = matches(facts.name, settings.read_abilities) and not matches(facts.name, settings.write_abilities)
    if asked and (facts.is_stock or operation.method == "DELETE"):
        log.warning("read_abilities names a write, which stays one", ability=facts.name)
        return False
    return asked


def _users_of_routes(named: Catalogue) -> Mapping[str, list[Tool]]:
    users = defaultdict(list)
    for tool in named.values():
        for route in (*tool.routes, *tool.may_use):
            if tool.writes != (route.method == "GET" or route.only_reads):
                users[route.key].append(tool)
    return users


def _alike(facts: Facts, named: Catalogue, users: Mapping[str, list[Tool]]) -> list[Tool]:
    """The named tools that this must be no way around. For an unknown route, any that uses it."""
    if not facts.is_stock:
        return [tool for route in facts.routes for tool in users.get(route, ())]
    return [named[name] for name in (*facts.covered_by, *facts.stands_for) if name in named]


def _refusal(facts: Facts, alike: Sequence[Tool], users: Mapping[str, list[Tool]]) -> str | None:
    using = [tool for route in facts.routes for tool in users.get(route, ())]
    instead = " or ".join(facts.covered_by or [tool.name for tool in alike if tool.writes and tool in using])
    if facts.moves_money:
        where = f"Use {instead}" if instead else "Do it in Magento's admin panel"
        return f"{facts.name} moves money, so it is never run raw. {where}."
    if instead:
        return f"{facts.name} is never run raw. Use {instead}, which checks and previews it properly."
    return None


def _definition(ability: RestAbility, alike: Sequence[Tool]) -> dict[str, Any]:
    facts, operations = ability.facts, ability.operations
    rights = [*facts.panel_rights, *(facts.resources or ())]
    paths = ", ".join(f"{each.method} {each.path}" for each in operations)
    # Magento's own words for its stock routes are often wrong: "Create product" for an update.
    what = f"{facts.title}." if facts.is_stock else operations[0].description
    return {
        "name": facts.name,
        "area": facts.area,
        "title": facts.title,
        "description": " ".join(
            filter(None, [what, f"Raw REST: {paths}.", ability.refusal or facts.caution])
        ),
        "right": rights[0] if rights else None,
        "more_rights": rights[1:],
        "routes": [route_of(each, ",".join(facts.resources or ()) or None) for each in operations],
        "source": "rest",
        "guessed_names": facts.guessed_names,
        "category": facts.module,
        "anonymous": facts.resources == [],
        "shows_people": facts.personal,
        "needs_personal_data": facts.personal,
        "stands_for": alike,
        "only_points": ability.refusal is not None,
        "describe_input": ability.describe_input,
    }
