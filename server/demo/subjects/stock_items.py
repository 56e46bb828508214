"""Saving and listing the older stock items, which every store has."""

from decimal import Decimal

from server.demo.money import ZERO
from server.demo.rest.routes import Call, route
from server.demo.shop import Row
from server.demo.subjects import stock

_STOCK_ITEM = {
    **dict.fromkeys(("item_id", "product_id", "stock_id", "backorders"), int),
    **dict.fromkeys(("qty", "min_qty", "min_sale_qty", "max_sale_qty"), Decimal),
    **dict.fromkeys(("notify_stock_qty", "qty_increments"), Decimal),
    **dict.fromkeys(("is_in_stock", "is_qty_decimal", "manage_stock"), bool),
    **{f"use_config_{name}": bool for name in stock.CONFIGURED},
    "use_config_min_sale_qty": int,
}


@route("PUT", "products/:productSku/stockItems/:itemId", stock.INVENTORY)
def save_stock_item(call: Call) -> int:
    shop, product = call.shop, stock.named_product(call)
    item = shop.stock_items[product["id"]]
    sent = call.arg("stockItem", _STOCK_ITEM)
    item.update({name: value for name, value in sent.items() if not name.endswith("_id")})
    item.update({name: value for name, value in stock.CONFIGURED.items() if item[f"use_config_{name}"]})
    if product["type_id"] not in stock.STOCKED_TYPES:
        item["qty"] = ZERO
        return int(item["item_id"])
    stock.verify_stock(item)
    at_default = stock.DEFAULT_SOURCE in shop.source_items.get(product["sku"].lower(), ())
    if item["is_in_stock"] or item["qty"] or at_default:
        stock.set_quantity(
            shop, product["sku"], stock.DEFAULT_SOURCE, item["qty"] or ZERO, item["is_in_stock"]
        )
    return int(item["item_id"])


@route("GET", "stockItems/lowStock/", stock.INVENTORY)
def list_low_stock(call: Call) -> Row:
    """Parents are among them, with their quantity of 0. A product that never had a quantity is not."""
    call.arg("scopeId", int)
    most = call.arg("qty", Decimal)
    found = [
        each for each in call.shop.stock_items.values() if each["qty"] is not None and each["qty"] <= most
    ]
    size = call.optional("pageSize", int, 0) or len(found)
    start = (max(call.optional("currentPage", int, 1), 1) - 1) * size
    return {"items": found[start : start + size], "total_count": len(found)}
