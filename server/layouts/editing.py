"""Edits by node. All the ids in one call are those of the layout as it was read."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from server.errors import ToolError
from server.layouts import limits
from server.layouts.nodes import Layout, Node
from server.layouts.tree import Builder, find, set_fields


class Editor:
    def __init__(self, layout: Layout) -> None:
        self.root = Node.of(layout.root)
        self._builder = Builder(layout)
        self._nodes = {each.stored.id: each for each in self.root.walk() if each.stored and each.stored.id}
        self._parents = {child: each for each in self.root.walk() for child in each.children}

    def insert(self, given: Sequence[Any], path: str, **place: str | None) -> None:
        self._put(self._builder.nodes(given, path, are_copies=True), **place)

    def update(self, node_id: str, fields: Mapping[str, Any]) -> None:
        node = self._node(node_id)
        if fixed := sorted(fields.keys() & {"type", "id", "children"}):
            raise ToolError(
                f"An update of {node} cannot set `{fixed[0]}`. Insert, move or remove nodes instead."
            )
        set_fields(node, fields)

    def reword(self, node_id: str, reworded: Callable[[str, str], str]) -> None:
        """`reworded` is told the name of the node's main text, and that text."""
        node = self._node(node_id)
        if not (name := main_text(node.values)):
            raise ToolError(f"{node} has no text in which to replace.")
        set_fields(node, {name: reworded(f"{name} of {node}", node.values[name])})

    def move(self, node_id: str, **place: str | None) -> None:
        node = self._node(node_id)
        for target in filter(None, place.values()):
            if node in self._line_of(self._node(target)):
                raise ToolError(f"{node} cannot be moved beside or into itself.")
        self.remove(node_id)
        self._put([node], **place)

    def remove(self, node_id: str) -> None:
        node = self._node(node_id)
        self._parents.pop(node).children.remove(node)

    def _put(
        self,
        nodes: list[Node],
        before: str | None = None,
        after: str | None = None,
        inside: str | None = None,
    ) -> None:
        if beside := before or after:
            sibling = self._node(beside)
            parent = self._parents[sibling]
            index = parent.children.index(sibling) + (not before)
        else:
            parent = self._node(inside) if inside else self.root
            index = len(parent.children)
        limits.check_nodes(0, len(self._line_of(parent)))
        parent.children[index:index] = nodes
        self._parents |= dict.fromkeys(nodes, parent)

    def _node(self, node_id: str) -> Node:
        node: Node = find(self._nodes, node_id)
        if self._line_of(node)[-1] is not self.root:
            raise ToolError(f"{node} is removed by an earlier edit in this call.")
        return node

    def _line_of(self, node: Node) -> list[Node]:
        line = [node]
        while parent := self._parents.get(line[-1]):
            line.append(parent)
        return line


def main_text(values: Mapping[str, Any]) -> str | None:
    return next((name for name in ("html", "text", "markup") if name in values), None)
