"""A rule's two trees of conditions, as Magento's REST API spells them."""

from collections.abc import Iterator, Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

Node = dict[str, Any]

_CLASSES = "Magento\\SalesRule\\Model\\Rule\\Condition\\"
CART_GROUP = f"{_CLASSES}Combine"
CART_TEST = f"{_CLASSES}Address"
ITEM_GROUP = f"{_CLASSES}Product\\Combine"
ITEM_TEST = f"{_CLASSES}Product"
ITEM_FOUND = f"{_CLASSES}Product\\Found"
ITEM_TOTAL = f"{_CLASSES}Product\\Subselect"
OWN_TYPES = (CART_GROUP, CART_TEST, ITEM_GROUP, ITEM_TEST, ITEM_FOUND, ITEM_TOTAL)

# Each tree's field in a rule, and the type of its root.
CART_TREE, ITEM_TREE = "condition", "action_condition"
ROOTS = {CART_TREE: CART_GROUP, ITEM_TREE: ITEM_GROUP}

_INCLUDING, _EXCLUDING = ("==", "()", "{}"), ("!=", "!()", "!{}")


def comparison(kind: str, attribute: str, operator: str, value: str | list[str]) -> Node:
    return {"condition_type": kind, "attribute_name": attribute, "operator": operator, "value": value}


def group(kind: str, members: Sequence[Node], *, any_of: bool = False, true: bool = True) -> Node:
    return {
        "condition_type": kind,
        "aggregator_type": "any" if any_of else "all",
        "value": str(int(true)),
        "conditions": list(members),
    }


def tree_of(rule: Node, field: str) -> Node:
    tree: Node = rule.get(field) or group(ROOTS[field], [])
    return tree


def kind_of(node: Node) -> str:
    return str(node.get("condition_type"))


def members_of(node: Node) -> list[Node]:
    return node.get("conditions") or []


def is_true(node: Node) -> bool:
    """Whether a group wants its members true. PHP decides that, so "0" is false."""
    return node.get("value") not in (None, False, "", "0")


def is_any(node: Node) -> bool:
    return node.get("aggregator_type") != "all" and len(members_of(node)) > 1


def is_plain(node: Node) -> bool:
    """A group that only asks for all of its members."""
    return is_true(node) and not is_any(node)


def values_of(node: Node) -> list[str]:
    value = node.get("value")
    if isinstance(value, list):
        return [str(each) for each in value]
    text = "" if value is None or value is False else str(value)
    if node.get("operator") in ("()", "!()") or node.get("attribute_name") == "category_ids":
        return [each.strip() for each in text.replace(";", ",").split(",") if each.strip()]
    return [text]


def number_of(node: Node) -> Decimal | None:
    try:
        number = Decimal(str(node.get("value")))
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def walk(node: Node) -> Iterator[Node]:
    yield node
    for member in members_of(node):
        yield from walk(member)


def restricts(node: Node, *, negated: bool = False) -> bool:
    """False for what every cart meets, such as an empty group, and for "everything except"."""
    kind, operator = kind_of(node), node.get("operator")
    if kind in (CART_GROUP, ITEM_GROUP, ITEM_FOUND):
        members = [restricts(each, negated=negated == is_true(node)) for each in members_of(node)]
        one_is_enough = is_any(node) != negated
        return bool(members) and (all if one_is_enough else any)(members)
    if operator in _EXCLUDING:
        return negated
    if operator in _INCLUDING:
        return not negated
    if kind == CART_TEST and operator in (">=", ">") and (least := number_of(node)) is not None:
        return negated or least > 1 or (least == 1 and operator == ">")
    return True
