from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from server.layouts import limits
from server.magento.names import suggest
from server.tools.kit.args import Args, CallerAware, StoreName, Text, UndoOnly
from server.tools.layouts.source import LayoutSource
from server.tools.replacing import Replacements

_MOST_EDITS = 100
_PLACES = {"before", "after", "inside"}
_TAKES = {
    "insert": {"nodes", *_PLACES},
    "update": {"id", "set", "replace"},
    "move": {"id", *_PLACES},
    "remove": {"id"},
}

NodeId = Annotated[str, Field(min_length=1, max_length=32)]
Nodes = Annotated[list[dict[str, Any]], Field(max_length=limits.MOST_NODES)]


class OneLayout(CallerAware):
    sources: ClassVar[Mapping[str, LayoutSource]]

    source: Text
    record: Text
    store: StoreName = None

    @field_validator("source")
    @classmethod
    def _is_known(cls, name: str) -> str:
        if name not in cls.sources:
            raise ValueError(f"there is no such source. {suggest(name, cls.sources)}")
        return name

    def further_rights(self) -> set[str]:
        return {self.sources[self.source].read_right}


class LayoutReading(OneLayout):
    node: NodeId | None = None
    """Only this node, such as one that came folded."""
    offset: Annotated[int, Field(ge=0)] | None = None
    """With `node`: where to go on in a text that is too long for one result."""


class LayoutChange(OneLayout):
    def further_rights(self) -> set[str]:
        return {*super().further_rights(), self.sources[self.source].write_right}


class LayoutWriting(LayoutChange):
    layout: Nodes
    """Top-level nodes: [{"type": "row", "children": [{"type": "heading", "text": "Sale"}]}]. Keep the `id`
    of nodes that were read; {"id": "…"} alone keeps one as it is."""
    markup: UndoOnly[Annotated[str, StringConstraints(strip_whitespace=False)] | None] = None


class Edit(Args):
    action: Literal["insert", "update", "move", "remove"]
    id: NodeId | None = None
    """The node to update, move or remove."""
    nodes: Nodes | None = None
    """To insert. {"id": "…"} copies that node."""
    before: NodeId | None = None
    after: NodeId | None = None
    inside: NodeId | None = None
    """As its last child. With no place given, at the end of the layout."""
    set: dict[str, Any] | None = None
    """Fields to update; null is the default."""
    replace: Replacements | None = None
    """To update a part of its text."""

    @model_validator(mode="after")
    def _fits_its_action(self) -> Self:
        given = {name for name, value in self if value} - {"action"}
        if extra := sorted(given - _TAKES[self.action]):
            raise ValueError(f"{self.action} takes no `{extra[0]}`")
        if (needed := "nodes" if self.action == "insert" else "id") not in given:
            raise ValueError(f"{self.action} needs `{needed}`")
        if self.action == "update" and given == {"id"}:
            raise ValueError("update needs `set` or `replace`")
        if len(given & _PLACES) > 1:
            raise ValueError("give one of `before`, `after` and `inside`")
        return self

    @property
    def place(self) -> dict[str, str | None]:
        return self.model_dump(include=_PLACES)


class LayoutEditing(LayoutChange):
    edits: Annotated[list[Edit], Field(min_length=1, max_length=_MOST_EDITS)]
    """In order. All use the ids that pagebuilder_read_layout gave."""
