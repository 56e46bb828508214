"""Both sides of a change of HTML, as documents for sandboxed frames.

The sandbox and the console's policy stop scripts and requests. The documents are also rebuilt from an allow
list, since a hint such as `dns-prefetch` escapes both, and so that what is left out leaves a visible mark.
"""

import re
from collections.abc import Collection, Iterator
from html import escape, unescape
from html.parser import HTMLParser
from importlib.resources import files
from typing import NamedTuple

from server.changes.outcome import Outcome
from server.changes.plan import Content, Plan
from server.tools.directives import parameters, spans
from server.tools.html_tags import with_short_numbers

_STYLE = (files("server.console") / "templates" / "framed.css.txt").read_text("utf-8")
_LONGEST_DRAWN = 200_000
_MOST_PAIRS = 4
_LONGEST_LABEL = 120

_TAGS = """
    a abbr address article aside b blockquote br button caption center cite code col colgroup dd del details
    div dl dt em figcaption figure footer h1 h2 h3 h4 h5 h6 header hr i ins label li nav ol p pre q s section
    small span strike strong sub summary sup table tbody td tfoot th thead tr u ul
"""
_KEPT = {*_TAGS.split()}
_KEPT_ATTRIBUTE = re.compile(r"class|style|id|dir|align|colspan|rowspan|data-(content-type|element|pb-style)")
_MARKED = {"img": "Image", "iframe": "Frame", "video": "Video", "audio": "Audio", "script": "Script, not run"}
_MARKED |= {name: name.capitalize() for name in ("form", "input", "object", "embed", "svg", "link", "meta")}
_DIRECTIVE_NUMBER = re.compile("\0([0-9]+)\0")
_CONDITION = re.compile(r"`attribute`:`(\w*)`,`operator`:`([^`]*)`,`value`:\[?`([^`]*)`")
_OPERATORS = {"==": "is", "!=": "is not", "()": "in", "!()": "not in", "^[^]": "has", "!^[^]": "lacks"}
_IS_HTML = re.compile(r"<[a-zA-Z][^<>]*>|\{\{(?:widget|block) ")
# A backslash could spell any of the others.
_LOADS = re.compile(r"url\s*\(|image-set\s*\(|@import|[\\<]", re.IGNORECASE)


class Pair(NamedTuple):
    field: str
    before: str | None
    after: str | None
    is_cut: bool


def pairs(plan: Plan, outcome: Outcome) -> list[Pair]:
    """For each field whose HTML changes. Of a job, those of the first rows that are shown."""
    found: list[Pair] = []
    for each in _contents(plan, outcome):
        if each.before != each.after and (_IS_HTML.search(each.before) or _IS_HTML.search(each.after)):
            old, new = (_Drawing(html[:_LONGEST_DRAWN]) for html in (each.before, each.after))
            documents = (
                old.document(new.texts, "#ffd9d4") if each.before else None,
                new.document(old.texts, "#c9f2dc") if each.after else None,
            )
            found.append(
                Pair(each.field, *documents, max(map(len, (each.before, each.after))) > _LONGEST_DRAWN)
            )
        if len(found) == _MOST_PAIRS:
            break
    return found


def _contents(plan: Plan, outcome: Outcome) -> Iterator[Content]:
    yield from plan.contents
    declared = {each.field for each in plan.contents}
    changes = [(each.field, each) for each in outcome.changes or () if each.field not in declared]
    changes += [
        (f"{row.row}: {each.field}", each) for row in outcome.rows or () for each in row.changes or ()
    ]
    for field, each in changes:
        before, after = each.before or "", each.after or ""
        if isinstance(before, str) and isinstance(after, str):
            yield Content(field=field, before=before, after=after)


class _Text(str):
    """A piece that is not markup."""


class _Drawing(HTMLParser):
    def __init__(self, html: str, *, decoded: bool = False) -> None:
        super().__init__()
        self._pieces: list[str] = []
        self._directives: list[str] = []
        self._decoded, self._in_html_type = decoded, False
        self._inside: str | None = None
        # To Python's parser, an unknown `<![` is an error.
        self.feed(self._without_directives(with_short_numbers(html)).replace("<![", "<!--["))
        self.close()
        self.texts = {each.strip() for each in self._pieces if isinstance(each, _Text)}

    def document(self, others: Collection[str], tint: str) -> str:
        """Text that the other side lacks is tinted, unless there is no other side."""

        def drawn(piece: str) -> str:
            if not isinstance(piece, _Text):
                return piece
            differs = others and piece.strip() and piece.strip() not in others
            return f'<mark style="background:{tint}">{escape(piece)}</mark>' if differs else escape(piece)

        return (
            f'<!doctype html><style>{_STYLE}</style><body id="html-body">{"".join(map(drawn, self._pieces))}'
        )

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        self._inside = tag if tag in ("script", "style") else None
        self._in_html_type = given.get("data-content-type") == "html" and not self._decoded
        if tag in _KEPT:
            given["style"] = _inert(given.get("style", ""))
            kept = (
                f' {name}="{escape(v)}"' for name, v in given.items() if v and _KEPT_ATTRIBUTE.fullmatch(name)
            )
            self._pieces.append(f"<{tag}{''.join(kept)}>")
            if background := _DIRECTIVE_NUMBER.search(given.get("data-background-images", "")):
                self._mark("Background", self._directive_in(background[0]))
        elif tag in _MARKED and given.get("data-element") != "mobile_image":
            source = next((given[name] for name in ("src", "action", "href", "data") if given.get(name)), "")
            self._mark(_MARKED[tag], self._directive_in(source))

    def handle_endtag(self, tag: str) -> None:
        self._inside, self._in_html_type = None, False
        if tag in _KEPT:
            self._pieces.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if self._inside == "style":
            self._pieces.append(f"<style>{_inert(data)}</style>")
        elif self._in_html_type:
            whole = _DIRECTIVE_NUMBER.sub(lambda each: self._directives[int(each[1])], data)
            self._pieces += _Drawing(whole, decoded=True)._pieces
        elif self._inside is None:
            for index, piece in enumerate(_DIRECTIVE_NUMBER.split(data)):
                if index % 2:
                    self._mark(*_described(self._directives[int(piece)]))
                else:
                    self._pieces.append(_Text(piece))

    def _without_directives(self, html: str) -> str:
        """Their quotes would end the attribute that holds them."""
        html, pieces, position = html.replace("\0", ""), [], 0
        for start, end in spans(html):
            pieces += [html[position:start], f"\0{len(self._directives)}\0"]
            self._directives.append(html[start:end])
            position = end
        return "".join([*pieces, html[position:]])

    def _directive_in(self, value: str) -> str:
        return _DIRECTIVE_NUMBER.sub(lambda each: _described(self._directives[int(each[1])])[1], value)

    def _mark(self, what: str, detail: str) -> None:
        label = f"{what}: {detail[:_LONGEST_LABEL]}" if detail else what
        self._pieces += ['<span class="left-out">', _Text(label), "</span>"]


def _inert(css: str) -> str:
    return "".join(each for each in re.split(r"(?<=[;{}])|(?=[{}])", css) if not _LOADS.search(each))


def _described(directive: str) -> tuple[str, str]:
    given = parameters(directive)
    if "block_id" in given:
        return "Block", given["block_id"]
    if given.get("type", "").endswith("ProductsList"):
        encoded = unescape(given.get("conditions_encoded", "")).replace("^(", "<").replace("^)", ">")
        return "Products", "; ".join(
            f"{attribute} {_OPERATORS.get(operator, operator)} {value}"
            for attribute, operator, value in _CONDITION.findall(encoded)
        )
    return ("Address", given["url"]) if "url" in given else ("Directive", directive)
