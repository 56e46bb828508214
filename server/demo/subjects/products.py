"""Products. Attribute values are kept as Magento's API shows custom ones: as text."""

from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

from server.demo.rest.criteria import CRITERIA, Columns, search
from server.demo.rest.errors import NotFound, invalid_attribute
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop, pick, visible
from server.demo.subjects import stock
from server.demo.subjects.product_galleries import gallery_in
from server.demo.subjects.scoped import custom_attributes, value_in, values_in

PRODUCTS = "Magento_Catalog::products"
ALL_GROUPS = 32000
_TOP_LEVEL = {"name": str, "price": Decimal, "status": int, "visibility": int, "weight": Decimal}
_OWN_COLUMNS = ("sku", "attribute_set_id", "type_id", "created_at", "updated_at")
_JOINED_COLUMNS = ("entity_id", "category_id", "website_id", "store_id")


def add_product(
    shop: Shop, sku: str, type_id: str, values: Row, *, product_id: int | None = None, **columns: Any
) -> Row:
    product_id = product_id or shop.next_id("product")
    product = {
        "id": product_id,
        "sku": sku,
        "attribute_set_id": 4,
        "type_id": type_id,
        "created_at": shop.now,
        "updated_at": shop.now,
        "product_links": [],
        "options": [],
        "media_gallery_entries": [],
        "tier_prices": [],
        "_values": {ADMIN_STORE: {"status": "1", "visibility": "4", **values}},
        "_website_ids": [1],
        "_categories": {},  # category id: position
        "_type_data": {},  # the extension attributes of its type
        **columns,
    }
    shop.products[product_id] = product
    shop.product_ids[sku.lower()] = product_id
    stock.add_stock_item(shop, product)
    return product


def product_by_sku(shop: Shop, sku: str) -> Row:
    product_id = shop.product_ids.get(sku.lower().strip())
    if product_id is None:
        raise NotFound("The product that was requested doesn't exist. Verify the product and try again.")
    return shop.products[product_id]


def variants_of(shop: Shop, product: Row) -> list[Row]:
    return [shop.products[child] for child in product["_type_data"].get("configurable_product_links", ())]


@route("GET", "products", PRODUCTS)
def search_products(call: Call) -> Row:
    return search_among(call, call.shop.products.values(), lambda each: show(call.shop, each, call.store_id))


def search_among(call: Call, candidates: Iterable[Row], shown: Callable[[Row], Row]) -> Row:
    names = {*call.shop.attributes, *_OWN_COLUMNS, *_JOINED_COLUMNS}
    known = Columns(names, lambda product, name: _column(call, product, name), invalid_attribute)
    products = list(candidates)
    orders = call.arg("searchCriteria", CRITERIA).get("sort_orders") or ()
    if call.store_id != ADMIN_STORE and any(order.get("field") == "price" for order in orders):
        products = [product for product in products if _in_price_index(call, product)]
    return search(call, products, known, shown)


@route("GET", "products/:sku", PRODUCTS)
def get_product(call: Call) -> Row:
    product = product_by_sku(call.shop, call.arg("sku", str))
    return show_with_stock(call.shop, product, call.optional("storeId", int, call.store_id))


def show_with_stock(shop: Shop, product: Row, store_id: int) -> Row:
    """Only a single product carries its stock item; a list does not."""
    shown = show(shop, product, store_id)
    shown["extension_attributes"]["stock_item"] = shop.stock_items[product["id"]]
    return shown


@route("GET", "configurable-products/:sku/children", PRODUCTS)
def list_variants(call: Call) -> list[Row]:
    left_out = dict.fromkeys(("extension_attributes", "options", "media_gallery_entries"))
    variants = variants_of(call.shop, product_by_sku(call.shop, call.arg("sku", str)))
    return [visible(show(call.shop, variant, call.store_id) | left_out) for variant in variants]


def _in_price_index(call: Call, product: Row) -> bool:
    """Through a view, a sort by price joins that index, which holds only what shoppers can buy there."""
    return (
        value_in(product, call.store_id, "status") == "1"
        and call.shop.views[call.store_id]["website_id"] in product["_website_ids"]
        and stock.is_salable(call.shop, product, stock.stock_of_view(call.shop, call.store_id))
    )


def _column(call: Call, product: Row, name: str) -> Any:
    match name:
        case "entity_id":
            return product["id"]
        case "category_id":
            return list(product["_categories"])
        case "website_id":
            return product["_website_ids"]
        case "store_id":
            return [
                view["id"]
                for view in call.shop.views.values()
                if view["website_id"] in product["_website_ids"]
            ]
        case _ if name in _OWN_COLUMNS:
            return product[name]
    value = value_in(product, call.store_id, name)
    numeric = call.shop.attributes[name]["backend_type"] in ("int", "decimal")
    return Decimal(value) if numeric and value is not None else value


def show(shop: Shop, product: Row, store_id: int) -> Row:
    values = values_in(product, store_id)
    shown = pick(product, "id", "sku")
    shown |= {name: kind(values.pop(name)) for name, kind in _TOP_LEVEL.items() if name in values}
    # A parent has no price of its own, which a filter sees as null and an answer shows as 0.
    if product["type_id"] in ("configurable", "bundle"):
        shown.setdefault("price", 0)
    links = [{"position": place, "category_id": str(each)} for each, place in product["_categories"].items()]
    values["category_ids"] = [link["category_id"] for link in links]
    extension = {"website_ids": product["_website_ids"], "category_links": links or None}
    return {
        **shown,
        **visible(product),
        "product_links": links_in(shop, product, store_id),
        "media_gallery_entries": gallery_in(product, store_id),
        "extension_attributes": visible(extension | product["_type_data"]),
        "custom_attributes": custom_attributes(values),
    }


def links_in(shop: Shop, product: Row, store_id: int) -> list[Row]:
    """A group's disabled members stay stored, but no route shows or deletes them."""

    def is_hidden(link: Row) -> bool:
        member = shop.products.get(shop.product_ids.get(link["linked_product_sku"].lower(), 0))
        enabled = member is None or value_in(member, store_id, "status") == "1"
        return link["link_type"] == "associated" and not enabled

    return [each for each in product["product_links"] if not is_hidden(each)]
