from tests.server.sweep.examples import Example, example
from tests.support.catalog_rules import CatalogRules, condition
from tests.support.shop import unique

# The rules are inactive, so that those left behind on a real store change no price.


@example()
async def create_catalog_price_rule(shop):
    name = unique("Zt sale ")
    arguments = {"name": name, "percent_off": 10, "conditions": {"sku": shop.sku}}
    return Example(arguments, lambda: CatalogRules(shop).stored(name=name), renumbered=("rule_id",))


@example()
async def update_catalog_price_rule(shop):
    rules = CatalogRules(shop)
    rule_id = await rules.add(condition("sku", "==", shop.other_sku))
    arguments = {"rule": rule_id, "fixed_price": 5, "last_day": "2099-01-31", "conditions": {"sku": shop.sku}}
    return Example(arguments, lambda: rules.stored(rule_id=rule_id))


@example()
async def delete_catalog_price_rule(shop):
    rules, name = CatalogRules(shop), unique("Zt sale ")
    await rules.add(condition("sku", "==", shop.sku), name=name, description="Kept", to_date="2099-01-31")
    return Example({"rule": name}, lambda: rules.stored(name=name), renumbered=("rule_id",))


@example()
async def apply_catalog_price_rules(shop):
    return Example({}, CatalogRules(shop).stored)
