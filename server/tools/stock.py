from decimal import Decimal
from typing import Any

from server.magento import names
from server.magento.criteria import Criteria
from server.magento.errors import MissingPermission, NoSuchRoute, Refused
from server.magento.model import Stock
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import catalog
from server.magento.routes import stock as routes
from server.tools.kit.args import Args, Sku, StoreName
from server.tools.kit.results import Quantity, Result
from server.tools.kit.tool import Toolset
from server.tools.products.values import PARENT_TYPES, STATUSES, no_such_product

tools = Toolset("stock")

_BACKORDERS = {0: "no", 1: "yes", 2: "yes_and_tell_the_customer"}


class OneStock(Args):
    sku: Sku
    store: StoreName = None


class Setting(Result):
    value: bool | str | Quantity
    uses_config_default: bool


class AtSource(Result):
    source: str
    name: str | None
    quantity: Quantity
    in_stock: bool


class Salable(Result):
    stock: str
    websites: list[str]
    quantity: Quantity


class ProductStock(Result):
    sku: str
    name: str | None
    type: str
    in_stock: bool
    """Whether the view's website has any to sell."""
    quantity: Quantity | None = None
    """On hand, at all sources together."""
    salable_quantity: Quantity | None = None
    """What the view's website can still sell: on hand at its sources, less what open orders hold."""
    sources: list[AtSource] | None = None
    salable_by_stock: list[Salable] | None = None
    settings: dict[str, Setting]
    note: str | None = None


@tools.read(
    "Get a product's stock",
    right="Magento_Catalog::catalog_inventory",
    routes=[routes.STOCK_ITEM, routes.STOCK_STATUS, catalog.PRODUCT],
    may_use=[routes.SOURCE_ITEMS, routes.SALABLE_QUANTITY],
    everyday=True,
)
async def get_stock(store: StoreReader, args: OneStock) -> ProductStock:
    """Show how much of a SKU is on hand, by source, and how much can still be sold once open orders are
    taken off, with its backorder and threshold settings."""
    view = await names.view(store, args.store) or store.model.default_view
    stocks = [each for each in store.model.stocks if each.websites]
    several = stocks if len(stocks) > 1 else []
    product, item, status, source_items, *salable = await together(
        store.find(catalog.PRODUCT(args.sku, query={"fields": "sku,name,type_id,status"})),
        # The status carries a copy of the item, but for a disabled product that copy is blank.
        store.find(routes.STOCK_ITEM(args.sku, scope=names.scope_of(view))),
        store.find(routes.STOCK_STATUS(args.sku, scope=names.scope_of(view))),
        _source_items(store, args.sku),
        *(_salable(store, args.sku, each) for each in several),
    )
    if product is None or item is None or status is None:
        raise no_such_product(args.sku)
    result = ProductStock(
        sku=product["sku"],
        name=product.get("name"),
        type=product["type_id"],
        in_stock=bool(status.get("stock_status")),
        settings=_settings(item),
    )
    if result.type in PARENT_TYPES:
        result.note = f"A {result.type} product has no quantity of its own. Ask for its children's."
    elif not item.get("manage_stock", True):
        result.note = "Stock is not managed for this product, so it never runs out."
    else:
        result.sources = [_at_source(each, store.model.sources) for each in source_items or ()] or None
        on_hand = [each.quantity for each in result.sources or ()] or [Decimal(str(item.get("qty") or 0))]
        result.quantity = sum(on_hand, Decimal())
        result.salable_quantity = Decimal(str(status.get("qty") or 0))
        result.salable_by_stock = [each for each in salable if each] or None
        if source_items is None:
            result.note = "The integration may not read sources, so `quantity` is the default source's."
    if product.get("status") == STATUSES["disabled"]:
        result.note = f"The product is disabled, so shoppers cannot buy it. {result.note or ''}".strip()
    return result


async def _source_items(store: StoreReader, sku: str) -> Any:
    """Empty on a store without multi-source stock; None if it has that and will not show it."""
    if "Magento_InventoryApi" not in store.model.modules:
        return []
    try:
        return await store.search_all(
            routes.SOURCE_ITEMS, Criteria().where("sku", sku).sorted_by("source_code")
        )
    except (MissingPermission, NoSuchRoute):
        return None


async def _salable(store: StoreReader, sku: str, stock: Stock) -> Any:
    try:
        amount = await store.get(routes.SALABLE_QUANTITY(sku, stock.id))
    except Refused:
        return None  # a parent product, or a SKU that this stock does not carry
    return Salable(stock=stock.name, websites=stock.websites, quantity=amount)


def _at_source(item: Record, source_names: dict[str, str]) -> AtSource:
    code = item["source_code"]
    return AtSource(
        source=code, name=source_names.get(code), quantity=item.get("quantity") or 0, in_stock=item["status"]
    )


def _settings(item: Record) -> dict[str, Setting]:
    stored = {
        "manage_stock": bool(item.get("manage_stock")),
        "backorders": _BACKORDERS.get(item.get("backorders") or 0, "yes"),
        **{
            name: Decimal(str(item.get(name) or 0))
            for name in ("min_qty", "notify_stock_qty", "min_sale_qty", "max_sale_qty")
        },
    }
    return {
        name: Setting(value=value, uses_config_default=bool(item.get(f"use_config_{name}")))
        for name, value in stored.items()
    }
