"""A cart's lines. A configurable or bundle line has children: the products that are really sent."""

from decimal import Decimal

from server.demo.rest.errors import MagentoError, NotFound, required
from server.demo.rest.inputs import ListOf, integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop
from server.demo.subjects import stock
from server.demo.subjects.cart_extras import extras_of
from server.demo.subjects.carts import MANAGE, called_cart, open_cart, show_item
from server.demo.subjects.pricing import collect_totals
from server.demo.subjects.products import product_by_sku, variants_of
from server.demo.subjects.scoped import value_in

ONE = Decimal(1)
_OPTIONS = {
    "configurable_item_options": ListOf(
        "ConfigurableProduct\\Api\\Data\\ConfigurableItemOptionValueInterface",
        {"option_id": str, "option_value": int},
    ),
    "bundle_options": ListOf(
        "Bundle\\Api\\Data\\BundleOptionInterface",
        {**integers("option_id option_qty"), "option_selections": [int]},
    ),
    "custom_options": ListOf("Catalog\\Api\\Data\\CustomOptionInterface", texts("option_id option_value")),
    "downloadable_option": {"downloadable_links": [int]},
}
_ITEM = {
    **texts("sku name product_type quote_id"),
    "item_id": int,
    "qty": Decimal,
    "price": Decimal,  # accepted, and ignored
    "product_option": {"extension_attributes": _OPTIONS},
    "extension_attributes": object,
}
Parts = list[tuple[Row, Decimal]]  # products, each with its quantity in one of the line


def add_line(shop: Shop, cart: Row, sku: str, qty: Decimal, options: Row) -> Row:
    """The same product with the same options adds to the line that is already there."""
    product, store_id = product_by_sku(shop, sku), cart["store_id"]
    _check_available(shop, product, store_id)
    parts = _parts(shop, product, options)
    for part, _ in parts:
        _check_available(shop, part, store_id)
    extras = extras_of(product, options)
    identity = (product["id"], [(part["id"], each) for part, each in parts], extras.options)
    for line in cart["_lines"]:
        if identity == line["_identity"]:
            return _set_quantity(shop, cart, line, line["qty"] + qty)
    _check_stock(shop, cart, [(part, each * qty) for part, each in parts or [(product, ONE)]])
    line = _line(shop, product, store_id, qty)
    line["_children"] = [_line(shop, part, store_id, each) for part, each in parts]
    if parts:
        own_sku = [product["sku"]] if product["type_id"] == "bundle" else []
        line["sku"] = "-".join(own_sku + [part["sku"] for part, _ in parts])
    if product["type_id"] == "configurable":
        line["_choices"] = _choices(shop, product, parts[0][0])
    else:
        line["sku"] = "-".join([line["sku"], *extras.skus])
    if chosen := (options if parts else {}) | extras.options:
        line["product_option"] = {"extension_attributes": chosen}
    line.update(_identity=identity, _choices=line["_choices"] | extras.in_words)
    cart["_lines"].append(line)
    cart["updated_at"] = shop.now
    return line


def goods_in(shop: Shop, line: Row, qty: Decimal) -> Parts:
    """The stocked products that `qty` of a line comes to."""
    if not line["_children"]:
        return [(shop.products[line["_product_id"]], qty)]
    return [(shop.products[child["_product_id"]], child["qty"] * qty) for child in line["_children"]]


def is_in_stock(shop: Shop, cart: Row, goods: Parts) -> bool:
    serving = stock.stock_of_view(shop, cart["store_id"])
    counted = ((product, qty) for product, qty in goods if stock.is_counted(shop, product))
    return all(qty <= stock.salable_quantity(shop, product, serving) for product, qty in counted)


@route("GET", "carts/:cartId/items", MANAGE)
def list_items(call: Call) -> list[Row]:
    cart = called_cart(call)
    return [show_item(cart, line) for line in collect_totals(call.shop, cart).lines]


@route("POST", "carts/:quoteId/items", MANAGE)
def add_item(call: Call) -> Row:
    return _save(call.shop, call.arg("cartItem", _ITEM))


@route("PUT", "carts/:cartId/items/:itemId", MANAGE)
def update_item(call: Call) -> Row:
    return _save(call.shop, call.put_entity("cartItem", _ITEM, "item_id"))


@route("DELETE", "carts/:cartId/items/:itemId", MANAGE)
def remove_item(call: Call) -> bool:
    cart = called_cart(call)
    cart["_lines"].remove(_line_by_id(cart, call.arg("itemId", int)))
    cart["updated_at"] = call.shop.now
    if not collect_totals(call.shop, cart).discount:
        cart["_coupon"] = None
    return True


def _save(shop: Shop, sent: Row) -> Row:
    """The cart is the one named in the body. The id in the path is never read."""
    if not (sent.get("quote_id") or "").isdecimal():
        raise required("quoteId")
    cart = open_cart(shop, int(sent["quote_id"]))
    qty = max(Decimal(int(sent.get("qty") or 1)), ONE)
    if sent.get("item_id"):
        line = _set_quantity(shop, cart, _line_by_id(cart, sent["item_id"]), qty)
    else:
        options = sent.get("product_option", {}).get("extension_attributes", {})
        line = add_line(shop, cart, sent.get("sku") or "", qty, options)
    return next(show_item(cart, each) for each in collect_totals(shop, cart).lines if each.line is line)


def _line_by_id(cart: Row, item_id: int) -> Row:
    lines: list[Row] = cart["_lines"]
    for line in lines:
        if line["item_id"] == item_id:
            return line
    raise NotFound("The %1 Cart doesn't contain the %2 item.", cart["id"], item_id)


def _line(shop: Shop, product: Row, store_id: int, qty: Decimal) -> Row:
    return {
        "item_id": shop.next_id("cart_item"),
        "sku": product["sku"],
        "qty": qty,
        "name": value_in(product, store_id, "name"),
        "product_type": product["type_id"],
        "_product_id": product["id"],
        "_children": [],
        "_choices": {},
    }


def _set_quantity(shop: Shop, cart: Row, line: Row, qty: Decimal) -> Row:
    _check_stock(shop, cart, goods_in(shop, line, qty))
    line["qty"], cart["updated_at"] = qty, shop.now
    return line


def _check_stock(shop: Shop, cart: Row, goods: Parts) -> None:
    if not is_in_stock(shop, cart, goods):
        raise MagentoError("The requested qty is not available")


def _check_available(shop: Shop, product: Row, store_id: int) -> None:
    on_website = not store_id or shop.views[store_id]["website_id"] in product["_website_ids"]
    enabled = value_in(product, store_id, "status") == "1"
    if not (on_website and enabled and stock.is_salable(shop, product, stock.stock_of_view(shop, store_id))):
        raise MagentoError("Product that you are trying to add is not available.")


def _parts(shop: Shop, product: Row, options: Row) -> Parts:
    match product["type_id"]:
        case "configurable":
            return [(_variant(shop, product, options.get("configurable_item_options") or []), ONE)]
        case "bundle":
            return _bundle_parts(shop, product, options.get("bundle_options") or [])
        case "grouped":
            raise MagentoError("Please specify the quantity of product(s).")
    return []


def _varied_attributes(shop: Shop, product: Row) -> list[Row]:
    varied = {int(option["attribute_id"]) for option in product["_type_data"]["configurable_product_options"]}
    return [attribute for attribute in shop.attributes.values() if attribute["attribute_id"] in varied]


def _choices(shop: Shop, product: Row, variant: Row) -> dict[str, str]:
    """What makes the variant, in words: {"Color": "Moss"}."""
    return {
        each["default_frontend_label"]: each["_options"][value_in(variant, 0, each["attribute_code"])][0]
        for each in _varied_attributes(shop, product)
    }


def _variant(shop: Shop, product: Row, chosen: list[Row]) -> Row:
    sent = {option.get("option_id"): str(option.get("option_value")) for option in chosen}
    wanted = {
        each["attribute_code"]: sent.get(str(each["attribute_id"]))
        for each in _varied_attributes(shop, product)
    }
    for variant in variants_of(shop, product):
        if all(value_in(variant, 0, code) == value for code, value in wanted.items()):
            return variant
    raise MagentoError("You need to choose options for your item.")


def _bundle_parts(shop: Shop, product: Row, chosen: list[Row]) -> Parts:
    if not chosen:
        raise MagentoError("Please specify product option(s).")
    choices = {choice.get("option_id"): choice for choice in chosen}
    parts = []
    for option in product["_type_data"]["bundle_product_options"]:
        choice = choices.get(option["option_id"], {})
        links = [
            link
            for link in option["product_links"]
            if int(link["id"]) in (choice.get("option_selections") or ())
        ]
        if option["required"] and not links:
            raise MagentoError("Please select all required options.")
        for link in links:
            qty = (link["can_change_quantity"] and choice.get("option_qty")) or link["qty"]
            parts.append((product_by_sku(shop, link["sku"]), Decimal(qty)))
    return parts
