"""From an order as the store shows it to the mirror's rows. The fields are the tables' columns."""

import hashlib
import hmac
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, NamedTuple

from server.magento.paging import Record

_ZERO = Decimal(0)
_STORED_PLACES = Decimal("0.0001")
_CANCELED_MEMO = 3
_PARENTS = ("configurable", "bundle")  # a line of the type `grouped` is of the member that was bought


class OrderRow(NamedTuple):
    id: int
    created_at: datetime
    buyer: int
    digest: int
    view_id: int
    customer_group_id: int | None
    canceled: bool
    guest: bool
    currency: str
    number: str
    state: str
    status: str
    billing_country: str | None
    shipping_country: str | None
    coupon: str | None
    payment_method: str | None
    shipping_method: str | None
    quantity: Decimal
    subtotal: Decimal
    discount: Decimal
    tax: Decimal
    shipping: Decimal
    ordered: Decimal
    invoiced: Decimal
    refunded: Decimal
    revenue: Decimal
    costed_revenue: Decimal
    cost: Decimal


class LineRow(NamedTuple):
    order_id: int
    created_at: datetime
    view_id: int
    canceled: bool
    currency: str
    product_id: int
    variant_id: int
    is_part: bool
    quantity: Decimal
    shelf_quantity: Decimal
    is_repeat: bool = False
    revenue: Decimal = _ZERO
    discount: Decimal = _ZERO
    refunded: Decimal = _ZERO
    costed_revenue: Decimal = _ZERO
    cost: Decimal = _ZERO


class RefundRow(NamedTuple):
    order_id: int
    created_at: datetime
    view_id: int
    currency: str
    refunded: Decimal


class Mirrored(NamedTuple):
    order: OrderRow
    lines: Sequence[LineRow]
    refunds: Sequence[RefundRow]
    products: dict[int, tuple[str, str]]  # the SKU and the name, as sold
    updated_at: datetime


def mirrored(order: Record, buyer_key: bytes) -> Mirrored:
    """`order` is in the flat form of `source.py`."""
    order_id, created_at, view_id = (
        int(order["entity_id"]),
        moment(order["created_at"]),
        _id(order, "store_id"),
    )
    canceled, currency = order.get("state") == "canceled", _text(order, "base_currency_code") or "unknown"
    lines = [
        LineRow(order_id, created_at, view_id, canceled, currency, **figures)
        for figures in _lines(order["items"])
    ]
    refunds = [
        RefundRow(order_id, moment(memo["created_at"]), view_id, currency, amount(memo, "base_grand_total"))
        for memo in order["credit_memos"]
        if _id(memo, "state") != _CANCELED_MEMO
    ]
    buyer = (_text(order, "customer_email") or f"order {order_id}").lower()
    row = OrderRow(
        id=order_id,
        created_at=created_at,
        buyer=_bigint(hmac.digest(buyer_key, buyer.encode(), hashlib.sha256)),
        digest=0,
        view_id=view_id,
        customer_group_id=_id(order, "customer_group_id"),
        canceled=canceled,
        guest=bool(_id(order, "customer_is_guest")),
        currency=currency,
        number=_text(order, "increment_id") or str(order_id),
        state=_text(order, "state") or "unknown",
        status=_text(order, "status") or "unknown",
        billing_country=_text(order, "billing_country"),
        shipping_country=_text(order, "shipping_country"),
        coupon=(_text(order, "coupon_code") or "").upper() or None,  # Magento keeps it as it was typed
        payment_method=_text(order, "payment_method"),
        shipping_method=_text(order, "shipping_method"),
        quantity=sum((line.quantity for line in lines if not line.is_part), _ZERO),
        subtotal=amount(order, "base_subtotal"),
        discount=-abs(amount(order, "base_discount_amount")),
        tax=amount(order, "base_tax_amount"),
        shipping=amount(order, "base_shipping_amount"),
        ordered=amount(order, "base_grand_total"),
        invoiced=amount(order, "base_total_invoiced"),
        refunded=amount(order, "base_total_refunded"),
        revenue=sum((line.revenue for line in lines), _ZERO),
        costed_revenue=sum((line.costed_revenue for line in lines), _ZERO),
        cost=sum((line.cost for line in lines), _ZERO),
    )
    digest = _bigint(hashlib.sha256(repr((row, sorted(lines), sorted(refunds))).encode()).digest())
    products = {
        _id(item, "product_id"): (_text(item, "sku") or "", _text(item, "name") or "")
        for item in order["items"]
    }
    return Mirrored(row._replace(digest=digest), lines, refunds, products, moment(order["updated_at"]))


def _lines(items: Sequence[Record]) -> Iterator[dict[str, Any]]:
    parts_of = defaultdict(list)
    for item in items:
        parts_of[_id(item, "parent_item_id")].append(item)
    seen: set[int] = set()
    for item in sorted(parts_of[0], key=lambda each: _id(each, "item_id")):
        parts, kind = parts_of[_id(item, "item_id")], item.get("product_type")
        quantity = amount(item, "qty_ordered")
        left = quantity - amount(item, "qty_canceled")
        # A bundle that is priced by its parts has its discounts and refunds only on those.
        priced_by_parts = kind == "bundle" and any(_revenue(part) or _discount(part) for part in parts)
        priced = parts if priced_by_parts else [item]
        revenue, cost = _total(map(_revenue, priced)), _cost(parts) or _cost([item])
        yield {
            "product_id": _id(item, "product_id"),
            "variant_id": _id(parts[0] if parts and kind == "configurable" else item, "product_id"),
            "is_part": False,
            "is_repeat": _id(item, "product_id") in seen,
            "quantity": quantity,
            "shelf_quantity": _ZERO if parts or kind in _PARENTS else left,
            "revenue": revenue,
            "discount": -_total(map(_discount, priced)),
            "refunded": _total(map(_refunded, priced)),
            "costed_revenue": revenue if cost else _ZERO,
            "cost": cost,
        }
        seen.add(_id(item, "product_id"))
        for part in parts:
            ordered = amount(part, "qty_ordered")
            # Magento counts a cancellation on the parent or on the parts, by the kind of product.
            by_parent = (ordered * left / quantity).quantize(_STORED_PLACES) if quantity else _ZERO
            yield {
                "product_id": _id(part, "product_id"),
                "variant_id": _id(part, "product_id"),
                "is_part": True,
                "quantity": ordered,
                "shelf_quantity": min(by_parent, ordered - amount(part, "qty_canceled")),
            }


def _revenue(item: Record) -> Decimal:
    if "base_row_total" in item:  # the column itself, from the companion
        return amount(item, "base_row_total") - _discount(item)
    # Stock REST rewrites both row totals, and only this one loses nothing to a discount that includes tax.
    taxes = amount(item, "base_tax_amount") + amount(item, "base_weee_tax_applied_amount")
    return amount(item, "base_row_total_incl_tax") - taxes


def _discount(item: Record) -> Decimal:
    """Without the tax that it holds where prices include tax."""
    return amount(item, "base_discount_amount") - amount(item, "base_discount_tax_compensation_amount")


def _refunded(item: Record) -> Decimal:
    discount = amount(item, "base_discount_refunded") - amount(
        item, "base_discount_tax_compensation_refunded"
    )
    return amount(item, "base_amount_refunded") - discount


def _cost(items: Sequence[Record]) -> Decimal:
    """Zero unless that of each is known."""
    costs = [amount(item, "base_cost") * amount(item, "qty_ordered") for item in items]
    return _total(costs).quantize(_STORED_PLACES) if all(costs) else _ZERO


def amount(record: Record, field: str) -> Decimal:
    """To the places that Magento stores, which drops what PHP's floats have added."""
    return Decimal(str(record.get(field) or 0)).quantize(_STORED_PLACES) + 0


def moment(stored: str) -> datetime:
    """An imported order may have MySQL's zero date."""
    return datetime.fromisoformat(max(stored, "1970-01-01 00:00:00")).replace(tzinfo=UTC)


def _total(amounts: Iterable[Decimal]) -> Decimal:
    return sum(amounts, _ZERO)


def _id(record: Record, field: str) -> int:
    return int(record.get(field) or 0)


def _text(record: Record, field: str) -> str | None:
    return str(record.get(field) or "").replace("\0", "").strip() or None


def _bigint(digest: bytes) -> int:
    return int.from_bytes(digest[:8], signed=True)
