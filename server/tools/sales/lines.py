"""An order's lines, and how much of each is left to invoice, ship and refund.

A configurable or a bundle is stored as a line and its children. The money is on one level, and the other is
for show. Magento does not keep the quantities of a line that is for show within what was ordered.
"""

from collections.abc import Callable
from decimal import Decimal
from functools import partial

from server.magento.model import StoreModel
from server.magento.paging import Record
from server.privacy import ShopperText
from server.tools.kit.results import Money, Quantity, Result


class Part(Result):
    item_id: int
    sku: str
    name: str | None
    qty_ordered: Quantity
    qty_shipped: Quantity
    qty_invoiceable: Quantity | None
    qty_refundable: Quantity | None
    """With `qty_invoiceable`, where the bundle is priced by its parts."""


class Line(Result):
    item_id: int
    sku: str
    name: str | None
    type: str | None
    options: dict[str, str] | None
    entered_by_shopper: list[ShopperText] | None
    parts: list[Part] | None
    """What a bundle is made of."""
    price: Money
    discount: Money | None
    tax: Money | None
    row_total: Money
    """After discount, before tax."""
    qty_ordered: Quantity
    qty_invoiced: Quantity
    qty_shipped: Quantity
    qty_refunded: Quantity
    qty_canceled: Quantity | None
    qty_invoiceable: Quantity
    qty_shippable: Quantity
    qty_refundable: Quantity


def amount(record: Record, field: str) -> Decimal:
    """Magento leaves out what is empty."""
    return Decimal(str(record.get(field) or 0))


def top_lines(order: Record) -> list[Record]:
    return [item for item in order["items"] if not item.get("parent_item_id")]


def children_of(order: Record, line: Record) -> list[Record]:
    return [item for item in order["items"] if item.get("parent_item_id") == line["item_id"]]


def parts_of(order: Record, line: Record) -> list[Record]:
    return children_of(order, line) if line.get("product_type") == "bundle" else []


def priced_parts(order: Record, line: Record) -> list[Record]:
    """None where the bundle has a fixed price. REST hides that setting, but only priced lines are taxed."""
    parts = parts_of(order, line)
    return parts if any(each.get("price_incl_tax") is not None for each in parts) else []


def priced_lines(order: Record) -> list[Record]:
    """Those that carry the money, by which an order is invoiced and refunded."""
    return [each for line in top_lines(order) for each in priced_parts(order, line) or [line]]


def per_bundle(bundle: Record, part: Record) -> Decimal:
    return amount(part, "qty_ordered") / amount(bundle, "qty_ordered")


def whole_bundles(bundle: Record, parts: list[Record], count: Callable[[Record], Decimal]) -> Decimal:
    """How many bundles can be made up from so many of each part."""
    return min(count(part) // per_bundle(bundle, part) for part in parts)


def in_whole_units(order: Record, line: Record) -> Record:
    """The line with its counters put right: a bundle's are those that its parts imply."""
    priced, goods = priced_parts(order, line), [x for x in parts_of(order, line) if not x.get("is_virtual")]
    counted_by = {
        "qty_invoiced": priced,
        "qty_refunded": priced,
        "qty_canceled": priced,
        "qty_shipped": goods,
    }
    return line | {
        counter: whole_bundles(line, parts, partial(amount, field=counter))
        for counter, parts in counted_by.items()
        if parts
    }


def invoiceable(item: Record) -> Decimal:
    return _left(item, "qty_ordered", "qty_invoiced", "qty_canceled")


def shippable(item: Record) -> Decimal:
    """Magento takes it that what was refunded is what had been shipped."""
    if item.get("is_virtual"):
        return Decimal()
    return min(_left(item, "qty_ordered", gone, "qty_canceled") for gone in ("qty_shipped", "qty_refunded"))


def refundable(item: Record) -> Decimal:
    return _left(item, "qty_invoiced", "qty_refunded")


def _left(item: Record, whole: str, *taken: str) -> Decimal:
    return max(amount(item, whole) - sum(amount(item, field) for field in taken), Decimal())


def lines(order: Record, model: StoreModel) -> list[Line]:
    return [_line(order, item, model) for item in top_lines(order)]


def _line(order: Record, item: Record, model: StoreModel) -> Line:
    chosen = (item.get("product_option") or {}).get("extension_attributes") or {}
    parts, priced, whole = parts_of(order, item), priced_parts(order, item), in_whole_units(order, item)

    def counted(count: Callable[[Record], Decimal]) -> Decimal:
        return whole_bundles(item, priced, count) if priced else count(item)

    return Line(
        item_id=item["item_id"],
        sku=item["sku"],
        name=item.get("name"),
        type=item.get("product_type"),
        options=dict(_option(each, model) for each in chosen.get("configurable_item_options") or ()) or None,
        entered_by_shopper=[each["option_value"] for each in chosen.get("custom_options") or ()] or None,
        parts=[_part(each, is_priced=bool(priced)) for each in parts] or None,
        price=amount(item, "price"),
        # A bundle priced by its parts keeps its discount on them.
        discount=amount(item, "discount_amount")
        or sum(amount(each, "discount_amount") for each in parts)
        or None,
        tax=amount(item, "tax_amount") or None,
        row_total=sum(amount(each, "row_total") for each in priced or [item]),
        qty_ordered=amount(item, "qty_ordered"),
        qty_invoiced=amount(whole, "qty_invoiced"),
        qty_shipped=amount(whole, "qty_shipped"),
        qty_refunded=amount(whole, "qty_refunded"),
        qty_canceled=amount(whole, "qty_canceled") or None,
        qty_invoiceable=counted(invoiceable),
        qty_shippable=shippable(whole),
        qty_refundable=counted(refundable),
    )


def _part(item: Record, *, is_priced: bool) -> Part:
    return Part(
        item_id=item["item_id"],
        sku=item["sku"],
        name=item.get("name"),
        qty_ordered=amount(item, "qty_ordered"),
        qty_shipped=amount(item, "qty_shipped"),
        qty_invoiceable=invoiceable(item) if is_priced else None,
        qty_refundable=refundable(item) if is_priced else None,
    )


def _option(chosen: Record, model: StoreModel) -> tuple[str, str]:
    attribute, value = model.attribute_by_id(chosen["option_id"]), str(chosen["option_value"])
    return (
        (attribute.code, attribute.options.get(value, value)) if attribute else (chosen["option_id"], value)
    )
