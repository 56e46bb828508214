"""Rows, columns and tabs."""

from dataclasses import replace
from fractions import Fraction

from server.layouts import values
from server.layouts.fields import Field, Kind, Place, Surroundings, Values, attribute, css, switch
from server.layouts.parts import Part, element, escaped
from server.layouts.styles import four
from server.layouts.types import shared
from server.layouts.types.shared import HIDDEN, attachment, background, look, with_background

USUAL_GRID, LARGEST_GRID = 12, 16
CONTENT = (
    *("heading", "text", "buttons", "divider", "html", "image", "video"),
    *("banner", "slider", "map", "block", "products"),
)

_ROWS = ("contained", "full-width", "full-bleed")
_COLUMNS = {
    "full-height": "stretch",
    "align-top": "flex-start",
    "align-center": "center",
    "align-bottom": "flex-end",
}
_VERTICAL = {"top": "flex-start", "center": "center", "bottom": "flex-end"}
_TAB_NUMBER = values.number(0, 99)._replace(description="the one that is open at first, counted from 0")
_GRID = values.number(2, LARGEST_GRID)


def _stack() -> dict[str, str]:
    return {"display": "flex", "flex-direction": "column"}


def _vertical_align(place: Place) -> Field:
    def read(part: Part) -> str | None:
        stored = part.style.get("justify-content")
        return next((word for word, each in _VERTICAL.items() if each == stored), stored)

    def write(part: Part, word: str) -> None:
        part.style["justify-content"] = _VERTICAL[word]

    return Field(values.choice(*_VERTICAL), place, read, write, "top")


def _row_box(row: Values) -> str:
    return "inner" if row["appearance"] == "contained" else "main"


def _row(row: Values, around: Surroundings) -> Part:
    box = with_background(element("div", _row_box(row), style=_stack()), video=True)
    box.attributes["data-parallax-speed"] = "0.5"
    if row["appearance"] == "full-width":
        box.parts = [element("div", "inner", classes="row-full-width-inner")]
    return element("div", "main", box) if row["appearance"] == "contained" else box


def _line(main_name: str) -> Part:
    line = element(
        "div", "main", classes="pagebuilder-column-line", style={"display": "flex", "width": "100%"}
    )
    line.attributes["data-content-type"], line.name = "column-line", main_name
    return line


def _columns(group: Values, around: Surroundings) -> Part:
    main = element("div", "main", classes="pagebuilder-column-group", style={"align-self": "stretch"})
    if around.lined:
        main.parts = [_line("line")]
    elif all(kind == "column" for kind, *_ in around.children):
        main.style["display"] = "flex"
    return with_background(main)


def _column(column: Values, around: Surroundings) -> Part:
    style = _stack() | {"align-self": _COLUMNS[column["appearance"]]}
    if column["width"]:
        share = Fraction(column["width"] / 100).limit_denominator(LARGEST_GRID)
        style["width"] = f"{float(share * 100):g}%"
        margin = column["margin"]
        _, right, _, left = (each or 0 for each in four(margin if isinstance(margin, list) else [margin]))
        if (left or right) and column["appearance"] == "full-height":
            style["width"] = f"calc({style['width']} - {left + right}px)"
    return with_background(element("div", "main", classes="pagebuilder-column", style=style))


def _width(part: Part) -> str | None:
    return part.style.get("width", "").removeprefix("calc(").partition("%")[0] or None


def _tabs(tabs: Values, around: Surroundings) -> Part:
    navigation = element("ul", "navigation", classes="tabs-navigation")
    navigation.attributes["role"] = "tablist"
    for _, anchor, name in around.children:
        header = element("li", "headers", classes="tab-header")
        header.attributes["role"] = "tab"
        title = f'<span class="tab-title">{escaped(name)}</span>'
        header.html = f'<a href="#{anchor}" class="tab-title">{title}</a>'
        navigation.parts.append(header)
    inside = element("div", "content", classes="tabs-content")
    return element("div", "main", navigation, inside, classes=f"tab-align-{tabs['navigation_align']}")


def _tab(tab: Values, around: Surroundings) -> Part:
    main = with_background(element("div", "main", style=_stack()))
    main.attributes["id"] = around.anchor
    return main


_BOX = {
    "min_height": css(values.PIXELS, "main", "min-height"),
    "vertical_align": _vertical_align("main"),
    **background("main"),
    **attachment("main"),
    **look(),
}

KINDS = [
    Kind(
        name="row",
        stored_as="row",
        about="A band across the page. full-width and full-bleed need a page layout of full width.",
        appearances=_ROWS,
        fields={
            **shared.appearance(*_ROWS),
            "min_height": css(values.HEIGHT, _row_box, "min-height"),
            "vertical_align": _vertical_align(_row_box),
            "parallax": switch(_row_box, "data-enable-parallax", on="1", off="0"),
            **background(_row_box),
            **attachment(_row_box),
            **shared.background_video(_row_box),
            **look(_row_box),
            **HIDDEN,
        },
        skeleton=_row,
        slot=lambda row: "main" if row["appearance"] == "full-bleed" else "inner",
        holds=("columns", "tabs", *CONTENT),
        check=shared.one_background,
        example={"padding": [40, 20], "children": [{"type": "heading", "text": "Summer sale"}]},
    ),
    Kind(
        name="columns",
        stored_as="column-group",
        about="Columns side by side, which stack on a phone. Unless given, the grid follows the widths.",
        fields={
            "grid_size": attribute(_GRID, "main line", "data-grid-size", USUAL_GRID),
            "min_height": _BOX["min_height"],
            **background("main"),
            **attachment("main"),
            **look(),
            **HIDDEN,
        },
        skeleton=_columns,
        slot=lambda group: "line main",
        holds=("column", "column_line"),
        needs_children=True,
        example={"children": [{"type": "column", "width": 25}, {"type": "column"}]},
    ),
    Kind(
        name="column_line",
        stored_as="column-line",
        about="One of several lines of columns in a group. A single line needs none.",
        fields={},
        skeleton=lambda line, around: _line("main"),
        slot=lambda line: "main",
        holds=("column",),
        needs_children=True,
        example={"children": [{"type": "column"}, {"type": "column"}]},
    ),
    Kind(
        name="column",
        stored_as="column",
        about="Widths are whole cells of the group's grid, and add up to 100. Those left out share the rest.",
        appearances=tuple(_COLUMNS),
        fields={
            **shared.appearance(*_COLUMNS),
            "width": Field(values.number(1, 100, "%", decimals=2), "main", _width),
            **_BOX,
        },
        skeleton=_column,
        slot=lambda column: "main",
        holds=("tabs", *CONTENT),
        example={"padding": 10, "children": [{"type": "text", "html": "<p>Free delivery</p>"}]},
    ),
    Kind(
        name="tabs",
        stored_as="tabs",
        about="Panels of which one shows at a time.",
        fields={
            "active_tab": attribute(_TAB_NUMBER, "main", "data-active-tab"),
            "navigation_align": css(shared.ALIGNMENT, "navigation", "text-align", "left"),
            "min_height": css(values.PIXELS, "content", "min-height", 300),
            **look(align="content", border="content headers"),
            "border_width": css(values.PIXELS, "content headers", "border-width", 1),
            **HIDDEN,
        },
        skeleton=_tabs,
        slot=lambda tabs: "content",
        holds=("tab",),
        needs_children=True,
        example={"children": [{"type": "tab", "name": "Details"}, {"type": "tab", "name": "Care"}]},
    ),
    Kind(
        name="tab",
        stored_as="tab-item",
        about="One panel.",
        fields={"name": replace(attribute(values.TEXT, "main", "data-tab-name"), required=True), **_BOX},
        skeleton=_tab,
        slot=lambda tab: "main",
        holds=("columns", *CONTENT),
        example={"name": "Care", "children": [{"type": "text", "html": "<p>Wash cold.</p>"}]},
    ),
]
