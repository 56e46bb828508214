"""Finds the nodes in stored markup. Every character belongs to one node, or to a gap between two."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from server.layouts import limits, styles
from server.layouts.elements import Element, elements_in
from server.layouts.fields import Field, Kind
from server.layouts.nodes import TOP, Found, Layout, Stored
from server.layouts.parts import Part
from server.layouts.types import STORED_AS, UNKNOWN

_ID_LENGTH = 8
_READ_INSIDE = {"main", "content", "caption", "button", "link_text", "headers"}
# Stored JSON, such as a map's locations, may have any shape.
_UNREADABLE = (ValueError, LookupError, TypeError, AttributeError)


def read_layout(markup: str) -> Layout:
    limits.check_size(len(markup))
    elements = elements_in(markup) if "data-content-type" in markup else []
    root = Stored(TOP, 0, len(markup), slot=(0, len(markup)), gaps=[markup])
    is_built = any(each.content_type for each in elements)
    blocks = style_blocks_in(markup, elements) if is_built else []
    sheet = styles.Sheet(markup[slice(*css_span(markup, each))] for each in blocks)
    if is_built:
        _Reader(markup, sheet).fill(root, elements, 1)
    elif markup.strip():
        root.children, root.gaps = [Stored("html", 0, len(markup), {"html": markup})], ["", ""]
    _name_children(markup, root, fingerprint(markup), set())
    return Layout(markup, root, sheet, blocks)


def style_blocks_in(markup: str, elements: Sequence[Element]) -> list[Element]:
    return [each for each in elements if _is_style_block(markup, each)]


def css_span(markup: str, block: Element) -> tuple[int, int]:
    return markup.index(">", block.start) + 1, markup.rindex("<", block.start, block.end)


def fingerprint(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode(errors="surrogatepass")).hexdigest()


def _is_style_block(markup: str, element: Element) -> bool:
    if element.tag != "style":
        return False
    whole = markup[element.start : element.end]
    return styles.ATTRIBUTE in whole and whole[-8:].lower() == "</style>"


class _Reader:
    def __init__(self, markup: str, sheet: styles.Sheet) -> None:
        self._markup, self._sheet, self._count = markup, sheet, 0

    def fill(self, parent: Stored, elements: Sequence[Element], level: int) -> None:
        assert parent.slot
        position, end = parent.slot
        gaps: list[list[str]] = [[]]

        def add(child: Stored) -> None:
            parent.children.append(child)
            gaps.append([])

        def pass_over(until: int) -> None:
            between = self._markup[position:until]
            if stray := between.strip():
                start = until - len(between.lstrip())
                gaps[-1].append(self._markup[position:start])
                self._count_one(level)
                add(self._unknown(start, start + len(stray)))
                between = self._markup[start + len(stray) : until]
            gaps[-1].append(between)

        for element in elements:
            if element.content_type:
                pass_over(element.start)
                add(self._node(element, level))
            elif self._is_trim(element, level):
                pass_over(element.start)
                gaps[-1].append(self._markup[element.start : element.end])
            else:
                continue
            position = element.end
        pass_over(end)
        parent.gaps = ["".join(each) for each in gaps]

    def _is_trim(self, element: Element, level: int) -> bool:
        if level == 1:
            return _is_style_block(self._markup, element)
        return element.end >= 0 and element.attributes.get("data-element") == "video_overlay"

    def _count_one(self, level: int) -> None:
        self._count += 1
        limits.check_nodes(self._count, level)

    def _unknown(self, start: int, end: int) -> Stored:
        return Stored(UNKNOWN, start, end, {"markup": self._markup[start:end]})

    def _node(self, element: Element, level: int) -> Stored:
        self._count_one(level)
        kind = STORED_AS.get(element.content_type or "")
        appearance = element.attributes.get("data-appearance")
        if (
            not kind
            or (appearance and appearance not in kind.appearances)
            or element.inner_start == element.end
        ):
            return self._unknown(element.start, element.end)
        node = Stored(kind.name, element.start, element.end, parts=self._parts(element))
        known = kind.complete({"appearance": appearance} if appearance else {})
        node.values, node.unreadable = _values(kind, node.parts, known)
        if kind.slot:
            slot = next(
                (node.parts[name][0].element for name in kind.slot(known).split() if name in node.parts), None
            )
            if slot is None:
                return self._unknown(element.start, element.end)
            node.slot = (slot.inner_start, slot.inner_end)
            self.fill(node, slot.children, level + 1)
        return node

    def _parts(self, main: Element) -> Mapping[str, Sequence[Found]]:
        parts: dict[str, list[Found]] = defaultdict(list)
        named = [("main", main), *_named_within(main)]
        lines = [each for each in main.children if each.content_type]
        if main.content_type == "column-group" and [each.content_type for each in lines] == ["column-line"]:
            named.append(("line", lines[0]))
        for name, element in named:
            if not parts[name] or name == "headers":
                parts[name].append(Found(self._part(name, element), element))
        return dict(parts)

    def _part(self, name: str, element: Element) -> Part:
        style = self._sheet.of(element.attributes.get(styles.ATTRIBUTE)).get(styles.EVERY_SCREEN, {})
        if inline := element.attributes.get("style"):  # where Page Builder kept them before Magento 2.4.2
            style = style | styles.declarations(inline.replace("&quot;", '"'))
        inside = self._markup[element.inner_start : element.inner_end] if name in _READ_INSIDE else ""
        return Part(element.tag, name, element.attributes, style, html=inside)


def _named_within(parent: Element) -> Iterator[tuple[str, Element]]:
    for each in parent.children:
        if each.end < 0 or each.content_type:
            continue
        if name := each.attributes.get("data-element"):
            yield name.removeprefix("empty_"), each
        if name not in _READ_INSIDE:
            yield from _named_within(each)


def _values(
    kind: Kind, parts: Mapping[str, Sequence[Found]], known: Mapping[str, Any]
) -> tuple[dict[str, Any], list[str]]:
    values, unreadable = {}, []
    for name, field in kind.fields.items():
        if found := parts.get(field.places(known)[0]):
            try:
                value = _value(field, found[0].part)
            except _UNREADABLE:
                unreadable.append(name)
                continue
            if value not in (None, [], field.default):
                values[name] = value
    return {name: value for name, value in values.items() if kind.applies(name, values)}, unreadable


def _value(field: Field, part: Part) -> Any:
    stored = field.read(part)
    return stored if stored is None or field.as_stored else field.form.clean(stored)


def _name_children(markup: str, parent: Stored, revision: str, taken: set[str]) -> None:
    """An id stands for a node's own markup and that of all above it, so it outlives edits elsewhere.

    Twins differ only in their places, which any edit may shift. Their ids hold for this revision alone.
    """
    digests = [fingerprint(parent.id, _own_markup(markup, each))[:_ID_LENGTH] for each in parent.children]
    counts = Counter(digests)
    for child, digest in zip(parent.children, digests, strict=True):
        child.id = digest
        while child.id in taken or counts[child.id] > 1:
            child.id = fingerprint(child.id, revision, str(child.start))[:_ID_LENGTH]
        taken.add(child.id)
        _name_children(markup, child, revision, taken)


def _own_markup(markup: str, node: Stored) -> str:
    """Without its children, if a style id tells it from another container that may take its place."""
    if node.slot and styles.ATTRIBUTE in (opening := markup[node.start : node.slot[0]]):
        return opening
    return markup[node.start : node.end]
