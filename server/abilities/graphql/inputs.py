"""A field's arguments as a JSON Schema."""

from collections.abc import Mapping

from graphql import (
    GraphQLArgument,
    GraphQLEnumType,
    GraphQLField,
    GraphQLInputField,
    GraphQLInputObjectType,
    GraphQLList,
    GraphQLNonNull,
    GraphQLType,
    Undefined,
    get_named_type,
    is_leaf_type,
)

from server.abilities.graphql.operation import LARGEST_PAGE, SELECTION
from server.tools.kit.schemas import Schema

_SCALARS: dict[str, Schema] = {
    "String": {"type": "string"},
    "ID": {"type": ["string", "integer"]},
    "Int": {"type": "integer", "minimum": -(2**31), "maximum": 2**31 - 1},
    "Float": {"type": "number"},
    "Boolean": {"type": "boolean"},
}


def input_schema(field: GraphQLField) -> Schema:
    definitions: dict[str, Schema] = {}
    schema = _record(field.args, definitions)
    if not is_leaf_type(result := get_named_type(field.type)):
        schema["required"].append(SELECTION)
        schema["properties"][SELECTION] = {
            "type": "string",
            "description": f"The fields of {result} to return, as one GraphQL group in braces. "
            "graphql.schema.describe_type lists a type's fields.",
        }
    return schema | {"$defs": definitions} if definitions else schema


def _record(
    parts: Mapping[str, GraphQLArgument | GraphQLInputField], definitions: dict[str, Schema]
) -> Schema:
    return {
        "type": "object",
        "properties": {name: _part(name, each, definitions) for name, each in parts.items()},
        "required": [
            name
            for name, each in parts.items()
            if isinstance(each.type, GraphQLNonNull) and each.default_value is Undefined
        ],
        "additionalProperties": False,
    }


def _part(name: str, part: GraphQLArgument | GraphQLInputField, definitions: dict[str, Schema]) -> Schema:
    schema = dict(_of_type(part.type, definitions))
    if name == "pageSize":
        schema |= {"minimum": 1, "maximum": LARGEST_PAGE}
    if part.default_value not in (Undefined, None):
        schema["default"] = part.default_value
    return schema | {"description": part.description} if part.description else schema


def _of_type(kind: GraphQLType, definitions: dict[str, Schema]) -> Schema:
    if isinstance(kind, GraphQLNonNull):
        return _of_type(kind.of_type, definitions)
    if isinstance(kind, GraphQLList):
        return {"type": "array", "items": _of_type(kind.of_type, definitions)}
    if isinstance(kind, GraphQLEnumType):
        return {"type": "string", "enum": list(kind.values)}
    if not isinstance(kind, GraphQLInputObjectType):
        return _SCALARS.get(str(kind), {})
    if kind.name not in definitions:
        definitions[kind.name] = {}  # it may contain itself
        definitions[kind.name] = _record(kind.fields, definitions)
    return {"$ref": f"#/$defs/{kind.name}"}
