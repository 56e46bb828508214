"""A configurable product with its children, and the attributes that tell those apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from server.errors import ToolError
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.model import StoreModel, View
from server.magento.names import scope_of
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.products import forms, parts, values
from server.tools.products.saving import find_product

LINKS, OPTIONS = "configurable_product_links", "configurable_product_options"


@dataclass(frozen=True)
class Family:
    parent: Record
    codes: list[str]  # what it varies by, in the order in which shoppers choose
    children: list[Record]

    @property
    def sku(self) -> str:
        return str(self.parent["sku"])

    @property
    def child_ids(self) -> list[Any]:
        return [each["id"] for each in self.children]

    def child_with(self, held: Mapping[str, Any]) -> Record | None:
        """The child that has these values for all the attributes that it varies by."""
        wanted = [held.get(code) for code in self.codes]
        alike = (
            each for each in self.children if [*map(values.custom_values(each).get, self.codes)] == wanted
        )
        return next(alike, None)

    def stock_warnings(self) -> list[str]:
        item = self.parent["extension_attributes"].get("stock_item") or {}
        warning = (
            f"{self.sku} itself is marked out of stock, which hides all of its variants. See update_stock."
        )
        return [] if item.get("is_in_stock", True) else [warning]


async def family_of(store: StoreReader, sku: str, view: View | None = None) -> Family:
    parent = await find_product(store, sku, view)
    if parent["type_id"] != "configurable":
        raise ToolError(
            f"{parent['sku']} is a {parent['type_id']} product, and only a configurable one has variants."
        )
    if not all(
        store.model.attribute_by_id(each["attribute_id"]) for each in parts.extension(parent, OPTIONS)
    ):
        await store.refresh("attributes")
    codes = [each.attribute for each in parts.varies_by(parent, store.model) if each.attribute]
    ids, criteria = parts.extension(parent, LINKS), Criteria().sorted_by("entity_id")
    children = await search_among(store, catalog.PRODUCTS, "entity_id", ids, criteria, scope_of(view))
    await values.learn_labels(store, map(values.custom_values, children))
    return Family(parent, codes, children)


def check_varies(form: forms.Form, code: str) -> None:
    field = form.field(code)
    if (field["frontend_input"], field.get("scope"), field.get("is_user_defined")) != (
        "select",
        "global",
        True,
    ):
        raise ToolError(
            f"A product cannot vary by {code}. That takes one of the store's own drop-down or swatch "
            "attributes, with global scope."
        )


def options_for(model: StoreModel, codes: Sequence[str], child: Mapping[str, Any]) -> list[Record]:
    """Magento demands a value for each option, and then takes them all from the children."""
    return [
        {
            "attribute_id": str(model.attributes[code].id),
            "label": model.attributes[code].label,
            "position": position,
            "values": [{"value_index": int(child[code])}],
        }
        for position, code in enumerate(codes)
    ]


def labels_of(model: StoreModel, codes: Sequence[str], held: Mapping[str, Any]) -> list[str]:
    return [str(values.shown(model, code, held.get(code))) for code in codes]
