"""Patterns that find a text in stored content, however it is spelt there.

They run on the content as it is stored, so a match can be quoted to a find-and-replace.
"""

import re
from functools import cache
from html.entities import html5
from urllib.parse import quote

from server.tools.cms.lookup import BLOCK, Item

_QUOTE = r"""(?:["']|&quot;)?"""
_END = r"(?![\w./-])"
# Before 3.11.5, Python's possessive groups match wrongly, and its atomic ones do not.
_INLINE = r"/?(?:a|b|i|u|em|strong|span|su[bp]|mark|small)\b"
_INLINE_TAGS = rf"(?>(?:<{_INLINE}[^<>]{{0,500}}>|&lt;{_INLINE}[^<>]{{0,500}}?&gt;){{0,8}})"
_ALIKE = (
    "'\N{RIGHT SINGLE QUOTATION MARK}\N{LEFT SINGLE QUOTATION MARK}",
    '"“”„',
    "-\N{EN DASH}\N{NON-BREAKING HYPHEN}",
)
# A widget's conditions are JSON with these put for what would end the directive.
_IN_CONDITIONS = {"{": "^[", "}": "^]", '"': "|`", "\\": "||", "<": "^(", ">": "^)", "/": "|/"}


def phrase(text: str) -> str:
    """Also as entities, percent-encoded or in JSON, across line breaks, and across tags such as `<b>`."""
    gap = rf"(?>(?:\s|\+|<br\s?/?>|{_spellings(' ')}|{_spellings(chr(0xA0))}|{_INLINE_TAGS}(?=\s))+)"
    words = (_INLINE_TAGS.join(map(_character, word)) for word in text.split())
    return f"{_INLINE_TAGS}{gap}{_INLINE_TAGS}".join(words)


def address(path: str) -> str:
    """A path of the store, as a directive or a relative link has it."""
    return rf"""(?:url|href|src)={_QUOTE}/?{"".join(map(_character, path))}/?{_END}"""


def reference_to(item: Item) -> str:
    """A widget or directive that shows a block, or a link to a page."""
    named = rf"{item.kind.id_column}={_QUOTE}(?:{item.id}|{re.escape(item.identifier)}){_END}"
    if item.kind is BLOCK:
        return rf"{named}|\{{\{{block id={_QUOTE}(?:{item.id}|{re.escape(item.identifier)}){_END}"
    return f"{named}|{address(item.identifier)}"


def link_widget(kind: str, key: int) -> str:
    """To a product or a category."""
    return rf"id_path={_QUOTE}{kind}/{key}(?!\d)"


def _character(character: str) -> str:
    alike = next((each for each in _ALIKE if character in each), character)
    cases = {case for each in alike for case in (each, each.lower(), each.upper()) if len(case) == 1}
    if character.isascii() and character.isalnum():
        return character
    return f"(?:{'|'.join(map(_spellings, sorted(cases)))})"


def _spellings(character: str) -> str:
    code, units = ord(character), character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    entities = "|".join([f"#0*{code}", f"#x0*{code:x}", *_entity_names().get(character, ())])
    spellings = [
        f"&(?:amp;)?(?:{entities});",  # Page Builder's HTML type encodes once more
        "".join(rf"(?:\\{{1,2}}|\|)u{unit}" for unit in units),
        *([re.escape(_IN_CONDITIONS[character])] if character in _IN_CONDITIONS else ()),
        *([r"\\{1,2}/"] if character == "/" else ()),
        re.escape(quote(character, safe="", errors="replace")),
        re.escape(character),
    ]
    return "|".join(dict.fromkeys(spellings))


@cache
def _entity_names() -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for name, character in html5.items():
        if name.endswith(";"):
            names.setdefault(character, []).append(name[:-1])
    return names
