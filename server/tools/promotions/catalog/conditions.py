"""Where a catalog rule's conditions differ from those on a cart's items.

Magento tests each product by itself, and then gives a variant the rule if either it or its parent passed.
"""

from server.errors import ToolError
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.promotions import clauses, lookup, nodes, preview, trees
from server.tools.promotions.catalog.records import TREE
from server.tools.promotions.clauses import NOT
from server.tools.promotions.nodes import Node

_CONTAINS = {"()": "{}", "!()": "!{}"}
_ON_EVERY_PRODUCT = ("sku", "category", "attribute_set")


async def _real_key(store: StoreReader, key: str) -> str:
    if key in clauses.CART_KEYS:
        raise ToolError(
            f"{key} is about a cart, which a catalog rule never sees. Use create_cart_price_rule."
        )
    return await clauses.real_key(store, key, of_cart=False)


async def _clause(store: StoreReader, key: str, values: list[str]) -> Node:
    negated = key.startswith(NOT)
    if key.removeprefix(NOT) == "sku":
        products = await clauses.named_products(store, values)
        return clauses.sku_test(
            await clauses.skus_of(store, products, with_variants=negated), negated=negated
        )
    node = await clauses.item_clause(store, key, values)
    if isinstance(node["value"], list):
        # Here "is one of" would miss every product that has more than one value of a multiple select.
        return node | {"operator": _CONTAINS[node["operator"]]}
    return node


DIALECT = clauses.Dialect(_real_key, _clause)


def excluded_skus(rule: Record) -> list[str]:
    tests = nodes.walk(trees.parts_of(rule, TREE).get("not_sku", {}))
    return [sku for test in tests if nodes.kind_of(test) == nodes.ITEM_TEST for sku in nodes.values_of(test)]


def warnings(rule: Record, model: StoreModel) -> list[str]:
    parts = trees.parts_of(rule, TREE)
    said = preview.about_others("conditions", parts, lookup.wording_for(rule, model))
    exclusions = [key for key in parts if key.startswith(NOT) and key != "not_sku"]
    if exclusions:
        said.append(
            "A variant gets the rule if either it or its configurable product passes, so an exclusion must "
            "hold for both."
        )
    said += [
        f"`{key}` also leaves out the products that have no value for it."
        for key in exclusions
        if key.removeprefix(NOT) not in _ON_EVERY_PRODUCT
    ]
    return said + [
        f"Magento compares a multiple select's option ids as text, so `{key}` also takes in {alike}."
        for key, part in parts.items()
        if (alike := ", ".join(_mistaken_options(part, model)))
    ]


def _mistaken_options(test: Node, model: StoreModel) -> list[str]:
    attribute = model.attributes.get(str(test.get("attribute_name")))
    if not attribute or test.get("operator") not in _CONTAINS.values():
        return []
    meant = nodes.values_of(test)
    others = {option: label for option, label in attribute.options.items() if option not in meant}
    return [label for option, label in others.items() if any(each in option for each in meant)]
