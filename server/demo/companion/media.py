"""The media gallery. It keeps each file's size and digest, not its bytes, and decodes no pixels."""

import hashlib
import re
from base64 import b64decode
from collections.abc import Iterator

from server.demo.companion.table_search import search_table
from server.demo.rest.criteria import CRITERIA
from server.demo.rest.errors import MagentoError, no_such_entity
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, pick, visible

_GALLERY = "Magento_Cms::media_gallery"
_ROOTS = ("wysiwyg", "catalog/category")
_SEGMENT = re.compile(r"[^.\x00-\x1f\x7f\\][^\x00-\x1f\x7f\\]{0,254}")
_NEW_PATH = re.compile(r"(\w[\w-]{0,89}/){1,10}\w[\w-]{0,89}\.[a-z]+", re.ASCII)
_TYPES = {"jpg": "image/jpeg", "jpeg": "image/jpeg", "png": "image/png", "gif": "image/gif"}
_SIGNATURES = {"image/jpeg": b"\xff\xd8\xff", "image/png": b"\x89PNG\r\n\x1a\n", "image/gif": b"GIF8"}
_MOST_MEGABYTES = 4
_MOST_USES = 20
# path, size, the CMS page that shows it
_FILES = (
    ("wysiwyg/home/hero-ridge.jpg", 284_113, "home"),
    ("wysiwyg/home/winter-sale.png", 96_420, None),
    ("wysiwyg/workshop.jpg", 171_902, "about-us"),
)


def add_to(shop: Shop) -> None:
    shop.companion["media_assets"] = {}
    for path, size, page in _FILES:
        asset = _add(shop, path, size, hashlib.sha256(path.encode()).hexdigest())
        asset["_uses"] = [{"kind": "CMS page", "name": page, "field": "content"}] if page else []


@route("GET", "storehand/media-assets", _GALLERY)
def search_assets(call: Call) -> Row:
    for group in call.arg("searchCriteria", CRITERIA).get("filter_groups") or ():
        for condition in group["filters"]:
            if condition["field"] == "folder":
                _check(condition["value"])
    assets = [asset for _, asset in sorted(call.shop.companion["media_assets"].items())]
    found = search_table(call, assets, "path folder", lambda each: pick(each, "path", "size", "modified_at"))
    return found | {"complete": True}


@route("GET", "storehand/media-asset", _GALLERY)
def get_asset(call: Call) -> Row:
    path = _image_path(call)
    if path not in call.shop.companion["media_assets"]:
        raise no_such_entity("path", path)
    return visible(call.shop.companion["media_assets"][path])


@route("GET", "storehand/media-asset/uses", _GALLERY)
def get_uses(call: Call) -> list[Row]:
    return list(_uses(call.shop, _image_path(call)))[:_MOST_USES]


@route("POST", "storehand/media-asset", _GALLERY)
def upload_asset(call: Call) -> Row:
    path = _image_path(call)
    if not _NEW_PATH.fullmatch(path):
        raise MagentoError(
            "A new name has up to 90 letters, digits, dashes and underscores, at most 10 folders deep."
        )
    if path in call.shop.companion["media_assets"]:
        raise MagentoError("%1 already exists, and nothing is overwritten.", path)
    content = _decoded(path, call.arg("mimeType", str), call.arg("content", str))
    return visible(_add(call.shop, path, len(content), hashlib.sha256(content).hexdigest()))


@route("DELETE", "storehand/media-asset", _GALLERY)
def delete_asset(call: Call) -> bool:
    path = get_asset(call)["path"]
    if uses := get_uses(call):
        places = ", ".join(f"{each['kind']} {each['name']} ({each['field']})" for each in uses)
        raise MagentoError("%1 is in use: %2.", path, places)
    del call.shop.companion["media_assets"][path]
    return True


def _add(shop: Shop, path: str, size: int, digest: str) -> Row:
    parts = path.split("/")
    asset: Row = {"path": path, "size": size, "modified_at": shop.now, "sha256": digest}
    asset["gallery_id"] = shop.next_id("media_gallery_asset")
    asset["_folder"] = ["/".join(parts[:depth]) for depth in range(1, len(parts))]
    shop.companion["media_assets"][path] = asset
    return asset


def _check(path: str) -> None:
    is_within = any(f"{path}/".startswith(f"{root}/") for root in _ROOTS)
    if not (is_within and all(map(_SEGMENT.fullmatch, path.split("/")))):
        roots = ", ".join(_ROOTS)
        raise MagentoError("That is not a plain path in the gallery, whose folders are: %1.", roots)


def _image_path(call: Call) -> str:
    path: str = call.arg("path", str)
    _check(path)
    if _type_of(path) is None:
        raise MagentoError("The name of a gallery image ends in .jpg, .jpeg, .png or .gif.")
    return path


def _type_of(path: str) -> str | None:
    return _TYPES.get(path.rpartition(".")[2].lower())


def _decoded(path: str, media_type: str, encoded: str) -> bytes:
    if _type_of(path) != media_type:
        raise MagentoError("The extension of the name does not fit the MIME type.")
    try:
        content = b64decode(encoded, validate=True)
    except ValueError:
        raise MagentoError("The content is not valid base64.") from None
    if len(content) > _MOST_MEGABYTES * 1024 * 1024:
        raise MagentoError("The file is larger than %1 MB.", _MOST_MEGABYTES)
    is_cut_off = media_type == "image/png" and b"IEND" not in content
    if is_cut_off or not content.startswith(_SIGNATURES[media_type]):
        raise MagentoError("The content is not a whole image of the type %1.", media_type)
    if b"<?php" in content.lower():
        raise MagentoError("The image has PHP code in it. Export it again without its metadata.")
    return content


def _uses(shop: Shop, path: str) -> Iterator[Row]:
    yield from shop.companion["media_assets"].get(path, {}).get("_uses", ())
    for kind, table, name in (("category", shop.categories, "id"), ("product", shop.products, "sku")):
        for entity in table.values():
            values = (pair for in_view in entity["_values"].values() for pair in in_view.items())
            for code in dict.fromkeys(code for code, value in values if path in str(value)):
                yield {"kind": kind, "name": str(entity[name]), "field": code}
