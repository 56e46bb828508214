"""Creating, saving and deleting products, and putting them on websites.

A route of another subject that saves the whole product on the way calls `save_product`, with nothing sent.
"""

from copy import deepcopy
from decimal import Decimal

from server.demo.rest.errors import InternalError, MagentoError, no_such_entity
from server.demo.rest.inputs import ListOf, integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop, pick
from server.demo.subjects import product_urls, stock, variant_links
from server.demo.subjects.product_components import save_components
from server.demo.subjects.product_values import write_value, write_values
from server.demo.subjects.products import PRODUCTS, product_by_sku, show_with_stock
from server.demo.subjects.scoped import value_in

_LONGEST_SKU = 64
_TOP_LEVEL = ("name", "price", "status", "visibility", "weight")
# A list that is sent replaces the whole of the stored one.
_LISTS = ("product_links", "options", "media_gallery_entries", "tier_prices")
_TYPE_LISTS = ("bundle_product_options", "downloadable_product_links", "downloadable_product_samples")
PRODUCT_INPUT = {
    **integers("id attribute_set_id status visibility"),
    **texts("sku name type_id created_at updated_at"),
    **dict.fromkeys(("price", "weight"), Decimal),
    **dict.fromkeys(_LISTS, object),
    "custom_attributes": ListOf(
        "Framework\\Api\\AttributeInterface", {"attribute_code": str, "value": object}
    ),
    "extension_attributes": {
        "website_ids": [int],
        "category_links": ListOf(
            "Catalog\\Api\\Data\\CategoryLinkInterface", integers("position category_id")
        ),
        "stock_item": object,
        "configurable_product_options": variant_links.OPTIONS,
        "configurable_product_links": [int],
        **dict.fromkeys(_TYPE_LISTS, object),
    },
}


def save_product(shop: Shop, store_id: int, sent: Row) -> Row:
    """Saves the product with the `id` or else the `sku` that is sent, or creates it. All or nothing."""
    stored = shop.products.get(sent.get("id") or shop.product_ids.get(sent["sku"].lower().strip(), 0))
    product = deepcopy(stored) if stored else _blank(shop, store_id, sent)
    product.update({name: sent[name] for name in ("attribute_set_id", *_LISTS) if sent.get(name) is not None})
    product["sku"] = sent["sku"].strip() if sent.get("id") or not stored else product["sku"]
    more = {name: each for name, each in (sent.get("extension_attributes") or {}).items() if each is not None}
    custom = {each["attribute_code"]: each.get("value") for each in sent.get("custom_attributes") or ()}

    _check_columns(shop, product)
    _place(shop, product, more, custom)
    _write_attributes(shop, product, store_id, sent, custom)
    save_components(shop, product, stored, sent, custom)
    variant_links.save_links(shop, product, more)
    before = product_urls.keys_in_use(shop, stored) if stored else {}
    product_urls.rewrite_urls(shop, product, before, keep_history=bool(custom.get("save_rewrites_history")))

    product = _commit(shop, stored, product)
    _save_stock(shop, product, more.get("stock_item") or {})
    return product


def remove_product(shop: Shop, product: Row) -> None:
    """Its source items stay: a queue consumer deletes them later, if one is running."""
    sku = product["sku"].lower()
    del shop.products[product["id"]], shop.product_ids[sku], shop.stock_items[product["id"]]
    for other in shop.products.values():
        links = other["product_links"]
        other["product_links"] = [each for each in links if each["linked_product_sku"].lower() != sku]
        for option in other["_type_data"].get("bundle_product_options", ()):
            option["product_links"] = [each for each in option["product_links"] if each["sku"].lower() != sku]
        if product["id"] in (children := other["_type_data"].get("configurable_product_links", [])):
            remaining = [each for each in children if each != product["id"]]
            variant_links.save_links(shop, other, {"configurable_product_links": remaining})


@route("POST", "products", PRODUCTS)
def post_product(call: Call) -> Row:
    """With a SKU that is in use, it overwrites."""
    return _saved(call, call.arg("product", PRODUCT_INPUT))


@route("PUT", "products/:sku", PRODUCTS)
def put_product(call: Call) -> Row:
    """With an unknown SKU, it creates."""
    return _saved(call, call.put_entity("product", PRODUCT_INPUT, "sku"))


@route("DELETE", "products/:sku", PRODUCTS)
def delete_product(call: Call) -> bool:
    remove_product(call.shop, product_by_sku(call.shop, call.arg("sku", str)))
    return True


@route("POST", "products/:sku/websites", PRODUCTS)
def add_to_website(call: Call) -> bool:
    link = call.arg("productWebsiteLink", {"sku": str, "website_id": int})
    product = product_by_sku(call.shop, link.get("sku", ""))
    try:
        _save_websites(call, product, {*product["_website_ids"], link["website_id"]})
    except MagentoError:
        message = 'Could not assign product "%1" to websites "%2"'
        raise MagentoError(message, str(product["id"]), link["website_id"]) from None
    return True


@route("DELETE", "products/:sku/websites/:websiteId", PRODUCTS)
def take_off_website(call: Call) -> bool:
    product = product_by_sku(call.shop, call.arg("sku", str))
    _save_websites(call, product, set(product["_website_ids"]) - {call.arg("websiteId", int)})
    return True


def _save_websites(call: Call, product: Row, websites: set[int]) -> None:
    sent = {"sku": product["sku"], "extension_attributes": {"website_ids": list(websites)}}
    save_product(call.shop, call.store_id, sent)


def _saved(call: Call, sent: Row) -> Row:
    if not sent.get("sku"):
        raise InternalError
    return show_with_stock(call.shop, save_product(call.shop, call.store_id, sent), call.store_id)


def _blank(shop: Shop, store_id: int, sent: Row) -> Row:
    own_website = shop.views[store_id]["website_id"]
    return {
        "id": sent.get("id") or max(shop.last_ids.get("product", 0), *shop.products, 0) + 1,
        "sku": sent["sku"],
        "attribute_set_id": None,
        "type_id": sent.get("type_id") or "simple",
        "created_at": sent.get("created_at") or shop.now,
        **{name: [] for name in _LISTS},
        "_values": {
            ADMIN_STORE: {"status": "1", "visibility": "4", "required_options": "0", "has_options": "0"}
        },
        "_website_ids": [own_website] if own_website else [each for each in shop.websites if each],
        "_categories": {},
        "_type_data": {},
    }


def _check_columns(shop: Shop, product: Row) -> None:
    if product["attribute_set_id"] not in shop.attribute_sets:
        raise MagentoError("Invalid product data: %1", "Invalid attribute set entity type")
    if len(product["sku"]) > _LONGEST_SKU:
        raise MagentoError(f"SKU length should be {_LONGEST_SKU} characters maximum.")


def _place(shop: Shop, product: Row, more: Row, custom: Row) -> None:
    """`category_ids` replaces the categories. `category_links` only adds, unless it is empty."""
    product["_website_ids"] = sorted(
        more["website_ids"] if "website_ids" in more else product["_website_ids"]
    )
    if "category_ids" in custom:
        ids = map(int, custom["category_ids"] or ())
        product["_categories"] = {each: product["_categories"].get(each, 0) for each in ids}
    if "category_links" in more:
        links = {each["category_id"]: each.get("position") or 0 for each in more["category_links"]}
        product["_categories"] = links and product["_categories"] | links
    if unknown := product["_categories"].keys() - shop.categories.keys():
        raise no_such_entity("id", min(unknown))
    if not set(product["_website_ids"]) <= shop.websites.keys():
        raise MagentoError("The product was unable to be saved. Please try again.")


def _write_attributes(shop: Shop, product: Row, store_id: int, sent: Row, custom: Row) -> None:
    values = {code: value for code, value in custom.items() if code not in _TOP_LEVEL}
    values |= pick(sent, *_TOP_LEVEL)
    if product["type_id"] in ("configurable", "grouped"):
        values.pop("price", None)
    if values.get("url_key"):
        values["url_key"] = product_urls.formatted(str(values["url_key"]))
    scope = store_id if product["id"] in shop.products else ADMIN_STORE
    write_values(shop, product, scope, values)
    priced = product["type_id"] in stock.STOCKED_TYPES
    for code, label in {"name": "Product Name", **({"price": "Price"} if priced else {})}.items():
        if value_in(product, store_id, code) is None:
            raise MagentoError(f'The "{label}" attribute value is empty. Set the attribute and try again.')
    # An emptied key is made anew from the name. In a view, the save sees only a name of the view's own.
    name = product["_values"].get(scope, {}).get("name")
    if name and not (value_in(product, store_id, "url_key") and values.get("url_key", True)):
        write_value(shop, product, scope, "url_key", product_urls.formatted(name))


def _commit(shop: Shop, stored: Row | None, product: Row) -> Row:
    product["updated_at"] = shop.now
    shop.stale_prices.pop(product["id"], None)
    if stored:
        del shop.product_ids[stored["sku"].lower()]
        stored.clear()  # carts and tests hold on to the row itself
        stored.update(product)
    else:
        shop.products[product["id"]] = product
        shop.last_ids["product"] = max(product["id"], shop.last_ids.get("product", 0))
        stock.add_stock_item(shop, product)
        shop.stock_items[product["id"]]["is_in_stock"] = False
    shop.product_ids[product["sku"].lower()] = product["id"]
    return shop.products[product["id"]]


def _save_stock(shop: Shop, product: Row, sent: Row) -> None:
    item = shop.stock_items[product["id"]]
    fixed = ("item_id", "product_id", "stock_id", "qty")
    item.update({name: each for name, each in sent.items() if name in item and name not in fixed})
    if product["type_id"] in stock.STOCKED_TYPES and sent.get("qty") is not None:
        quantity = Decimal(str(sent["qty"]))
        in_stock = bool(item["is_in_stock"]) and (quantity > 0 or bool(item["backorders"]))
        stock.set_quantity(shop, product["sku"], stock.DEFAULT_SOURCE, quantity, in_stock)
