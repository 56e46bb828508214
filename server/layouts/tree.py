"""The JSON form of a layout: `{"type": "row", "id": "…", "padding": 20, "children": […]}`."""

from collections import defaultdict, deque
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import orjson

from server.errors import ToolError
from server.layouts import limits
from server.layouts.nodes import TOP, Layout, Node, Stored
from server.layouts.types import KINDS, UNKNOWN

Json = dict[str, Any]

FOLDED = "folded"
_NOT_FIELDS = {"type", "id", "children", "unreadable", FOLDED}
_WORKED_OUT = {("column", "width"), ("columns", "grid_size")}
_LONGEST_QUOTED = 40


def as_json(node: Stored, *, with_children: bool = True) -> Json:
    shown: Json = {"type": node.type, "id": node.id, **node.values}
    if node.unreadable:
        shown["unreadable"] = node.unreadable
    if node.children and with_children:
        shown["children"] = [as_json(each) for each in node.children]
    return shown


def as_text(shown: Any) -> str:
    return orjson.dumps(shown).decode()


def size_of(shown: Any) -> int:
    return len(orjson.dumps(shown))


def folded_to_fit(nodes: Sequence[Stored], room: int) -> list[Json]:
    """Opens nodes level by level while there is room. The rest are `folded`, and can be written back so."""
    whole = [as_json(each) for each in nodes]
    if size_of(whole) <= room:
        return whole
    top = [folded(each) for each in nodes]
    room -= size_of(top)
    waiting = deque(zip(nodes, top, strict=True))
    while waiting:
        node, shown = waiting.popleft()
        children = [folded(each) for each in node.children]
        opened = as_json(node, with_children=False) | ({"children": children} if children else {})
        if (growth := size_of(opened) - size_of(shown)) <= room:
            room -= growth
            del shown[FOLDED]
            shown.update(opened)
            waiting.extend(zip(node.children, children, strict=True))
    return top


def folded(node: Stored) -> Json:
    return {"type": node.type, "id": node.id, FOLDED: True}


def has_folds(shown: Sequence[Json]) -> bool:
    return any(FOLDED in each or has_folds(each.get("children", ())) for each in shown)


def find(nodes: Mapping[str, Any], node_id: Any) -> Any:
    if not isinstance(node_id, str) or node_id not in nodes:
        raise ToolError(
            f"The layout has no node {str(node_id)[:_LONGEST_QUOTED]!r}. An id changes with its node, and "
            "when the page is saved in Page Builder: read the layout again. To copy nodes from another "
            "layout, leave their ids out."
        )
    return nodes[node_id]


class Builder:
    """Makes nodes of what a caller sent. One that has an `id` keeps whatever its fields do not show."""

    def __init__(self, layout: Layout) -> None:
        self._stored = {each.id: each for each in layout.root.descendants()}
        self._claimed: set[Stored] = set()
        self._count = 0

    def nodes(self, given: Any, path: str, level: int = 1, *, are_copies: bool = False) -> list[Node]:
        if not isinstance(given, list):
            raise ToolError(f"{path} must be a list of nodes.")
        return [self._node(each, f"{path}[{at}]", level, are_copies) for at, each in enumerate(given)]

    def _node(self, given: Any, path: str, level: int, is_copy: bool) -> Node:
        self._count += 1
        limits.check_nodes(self._count, level)
        if not isinstance(given, dict):
            raise ToolError(f"{path} must be an object with a `type`.")
        stored: Stored | None = find(self._stored, given["id"]) if "id" in given else None
        kind = _type_of(given, stored, path)
        if stored and (given.get(FOLDED) or given.keys() == {"id"}):
            given = as_json(stored)
        elif given.get(FOLDED):
            raise ToolError(f"{path} is folded, so it needs its `id`. Read that node to copy it.")
        if stored and (is_copy or stored in self._claimed):
            stored = None
        node = Node(kind, dict(stored.values) if stored else {}, stored=stored, given_at=path)
        self._claimed |= {stored} if stored else set()
        fields = {name: value for name, value in given.items() if name not in _NOT_FIELDS}
        set_fields(node, dict.fromkeys(node.values) | fields)
        node.children = self.nodes(
            given.get("children") or [], f"{path}.children", level + 1, are_copies=is_copy
        )
        return node


def wanted_root(layout: Layout, given: Any) -> Node:
    root = Node(TOP, {}, Builder(layout).nodes(given, "layout"), layout.root)
    _recognise(root, {each.stored for each in root.walk() if each.stored})
    return root


def _recognise(parent: Node, claimed: set[Stored]) -> None:
    """A node that comes without an id is the stored one in its parent that has the same values, if any."""
    free: dict[bytes, deque[Stored]] = defaultdict(deque)
    for each in parent.stored.children if parent.stored else ():
        if each not in claimed and not each.unreadable:
            free[_likeness(each)].append(each)
    for child in parent.children:
        if not child.stored and (twins := free.get(_likeness(child))):
            child.stored = twins.popleft()
        _recognise(child, claimed)


def _likeness(node: Node | Stored) -> bytes:
    values = {name: each for name, each in node.values.items() if (node.type, name) not in _WORKED_OUT}
    return orjson.dumps([node.type, values], option=orjson.OPT_SORT_KEYS)


def set_fields(node: Node, fields: Mapping[str, Any]) -> None:
    """None takes a field back to its default. A value that stays as it is needs no check."""
    before = node.values
    values = before | {
        name: value if name in before and value == before[name] else _clean(node, name, value)
        for name, value in fields.items()
    }
    node.values = {name: value for name, value in values.items() if value is not None}
    if kind := KINDS.get(node.type):
        for name in [each for each in node.values if not kind.applies(each, node.values)]:
            only = kind.fields[name].only
            if only and node.values.pop(name) != before.get(name):
                raise ToolError(f"In {node}, `{name}` needs {only.description}.")
        if not kind.implied(kind.complete(before)):
            node.values |= kind.implied(kind.complete(node.values))


def _clean(node: Node, name: str, value: Any) -> Any:
    if node.type == UNKNOWN:
        if name != "markup" or not isinstance(value, str) or not value.strip():
            raise ToolError(f"{node} has one field, `markup`, which is text.")
        return value
    fields = KINDS[node.type].fields
    if name not in fields:
        raise ToolError(f"{node} has no field {name[:_LONGEST_QUOTED]!r}. {_hint(name, [*fields])}")
    field = fields[name]
    try:
        cleaned = None if value in (None, "") else field.form.clean(value)
    except ValueError as why:
        problem = f"is not right: {why}" if str(why) else f"must be {field.form.description}"
        raise ToolError(f"In {node}, `{name}` {problem}.") from None
    return None if cleaned in ([], field.default) else cleaned


def _type_of(given: Json, stored: Stored | None, path: str) -> str:
    kind = given.get("type", stored and stored.type)
    if not isinstance(kind, str):
        raise ToolError(f"{path} needs a `type`. See pagebuilder_list_types.")
    if stored and kind != stored.type:
        raise ToolError(f"{path} has the id of a {stored.type}. For another type, leave the id out.")
    if kind not in KINDS and kind != UNKNOWN:
        raise ToolError(f"{path} has the unknown type {kind[:_LONGEST_QUOTED]!r}. {_hint(kind, [*KINDS])}")
    return kind


def _hint(name: str, known: list[str]) -> str:
    near = get_close_matches(name[:_LONGEST_QUOTED], known, n=1)
    return f"Did you mean {near[0]}?" if near else f"Use one of: {', '.join(known)}."
