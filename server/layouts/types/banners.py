"""Banners, and sliders, whose slides are banners in all but name."""

import re
from functools import partial

from server.layouts import values
from server.layouts.fields import Field, Kind, Surroundings, Values, attribute, content, css, switch
from server.layouts.parts import Part, element, unescaped
from server.layouts.types import shared
from server.layouts.types.shared import HIDDEN, Fields, look

_APPEARANCES = ("poster", "collage-left", "collage-centered", "collage-right")
_LINK_IN_TEXT = re.compile(r"<a[\s>]|\{\{widget", re.IGNORECASE)


def _is_poster(banner: Values) -> bool:
    return bool(banner["appearance"] == "poster")


def _box(banner: Values) -> str:
    return "overlay" if _is_poster(banner) else "wrapper"


def _slide_boxes(slide: Values) -> str:
    return {"poster": "wrapper overlay", "collage-left": "wrapper main"}.get(slide["appearance"], "wrapper")


def _when(shown: object, on_hover: bool) -> str:
    return "never" if not shown else "hover" if on_hover else "always"


def _banner(kind: str, banner: Values, around: Surroundings) -> Part:
    shape = "poster" if _is_poster(banner) else "collage"
    button = _when(banner["button_text"], banner["button_on_hover"])
    tint = _when(banner["overlay_color"], banner["overlay_on_hover"])
    inside = element("div", "", element("div", "content"), classes=f"pagebuilder-{shape}-content")
    if button != "never":
        inside.parts.append(_button(kind, shown=button == "always"))
    classes = "pagebuilder-overlay" + " pagebuilder-poster-overlay" * _is_poster(banner)
    overlay = element("div", "overlay", inside, classes=classes)
    overlay.attributes["data-overlay-color"] = banner["overlay_color"] or ""
    overlay.style["background-color"] = banner["overlay_color"] if tint == "always" else "transparent"
    if kind == "banner" and _is_poster(banner):
        radius = (banner["border_radius"] or 0) - (banner["border_width"] or 0)
        overlay.style["border-radius"] = f"{max(radius, 0)}px"
    wrapper = element("div", "wrapper", overlay, classes=f"pagebuilder-{kind}-wrapper")
    main = element("div", "main", shared.linked(banner, shared.with_background(wrapper, video=True)))
    main.attributes |= {"data-show-button": button, "data-show-overlay": tint}
    return main


def _button(kind: str, *, shown: bool) -> Part:
    style = {"opacity": "1", "visibility": "visible"} if shown else {"opacity": "0", "visibility": "hidden"}
    button = element("button", "button", classes=f"pagebuilder-{kind}-button", style=style)
    button.attributes["type"] = "button"
    return button


def _on_hover(name: str) -> Field:
    return Field(values.FLAG, "main", lambda part: part.attributes.get(name) == "hover", default=False)


def _overlay_color(part: Part) -> str | None:
    """The editor remembers a colour that is switched off, and says so on the outermost element."""
    is_off = part.attributes.get("data-show-overlay") == "never"
    found = None if is_off else re.search(r'data-overlay-color="([^"]+)"', part.html)
    return unescaped(found[1]) if found else None


def _check(banner: Values) -> str | None:
    if banner["link"] and _LINK_IN_TEXT.search(banner["html"] or ""):
        return "is a link as a whole, so its `html` cannot hold a link or a widget"
    return shared.one_background(banner)


def _doubt(banner: Values) -> str | None:
    return "has a button but no `link`" if banner["button_text"] and not banner["link"] else None


_FIELDS: Fields = {
    **shared.appearance(*_APPEARANCES),
    "html": content(values.RICH_TEXT, "content", load=str, dump=str),
    **shared.link(),
    "button_text": content(values.TEXT, "button"),
    "button_style": shared.button_style("button").only_with("button_text"),
    "button_on_hover": _on_hover("data-show-button").only_with("button_text"),
    "overlay_color": Field(values.COLOR, "main", _overlay_color),
    "overlay_on_hover": _on_hover("data-show-overlay").only_with("overlay_color"),
    **shared.background("wrapper"),
    **shared.background_video("wrapper"),
    **look("wrapper", padding=_box, margin="main", classes="main"),
}


def playback() -> Fields:
    return {
        "autoplay": switch("main", "data-autoplay"),
        "autoplay_speed": attribute(values.number(1, 600_000, "ms"), "main", "data-autoplay-speed", 4000),
        "infinite_loop": switch("main", "data-infinite-loop"),
        "show_arrows": switch("main", "data-show-arrows"),
        "show_dots": switch("main", "data-show-dots", default=True),
    }


KINDS = [
    Kind(
        name="banner",
        stored_as="banner",
        about="A message and a button over a picture. The button leads to the banner's `link`.",
        appearances=_APPEARANCES,
        fields={
            **_FIELDS,
            "min_height": css(values.HEIGHT, _box, "min-height", 300),
            **shared.attachment("wrapper"),
            **HIDDEN,
        },
        skeleton=partial(_banner, "banner"),
        check=_check,
        doubt=_doubt,
        example={
            "html": "<h2>Summer sale</h2>",
            "background_image": "wysiwyg/sale/hero.jpg",
            "overlay_color": "rgba(255,255,255,0.6)",
            "button_text": "Shop now",
            "link": "/sale.html",
        },
    ),
    Kind(
        name="slider",
        stored_as="slider",
        about="Slides that take turns.",
        fields={
            "min_height": css(values.HEIGHT, "main", "min-height", 300),
            **playback(),
            "fade": switch("main", "data-fade"),
            **look(),
            **HIDDEN,
        },
        skeleton=lambda slider, around: element("div", "main", classes="pagebuilder-slider"),
        slot=lambda slider: "main",
        holds=("slide",),
        needs_children=True,
        example={"autoplay": True, "children": [{"type": "slide", "html": "<h2>New in</h2>"}]},
    ),
    Kind(
        name="slide",
        stored_as="slide",
        about="One slide, made like a banner.",
        appearances=_APPEARANCES,
        fields={
            "name": attribute(values.TEXT, "main", "data-slide-name"),
            **_FIELDS,
            "min_height": css(values.HEIGHT, _slide_boxes, "min-height", 300),
        },
        skeleton=partial(_banner, "slide"),
        check=_check,
        doubt=_doubt,
        example={"html": "<h2>New in</h2>", "background_color": "#f4efe6"},
    ),
]
