"""Every tag that some parser might see in a piece of HTML.

Parsers differ on where a comment or an element's raw text ends, but all resume after a `>`, so a tag is read
after every one of those. Page Builder passes a page through libxml, which repairs a broken tag in its own way
before a browser gets it, so each is read in both ways.
"""

import re
import sys
from collections.abc import Iterator
from html import unescape
from html.entities import name2codepoint
from typing import NamedTuple

FLAGS = re.IGNORECASE | re.ASCII

_QUOTED = r""""([^"]*+)("?)|'([^']*+)('?)"""
_BLANK = r" \t\r\n\0"
_LONG_NUMBER = re.compile(r"&#0*([0-9]{1,8})[0-9]*")
_NAMED = re.compile(r"&(?!#)(?=(\w+;)?)", FLAGS)
_NUMBERED = re.compile(r"&#(?:x([0-9a-f]*)|([0-9]*));?", FLAGS)
_INVALID = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Tag(NamedTuple):
    name: str
    attributes: list[tuple[str, str]]
    start: int
    end: int  # of its last attribute
    left_open: bool  # in a quoted value, which whatever is rendered next would end

    def values_of(self, attribute: str) -> list[str]:
        return [value for name, value in self.attributes if name == attribute]

    def __str__(self) -> str:
        return " ".join([f"<{self.name}", *(f'{name}="{value}"' for name, value in self.attributes)]) + ">"


class Parser(NamedTuple):
    opening: re.Pattern[str]
    attribute: re.Pattern[str]

    def tags(self, html: str) -> Iterator[Tag]:
        position, seen = 0, set[int]()
        while opening := self.opening.search(html, position):
            attributes, end, left_open = [], opening.end(), False
            # Readings that began at different places fall into step, and no attribute is read twice.
            while end not in seen and (found := self.attribute.match(html, end)):
                seen.add(end)
                attributes.append((found[1].lower(), decoded(found[2] or found[4] or found[6] or "")))
                end, left_open = found.end(), "" in (found[3], found[5])
            yield Tag(opening[1].lower(), attributes, opening.start(), end, left_open)
            if not (position := html.find(">", opening.start()) + 1):
                return


BROWSER = Parser(
    re.compile(r"<([a-z][^\t\n\f\r />]*)", FLAGS),
    re.compile(
        r"[\t\n\f\r /]*+([^\t\n\f\r />][^\t\n\f\r />=]*+)"
        rf"(?:[\t\n\f\r ]*+=[\t\n\f\r ]*+(?:{_QUOTED}|([^\t\n\f\r >]*+)))?"
    ),
)
# A name ends at its first odd character or its hundredth, and what cannot be one is skipped up to a blank.
LIBXML = Parser(
    re.compile(r"<([a-z_:][\w:.-]{0,99})", FLAGS),
    re.compile(
        rf"(?>(?:[{_BLANK}]++|[^a-z_:.>][^{_BLANK}>]*+)*)([a-z_:.][\w:.-]{{0,99}})"
        rf"(?:[{_BLANK}]*+=[{_BLANK}]*+(?:{_QUOTED}|([^{_BLANK}>]*+)))?",
        FLAGS,
    ),
)
PARSERS = (BROWSER, LIBXML)


def with_short_numbers(html: str) -> str:
    """The same to a browser. Python fails on an entity of thousands of digits."""
    return _LONG_NUMBER.sub(r"&#\1", html) if "&#" in html else html


def decoded(html: str) -> str:
    return unescape(with_short_numbers(html))


def decoded_by_libxml(html: str) -> str:
    """It knows only the names of HTML 4, and those only with their semicolon."""

    def if_known(entity: re.Match[str]) -> str:
        return "&" if (entity[1] or "")[:-1] in name2codepoint or entity[1] == "apos;" else "&amp;"

    return decoded(_NAMED.sub(if_known, html))


def without_invalid_characters(html: str) -> str:
    """libxml drops those that XML forbids, and their entities, even a bare `&#`."""

    def if_valid(entity: re.Match[str]) -> str:
        number = int(entity[1], 16) if entity[1] else int(entity[2] or 0)
        # With its end marked, so that no digit that is moved up to it becomes a part of it.
        return "" if number > sys.maxunicode or _INVALID.match(chr(number)) else f"&#{number};"

    return _INVALID.sub("", _NUMBERED.sub(if_valid, with_short_numbers(html)))
