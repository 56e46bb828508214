"""The facts of the products that were sold. Neither stock nor categories move a product's `updated_at`, so
each is read again in turn."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal

import structlog

from server.db.connection import Connection
from server.magento.batches import for_each, search_among
from server.magento.criteria import Criteria, stored_time
from server.magento.errors import Crashed
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog, stock
from server.tools.products import levels
from server.tools.products.values import PARENT_TYPES, STATUSES

log = structlog.get_logger()

SELLING_DAYS = 365  # stock is kept for the products that were sold within these
WITH_OPTIONS = ("select", "multiselect", "boolean")

_AT_ONCE = 50
_SELLING_EVERY, _OTHERS_EVERY = timedelta(minutes=30), timedelta(hours=24)
_FIELDS = "id,sku,name,type_id,status,custom_attributes,extension_attributes[category_links]"
_SAVE = """
    UPDATE mirror_products
    SET sku = coalesce($2, sku), name = coalesce($3, name), categories = coalesce($4, categories),
        attributes = coalesce($5, attributes), on_hand = $6, read_at = now(), due_at = now() + $7
    WHERE id = $1"""


async def note_changes(db: Connection, store: StoreReader, since: datetime) -> None:
    changed = Criteria(fields="id").where("updated_at", stored_time(since), "gteq")
    found, total = await store.search(catalog.PRODUCTS, changed, _AT_ONCE)
    await db.execute(
        "UPDATE mirror_products SET due_at = 'epoch' WHERE due_at > now() AND ($2 OR id = ANY($1))",
        *([each["id"] for each in found], total > len(found)),
    )


async def read_due(db: Connection, store: StoreReader) -> bool:
    """Returns whether any of them was new to the mirror."""
    due = await db.fetch(
        f"""SELECT id, read_at, last_sold_at > now() - interval '{SELLING_DAYS + 1} days' AS selling
            FROM mirror_products WHERE due_at <= now() ORDER BY due_at, read_at LIMIT {_AT_ONCE}"""
    )
    await _read_around_crashes(db, store, {row["id"]: row["selling"] for row in due})
    return any(row["read_at"] is None for row in due)


async def _read_around_crashes(db: Connection, store: StoreReader, selling: Mapping[int, bool]) -> None:
    """One product that crashes Magento's API must not hold up the others."""
    try:
        await _read(db, store, selling)
    except Crashed as error:
        ids = list(selling)
        if len(ids) > 1:
            for half in (ids[::2], ids[1::2]):
                await _read_around_crashes(db, store, {each: selling[each] for each in half})
            return
        log.warning("cannot read a product for the mirror", id=ids[0], cause=str(error))
        await db.execute("UPDATE mirror_products SET due_at = now() + $2 WHERE id = $1", *ids, _SELLING_EVERY)


async def _read(db: Connection, store: StoreReader, selling: Mapping[int, bool]) -> None:
    found = await search_among(store, catalog.PRODUCTS, "entity_id", selling, Criteria(fields=_FIELDS))
    facts = {each["id"]: _facts(store, each) for each in found}
    on_hand = await _on_hand(store, [each for each in found if selling[each["id"]] and _is_stocked(each)])
    await db.executemany(
        _SAVE,
        [
            (
                each,
                *facts.get(each, [None] * 4),
                on_hand.get(each),
                _SELLING_EVERY if sells else _OTHERS_EVERY,
            )
            for each, sells in selling.items()
        ],
    )


def _facts(store: StoreReader, product: Record) -> Sequence[object]:
    links = (product.get("extension_attributes") or {}).get("category_links") or ()
    values = {
        each["attribute_code"]: str(each["value"])
        for each in product.get("custom_attributes") or ()
        if (attribute := store.model.attributes.get(each["attribute_code"]))
        and attribute.input in WITH_OPTIONS
        and each.get("value") not in (None, "")
    }
    categories = sorted({int(each["category_id"]) for each in links})
    return product.get("sku"), product.get("name"), categories, values


def _is_stocked(product: Record) -> bool:
    is_enabled = product.get("status") == STATUSES["enabled"]
    return bool(product.get("sku")) and is_enabled and product.get("type_id") not in PARENT_TYPES


async def _on_hand(store: StoreReader, products: Sequence[Record]) -> dict[int, Decimal]:
    """At all sources together. A product whose stock is not managed is left out."""
    if not store.model.offers(stock.STOCK_ITEM):
        return {}
    counted: dict[int, Decimal] = {}
    if levels.has_sources(store.model) and store.model.offers(stock.SOURCE_ITEMS):
        held = await levels.source_items(store, [each["sku"] for each in products])
        for each in products:
            quantities = (levels.amount(item.get("quantity")) for item in held[each["sku"].lower()])
            counted[each["id"]] = sum(quantities, Decimal())
    # Only the stock item says whether stock is managed, and each takes a request of its own.
    doubtful = [each for each in products if counted.get(each["id"], 0) <= 0]
    items = await for_each(doubtful, lambda each: store.find(stock.STOCK_ITEM(each["sku"])))
    for each, item in zip(doubtful, items, strict=True):
        if item and item.get("manage_stock", True):
            counted.setdefault(each["id"], levels.amount(item.get("qty")))
        else:
            counted.pop(each["id"], None)
    return counted
