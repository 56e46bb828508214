"""A cart rule's trees of conditions: how Magento 2.4.6 stores them, and when they hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from server.demo.rest.inputs import NUMBER
from server.demo.shop import Row, Shop, pick
from server.demo.subjects.scoped import value_in

CLASSES = "Magento\\SalesRule\\Model\\Rule\\Condition\\"
_GROUPS = ("Combine", "Product\\Combine", "Product\\Found", "Product\\Subselect")
_TESTS = ("Address", "Product")
_NEGATED = ("!=", "!()", "!{}", ">", "<")


@dataclass(frozen=True, slots=True)
class Item:
    product: Row
    qty: Decimal
    row_total: Decimal
    children: Sequence["Item"] = ()


@dataclass(frozen=True, slots=True)
class Basket:
    shop: Shop
    store_id: int
    address: Row  # with the cart's totals
    items: Sequence[Item]


def node(kind: str, *members: Row, **settings: Any) -> Row:
    group = {"aggregator_type": "all", "operator": None, "value": True} if kind in _GROUPS else {}
    inside = {"conditions": list(members)} if members else {}
    return {"condition_type": CLASSES + kind, **group, **inside, **settings}


def stored(sent: Row, kind: str) -> Row:
    """A member of an unknown type is dropped, and so is whatever REST has no field for."""
    if kind in _TESTS:
        test = node(kind, **pick(sent, "attribute_name", "operator", "value"))
        if kind == "Product" and isinstance(test.get("value"), str):
            test["value"] = re.sub(r"\s*,\s*", ",", test["value"])
        return test
    members = [stored(each, _kind(each)) for each in _members(sent) if _kind(each) in (*_GROUPS, *_TESTS)]
    own = ("attribute_name", "operator") if kind == "Product\\Subselect" else ()
    return node(kind, *members, **pick(sent, "aggregator_type", "value", *own))


def cart_meets(basket: Basket, condition: Row) -> bool:
    match _kind(condition):
        case "Combine":
            return _combined(condition, [{cart_meets(basket, each)} for each in _members(condition)])
        case "Address":
            return compare(condition, basket.address.get(condition["attribute_name"]))
        case "Product\\Found":
            lines = (each for item in basket.items for each in (item, *item.children))
            return any(item_meets(basket, each, condition) for each in lines)
        case "Product\\Subselect":
            matching = [each for each in basket.items if item_meets(basket, each, condition)]
            counted = "qty" if condition["attribute_name"] == "qty" else "row_total"
            return compare(condition, sum(getattr(each, counted) for each in matching))
    return True


def item_meets(basket: Basket, item: Item, condition: Row) -> bool:
    """A group tries each of its members on the line and on its children, and takes the best answer."""
    if _kind(condition) == "Product":
        return compare(condition, _value(basket, item, condition["attribute_name"]))
    tried = {"parent": [item], "children": item.children or [item], None: [*item.children, item]}
    answers = [
        {item_meets(basket, each, member) for each in tried[member.get("_attribute_scope")]}
        for member in _members(condition)
    ]
    return _combined(condition, answers)


def _combined(group: Row, answers: list[set[bool]]) -> bool:
    wanted = group["value"] not in (False, "0", "", None)
    return not answers or (all if group["aggregator_type"] == "all" else any)(wanted in a for a in answers)


def category_ids(shop: Shop, product: Row, store_id: int) -> list[str]:
    """Its own, and the anchors above them."""
    above = (each for own in product["_categories"] for each in shop.categories[own]["path"].split("/"))
    anchors = [c for c in above if value_in(shop.categories[int(c)], store_id, "is_anchor") == "1"]
    return [*map(str, product["_categories"]), *anchors]


def _value(basket: Basket, item: Item, code: str) -> Any:
    shop, product = basket.shop, item.product
    if code == "category_ids":
        return category_ids(shop, product, basket.store_id)
    own = {"quote_item_qty": item.qty, "quote_item_row_total": item.row_total}
    own |= {"quote_item_price": item.row_total / item.qty, **pick(product, "sku", "attribute_set_id")}
    value = own[code] if code in own else value_in(product, basket.store_id, code)
    if value is None and product["type_id"] == "configurable" and item.children:
        return _value(basket, item.children[0], code)
    is_list = shop.attributes.get(code, {}).get("frontend_input") == "multiselect"
    return str(value).split(",") if value and is_list else value


def compare(test: Row, actual: Any) -> bool:
    operator, wanted = test["operator"], test["value"]
    if operator in (">=", "<", "<=", ">"):
        if not NUMBER.fullmatch(str(actual)) or not NUMBER.fullmatch(str(wanted)):
            return False
        difference = Decimal(str(actual)) - Decimal(str(wanted))
        met = difference >= 0 if operator in (">=", "<") else difference <= 0
    else:
        if not isinstance(wanted, list):
            is_list = "(" in operator or isinstance(actual, list)
            wanted = re.split(r"[,;]", str(wanted)) if is_list else [wanted]
        have = [str(each).lower() for each in (actual if isinstance(actual, list) else [actual]) if each]
        within = have[0] if have and "{" in operator and not isinstance(actual, list) else have
        met = any(str(each).lower() in within for each in wanted)
    return met != (operator in _NEGATED)


def _kind(condition: Row) -> str:
    return str(condition.get("condition_type")).removeprefix(CLASSES)


def _members(condition: Row) -> list[Row]:
    return condition.get("conditions") or []
