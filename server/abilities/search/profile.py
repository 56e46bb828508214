"""What an ability is about, taken from its definition alone, so that a new one needs nothing more."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from server.abilities.search.vocabulary import Intent, vocabulary
from server.abilities.search.words import lower_words
from server.tools.kit.args import Confirmation
from server.tools.kit.pages import Savable
from server.tools.kit.tool import Tool

_TITLE, _NAME, _DOTTED_NAME, _SUMMARY, _DETAIL, _ARGUMENT, _ANSWER = 1, 0.9, 0.5, 0.55, 0.25, 0.45, 0.3
_FADING = 0.75  # for each level that a field is nested
_DEEPEST = 2
_SHARED_FIELDS = frozenset({*Confirmation.model_fields, *Savable.model_fields, "total_count", "next_cursor"})
# "Use create_credit_memo for that" is about another tool.
_ANOTHER_TOOL = re.compile(r"(?<![`\w])[a-z]+(_[a-z]+)+")


def texts(tool: Tool) -> Iterator[tuple[str, float]]:
    """Each with how much its words count."""
    summary, _, details = _ANOTHER_TOOL.sub("", tool.description).partition(". ")
    yield tool.title, _TITLE
    yield tool.name, _DOTTED_NAME if "." in tool.name else _NAME
    yield summary, _SUMMARY
    yield f"{details} {tool.area}", _DETAIL
    if tool.describe_input is None:
        yield from _fields(tool.args, _ARGUMENT, _DEEPEST)
        yield from () if tool.writes else _fields(tool.result, _ANSWER, _DEEPEST)


def heading(tool: Tool) -> str:
    """Its title, less any other names in brackets."""
    return tool.title.partition(" (")[0]


def intents(tool: Tool) -> Intent:
    """By its verbs: "Add or edit a download" has two."""
    possible = Intent.WRITE if tool.writes else Intent.READ
    said = Intent.DELETE if tool.deletes else Intent(0)
    for part in (tool.name, *tool.title.split(" or ")):
        for places, intent in vocabulary().openers.within(lower_words(part)):
            if not places[0]:
                said |= intent
    return said & possible or (Intent.CHANGE if tool.writes else possible)


def deletes(tool: Tool) -> bool:
    return tool.deletes or (tool.writes and tool.name.startswith(("delete_", "remove_")))


def standing(tool: Tool) -> float:
    """A named tool comes before a raw route, above all one that does the same or only points to it."""
    if tool.source in ("tool", "plugin"):
        return 1.1 if tool.everyday else 1
    if tool.only_points:
        return 0.4 if tool.stands_for else 0.7
    if tool.anonymous and tool.area == "carts":
        return 0.55  # the guest's twin of another route
    return 0.72 if tool.stands_for or tool.source == "graphql" else 0.85


@cache
def _fields(model: type[BaseModel], weight: float, depth: int) -> tuple[tuple[str, float], ...]:
    own = {name: field for name, field in model.model_fields.items() if name not in _SHARED_FIELDS}
    found = [
        (" ".join(own), weight),
        (" ".join(_ANOTHER_TOOL.sub("", field.description or "") for field in own.values()), weight / 2),
    ]
    for field in own.values():
        found += _parts(field.annotation, weight * _FADING, depth - 1)
    return tuple(found)


def _parts(annotation: Any, weight: float, depth: int) -> Iterator[tuple[str, float]]:
    if get_origin(annotation) is Literal:
        yield " ".join(map(str, get_args(annotation))), weight
    elif arguments := get_args(annotation):
        yield from (part for each in arguments for part in _parts(each, weight, depth))
    elif depth and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield from _fields(annotation, weight, depth)
