"""One product's stock as it is stored, on a store with sources or without."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import catalog
from server.magento.routes import stock as routes
from server.tools.products import levels
from server.tools.products.values import PARENT_TYPES, STATUSES, no_such_product

ROUTES = (catalog.PRODUCT, routes.STOCK_ITEM)


class Shelf(NamedTuple):
    """What one source has."""

    quantity: Decimal
    in_stock: bool


@dataclass(frozen=True)
class Holding:
    product: Record
    item: Record
    held: list[Record]  # its source items; without sources, and for a parent, its stock item as one
    by_source: bool

    @property
    def sku(self) -> str:
        return str(self.product["sku"])

    @property
    def is_parent(self) -> bool:
        return self.product["type_id"] in PARENT_TYPES

    @property
    def is_enabled(self) -> bool:
        return self.product.get("status") == STATUSES["enabled"]

    @property
    def shelves(self) -> dict[str, Shelf]:
        return {
            each["source_code"]: Shelf(levels.amount(each.get("quantity")), bool(each["status"]))
            for each in self.held
        }


async def holding_of(store: StoreReader, sku: str) -> Holding:
    has_sources = levels.has_sources(store.model)
    found: list[Any] = await together(
        store.find(catalog.PRODUCT(sku, query={"fields": "sku,type_id,status"})),
        store.find(routes.STOCK_ITEM(sku)),
        levels.source_items(store, [sku] if has_sources else []),
    )
    product, item, held = found
    if product is None or item is None:
        raise no_such_product(sku)
    by_source = has_sources and product["type_id"] not in PARENT_TYPES
    at_sources = held[product["sku"].lower()] if by_source else [levels.as_source_item(item)]
    return Holding(product, item, at_sources, by_source)
