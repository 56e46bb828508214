"""A catalog rule in the shape of a cart rule, so that the code for those can read and edit it.

Its conditions become a tree of item tests. That only renames, so whatever we do not understand comes back.
"""

import json
from typing import Any

from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import catalog_rules
from server.tools.kit.results import quantity
from server.tools.promotions import lookup, nodes
from server.tools.promotions.wording import Wording, learn_names

RIGHT = "Magento_CatalogRule::promo_catalog"
KIND = lookup.Kind("catalog price rule", catalog_rules.RULES, catalog_rules.RULE)
ROUTES = [KIND.many, KIND.one]
TREE = nodes.ITEM_TREE
SERIALIZED = "conditions_serialized"
UNKNOWN = "unknown_conditions"  # the classes that the companion would not accept again

_CLASSES = "Magento\\CatalogRule\\Model\\Rule\\Condition\\"


def _both_ways(pairs: dict[str, str]) -> dict[str, str]:
    return pairs | {ours: theirs for theirs, ours in pairs.items()}


_KEYS = _both_ways({"type": "condition_type", "attribute": "attribute_name", "aggregator": "aggregator_type"})
_TYPES = _both_ways({f"{_CLASSES}Combine": nodes.ITEM_GROUP, f"{_CLASSES}Product": nodes.ITEM_TEST})


async def whole_rule(store: StoreReader, name: str) -> Record:
    return (await complete(store, await lookup.find_rule(store, name, KIND)))[0]


async def complete(store: StoreReader, *rules: Record) -> list[Record]:
    """Each with its tree, and with an empty text where the store has none. Names are learnt too."""
    blank = dict.fromkeys(("description", "from_date", "to_date"), "")
    whole = [blank | rule | {TREE: _renamed(json.loads(rule[SERIALIZED]))} for rule in rules]
    await learn_names(store, whole)
    return whole


def serialized(tree: nodes.Node) -> str:
    # As PHP writes it: Magento finds the rules that use an attribute by searching this text.
    return json.dumps(_renamed(tree), separators=(",", ":"))


def sendable(rule: Record) -> Record:
    return {field: value for field, value in rule.items() if field not in (TREE, UNKNOWN, "rule_id")}


def values_of(rule: Record, model: StoreModel) -> dict[str, Any]:
    words, tree = lookup.wording_for(rule, model), nodes.tree_of(rule, TREE)
    return lookup.common_values(rule, model) | {
        "discount": _discount(rule, words),
        "conditions": words.of(tree) if nodes.members_of(tree) else "every product",
    }


def _discount(rule: Record, words: Wording) -> str:
    amount = rule["discount_amount"]
    match rule["simple_action"]:
        case "by_percent":
            return f"{quantity(amount)}% off"
        case "by_fixed":
            return f"{words.amount(amount)} off each item"
        case "to_percent":
            return f"{quantity(amount)}% of the price"
        case "to_fixed":
            return f"a price of {words.amount(amount)} at most"
        case other:
            return f"an extension's discount: {other}, amount {quantity(amount)}"


def _renamed(node: nodes.Node) -> nodes.Node:
    """From Magento's names to ours, or back."""

    def value_of(key: str, value: Any) -> Any:
        if key == "conditions" and value:
            # PHP writes a list with a gap in it as an object.
            return [_renamed(each) for each in (value.values() if isinstance(value, dict) else value)]
        return _TYPES.get(value, value) if key in ("type", "condition_type") else value

    return {_KEYS.get(key, key): value_of(key, value) for key, value in node.items()}
