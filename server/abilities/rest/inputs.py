"""An ability's input schema, from the store's description of its operations."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, get_args

import orjson

from server.abilities.rest.facts import Facts
from server.field_names import snake_case
from server.magento.criteria import Condition
from server.magento.swagger import Operation
from server.tools.kit.schemas import Schema

CRITERIA = "searchCriteria"
DEFAULT_PAGE_SIZE = 20
MOST_ROWS = 100

_DEEPEST_TYPE = 6
_JSON_TYPES = ("object", "array", "string", "integer", "number", "boolean")
_CUSTOM_ATTRIBUTE = "framework-attribute-interface"
_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,18}")
_NUMBER = re.compile(r"-?[0-9]{1,12}(\.[0-9]{1,6})?")


def record(properties: Mapping[str, Schema], required: Sequence[str] = ()) -> Schema:
    """Closed, since Magento answers an unknown field with a bare 500."""
    schema = {"type": "object", "properties": dict(properties), "additionalProperties": False}
    return {**schema, "required": list(required)} if required else schema


def _list_of(items: Schema, description: str) -> Schema:
    return {"type": "array", "items": items, "maxItems": 20, "description": description}


_FIELD = {"type": "string", "pattern": r"^[A-Za-z_][A-Za-z0-9_.]{0,99}$"}
_SCALAR = ["string", "number", "boolean"]
_FILTER = record(
    {
        "field": _FIELD,
        "value": {
            "type": [*_SCALAR, "array"],
            "items": {"type": _SCALAR},
            "description": "A list for `in` and `nin`. `like` needs its own % signs. Times are in UTC.",
        },
        "conditionType": {"enum": [*get_args(Condition), "nlike", "from", "to"], "default": "eq"},
    },
    ["field"],
)
_CRITERIA = {
    "filters": _list_of(_FILTER, "All of these must match."),
    "filterGroups": _list_of(
        record({"filters": _list_of(_FILTER, "Alternatives.") | {"minItems": 1}}, ["filters"]),
        "In each group, one filter must match.",
    ),
    "sortOrders": _list_of(
        record({"field": _FIELD, "direction": {"enum": ["ASC", "DESC"], "default": "ASC"}}, ["field"]),
        "The first decides.",
    ),
    "pageSize": {"type": "integer", "minimum": 1, "maximum": MOST_ROWS, "default": DEFAULT_PAGE_SIZE},
    "currentPage": {"type": "integer", "minimum": 1, "maximum": 1_000_000, "default": 1},
}


def parameters(operation: Operation) -> list[dict[str, Any]]:
    found: list[dict[str, Any]] = orjson.loads(operation.parameters)
    return found


def argument_of(parameter: Mapping[str, Any]) -> str:
    """A query spells out an object's fields: `address[city]` is part of the argument `address`."""
    return str(parameter["name"]).partition("[")[0]


def input_schema(operations: Sequence[Operation], types: Mapping[str, str], facts: Facts) -> Schema:
    """Where several routes call one method, only what all of them need is required."""
    properties: dict[str, Schema] = {}
    needs = []
    for operation in operations:
        own = parameters(operation)
        needs.append({argument_of(each) for each in own if each["required"]})
        for each in own:
            schema = _inlined(each["schema"], types, ())
            if facts.only_reads:
                _require_nothing(schema)
            if schema.get("type") == "array":
                schema["maxItems"] = MOST_ROWS
            if each["in"] == "path" and schema.get("type") == "string":
                schema |= {"minLength": 1, "maxLength": 255}
            _place(properties, each["name"].replace("]", "").split("["), schema)
    if "properties" in properties.get(CRITERIA, ()):
        fields = properties[CRITERIA]["properties"] | _CRITERIA
        properties[CRITERIA] = record(fields, ["requestName"] if "requestName" in fields else ())
    return record(properties, sorted(set.intersection(*needs) - {CRITERIA} | {*facts.requires}))


def _place(properties: dict[str, Schema], keys: list[str], leaf: Schema) -> None:
    name, *inner = keys
    if not inner:
        properties.setdefault(name, leaf)
    elif inner[0] not in ("0", ""):
        _place(properties.setdefault(name, record({})).setdefault("properties", {}), inner, leaf)
    else:
        listed = properties.setdefault(name, {"type": "array", "maxItems": MOST_ROWS})
        _place(listed, ["items", *inner[1:]], leaf)


def _require_nothing(schema: Schema) -> None:
    """The schema requires what a saved record would have, even a name on an address to price."""
    schema.pop("required", None)
    for part in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
        _require_nothing(part)


def _inlined(schema: Schema, types: Mapping[str, str], within: tuple[str, ...]) -> Schema:
    if name := schema.get("$ref"):
        if name in within or len(within) >= _DEEPEST_TYPE:
            return {"type": "object"}
        inlined = _inlined(orjson.loads(types.get(name, "{}")), types, (*within, name))
        if name == _CUSTOM_ATTRIBUTE:
            inlined["properties"]["value"] = {}  # the schema says string, but lists and null are usual
        return inlined
    plain = {key: schema[key] for key in ("description",) if key in schema}
    if fields := schema.get("properties"):
        own = {key: _inlined(each, types, within) for key, each in fields.items()}
        return record(own, [key for key in schema.get("required", ()) if key in own]) | plain
    if "items" in schema:
        plain["items"] = _inlined(schema["items"], types, within)
    return {"type": schema["type"], **plain} if schema.get("type") in _JSON_TYPES else plain


def as_the_schema_spells(value: Any, schema: Schema) -> Any:
    """Like Magento, take `page_size` for `pageSize`, and a number for its digits or the other way round."""
    kind = schema.get("type")
    if isinstance(value, dict) and (known := schema.get("properties")):
        spellings = {snake_case(name): name for name in known if name not in value}
        renamed = {spellings.pop(snake_case(key), key): each for key, each in value.items()}
        return {key: as_the_schema_spells(each, known.get(key, {})) for key, each in renamed.items()}
    if isinstance(value, list) and "items" in schema:
        return [as_the_schema_spells(each, schema["items"]) for each in value]
    if isinstance(value, str) and kind in ("integer", "number") and _WHOLE_NUMBER.fullmatch(value):
        return int(value)
    if isinstance(value, str) and kind == "number" and _NUMBER.fullmatch(value):
        return float(value)
    if isinstance(value, float) and kind == "integer" and value.is_integer():
        return int(value)
    return str(value) if kind == "string" and type(value) in (int, float) else value
