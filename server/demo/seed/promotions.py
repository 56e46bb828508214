"""Cart price rules: two with a code each, and one that is waiting to be switched on."""

from decimal import Decimal

from server.demo.shop import Shop
from server.demo.subjects.coupons import add_coupon
from server.demo.subjects.price_rules import SPECIFIC_COUPON, add_rule
from server.demo.subjects.rule_conditions import node


def add_to(shop: Shop) -> None:
    def add(name: str, **fields: object) -> dict[str, object]:
        return add_rule(
            shop,
            name=name,
            store_labels=[{"store_id": 0, "store_label": name}],
            website_ids=[key for key in shop.websites if key],
            customer_group_ids=list(shop.customer_groups),
            stop_rules_processing=False,
            simple_free_shipping="0",
            **fields,
        )

    for code, percent, name in (("WELCOME10", 10, "Welcome discount"), ("TRAIL25", 25, "Trail club")):
        discount = {"simple_action": "by_percent", "discount_amount": Decimal(percent)}
        add_coupon(
            shop, add(name, is_active=True, coupon_type=SPECIFIC_COUPON, **discount), code, is_primary=True
        )
    large_cart = node("Combine", node("Address", attribute_name="base_subtotal", operator=">=", value="250"))
    add("Expedition bonus", simple_action="cart_fixed", discount_amount=Decimal(20), condition=large_cart)
