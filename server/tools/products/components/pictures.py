"""Tells a whole JPEG, PNG or GIF by its structure. No pixel of an untrusted file is decoded."""

import struct
import zlib
from typing import NamedTuple

from server.errors import ToolError

_MOST_MEGAPIXELS = 50  # PHP needs about 5 MB for each, to resize it
_JPEG_FRAMES = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MOST_JPEG_SEGMENTS = 1000


class Picture(NamedTuple):
    media_type: str
    extension: str
    width: int
    height: int


def picture_in(content: bytes) -> Picture:
    try:
        picture = _png(content) or _gif(content) or _jpeg(content)
    except struct.error:
        picture = None
    if not (picture and picture.width and picture.height):
        raise ToolError(
            "That is not a whole JPEG, PNG or GIF. Convert it to one, or check that it was not cut off."
        )
    if picture.width * picture.height > _MOST_MEGAPIXELS * 1_000_000:
        raise ToolError(f"The image has more than {_MOST_MEGAPIXELS} megapixels. Scale it down.")
    return picture


def _png(content: bytes) -> Picture | None:
    if not content.startswith(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"):
        return None
    start, has_pixels = 8, False
    while True:
        length, kind = struct.unpack_from(">I4s", content, start)
        end = start + 8 + length
        if struct.unpack_from(">I", content, end)[0] != zlib.crc32(content[start + 4 : end]):
            return None
        if kind == b"IEND":
            return (
                Picture("image/png", ".png", *struct.unpack_from(">II", content, 16)) if has_pixels else None
            )
        start, has_pixels = end + 4, has_pixels or kind == b"IDAT"


def _gif(content: bytes) -> Picture | None:
    if not (content.startswith((b"GIF87a", b"GIF89a")) and content.rstrip(b"\0").endswith(b"\0;")):
        return None
    width, height, flags = struct.unpack_from("<HHB", content, 6)
    palette = 3 << ((flags & 7) + 1) if flags & 0x80 else 0
    first_block = content[13 + palette : 14 + palette]
    return Picture("image/gif", ".gif", width, height) if first_block in (b"!", b",") else None


def _jpeg(content: bytes) -> Picture | None:
    if not content.startswith(b"\xff\xd8"):
        return None
    start = 2
    for _ in range(_MOST_JPEG_SEGMENTS):
        lead, marker, length = struct.unpack_from(">BBH", content, start)
        if lead != 0xFF:
            break
        if marker in _JPEG_FRAMES:
            height, width = struct.unpack_from(">HH", content, start + 5)
            # Phones append more after the end marker, so it need not be last.
            scan = content.find(b"\xff\xda", start)
            whole = scan > 0 and content.find(b"\xff\xd9", scan) > 0
            return Picture("image/jpeg", ".jpg", width, height) if whole else None
        start += 1 if marker == 0xFF else 2 + length
    return None
