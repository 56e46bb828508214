from tests.server.sweep.examples import Example, example
from tests.support.offers import add_rule, stored
from tests.support.shop import unique


@example()
async def create_cart_price_rule(shop):
    name, code = unique("Offer "), unique()

    async def look():
        return await shop.search("salesRules/search", name=name), await shop.search(
            "coupons/search", code=code
        )

    arguments = {"name": name, "coupon_code": code, "percent_off": 10, "customer_groups": ["General"]}
    return Example(arguments | {"active": True, "conditions": {"min_subtotal": 50}}, look)


@example()
async def update_cart_price_rule(shop):
    rule_id = (await add_rule(shop))["rule_id"]
    arguments = {"rule": rule_id, "amount_off_cart": 5, "last_day": "2099-01-31", "label": "Five off"}
    return Example(arguments | {"applies_to": {"sku": shop.sku}}, lambda: stored(shop, rule_id))


@example()
async def delete_cart_price_rule(shop):
    rule_id = (await add_rule(shop, code=unique()))["rule_id"]
    return Example({"rule": rule_id}, lambda: stored(shop, rule_id))


@example()
async def generate_coupons(shop):
    rule_id = (await add_rule(shop, use_auto_generation=True))["rule_id"]
    return Example({"rule": rule_id, "quantity": 3}, lambda: stored(shop, rule_id))


@example()
async def delete_coupons(shop):
    code = unique()
    rule_id = (await add_rule(shop, code=code))["rule_id"]
    return Example({"codes": [code]}, lambda: stored(shop, rule_id))
