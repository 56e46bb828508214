"""The category tree."""

from typing import Any

from server.demo.rest.criteria import Columns, search
from server.demo.rest.errors import invalid_attribute, no_such_entity
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop, pick, visible
from server.demo.subjects.scoped import custom_attributes, value_in, values_in

CATEGORIES = "Magento_Catalog::categories"
TREE_ROOT = 1
_COLUMNS = """
    entity_id parent_id name is_active position level path include_in_menu created_at updated_at
    url_key url_path is_anchor description
"""


def add_category(shop: Shop, parent_id: int, values: Row, category_id: int | None = None) -> Row:
    category_id = category_id or shop.next_id("category")
    parent = shop.categories.get(parent_id)
    path = f"{parent['path']}/{category_id}" if parent else str(category_id)
    last = max((each["position"] for each in children_of(shop, parent_id)), default=0)
    shop.categories[category_id] = {
        "id": category_id,
        "parent_id": parent_id,
        "position": last + 1 if parent else 0,
        "level": path.count("/"),
        "path": path,
        "created_at": shop.now,
        "updated_at": shop.now,
        "_values": {ADMIN_STORE: values},
    }
    return shop.categories[category_id]


@route("GET", "categories", CATEGORIES)
def get_tree(call: Call) -> Row:
    """Through `all` the tree starts above the stores' roots; through a view, at that view's root."""
    group = call.shop.store_groups[call.shop.views[call.store_id]["store_group_id"]]
    root = category_by_id(
        call.shop, call.optional("rootCategoryId", int, group["root_category_id"] or TREE_ROOT)
    )
    return _branch(call, root, call.optional("depth", int))


@route("GET", "categories/list", CATEGORIES)
def search_categories(call: Call) -> Row:
    def read(category: Row, name: str) -> Any:
        return category.get("id" if name == "entity_id" else name, value_in(category, call.store_id, name))

    known = Columns(_COLUMNS.split(), read, invalid_attribute)
    return search(call, call.shop.categories.values(), known, lambda category: show_category(call, category))


@route("GET", "categories/:categoryId", CATEGORIES)
def get_category(call: Call) -> Row:
    return show_category(call, category_by_id(call.shop, call.arg("categoryId", int)))


def category_by_id(shop: Shop, category_id: int) -> Row:
    if category_id not in shop.categories:
        raise no_such_entity("id", category_id)
    return shop.categories[category_id]


def children_of(shop: Shop, parent_id: int) -> list[Row]:
    children = (category for category in shop.categories.values() if category["parent_id"] == parent_id)
    return sorted(children, key=lambda child: child["position"])


def active_children(call: Call, parent_id: int) -> list[int]:
    """Not in menu order: the database reads them by path, so 41 comes before 5."""
    children = children_of(call.shop, parent_id)
    return sorted((each["id"] for each in children if value_in(each, call.store_id, "is_active")), key=str)


def subtree_ids(shop: Shop, top: Row) -> set[int]:
    return {
        each["id"] for each in shop.categories.values() if f"{each['path']}/".startswith(f"{top['path']}/")
    }


def _branch(call: Call, category: Row, depth: int | None) -> Row:
    children = [] if depth == 0 else children_of(call.shop, category["id"])
    return {
        **pick(category, "id", "parent_id", "position", "level"),
        "name": value_in(category, call.store_id, "name"),
        "is_active": value_in(category, call.store_id, "is_active"),
        "product_count": _product_count(call, category),
        "children_data": [_branch(call, child, depth and depth - 1) for child in children],
    }


def _product_count(call: Call, category: Row) -> int:
    """An anchor counts its subcategories' products too, and a view only those on its website."""
    is_anchor = value_in(category, call.store_id, "is_anchor") == "1"
    counted = subtree_ids(call.shop, category) if is_anchor else {category["id"]}
    website = call.shop.views[call.store_id]["website_id"]
    products = (
        each for each in call.shop.products.values() if not website or website in each["_website_ids"]
    )
    return sum(not counted.isdisjoint(each["_categories"]) for each in products)


def show_category(call: Call, category: Row) -> Row:
    values = values_in(category, call.store_id)
    own = {name: values.pop(name, None) for name in ("name", "is_active", "include_in_menu")}
    values |= {"path": category["path"], "children_count": str(len(subtree_ids(call.shop, category)) - 1)}
    return visible(
        {
            **category,
            **own,
            "children": ",".join(map(str, active_children(call, category["id"]))),
            "custom_attributes": custom_attributes(values),
        }
    )
