"""The store's REST schema, cut down to what a caller needs: each operation's input, and the types in it.

The parts stay JSON text until one is asked for, so that workers share them with the master.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import orjson
from pydantic import BaseModel, ConfigDict

from server.magento.request import route_key

_METHODS = ("get", "post", "put", "delete")
_KEYWORDS = ("type", "description", "required", "$ref")
_LONGEST_DESCRIPTION = 300


class Operation(BaseModel):
    model_config = ConfigDict(frozen=True)

    method: str
    path: str
    service: str  # the schema's tag: `catalogProductRepositoryV1`
    description: str
    parameters: str  # JSON: for each its `name`, `in`, `required` and `schema`; a body's fields stand singly

    @property
    def key(self) -> str:
        return route_key(self.method, self.path)


class RestSchema(BaseModel):
    model_config = ConfigDict(frozen=True)

    operations: list[Operation] = []
    types: dict[str, str] = {}  # JSON, by name


def read_swagger(document: Mapping[str, Any]) -> RestSchema:
    """In a fixed order, and without the host's name, so that two fetches of one schema are equal."""
    operations = []
    wanted: set[str] = set()
    for path, item in sorted(document["paths"].items()):
        for method in (each for each in _METHODS if each in item):
            parameters = list(_parameters(item[method]))
            wanted.update(_references(parameters))
            operations.append(
                Operation(
                    method=method.upper(),
                    path=path,
                    service=(item[method].get("tags") or [""])[0],
                    description=_brief(item[method].get("description")),
                    parameters=_text(parameters),
                )
            )
    types: dict[str, str] = {}
    while wanted:
        name = wanted.pop()
        definition = _essentials((document.get("definitions") or {}).get(name))
        types[name] = _text(definition)
        wanted |= {*_references(definition)} - types.keys()
    return RestSchema(operations=operations, types=dict(sorted(types.items())))


def _parameters(operation: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for each in operation.get("parameters") or ():
        if each["in"] == "body":
            body = _essentials(each.get("schema"))
            for name, schema in body.get("properties", {}).items():
                required = name in body.get("required", ())
                yield {"name": name, "in": "body", "required": required, "schema": schema}
        else:
            required, schema = bool(each.get("required")), _essentials({**each, "required": None})
            yield {"name": each["name"], "in": each["in"], "required": required, "schema": schema}


def _essentials(schema: Any) -> dict[str, Any]:
    """PHP writes an empty object as `[]`."""
    if not isinstance(schema, dict):
        return {}
    kept = {key: schema[key] for key in _KEYWORDS if schema.get(key)}
    if "description" in kept:
        kept["description"] = _brief(kept["description"])
    if "$ref" in kept:
        kept["$ref"] = kept["$ref"].rpartition("/")[2]
    if schema.get("items"):
        kept["items"] = _essentials(schema["items"])
    if schema.get("properties"):
        kept["properties"] = {name: _essentials(each) for name, each in schema["properties"].items()}
    return kept


def _references(value: Any) -> Iterator[str]:
    if isinstance(value, dict) and isinstance(value.get("$ref"), str):
        yield value["$ref"]
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _references(part)


def _brief(text: str | None) -> str:
    return " ".join((text or "").split())[:_LONGEST_DESCRIPTION]


def _text(value: Any) -> str:
    return orjson.dumps(value, option=orjson.OPT_SORT_KEYS).decode()
