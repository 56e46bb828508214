"""The columns of a product search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from server.errors import ToolError
from server.magento import names
from server.magento.model import View
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.kit.results import Money, Quantity, Result, local_time
from server.tools.products import lean, levels, values

USUAL = ("name", "type", "status", "visibility", "price", "special_price")
FIELDS = "id,sku,name,type_id,status,visibility,price,custom_attributes"

_SPECIAL = ("special_price", "special_from", "special_to")
_FURTHER_FIELDS = {
    "weight": "weight",
    "attribute_set": "attribute_set_id",
    "websites": "extension_attributes[website_ids]",
    "created_at": "created_at",
    "updated_at": "updated_at",
}
# What the companion's search is asked for.
_CODES = {
    **{name: name for name in (*values.TOP_LEVEL, "special_price", "created_at", "updated_at")},
    **{name: f"{name}_date" for name in _SPECIAL[1:]},
}
_PARTS: dict[str, lean.Part] = {
    "categories": "categories",
    "websites": "websites",
    "quantity": "stock",
    "in_stock": "stock",
}
# Attributes by name only: the product's record does not hold their values.
_ELSEWHERE = {
    "category_ids": "Use the column `categories`.",
    "quantity_and_stock_status": "Use the columns `quantity` and `in_stock`.",
    **dict.fromkeys(("tier_price", "media_gallery", "gallery"), "get_product shows it."),
}


class ProductRow(Result):
    sku: str
    name: str | None = None
    type: str | None = None
    status: str | None = None
    visibility: str | None = None
    price: Money | None = None
    special_price: Money | None = None
    special_from: str | None = None
    special_to: str | None = None
    currency: str | None = None
    quantity: Quantity | None = None
    """On hand, at all sources together."""
    in_stock: bool | None = None
    categories: list[str] | None = None
    websites: list[str] | None = None
    attribute_set: str | None = None
    weight: Quantity | None = None
    created_at: str | None = None
    updated_at: str | None = None
    attributes: dict[str, values.AttributeValue] | None = None


_OWN = [name for name in ProductRow.model_fields if name != "attributes"]


@dataclass(frozen=True)
class Columns:
    own: frozenset[str]
    codes: Sequence[str]

    @property
    def fields(self) -> str:
        return ",".join([FIELDS, *(field for name, field in _FURTHER_FIELDS.items() if name in self.own)])

    @property
    def all_codes(self) -> list[str]:
        # The currency and a special price's days are shown only with the price that they belong to.
        shown = {*self.own, *["price"] * ("currency" in self.own)}
        shown |= {"special_price"} if shown & {*_SPECIAL} else set()
        return list(dict.fromkeys([*(code for name, code in _CODES.items() if name in shown), *self.codes]))

    @property
    def parts(self) -> list[lean.Part]:
        return sorted({part for name, part in _PARTS.items() if name in self.own})


async def columns_named(store: StoreReader, asked: Sequence[str]) -> Columns:
    own = {name.lower() for name in asked} & {*_OWN}
    codes = [await _code(store, name) for name in asked if name.lower() not in own]
    # A price means little without its currency, and a special one without its days.
    own |= {*_SPECIAL} if "special_price" in own else set()
    own |= {"currency"} if own & {"price", "special_price"} else set()
    return Columns(frozenset({"sku", *own}), codes)


async def _code(store: StoreReader, name: str) -> str:
    try:
        code = (await names.attribute(store, name)).code
    except ToolError:
        if "attributes" in store.model.refused:
            raise
        hint = names.suggest(name, [*_OWN, *store.model.attributes])
        raise ToolError(f"No column or product attribute {name!r}. {hint}") from None
    if instead := _ELSEWHERE.get(code):
        raise ToolError(f"{code} cannot be a column. {instead}")
    return code


async def rows_of(
    store: StoreReader, products: Sequence[Record], columns: Columns, view: View | None
) -> list[ProductRow]:
    stored = [values.custom_values(each) for each in products]
    chosen = [{code: held[code] for code in columns.codes if code in held} for held in stored]
    await values.learn_labels(store, chosen)
    category_ids = {int(each) for held in stored for each in held.get("category_ids", ())}
    if "categories" in columns.own and not category_ids <= store.model.categories.keys():
        await store.refresh("categories")
    set_ids = {each["attribute_set_id"] for each in products if "attribute_set" in columns.own}
    if not set_ids <= store.model.attribute_sets.keys():
        await store.refresh("attribute_sets")
    stock = await levels.levels_of(store, products) if columns.own & {"quantity", "in_stock"} else {}
    rows = []
    for product, attributes in zip(products, chosen, strict=True):
        cells = _cells(store, product, stock.get(product["id"]), view)
        labelled = {code: values.labelled(store.model, code, value) for code, value in attributes.items()}
        rows.append(ProductRow(**{name: cells[name] for name in columns.own}, attributes=labelled or None))
    return rows


def _cells(
    store: StoreReader, product: Record, level: levels.Level | None, view: View | None
) -> dict[str, Any]:
    model, price, set_id = store.model, values.own_price(product), product.get("attribute_set_id", 0)
    websites = (product.get("extension_attributes") or {}).get("website_ids") or ()
    categories = values.custom_values(product).get("category_ids", ())
    return {
        **{name: product.get(name) for name in ("sku", "name", "weight")},
        "type": product["type_id"],
        "status": values.word_for(product.get("status"), values.STATUSES),
        "visibility": values.word_for(product.get("visibility"), values.VISIBILITIES),
        "price": price,
        "special_price": values.special_price(product),
        **values.special_period(product),
        "currency": None if price is None else model.base_currency(view),
        "quantity": level and level.quantity,
        "in_stock": level and level.in_stock,
        "categories": [model.category_path(int(each)) for each in categories],
        "websites": [model.website_code(each) for each in websites],
        "attribute_set": model.attribute_sets.get(set_id, set_id),
        **{name: local_time(product.get(name), model.zone(view)) for name in ("created_at", "updated_at")},
    }
