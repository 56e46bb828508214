"""Reading and saving the product that a component belongs to.

Magento's own routes for images and options save the whole product without a way to keep its empty attributes
empty, and those for downloads leave the price index stale. So a list is saved with the product instead.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from server.changes.plan import Change, Plan, Step, differences
from server.errors import ToolError
from server.magento import names
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.kit.args import Args, Sku, StoreName
from server.tools.products import forms, overrides, saving, values

Position = Annotated[int, Field(ge=0, le=1_000_000)]

_MEMBER_TYPES = ("simple", "virtual", "downloadable")


class OfProduct(Args):
    sku: Sku


class InView(OfProduct):
    store: StoreName = None


async def product_of(
    store: StoreReader, sku: str, type_id: str | None = None, view: str | None = None
) -> Record:
    product = await saving.find_product(store, sku, await names.view(store, view))
    if type_id and product["type_id"] != type_id:
        raise ToolError(
            f"{product['sku']} is a {product['type_id']} product, and this needs a {type_id} one."
        )
    return product


async def products_of(store: StoreReader, skus: list[str]) -> dict[str, Record]:
    """By SKU in lower case. Each must exist."""
    fields = "sku,name,type_id,status,visibility,options[is_require],extension_attributes[website_ids]"
    records = await search_among(store, catalog.PRODUCTS, "sku", skus, Criteria(fields=fields))
    found = {each["sku"].lower(): each for each in records}
    if missing := [sku for sku in skus if sku.lower() not in found]:
        raise values.no_such_product(missing[0])
    return found


def check_member(member: Record, parent: Record) -> None:
    """Magento would store such a member of a bundle or a group, and then never show it."""
    sku, kind = member["sku"], parent["type_id"]
    if member["type_id"] not in _MEMBER_TYPES:
        raise ToolError(
            f"{sku} is a {member['type_id']} product, so it cannot be part of a {kind} one. "
            "Name one of its simple products."
        )
    if any(each["is_require"] for each in member.get("options") or ()):
        raise ToolError(
            f"{sku} has a required custom option, which a {kind} product cannot ask for. "
            "Make that optional first, with save_product_option."
        )


def why_unseen(other: Record, product: Record, *, on_its_own: bool) -> list[str]:
    """A warning if shoppers will not be shown `other` beside the product."""
    ours, theirs = (set(overrides.website_ids(each)) for each in (product, other))
    if other["status"] != values.STATUSES["enabled"]:
        why = "it is disabled"
    elif on_its_own and other["visibility"] in (
        values.VISIBILITIES[each] for each in ("not_visible", "search")
    ):
        why = "it is not visible in the catalogue"
    elif ours and not ours & theirs:
        why = f"it is on none of the websites of {product['sku']}"
    else:
        return []
    return [f"Shoppers will not see {other['sku']} there: {why}."]


def if_out_of_stock(parent: Record) -> list[str]:
    stock = (parent.get("extension_attributes") or {}).get("stock_item") or {}
    if stock.get("is_in_stock", True):
        return []
    return [
        f"{parent['sku']} itself is marked out of stock. Check it afterwards with explain_product_visibility."
    ]


def entities(product: Record) -> list[str]:
    return [saving.product_entity(product["sku"])]


def unchanged(product: Record, what: str) -> Plan:
    return Plan(summary=f"{what} of {product['sku']} is already as asked", entities=entities(product))


def changes_between(before: Mapping[str, Any], after: Mapping[str, Any]) -> list[Change]:
    return differences(before, {**dict.fromkeys(before), **after})


async def save_step(
    store: StoreReader, product: Record, does: str, lists: Record, attributes: Record | None = None
) -> Step:
    form = await forms.form_of(store, product["attribute_set_id"], product["type_id"])
    request = saving.save_request(product, form, attributes or {})
    return Step(does=does, request=replace(request, body={"product": request.body["product"] | lists}))
