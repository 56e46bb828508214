"""Coupons and their price rules, to read. Each rule has one code, and takes a percentage off for everyone."""

from server.demo.rest.criteria import columns, search
from server.demo.rest.errors import NotFound
from server.demo.rest.routes import Call, route
from server.demo.shop import Row

RULES = "Magento_SalesRule::quote"


@route("GET", "coupons/search", RULES)
def search_coupons(call: Call) -> Row:
    orders = call.shop.orders.values()
    coupons = [
        {
            "coupon_id": each["rule_id"],
            "rule_id": each["rule_id"],
            "code": each["code"],
            "times_used": sum(order.get("coupon_code") == each["code"] for order in orders),
            "is_primary": True,
            "type": 0,
        }
        for each in call.shop.coupons.values()
    ]
    return search(call, coupons, columns("coupon_id rule_id code times_used is_primary type"), dict)


@route("GET", "salesRules/:ruleId", RULES)
def get_rule(call: Call) -> Row:
    shop, rule_id = call.shop, call.arg("ruleId", int)
    for coupon in shop.coupons.values():
        if coupon["rule_id"] == rule_id:
            return {
                "rule_id": rule_id,
                "name": coupon["label"],
                "website_ids": [each for each in shop.websites if each],
                "customer_group_ids": list(shop.customer_groups),
                "is_active": True,
                "simple_action": "by_percent",
                "discount_amount": coupon["percent"],
                "coupon_type": "SPECIFIC_COUPON",
            }
    raise NotFound("No such entity.")
