"""Cart price rules. A save keeps every field that it does not send, and checks hardly any."""

from decimal import Decimal
from typing import Any

import orjson

from server.demo.rest.criteria import Columns, search
from server.demo.rest.errors import MagentoError, NotFound
from server.demo.rest.inputs import ListOf, integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, visible
from server.demo.subjects.rule_conditions import node, stored

RULES = "Magento_SalesRule::quote"
NO_COUPON, SPECIFIC_COUPON = "NO_COUPON", "SPECIFIC_COUPON"
_TREES = {"condition": "Combine", "action_condition": "Product\\Combine"}
_CONDITION: Row = {**texts("condition_type aggregator_type operator attribute_name"), "value": object}
_CONDITION["conditions"] = ListOf("SalesRule\\Api\\Data\\ConditionInterface", _CONDITION)
_FLAGS = (
    "is_active",
    "stop_rules_processing",
    "is_advanced",
    "apply_to_shipping",
    "is_rss",
    "use_auto_generation",
)
_NUMBERS = "uses_per_customer sort_order discount_step times_used uses_per_coupon"
_RULE = {
    **integers(f"rule_id {_NUMBERS}"),
    **texts("name description from_date to_date simple_action coupon_type simple_free_shipping"),
    **dict.fromkeys(_FLAGS, bool),
    **dict.fromkeys(("discount_amount", "discount_qty"), Decimal),
    **dict.fromkeys(("website_ids", "customer_group_ids", "product_ids"), [int]),  # noqa: RUF024
    **dict.fromkeys(_TREES, _CONDITION),
    "store_labels": ListOf("SalesRule\\Api\\Data\\RuleLabelInterface", {"store_id": int, "store_label": str}),
    "extension_attributes": object,
}
_SERIALISED = {"conditions_serialized": "condition", "actions_serialized": "action_condition"}
_COLUMNS = {
    *_FLAGS,
    *_SERIALISED,
    *f"rule_id name description from_date to_date coupon_type {_NUMBERS}".split(),
}


def add_rule(shop: Shop, **fields: Any) -> Row:
    rule_id = fields.get("rule_id") or shop.next_id("price_rule")
    shop.price_rules[rule_id] = {
        **dict.fromkeys(_FLAGS, False),
        **dict.fromkeys(_NUMBERS.split(), 0),
        **{field: node(kind) for field, kind in _TREES.items()},
        "store_labels": [],
        "website_ids": [],
        "customer_group_ids": [],
        "stop_rules_processing": True,
        "is_advanced": True,
        "coupon_type": NO_COUPON,
        "discount_amount": Decimal(0),
        **fields,
        "rule_id": rule_id,
    }
    return shop.price_rules[rule_id]


def coupons_of(shop: Shop, rule: Row) -> list[Row]:
    return [each for each in shop.coupons.values() if each["rule_id"] == rule["rule_id"]]


@route("GET", "salesRules/search", RULES)
def search_rules(call: Call) -> Row:
    return search(call, call.shop.price_rules.values(), Columns(_COLUMNS, _column), _show)


@route("GET", "salesRules/:ruleId", RULES)
def get_rule(call: Call) -> Row:
    return _show(_rule(call.shop, call.arg("ruleId", int)))


@route("POST", "salesRules", RULES)
def create_rule(call: Call) -> Row:
    return _save(call.shop, call.arg("rule", _RULE))


@route("PUT", "salesRules/:ruleId", RULES)
def update_rule(call: Call) -> Row:
    return _save(call.shop, call.put_entity("rule", _RULE, "rule_id"))


@route("DELETE", "salesRules/:ruleId", RULES)
def delete_rule(call: Call) -> bool:
    rule = _rule(call.shop, call.arg("ruleId", int))
    for coupon in coupons_of(call.shop, rule):
        del call.shop.coupons[coupon["code"].lower()]
    del call.shop.price_rules[rule["rule_id"]]
    return True


def _rule(shop: Shop, rule_id: int) -> Row:
    if rule_id not in shop.price_rules:
        raise NotFound("No such entity.")
    return shop.price_rules[rule_id]


def _save(shop: Shop, sent: Row) -> Row:
    existing = _rule(shop, sent["rule_id"]) if sent.get("rule_id") else {}
    merged = existing | visible(sent)
    _check(merged)
    merged |= {field: merged.get(field) or None for field in ("from_date", "to_date", "discount_qty")}
    merged |= {field: stored(merged[field], kind) for field, kind in _TREES.items() if sent.get(field)}
    labels = {each["store_id"]: each for row in (existing, sent) for each in row.get("store_labels") or ()}
    merged["store_labels"] = [labels[key] for key in sorted(labels) if labels[key]["store_label"]]
    rule = add_rule(shop, **merged)
    takes_one_code = rule["coupon_type"] == SPECIFIC_COUPON and not rule["use_auto_generation"]
    limits = {"usage_limit": "uses_per_coupon", "usage_per_customer": "uses_per_customer"}
    for coupon in coupons_of(shop, rule):
        if coupon["is_primary"] and not takes_one_code:
            del shop.coupons[coupon["code"].lower()]
        elif coupon["is_primary"]:
            coupon.update({own: rule[field] or None for own, field in limits.items()})
        elif rule["use_auto_generation"]:
            coupon.update(
                {own: rule[field] for own, field in limits.items() if rule[field] != existing[field]}
            )
    return _show(rule)


def _check(rule: Row) -> None:
    first, last = rule.get("from_date"), rule.get("to_date")
    faults = {
        "End Date must follow Start Date.; ": first and last and first > last,
        "Please specify a website.; ": rule.get("website_ids") == [],
        "Please specify Customer Groups.; ": rule.get("customer_group_ids") == [],
    }
    if message := "".join(text for text, found in faults.items() if found):
        raise MagentoError(message)


def _column(rule: Row, name: str) -> Any:
    if name in _SERIALISED:
        return orjson.dumps(rule[_SERIALISED[name]], default=str).decode().replace('"_', '"')
    if name == "coupon_type":
        return {NO_COUPON: 1, SPECIFIC_COUPON: 2}.get(rule[name], 3)
    return rule.get(name)


def _show(rule: Row) -> Row:
    def tree(condition: Row) -> Row:
        shown = {key: value for key, value in condition.items() if key[0] != "_"}
        return shown | ({"conditions": list(map(tree, shown["conditions"]))} if "conditions" in shown else {})

    return visible(rule) | {field: tree(rule[field]) for field in _TREES}
