"""Makes an ability of each root field in the store model."""

from collections.abc import Iterator
from typing import Any

import structlog

from server.abilities.graphql.ability import ConfirmableFieldArgs, FieldAbility, FieldArgs
from server.abilities.graphql.answers import Answer
from server.abilities.graphql.description import DescribedType, NamedType
from server.abilities.graphql.facts import FOR_CUSTOMERS, Facts, ability_name, facts_of
from server.abilities.graphql.operation import SELECTION
from server.abilities.graphql.storefront import Storefront
from server.changes.outcome import Outcome
from server.errors import ToolError
from server.field_names import snake_case
from server.magento.introspection import RootField
from server.magento.model import StoreModel
from server.settings import Settings
from server.tools.extensions import installed_extensions
from server.tools.kit.args import Confirmation
from server.tools.kit.catalogue import Catalogue
from server.tools.kit.tool import ReadTool, Tool, WriteTool

log = structlog.get_logger()

ONLY_FOR_CUSTOMERS = "it answers only a signed-in customer"

_LONGEST_NAME = 100
_OF_THEM_ALL: dict[str, Any] = {"source": "graphql", "category": "GraphQL", "anonymous": True}


def why_left_out(field: RootField) -> str | None:
    if field.name in FOR_CUSTOMERS:
        return ONLY_FOR_CUSTOMERS
    if not 0 < len(snake_case(field.name)) <= _LONGEST_NAME:
        return "its name does not make an ability's name"
    ours = {SELECTION, *(Confirmation.model_fields if field.kind == "mutation" else ())}
    if taken := sorted(ours.intersection(field.arguments)):
        return f"its argument {taken[0]} has a name that Storehand needs"
    return None


def graphql_abilities(named: Catalogue, model: StoreModel, settings: Settings) -> Iterator[Tool]:
    schema = model.graphql_schema
    storefront = Storefront(schema, settings.graphql_view)
    if not settings.graphql or not (_is_built(storefront) if settings.expose_anonymous else schema.fields):
        return
    for field in schema.fields:
        reason = why_left_out(field)
        if reason and reason != ONLY_FOR_CUSTOMERS:
            log.warning("a GraphQL field is left out", field=field.name, reason=reason)
        if not reason and (field.kind == "query" or settings.graphql_mutations):
            yield _ability(field, _facts(field, named, model), storefront, named)
    yield ReadTool(
        name="graphql.schema.describe_type",
        area="store",
        title="Describe a GraphQL type",
        description="Show a type of the storefront's GraphQL schema: its fields with their arguments, its "
        "input fields or its enum values. Use it to write a selection or an input object.",
        args=NamedType,
        result=DescribedType,
        right=None,
        read=storefront.describe_type,
        idempotent=True,
        **_OF_THEM_ALL,
    )


def _is_built(storefront: Storefront) -> bool:
    """Now, in the master, so that all workers share one schema and none imports graphql-core."""
    try:
        return bool(storefront.schema)
    except ToolError as error:
        log.warning("no GraphQL abilities", cause=str(error))
        return False


def _facts(field: RootField, named: Catalogue, model: StoreModel) -> Facts:
    """A field of an extension that has tools of ours is no way around them."""
    for extension in installed_extensions(model):
        if (tool := named.get(extension.storefront.get(field.name, ""))) and tool.right:
            instead = [tool.name] if tool.writes else []
            return Facts(tool.area, tool.right, [tool.name], personal=True, covered_by=instead)
    return facts_of(field)


def _ability(field: RootField, facts: Facts, storefront: Storefront, named: Catalogue) -> Tool:
    name = ability_name(field.kind, field.name)
    ability = FieldAbility(field=field, facts=facts, storefront=storefront, refusal=_refusal(name, facts))
    said = [
        field.description,
        field.deprecation and f"Deprecated: {field.deprecation}",
        f"Raw GraphQL {field.kind} {field.name}, run as a guest of the storefront.",
        ability.refusal,
    ]
    common: dict[str, Any] = {
        "name": name,
        "area": facts.area,
        "title": f"Storefront {field.kind}: {snake_case(field.name).replace('_', ' ')}",
        "description": " ".join(filter(None, said)),
        "right": facts.right,
        "stands_for": [named[each] for each in (*facts.stands_for, *facts.covered_by) if each in named],
        "shows_people": facts.personal,
        "needs_personal_data": facts.personal,
        "only_points": ability.refusal is not None,
        "describe_input": ability.describe_input,
        **_OF_THEM_ALL,
    }
    if field.kind == "query":
        return ReadTool(args=FieldArgs, result=Answer, read=ability.read, idempotent=True, **common)
    return WriteTool(
        args=ConfirmableFieldArgs,
        plan_args=FieldArgs,
        result=Outcome,
        plan=ability.plan,
        read_back=ability.read_back,
        kept=ability.kept,
        writes=True,
        destructive=True,
        deletes=field.name.startswith("delete"),
        **common,
    )


def _refusal(name: str, facts: Facts) -> str | None:
    instead = " or ".join(facts.covered_by)
    if facts.moves_money:
        where = f"Use {instead}" if instead else "Do it in Magento's admin panel"
        return f"{name} may move money, so it is never run raw. {where}."
    if instead:
        return f"{name} is never run raw. Use {instead}, which checks and previews it properly."
    return None
