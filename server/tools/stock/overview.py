from decimal import Decimal
from typing import Any

from server.magento import names
from server.magento.criteria import Criteria
from server.magento.errors import MissingPermission, NoSuchRoute
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import catalog
from server.magento.routes import stock as routes
from server.tools.kit.args import Args, Sku, StoreName
from server.tools.kit.results import Quantity, Result
from server.tools.kit.tool import Toolset
from server.tools.products.levels import has_sources
from server.tools.products.values import PARENT_TYPES, STATUSES, no_such_product
from server.tools.stock import salable, settings

tools = Toolset("stock")


class OneStock(Args):
    sku: Sku
    store: StoreName = None


class Setting(Result):
    value: settings.Value
    uses_config_default: bool


class AtSource(Result):
    source: str
    name: str | None
    quantity: Quantity
    in_stock: bool


class Salable(Result):
    stock: str
    websites: list[str]
    sources: list[str]
    quantity: Quantity
    reserved_quantity: Quantity | None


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
    reserved_quantity: Quantity | None = None
    """What open orders hold of that website's stock. At least this much, if nothing is salable."""
    sources: list[AtSource] | None = None
    salable_by_stock: list[Salable] | None = None
    settings: dict[str, Setting]
    note: str | None = None


@tools.read(
    "Get a product's stock",
    right="Magento_Catalog::catalog_inventory",
    routes=[routes.STOCK_ITEM, routes.STOCK_STATUS, catalog.PRODUCT],
    may_use=[routes.SOURCE_ITEMS, *salable.ROUTES],
    everyday=True,
)
async def get_stock(store: StoreReader, args: OneStock) -> ProductStock:
    """Show how much of a SKU is on hand, by source, how much open orders hold and how much can still be
    sold, with its backorder and threshold settings."""
    view = await names.view(store, args.store) or store.model.default_view
    found: list[Any] = await together(
        store.find(catalog.PRODUCT(args.sku, query={"fields": "sku,name,type_id,status"})),
        # The status carries a copy of the item, but for a disabled product that copy is blank.
        store.find(routes.STOCK_ITEM(args.sku, scope=names.scope_of(view))),
        store.find(routes.STOCK_STATUS(args.sku, scope=names.scope_of(view))),
        _source_items(store, args.sku),
    )
    product, item, status, source_items = found
    if product is None or item is None or status is None:
        raise no_such_product(args.sku)
    is_enabled = product.get("status") != STATUSES["disabled"]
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
        supplies = await salable.supplies(store, result.sku)
        by_stock = [_salable(each, source_items, item, is_enabled) for each in supplies]
        result.salable_by_stock = by_stock if len(by_stock) > 1 else None
        ours = (each for each in by_stock if view and view.website.code in each.websites)
        result.reserved_quantity = next((each.reserved_quantity for each in ours), None)
        if source_items is None:
            result.note = "Sources may not be read here, so `quantity` is the default source's."
    if not is_enabled:
        result.note = f"The product is disabled, so shoppers cannot buy it. {result.note or ''}".strip()
    return result


async def _source_items(store: StoreReader, sku: str) -> Any:
    """Empty on a store without multi-source stock; None if it has that and will not show it."""
    if not has_sources(store.model):
        return []
    try:
        return await store.search_all(
            routes.SOURCE_ITEMS, Criteria().where("sku", sku).sorted_by("source_code")
        )
    except (MissingPermission, NoSuchRoute):
        return None


def _salable(supply: salable.Supply, held: list[Record] | None, item: Record, is_enabled: bool) -> Salable:
    return Salable(
        stock=supply.stock.name,
        websites=supply.stock.websites,
        sources=supply.sources,
        quantity=supply.salable,
        # Nothing of a disabled product is salable, whatever its orders.
        reserved_quantity=supply.reserved(held, item) if held and is_enabled else None,
    )


def _at_source(item: Record, source_names: dict[str, str]) -> AtSource:
    code = item["source_code"]
    return AtSource(
        source=code, name=source_names.get(code), quantity=item.get("quantity") or 0, in_stock=item["status"]
    )


def _settings(item: Record) -> dict[str, Setting]:
    return {
        name: Setting(
            value=settings.in_force(item, name), uses_config_default=settings.own(item, name) is None
        )
        for name in settings.NAMES
    }
