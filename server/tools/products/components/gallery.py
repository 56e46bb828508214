"""A product's gallery: its entries, who holds each role, and the plan that changes them."""

from collections.abc import Iterable, Mapping
from typing import Any

from server.changes.plan import Observed, Plan, Sent
from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog, products
from server.tools.products import overrides
from server.tools.products.components import owner
from server.tools.products.components.uploads import file_name

# Without these a page or a list shows a placeholder. Each also has an attribute for its alt text.
MAIN_ROLES = ("image", "small_image", "thumbnail")
_MOST_VIEWS = 10

Holders = dict[str, Record | None]  # an entry for each role


def entries_of(product: Record) -> list[Record]:
    return sorted(
        product.get("media_gallery_entries") or (), key=lambda each: (each.get("position") or 0, each["id"])
    )


def entry_of(product: Record, image_id: int) -> Record:
    entries = {each["id"]: each for each in entries_of(product)}
    if image_id not in entries:
        raise ToolError(f"{product['sku']} has no image {image_id}. list_product_media shows their ids.")
    return entries[image_id]


def holders_in(entries: Iterable[Record]) -> Holders:
    return {role: each for each in entries for role in each.get("types") or ()}


async def role_codes(store: StoreReader, product: Record, given: list[str]) -> list[str]:
    """Roles go by code or by the admin panel's label, and a store may have roles of its own."""
    if set(given) <= set(MAIN_ROLES):
        return given
    codes = {
        name.lower(): each["attribute_code"]
        for each in await store.get(products.ATTRIBUTES_OF_SET(product["attribute_set_id"]))
        if each.get("frontend_input") == "media_image"
        for name in (each["attribute_code"], each.get("default_frontend_label") or "")
    }
    if unknown := [each for each in given if each.lower() not in codes]:
        raise ToolError(
            f"{product['sku']} has no image role {unknown[0]!r}. {suggest(unknown[0], codes.values())}"
        )
    return [codes[each.lower()] for each in given]


async def plan_for(
    store: StoreReader, product: Record, does: str, old: Record | None, new: Record | None, moves: Holders
) -> Plan:
    """Puts the entry `new` in the place of `old`, and gives each role in `moves` to its new holder."""
    entries = entries_of(product)
    before = holders_in(entries)
    after = {role: new if each is old else each for role, each in before.items()} | moves
    changes = owner.changes_between(_fields(old, before), _fields(new, after))
    if not changes:
        return owner.unchanged(product, "That image")
    gallery = [
        each | {"types": [role for role, holder in after.items() if holder is each]}
        for each in [*(each for each in entries if each is not old), *([new] if new else [])]
    ]
    # Magento would leave a role with the alt text of its last image.
    stale = {
        f"{role}_label": None
        for role in MAIN_ROLES
        if _label(before.get(role)) and not _label(after.get(role))
    }
    emptied = [role for role in MAIN_ROLES if before.get(role) and not after.get(role)]
    return Plan(
        summary=f"{does[0].upper()}{does[1:]} of {product['sku']}",
        entities=owner.entities(product),
        changes=changes,
        warnings=[f"Shoppers will see a placeholder for: {', '.join(emptied)}."] if emptied else [],
        steps=[await owner.save_step(store, product, does, {"media_gallery_entries": gallery}, stale)],
        facts={
            "sku": product["sku"],
            "id": old and old["id"],
            "file": new and file_name(new["file"]),
            "known": [each["id"] for each in entries],
            "fields": [each.field for each in changes],
        },
    )


async def gallery_now(store: StoreReader, sent: Sent) -> Observed:
    facts, entries = sent.facts, entries_of(await store.get(catalog.PRODUCT(sent.facts["sku"])))

    def is_ours(entry: Record) -> bool:
        if facts["id"]:
            return bool(entry["id"] == facts["id"])
        return entry["id"] not in facts["known"] and file_name(entry["file"]) == facts["file"]

    entry = next(filter(is_ours, entries), None)
    now = _fields(entry, holders_in(entries))
    kept = "Magento keeps an image while a store view has a role for it. Move that role in the admin panel."
    return Observed(
        values={field: now.get(field) for field in facts["fields"]},
        result={"image_id": entry["id"]} if entry else {},
        notes=[kept] if entry and not facts["file"] else [],
    )


async def view_galleries(store: StoreReader, product: Record) -> dict[str, list[Record]]:
    """By view. Stock REST shows no overrides: only one that differs from the default can be told."""
    views = overrides.views_of(store.model, overrides.website_ids(product))
    codes = [view.code for view in views[:_MOST_VIEWS]]
    only = {"fields": "sku,media_gallery_entries"}
    return {
        code: entries_of(await store.get(catalog.PRODUCT(product["sku"], query=only, scope=code)))
        for code in codes
    }


def overridden(
    plan: Plan, image_id: int | None, product: Record, views: Mapping[str, list[Record]]
) -> list[str]:
    def shown(entries: list[Record]) -> dict[str, Any]:
        return _fields(next((each for each in entries if each["id"] == image_id), None), holders_in(entries))

    default, changed = shown(entries_of(product)), [each.field for each in plan.changes]
    own = {code: [f for f in changed if shown(each).get(f) != default.get(f)] for code, each in views.items()}
    return [
        f"The view {code} has its own {', '.join(fields)}, and keeps that."
        for code, fields in own.items()
        if fields
    ]


def _fields(entry: Record | None, holders: Holders) -> dict[str, Any]:
    roles = {f"role {role}": file_name(each["file"]) for role, each in sorted(holders.items()) if each}
    if entry is None:
        return roles
    return {
        "file": file_name(entry["file"]),
        "label": _label(entry),
        "position": entry.get("position") or 0,
        "hidden": bool(entry.get("disabled")),
        **roles,
    }


def _label(entry: Record | None) -> str | None:
    return (entry or {}).get("label") or None
