"""What a product save does with `media_gallery_entries`. Roles are attributes that hold a file's path."""

import re
from base64 import b64decode
from collections.abc import Collection
from contextlib import suppress

from server.demo.rest.errors import MagentoError
from server.demo.shop import ADMIN_STORE, Row, Shop, pick
from server.demo.subjects.scoped import value_in

_ROLES = ("image", "small_image", "thumbnail", "swatch_image")
_NO_IMAGE = "no_selection"
_SIGNATURES = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8", "image/gif": b"GIF8"}


def gallery_in(product: Row, store_id: int) -> list[Row]:
    return [
        entry | {"types": [role for role in _ROLES if value_in(product, store_id, role) == entry["file"]]}
        for entry in product["media_gallery_entries"]
    ]


def save_gallery(shop: Shop, product: Row, stored: list[Row], custom: Row) -> None:
    """The product holds the entries as they were sent. Only a save for all views is modelled."""
    taken = {each["file"] for other in shop.products.values() for each in other["media_gallery_entries"]}
    known = {each["id"]: each for each in stored}
    entries = [
        known[each["id"]] | each if each.get("id") in known else _new_entry(shop, each, taken)
        for each in product["media_gallery_entries"]
    ]
    gone = [each for each in stored if each["id"] not in {entry["id"] for entry in entries}]
    entries += [each | {"types": []} for each in gone if _held_by_a_view(shop, product, each)]
    values = product["_values"][ADMIN_STORE]
    for role in _ROLES:
        holder = next((each for each in reversed(entries) if role in (each.get("types") or ())), None)
        values[role] = holder["file"] if holder else _NO_IMAGE
        # Otherwise the role keeps the label of its last image.
        if holder and holder.get("label") and role != "swatch_image":
            values[f"{role}_label"] = holder["label"]
        elif not holder or f"{role}_label" in custom:
            values.pop(f"{role}_label", None)
    entries.sort(key=lambda each: each["position"])
    product["media_gallery_entries"] = [each | {"label": each.get("label") or None} for each in entries]
    product["media_gallery_entries"] = gallery_in(product, ADMIN_STORE)


def free_path(name: str, taken: Collection[str]) -> str:
    """Magento files an upload under its first two letters, and numbers a name that is taken."""
    stem, _, extension = re.sub(r"[^\w.-]+", "_", name).rpartition(".")
    folder = "/".join(f"{stem}__"[:2].replace(".", "_"))
    paths = (
        f"/{folder}/{stem}{f'_{number}' if number else ''}.{extension}" for number in range(len(taken) + 1)
    )
    return next(path for path in paths if path not in taken)


def decoded(text: str | None) -> bytes:
    with suppress(ValueError):
        return b64decode(text or "", validate=True)
    return b""


def _new_entry(shop: Shop, sent: Row, taken: set[str]) -> Row:
    if not (content := sent.get("content")):
        raise MagentoError("The image content is invalid. Verify the content and try again.")
    data = decoded(content.get("base64_encoded_data"))
    if not data.startswith(tuple(_SIGNATURES.values())):
        raise MagentoError("The image content must be valid base64 encoded data.")
    if not data.startswith(_SIGNATURES.get(content.get("type"), b"none")):
        raise MagentoError("The image MIME type is not valid or not supported.")
    taken.add(path := free_path(content["name"], taken))
    shown = pick(sent, "media_type", "label", "position", "disabled", "types", "extension_attributes")
    return {"id": shop.next_id("media"), **shown, "file": path}


def _held_by_a_view(shop: Shop, product: Row, entry: Row) -> bool:
    views = [each["id"] for each in shop.views.values() if each["website_id"] in product["_website_ids"]]
    own = (product["_values"].get(view, {}).get(role) for view in views for role in _ROLES)
    return len(views) > 1 and entry["file"] in own
