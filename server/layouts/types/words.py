"""Headings, text, buttons, dividers and HTML."""

import html

from server.layouts import values
from server.layouts.fields import Field, Kind, Surroundings, Values, content, css, switch
from server.layouts.parts import Part, element, storable
from server.layouts.types import shared
from server.layouts.types.shared import HIDDEN, look


def plain(node: Values, around: Surroundings) -> Part:
    return element("div", "main")


def _buttons(buttons: Values, around: Surroundings) -> Part:
    stacked = buttons["appearance"] == "stacked"
    return element("div", "main", style={"display": "flex", "flex-direction": "column"} if stacked else {})


def _button(button: Values, around: Surroundings) -> Part:
    link = shared.linked(button, element("span", "link_text"))
    return element("div", "main", link, style={"display": "inline-block"})


def _divider(divider: Values, around: Surroundings) -> Part:
    return element("div", "main", element("hr", "line", style={"display": "inline-block"}))


def _as_text(code: str) -> str:
    """The storefront runs its directives first, and unescapes it afterwards."""
    return storable(html.escape(code, quote=False))


KINDS = [
    Kind(
        name="heading",
        stored_as="heading",
        about="A heading.",
        fields={
            "text": content(values.TEXT, "main", required=True),
            "level": Field(values.number(1, 6), "main", lambda part: part.tag[1:], default=2),
            **look(),
            **HIDDEN,
        },
        skeleton=lambda heading, around: element(f"h{heading['level']}", "main"),
        example={"text": "Summer sale", "level": 1, "align": "center"},
    ),
    Kind(
        name="text",
        stored_as="text",
        about="Formatted text, which the merchant edits as in a word processor.",
        fields={
            "html": content(values.RICH_TEXT, "main", load=str, dump=str, required=True),
            **look(),
            **HIDDEN,
        },
        skeleton=plain,
        example={"html": "<p>Up to <strong>40% off</strong> until Sunday.</p>"},
    ),
    Kind(
        name="buttons",
        stored_as="buttons",
        about="A set of buttons.",
        appearances=("inline", "stacked"),
        fields={
            **shared.appearance("inline", "stacked"),
            "same_width": switch("main", "data-same-width"),
            **look(),
            **HIDDEN,
        },
        skeleton=_buttons,
        slot=lambda buttons: "main",
        holds=("button",),
        needs_children=True,
        example={"align": "center", "children": [{"type": "button", "text": "Shop", "link": "/sale.html"}]},
    ),
    Kind(
        name="button",
        stored_as="button-item",
        about="One button.",
        fields={
            "text": content(values.TEXT, "link_text", required=True),
            "style": shared.button_style("link"),
            **shared.link(),
            **look("link", classes="main"),
            "align": css(shared.ALIGNMENT, "link", "text-align", "center"),
            "border_width": css(values.number(0, 10, "px"), "link", "border-width"),
            "border_radius": css(values.number(0, 50, "px"), "link", "border-radius"),
            **HIDDEN,
        },
        skeleton=_button,
        example={"text": "Shop now", "link": {"category_id": 3}},
    ),
    Kind(
        name="divider",
        stored_as="divider",
        about="A horizontal line.",
        fields={
            "color": css(values.COLOR, "line", "border-color", "#cecece"),
            "thickness": css(values.PIXELS, "line", "border-width", 1),
            "width": css(
                values.matching('such as "50%" or "200px"', r"\d{1,4}(%|px)"), "line", "width", "100%"
            ),
            **look(),
            **HIDDEN,
        },
        skeleton=_divider,
        example={"width": "50%", "align": "center"},
    ),
    Kind(
        name="html",
        stored_as="html",
        about="HTML that the merchant edits as code. Content that was not made in Page Builder reads as one.",
        fields={
            "html": content(values.CODE, "main", load=html.unescape, dump=_as_text, required=True),
            **look(),
            **HIDDEN,
        },
        skeleton=plain,
        example={"html": '<p class="note">Prices include VAT.</p>'},
    ),
]
