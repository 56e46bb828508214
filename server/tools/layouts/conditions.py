"""Magento saves any conditions for a product list, and a wrong one shows only on the storefront."""

import re

from server.layouts.nodes import Node
from server.magento.model import StoreModel
from server.magento.names import attribute_coded, suggest
from server.magento.reader import StoreReader

_NOT_ATTRIBUTES = ("attribute_set_id", "category_ids")
_MOST_CHECKED = 20


async def doubts(store: StoreReader, root: Node) -> list[str]:
    """Warnings about new conditions that name no attribute, or a value that theirs cannot have."""
    checked = [
        (node, each)
        for node in root.walk()
        for each in added_to(node)
        if each["attribute"] not in _NOT_ATTRIBUTES
    ][:_MOST_CHECKED]
    await store.refresh_attributes(each["attribute"] for _, each in checked)
    if "attributes" in store.model.refused:
        return []
    return [
        f"In a condition of {node}, {doubt}" for node, each in checked if (doubt := _doubt(store.model, each))
    ]


def added_to(node: Node) -> list[dict[str, str]]:
    old = node.stored.values.get("conditions") if node.stored else None
    return [each for each in node.values.get("conditions") or () if each not in (old or ())]


def operands(condition: dict[str, str]) -> list[str]:
    return [each.strip() for each in condition["value"].split(",")]


def _doubt(model: StoreModel, condition: dict[str, str]) -> str | None:
    code = condition["attribute"]
    if not (attribute := attribute_coded(model, code)):
        return f"there is no product attribute {code!r}. {suggest(code, model.attributes)}"
    for value in operands(condition):
        if attribute.input in ("price", "weight") and not re.fullmatch(r"-?\d*\.?\d+", value):
            return f"{code} is compared with {value!r}, which is not a plain number."
        if attribute.options and value not in attribute.options:
            ids = [key for key, label in attribute.options.items() if label.casefold() == value.casefold()]
            hint = f"Give its id, {ids[0]}." if ids else "An option goes by its id."
            return f"{code} has no option with the id {value!r}. {hint}"
    return None
