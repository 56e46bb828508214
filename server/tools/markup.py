"""The code in a piece of content: what would run in a shopper's browser, or in Magento as it renders.

Magento stores and serves HTML as it is sent. This errs on the side of finding.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from server.tools.directives import MAY_VANISH, RENDERED, as_rendered, foreign_directives
from server.tools.html_tags import (
    FLAGS,
    LIBXML,
    PARSERS,
    Parser,
    Tag,
    decoded,
    decoded_by_libxml,
    without_invalid_characters,
)

_ACTIVE_TAGS = {
    *("script", "iframe", "frame", "frameset", "object", "embed", "applet", "portal", "fencedframe"),
    *("base", "meta", "link", "form", "svg", "math", "animate", "set", "use"),
}
_HANDLER = re.compile(r"on.|[@:]|(?:x|v|ng|hx|ko)-|srcdoc|formaction|data-(?:mage-init|bind|post|slick|hx-)")
_ACTIVE_URL = re.compile(r"(?:java|vb)script:.|^data:(?!image/(?:png|jpe?g|gif|webp|avif)[;,])[\w.+-]+/")
_IGNORED_IN_URL = re.compile(r"[\x00-\x20]")
_PROSE = {"alt", "title", "aria-label", "placeholder", "data-tab-name"}
_PLAYER = re.compile(
    r"(?:https:)?//(?:www\.youtube(?:-nocookie)?\.com/embed|player\.vimeo\.com/video)/[\w-]+(?:\?[\w=&%.,-]*)?"
)
_SCRIPT_END = re.compile(r"</script[\s/>]|\Z", FLAGS)
_OUTSIDE_TAGS = {
    "a binding": re.compile(r"<!--\s*ko\s(?:(?!-->|<!--).)*", re.DOTALL),
    "a style sheet from elsewhere": re.compile(r"@(?:import\s*(?:url|[\"'/\\])|[impor]*\\)[^;<]*", FLAGS),
    "a content type in disguise": re.compile(
        r"""data-content-type\s*=\s*["']?\w*(?:&#|[\ufffe\uffff])""", FLAGS
    ),
    "a widget inside a tag": re.compile(f"<{RENDERED}"),
}

# The rest is what Page Builder does with a page.
_HTML_TYPE = 'data-content-type="html"'
_HTML_TYPE_BODY = re.compile(r"\s*>[^<]*</div>")
# Its libxml drops such a tag, and so joins what stood on either side.
_STRAY_TAG = re.compile(r"<\?|</(?![a-z_:.])|<(?:/|!doctype|html|head|body)[^<>]*>", FLAGS)
# Its libxml writes what follows these in an attribute without escaping it.
_UNESCAPED = re.compile(r"<!--|&\{")
# It percent-decodes what looks like an encoded directive, and libxml encodes a link's braces.
_ENCODED_DIRECTIVE = re.compile(r'="%7B%7B[^"]*', FLAGS)
_IN_BRACES = re.compile(r"\s*(?:\{|%7B){2}.*(?:\}|%7D){2}", FLAGS | re.DOTALL)
# A save in its editor turns it into the brace itself.
_BRACE = re.compile(r"&(?:#0*12[35](?!\d)|#x0*7[bd](?![\da-f])|[lr]brace|[lr]cub);?", FLAGS)
# It reads the backgrounds as JSON, and writes them into a style element as they are.
_LEAVES_STYLE = re.compile(r"<|u003c|u0026|&(?:lt|amp|#)|@import", FLAGS)
# A tab whose link is not to an anchor fetches that page and runs it.
_PLAIN = r'(?:\s+(?!href)[\w-]+="[^"<>]*")*'
_LOCAL_TABS = re.compile(
    rf'>\s*<ul{_PLAIN}>(?:\s*<li{_PLAIN}>\s*<a{_PLAIN} href="#[\w-]+"{_PLAIN}>'
    rf"(?:[^<{RENDERED}]++|</?span{_PLAIN}>)*</a>\s*</li>)*\s*</ul>",
    FLAGS,
)


class Code(NamedTuple):
    kind: str  # in words: "an event handler"
    text: str  # all that decides what it does, so that an edit of it makes other code


def may_hold_code(text: str) -> bool:
    """A quick look, which rules out most texts."""
    return "<" in text or "{" in text or "&" in text or "%" in text


def code_in(text: str, *, is_block: bool = False) -> list[Code]:
    """Scripts and their like, and directives other than media, store URLs and Page Builder's own widgets.

    A page may show a block inside Page Builder's HTML type, which decodes the block's entities too.
    """
    # The admin panel's forms save CR LF.
    html = as_rendered(text.replace("\r\n", "\n"))
    found = [code for each in dict.fromkeys(_readings(html, is_block)) for code in _in_html(each)]
    found += [code for each in (html, *map(decoded, _html_types(html))) for code in _links_of_tabs(each)]
    found += _directives(_BRACE.sub(lambda brace: decoded(brace[0]), text))
    return list(dict.fromkeys(found))


def new_code(before: str, after: str, *, is_block: bool = False) -> list[Code]:
    found = code_in(after, is_block=is_block)
    known = {*code_in(before, is_block=is_block)} if found else ()
    return [each for each in found if each not in known]


def _directives(text: str) -> Iterator[Code]:
    for each in foreign_directives(text):
        is_named = each[2:].lstrip("/")[:1].isalpha()
        yield Code("a directive" if is_named else "double braces that Magento fails to render", each)


def _readings(html: str, is_block: bool) -> Iterator[str]:
    """What a browser may be sent for it."""
    for each in dict.fromkeys((html, without_invalid_characters(html))):
        yield each
        if is_block:
            yield from _once_decoded(each)
        for encoded in _html_types(each):
            yield from _once_decoded(encoded)
            if "data-content-type" in decoded(encoded).lower():
                yield from _once_decoded(decoded(encoded))  # one inside another


def _once_decoded(html: str) -> Iterator[str]:
    yield decoded(html)
    yield decoded_by_libxml(html)
    yield decoded_by_libxml(_STRAY_TAG.sub("", html))


def _html_types(html: str) -> Iterator[str]:
    """The content of each. Page Builder keeps it entity-encoded, and decodes it for the storefront."""
    for tag in LIBXML.tags(html) if "data-content-type" in html.lower() else ():
        if _is_of_type(tag, "html"):
            body = _HTML_TYPE_BODY.match(html, tag.end) if tag.name == "div" else None
            if not body:
                yield html[tag.end :]  # not as Page Builder writes it, so it may end anywhere
                return
            yield body[0]


def _in_html(html: str) -> Iterator[Code]:
    for parser in PARSERS:
        yield from _in_tags(html, parser)
    for kind, pattern in _OUTSIDE_TAGS.items():
        yield from (Code(kind, each[0]) for each in pattern.finditer(html))
    if "%" in html:
        for text in (decoded(html), decoded(_STRAY_TAG.sub("", html))):
            yield from (Code("an encoded directive", each) for each in _ENCODED_DIRECTIVE.findall(text))


def _in_tags(html: str, parser: Parser) -> Iterator[Code]:
    script_end = 0
    for tag in parser.tags(html):
        if tag.name == "script" and tag.start >= script_end:
            ending = _SCRIPT_END.search(html, tag.end)
            script_end = ending.start() if ending else len(html)
            yield Code("a script", f"{tag}{html[tag.end : script_end].partition('>')[2].strip()}")
        elif kind := _kind_of_tag(tag, html):
            yield Code(kind, str(tag))
        for name, value in tag.attributes:
            if kind := _kind_of_attribute(name, value):
                yield Code(kind, f'{name}="{value}"')


def _links_of_tabs(html: str) -> Iterator[Code]:
    """After tabs that are not as Page Builder writes them, any link may be a tab's."""
    for parser in PARSERS if "data-content-type" in html.lower() else ():
        tags = parser.tags(html)
        if any(_is_of_type(tag, "tabs") and not _LOCAL_TABS.match(html, tag.end) for tag in tags):
            links = (link for tag in tags for link in tag.values_of("href") if not link.startswith("#"))
            yield from (Code("a link that a tab may load", link) for link in links)


def _kind_of_tag(tag: Tag, html: str) -> str | None:
    if tag.name in _ACTIVE_TAGS and not _is_player(tag):
        return "a frame" if "frame" in tag.name else "an active element"
    if RENDERED in html[tag.start : tag.end]:
        return "a widget inside a tag"
    if tag.left_open:
        return "a quote that is never closed"
    # Its tag is the format of a sprintf. Spelt otherwise, it is left for the page around it to decode.
    if _is_of_type(tag, "html") and ("%" in str(tag) or _HTML_TYPE not in html[tag.start : tag.end]):
        return "an HTML type that Page Builder would misread"
    return None


def _kind_of_attribute(name: str, value: str) -> str | None:
    if name.endswith(MAY_VANISH):
        return "a store URL in place of an attribute"
    if value and _HANDLER.match(name):
        return "an event handler"
    if name not in _PROSE and ":" in value and _ACTIVE_URL.search(_IGNORED_IN_URL.sub("", value).lower()):
        return "a script URL"
    if _UNESCAPED.search(value) or (
        name == "data-background-images" and _LEAVES_STYLE.search(value.replace("\\", ""))
    ):
        return "markup in an attribute"
    if _IN_BRACES.fullmatch(value) and not foreign_directives(value):
        return "an encoded directive"
    return None


def _is_of_type(tag: Tag, content_type: str) -> bool:
    return any(each.lower() == content_type for each in tag.values_of("data-content-type"))


def _is_player(tag: Tag) -> bool:
    """The frame of Page Builder's video type."""
    sources = tag.values_of("src")
    return tag.name == "iframe" and bool(sources) and all(map(_PLAYER.fullmatch, sources))
