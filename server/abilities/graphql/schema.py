"""The store's schema in graphql-core: it checks a call, and describes fields and types."""

from collections.abc import Mapping
from typing import Any

import orjson
from graphql import (
    GraphQLArgument,
    GraphQLEnumType,
    GraphQLError,
    GraphQLField,
    GraphQLInputField,
    GraphQLInputObjectType,
    GraphQLInterfaceType,
    GraphQLObjectType,
    GraphQLScalarType,
    GraphQLUnionType,
    Undefined,
    build_client_schema,
    get_named_type,
    is_leaf_type,
    parse,
    print_ast,
    validate,
)

from server.abilities.graphql.description import DescribedField, DescribedInput, DescribedType, TypeKind
from server.abilities.graphql.inputs import input_schema
from server.abilities.graphql.operation import SELECTION, Operation, Selected
from server.abilities.graphql.selection import Tracer, parse_selection
from server.abilities.raw import check
from server.errors import ToolError
from server.magento.introspection import RootField
from server.magento.names import suggest
from server.tools.kit.schemas import Schema

_MOST_PROBLEMS = 5
_LONGEST_PROBLEM = 300
_KINDS: dict[type, TypeKind] = {
    GraphQLObjectType: "object",
    GraphQLInterfaceType: "interface",
    GraphQLUnionType: "union",
    GraphQLInputObjectType: "input",
    GraphQLEnumType: "enum",
    GraphQLScalarType: "scalar",
}


class StoreSchema:
    def __init__(self, introspection: bytes) -> None:
        try:
            # Magento serves a schema with an extension's small mistakes in it, so we do not judge it either.
            self._schema = build_client_schema({"__schema": orjson.loads(introspection)}, assume_valid=True)
        except (GraphQLError, TypeError, LookupError) as error:
            raise ToolError(f"The store's GraphQL schema cannot be read: {str(error)[:300]}") from None
        self._roots = {"query": self._schema.query_type, "mutation": self._schema.mutation_type}

    def input_schema(self, root: RootField) -> Schema:
        return input_schema(self._field(root))

    def operation(self, root: RootField, arguments: Mapping[str, Any]) -> Operation:
        """Values travel as variables. The selection is written anew from its syntax tree."""
        field = self._field(root)
        variables = {name: value for name, value in arguments.items() if value is not None}
        check(variables, input_schema(field))
        result = get_named_type(field.type)
        group = None if is_leaf_type(result) else parse_selection(variables.pop(SELECTION))
        names = sorted(variables)
        declared = _in_brackets([f"${name}: {field.args[name].type}" for name in names])
        passed = _in_brackets([f"{name}: ${name}" for name in names])
        document = f"{root.kind}{declared} {{ {root.name}{passed} {print_ast(group) if group else ''} }}"
        self._validate(document)
        selected, tracer = Selected("" if group else root.name), Tracer(self._schema)
        if group:
            tracer.follow(group, result, selected)
        return Operation(
            document=document, variables=variables, selected=selected, types=frozenset(tracer.types)
        )

    def root_kind(self, type_name: str) -> str | None:
        return next((kind for kind, root in self._roots.items() if root and root.name == type_name), None)

    def describe(self, name: str) -> DescribedType:
        known = [each for each in self._schema.type_map if not each.startswith("__")]
        if name not in known:
            raise ToolError(f"The store's GraphQL schema has no type {name!r}. {suggest(name, known)}")
        kind = self._schema.type_map[name]
        described = DescribedType(name=name, kind=_KINDS[type(kind)], description=kind.description)
        if isinstance(kind, GraphQLObjectType | GraphQLInterfaceType):
            described.fields = [_described(each, field) for each, field in kind.fields.items()]
            described.interfaces = [each.name for each in kind.interfaces] or None
        if isinstance(kind, GraphQLInterfaceType | GraphQLUnionType):
            described.possible_types = [each.name for each in self._schema.get_possible_types(kind)]
        if isinstance(kind, GraphQLInputObjectType):
            described.input_fields = _inputs(kind.fields)
        if isinstance(kind, GraphQLEnumType):
            described.enum_values = list(kind.values)
        return described

    def _field(self, root: RootField) -> GraphQLField:
        parent = self._roots[root.kind]
        assert parent is not None
        field: GraphQLField = parent.fields[root.name]
        return field

    def _validate(self, document: str) -> None:
        if problems := validate(self._schema, parse(document, no_location=True), max_errors=_MOST_PROBLEMS):
            said = " ".join(each.message[:_LONGEST_PROBLEM] for each in problems[:_MOST_PROBLEMS])
            raise ToolError(f"selection: {said} graphql.schema.describe_type lists a type's fields.")


def _in_brackets(parts: list[str]) -> str:
    return f"({', '.join(parts)})" if parts else ""


def _described(name: str, field: GraphQLField) -> DescribedField:
    return DescribedField(
        name=name,
        type=str(field.type),
        description=field.description,
        arguments=_inputs(field.args) or None,
        deprecated=field.deprecation_reason,
    )


def _inputs(parts: Mapping[str, GraphQLArgument | GraphQLInputField]) -> list[DescribedInput]:
    return [
        DescribedInput(
            name=name,
            type=str(each.type),
            description=each.description,
            default=None if each.default_value is Undefined else orjson.dumps(each.default_value).decode(),
        )
        for name, each in parts.items()
    ]
