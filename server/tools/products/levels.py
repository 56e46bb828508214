"""How much of many products is on hand. Magento's product lists say nothing of stock."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from typing import Annotated

from pydantic import Field, WithJsonSchema

from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import stock
from server.tools.kit.args import PLAIN
from server.tools.products.values import PARENT_TYPES

ROUTES = (stock.SOURCE_ITEMS, stock.STOCK_ITEM, stock.LOW_STOCK)
DEFAULT_SOURCE = "default"
LARGEST_QUANTITY = 99_999_999  # that Magento's columns hold
Count = Annotated[
    Decimal,
    Field(ge=-LARGEST_QUANTITY, le=LARGEST_QUANTITY, decimal_places=4),
    PLAIN,
    WithJsonSchema({"type": "number"}),
]

_MOST_READ_SINGLY = 10
_ITEMS_A_PAGE = 2_000  # not a search, so Magento's input limits do not apply
_ITEM_FIELDS = "product_id,qty,is_in_stock,manage_stock,backorders"


@dataclass(frozen=True)
class Level:
    quantity: Decimal  # at all sources together
    in_stock: bool  # at some source, before open orders are taken off


def has_sources(model: StoreModel) -> bool:
    return "Magento_InventoryApi" in model.modules


def amount(stored: object) -> Decimal:
    return Decimal(str(stored or 0))


async def levels_of(store: StoreReader, products: Sequence[Record]) -> dict[int, Level]:
    """By id, for records with `id`, `sku` and `type_id`. Parents have none."""
    stocked = [each for each in products if each["type_id"] not in PARENT_TYPES]
    if all("level" in each for each in stocked):  # from the companion's search
        return {each["id"]: each["level"] for each in stocked}
    if not has_sources(store.model):
        items = await stock_items(store, stocked, LARGEST_QUANTITY)
        return {
            each["id"]: _level([as_source_item(items.get(each["id"], {}))], items, each) for each in stocked
        }
    held = await source_items(store, [each["sku"] for each in stocked])
    # With nothing on hand, a product's settings may still keep it on sale.
    empty = [each for each in stocked if not any(map(_can_ship, held[each["sku"].lower()]))]
    items = await stock_items(store, empty, 0)
    return {each["id"]: _level(held[each["sku"].lower()], items, each) for each in stocked}


async def source_items(store: StoreReader, skus: Sequence[str]) -> defaultdict[str, list[Record]]:
    """By SKU in lower case."""
    held = defaultdict(list)
    in_order = Criteria().sorted_by("sku").sorted_by("source_code")
    for item in await search_among(store, stock.SOURCE_ITEMS, "sku", skus, in_order):
        held[item["sku"].lower()].append(item)
    return held


async def stock_items(
    store: StoreReader, products: Sequence[Record], up_to: Decimal | int
) -> dict[int, Record]:
    """By product id, the stock items of at least those products whose default source has `up_to` or less."""
    if len(products) > _MOST_READ_SINGLY:
        return await stock_items_up_to(store, up_to)
    items = await together(*(store.find(stock.STOCK_ITEM(each["sku"])) for each in products))
    return {product["id"]: item for product, item in zip(products, items, strict=True) if item}


async def stock_items_up_to(store: StoreReader, quantity: Decimal | int) -> dict[int, Record]:
    """By product id. Parents are among them; a product that was never given a quantity is not."""
    items: dict[int, Record] = {}
    query = {"scopeId": "0", "qty": str(quantity), "pageSize": str(_ITEMS_A_PAGE)}
    query["fields"] = f"items[{_ITEM_FIELDS}],total_count"
    for page in count(1):
        answer = await store.get(stock.LOW_STOCK(query=query | {"currentPage": str(page)}))
        items |= {each["product_id"]: each for each in answer.get("items") or ()}
        if page * _ITEMS_A_PAGE >= answer["total_count"]:
            break
    return items


def as_source_item(item: Record) -> Record:
    """On a store without sources, the stock item stands for the default one."""
    return {"source_code": DEFAULT_SOURCE, "quantity": item.get("qty"), "status": item.get("is_in_stock")}


def _can_ship(held: Record) -> bool:
    return bool(held["status"]) and amount(held.get("quantity")) > 0


def _level(held: list[Record], items: dict[int, Record], product: Record) -> Level:
    item = items.get(product["id"], {})
    on_backorder = bool(item.get("backorders")) and any(each["status"] for each in held)
    return Level(
        quantity=sum((amount(each.get("quantity")) for each in held), Decimal()),
        in_stock=any(map(_can_ship, held)) or on_backorder or not item.get("manage_stock", True),
    )
