from decimal import Decimal

from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.magento.routes import stock as routes
from server.tools.kit.args import Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Quantity, Result
from server.tools.kit.tool import Toolset
from server.tools.products import levels
from server.tools.products.values import PARENT_TYPES, STATUSES
from server.tools.stock.sources import source_named

tools = Toolset("stock")

_USUAL_THRESHOLD = Decimal(5)
_MOST_RECORDS = 3_000
_PAGE = 300


class LowStockSearch(PageArgs):
    threshold: levels.Count | None = None
    """At or below this quantity; 5 by default."""
    source: Text | None = None
    include_disabled: bool = False


class LowRow(Result):
    sku: str
    name: str | None
    source: str | None
    quantity: Quantity
    in_stock: bool
    disabled: bool | None
    backorders: bool | None


class LowStock(Page[LowRow]):
    note: str | None = None


@tools.read(
    "Find what is low on stock",
    right="Magento_Catalog::catalog_inventory",
    routes=[catalog.PRODUCTS, routes.LOW_STOCK],
    may_use=levels.ROUTES,
    everyday=True,
    savable=True,
)
async def search_low_stock(store: StoreReader, args: LowStockSearch) -> LowStock:
    """List what is running out, lowest first, with a row for each source. Quantities are on hand, before
    open orders; get_stock has what is salable."""
    threshold = _USUAL_THRESHOLD if args.threshold is None else args.threshold
    source = await source_named(store, args.source) if args.source else None
    wanted = (
        Criteria(fields="id,sku,name,status")
        .where("type_id", ",".join(PARENT_TYPES), "nin")
        .where("status", None if args.include_disabled else STATUSES["enabled"])
        .sorted_by("entity_id")
    )
    if levels.has_sources(store.model):
        rows, total = await _by_source(store, threshold, source, wanted)
    else:
        rows, total = await _without_sources(store, threshold, wanted)
    page = LowStock.among(
        args, sorted(rows, key=lambda row: (row.quantity, row.sku.lower(), row.source or ""))
    )
    if total > _MOST_RECORDS:
        page.note = f"Only the lowest {_MOST_RECORDS:,} of {total:,} stock records were looked at."
    return page


async def _by_source(
    store: StoreReader, threshold: Decimal, source: str | None, wanted: Criteria
) -> tuple[list[LowRow], int]:
    criteria = Criteria().where("quantity", threshold, "lteq").where("source_code", source)
    criteria = criteria.sorted_by("quantity").sorted_by("sku").sorted_by("source_code")
    low, total = await store.search(routes.SOURCE_ITEMS, criteria, _PAGE)
    while len(low) < min(total, _MOST_RECORDS):
        more, total = await store.search(routes.SOURCE_ITEMS, criteria, _PAGE, len(low))
        if not more:
            break
        low += more
    # Source items outlive their products.
    found = await search_among(store, catalog.PRODUCTS, "sku", (each["sku"] for each in low), wanted)
    products = {each["sku"].lower(): each for each in found}
    only_default = all(each["source_code"] == levels.DEFAULT_SOURCE for each in low)
    items = await levels.stock_items(store, found, threshold if only_default else levels.LARGEST_QUANTITY)
    rows = [
        _row(product, items.get(product["id"], {}), held, held["source_code"])
        for held in low
        if (product := products.get(held["sku"].lower()))
    ]
    return [each for each in rows if each], total


async def _without_sources(
    store: StoreReader, threshold: Decimal, wanted: Criteria
) -> tuple[list[LowRow], int]:
    items = await levels.stock_items_up_to(store, threshold)
    lowest = sorted(items, key=lambda each: levels.amount(items[each]["qty"]))[:_MOST_RECORDS]
    rows = [
        _row(product, items[product["id"]], levels.as_source_item(items[product["id"]]), None)
        for product in await search_among(store, catalog.PRODUCTS, "entity_id", lowest, wanted)
    ]
    return [each for each in rows if each], len(items)


def _row(product: Record, item: Record, held: Record, source: str | None) -> LowRow | None:
    if not item.get("manage_stock", True):
        return None
    count, on_backorder = levels.amount(held.get("quantity")), bool(item.get("backorders"))
    return LowRow(
        sku=product["sku"],
        name=product.get("name"),
        source=source,
        quantity=count,
        in_stock=held["status"] and (count > 0 or on_backorder),  # an empty source may keep its mark
        disabled=product["status"] != STATUSES["enabled"] or None,
        backorders=on_backorder or None,
    )
