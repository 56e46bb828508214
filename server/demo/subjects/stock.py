"""Stock levels, and how orders move them.

With multi-source inventory an order only reserves, and the shipment takes from a source. The older
stock item then mirrors the default source. Without it, placing an order lowers the stock item at once.
"""

from decimal import Decimal

from server.demo.money import ZERO
from server.demo.rest.errors import NotFound
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop
from server.demo.subjects.scoped import value_in

INVENTORY = "Magento_Catalog::catalog_inventory"
DEFAULT_SOURCE = "default"
DEFAULT_STOCK = 1
STOCKED_TYPES = ("simple", "virtual", "downloadable")
CONFIGURED = {
    "min_qty": 0,
    "min_sale_qty": 1,
    "max_sale_qty": 10000,
    "backorders": 0,
    "notify_stock_qty": 1,
    "qty_increments": 0,
    "manage_stock": True,
}


def add_stock_item(shop: Shop, product: Row) -> None:
    is_parent = product["type_id"] not in STOCKED_TYPES
    shop.stock_items[product["id"]] = {
        "item_id": product["id"],
        "product_id": product["id"],
        "stock_id": DEFAULT_STOCK,
        "qty": ZERO if is_parent else None,
        "is_in_stock": is_parent,
        "is_qty_decimal": False,
        "show_default_notification_message": False,
        **CONFIGURED,
        **{f"use_config_{name}": True for name in CONFIGURED},
        "use_config_min_sale_qty": 1,
        "use_config_enable_qty_inc": True,
        "enable_qty_increments": False,
        "low_stock_date": None,
        "is_decimal_divided": False,
        "stock_status_changed_auto": 0,
    }


def set_quantity(shop: Shop, sku: str, source: str, quantity: Decimal, in_stock: bool) -> None:
    if shop.multi_source:
        item = {"sku": sku, "source_code": source, "quantity": quantity, "status": int(in_stock)}
        shop.source_items.setdefault(sku.lower(), {})[source] = item
    if source == DEFAULT_SOURCE and sku.lower() in shop.product_ids:
        shop.stock_items[shop.product_ids[sku.lower()]].update(qty=quantity, is_in_stock=in_stock)


def verify_stock(item: Row) -> None:
    """A stock item with nothing to sell goes out of stock. None comes back by itself."""
    empty = item["qty"] is None or (not item["backorders"] and item["qty"] <= item["min_qty"])
    if item["manage_stock"] and empty:
        item["is_in_stock"] = False


def stock_of_view(shop: Shop, store_id: int) -> Row:
    website = shop.websites[shop.views[store_id]["website_id"]]["code"]
    serving = (stock for stock in shop.stocks.values() if website in stock["_websites"])
    return next(serving, shop.stocks[DEFAULT_STOCK])


def usual_source(shop: Shop, store_id: int) -> str:
    """Where goods come from when no source is named: the stock's only source, or else the default one."""
    sources = stock_of_view(shop, store_id)["_sources"]
    return str(sources[0]) if len(sources) == 1 else DEFAULT_SOURCE


def is_counted(shop: Shop, product: Row) -> bool:
    return product["type_id"] in STOCKED_TYPES and bool(shop.stock_items[product["id"]]["manage_stock"])


def on_hand(shop: Shop, product: Row, source: str) -> Decimal:
    """What the source could ship: nothing while it is marked out of stock."""
    if not shop.multi_source:
        item = shop.stock_items[product["id"]]
        return Decimal(item["qty"] or 0) if item["is_in_stock"] else ZERO
    held = shop.source_items.get(product["sku"].lower(), {}).get(source)
    return Decimal(held["quantity"]) if held and held["status"] else ZERO


def salable_quantity(shop: Shop, product: Row, stock: Row) -> Decimal:
    held = sum((on_hand(shop, product, source) for source in stock["_sources"]), ZERO)
    withheld = stock["_reserved"].get(product["id"], 0) + shop.stock_items[product["id"]]["min_qty"]
    return held - Decimal(withheld) if held else ZERO


def is_salable(shop: Shop, product: Row, stock: Row) -> bool:
    item = shop.stock_items[product["id"]]
    if product["type_id"] == "configurable":
        children = (
            shop.products[each] for each in product["_type_data"].get("configurable_product_links", ())
        )
        enabled = (each for each in children if value_in(each, ADMIN_STORE, "status") == "1")
        return bool(item["is_in_stock"]) and any(is_salable(shop, each, stock) for each in enabled)
    if not is_counted(shop, product):
        return bool(item["is_in_stock"] or not item["manage_stock"])
    if item["backorders"]:
        held = shop.source_items.get(product["sku"].lower(), {})
        marked = any(held[source]["status"] for source in stock["_sources"] if source in held)
        return marked if shop.multi_source else bool(item["is_in_stock"])
    return salable_quantity(shop, product, stock) > 0


def reserve(shop: Shop, product: Row, store_id: int, quantity: Decimal) -> None:
    """Sets goods aside for an order. A negative quantity frees them."""
    if not is_counted(shop, product):
        return
    if shop.multi_source:
        reserved = stock_of_view(shop, store_id)["_reserved"]
        reserved[product["id"]] = reserved.get(product["id"], 0) + quantity
    else:
        adjust(shop, product, DEFAULT_SOURCE, -quantity)


def deliver(shop: Shop, product: Row, store_id: int, source: str, quantity: Decimal) -> None:
    """Reserved goods leave their source."""
    if shop.multi_source:
        adjust(shop, product, source, -quantity)
        reserve(shop, product, store_id, -quantity)


def adjust(shop: Shop, product: Row, source: str, change: Decimal) -> None:
    if not is_counted(shop, product):
        return
    if shop.multi_source:
        held = shop.source_items.get(product["sku"].lower(), {}).get(source, {}).get("quantity")
    else:
        held = shop.stock_items[product["id"]]["qty"]
    quantity = (held or ZERO) + change
    set_quantity(shop, product["sku"], source, quantity, in_stock=quantity > 0)


@route("GET", "stockItems/:productSku", INVENTORY)
def get_stock_item(call: Call) -> Row:
    return call.shop.stock_items[named_product(call)["id"]]


@route("GET", "stockStatuses/:productSku", INVENTORY)
def get_stock_status(call: Call) -> Row:
    shop, product = call.shop, named_product(call)
    stock = stock_of_view(shop, call.store_id)
    if value_in(product, ADMIN_STORE, "status") != "1":
        # A disabled product has no row in the stock index, and what passes for its item is blank.
        blank = dict.fromkeys(shop.stock_items[product["id"]], 0) | {"qty": None, "is_in_stock": True}
        return {"product_id": None, "stock_id": None, "qty": 0, "stock_status": 0, "stock_item": blank}
    return {
        "product_id": product["id"],
        "stock_id": DEFAULT_STOCK,
        "qty": salable_quantity(shop, product, stock) if is_counted(shop, product) else 0,
        "stock_status": int(is_salable(shop, product, stock)),
        "stock_item": shop.stock_items[product["id"]],
    }


def named_product(call: Call) -> Row:
    sku = call.arg("productSku", str)
    if sku.lower() not in call.shop.product_ids:
        raise NotFound('The Product with the "%1" SKU doesn\'t exist.', sku)
    return call.shop.products[call.shop.product_ids[sku.lower()]]
