"""Carts, by the admin's routes: making and finding them, their billing address and their coupon."""

from typing import Any

from server.demo.rest.criteria import Columns, search
from server.demo.rest.errors import NotFound, no_such_entity
from server.demo.rest.inputs import integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import BASE_CURRENCY, Row, Shop, column, pick, visible
from server.demo.subjects.addresses import POSTAL
from server.demo.subjects.customers import customer_by_id, show_customer
from server.demo.subjects.directory import region_fields
from server.demo.subjects.discounts import used_coupon
from server.demo.subjects.pricing import PricedLine, collect_totals, currency_of, is_virtual
from server.demo.subjects.taxes import RETAIL_CUSTOMER

MANAGE = "Magento_Cart::manage"
ADDRESS = {
    **POSTAL,
    **texts("region region_code email"),
    **integers("id customer_id customer_address_id same_as_billing save_in_address_book"),
    "extension_attributes": object,
    "custom_attributes": object,
}
_ALWAYS_SHOWN = "region region_id region_code country_id telephone postcode city firstname lastname email"
_COLUMNS = """
    entity_id store_id created_at updated_at is_active items_count items_qty reserved_order_id
    customer_id customer_email customer_is_guest grand_total base_grand_total
"""


def add_cart(shop: Shop, store_id: int, customer_id: int | None) -> Row:
    cart_id = shop.next_id("cart")
    shop.carts[cart_id] = {
        "id": cart_id,
        "created_at": shop.now,
        "updated_at": shop.now,
        "is_active": True,
        "store_id": store_id,
        "_customer_id": customer_id,
        "_lines": [],
        "_billing": {"id": shop.next_id("cart_address")},
        "_shipping": {"id": shop.next_id("cart_address")},
        "_carrier": None,
        "_coupon": None,
        "_email": None,  # a guest's, once a checkout has been tried
        "_payment": None,
    }
    return shop.carts[cart_id]


def any_cart(call: Call) -> Row:
    cart_id = call.arg("cartId", int)
    if cart_id not in call.shop.carts:
        raise no_such_entity("cartId", cart_id)
    return call.shop.carts[cart_id]


def open_cart(shop: Shop, cart_id: int) -> Row:
    """A cart that has become an order answers like one that does not exist."""
    if not shop.carts.get(cart_id, {}).get("is_active"):
        raise no_such_entity("cartId", cart_id)
    return shop.carts[cart_id]


def called_cart(call: Call) -> Row:
    return open_cart(call.shop, call.arg("cartId", int))


def email_of(shop: Shop, cart: Row) -> str | None:
    email: str | None = _own_email(shop, cart) or cart["_billing"].get("email")
    return email


def _own_email(shop: Shop, cart: Row) -> str | None:
    email: str | None = shop.customers.get(cart["_customer_id"], {}).get("email") or cart["_email"]
    return email


def cart_address(shop: Shop, cart: Row, sent: Row) -> Row:
    """An address for this cart, not yet put in it. A customer's own e-mail address replaces the one sent."""
    customer = shop.customers.get(cart["_customer_id"])
    if book_id := sent.get("customer_address_id"):
        if customer is None or book_id not in customer["_addresses"]:
            raise NotFound("Invalid customer address id %1", book_id)
        if not sent.get("country_id"):
            sent = {**customer["_addresses"][book_id], "customer_address_id": book_id}
    owner = {"customer_id": customer["id"], "email": customer["email"]} if customer else {}
    return pick(sent, *POSTAL, "email", "customer_address_id") | region_fields(sent) | owner


def set_address(shop: Shop, cart: Row, kind: str, address: Row) -> None:
    cart[f"_{kind}"] = {**address, "id": cart[f"_{kind}"]["id"]}
    cart["updated_at"] = shop.now


def show_item(cart: Row, priced: PricedLine) -> Row:
    """A cart item's price is in the base currency."""
    return {**visible(priced.line), "price": priced.price.base, "quote_id": str(cart["id"])}


@route("POST", "carts/", MANAGE)
def create_cart(call: Call) -> str:
    return str(add_cart(call.shop, call.store_id, None)["id"])


@route("POST", "customers/:customerId/carts", MANAGE)
def create_customer_cart(call: Call) -> int:
    """A customer has one open cart on a website, so this may be one that they filled themselves."""
    shop, customer_id = call.shop, customer_by_id(call.shop, call.arg("customerId", int))["id"]
    website_id = shop.views[call.store_id]["website_id"]
    for cart in shop.carts.values():
        here = shop.views[cart["store_id"]]["website_id"] == website_id
        if here and cart["is_active"] and cart["_customer_id"] == customer_id:
            return int(cart["id"])
    return int(add_cart(shop, call.store_id, customer_id)["id"])


@route("GET", "carts/search", MANAGE)
def search_carts(call: Call) -> Row:
    known = Columns(_COLUMNS.split(), lambda cart, name: _column(call.shop, cart, name))
    return search(call, call.shop.carts.values(), known, lambda cart: _show(call.shop, cart))


@route("GET", "carts/:cartId", MANAGE)
def get_cart(call: Call) -> Row:
    return _show(call.shop, any_cart(call))


@route("GET", "carts/:cartId/billing-address", MANAGE)
def get_billing_address(call: Call) -> Row:
    return _show_address(called_cart(call)["_billing"])


@route("POST", "carts/:cartId/billing-address", MANAGE)
def set_billing_address(call: Call) -> str:
    cart = called_cart(call)
    address = cart_address(call.shop, cart, call.arg("address", ADDRESS))
    cart["_billing"]["id"] = call.shop.next_id("cart_address")
    set_address(call.shop, cart, "billing", address)
    if call.optional("useForShipping", bool):
        set_address(call.shop, cart, "shipping", address)
    return str(cart["_billing"]["id"])


@route("GET", "carts/:cartId/coupons", MANAGE)
def get_coupon(call: Call) -> str | list[str]:
    coupon = call.shop.coupons.get(called_cart(call)["_coupon"])
    return coupon["code"] if coupon else []


@route("PUT", "carts/:cartId/coupons/:couponCode", MANAGE)
def set_coupon(call: Call) -> bool:
    """A code that is refused also removes the one before it."""
    cart = _filled_cart(call)
    cart.update(_coupon=call.arg("couponCode", str).strip().lower(), updated_at=call.shop.now)
    if not used_coupon(call.shop, cart, collect_totals(call.shop, cart).rules):
        cart["_coupon"] = None
        raise NotFound("The coupon code isn't valid. Verify the code and try again.")
    return True


@route("DELETE", "carts/:cartId/coupons", MANAGE)
def remove_coupon(call: Call) -> bool:
    _filled_cart(call).update(_coupon=None, updated_at=call.shop.now)
    return True


def _filled_cart(call: Call) -> Row:
    cart = called_cart(call)
    if not cart["_lines"]:
        raise NotFound('The "%1" Cart doesn\'t contain products.', cart["id"])
    return cart


def _column(shop: Shop, cart: Row, name: str) -> Any:
    match name:
        case "entity_id":
            return cart["id"]
        case "customer_email":
            return _own_email(shop, cart)
        case "grand_total" | "base_grand_total":
            return column({"grand_total": collect_totals(shop, cart).grand_total}, name)
    return column(cart | _summary(cart), name)


def _summary(cart: Row) -> Row:
    return {
        "items_count": len(cart["_lines"]),
        "items_qty": sum(line["qty"] for line in cart["_lines"]),
        "customer_is_guest": cart["_customer_id"] is None,
    }


def _show_address(address: Row) -> Row:
    blank = {**dict.fromkeys(_ALWAYS_SHOWN.split()), "street": [""]}
    return {**blank, **visible(address), "same_as_billing": 0, "save_in_address_book": 0}


def _show(shop: Shop, cart: Row) -> Row:
    """Unlike the items route, the cart itself does not show which options an item has."""
    items = [
        visible(show_item(cart, line) | {"product_option": None}) for line in collect_totals(shop, cart).lines
    ]
    customer = shop.customers.get(cart["_customer_id"])
    currency, rate = currency_of(shop, cart)
    method = cart["_carrier"] and f"{cart['_carrier']}_{cart['_carrier']}"
    assignment = {"shipping": {"address": _show_address(cart["_shipping"]), "method": method}, "items": items}
    return {
        **visible(cart),
        **_summary(cart),
        **({"items": items} if cart["is_active"] else {}),
        "is_virtual": is_virtual(cart),
        "customer": show_customer(customer)
        if customer
        else dict.fromkeys(("email", "firstname", "lastname")),
        "billing_address": _show_address(cart["_billing"]),
        "orig_order_id": 0,
        "currency": {
            **{f"{kind}_currency_code": BASE_CURRENCY for kind in ("global", "base", "store")},
            "quote_currency_code": currency,
            "store_to_base_rate": 0,
            "store_to_quote_rate": 0,
            "base_to_global_rate": 1,
            "base_to_quote_rate": rate,
        },
        "customer_note_notify": True,
        "customer_tax_class_id": RETAIL_CUSTOMER,
        "extension_attributes": {
            "shipping_assignments": [assignment] if items and not is_virtual(cart) else []
        },
    }
