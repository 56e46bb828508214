"""Plain products by the thousand, for a catalogue as large as a benchmark needs."""

from decimal import Decimal

from server.demo.shop import Shop
from server.demo.subjects import stock
from server.demo.subjects.products import add_product


def add_filler(shop: Shop, count: int) -> None:
    for number in range(1, count + 1):
        sku = f"PEG-{number:05}"
        values = {"name": f"Tent Peg {number}", "url_key": sku.lower(), "price": "10.000000"}
        add_product(shop, sku, "simple", values)
        stock.set_quantity(shop, sku, stock.DEFAULT_SOURCE, Decimal(100), in_stock=True)
