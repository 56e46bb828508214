"""Saving a product so that nothing changes but what is sent."""

from collections.abc import Mapping
from typing import Any

from server.magento.model import View
from server.magento.names import scope_of
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.request import StoreRequest
from server.magento.routes import catalog, products
from server.magento.routes.companion.products import SAVE_IN_VIEW
from server.tools.products import forms, overrides, values
from server.tools.products.values import Stored

RIGHT = "Magento_Catalog::products"
SAVE_ROUTES = (catalog.PRODUCT, products.SAVE, *forms.ROUTES)


async def find_product(store: StoreReader, sku: str, view: View | None = None) -> Record:
    record: Record | None = await store.find(catalog.PRODUCT(sku, scope=scope_of(view)))
    if record is None:
        raise values.no_such_product(sku)
    return record


async def find_with_default(store: StoreReader, sku: str, view: View | None) -> tuple[Record, Record]:
    """The product as that view shows it, and with its default values."""
    records = await together(*(find_product(store, sku, each) for each in dict.fromkeys((view, None))))
    return records[0], records[-1]


async def find_with_overrides(
    store: StoreReader, sku: str, view: View | None
) -> tuple[Record, Record, list[str] | None]:
    """The same, and what `overrides.known_in` says of the view."""
    found: list[Any] = await together(
        find_with_default(store, sku, view), overrides.known_in(store, sku, view)
    )
    (record, default), known = found
    return record, default, known


def product_entity(sku: str) -> str:
    return f"product {sku.casefold()}"


def save_request(
    record: Record,
    form: forms.Form,
    edits: Mapping[str, Stored],
    view: View | None = None,
    extension: Record | None = None,
    *,
    inherited: Mapping[str, Stored] | None = None,
    by_companion: bool = False,
) -> StoreRequest:
    """`record` is as that view shows it. A None in `edits` empties a value, or removes an override.

    `inherited` are the values that a view then shows. A save in a view leaves copies of other values there,
    unless it goes `by_companion`.
    """
    held = values.stored_values(record)
    sent: dict[str, Stored] = {code: None for code in form.filled_by_a_save() if code not in held}
    sent |= edits
    after = held | {code: value or (inherited or {}).get(code) for code, value in sent.items()}
    # A save starts a special price today if it finds no first day, and in a view it finds no inherited one.
    if after.get("special_price") and (view or not after.get("special_from_date")):
        sent["special_from_date"] = after.get("special_from_date") or ""
    if "url_key" in edits:
        sent["save_rewrites_history"] = "1"
    if view and by_companion:
        lists = {
            "overriding": [code for code, value in edits.items() if value],
            "inheriting": [code for code, value in edits.items() if not value],
        }
        return SAVE_IN_VIEW(body=body_of(sent, extension, sku=record["sku"]) | lists, scope=view.code)
    return products.SAVE(record["sku"], body=body_of(sent, extension), scope=scope_of(view))


def body_of(stored: Mapping[str, Stored], extension: Record | None = None, **columns: object) -> Record:
    custom = [
        {"attribute_code": code, "value": value}
        for code, value in stored.items()
        if code not in values.TOP_LEVEL
    ]
    more = {"custom_attributes": custom, "extension_attributes": extension}
    top = {code: stored[code] for code in values.TOP_LEVEL if code in stored}
    return {"product": columns | top | {name: each for name, each in more.items() if each}}
