"""What catalog price rules make of a price. Only the companion has routes for them.

Prices follow the rules as they were last indexed. An imagined cron takes a minute to catch up.
"""

import json
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from decimal import Decimal
from zoneinfo import ZoneInfo

from server.demo.money import ZERO, cents
from server.demo.shop import Row, Shop
from server.demo.subjects.rule_conditions import category_ids, compare
from server.demo.subjects.scoped import value_in

GROUP = "Magento\\CatalogRule\\Model\\Rule\\Condition\\Combine"
TEST = "Magento\\CatalogRule\\Model\\Rule\\Condition\\Product"
_CRON_DELAY = timedelta(minutes=1)


def active_rules(shop: Shop) -> list[Row]:
    return [dict(each) for each in shop.companion.get("catalog_rules", ()) if each["is_active"]]


def is_waiting(shop: Shop) -> bool:
    marked = shop.companion.get("catalog_rule_index", {}).get("updated_at")
    return bool(marked) and datetime.fromisoformat(shop.now) < datetime.fromisoformat(marked) + _CRON_DELAY


def indexed_rules(shop: Shop) -> list[Row]:
    return list(shop.companion["catalog_rule_index"]["rules"]) if is_waiting(shop) else active_rules(shop)


def invalidate(shop: Shop) -> None:
    """Before the rules change."""
    shop.companion["catalog_rule_index"] = {"rules": indexed_rules(shop), "updated_at": shop.now}


def today(shop: Shop, store_id: int) -> str:
    zone = ZoneInfo(shop.views[store_id]["_timezone"])
    return str(datetime.fromisoformat(f"{shop.now}Z").astimezone(zone).date())


def indexed_price(shop: Shop, product: Row, store_id: int, group: int) -> Decimal | None:
    if not (rules := indexed_rules(shop)):
        return None
    applied = list(applying(shop, rules, product, store_id, group, today(shop, store_id)))
    return price_by(applied, product, store_id) if applied else None


def applying(
    shop: Shop, rules: Iterable[Row], product: Row, store_id: int, group: int, day: str
) -> Iterator[Row]:
    website = shop.views[store_id]["website_id"]
    for rule in sorted(rules, key=lambda each: (each["sort_order"], each.get("rule_id") or float("inf"))):
        in_force = rule["is_active"] and (rule.get("from_date") or day) <= day <= (rule.get("to_date") or day)
        reaches = website in rule["website_ids"] and group in rule["customer_group_ids"]
        if in_force and reaches and matching(shop, rule, [product], store_id):
            yield rule
            if rule["stop_rules_processing"]:
                return


def price_by(rules: Iterable[Row], product: Row, store_id: int) -> Decimal:
    price = regular_price(product, store_id)
    for rule in rules:
        amount = Decimal(str(rule["discount_amount"]))
        outcomes = {
            "by_percent": price * (100 - amount) / 100,
            "by_fixed": max(price - amount, ZERO),
            "to_percent": price * amount / 100,
            "to_fixed": min(price, amount),
        }
        price = cents(outcomes[rule["simple_action"]])
    return price


def regular_price(product: Row, store_id: int) -> Decimal:
    return Decimal(value_in(product, store_id, "price") or 0)


def has_price(product: Row, store_id: int) -> bool:
    return product["type_id"] not in ("configurable", "grouped") and regular_price(product, store_id) > 0


def matching(shop: Shop, rule: Row, products: Iterable[Row], store_id: int) -> list[Row]:
    """A variant matches if it or its parent does."""
    tree = json.loads(rule["conditions_serialized"])
    through_parents = {
        variant
        for parent in shop.products.values()
        if parent["type_id"] == "configurable" and _meets(shop, parent, tree, store_id)
        for variant in parent["_type_data"].get("configurable_product_links", ())
    }
    return [
        each
        for each in products
        if has_price(each, store_id)
        and set(each["_website_ids"]) & set(rule["website_ids"])
        and (each["id"] in through_parents or _meets(shop, each, tree, store_id))
    ]


def _meets(shop: Shop, product: Row, node: Row, store_id: int) -> bool:
    if node["type"] == GROUP:
        wanted = node["value"] not in (False, "0", "")
        known = (each for each in node.get("conditions") or () if each["type"] in (GROUP, TEST))
        answers = [_meets(shop, product, each, store_id) == wanted for each in known]
        return not answers or (all if node["aggregator"] == "all" else any)(answers)
    code = node["attribute"]
    if code == "category_ids":
        return compare(node, category_ids(shop, product, store_id))
    value = product[code] if code in ("sku", "attribute_set_id") else value_in(product, store_id, code)
    # A product with no value fails even "is not". A multiple select's values stay one text.
    if value is None or node["operator"] == "<=>":
        return value is None and node["operator"] == "<=>"
    return compare(node, value)
