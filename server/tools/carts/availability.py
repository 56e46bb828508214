"""Whether the store can sell what a cart is to hold, by the checks that Magento makes on a line."""

from collections.abc import Sequence
from decimal import Decimal

import anyio

from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import catalog, stock
from server.tools.carts.lines import Goods, goods_in
from server.tools.carts.lookup import Cart
from server.tools.kit.results import quantity

STOCK_ROUTES = (catalog.PRODUCT, catalog.PRODUCTS, stock.STOCK_STATUS)

_AT_ONCE = 4


async def check_stock(
    store: StoreReader, cart: Cart, lines: Sequence[Record], beside: Sequence[Record] = ()
) -> list[str]:
    """Refuses `lines`, or returns warnings. The lines `beside` them only compete for the same stock."""
    if not all(map(store.model.offers, STOCK_ROUTES)):
        return ["Products and stock may not be read here, so only Magento will check the quantity."]
    goods = [await goods_in(store, cart, line) for line in (*lines, *beside)]
    needed = _summed([each for of_line in goods for each in of_line])
    statuses = await _statuses(store, cart, {sku for of_line in goods[: len(lines)] for sku, _ in of_line})
    warnings = []
    for line, of_line in zip(lines, goods, strict=False):
        for sku, qty in of_line:
            if status := statuses[sku]:
                warnings += _check_supply(sku, needed[sku], status)
                if line["product_type"] != "bundle":
                    _check_limits(sku, qty, status["stock_item"])
        if line["product_type"] == "bundle" and line["qty"] % 1:
            raise ToolError("A bundle is sold in whole numbers.")
    return list(dict.fromkeys(warnings))


def _summed(goods: Goods) -> dict[str, Decimal]:
    return {sku: sum((qty for other, qty in goods if other == sku), Decimal()) for sku, _ in goods}


async def _statuses(store: StoreReader, cart: Cart, skus: set[str]) -> dict[str, Record | None]:
    turns = anyio.Semaphore(_AT_ONCE)

    async def status(sku: str) -> tuple[str, Record | None]:
        async with turns:
            return sku, await store.find(stock.STOCK_STATUS(sku, scope=cart.scope))

    return dict(await together(*map(status, skus)))


def _check_supply(sku: str, needed: Decimal, status: Record) -> list[str]:
    if not status["stock_status"]:
        raise ToolError(f"{sku} is out of stock or disabled, so it cannot be sold. See get_stock.")
    item, left = status["stock_item"], max(_number(status, "qty"), Decimal())
    if not item.get("manage_stock") or needed <= left:
        return []
    shortage = f"The cart needs {quantity(needed)} of {sku}, and only {quantity(left)} can be sold"
    if not item.get("backorders"):
        raise ToolError(f"{shortage}. Lower the quantity.")
    return [f"{shortage} now. The rest will be backordered."]


def _check_limits(sku: str, qty: Decimal, item: Record) -> None:
    least, most = _number(item, "min_sale_qty"), _number(item, "max_sale_qty")
    step = _number(item, "qty_increments") if item.get("enable_qty_increments") else None
    if qty % 1 and not item.get("is_qty_decimal"):
        raise ToolError(f"{sku} is sold in whole numbers.")
    if qty < least:
        raise ToolError(f"A cart must hold at least {quantity(least)} of {sku}.")
    if most and qty > most:
        raise ToolError(f"A cart may hold at most {quantity(most)} of {sku}.")
    if step and qty % step:
        raise ToolError(f"{sku} is sold in multiples of {quantity(step)}.")


def _number(record: Record, name: str) -> Decimal:
    return Decimal(str(record.get(name) or 0))
