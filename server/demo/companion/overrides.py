"""The values that store views have of their own, for products and categories."""

from copy import deepcopy

from server.demo.rest.errors import MagentoError, NotFound
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop
from server.demo.subjects.categories import CATEGORIES, category_by_id
from server.demo.subjects.product_saving import PRODUCT_INPUT, save_product
from server.demo.subjects.product_values import write_value
from server.demo.subjects.products import PRODUCTS

_REMOVABLE = ("name", "is_active", "include_in_menu")


@route("GET", "storehand/products/:sku/overrides", PRODUCTS)
def list_for_product(call: Call) -> list[Row]:
    return _overrides(_product(call.shop, call.arg("sku", str)))


@route("POST", "storehand/products/save-in-view", PRODUCTS)
def save_in_view(call: Call) -> bool:
    sent, view = call.arg("product", PRODUCT_INPUT), _view(call)
    before = deepcopy(_product(call.shop, sent.get("sku", ""))["_values"])
    product = save_product(call.shop, view, sent)
    kept = {*before.get(view, ()), *call.optional("overriding", [str], ())} - {
        *call.optional("inheriting", [str], ())
    }
    for code in product["_values"].get(view, {}).keys() - kept - {"url_key"}:
        if code in call.shop.attributes:
            write_value(call.shop, product, view, code, None)
        else:  # an image's label
            del product["_values"][view][code]
    if product["_values"].get(view) == {}:
        del product["_values"][view]
    return True


@route("GET", "storehand/categories/:categoryId/overrides", CATEGORIES)
def list_for_category(call: Call) -> list[Row]:
    return _overrides(category_by_id(call.shop, call.arg("categoryId", int)))


@route("POST", "storehand/categories/:categoryId/use-default", CATEGORIES)
def use_default(call: Call) -> bool:
    view, codes = _view(call), call.arg("attributeCodes", [str])
    if not codes or not {*codes} <= {*_REMOVABLE}:
        raise MagentoError("Give one or more of %1.", ", ".join(_REMOVABLE))
    category = category_by_id(call.shop, call.arg("categoryId", int))
    own = category["_values"].pop(view, {})
    if left := {code: value for code, value in own.items() if code not in codes}:
        category["_values"][view] = left
    category["updated_at"] = call.shop.now
    return True


def _product(shop: Shop, sku: str) -> Row:
    if sku.lower() not in shop.product_ids:
        raise NotFound("No product has this SKU.")
    return shop.products[shop.product_ids[sku.lower()]]


def _view(call: Call) -> int:
    if call.store_id == ADMIN_STORE:
        raise MagentoError("Name a store view in the path.")
    return call.store_id


def _overrides(entity: Row) -> list[Row]:
    by_view = entity["_values"].items()
    return [
        {"store_id": view, "attribute_codes": [*own]} for view, own in by_view if view != ADMIN_STORE and own
    ]
