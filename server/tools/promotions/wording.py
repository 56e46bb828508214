"""Any tree of conditions in words, whoever made it."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from server.magento.model import StoreModel
from server.magento.reader import StoreReader
from server.tools.kit.results import money
from server.tools.promotions import nodes
from server.tools.promotions.nodes import Node, is_any, is_true, kind_of, members_of

_AMOUNTS = {
    "base_subtotal": "the subtotal",
    "base_subtotal_with_discount": "the subtotal after discounts",
    "base_subtotal_total_incl_tax": "the subtotal with tax",
    "base_row_total": "the subtotal",
    "quote_item_price": "the price in the cart",
    "quote_item_row_total": "the line's total",
}
_CART_SUBJECTS = _AMOUNTS | {
    "total_qty": "the total quantity",
    "qty": "the quantity",
    "weight": "the total weight",
    "payment_method": "the payment method",
    "shipping_method": "the shipping method",
    "postcode": "the shipping postcode",
    "region": "the shipping region",
    "region_id": "the shipping region's id",
    "country_id": "the shipping country",
}
_ITEM_SUBJECTS = _AMOUNTS | {
    "sku": "the SKU",
    "category_ids": "the category",
    "attribute_set_id": "the attribute set",
    "quote_item_qty": "the line's quantity",
}
_VERBS = {
    "==": "is",
    "()": "is",
    "!=": "is not",
    "!()": "is not",
    ">=": "is at least",
    "<=": "is at most",
    ">": "is above",
    "<": "is below",
    "{}": "contains",
    "!{}": "does not contain",
}


async def learn_names(store: StoreReader, rules: list[Node]) -> None:
    """Look up the categories, options and groups in these rules that are newer than the model."""
    trees = (nodes.tree_of(rule, field) for rule in rules for field in nodes.ROOTS)
    tests = [each for tree in trees for each in nodes.walk(tree) if kind_of(each) == nodes.ITEM_TEST]
    for test in tests:
        code, values = str(test.get("attribute_name")), set(nodes.values_of(test))
        known = store.model.attributes.get(code)
        if code == "category_ids" and not values <= set(map(str, store.model.categories)):
            await store.refresh("categories")
        elif code not in _ITEM_SUBJECTS and not (known and values <= known.options.keys()):
            await store.refresh_attributes([code])
    if any(each not in store.model.customer_groups for rule in rules for each in rule["customer_group_ids"]):
        await store.refresh("customer_groups")


@dataclass
class Wording:
    model: StoreModel
    currency: str | None

    def amount(self, amount: object) -> str:
        return f"{money(str(amount))} {self.currency or ''}".strip()

    def carts(self, tree: Node) -> str:
        return self.of(tree) if members_of(tree) else "any cart"

    def items(self, tree: Node) -> str:
        return f"items where {self.of(tree)}" if members_of(tree) else "every item"

    def of(self, node: Node, *, nested: bool = False) -> str:
        kind, members = kind_of(node), members_of(node)
        if kind in (nodes.CART_TEST, nodes.ITEM_TEST):
            return self._test(node)
        if kind == nodes.ITEM_FOUND:
            return self._found(node, found=is_true(node))
        if kind == nodes.ITEM_TOTAL:
            return f"among the items{self._where(node)}, {self._test(node)}"
        if kind not in nodes.OWN_TYPES:
            setting = (str(node[name]) for name in ("attribute_name", "operator", "value") if node.get(name))
            return f"[an extension's condition: {' '.join([kind, *setting])}]{self._where(node)}"
        if is_true(node) or not members:
            return self._joined(node, nested=nested)
        if len(members) == 1 and kind_of(members[0]) == nodes.ITEM_FOUND:
            return self._found(members[0], found=not is_true(members[0]))
        # "All are false" denies that any is true, and the other way round.
        return f"not ({self._joined(node | {'aggregator_type': 'all' if is_any(node) else 'any'})})"

    def _found(self, node: Node, *, found: bool) -> str:
        return f"the cart has {'an' if found else 'no'} item{self._where(node)}"

    def _where(self, node: Node) -> str:
        return f" where {self._joined(node, nested=True)}" if members_of(node) else ""

    def _joined(self, node: Node, *, nested: bool = False) -> str:
        members = members_of(node)
        if len(members) <= 1:
            return self.of(members[0], nested=nested) if members else "anything"
        tests = {(kind_of(each), each.get("attribute_name"), each.get("operator")) for each in members}
        alike = "==" if is_any(node) else "!="
        if (
            len(tests) == 1
            and kind_of(members[0]) != nodes.ITEM_TOTAL
            and members[0].get("operator") == alike
        ):
            return self.of(members[0] | {"value": [v for each in members for v in nodes.values_of(each)]})
        text = (" or " if is_any(node) else " and ").join(self.of(each, nested=True) for each in members)
        return f"({text})" if nested else text

    def _test(self, node: Node) -> str:
        code, operator = str(node.get("attribute_name")), str(node.get("operator"))
        of_item = kind_of(node) == nodes.ITEM_TEST
        attribute = self.model.attributes.get(code) if of_item else None
        subject = (_ITEM_SUBJECTS if of_item else _CART_SUBJECTS).get(code)
        subject = subject or (attribute.label if attribute else code)
        if operator == "<=>":
            return f"{subject} is not set"
        options = attribute.options if attribute else {}
        values = [options.get(each) or self._value(code, each) for each in nodes.values_of(node)]
        listed = " or ".join(filter(None, [", ".join(values[:-1]), *values[-1:]])) or "empty"
        return f"{subject} {_VERBS.get(operator, operator)} {listed}"

    def _value(self, code: str, stored: str) -> str:
        if code in _AMOUNTS and nodes.number_of({"value": stored}) is not None:
            return self.amount(stored)
        if code == "attribute_set_id" and stored.isdecimal():
            return self.model.attribute_sets.get(int(stored), stored)
        if code == "category_ids" and stored.isdecimal():
            if int(stored) not in self.model.categories:
                return f"a deleted one (id {stored})"
            path = self.model.category_path(int(stored))
            return path if self._paths[path] == 1 else f"{path} (id {stored})"
        return repr(stored) if "," in stored else stored

    @cached_property
    def _paths(self) -> Counter[str]:
        return Counter(map(self.model.category_path, self.model.categories))
