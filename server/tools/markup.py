"""The code in a piece of content: what would run in a shopper's browser, or in Magento as it renders.

Magento stores and serves HTML as it is sent. This errs on the side of finding: parsers differ on where a
comment or an element's raw text ends, but all resume after a `>`, so a tag is read after every one of those.
"""

import re
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

from server.tools.directives import RENDERED, as_rendered, foreign_directives

_ACTIVE_TAGS = {
    *("script", "iframe", "frame", "frameset", "object", "embed", "applet", "portal", "fencedframe"),
    *("base", "meta", "link", "form", "svg", "math", "animate", "set", "use"),
}
_HANDLER = re.compile(r"on.|x-|@|:|v-|ng-|hx-|ko-|srcdoc|formaction|data-mage-init|data-bind|data-post")
_ACTIVE_URL = re.compile(r"(?:java|vb)script:\S|^data:(?!image/(?:png|jpe?g|gif|webp|avif)[;,])[\w.+-]+/")
_PROSE = {"alt", "title", "aria-label", "placeholder"}
_PLAYER = re.compile(
    r"(?:https:)?//(?:www\.youtube(?:-nocookie)?\.com/embed|player\.vimeo\.com/video)/[\w-]+(?:\?[\w=&%.,-]*)?"
)

_FLAGS = re.IGNORECASE | re.ASCII
_TAG = re.compile(r"<([a-z][^\s/>]*)", _FLAGS)
_ATTRIBUTE = re.compile(
    r"""[\s/]*+([^\s/>][^\s/>=]*+)(?:\s*+=\s*+(?:"([^"]*+)("?)|'([^']*+)('?)|([^\s>]*+)))?""", _FLAGS
)
_SCRIPT_END = re.compile(r"</script[\s/>]|\Z", _FLAGS)
_HTML_TYPE_BODY = re.compile(r"\s*>[^<]*</div>")
# A save in Page Builder turns it into the brace itself.
_BRACE = re.compile(r"&(?:#0*123(?!\d)|#x0*7b(?![\da-f])|lbrace|lcub);?", _FLAGS)
# Page Builder reads that attribute as JSON, and writes it into a style element as it is.
_LEAVES_STYLE = re.compile(r"<|u003c|u0026|&(?:lt|amp|#)|@import", _FLAGS)
_OUTSIDE_TAGS = {
    "a binding": re.compile(r"<!--\s*ko\s(?:(?!-->|<!--).)*", re.DOTALL),
    "a style sheet from elsewhere": re.compile(r"@import\s*(?:url|[\"'/])[^;<]*", _FLAGS),
    "a widget inside a tag": re.compile(f"<{RENDERED}"),
    # Page Builder decodes such an attribute when it renders.
    "a directive": re.compile(r'="%7B%7B[^"]*', _FLAGS),
}


class Code(NamedTuple):
    kind: str  # in words: "an event handler"
    text: str  # all that decides what it does, so that an edit of it makes other code


class _Tag(NamedTuple):
    name: str
    attributes: list[tuple[str, str]]
    start: int
    end: int  # of its last attribute
    left_open: bool  # in a quoted value, which whatever is rendered next would end


def may_hold_code(text: str) -> bool:
    """A quick look, which rules out most texts."""
    return "<" in text or "{" in text or "&" in text or "%" in text


def code_in(text: str) -> list[Code]:
    """Scripts and their like, and directives other than media, store URLs and Page Builder's own widgets."""
    directives = foreign_directives(_BRACE.sub("{", text))
    found = [*_scripts_in(text), *(Code("a directive", each) for each in directives)]
    return list(dict.fromkeys(found))


def new_code(before: str, after: str) -> list[Code]:
    found = code_in(after)
    known = {*code_in(before)} if found else ()
    return [each for each in found if each not in known]


def _scripts_in(html: str) -> Iterator[Code]:
    # The admin panel's forms save CR LF.
    html = as_rendered(html.replace("\r\n", "\n"))
    yield from _scripts(html)
    for decoded in _html_types(html):
        yield from _scripts(decoded)
        yield from (Code("a directive", each) for each in foreign_directives(decoded))


def _html_types(html: str) -> Iterator[str]:
    """Page Builder keeps its HTML type entity-encoded, and decodes the whole element for the storefront."""
    if "data-content-type" not in html.lower():
        return
    for tag in _tags(html):
        if any(name == "data-content-type" and value.lower() == "html" for name, value in tag.attributes):
            body = _HTML_TYPE_BODY.match(html, tag.end) if tag.name == "div" else None
            decoded = unescape(html[tag.start : body.end() if body else None])
            yield decoded
            if not body or "data-content-type" in unescape(body[0]).lower():
                yield unescape(decoded)  # one inside another, or in a block that a page shows
            if not body:
                return  # not as Page Builder writes it, so it may end anywhere, and all the rest was taken


def _scripts(html: str) -> Iterator[Code]:
    script_end = 0
    for tag in _tags(html):
        whole = " ".join([f"<{tag.name}", *(f'{name}="{value}"' for name, value in tag.attributes)]) + ">"
        if tag.name == "script" and tag.start >= script_end:
            ending = _SCRIPT_END.search(html, tag.end)
            script_end = ending.start() if ending else len(html)
            yield Code("a script", whole + html[tag.end : script_end].partition(">")[2].strip())
        elif tag.name in _ACTIVE_TAGS and not _is_player(tag):
            yield Code("a frame" if "frame" in tag.name else "an active element", whole)
        elif RENDERED in whole:
            yield Code("a widget inside a tag", whole)
        elif tag.left_open:
            yield Code("a quote that is never closed", whole)
        yield from _in_attributes(tag)
    for kind, pattern in _OUTSIDE_TAGS.items():
        yield from (Code(kind, each[0]) for each in pattern.finditer(html))


def _in_attributes(tag: _Tag) -> Iterator[Code]:
    for name, value in tag.attributes:
        if _HANDLER.match(name) and value:
            yield Code("an event handler", f'{name}="{value}"')
        elif name not in _PROSE and _ACTIVE_URL.search(re.sub(r"[\x00-\x20]", "", value).lower()):
            yield Code("a script URL", f'{name}="{value}"')
        elif name == "data-background-images" and _LEAVES_STYLE.search(value.replace("\\", "")):
            yield Code("markup in an image's address", f'{name}="{value}"')


def _is_player(tag: _Tag) -> bool:
    """The frame of Page Builder's video type."""
    sources = [value for name, value in tag.attributes if name == "src"]
    return tag.name == "iframe" and bool(sources) and all(map(_PLAYER.fullmatch, sources))


def _tags(html: str) -> Iterator[_Tag]:
    position, seen = 0, set[int]()
    while opening := _TAG.search(html, position):
        attributes, end, left_open = [], opening.end(), False
        # Readings that began at different places fall into step, and no attribute is read twice.
        while end not in seen and (found := _ATTRIBUTE.match(html, end)):
            seen.add(end)
            attributes.append((found[1].lower(), unescape(found[2] or found[4] or found[6] or "")))
            end, left_open = found.end(), "" in (found[3], found[5])
        yield _Tag(opening[1].lower(), attributes, opening.start(), end, left_open)
        if not (position := html.find(">", opening.start()) + 1):
            return
