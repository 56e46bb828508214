"""A caller's selection: parsed within bounds, and traced through the schema."""

from dataclasses import dataclass, field
from itertools import count

from graphql import (
    FieldNode,
    GraphQLInterfaceType,
    GraphQLNamedType,
    GraphQLObjectType,
    GraphQLScalarType,
    GraphQLSchema,
    GraphQLSyntaxError,
    GraphQLUnionType,
    InlineFragmentNode,
    IntValueNode,
    Lexer,
    OperationDefinitionNode,
    SelectionSetNode,
    Source,
    TokenKind,
    get_named_type,
    parse,
)

from server.abilities.graphql.facts import TREATED_AS
from server.abilities.graphql.operation import LARGEST_PAGE, Selected
from server.errors import ToolError

LONGEST = 8000
DEEPEST = 10  # Magento's own limit is 20
MOST_FIELDS = 200  # and 300

_ONE_GROUP = "selection must be exactly one group in braces, such as { items { sku name } }."
_OPENING = (TokenKind.BRACE_L, TokenKind.BRACKET_L)
_CLOSING = (TokenKind.BRACE_R, TokenKind.BRACKET_R)
_NO_PROSE = ("ID", "Int", "Float", "Boolean")


def parse_selection(text: str) -> SelectionSetNode:
    if len(text) > LONGEST:
        raise ToolError(f"selection is longer than {LONGEST} characters. Ask for less.")
    try:
        _check_tokens(text)
        (operation,) = parse(text, no_location=True).definitions
    except GraphQLSyntaxError as error:
        line, column = error.locations[0] if error.locations else (1, 1)
        raise ToolError(f"selection, line {line}, column {column}: {error.description}") from None
    assert isinstance(operation, OperationDefinitionNode)
    if _count(operation.selection_set) > MOST_FIELDS:
        raise ToolError(f"selection has more than {MOST_FIELDS} fields. Ask for less.")
    return operation.selection_set


def _check_tokens(text: str) -> None:
    """Before the parser, which recurses."""
    lexer, depth = Lexer(Source(text)), 0
    for position in count():
        token = lexer.advance()
        if token.prev and token.prev.kind is TokenKind.COMMENT:
            raise ToolError("selection cannot hold # comments.")
        if not depth and token.kind is not (TokenKind.EOF if position else TokenKind.BRACE_L):
            raise ToolError(_ONE_GROUP)
        if token.kind is TokenKind.EOF:
            return
        if token.kind is TokenKind.DOLLAR:
            raise ToolError("selection cannot use variables. Write the value in its place.")
        depth += (token.kind in _OPENING) - (token.kind in _CLOSING)
        if depth > DEEPEST:
            raise ToolError(f"selection is nested more than {DEEPEST} levels deep.")


def _count(group: SelectionSetNode | None) -> int:
    return sum(1 + _count(getattr(each, "selection_set", None)) for each in group.selections) if group else 0


@dataclass
class Tracer:
    """Follows a valid selection, to learn what each key of the answer is and which types it enters."""

    schema: GraphQLSchema
    types: set[str] = field(default_factory=set)

    def follow(self, group: SelectionSetNode, parent: GraphQLNamedType, into: Selected) -> None:
        if parent in (self.schema.query_type, self.schema.mutation_type):
            raise ToolError(f"selection cannot go back into {parent}. Run that field's own ability.")
        self.types |= {parent.name, *self._always_also(parent)}
        for node in group.selections:
            if isinstance(node, InlineFragmentNode):
                narrowed = (
                    self.schema.type_map[node.type_condition.name.value] if node.type_condition else parent
                )
                self.follow(node.selection_set, narrowed, into)
            elif isinstance(node, FieldNode):
                self._follow_field(node, parent, into)

    def _always_also(self, kind: GraphQLNamedType) -> set[str]:
        """Whatever is a PhysicalProductInterface is a ProductInterface, though the schema does not say so."""
        assert isinstance(kind, GraphQLObjectType | GraphQLInterfaceType | GraphQLUnionType)
        objects = [kind] if isinstance(kind, GraphQLObjectType) else self.schema.get_possible_types(kind)
        names = [{each.name, *(interface.name for interface in each.interfaces)} for each in objects]
        return set.intersection(*names) if names else set()

    def _follow_field(self, node: FieldNode, parent: GraphQLNamedType, into: Selected) -> None:
        _check_page_size(node)
        name = node.name.value
        key, called = node.alias.value if node.alias else name, TREATED_AS.get((parent.name, name), name)
        selected = into.parts.setdefault(key, Selected(called))
        if selected.name != called:
            raise ToolError(f"In selection, {key} stands for two different fields. Give each its own alias.")
        if name == "__typename":
            return
        assert isinstance(parent, GraphQLObjectType | GraphQLInterfaceType)
        result = get_named_type(parent.fields[name].type)
        selected.is_text |= isinstance(result, GraphQLScalarType) and result.name not in _NO_PROSE
        if node.selection_set:
            self.follow(node.selection_set, result, selected)


def _check_page_size(node: FieldNode) -> None:
    sizes = (each.value for each in node.arguments if each.name.value == "pageSize")
    if any(isinstance(each, IntValueNode) and int(each.value) > LARGEST_PAGE for each in sizes):
        raise ToolError(f"In selection, the pageSize of {node.name.value} is above {LARGEST_PAGE}.")
