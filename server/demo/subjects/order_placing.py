"""Turns a cart that has passed its checks into an order."""

from decimal import Decimal
from hashlib import sha256

from server.demo.money import NOTHING, ZERO
from server.demo.shop import BASE_CURRENCY, Row, Shop, pick
from server.demo.subjects import discounts, payments, stock
from server.demo.subjects.addresses import POSTAL
from server.demo.subjects.cart_items import goods_in
from server.demo.subjects.carts import email_of
from server.demo.subjects.order_states import set_state
from server.demo.subjects.pricing import (
    WEIGHTLESS_TYPES,
    PricedLine,
    Totals,
    collect_totals,
    currency_of,
    group_of,
    is_virtual,
)
from server.demo.subjects.scoped import value_in

_UNTOUCHED_LINE = {
    **dict.fromkeys(("qty_canceled", "qty_invoiced", "qty_refunded", "qty_shipped"), ZERO),
    **dict.fromkeys(("amount_refunded", "discount_invoiced", "row_invoiced", "tax_invoiced"), NOTHING),
    **dict.fromkeys(("free_shipping", "is_qty_decimal", "no_discount"), 0),
}


def shipping_description(shop: Shop, cart: Row) -> str | None:
    carrier = None if is_virtual(cart) else shop.carriers.get(cart["_carrier"])
    return f"{carrier['title']} - {carrier['method_title']}" if carrier else None


def place_order(shop: Shop, cart: Row, method: Row) -> Row:
    totals = collect_totals(shop, cart)
    order = _head(shop, cart) | _amounts(shop, cart, totals)
    order["items"] = [line for priced in totals.lines for line in _lines(shop, order, priced)]
    order["weight"] = sum(line["row_weight"] for line in order["items"] if "parent_item_id" not in line)
    if not order["is_virtual"]:
        order["_shipping_address"] = _address(shop, order, cart, "shipping")
        order["_shipping_method"] = f"{cart['_carrier']}_{cart['_carrier']}"
    order["billing_address"] = _address(shop, order, cart, "billing")
    order["billing_address_id"] = order["billing_address"]["entity_id"]
    _take_payment(shop, order, method)
    for line in cart["_lines"]:
        for product, qty in goods_in(shop, line, line["qty"]):
            stock.reserve(shop, product, cart["store_id"], qty)
    shop.orders[order["entity_id"]] = order
    discounts.count_use(shop, cart, totals.rules)
    cart.update(is_active=False, reserved_order_id=order["increment_id"], updated_at=shop.now)
    cart.update(_payment=method, _email=order["customer_email"])
    shop.send_email("order", order["customer_email"], order=order["increment_id"])
    return order


def _head(shop: Shop, cart: Row) -> Row:
    view, customer = shop.views[cart["store_id"]], shop.customers.get(cart["_customer_id"])
    names = (shop.websites[view["website_id"]], shop.store_groups[view["store_group_id"]], view)
    buyer, order_id = customer or cart["_billing"], shop.next_id("order")
    return {
        "entity_id": order_id,
        "increment_id": shop.next_number("order", view["id"]),
        "state": "new",
        "status": "pending",
        "created_at": shop.now,
        "updated_at": shop.now,
        "store_id": view["id"],
        "store_name": "\n".join(each["name"] for each in names),
        "quote_id": cart["id"],
        "is_virtual": int(is_virtual(cart)),
        "customer_id": cart["_customer_id"],
        "customer_is_guest": int(customer is None),
        "customer_group_id": group_of(shop, cart),
        "customer_email": email_of(shop, cart),
        **{f"customer_{name}": buyer.get(name) for name in ("firstname", "lastname", "gender", "taxvat")},
        "customer_dob": buyer.get("dob") and f"{buyer['dob']} 00:00:00",
        "customer_note_notify": 1,
        "email_sent": 1,
        "protect_code": sha256(f"order {order_id}".encode()).hexdigest()[:32],
        "remote_ip": f"203.0.113.{order_id % 254 + 1}",
        "shipping_description": shipping_description(shop, cart),
        "status_histories": [],
    }


def _amounts(shop: Shop, cart: Row, totals: Totals) -> Row:
    currency, rate = currency_of(shop, cart)
    return {
        **{f"{kind}_currency_code": BASE_CURRENCY for kind in ("global", "base", "store")},
        "order_currency_code": currency,
        "base_to_global_rate": 1,
        "base_to_order_rate": rate,
        "store_to_base_rate": 0,
        "store_to_order_rate": 0,
        "subtotal": totals.subtotal,
        "subtotal_incl_tax": totals.subtotal_incl_tax,
        "discount_amount": -totals.discount,
        "discount_tax_compensation_amount": NOTHING,
        "tax_amount": totals.tax,
        "shipping_amount": totals.shipping,
        "shipping_incl_tax": totals.shipping,
        "shipping_discount_amount": NOTHING,
        "shipping_tax_amount": NOTHING,
        "grand_total": totals.grand_total,
        "total_due": totals.grand_total,
        "total_item_count": sum(len(line.children) or 1 for line in totals.lines),
        "total_qty_ordered": sum(line.qty for line in totals.lines),
        "coupon_code": discounts.used_coupon(shop, cart, totals.rules).get("code"),
        "discount_description": discounts.description(shop, cart, totals.rules),
        "applied_rule_ids": ",".join(str(rule["rule_id"]) for rule in totals.rules) or None,
        "_tax_rate": totals.tax_rate,
    }


def _lines(shop: Shop, order: Row, priced: PricedLine) -> list[Row]:
    is_bundle = priced.line["product_type"] == "bundle"
    separately = (
        value_in(shop.products[priced.line["_product_id"]], order["store_id"], "shipment_type") == "1"
    )
    head = _line(shop, order, priced, has_price=True) | {"_priced": not is_bundle, "_ships": not separately}
    lines = [head]
    for child in priced.children:
        line = _line(shop, order, child, has_price=is_bundle)
        line.update(
            parent_item_id=head["item_id"],
            _priced=is_bundle,
            _ships=separately,
            _per_parent=child.line["qty"],
        )
        lines.append(line)
    if priced.children:
        head["weight"] = sum((line["weight"] or 0) * line["_per_parent"] for line in lines[1:])
    head["row_weight"] = (head["weight"] or 0) * priced.qty
    return lines


def _line(shop: Shop, order: Row, priced: PricedLine, *, has_price: bool) -> Row:
    source = priced.line
    cost = value_in(shop.products[source["_product_id"]], order["store_id"], "cost")
    weight = value_in(shop.products[source["_product_id"]], order["store_id"], "weight")
    line = {
        "item_id": shop.next_id("order_item"),
        "order_id": order["entity_id"],
        "quote_item_id": source["item_id"],
        "product_id": source["_product_id"],
        **pick(source, "sku", "name", "product_type", "product_option"),
        **pick(order, "store_id", "created_at", "updated_at"),
        "is_virtual": int(source["product_type"] in WEIGHTLESS_TYPES),
        "qty_ordered": priced.qty,
        "weight": weight and Decimal(weight),
        "row_weight": 0,
        "base_cost": cost and Decimal(cost),
        **priced.amounts(),
        **_UNTOUCHED_LINE,
    }
    if has_price:
        return line | {"original_price": priced.list_price, "discount_tax_compensation_amount": NOTHING}
    return line | {"original_price": 0, "price_incl_tax": None}


def _address(shop: Shop, order: Row, cart: Row, kind: str) -> Row:
    return {
        "entity_id": shop.next_id("order_address"),
        "parent_id": order["entity_id"],
        "address_type": kind,
        **pick(cart[f"_{kind}"], *POSTAL, "region", "region_code", "customer_address_id"),
        "email": order["customer_email"],
    }


def _take_payment(shop: Shop, order: Row, method: Row) -> None:
    """A card is only authorised here; an invoice captures it."""
    amount = order["grand_total"]
    order["payment"] = {
        "entity_id": order["entity_id"],
        "parent_id": order["entity_id"],
        "method": method["code"],
        "po_number": method.get("_po_number"),
        "amount_ordered": amount,
        "shipping_amount": order["shipping_amount"],
        "_additional": {"method_title": method["title"]},
    }
    if payments.is_online(order):
        transaction_id = payments.call_gateway(shop, order, "authorize", amount)
        card, additional = payments.card_details(order)
        order["payment"].update(
            card, amount_authorized=amount, cc_trans_id=transaction_id, _uncaptured=amount
        )
        order["payment"]["_additional"].update(additional)
        set_state(order, "processing")
        note = f"Authorized amount of {payments.in_words(amount)}."
        payments.record(shop, order, "authorization", transaction_id, note, entity_name="order")
