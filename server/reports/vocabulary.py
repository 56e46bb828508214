"""The fixed words of a query, and the SQL behind each. `o` is an order, `l` a line and `p` its product."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal, NamedTuple

from server.reports.shapes import per, percent

Dimension = Literal[
    "period", "store", "country", "shipping_country", "coupon", "payment_method", "shipping_method",
    "customer_group", "status", "product", "variant", "category", "attribute",
]  # fmt: skip
Measure = Literal[
    "orders", "buyers", "quantity", "subtotal", "discount", "tax", "shipping", "ordered", "invoiced",
    "refunded", "net", "average_order", "revenue", "margin",
]  # fmt: skip

# The others need arguments, so `query.py` builds them.
COLUMNS: Mapping[str, str] = {
    "store": "{rows}.view_id",
    "country": "o.billing_country",
    "shipping_country": "o.shipping_country",
    "coupon": "o.coupon",
    "payment_method": "o.payment_method",
    "shipping_method": "o.shipping_method",
    "customer_group": "o.customer_group_id",
    "status": "o.status",
    "product": "l.product_id",
    "variant": "l.variant_id",
}
OF_LINES = frozenset({"product", "variant", "category", "attribute"})


class Formula(NamedTuple):
    sums: tuple[str, ...]  # what it is made of
    rank: str  # in terms of those


FORMULAS: Mapping[str, Formula] = {
    "net": Formula(("invoiced", "refunded"), "invoiced - refunded"),
    "average_order": Formula(("ordered", "orders"), "ordered / orders"),
    "margin": Formula(("revenue", "costed_revenue", "cost"), "costed_revenue - nullif(cost, 0)"),
    "discount": Formula(("discount",), "-discount"),  # the highest is the most negative
}
# Shipping, tax and payments belong to a whole order, and cannot be shared out among its products.
ONLY_OF_ORDERS = frozenset({"subtotal", "tax", "shipping", "ordered", "invoiced", "net", "average_order"})


def formula(measure: str) -> Formula:
    return FORMULAS.get(measure) or Formula((measure,), measure)


def measured(sums: Mapping[str, Any], measure: str) -> dict[str, Decimal | int | None]:
    """As fields of `Figures`."""
    if measure == "net":
        return {"net": sums["invoiced"] - sums["refunded"]}
    if measure == "average_order":
        return {"average_order": per(sums["ordered"], sums["orders"])}
    if measure != "margin":
        return {measure: sums[measure]}
    if not sums["cost"]:
        return {}
    margin = sums["costed_revenue"] - sums["cost"]
    return {
        "margin": margin,
        "margin_percent": percent(margin, sums["costed_revenue"]),
        "revenue_without_cost": sums["revenue"] - sums["costed_revenue"] or None,
    }
