"""Creating, editing, moving and deleting categories, and putting products in them."""

from server.demo.rest.errors import MagentoError, no_such_entity
from server.demo.rest.inputs import ListOf, integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop
from server.demo.subjects.categories import (
    CATEGORIES,
    active_children,
    add_category,
    category_by_id,
    children_of,
    show_category,
    subtree_ids,
)
from server.demo.subjects.product_urls import formatted
from server.demo.subjects.products import product_by_sku
from server.demo.subjects.scoped import value_in

_CATEGORY = {
    **integers("id parent_id position level"),
    **texts("name children created_at updated_at path"),
    **dict.fromkeys(("is_active", "include_in_menu"), bool),
    "available_sort_by": [str],
    "custom_attributes": ListOf("Framework\\Api\\AttributeValue", {"attribute_code": str, "value": object}),
}
_LINK = {**texts("sku category_id"), "position": int}
_TOP_LEVEL = ("name", "is_active", "include_in_menu")
_CUSTOM = """
    description image meta_title meta_keywords meta_description display_mode landing_page is_anchor
    custom_design page_layout default_sort_by url_key
"""


@route("POST", "categories", CATEGORIES)
def create_category(call: Call) -> Row:
    sent, shop = call.arg("category", _CATEGORY), call.shop
    if not sent.get("parent_id"):
        raise no_such_entity("id", "0")
    parent = category_by_id(shop, sent["parent_id"])
    values: Row = {"include_in_menu": True, "is_anchor": "1"} | _values(sent)
    for code, label in (("name", "Name"), ("is_active", "Is Active")):
        if values.get(code) in (None, ""):
            raise _not_saved(f'The "{label}" attribute value is empty. Set the attribute and try again.')
    values["url_key"] = formatted(values.get("url_key") or values["name"])
    category_id = shop.next_id("category")  # a refusal from here on has used the id up
    if _is_taken(shop, parent["id"], ADMIN_STORE, values["url_key"], category_id):
        raise _not_saved("URL key for specified store already exists.")
    category = add_category(shop, parent["id"], values, category_id)
    _rewrite_paths(shop, category)
    return show_category(call, category)


@route("PUT", "categories/:id", CATEGORIES)
def save_category(call: Call) -> Row:
    """It ignores `parent_id`."""
    sent, shop = call.put_entity("category", _CATEGORY, "id"), call.shop
    category, values = category_by_id(shop, sent.get("id", 0)), _values(sent)
    if values.get("url_key"):
        values["url_key"] = formatted(values["url_key"])
        if _is_taken(shop, category["parent_id"], call.store_id, values["url_key"], category["id"]):
            raise _not_saved("URL key for specified store already exists.")
    for code, value in values.items():
        _write(category, ADMIN_STORE if code == "is_anchor" else call.store_id, code, value)
    category.update(position=sent.get("position", category["position"]), updated_at=shop.now)
    if "url_key" in values:
        _rewrite_paths(shop, category)
    return show_category(call, category)


@route("PUT", "categories/:categoryId/move", CATEGORIES)
def move_category(call: Call) -> bool:
    shop, after = call.shop, call.optional("afterId", int)
    category, parent = (category_by_id(shop, call.arg(name, int)) for name in ("categoryId", "parentId"))
    if children_of(shop, parent["id"]):
        # Magento compares ids here as if they were positions.
        last = [0, *active_children(call, parent["id"])][-1]
        after = last if after is None else min(after, last)
    if parent["path"].startswith(f"{category['path']}/"):
        raise MagentoError("Operation do not allow to move a parent category to any of children category")
    key = value_in(category, ADMIN_STORE, "url_key")
    if parent is category or _is_taken(shop, parent["id"], ADMIN_STORE, key, category["id"]):
        raise MagentoError("Could not move category")
    for each in children_of(shop, category["parent_id"]):
        each["position"] -= each["position"] > category["position"]
    position = shop.categories[after]["position"] + 1 if after in shop.categories else 1
    for each in children_of(shop, parent["id"]):
        each["position"] += each["position"] >= position
    old, new = category["path"], f"{parent['path']}/{category['id']}"
    for each in map(shop.categories.__getitem__, subtree_ids(shop, category)):
        each["path"] = new + each["path"].removeprefix(old)
        each["level"] = each["path"].count("/")
    category.update(parent_id=parent["id"], position=position)
    _rewrite_paths(shop, category)
    return True


@route("DELETE", "categories/:categoryId", CATEGORIES)
def delete_category(call: Call) -> bool:
    shop = call.shop
    category = category_by_id(shop, call.arg("categoryId", int))
    if any(group["root_category_id"] == category["id"] for group in shop.store_groups.values()):
        raise MagentoError("Cannot delete category with id %1", str(category["id"]))
    for category_id in subtree_ids(shop, category):
        del shop.categories[category_id]
        for product in shop.products.values():
            product["_categories"].pop(category_id, None)
    return True


@route("GET", "categories/:categoryId/products", CATEGORIES)
def list_members(call: Call) -> list[Row]:
    category_id = category_by_id(call.shop, call.arg("categoryId", int))["id"]
    return [
        {"sku": each["sku"], "position": each["_categories"][category_id], "category_id": str(category_id)}
        for each in call.shop.products.values()
        if category_id in each["_categories"]
    ]


@route("POST", "categories/:categoryId/products", CATEGORIES)
@route("PUT", "categories/:categoryId/products", CATEGORIES)
def assign_product(call: Call) -> bool:
    link = call.arg("productLink", _LINK)
    category = category_by_id(call.shop, int(link.get("category_id") or 0))
    product = product_by_sku(call.shop, link.get("sku") or "")
    product["_categories"][category["id"]] = link.get("position") or 0
    return True


@route("DELETE", "categories/:categoryId/products/:sku", CATEGORIES)
def unassign_product(call: Call) -> bool:
    category = category_by_id(call.shop, call.arg("categoryId", int))
    if product_by_sku(call.shop, call.arg("sku", str))["_categories"].pop(category["id"], None) is None:
        raise MagentoError("The category doesn't contain the specified product.")
    return True


def _values(sent: Row) -> Row:
    """A null counts only for a custom attribute, so a view can never give up its own name or switches."""
    custom = {each["attribute_code"]: each.get("value") for each in sent.get("custom_attributes") or ()}
    top_level = {code: sent[code] for code in _TOP_LEVEL if sent.get(code) is not None}
    return top_level | {code: value for code, value in custom.items() if code in _CUSTOM.split()}


def _write(category: Row, store_id: int, code: str, value: object) -> None:
    own = category["_values"].setdefault(store_id, {})
    if value is None:
        own.pop(code, None)
    else:
        own[code] = value
    if not own:
        del category["_values"][store_id]


def _is_taken(shop: Shop, parent_id: int, store_id: int, key: str | None, category_id: int) -> bool:
    siblings = (each for each in children_of(shop, parent_id) if each["id"] != category_id)
    return key is not None and any(value_in(each, store_id, "url_key") == key for each in siblings)


def _rewrite_paths(shop: Shop, top: Row) -> None:
    for category in map(shop.categories.__getitem__, subtree_ids(shop, top)):
        lineage = [shop.categories[int(each)] for each in category["path"].split("/")[2:]]
        paths = {
            view: "/".join(value_in(each, view, "url_key") or "" for each in lineage) or None
            for view in shop.views
        }
        for view, path in paths.items():
            _write(category, view, "url_path", None if view and path == paths[ADMIN_STORE] else path)


def _not_saved(cause: str) -> MagentoError:
    return MagentoError("Could not save category: %1", cause)
