"""Catalog price rules: their records, what one would do, and their index."""

import json
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from typing import Any

from server.demo.companion.emoji import refuse_emoji
from server.demo.rest.criteria import Columns, search
from server.demo.rest.errors import MagentoError, no_such_entity
from server.demo.rest.inputs import texts
from server.demo.rest.routes import Call, route
from server.demo.shop import DEFAULT_STORE, Row, Shop, pick, visible
from server.demo.subjects import catalog_rules
from server.demo.subjects.catalog_rules import GROUP, TEST, matching
from server.demo.subjects.pricing import special_price_today
from server.demo.subjects.scoped import value_in

RESOURCE = "Magento_CatalogRule::promo_catalog"
_FIELDS = {
    **texts("name description from_date to_date simple_action conditions_serialized"),
    **dict.fromkeys(("is_active", "stop_rules_processing"), bool),
    **dict.fromkeys(("rule_id", "sort_order"), int),
    **{name: [int] for name in ("website_ids", "customer_group_ids")},
    "discount_amount": Decimal,
}
_SEARCHABLE = ("rule_id", "name", "is_active", "from_date", "to_date", "sort_order")
_OPERATORS = ("==", "!=", ">=", "<=", ">", "<", "{}", "!{}", "()", "!()", "<=>")
_MOST_SAMPLES = 5
_MOST_PRODUCTS_AT_ONCE = 5000


def _tree(*tests: Row) -> str:
    members = {"conditions": [{"type": TEST, **each} for each in tests]} if tests else {}
    return json.dumps({"type": GROUP, "aggregator": "all", "value": "1", **members}, separators=(",", ":"))


_BLANK: Row = {
    "name": "",
    "is_active": False,
    "website_ids": [],
    "customer_group_ids": [],
    "discount_amount": 0,
    "sort_order": 0,
    "stop_rules_processing": False,
    "conditions_serialized": _tree(),
}


def add_to(shop: Shop) -> None:
    """One rule, which is waiting to be switched on."""
    jackets = [key for key, each in shop.categories.items() if value_in(each, 0, "name") == "Jackets"]
    rule = {
        "rule_id": shop.next_id("catalog_rule"),
        "name": "Jacket season's end",
        "website_ids": [key for key in shop.websites if key],
        "customer_group_ids": sorted(shop.customer_groups),
        "simple_action": "by_percent",
        "discount_amount": 20,
        "conditions_serialized": _tree(
            {"attribute": "category_ids", "operator": "()", "value": ",".join(map(str, jackets))}
        ),
    }
    shop.companion["catalog_rules"] = [_BLANK | rule]
    shop.companion["catalog_rule_index"] = {"rules": []}


@route("GET", "storehand/catalog-rules", RESOURCE)
def search_rules(call: Call) -> Row:
    refusal = MagentoError("Filter and sort only by %1.", ", ".join(_SEARCHABLE))
    found = search(
        call, call.shop.companion["catalog_rules"], Columns(_SEARCHABLE, refuse=lambda _: refusal), _show
    )
    return pick(found, "items", "total_count")


@route("GET", "storehand/catalog-rules/:id", RESOURCE)
def get_rule(call: Call) -> Row:
    return _show(_rule(call.shop, call.arg("id", int)))


@route("POST", "storehand/catalog-rules", RESOURCE)
def create_rule(call: Call) -> Row:
    rule = _draft(call, None) | {"rule_id": call.shop.next_id("catalog_rule")}
    if rule["is_active"]:
        catalog_rules.invalidate(call.shop)
    call.shop.companion["catalog_rules"].append(rule)
    return _show(rule)


@route("PUT", "storehand/catalog-rules/:ruleId", RESOURCE)
def update_rule(call: Call) -> Row:
    rule = _rule(call.shop, call.arg("ruleId", int))
    draft = _draft(call, rule)
    if rule["is_active"] or draft["is_active"]:
        catalog_rules.invalidate(call.shop)
    rule.update(draft)
    return _show(rule)


@route("DELETE", "storehand/catalog-rules/:id", RESOURCE)
def delete_rule(call: Call) -> bool:
    rule = _rule(call.shop, call.arg("id", int))
    catalog_rules.invalidate(call.shop)
    call.shop.companion["catalog_rules"].remove(rule)
    return True


@route("POST", "storehand/catalog-rule-impact", RESOURCE)
def assess(call: Call) -> Row:
    shop, rule_id = call.shop, call.arg("rule", _FIELDS).get("rule_id")
    stored = _rule(shop, rule_id) if rule_id else None
    draft = _draft(call, stored)
    if not draft["website_ids"] or not draft["customer_group_ids"]:
        raise MagentoError("The rule lacks a website or a customer group.")
    views = (
        key for key, each in shop.views.items() if key and each["website_id"] == min(draft["website_ids"])
    )
    store_id = next(views, DEFAULT_STORE)
    catalogue = matching(shop, draft | {"conditions_serialized": _tree()}, shop.products.values(), store_id)
    matched = matching(shop, draft, catalogue, store_id)
    dropped = [each for each in matching(shop, stored or draft, catalogue, store_id) if each not in matched]
    today = catalog_rules.today(shop, store_id)
    running = [each for each in catalog_rules.active_rules(shop) if (each.get("to_date") or today) >= today]
    others = sorted(
        (each for each in running if each["rule_id"] != rule_id), key=lambda each: each["sort_order"]
    )

    def price(product: Row, rules: list[Row]) -> Decimal:
        day, group = max(today, draft.get("from_date") or ""), min(draft["customer_group_ids"])
        applied = catalog_rules.applying(shop, rules, product, store_id, group, day)
        by_rules = catalog_rules.price_by(applied, product, store_id)
        return min(by_rules, special_price_today(shop, product, store_id) or by_rules)

    tried = matched + dropped
    samples = [
        {"sku": each["sku"], "before": price(each, running), "after": price(each, [*others, draft])}
        for each in tried[:: len(tried) // 20 + 1]
    ]
    prices = [catalog_rules.regular_price(each, store_id) for each in matched]
    asked = {sku.lower() for sku in call.optional("skus", [str], [])}
    return visible(
        {
            "match_count": len(matched),
            "examined_count": len(catalogue),
            "catalog_count": len(catalogue),
            "lowest_price": min(prices, default=None),
            "highest_price": max(prices, default=None),
            "matching_skus": [each["sku"] for each in matched if each["sku"].lower() in asked],
            "overlaps": [
                {"rule": _show(each), "shared_count": shared}
                for each in others
                if (shared := len(matching(shop, each, matched, store_id)))
            ],
            "samples": sorted(samples, key=lambda each: each["before"] == each["after"])[:_MOST_SAMPLES],
        }
    )


@route("GET", "storehand/catalog-rule-index", RESOURCE)
def index_state(call: Call) -> Row:
    return {
        "status": "invalid" if catalog_rules.is_waiting(call.shop) else "valid",
        "scheduled": False,
        **pick(call.shop.companion["catalog_rule_index"], "updated_at"),
        "seconds_since_cron": 30,
        "product_count": len(call.shop.products),
        "most_products_at_once": _MOST_PRODUCTS_AT_ONCE,
    }


@route("POST", "storehand/catalog-rule-index", RESOURCE)
def apply_rules(call: Call) -> Row:
    if call.optional("now", bool, False):
        call.shop.companion["catalog_rule_index"] = {"rules": catalog_rules.active_rules(call.shop)}
    else:
        catalog_rules.invalidate(call.shop)
    return index_state(call)


def _rule(shop: Shop, rule_id: int) -> Row:
    rules: list[Row] = shop.companion["catalog_rules"]
    for rule in rules:
        if rule["rule_id"] == rule_id:
            return rule
    raise no_such_entity("rule_id", rule_id)


def _show(rule: Row) -> Row:
    unknown = {each["type"] for each in _nodes(json.loads(rule["conditions_serialized"]))} - {GROUP, TEST}
    return visible(rule | {"unknown_conditions": sorted(unknown) or None})


def _draft(call: Call, stored: Row | None) -> Row:
    given = visible(call.arg("rule", _FIELDS))
    given.pop("rule_id", None)
    rule = (stored or _BLANK) | given
    if "conditions_serialized" in given:
        _check_tree(call.shop, given["conditions_serialized"], (stored or _BLANK)["conditions_serialized"])
    if not stored or given != {"is_active": False}:
        _check(call.shop, rule)
    emptied = {name: None for name in ("description", "from_date", "to_date") if rule.get(name) == ""}
    ids = {name: sorted(set(rule[name])) for name in ("website_ids", "customer_group_ids")}
    return rule | emptied | ids | {"discount_amount": float(rule["discount_amount"])}


def _check(shop: Shop, rule: Row) -> None:
    refuse_emoji(rule["name"], rule.get("description") or "")
    first, last, action = rule.get("from_date"), rule.get("to_date"), rule.get("simple_action", "")
    problems = {
        "A rule needs a name of up to 255 characters.": not 0 < len(rule["name"].strip()) <= 255,
        "The priority must be 0 or greater.": rule["sort_order"] < 0,
        **{f'"{day}" is not a date such as 2026-03-31.': not _is_day(day) for day in (first, last) if day},
        "End Date must follow Start Date.": first and last and first > last,
        "Please specify a website.": not rule["website_ids"],
        "Please specify Customer Groups.": not rule["customer_group_ids"],
        "Unknown action.": action not in ("by_percent", "by_fixed", "to_percent", "to_fixed"),
        "Percentage discount should be between 0 and 100.": (
            action.endswith("percent") and not 0 <= rule["discount_amount"] <= 100
        ),
        "Discount value should be 0 or greater.": rule["discount_amount"] < 0,
    }
    if problem := next((sentence for sentence, holds in problems.items() if holds), None):
        raise MagentoError(problem)
    for name, table in (("website_ids", shop.websites), ("customer_group_ids", shop.customer_groups)):
        if missing := set(rule[name]) - set(table):
            raise no_such_entity("id", min(missing))


def _is_day(text: str) -> bool:
    try:
        return str(date.fromisoformat(text)) == text
    except ValueError:
        return False


def _check_tree(shop: Shop, text: str, stored: str) -> None:
    try:
        root = json.loads(text)
    except ValueError:
        root = None
    if not isinstance(root, dict) or root.get("type") != GROUP:
        raise MagentoError("The conditions must be JSON, with a %1 at the root.", GROUP)
    kept = list(_nodes(json.loads(stored)))
    for node in (each for each in _nodes(root) if each not in kept):
        kind = node.get("type", "") if isinstance(node, dict) else ""
        if kind not in (GROUP, TEST):
            raise MagentoError('"%1" is not a condition that this store offers for catalog rules.', kind)
        if kind == GROUP and (node.get("aggregator") not in ("all", "any") or node.get("value") is None):
            raise MagentoError('A group of conditions needs the aggregator "all" or "any", and a value.')
        exists = node.get("attribute") in (*shop.attributes, "attribute_set_id")
        if kind == TEST and not (exists and node.get("operator") in _OPERATORS):
            raise MagentoError("A product condition needs an existing attribute, an operator and a value.")


def _nodes(node: Any) -> Iterator[Any]:
    yield node
    for member in node.get("conditions") or () if isinstance(node, dict) else ():
        yield from _nodes(member)
