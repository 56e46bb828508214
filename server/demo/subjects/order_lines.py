"""What is left to do on an order's line.

A line with children, or a child, is only there for show in some documents (Magento's "dummy"):

    line                 carries money (`_priced`)   ships (`_ships`)
    configurable         yes                         yes
    its variant          no                          no
    bundle               no                          yes
    its parts            yes                         no

Magento does not keep the quantities of a line that is for show within what was ordered.
"""

from decimal import Decimal

from server.demo.money import ZERO
from server.demo.shop import Row, Shop


def to_invoice(line: Row) -> Decimal:
    left: Decimal = line["qty_ordered"] - line["qty_invoiced"] - line["qty_canceled"]
    return max(left, ZERO) if line["_priced"] else ZERO


def unshipped(line: Row) -> Decimal:
    left: Decimal = (
        line["qty_ordered"] - max(line["qty_shipped"], line["qty_refunded"]) - line["qty_canceled"]
    )
    return max(left, ZERO)


def to_ship(line: Row) -> Decimal:
    return unshipped(line) if line["_ships"] and not line["is_virtual"] else ZERO


def to_refund(line: Row) -> Decimal:
    left: Decimal = line["qty_invoiced"] - line["qty_refunded"]
    return max(left, ZERO) if line["_priced"] else ZERO


def children(order: Row, line: Row) -> list[Row]:
    return [each for each in order["items"] if each.get("parent_item_id") == line["item_id"]]


def parent(order: Row, line: Row) -> Row | None:
    return next((each for each in order["items"] if each["item_id"] == line.get("parent_item_id")), None)


def goods(shop: Shop, order: Row, line: Row, qty: Decimal) -> list[tuple[Row, Decimal]]:
    """The stocked products that `qty` of a line comes to."""
    parts = [(child, child["_per_parent"] * qty) for child in children(order, line)] or [(line, qty)]
    return [
        (shop.products[part["product_id"]], each)
        for part, each in parts
        if part["product_id"] in shop.products
    ]
