"""What `graphql.schema.describe_type` takes and answers."""

from typing import Literal

from server.tools.kit.args import CallerAware, Text
from server.tools.kit.results import Result

TypeKind = Literal["object", "interface", "union", "input", "enum", "scalar"]


class NamedType(CallerAware):
    name: Text
    """Such as Products or ProductInterface."""


class DescribedInput(Result):
    name: str
    type: str
    description: str | None
    default: str | None


class DescribedField(Result):
    name: str
    type: str
    description: str | None
    arguments: list[DescribedInput] | None
    deprecated: str | None


class DescribedType(Result):
    name: str
    kind: TypeKind
    description: str | None
    fields: list[DescribedField] | None = None
    input_fields: list[DescribedInput] | None = None
    enum_values: list[str] | None = None
    interfaces: list[str] | None = None
    possible_types: list[str] | None = None
    """Their own fields are selected with `... on Name { }`."""
