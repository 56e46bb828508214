"""The style block in which Page Builder keeps each element's CSS, under the element's `data-pb-style`."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeVar

from server.layouts import limits

ATTRIBUTE = "data-pb-style"
SIDES = ("top", "right", "bottom", "left")
EVERY_SCREEN = ""

T = TypeVar("T")
Style = dict[str, str]
Styles = dict[str, Style]  # by media query

_SELECTOR = re.compile(r"""\s*+#html-body\s++\[data-pb-style=["']?([\w-]++)["']?\]\s*+""")
_DECLARATION = re.compile(r"""(?>(?:[^;("']++|\([^()]*+\)|"[^"]*+"|'[^']*+'|[^;])+)""")
_EMPTY_QUERY = re.compile(r"@media[^{}@]*+\{\s*+\}")
_BOXES = ("margin", "padding")


class _Rule(NamedTuple):
    media: str
    selectors: list[str]
    start: int
    brace: int
    end: int


class Sheet:
    """One rule may name thousands of ids, so an id's rules are merged only when an element asks."""

    def __init__(self, blocks: Iterable[str]) -> None:
        self._rules: dict[str, list[tuple[str, Style]]] = defaultdict(list)
        self._merged: dict[str | None, Styles] = {}
        for css in blocks:
            for rule in _rules(css):
                style = declarations(css[rule.brace + 1 : rule.end - 1])
                for style_id in filter(None, set(map(_id_in, rule.selectors)) if style else ()):
                    self._rules[style_id].append((rule.media, style))

    def of(self, style_id: str | None) -> Styles:
        if style_id not in self._merged:
            rules = self._rules.get(style_id or "", ())
            limits.check_declarations(sum(len(style) for _, style in rules))
            merged = self._merged[style_id] = {}
            for media, style in rules:
                merged.setdefault(media, {}).update(style)
        return self._merged[style_id]


def declarations(css: str) -> Style:
    """With margins and paddings side by side, as the editor reads them."""
    style: Style = {}
    for each in _DECLARATION.finditer(css):
        name, colon, value = (part.strip() for part in each[0].partition(":"))
        if name in _BOXES and re.fullmatch(r"[\w.%-]++(?: [\w.%-]++){0,3}", value):
            style |= {f"{name}-{side}": part for side, part in zip(SIDES, four(value.split()), strict=True)}
        elif colon:
            style[name] = value
        limits.check_declarations(len(style))
    return style


def four(sides: list[T]) -> list[T]:
    """CSS's shorthand of one to four values, spelt out."""
    return [
        sides[index] for index in ((0, 0, 0, 0), (0, 1, 0, 1), (0, 1, 2, 1), (0, 1, 2, 3))[len(sides) - 1]
    ]


def rules_for(style_id: str, styles: Mapping[str, Style]) -> str:
    def rule(style: Style) -> str:
        body = ";".join(f"{name}:{value}" for name, value in style.items())
        return f"#html-body [{ATTRIBUTE}={style_id}]{{{body}}}"

    return "".join(
        f"{media} {{ {rule(style)} }}" if media else rule(style)
        for media, style in sorted(styles.items(), key=lambda each: bool(each[0]))
        if style
    )


def without(css: str, style_ids: Collection[str]) -> str:
    """A rule for an element that is gone makes the editor give up, and show the page as one HTML box."""
    pieces, position = [], 0
    for rule in _rules(css):
        kept = [each for each in rule.selectors if _id_in(each) not in style_ids]
        if len(kept) < len(rule.selectors):
            pieces += [css[position : rule.start], ",".join(kept)]
            position = rule.brace if kept else rule.end
    return _EMPTY_QUERY.sub("", "".join(pieces) + css[position:]) if pieces else css


def _id_in(selector: str) -> str | None:
    found = _SELECTOR.fullmatch(selector)
    return found[1] if found else None


def _rules(css: str) -> Iterator[_Rule]:
    media, start, brace, depth = EVERY_SCREEN, 0, 0, 0
    for found in re.finditer("[{}]", css):
        if found[0] == "{" and not depth and not media and css[start : found.start()].strip()[:6] == "@media":
            media, start = css[start : found.start()].strip(), found.end()
        elif found[0] == "{":
            brace, depth = brace if depth else found.start(), depth + 1
        elif not depth:
            media, start = EVERY_SCREEN, found.end()
        elif not (depth := depth - 1):
            yield _Rule(media, css[start:brace].split(","), start, brace, found.end())
            start = found.end()
