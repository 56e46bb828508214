"""Images, video and maps."""

import html
from typing import Any

import orjson

from server.layouts import values
from server.layouts.fields import Field, Kind, Surroundings, Values, attribute, content, css, switch
from server.layouts.parts import Part, element, escaped, unescaped
from server.layouts.types import shared
from server.layouts.types.shared import HIDDEN, look
from server.layouts.types.words import plain

_PICTURES = "desktop_image mobile_image"
_ADDRESS = ("name", "address", "city", "state", "zipcode", "country", "phone", "comment")
_DEGREES = {"latitude": values.number(-85, 85, decimals=7), "longitude": values.number(-180, 180, decimals=7)}
_MOST_LOCATIONS = 200


def _image(image: Values, around: Surroundings) -> Part:
    def picture(name: str, shown: str, path: str) -> Part:
        made = element("img", name, classes=shown, style={"max-width": "100%", "height": "auto"})
        made.attributes |= {"src": shared.media_directive(path), "alt": "", "title": ""}
        return made

    parts = []
    if image["image"]:
        parts = [
            picture("desktop_image", "pagebuilder-mobile-hidden", image["image"]),
            picture("mobile_image", "pagebuilder-mobile-only", image["mobile_image"] or image["image"]),
        ]
    caption = [element("figcaption", "caption")] if image["caption"] else []
    parts = [shared.linked(image, *parts)] if image["link"] else parts
    return element("figure", "main", *parts, *caption, style={"border-style": "none"})


def _source(part: Part) -> str | None:
    return html.unescape(part.attributes.get("src", "")) or None


def _video(video: Values, around: Surroundings) -> Part:
    wrapper = element("div", "wrapper", classes="pagebuilder-video-wrapper")
    if video["border_color"]:
        wrapper.style["background-color"] = video["border_color"]
    if video["url"]:
        player = _player(video["url"], autoplay=video["autoplay"])
        wrapper.parts = [element("div", "", player, classes="pagebuilder-video-container")]
    return element("div", "main", element("div", "inner", wrapper, classes="pagebuilder-video-inner"))


def _player(url: str, *, autoplay: bool) -> Part:
    is_file = values.is_video_file(url)
    if not is_file and "//player.vimeo" in url:
        url += "?title=0&byline=0&portrait=0" + "&autoplay=1&autopause=0&muted=1" * autoplay
    elif not is_file and autoplay:
        url += f"{'&' if '?' in url else '?'}autoplay=1&mute=1"
    player = element("video" if is_file else "iframe", "video")
    player.attributes |= {"frameborder": "0", "controls" if is_file else "allowfullscreen": ""}
    player.attributes["src"] = html.escape(url)
    player.attributes |= dict.fromkeys(("autoplay", "muted", "playsinline") if autoplay else (), "true")
    return player


def _locations(given: Any) -> list[dict[str, Any]]:
    if not isinstance(given, list) or len(given) > _MOST_LOCATIONS:
        raise ValueError
    return [_location(each) for each in given]


def _location(given: Any) -> dict[str, Any]:
    if not isinstance(given, dict) or not given.get("name") or given.keys() - {*_ADDRESS, *_DEGREES}:
        raise ValueError
    position = {key: form.clean(given.get(key)) for key, form in _DEGREES.items()}
    return {key: values.TEXT.clean(given[key]) for key in _ADDRESS if given.get(key)} | position


def _read_locations(part: Part) -> Any:
    return [
        {key: each.get(key) for key in _ADDRESS} | {"name": each["location_name"], **each["position"]}
        for each in orjson.loads(unescaped(part.attributes.get("data-locations") or "[]"))
    ]


def _write_locations(part: Part, locations: list[dict[str, Any]]) -> None:
    markers = [
        {"position": {key: each[key] for key in _DEGREES}, "location_name": each["name"]}
        | {key: each.get(key, "") for key in _ADDRESS[1:]}
        | {"record_id": index}
        for index, each in enumerate(locations)
    ]
    part.attributes["data-locations"] = escaped(orjson.dumps(markers).decode())


_LOCATIONS = values.Form(
    f"up to {_MOST_LOCATIONS} of {{name, latitude, longitude}}, each with any of {', '.join(_ADDRESS[1:])}",
    _locations,
)

KINDS = [
    Kind(
        name="image",
        stored_as="image",
        about="A picture from the media folder.",
        appearances=("full-width",),
        fields={
            "image": Field(values.IMAGE, "desktop_image", _source, required=True),
            "mobile_image": Field(values.IMAGE, "mobile_image", _source).only_if(
                "another picture than `image`", lambda image: image["mobile_image"] != image["image"]
            ),
            "alt": attribute(values.TEXT, _PICTURES, "alt"),
            "title": attribute(values.TEXT, f"{_PICTURES} link", "title"),
            "caption": content(values.TEXT, "caption"),
            **shared.link(),
            **look(border=_PICTURES),
            **HIDDEN,
        },
        skeleton=_image,
        example={"image": "wysiwyg/sale/hero.jpg", "alt": "Two runners on a beach"},
    ),
    Kind(
        name="video",
        stored_as="video",
        about="A video player.",
        fields={
            "url": Field(values.VIDEO, "video", _source, required=True),
            "autoplay": Field(
                values.FLAG, "video", lambda part: part.attributes.get("autoplay") == "true", default=False
            ),
            "max_width": css(values.PIXELS, "inner", "max-width"),
            **look(border="wrapper", padding="wrapper"),
            **HIDDEN,
        },
        skeleton=_video,
        example={"url": "https://shop.example/media/sale.mp4", "max_width": 640},
    ),
    Kind(
        name="map",
        stored_as="map",
        about="A Google map. It shows only if the store has a Google Maps key.",
        fields={
            "locations": Field(_LOCATIONS, "main", _read_locations, _write_locations, required=True),
            "height": css(values.PIXELS, "main", "height", 300),
            "show_controls": switch("main", "data-show-controls", default=True),
            **look(),
            **HIDDEN,
        },
        skeleton=plain,
        example={"locations": [{"name": "Our shop", "latitude": 52.37, "longitude": 4.89}]},
    ),
]
