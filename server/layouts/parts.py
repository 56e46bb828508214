"""The HTML elements that make up one node. Page Builder's editor finds each by its `data-element`."""

import html
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from server.layouts.styles import Style

# An entity would not do for a brace: the editor saves `&#123;` as `{`, which brings a directive to life. The
# storefront also URL-decodes `="%7B%7B…%7D%7D"`, wherever it stands. A word joiner is invisible, and stays.
_JOINER = "\u2060"
_OPENING = re.compile(r"(\{(?=\{)|%7B(?=%7B))", re.IGNORECASE)
_PARTED = re.compile(rf"(?<=\{{){_JOINER}(?=\{{)|(?<=%7B){_JOINER}(?=%7B)", re.IGNORECASE)
_BEYOND_THREE_BYTES = re.compile("[\U00010000-\U0010ffff]")
_WIDGET = re.compile(r"\s*+\{\{widget\s(.*)\}\}\s*+", re.DOTALL)
_PARAMETER = re.compile(r"""\b(\w++)=(?:"([^"]*+)"|'([^']*+)')""")


@dataclass
class Part:
    tag: str
    name: str = ""
    attributes: dict[str, str] = field(default_factory=dict)  # escaped
    style: Style = field(default_factory=dict)
    parts: list["Part"] = field(default_factory=list)
    html: str = ""  # instead of parts

    def walk(self) -> Iterator["Part"]:
        yield self
        for each in self.parts:
            yield from each.walk()

    @property
    def widget(self) -> dict[str, str]:
        """The parameters of the widget directive that is its whole content."""
        found = _WIDGET.fullmatch(self.html)
        pairs = _PARAMETER.findall(found[1]) if found and "{{" not in found[1] else ()
        return {name: double or single for name, double, single in pairs}


def element(tag: str, name: str, *parts: Part, classes: str = "", style: Style | None = None) -> Part:
    attributes = {"class": classes, "data-element": name}
    return Part(tag, name, {key: each for key, each in attributes.items() if each}, style or {}, [*parts])


def widget(parameters: Mapping[str, object]) -> str:
    return "{{widget " + " ".join(f'{name}="{value}"' for name, value in parameters.items()) + "}}"


def escaped(text: str) -> str:
    """Stays text for the browser, and for Magento's directives."""
    return storable(_OPENING.sub(rf"\1{_JOINER}", html.escape(text)))


def storable(markup: str) -> str:
    """Magento's tables turn an emoji into a question mark."""
    return _BEYOND_THREE_BYTES.sub(lambda found: f"&#{ord(found[0])};", markup)


def unescaped(markup: str) -> str:
    return _PARTED.sub("", html.unescape(markup))
