"""Changing and reindexing many products in one request."""

import re
from collections.abc import Sized
from contextlib import suppress
from copy import deepcopy
from datetime import datetime
from decimal import Decimal

from server.demo.rest.errors import MagentoError
from server.demo.rest.inputs import ListOf, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop
from server.demo.subjects.categories import CATEGORIES, category_by_id
from server.demo.subjects.product_values import attributes_of, write_value
from server.demo.subjects.products import PRODUCTS
from server.demo.subjects.scoped import value_in

_MOST_ENTRIES, _MOST_REINDEXED = 1000, 500
_NO_SUCH_SKU = "No product has this SKU."
_CHANGES = ("prices", "stock", "categories", "attributes")
_NEED_A_SAVE = """
    url_key url_path visibility price_type shipment_type sku_type weight_type tier_price
    custom_design custom_design_from custom_design_to custom_layout options_container page_layout
    quantity_and_stock_status
"""
_FORMS = {
    "int": r"-?\d{1,9}",
    "decimal": r"\d{1,14}(\.\d{1,6})?",
    "datetime": r"\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d)?",
    "varchar": r".{1,255}",
    "text": r".+",
}


@route("GET", "storehand/products/mass-attributes", PRODUCTS)
def list_attribute_codes(call: Call) -> list[str]:
    return [
        code
        for code, each in call.shop.attributes.items()
        if each["backend_type"] in _FORMS and each["is_visible"] and each["frontend_input"] != "media_image"
        if code not in _NEED_A_SAVE.split()
    ]


@route("POST", "storehand/products/values", PRODUCTS)
def set_values(call: Call) -> list[Row]:
    shop, entries = call.shop, call.arg("values", ListOf("NewValue", texts("sku code value")))
    _insist_on_at_most(_MOST_ENTRIES, entries)
    by_sku: dict[str, Row] = {}
    for each in entries:
        by_sku.setdefault(each["sku"], {})[each["code"]] = each.get("value")
    refusals, codes = [], list_attribute_codes(call)
    for sku, wanted in by_sku.items():
        product = _found(shop, sku)
        reasons = (_why_not(call, product, code, value, codes) for code, value in wanted.items() if product)
        if not product or (reason := next(filter(None, reasons), None) or _backwards(call, product, wanted)):
            refusals.append({"sku": sku, "reason": reason if product else _NO_SUCH_SKU})
            continue
        shop.stale_prices.setdefault(product["id"], deepcopy(product["_values"]))
        product["updated_at"] = shop.now
        for code, value in wanted.items():
            write_value(shop, product, call.store_id, code, value and _stored(shop.attributes[code], value))
    return refusals


@route("POST", "storehand/categories/:categoryId/members", CATEGORIES)
def set_members(call: Call) -> list[Row]:
    members = call.arg("members", ListOf("Membership", {"sku": str, "position": int}))
    _insist_on_at_most(_MOST_ENTRIES, members)
    category_id, refusals = category_by_id(call.shop, call.arg("categoryId", int))["id"], []
    for member in members:
        if not (product := _found(call.shop, member["sku"])):
            refusals.append({"sku": member["sku"], "reason": _NO_SUCH_SKU})
        elif member.get("position") is None:
            product["_categories"].pop(category_id, None)
        else:
            product["_categories"][category_id] = member["position"]
    return refusals


@route("POST", "storehand/products/reindex", PRODUCTS)
def reindex(call: Call) -> list[str]:
    """The price index is the only one here that can fall behind."""
    skus, changed = call.arg("skus", [str]), call.arg("changed", [str])
    _insist_on_at_most(_MOST_REINDEXED, skus)
    if not changed or not {*changed} <= {*_CHANGES}:
        raise MagentoError("Give one or more of %1.", ", ".join(_CHANGES))
    found = [product for sku in skus if (product := _found(call.shop, sku))]
    for product in found:
        call.shop.stale_prices.pop(product["id"], None)
    return ["catalog_product_price", "catalogsearch_fulltext"] if found else []


def _insist_on_at_most(most: int, entries: Sized) -> None:
    if len(entries) > most:
        raise MagentoError("Send at most %max entries, not %count.", max=most, count=len(entries))


def _found(shop: Shop, sku: str) -> Row | None:
    return shop.products.get(shop.product_ids.get(sku.lower(), 0))


def _why_not(call: Call, product: Row, code: str, value: str | None, codes: list[str]) -> str | None:
    if code not in codes:
        return f"{code} cannot be set without a save of the product."
    if code not in call.shop.attribute_sets[product["attribute_set_id"]]["_attributes"]:
        return f"{code} is not in the attribute set of the product."
    if not (attribute := attributes_of(call.shop, product).get(code)):
        return f"A {product['type_id']} product has no {code}."
    if call.store_id != ADMIN_STORE and attribute["scope"] == "global":
        return f"{code} is the same in all store views."
    if value is None:
        is_needed = call.store_id == ADMIN_STORE and (attribute["is_required"] or code == "status")
        return f"{code} cannot be empty." if is_needed else None
    return None if _stored(attribute, value) else f"That is not a value that {code} can hold."


def _stored(attribute: Row, value: str) -> str | None:
    kind, chosen = attribute["backend_type"], attribute["frontend_input"]
    if not re.fullmatch(_FORMS[kind], value, re.DOTALL):
        return None
    if kind == "datetime":
        with suppress(ValueError):
            return f"{datetime.fromisoformat(value):%Y-%m-%d %H:%M:%S}"
        return None
    if chosen in ("boolean", "select", "multiselect"):
        options = {"0", "1"} if chosen == "boolean" else attribute["_options"].keys()
        return value if {*(value.split(",") if chosen == "multiselect" else [value])} <= options else None
    return f"{Decimal(value):.6f}" if kind == "decimal" else value


def _backwards(call: Call, product: Row, wanted: Row) -> str | None:
    for codes in (("news_from_date", "news_to_date"), ("special_from_date", "special_to_date")):
        first, last = (wanted.get(code, value_in(product, call.store_id, code)) for code in codes)
        if wanted.keys() & codes and first and last and first[:10] > last[:10]:
            return f"{codes[0]} would be later than {codes[1]}."
    return None
