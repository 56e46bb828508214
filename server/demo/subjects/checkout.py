"""From a filled cart to an order: shipping, payment, totals and the last checks."""

import orjson

from server.demo.money import NOTHING
from server.demo.rest.errors import MagentoError, NotFound
from server.demo.rest.inputs import texts
from server.demo.rest.routes import Call, route
from server.demo.shop import BASE_CURRENCY, Row, Shop, visible
from server.demo.subjects import carts, discounts
from server.demo.subjects.addresses import missing_fields
from server.demo.subjects.cart_items import goods_in, is_in_stock
from server.demo.subjects.carts import ADDRESS, MANAGE, called_cart
from server.demo.subjects.order_placing import place_order, shipping_description
from server.demo.subjects.pricing import (
    PricedLine,
    Totals,
    collect_totals,
    currency_of,
    is_virtual,
    shipping_price,
)

_FREE = {"code": "free", "title": "No Payment Information Required"}
_PAYMENT = {**texts("method po_number"), "additional_data": object, "extension_attributes": object}
_SHIPPING_INFORMATION = {
    "shipping_address": ADDRESS,
    "billing_address": ADDRESS,
    **texts("shipping_carrier_code shipping_method_code"),
    "extension_attributes": object,
}
TOTALS_INFORMATION = {"address": ADDRESS, **texts("shipping_carrier_code shipping_method_code")}


@route("POST", "carts/:cartId/estimate-shipping-methods", MANAGE)
def estimate_shipping(call: Call) -> list[Row]:
    call.arg("address", ADDRESS)
    return _shipping_methods(call.shop, called_cart(call))


@route("GET", "carts/:cartId/shipping-methods", MANAGE)
def list_shipping_methods(call: Call) -> list[Row]:
    cart = called_cart(call)
    methods = _shipping_methods(call.shop, cart)
    if methods and not cart["_shipping"].get("country_id"):
        raise MagentoError("The shipping address is missing. Set the address and try again.")
    return methods


@route("POST", "carts/:cartId/shipping-information", MANAGE)
def set_shipping_information(call: Call) -> Row:
    shop, cart, sent = call.shop, called_cart(call), call.arg("addressInformation", _SHIPPING_INFORMATION)
    if not cart["_lines"]:
        raise MagentoError(
            "The shipping method can't be set for an empty cart. Add an item to cart and try again."
        )
    if not sent.get("shipping_address", {}).get("country_id"):
        raise MagentoError("The shipping address is missing. Set the address and try again.")
    kinds = [kind for kind in ("shipping", "billing") if sent.get(f"{kind}_address")]
    addresses = {kind: carts.cart_address(shop, cart, sent[f"{kind}_address"]) for kind in kinds}
    chosen = (sent.get("shipping_carrier_code"), sent.get("shipping_method_code"))
    if not is_virtual(cart):
        if chosen not in [
            (each["carrier_code"], each["method_code"]) for each in _shipping_methods(shop, cart)
        ]:
            raise NotFound("Carrier with such method not found: %1, %2", *chosen)
        cart["_carrier"] = chosen[0]
    for kind, address in addresses.items():
        carts.set_address(shop, cart, kind, address)
    return {"payment_methods": _payment_methods(shop, cart), "totals": _show_totals(shop, cart)}


@route("GET", "carts/:cartId/payment-methods", MANAGE)
def list_payment_methods(call: Call) -> list[Row]:
    return _payment_methods(call.shop, carts.any_cart(call))


@route("GET", "carts/:cartId/selected-payment-method", MANAGE)
def get_payment_method(call: Call) -> Row | list[Row]:
    method = carts.any_cart(call)["_payment"]
    return visible({"method": method["code"], "po_number": method.get("_po_number")}) if method else []


@route("PUT", "carts/:cartId/selected-payment-method", MANAGE)
def set_payment_method(call: Call) -> str:
    cart = called_cart(call)
    if not is_virtual(cart) and not cart["_shipping"].get("country_id"):
        raise MagentoError("The shipping address is missing. Set the address and try again.")
    cart["_payment"] = _payment_method(call.shop, cart, call.arg("method", _PAYMENT))
    return str(cart["id"])


@route("GET", "carts/:cartId/totals", MANAGE)
def get_totals(call: Call) -> Row:
    return _show_totals(call.shop, called_cart(call))


@route("POST", "carts/:cartId/totals-information", MANAGE)
def calculate_totals(call: Call) -> Row:
    """With another address and carrier, neither of which is saved."""
    cart, sent = called_cart(call), call.arg("addressInformation", TOTALS_INFORMATION)
    if not cart["_lines"]:
        raise MagentoError("Totals calculation is not applicable to empty cart")
    kind = "_billing" if is_virtual(cart) else "_shipping"
    carrier = sent.get("shipping_carrier_code") or cart["_carrier"]
    offered = (each["carrier_code"] for each in _shipping_methods(call.shop, cart))
    tried = {kind: cart[kind] | sent.get("address", {}), "_carrier": carrier if carrier in offered else None}
    return _show_totals(call.shop, cart | tried)


@route("PUT", "carts/:cartId/order", MANAGE)
def place(call: Call) -> int:
    shop, cart, sent = call.shop, called_cart(call), call.optional("paymentMethod", _PAYMENT)
    method = _payment_method(shop, cart, sent) if sent else cart["_payment"]
    if not cart["_lines"]:
        raise MagentoError(
            "A server error stopped your order from being placed. Please try to place your order again."
        )
    if not is_virtual(cart):
        if not any(each["carrier_code"] == cart["_carrier"] for each in _shipping_methods(shop, cart)):
            raise MagentoError(
                "The shipping method is missing. Select the shipping method and try again.", ""
            )
        _check_address(cart, "shipping")
    _check_address(cart, "billing")
    if method is None:
        raise MagentoError("Enter a valid payment method and try again.", "")
    if not carts.email_of(shop, cart):
        raise MagentoError("Failed address validation:\n%1", "Email has a wrong format")
    if not all(is_in_stock(shop, cart, goods_in(shop, line, line["qty"])) for line in cart["_lines"]):
        raise MagentoError("Not all of your products are available in the requested quantity.")
    return int(place_order(shop, cart, method)["entity_id"])


def _check_address(cart: Row, kind: str) -> None:
    address = cart[f"_{kind}"]
    missing = [name.replace("_id", "Id") for name in missing_fields(address)]
    if address.get("country_id") == "US" and not address.get("region_id"):
        missing.append("regionId")
    if missing:
        reasons = " ".join(f'"{name}" is required. Enter and try again.' for name in missing)
        raise MagentoError(f"Please check the {kind} address information. %1", reasons)


def _shipping_methods(shop: Shop, cart: Row) -> list[Row]:
    if is_virtual(cart) or not cart["_lines"]:
        return []
    totals = collect_totals(shop, cart)
    worth = (totals.subtotal - totals.discount).base
    offered = (carrier for carrier in shop.carriers.values() if worth >= carrier["minimum_subtotal"])
    return [_shipping_method(shop, cart, carrier) for carrier in offered]


def _shipping_method(shop: Shop, cart: Row, carrier: Row) -> Row:
    price = shipping_price(shop, cart, carrier)
    return visible(
        {
            "carrier_code": carrier["code"],
            "method_code": carrier["code"],
            "carrier_title": carrier["title"],
            "method_title": carrier["method_title"],
            "amount": price,
            "available": True,
            "error_message": "",
            "price_excl_tax": price.shown,
            "price_incl_tax": price.shown,
        }
    )


def _payment_methods(shop: Shop, cart: Row) -> list[Row]:
    return [*shop.payment_methods.values(), *([] if collect_totals(shop, cart).grand_total else [_FREE])]


def _payment_method(shop: Shop, cart: Row, sent: Row) -> Row:
    """Only "free" pays for nothing, so placing an empty cart blames the payment method."""
    usable = shop.payment_methods if collect_totals(shop, cart).grand_total else {"free": _FREE}
    if sent.get("method") not in usable:
        raise MagentoError("The requested Payment Method is not available.")
    return usable[sent["method"]] | {"_po_number": sent.get("po_number")}


def _show_totals(shop: Shop, cart: Row) -> Row:
    totals = collect_totals(shop, cart)
    shown = {
        "grand_total": totals.grand_total,
        "subtotal": totals.subtotal,
        "discount_amount": -totals.discount,
        "subtotal_with_discount": totals.subtotal - totals.discount,
        "subtotal_incl_tax": totals.subtotal_incl_tax if is_virtual(cart) else totals.subtotal_incl_tax.shown,
        "shipping_amount": totals.shipping,
        "shipping_incl_tax": totals.shipping,
        "shipping_discount_amount": NOTHING,
        "shipping_tax_amount": NOTHING,
        "tax_amount": totals.tax,
        "base_currency_code": BASE_CURRENCY,
        "quote_currency_code": currency_of(shop, cart)[0],
        "coupon_code": discounts.used_coupon(shop, cart, totals.rules).get("code"),
        "items_qty": sum(line.qty for line in totals.lines),
        "items": [_show_line(line) for line in totals.lines],
        "total_segments": _segments(shop, cart, totals),
    }
    return {**visible(shown), "weee_tax_applied_amount": None}


def _show_line(priced: PricedLine) -> Row:
    options = [{"value": value, "label": label} for label, value in priced.line["_choices"].items()]
    return {
        "item_id": priced.line["item_id"],
        "name": priced.line["name"],
        "qty": priced.qty,
        **visible(priced.amounts()),
        "row_total_with_discount": 0,
        "options": orjson.dumps(options).decode(),
        "weee_tax_applied_amount": None,
        "weee_tax_applied": None,
    }


def _segments(shop: Shop, cart: Row, totals: Totals) -> list[Row]:
    segments = [{"code": "subtotal", "title": "Subtotal", "value": totals.subtotal.shown}]
    if totals.discount:
        label = discounts.description(shop, cart, totals.rules)
        title = f"Discount ({label})" if label else "Discount"
        segments.append({"code": "discount", "title": title, "value": -totals.discount.shown})
    if not is_virtual(cart):
        method = shipping_description(shop, cart)
        title = "Shipping & Handling" + (f" ({method})" if method else "")
        segments.append({"code": "shipping", "title": title, "value": totals.shipping.shown})
    details = []
    if totals.tax and totals.tax_rate:
        rates = [{"percent": str(totals.tax_rate["rate"]), "title": totals.tax_rate["code"]}]
        details.append({"amount": totals.tax.shown, "rates": rates, "group_id": 1})
    tax = {"value": totals.tax.shown, "extension_attributes": {"tax_grandtotal_details": details}}
    return [
        *segments,
        {"code": "tax", "title": "Tax", **tax},
        {"code": "grand_total", "title": "Grand Total", "value": totals.grand_total.shown, "area": "footer"},
    ]
