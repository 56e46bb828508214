"""Says what a write changes, node by node."""

from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

import orjson

from server.layouts.nodes import TOP, Node, Stored, titled

_LONGEST_VALUE = 120
_CONTEXT = 30


def differences(root: Node) -> list[str]:
    assert root.stored
    kept = {each.stored for each in root.walk() if each.stored}
    return [*_within(root), *_removals(root.stored, kept)]


def _within(parent: Node) -> Iterator[str]:
    staying = _staying(parent)
    for position, child in enumerate(parent.children, 1):
        place = f"position {position} of {_name(parent)}"
        if not child.stored:
            shown = ", ".join(f"{name} {_brief(value)}" for name, value in child.values.items())
            yield f"Adds {child.type} at {place}{': ' * bool(shown)}{shown}."
        elif child.stored not in staying:
            yield f"Moves {_name(child)} to {place}."
        if child.stored and child.is_edited:
            old, new = child.stored.values, child.values
            edits = (
                _edit(name, old.get(name), new.get(name))
                for name in old | new
                if old.get(name) != new.get(name)
            )
            yield f"Changes {_name(child)}: {'; '.join(edits)}."
        yield from _within(child)


def _staying(parent: Node) -> set[Stored]:
    """The most children that are still in their old order. The others have moved."""
    old = parent.stored.children if parent.stored else []
    if not parent.is_rearranged:
        return set(old)
    runs = SequenceMatcher(None, old, [each.stored for each in parent.children], autojunk=False)
    return {each for start, _, length in runs.get_matching_blocks() for each in old[start : start + length]}


def _removals(parent: Stored, kept: set[Stored]) -> Iterator[str]:
    for child in parent.children:
        if child not in kept and parent in kept:
            inside = Counter(each.type for each in child.descendants() if each not in kept)
            listed = ", ".join(f"{count} {kind}" for kind, count in inside.items())
            yield f"Removes {titled(child.type, child.values)} {child.id}{', with ' * bool(listed)}{listed}."
        yield from _removals(child, kept)


def _name(node: Node) -> str:
    if node.type == TOP:
        return "the layout"
    if node.stored:
        return f"{titled(node.type, node.stored.values)} {node.stored.id}"
    return f"the new {titled(node.type, node.values)}"


def _edit(name: str, old: Any, new: Any) -> str:
    if isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > _LONGEST_VALUE:
        differing = (at for at, (one, other) in enumerate(zip_longest(old, new)) if one != other)
        start = max(next(differing) - _CONTEXT, 0)
        old, new = ("…" * bool(start) + each[start:] for each in (old, new))
    return f"{name} from {_brief(old)} to {_brief(new)}"


def _brief(value: Any) -> str:
    text = "the default" if value is None else orjson.dumps(value).decode()
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"
