"""Finds where Page Builder's elements begin and end, in one pass, whatever is broken around them.

An HTML parser would repair the markup and forget the offsets, and it cannot read the quotes that Magento
allows in `src="{{media url="a.jpg"}}"`. Every pattern here also matches the end of the text, so that what is
never closed is scanned only once.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from server.layouts import limits

VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_CLOSED_BY_THE_BROWSER = {"p", "li", "dt", "dd", "tr", "td", "th", "thead", "tbody", "tfoot", "option"}
_RAW_TEXT_END = {
    tag: re.compile(rf"</{tag}(?=[\s/>])[^>]*+>?|\Z", re.IGNORECASE)
    for tag in ("script", "style", "textarea")
}
# Atomic groups, since Python before 3.11.5 matches possessive groups wrongly.
_QUOTED = r""""(?>(?:[^"{]++|\{\{[^{}]*+\}\}|\{)*)(?:"|\Z)|'[^']*+(?:'|\Z)"""
_TOKEN = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(/?)([a-zA-Z][^\s/>]*+)((?>(?:[^=>]++|=\s*+(?:{_QUOTED})|=)*))(?:>|\Z)",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(rf"([^\s=/]++)(?:\s*+=\s*+({_QUOTED}|\S*+))?")


class Tag(NamedTuple):
    name: str
    closes: bool
    attributes: str
    start: int
    end: int  # of a script, a style or a text area: after its end tag


@dataclass(eq=False)
class Element:
    tag: str
    attributes: dict[str, str]  # as written, so still escaped
    start: int
    inner_start: int
    inner_end: int = -1
    end: int = -1  # -1 if it is never closed
    children: list["Element"] = field(default_factory=list)

    @property
    def content_type(self) -> str | None:
        return self.attributes.get("data-content-type") if self.end >= 0 else None


def tags_in(markup: str) -> Iterator[Tag]:
    position = 0
    while found := _TOKEN.search(markup, position):
        position = found.end()
        if name := (found[2] or "").lower():
            if not found[1] and (raw := _RAW_TEXT_END.get(name)) and (end := raw.search(markup, position)):
                position = end.end()
            yield Tag(name, bool(found[1]), found[3], found.start(), position)


def elements_in(markup: str) -> list[Element]:
    """The outermost ones. Only styles, divs and what Page Builder has marked count as elements."""
    root = Element("", {}, 0, 0)
    opened, open_divs = [root], 0
    for tag in tags_in(markup):
        if tag.closes:
            if tag.name == "div" and open_divs:
                open_divs -= 1
                while opened[-1].tag != "div":
                    opened.pop()
            if tag.name == opened[-1].tag:
                closed = opened.pop()
                closed.inner_end, closed.end = tag.start, tag.end
        elif tag.name in ("div", "style", opened[-1].tag) or _is_marked(tag):
            element = Element(tag.name, _attributes(tag.attributes), tag.start, tag.end)
            opened[-1].children.append(element)
            if tag.name in VOID or tag.name in _RAW_TEXT_END:
                element.inner_end = element.end = tag.end
            else:
                opened.append(element)
                open_divs += tag.name == "div"
                limits.check_open_elements(len(opened) - 1)
    return root.children


def why_unbalanced(html: str) -> str | None:
    """What would let a piece of HTML close the element around it, or swallow the ones after it."""
    opened: list[str] = []
    for tag in tags_in(f"{html}</end>"):
        if tag.start == len(html):
            return f"<{opened[-1]}> is never closed" if opened else None
        if tag.name in VOID or tag.name in _CLOSED_BY_THE_BROWSER:
            continue
        if tag.closes:
            if not opened or opened.pop() != tag.name:
                return f"</{tag.name[:20]}> does not close the element that is open there"
        elif tag.name not in _RAW_TEXT_END and not ("svg" in opened[:8] and tag.attributes.endswith("/")):
            opened.append(tag.name[:20])
    return "a tag, a quote or a comment is never closed"


def _is_marked(tag: Tag) -> bool:
    return "data-element" in tag.attributes or "data-content-type" in tag.attributes


def _attributes(written: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for name, value in _ATTRIBUTE.findall(written):
        bare = value[1:-1] if value[:1] in "\"'" else value
        found.setdefault(name.lower(), bare if value[:1] == '"' else bare.replace('"', "&quot;"))
    return found
