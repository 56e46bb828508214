"""The storefront's GraphQL schema: its root fields, and the rest as JSON that few processes ever parse."""

from collections.abc import Mapping
from typing import Any, Literal

import orjson
from pydantic import BaseModel, ConfigDict

OperationKind = Literal["query", "mutation"]

_LONGEST_DESCRIPTION = 300
_WRAPPERS = ("LIST", "NON_NULL")
_REFERENCES = ("type", "ofType", "interfaces", "possibleTypes")

# Magento keeps an operation of this name out of its query log.
INTROSPECTION = """query IntrospectionQuery {
  __schema {
    queryType { name }
    mutationType { name }
    directives { name locations args { ...input } }
    types {
      kind name description
      interfaces { name }
      possibleTypes { name }
      inputFields { ...input }
      enumValues(includeDeprecated: true) { name }
      fields(includeDeprecated: true) {
        name description deprecationReason args { ...input } type { ...reference }
      }
    }
  }
}
fragment input on __InputValue { name description defaultValue type { ...reference } }
fragment reference on __Type {
  kind name ofType { kind name ofType { kind name ofType {
    kind name ofType { kind name ofType { kind name } }
  } } }
}
"""


class RootField(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: OperationKind
    name: str
    description: str
    deprecation: str | None
    arguments: list[str]


class GraphqlSchema(BaseModel):
    model_config = ConfigDict(frozen=True)

    fields: list[RootField] = []
    introspection: bytes = b""
    missing_because: str | None = None


def read_introspection(data: Mapping[str, Any]) -> GraphqlSchema:
    """In a fixed order, so that two fetches of one schema are equal."""
    schema = _essentials(data["__schema"])
    schema["types"] = [each for each in schema["types"] if not each["name"].startswith("__")]
    types = {each["name"]: each for each in schema["types"]}
    kinds: tuple[OperationKind, ...] = ("query", "mutation")
    fields = [
        RootField(
            kind=kind,
            name=field["name"],
            description=field.get("description", ""),
            deprecation=field.get("deprecationReason"),
            arguments=[each["name"] for each in field["args"]],
        )
        for kind in kinds
        if (root := schema.get(f"{kind}Type"))
        for field in types[root["name"]]["fields"]
    ]
    return GraphqlSchema(fields=fields, introspection=orjson.dumps(schema, option=orjson.OPT_SORT_KEYS))


def _essentials(value: Any, key: str = "") -> Any:
    if isinstance(value, list):
        entries = [_essentials(each, key) for each in value]
        return sorted(entries, key=lambda each: each["name"] if isinstance(each, dict) else each)
    if not isinstance(value, dict):
        is_prose = key in ("description", "deprecationReason")
        return " ".join(value.split())[:_LONGEST_DESCRIPTION] if is_prose else value
    if key in _REFERENCES and value.get("kind") not in _WRAPPERS:
        return {"name": value["name"]}
    return {name: _essentials(each, name) for name, each in value.items() if each not in (None, "")}
