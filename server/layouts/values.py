"""What a field may hold. Each check returns the one spelling that a tree shows, or raises ValueError.

They also read what is stored, so whatever a tree shows can be written.
"""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from server.layouts.elements import tags_in, why_unbalanced
from server.layouts.parts import storable
from server.layouts.styles import four

LINKED = ("page_id", "product_id", "category_id")

# The editor's minifier saves these colours by name, since that is shorter.
_NAMES = """
azure=f0ffff beige=f5f5dc bisque=ffe4c4 black=000000 blue=0000ff brown=a52a2a coral=ff7f50 cyan=00ffff
gold=ffd700 gray=808080 green=008000 grey=808080 indigo=4b0082 ivory=fffff0 khaki=f0e68c lime=00ff00
linen=faf0e6 maroon=800000 navy=000080 olive=808000 orange=ffa500 orchid=da70d6 peru=cd853f pink=ffc0cb
plum=dda0dd purple=800080 red=ff0000 salmon=fa8072 sienna=a0522d silver=c0c0c0 snow=fffafa tan=d2b48c
teal=008080 tomato=ff6347 violet=ee82ee wheat=f5deb3 white=ffffff yellow=ffff00
"""
_NAMED_COLORS = dict(each.split("=") for each in _NAMES.split())
_RGB = re.compile(r"rgba?\((\d{1,3}),(\d{1,3}),(\d{1,3})(?:,(1|0|[01]?\.\d{1,6}))?\)")
_NUMBER = re.compile(r"-?(?:\d{1,10}(?:\.\d{1,15})?|\.\d{1,15})")
_URL_CHARACTER = r"(?!%7B%7B)[^\s\"<>{}\\\x00-\x1f]"
_URL = re.compile(rf"(?:https?://|mailto:|tel:|(?![^/?#]*:))(?:{_URL_CHARACTER})+", re.IGNORECASE)
_STORE_URL = re.compile(r"""\{\{store ((?:direct_)?url)=(['"]?)([\w./#?=-]*+)\2\}\}""")
_MEDIA = re.compile(r"""\{\{media url=("|'|)(.*)\1\}\}""")
_YOUTUBE = re.compile(
    r"https?://(?:www\.|m\.)?(?:youtu\.be/|(youtube(?:-nocookie)?)\.com/(?:embed/|v/|watch\?(?:[^&]*+&)*?v=))"
    r"([\w-]{11})(?![\w-])"
)
_VIMEO = re.compile(r"https?://(?:www\.|player\.)?vimeo\.com/(?:video/)?(\d++)(?:$|[/?])")
_PLAYER_OPTION = re.compile(r"[?&]((?:rel|controls|loop|playlist|start|end)=[\w-]++)")
_VIDEO_FILE = re.compile(r"https?://[^?#]+\.(?:mp4|webm|ogv)(?:\?.*)?")


class Form(NamedTuple):
    description: str
    clean: Callable[[Any], Any]


def choice(*options: str) -> Form:
    def clean(value: Any) -> str:
        _required(value in options)
        return str(value)

    return Form(" | ".join(options), clean)


def number(least: float, most: float, unit: str = "", *, decimals: int = 0) -> Form:
    def clean(value: Any) -> float:
        written = _required(_NUMBER.fullmatch(str(value).removesuffix(unit)))[0]
        amount = round(float(written), decimals)
        _required(least <= amount <= most and (decimals or amount == float(written)))
        return int(amount) if amount.is_integer() else amount

    return Form(f"{unit or 'a number'} from {least} to {most}", clean)


def matching(description: str, pattern: str) -> Form:
    return Form(description, lambda value: _required(re.fullmatch(pattern, _text(value)))[0])


def _required(found: Any) -> Any:
    if not found:
        raise ValueError
    return found


def _text(value: Any) -> str:
    _required(isinstance(value, str))
    return str(value)


def _flag(value: Any) -> bool:
    _required(isinstance(value, bool))
    return bool(value)


def _rich_text(value: Any) -> str:
    if why := why_unbalanced(_text(value)):
        raise ValueError(why)
    if any(tag.name == "style" or "data-content-type" in tag.attributes for tag in tags_in(value)):
        raise ValueError("the editor cannot keep a <style> or its own elements here, so use an html node")
    return storable(value)


def _color(value: Any) -> str:
    text = _text(value).lower().replace(" ", "")
    if rgb := _RGB.fullmatch(text):
        channels, alpha = [int(each) for each in rgb.groups()[:3]], round(float(rgb[4] or 1), 2)
        _required(max(channels) < 256 and alpha <= 1)
        if alpha == 1:
            return f"#{bytes(channels).hex()}"
        return f"rgba({','.join(map(str, channels))},{alpha:g})" if alpha else "transparent"
    if re.fullmatch("#[0-9a-f]{3}", text):
        return "#" + "".join(digit * 2 for digit in text[1:])
    if text in _NAMED_COLORS:
        return f"#{_NAMED_COLORS[text]}"
    return str(_required(re.fullmatch("#[0-9a-f]{6}|transparent", text))[0])


def _height(value: Any) -> Any:
    return value if re.fullmatch(r"[1-9]\d{0,2}vh", str(value)) else PIXELS.clean(value)


def _box(least: int) -> Form:
    side = number(least, 999, "px")

    def clean(value: Any) -> Any:
        given = value.split() if isinstance(value, str) else value if isinstance(value, list) else [value]
        _required(1 <= len(given) <= 4)
        sides = [None if each is None else side.clean(each) for each in four(given)]
        return sides[0] if len(set(sides)) == 1 else sides

    listed = "[top, right, bottom, left] in which null leaves a side to the theme"
    return Form(f"{side.description}, or {listed}", clean)


def _image(value: Any) -> str:
    """A directive's parameters are URL-decoded and end at a space, so a path has neither `%` nor spaces."""
    path = found[2] if (found := _MEDIA.fullmatch(_text(value))) else value
    _required(re.fullmatch(r"(?!/)[\w./-]{1,500}\.[A-Za-z]{3,4}", path) and ".." not in path)
    return str(path)


def _link(value: Any) -> Any:
    if isinstance(value, dict):
        _required(len(value) == 1 and next(iter(value)) in LINKED)
        return {key: ID.clean(each) for key, each in value.items()}
    if found := _STORE_URL.fullmatch(_text(value)):
        return f"{{{{store {found[1]}='{found[3]}'}}}}"
    return _required(_URL.fullmatch(value))[0]


def _video(value: Any) -> str:
    url = str(_required(len(_text(value)) < 2000 and _URL.fullmatch(value))[0])
    if found := _YOUTUBE.match(url):
        options = "&".join(_PLAYER_OPTION.findall(url))
        return f"https://www.{found[1] or 'youtube'}.com/embed/{found[2]}{'?' * bool(options)}{options}"
    if found := _VIMEO.match(url):
        return f"https://player.vimeo.com/video/{found[1]}"
    return str(_required(_VIDEO_FILE.fullmatch(url))[0])


def is_video_file(url: str) -> bool:
    return not (_YOUTUBE.match(url) or _VIMEO.match(url))


TEXT = Form("plain text", _text)
CODE = Form("any HTML", _text)
RICH_TEXT = Form("HTML: paragraphs, lists, links, tables", _rich_text)
FLAG = Form("true | false", _flag)
ID = number(1, 2**32 - 1)._replace(description="an id")
PIXELS = number(0, 9999, "px")
HEIGHT = Form('px, or a share of the screen such as "60vh"', _height)
MARGIN, PADDING = _box(-999), _box(0)
COLOR = Form('"#rrggbb" or "rgba(0,0,0,0.5)"', _color)
CLASSES = matching("CSS classes, with spaces between", r"[A-Za-z0-9_/:.\[\]@()! -]*")
IMAGE = Form('a path in the media folder (a URL after "/media/"), such as "wysiwyg/hero.jpg"', _image)
LINK = Form('a URL, or {"page_id": 5}, {"product_id": 5} or {"category_id": 5}', _link)
VIDEO = Form("the URL of a YouTube or Vimeo video, or of an mp4, webm or ogv file", _video)
