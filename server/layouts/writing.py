"""Turns wanted nodes into markup, changing as little of what is stored as it can.

An edited node is built twice, from its old values and its new ones. Only what differs between the two is
carried over to the stored elements, so attributes, styles and widget parameters that we do not know stay.
"""

import base64
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise, zip_longest
from typing import NamedTuple

from server.errors import ToolError
from server.layouts import limits, rules, styles
from server.layouts.elements import VOID, elements_in, tags_in
from server.layouts.fields import Kind, Surroundings
from server.layouts.nodes import Found, Layout, Node, Stored
from server.layouts.parts import Part, escaped, storable, unescaped, widget
from server.layouts.reading import css_span, fingerprint, read_layout, style_blocks_in
from server.layouts.types import KINDS, UNKNOWN

_STYLE_ID = re.compile(rf"""(?<!\[){styles.ATTRIBUTE}=["']?([\w-]+)""")
_DIRECTIVE = re.compile(r"\{\{[^{}]{1,2000}+\}\}")
_MOST_REVIVED = 20
_WIDGETS = ("block", "products")

Key = tuple[str, int]  # a part's name, and which of that name it is


class Written(NamedTuple):
    markup: str
    warnings: list[str]


class _Patch(NamedTuple):
    start: int
    end: int
    text: str


def write_layout(layout: Layout, root: Node, *, owner: str = "", column_lines: bool = True) -> Written:
    """`owner` keeps style ids apart on one storefront page. Magento 2.4.4 knows no `column_lines`."""
    rules.settle(root)
    only = root.children[0] if len(root.children) == 1 else None
    if only and only.stored and only.stored.is_plain_html and only.values.keys() == {"html"}:
        markup = storable(only.values["html"]) if only.is_edited else layout.markup
        limits.check_size(len(markup))
        return Written(markup, [])
    writer = _Writer(layout, owner, column_lines or '"column-line"' in layout.markup)
    written = read_layout(writer.children(root))
    _check_shape(root, written.root)
    markup = _restyled(layout, written, "".join(writer.rules))
    limits.check_size(len(markup))
    return Written(markup, [*writer.warnings, *rules.doubts(root)])


class _Writer:
    def __init__(self, layout: Layout, owner: str, column_lines: bool) -> None:
        self._markup, self._sheet, self._column_lines = layout.markup, layout.sheet, column_lines
        self._seed, self._made = fingerprint(owner, layout.markup), 0
        self._anchors: dict[Node, str] = {}
        self.rules: list[str] = []
        self.warnings: list[str] = []

    def children(self, parent: Node) -> str:
        *gaps, last = parent.stored.gaps if parent.stored and parent.stored.gaps else [""]
        nodes = [self._node(each) for each in parent.children]
        markup = "".join(gap + node for gap, node in zip_longest(gaps, nodes, fillvalue="")) + last
        limits.check_size(len(markup))
        return markup

    def _node(self, node: Node) -> str:
        if node.type == UNKNOWN:
            return str(node.values["markup"])
        kind, stored, around = KINDS[node.type], node.stored, self._surroundings(node)
        inside = self.children(node)
        if not stored or stored.is_plain_html:
            return self._rendered(kind.build(node.values, around), {}, _slot_of(kind, node, around), inside)
        slot = [_Patch(*stored.slot, inside)] if stored.slot else []
        if not node.is_edited and (around == stored.surroundings() or node.type not in ("tabs", "columns")):
            return self._patched(stored, slot)
        old, new = kind.build(stored.values, stored.surroundings()), kind.build(node.values, around)
        olds, news = _by_key(old), _by_key(new)
        found = {(name, at): each for name, parts in stored.parts.items() for at, each in enumerate(parts)}
        changed = [key for key in news if key in olds and _own(olds[key]) != _own(news[key])]
        if _outline(old) == _outline(new) and all(key in found for key in changed):
            rules_before = len(self.rules)
            patches = [patch for key in changed for patch in self._patches(found[key], olds[key], news[key])]
            patches = sorted([*patches, *slot])
            if all(one.end <= other.start for one, other in pairwise(patches)):
                return self._patched(stored, patches)
            del self.rules[rules_before:]
        self._warn_of_losses(node, stored, old)
        kept = {id(news[key]): (found[key].part, olds[key]) for key in news if key in found and key in olds}
        return self._rendered(new, kept, _slot_of(kind, node, around), inside)

    def _surroundings(self, node: Node) -> Surroundings:
        children = [(each.type, self._anchor(each), each.values.get("name", "")) for each in node.children]
        kinds = {each.type for each in node.children}
        if "column_line" in kinds and not self._column_lines:
            raise ToolError(f"{node} has a column_line, which needs Magento 2.4.5. Use several `columns`.")
        lined = node.type == "columns" and "column_line" not in kinds and self._column_lines
        if node.stored and all(each.type != "column_line" for each in node.stored.children):
            lined = "line" in node.stored.parts and "column_line" not in kinds
        return Surroundings(self._anchor(node), children, lined)

    def _anchor(self, node: Node) -> str:
        if node not in self._anchors:
            stored = node.stored.anchor if node.stored else None
            self._anchors[node] = self._new_id() if stored is None and node.type == "tab" else stored or ""
        return self._anchors[node]

    def _new_id(self, meaning: str = "") -> str:
        """Like the editor's, but not random: a plan is made twice, and must come out the same."""
        self._made += 1
        digest = bytes.fromhex(fingerprint(self._seed, str(self._made), meaning))
        return chr(ord("A") + digest[0] % 26) + base64.b32encode(digest[1:]).decode()[:6]

    def _patched(self, stored: Stored, patches: list[_Patch]) -> str:
        pieces, position = [], stored.start
        for start, end, text in patches:
            pieces += [self._markup[position:start], text]
            position = end
        return "".join(pieces) + self._markup[position : stored.end]

    def _patches(self, found: Found, old: Part, new: Part) -> Iterator[_Patch]:
        element = found.element
        if (old.tag, old.attributes, old.style) != (new.tag, new.attributes, new.style):
            yield _Patch(element.start, element.inner_start, self._start_tag(new, found.part, old))
        if old.html != new.html:
            yield _Patch(element.inner_start, element.inner_end, _content(new, found.part, old))
        if old.tag != new.tag:
            yield _Patch(element.inner_end, element.end, f"</{new.tag}>")

    def _rendered(self, part: Part, kept: Mapping[int, tuple[Part, Part]], slot: str, inside: str) -> str:
        stored, old = kept.get(id(part)) or (Part(part.tag), Part(part.tag))
        start = self._start_tag(part, stored, old)
        if part.tag in VOID:
            return start
        within = "".join(self._rendered(each, kept, slot, inside) for each in part.parts)
        own = inside if slot and part.name == slot else "" if part.parts else _content(part, stored, old)
        return f"{start}{within}{own}</{part.tag}>"

    def _start_tag(self, new: Part, stored: Part, old: Part) -> str:
        attributes = _carried(stored.attributes, old.attributes, new.attributes)
        if old.style != new.style:
            by_screen = self._sheet.of(attributes.pop(styles.ATTRIBUTE, None))
            attributes.pop("style", None)
            changed = {name for name in old.style | new.style if old.style.get(name) != new.style.get(name)}
            # The editor repeats some of the styles for phones, where they would hide the change.
            own = {
                media: {k: v for k, v in style.items() if k not in changed or v != stored.style.get(k)}
                for media, style in by_screen.items()
            } | {styles.EVERY_SCREEN: _carried(stored.style, old.style, new.style)}
            if any(own.values()):
                attributes[styles.ATTRIBUTE] = style_id = self._new_id(str(own))
                self.rules.append(styles.rules_for(style_id, own))
        return f"<{new.tag}" + "".join(f' {name}="{value}"' for name, value in attributes.items()) + ">"

    def _warn_of_losses(self, node: Node, stored: Stored, old: Part) -> None:
        start, end = stored.slot or (stored.end, stored.end)
        own = self._markup[stored.start : start] + self._markup[end : stored.end]
        expected = sum(1 + _count_tags(each.html) for each in old.walk())
        if stored.unreadable or _count_tags(own) > expected:
            self.warnings.append(
                f"{node} is built anew, which may lose markup or settings that a tree does not show."
            )


def _count_tags(markup: str) -> int:
    return sum(not tag.closes for tag in tags_in(markup))


def _slot_of(kind: Kind, node: Node, around: Surroundings) -> str:
    if node.type == "columns":
        return "line" if around.lined else "main"
    return kind.slot(kind.complete(node.values)) if kind.slot else ""


def _by_key(main: Part) -> dict[Key, Part]:
    seen: Counter[str] = Counter()
    parts = {}
    for part in main.walk():
        parts[part.name, seen[part.name]] = part
        seen[part.name] += 1
    return parts


def _own(part: Part) -> object:
    return part.tag, part.attributes, part.style, part.html


def _outline(part: Part) -> object:
    return part.attributes.get("data-element"), [_outline(each) for each in part.parts]


def _carried(stored: Mapping[str, str], old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    kept = {name: value for name, value in stored.items() if name in new or name not in old}
    return kept | {name: value for name, value in new.items() if value != old.get(name)}


def _content(new: Part, stored: Part, old: Part) -> str:
    if new.html == old.html:
        return stored.html
    if stored.widget and old.widget and new.widget and old.attributes.get("data-content-type") in _WIDGETS:
        return widget(_carried(stored.widget, old.widget, new.widget))
    # A directive that a heading already had stays one. Only new text is made inert.
    html = new.html
    for directive in [*dict.fromkeys(_DIRECTIVE.findall(stored.html))][:_MOST_REVIVED]:
        html = html.replace(escaped(unescaped(directive)), directive)
    return html


def _check_shape(wanted: Node, written: Stored) -> None:
    """Broken markup in an unknown node can swallow the nodes after it."""
    nodes = [each for each in wanted.children if each.type != UNKNOWN]
    if wanted.type == "columns" and [each.type for each in nodes] == ["column_line"]:
        nodes = [each for each in nodes[0].children if each.type != UNKNOWN]
    found = [each for each in written.children if each.type != UNKNOWN and not each.is_plain_html]
    if [each.type for each in nodes] != [each.type for each in found]:
        suspect = next((each for each in wanted.walk() if each.type == UNKNOWN), wanted)
        raise ToolError(
            f"The markup of {suspect} does not stand on its own: it leaves an element open, closes one that "
            "it did not open, or is a type that has a node of its own. Mend it or remove it."
        )
    for node, stored in zip(nodes, found, strict=True):
        _check_shape(node, stored)


def _restyled(before: Layout, after: Layout, new_rules: str) -> str:
    gone = set(_STYLE_ID.findall(before.markup)) - set(_STYLE_ID.findall(after.markup))
    markup, pieces, position = after.markup, [], 0
    blocks = after.style_blocks
    if before.style_blocks and not blocks:
        # With no element left, they read as the page's text.
        blocks = style_blocks_in(markup, elements_in(markup))
    if not blocks:
        return f"<style>{new_rules}</style>{markup}" if new_rules else markup
    for block in blocks:
        start, end = css_span(markup, block)
        css = styles.without(markup[start:end], gone) + (new_rules if block is blocks[-1] else "")
        whole = markup[block.start : start] + css + markup[end : block.end]
        pieces += [markup[position : block.start], whole if css.strip() else ""]
        position = block.end
    return "".join(pieces) + markup[position:]
