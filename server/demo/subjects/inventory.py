"""The routes of multi-source inventory, which a store without those modules lacks."""

from decimal import Decimal

from server.demo.rest.criteria import columns, search
from server.demo.rest.errors import MagentoError, NotFound
from server.demo.rest.inputs import ListOf, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, visible
from server.demo.subjects.products import product_by_sku
from server.demo.subjects.stock import (
    DEFAULT_SOURCE,
    STOCKED_TYPES,
    salable_quantity,
    set_quantity,
    verify_stock,
)

SOURCE = "Magento_InventoryApi::source"
SALES = "Magento_InventorySalesApi::stock"
_SOURCE_ITEMS = ListOf(
    "InventoryApi\\Api\\Data\\SourceItemInterface",
    {**texts("sku source_code"), "quantity": Decimal, "status": int, "extension_attributes": {}},
)


@route("GET", "inventory/sources", SOURCE)
def search_sources(call: Call) -> Row:
    known = columns("source_code name enabled country_id postcode")
    return search(call, call.shop.sources.values(), known, criteria_optional=True)


@route("GET", "inventory/source-items", SOURCE)
def search_source_items(call: Call) -> Row:
    items = (item for by_source in call.shop.source_items.values() for item in by_source.values())
    return search(call, items, columns("sku source_code quantity status"))


@route("POST", "inventory/source-items", "Magento_InventoryApi::stock_source_item_assign")
def save_source_items(call: Call) -> list[Row]:
    """An unknown SKU is stored, while one unknown source fails the whole batch."""
    items = call.arg("sourceItems", _SOURCE_ITEMS)
    if not items:
        raise MagentoError("Input data is empty")
    if any(not item.get("sku") or None in (item.get("quantity"), item.get("status")) for item in items):
        raise MagentoError("Validation Failed")
    if any(item.get("source_code") not in call.shop.sources for item in items):
        raise MagentoError("Could not save Source Item")
    for item in items:
        set_quantity(call.shop, item["sku"], item["source_code"], item["quantity"], bool(item["status"]))
        if item["source_code"] == DEFAULT_SOURCE and item["sku"].lower() in call.shop.product_ids:
            verify_stock(call.shop.stock_items[call.shop.product_ids[item["sku"].lower()]])
    return []


@route("POST", "inventory/source-items-delete", "Magento_InventoryApi::stock_source_item_assign")
def delete_source_items(call: Call) -> list[Row]:
    shop, items = call.shop, call.arg("sourceItems", _SOURCE_ITEMS)
    if not items:
        raise MagentoError("Input data is empty")
    for item in items:
        sku, source = item.get("sku", "").lower(), item.get("source_code")
        if shop.source_items.get(sku, {}).pop(source, None) and not shop.source_items[sku]:
            del shop.source_items[sku]
        if source == DEFAULT_SOURCE and sku in shop.product_ids:
            shop.stock_items[shop.product_ids[sku]].update(qty=Decimal(0), is_in_stock=False)
    return []


@route("GET", "inventory/stocks", "Magento_InventoryApi::stock")
def search_stocks(call: Call) -> Row:
    known = columns("stock_id name")
    return search(call, call.shop.stocks.values(), known, _show_stock, criteria_optional=True)


@route("GET", "inventory/stock-source-links", "Magento_InventoryApi::stock_source_link")
def search_links(call: Call) -> Row:
    links = (
        {"stock_id": stock["stock_id"], "source_code": source, "priority": priority}
        for stock in call.shop.stocks.values()
        for priority, source in enumerate(stock["_sources"], 1)
    )
    return search(call, links, columns("stock_id source_code priority"))


@route("GET", "inventory/get-sources-assigned-to-stock-ordered-by-priority/:stockId", SOURCE)
def list_sources_of_stock(call: Call) -> list[Row]:
    stock = call.shop.stocks.get(call.arg("stockId", int), {})
    return [call.shop.sources[code] for code in stock.get("_sources", ())]


@route("GET", "inventory/stock-resolver/:type/:code", SALES)
def resolve_stock(call: Call) -> Row:
    for stock in call.shop.stocks.values():
        if call.arg("type", str) == "website" and call.arg("code", str) in stock["_websites"]:
            return _show_stock(stock)
    raise NotFound("No linked stock found")


@route("GET", "inventory/get-product-salable-quantity/:sku/:stockId", SALES)
def get_salable_quantity(call: Call) -> Decimal:
    product = product_by_sku(call.shop, call.arg("sku", str))
    stock = call.shop.stocks.get(call.arg("stockId", int))
    if product["type_id"] not in STOCKED_TYPES:
        raise MagentoError("Can't check requested quantity for products without Source Items support.")
    if stock is None:
        raise MagentoError("Could not receive Stock Item data")
    return salable_quantity(call.shop, product, stock)


def _show_stock(stock: Row) -> Row:
    channels = [{"type": "website", "code": code} for code in stock["_websites"]]
    return {**visible(stock), "extension_attributes": {"sales_channels": channels}}
