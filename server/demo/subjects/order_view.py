"""An order as the API shows it."""

from server.demo.money import NOTHING, Money
from server.demo.shop import Row, pick, visible
from server.demo.subjects import order_lines

SHIPPING_COMPENSATION = {
    "shipping_discount_tax_compensation_amount": 0,
    "base_shipping_discount_tax_compensation_amnt": 0,
}
_SHIPPING_TOTALS = [
    f"shipping_{name}"
    for name in (
        "amount",
        "discount_amount",
        "incl_tax",
        "invoiced",
        "refunded",
        "tax_amount",
        "tax_refunded",
    )
]


def show_order(order: Row) -> Row:
    items = [show_line(order, line) for line in order["items"]]
    additional = order["payment"]["_additional"]
    address = order.get("_shipping_address")
    shipping = {
        "address": address and visible(address),
        "method": order.get("_shipping_method"),
        "total": visible(pick(order, *_SHIPPING_TOTALS)) | SHIPPING_COMPENSATION,
    }
    return {
        **visible(order),
        **SHIPPING_COMPENSATION,
        "items": items,
        "billing_address": visible(order["billing_address"]),
        "payment": {
            "account_status": None,
            "cc_last4": None,
            "additional_information": list(additional.values()),  # the keys are lost here
            **visible(order["payment"]),
        },
        "status_histories": [show_history(entry) for entry in reversed(order["status_histories"])],
        "extension_attributes": {
            "shipping_assignments": [{"shipping": visible(shipping), "items": items}],
            "payment_additional_info": [{"key": key, "value": value} for key, value in additional.items()],
            **_applied_taxes(order),
        },
    }


def show_line(order: Row, line: Row) -> Row:
    """The API takes the discount off both row totals, so they no longer add up to the subtotal."""
    net = line["row_total"] - line["discount_amount"]
    shown = visible(line | {"row_total": net, "row_total_incl_tax": net + line["tax_amount"]})
    if parent := order_lines.parent(order, line):
        shown["parent_item"] = show_line(order, parent)
    return shown


def show_history(entry: Row) -> Row:
    return {"comment": None, "is_customer_notified": None, **visible(entry)}


def _applied_taxes(order: Row) -> Row:
    def applied(amount: Money) -> list[Row]:
        rate = order["_tax_rate"]
        return [
            visible({"code": rate["code"], "title": rate["code"], "percent": rate["rate"], "amount": amount})
        ]

    if order["tax_amount"] == NOTHING:
        return {"applied_taxes": [], "item_applied_taxes": []}
    taxed = (line for line in order["items"] if line["_priced"] and line["tax_amount"])
    return {
        "applied_taxes": applied(order["tax_amount"]),
        "item_applied_taxes": [
            {"type": "product", "applied_taxes": applied(line["tax_amount"])} for line in taxed
        ],
        "converting_from_quote": True,
    }
