"""JSON Schemas from pydantic models, in the plain form that every client accepts and few tokens pay for."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core.core_schema import ModelFieldsSchema

Schema = dict[str, Any]

# Still enforced, with a clear error. In the schema they would cost more than they tell a model.
_NOISE = {"title", "minLength", "maxLength", "exclusiveMaximum", "propertyNames", "discriminator", "$defs"}
_NULL = {"type": "null"}
_MOST_OUTLINED = 8  # of more fields, only those that are always there


def input_schema(model: type[BaseModel]) -> Schema:
    return _standalone(model.model_json_schema())


def output_schema(model: type[BaseModel]) -> Schema:
    return _standalone(model.model_json_schema(mode="serialization", schema_generator=_WithoutNones))


class _WithoutNones(GenerateJsonSchema):
    """A None is left out of a result, so a field that can be None cannot be required."""

    def model_fields_schema(self, schema: ModelFieldsSchema) -> Schema:
        generated = super().model_fields_schema(schema)
        fields = generated["properties"]
        if required := [name for name in generated.pop("required", ()) if not _admits_null(fields[name])]:
            generated["required"] = required
        return generated


def outline(schema: Schema, only: Sequence[str] = ()) -> Schema:
    """The top level of an output schema. It is as true as the whole, and leaves `tools/list` small."""
    fields = schema.get("properties", {})
    if len(fields) > _MOST_OUTLINED:
        only = only or schema.get("required", ())[:_MOST_OUTLINED]
    return {"type": "object", "properties": {name: _type_of(fields[name]) for name in only or fields}}


def _standalone(schema: Schema) -> Schema:
    tidied: Schema = _tidy({**schema, "description": None}, schema.get("$defs", {}), ())
    return tidied


def _type_of(schema: Schema) -> Schema:
    if schema.get("type") == "array":
        return {"type": "array", "items": _type_of(schema.get("items", {}))}
    return {key: schema[key] for key in ("type", "anyOf") if key in schema}


def _tidy(schema: Any, definitions: Schema, within: tuple[str, ...]) -> Any:
    if not isinstance(schema, dict):
        return schema
    rest = {key: value for key, value in schema.items() if key not in _NOISE and value is not None}
    if "description" in rest:
        rest["description"] = " ".join(rest["description"].split())
    if reference := rest.pop("$ref", None):
        name = reference.rpartition("/")[2]
        if name in within:
            return {"type": "object", **rest}  # a tree: the reference would be endless
        return _tidy({**definitions[name], **rest}, definitions, (*within, name))
    if branches := rest.pop("anyOf", None) or rest.pop("oneOf", None):
        return _union(branches, rest, definitions, within)
    if "properties" in rest:
        rest["properties"] = {
            key: _tidy(_when_given(each), definitions, within) for key, each in rest["properties"].items()
        }
    if "prefixItems" in rest:
        rest["prefixItems"] = [_tidy(each, definitions, within) for each in rest["prefixItems"]]
    for key in rest.keys() & {"items", "additionalProperties"}:
        rest[key] = _tidy(rest[key], definitions, within)
    return rest


def _union(branches: list[Schema], rest: Schema, definitions: Schema, within: tuple[str, ...]) -> Any:
    if {branch.get("type") for branch in branches} == {"integer", "number"}:
        branches = [{"type": "number"}]
    if len(branches) == 1:
        return _tidy({**branches[0], **rest}, definitions, within)
    return {"anyOf": [_tidy(branch, definitions, within) for branch in branches], **rest}


def _when_given(field: Schema) -> Schema:
    """A field is left out rather than null. In a list or a map, null stays a value."""
    branches = [branch for branch in field.get("anyOf", ()) if branch != _NULL]
    return {**field, "anyOf": branches} if branches else field


def _admits_null(field: Schema) -> bool:
    is_anything = not field.keys() - {"title", "description"} or "JsonValue" in field.get("$ref", "")
    return is_anything or _NULL in field.get("anyOf", ())
