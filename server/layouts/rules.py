"""What Page Builder's editor allows. Only what a call changes is judged, so an odd page stays editable."""

from collections.abc import Iterator

from server.errors import ToolError
from server.layouts import limits
from server.layouts.columns import fit_columns
from server.layouts.nodes import TOP, Node
from server.layouts.types import KINDS, UNKNOWN

AT_THE_TOP = ("row", "columns", "tabs", "html", "block")


def parents_of(name: str) -> list[str]:
    holders = [kind.name for kind in KINDS.values() if name in kind.holds]
    return ["the top level", *holders] if name in AT_THE_TOP else holders


def settle(root: Node) -> None:
    """Checks the tree, and gives each column its width."""
    count = 0
    waiting = [(root, 1)]
    while waiting:
        parent, level = waiting.pop()
        _check_children(parent)
        for child in parent.children:
            count += 1
            limits.check_nodes(count, level)
            _check_values(child)
        if parent.type == "columns":
            fit_columns(parent)
        waiting += [(child, level + 1) for child in reversed(parent.children)]


def doubts(root: Node) -> Iterator[str]:
    for node in root.walk():
        kind = KINDS.get(node.type)
        if kind and node.is_edited and (doubt := kind.doubt(kind.complete(node.values))):
            yield f"{node} {doubt}."


def _check_children(parent: Node) -> None:
    if not parent.is_rearranged:
        return
    kind = KINDS.get(parent.type)
    allowed = AT_THE_TOP if parent.type == TOP else kind.holds if kind else ()
    before = set(parent.stored.children) if parent.stored else set()
    for child in parent.children:
        if child.stored in before or child.type in allowed or (child.type == UNKNOWN and allowed):
            continue
        fitting = ", ".join(parents_of(child.type)) or "a container"
        raise ToolError(f"{child} cannot be in {parent}. It belongs in: {fitting}.")
    if kind and kind.needs_children and not parent.children:
        raise ToolError(f"{parent} needs at least one {kind.holds[0]}. Add one, or remove it too.")
    if {"column", "column_line"} <= {each.type for each in parent.children}:
        raise ToolError(f"{parent} holds either columns or lines of them, not both.")


def _check_values(node: Node) -> None:
    kind = KINDS.get(node.type)
    if node.type == UNKNOWN and not node.values:
        raise ToolError(f"{node} needs `markup`.")
    if not kind or not node.is_edited:
        return
    for name, field in kind.fields.items():
        if field.required and name not in node.values and (not node.stored or name in node.stored.values):
            raise ToolError(f"{node} needs `{name}`: {field.form.description}.")
    problem = kind.check(kind.complete(node.values))
    if problem and not (node.stored and problem == kind.check(kind.complete(node.stored.values))):
        raise ToolError(f"{node} {problem}.")
