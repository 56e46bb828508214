"""The fields that many content types have."""

import html
import re
from typing import Any

from server.layouts import values
from server.layouts.fields import Field, Place, Values, attribute, css
from server.layouts.parts import Part, element, escaped, unescaped
from server.layouts.styles import SIDES, four
from server.layouts.values import FLAG, choice

Fields = dict[str, Field]

ALIGNMENT = choice("left", "center", "right")
_BORDERS = choice("none", "solid", "dashed", "dotted", "double", "groove", "ridge", "inset", "outset")
_POSITIONS = choice(*(f"{x} {y}" for y in ("top", "center", "bottom") for x in ("left", "center", "right")))
_OWN_CLASS = re.compile(r"pagebuilder-(column(-group|-line)?|slider)|tab-align-\w*")
_BUTTON_STYLE = re.compile(r"\s*pagebuilder-button-(\w+)")
_LINK_WIDGETS = {
    "page_id": r"type='Magento\Cms\Block\Widget\Page\Link' page_id='{}'",
    "product_id": r"type='Magento\Catalog\Block\Product\Widget\Link' id_path='product/{}'",
    "category_id": r"type='Magento\Catalog\Block\Category\Widget\Link' id_path='category/{}'",
}
_LINK_TEMPLATE = "Magento_PageBuilder::widget/link_href.phtml"
_LINK_NAMES = {"page": "CMS Page", "product": "Catalog Product", "category": "Catalog Category"}
_LINKED_ID = re.compile(r"""(?:page_id=['"]|id_path=['"]\w+/)(\d+)""")
_BACKGROUNDS = "data-background-images"
_BACKGROUND = re.compile(r'"(desktop_image|mobile_image)":"(\{\{[^{}]*+\}\}|[^"]*+)"')


def look(
    place: Place = "main",
    *,
    align: Place | None = None,
    border: Place | None = None,
    padding: Place | None = None,
    margin: Place | None = None,
    classes: Place | None = None,
) -> Fields:
    """The editor's "Advanced" section. Each setting is kept on `place`, unless another is named."""
    return {
        "align": css(ALIGNMENT, align or place, "text-align"),
        "margin": _box(values.MARGIN, margin or place, "margin"),
        "padding": _box(values.PADDING, padding or place, "padding"),
        "border": css(_BORDERS, border or place, "border-style"),
        "border_color": css(values.COLOR, border or place, "border-color"),
        "border_width": css(values.PIXELS, border or place, "border-width"),
        "border_radius": css(values.PIXELS, border or place, "border-radius"),
        "classes": Field(values.CLASSES, classes or place, _classes, _add_classes),
    }


def _hide(part: Part, hidden: bool) -> None:
    if hidden:
        part.style["display"] = "none"


HIDDEN = {"hidden": Field(FLAG, "main", lambda part: part.style.get("display") == "none", _hide, False)}


def background(place: Place) -> Fields:
    return {
        "background_color": css(values.COLOR, place, "background-color"),
        "background_image": _background_image(place, "desktop_image"),
        "background_mobile_image": _background_image(place, "mobile_image"),
        "background_size": css(choice("cover", "contain", "auto"), place, "background-size", "cover"),
        "background_position": css(_POSITIONS, place, "background-position", "left top"),
        "background_repeat": css(choice("no-repeat", "repeat"), place, "background-repeat", "no-repeat"),
    }


def attachment(place: Place) -> Fields:
    return {"background_attachment": css(choice("scroll", "fixed"), place, "background-attachment", "scroll")}


def background_video(place: Place) -> Fields:
    def read(part: Part) -> str | None:
        source = html.unescape(part.attributes.get("data-video-src", ""))
        shown = part.attributes.get("data-background-type") == "video"
        return re.sub("^(mp4|webm|ogv):", "", source) if shown else None

    def write(part: Part, url: str) -> None:
        player = f"{url.partition('?')[0].rpartition('.')[2]}:" if values.is_video_file(url) else ""
        part.attributes |= {"data-background-type": "video", "data-video-src": html.escape(player + url)}

    return {"background_video": Field(values.VIDEO, place, read, write)}


def one_background(node: Values) -> str | None:
    if node["background_video"] and (node["background_image"] or node["background_mobile_image"]):
        return "has a background video and a background image, and the editor keeps only one"
    return None


def with_background(part: Part, *, video: bool = False) -> Part:
    part.attributes[_BACKGROUNDS] = "{}"
    if video:
        part.attributes |= {"data-background-type": "image", "data-video-fallback-src": ""}
        part.attributes |= {
            f"data-video-{each}": "true" for each in ("loop", "play-only-visible", "lazy-load")
        }
    return part


def link(place: Place = "link") -> Fields:
    def open_anew(part: Part, new_tab: bool) -> None:
        part.attributes["target"] = "_blank" if new_tab else ""

    new_tab = Field(FLAG, place, lambda part: part.attributes.get("target") == "_blank", open_anew, False)
    return {"link": Field(values.LINK, place, _link_of, _set_link), "new_tab": new_tab.only_with("link")}


def linked(node: Values, *parts: Part) -> Part:
    """Without a link, a div stands in its place. We know both by one name, so that styles carry over."""
    made = element("a", "link", *parts) if node["link"] else element("div", "empty_link", *parts)
    made.name = "link"
    return made


def button_style(place: Place) -> Field:
    def read(part: Part) -> str | None:
        return found[1] if (found := _BUTTON_STYLE.search(part.attributes.get("class", "")[:500])) else None

    def write(part: Part, style: str) -> None:
        _add_classes(part, f"pagebuilder-button-{style}")

    return Field(choice("primary", "secondary", "link"), place, read, write, "primary")


def appearance(*names: str) -> Fields:
    return {"appearance": attribute(choice(*names), "main", "data-appearance", names[0])}


def media_directive(path: str) -> str:
    return f"{{{{media url={path}}}}}"


def _box(form: values.Form, place: Place, name: str) -> Field:
    def read(part: Part) -> Any:
        return part.style.get(name) or [part.style.get(f"{name}-{side}") for side in SIDES]

    def write(part: Part, value: Any) -> None:
        sides = zip(SIDES, four(value if isinstance(value, list) else [value]), strict=True)
        part.style |= {f"{name}-{side}": f"{each}px" for side, each in sides if each is not None}

    return Field(form, place, read, write)


def _classes(part: Part) -> str | None:
    names = unescaped(part.attributes.get("class", "")).split()
    return " ".join(each for each in names if not _OWN_CLASS.fullmatch(each)) or None


def _add_classes(part: Part, classes: str) -> None:
    part.attributes["class"] = " ".join(f"{part.attributes.get('class', '')} {escaped(classes)}".split())


def _backgrounds(part: Part) -> dict[str, str]:
    return dict(_BACKGROUND.findall(html.unescape(part.attributes.get(_BACKGROUNDS, "")).replace("\\", "")))


def _background_image(place: Place, key: str) -> Field:
    def write(part: Part, path: str) -> None:
        images = _backgrounds(part) | {key: media_directive(path)}
        pairs = ",".join(rf"\"{name}\":\"{each}\"" for name, each in images.items())
        part.attributes[_BACKGROUNDS] = html.escape(f"{{{pairs}}}")

    return Field(values.IMAGE, place, lambda part: _backgrounds(part).get(key), write)


def _link_of(part: Part) -> Any:
    href, kind = html.unescape(part.attributes.get("href", "")), part.attributes.get("data-link-type")
    if kind in _LINK_NAMES and (found := _LINKED_ID.search(href)):
        return {f"{kind}_id": found[1]}
    return href or None


def _set_link(part: Part, target: Any) -> None:
    kind = "default"
    if isinstance(target, dict):
        [(key, record_id)] = target.items()
        kind = key.removesuffix("_id")
        target = (
            f"{{{{widget {_LINK_WIDGETS[key].format(record_id)} "
            f"template='{_LINK_TEMPLATE}' type_name='{_LINK_NAMES[kind]} Link' }}}}"
        )
    part.attributes |= {"href": html.escape(target, quote=False), "data-link-type": kind}
