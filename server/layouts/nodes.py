"""A node as it is stored, and as it is wanted."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from server.layouts.elements import Element
from server.layouts.fields import Surroundings
from server.layouts.parts import Part
from server.layouts.styles import Sheet

TOP = "layout"  # the type of the root, which has no markup of its own
_LONGEST_CAPTION = 40
_CAPTIONS = ("text", "name", "button_text", "alt", "image", "url")


class Found(NamedTuple):
    part: Part
    element: Element


@dataclass(eq=False)
class Stored:
    type: str
    start: int
    end: int
    values: dict[str, Any] = field(default_factory=dict)  # those that are not at their defaults
    unreadable: list[str] = field(default_factory=list)  # fields whose stored value a tree cannot hold
    parts: Mapping[str, Sequence[Found]] = field(default_factory=dict)
    slot: tuple[int, int] | None = None  # where its children stand
    children: list["Stored"] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # before each child and after the last: spaces and styles
    id: str = ""

    @property
    def anchor(self) -> str:
        return self.parts["main"][0].part.attributes.get("id", "") if self.parts else ""

    @property
    def is_plain_html(self) -> bool:
        return self.type == "html" and not self.parts

    def surroundings(self) -> Surroundings:
        children = [(each.type, each.anchor, each.values.get("name", "")) for each in self.children]
        return Surroundings(self.anchor, children, "line" in self.parts)

    def descendants(self) -> Iterator["Stored"]:
        for child in self.children:
            yield child
            yield from child.descendants()


@dataclass(frozen=True)
class Layout:
    markup: str
    root: Stored
    sheet: Sheet
    style_blocks: Sequence[Element]


@dataclass(eq=False)
class Node:
    type: str
    values: dict[str, Any]
    children: list["Node"] = field(default_factory=list)
    stored: Stored | None = None
    given_at: str = ""  # for a new node: where it stands in the call

    @classmethod
    def of(cls, stored: Stored) -> "Node":
        return cls(stored.type, dict(stored.values), [cls.of(each) for each in stored.children], stored)

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def is_edited(self) -> bool:
        return not self.stored or self.values != self.stored.values

    @property
    def is_rearranged(self) -> bool:
        return not self.stored or [each.stored for each in self.children] != self.stored.children

    def __str__(self) -> str:
        if self.type == TOP:
            return "the top level"
        where = f"at {self.given_at}" if self.given_at or not self.stored else self.stored.id
        return f"{titled(self.type, self.values)} {where}"


def titled(kind: str, values: Mapping[str, Any]) -> str:
    """`heading 'Summer sale'`"""
    caption = next((values[name] for name in _CAPTIONS if values.get(name)), None)
    return f"{kind} {caption[:_LONGEST_CAPTION]!r}" if caption else kind
