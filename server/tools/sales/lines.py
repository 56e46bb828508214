"""An order's lines, and how much of each is left to invoice, ship and refund."""

from decimal import Decimal

from server.magento.model import StoreModel
from server.magento.paging import Record
from server.privacy import ShopperText
from server.tools.kit.results import Money, Quantity, Result


class Part(Result):
    sku: str
    name: str | None
    qty_ordered: Quantity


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
    """A configurable or a bundle is stored as a line and its children. Only the line counts."""
    return [item for item in order["items"] if not item.get("parent_item_id")]


def children_of(order: Record, line: Record) -> list[Record]:
    return [item for item in order["items"] if item.get("parent_item_id") == line["item_id"]]


def invoiceable(item: Record) -> Decimal:
    return _left(item, "qty_ordered", "qty_invoiced", "qty_canceled")


def shippable(item: Record) -> Decimal:
    if item.get("is_virtual"):
        return Decimal()
    return _left(item, "qty_ordered", "qty_shipped", "qty_refunded", "qty_canceled")


def refundable(item: Record) -> Decimal:
    return _left(item, "qty_invoiced", "qty_refunded")


def _left(item: Record, whole: str, *taken: str) -> Decimal:
    return max(amount(item, whole) - sum(amount(item, field) for field in taken), Decimal())


def lines(order: Record, model: StoreModel) -> list[Line]:
    return [_line(item, children_of(order, item), model) for item in top_lines(order)]


def _line(item: Record, children: list[Record], model: StoreModel) -> Line:
    chosen = (item.get("product_option") or {}).get("extension_attributes") or {}
    parts = children if item.get("product_type") == "bundle" else []
    return Line(
        item_id=item["item_id"],
        sku=item["sku"],
        name=item.get("name"),
        type=item.get("product_type"),
        options=dict(_option(each, model) for each in chosen.get("configurable_item_options") or ()) or None,
        entered_by_shopper=[each["option_value"] for each in chosen.get("custom_options") or ()] or None,
        parts=[
            Part(sku=each["sku"], name=each.get("name"), qty_ordered=each["qty_ordered"]) for each in parts
        ]
        or None,
        price=amount(item, "price"),
        # A bundle priced by its parts keeps its discount on them.
        discount=amount(item, "discount_amount")
        or sum(amount(each, "discount_amount") for each in parts)
        or None,
        tax=amount(item, "tax_amount") or None,
        row_total=amount(item, "row_total"),
        qty_ordered=amount(item, "qty_ordered"),
        qty_invoiced=amount(item, "qty_invoiced"),
        qty_shipped=amount(item, "qty_shipped"),
        qty_refunded=amount(item, "qty_refunded"),
        qty_canceled=amount(item, "qty_canceled") or None,
        qty_invoiceable=invoiceable(item),
        qty_shippable=shippable(item),
        qty_refundable=refundable(item),
    )


def _option(chosen: Record, model: StoreModel) -> tuple[str, str]:
    attribute, value = model.attribute_by_id(chosen["option_id"]), str(chosen["option_value"])
    return (
        (attribute.code, attribute.options.get(value, value)) if attribute else (chosen["option_id"], value)
    )
