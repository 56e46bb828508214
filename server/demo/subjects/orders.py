"""Orders: reading them, comments, hold, cancel, e-mail and the address edit."""

import re

from server.demo.money import NOTHING
from server.demo.rest.criteria import children_of, columns, search
from server.demo.rest.errors import MagentoError
from server.demo.rest.inputs import integers, texts
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, pick, visible
from server.demo.subjects import order_lines, payments, stock
from server.demo.subjects.addresses import POSTAL
from server.demo.subjects.directory import region_fields
from server.demo.subjects.order_states import FINISHED, add_history, by_id, can_invoice, save, set_state
from server.demo.subjects.order_view import show_history, show_line, show_order

VIEW = "Magento_Sales::actions_view"
_COLUMNS = columns(
    """entity_id increment_id state status store_id created_at updated_at quote_id is_virtual coupon_code
    customer_id customer_email customer_firstname customer_lastname customer_group_id customer_is_guest
    customer_middlename customer_dob customer_taxvat remote_ip order_currency_code base_currency_code
    shipping_method shipping_description total_item_count total_qty_ordered
    applied_rule_ids email_sent weight""",
    amounts="""grand_total subtotal tax_amount shipping_amount discount_amount total_due total_paid
    total_invoiced total_refunded total_canceled""",
)
_LINE_COLUMNS = columns(
    """item_id order_id parent_item_id product_id product_type sku name store_id created_at updated_at
    qty_ordered qty_invoiced qty_shipped qty_refunded qty_canceled""",
    amounts="price row_total",
)
_HISTORY = {
    **texts("comment status entity_name created_at"),
    **integers("entity_id parent_id is_customer_notified is_visible_on_front"),
    "extension_attributes": {},
}
_ADDRESS = {
    **POSTAL,
    **texts("address_type email region region_code vat_request_date vat_request_id"),
    **integers("entity_id parent_id customer_id customer_address_id vat_is_valid vat_request_success"),
    "extension_attributes": {},
}
# They must be sent, but may be empty.
_ADDRESS_NEEDS = {
    "address_type",
    "firstname",
    "lastname",
    "street",
    "city",
    "postcode",
    "country_id",
    "telephone",
}
_BEYOND_UTF8MB3 = re.compile("[\U00010000-\U0010ffff]")


def hold(shop: Shop, order: Row) -> None:
    if order["state"] in ("canceled", "payment_review", "holded", *FINISHED):
        raise MagentoError("A hold action is not available.")
    order.update(hold_before_state=order["state"], hold_before_status=order["status"])
    set_state(order, "holded")
    save(shop, order)


def cancel(shop: Shop, order: Row) -> bool:
    """Cancels what is not yet invoiced. An order with an invoice does not become "canceled"."""
    if not can_invoice(order):
        return False
    if uncaptured := order["payment"].get("_uncaptured"):
        transaction_id = payments.call_gateway(shop, order, "void", uncaptured)
        order["payment"]["_uncaptured"] = NOTHING
        payments.record(shop, order, "void", transaction_id, "Canceled order online", entity_name="order")
    kept = [line for line in order["items"] if order_lines.to_refund(line)]
    goes_on = any(order_lines.unshipped(line) > order_lines.to_invoice(line) for line in kept)
    for line in order["items"]:
        line["qty_canceled"] = min(order_lines.to_invoice(line), order_lines.unshipped(line))
        for product, qty in order_lines.goods(shop, order, line, line["qty_canceled"]):
            stock.reserve(shop, product, order["store_id"], -qty)
    order.update(
        subtotal_canceled=order["subtotal"] - order.get("subtotal_invoiced", NOTHING),
        tax_canceled=order["tax_amount"] - order.get("tax_invoiced", NOTHING),
        shipping_canceled=order["shipping_amount"] - order.get("shipping_invoiced", NOTHING),
        discount_canceled=-order["discount_amount"] - order.get("discount_invoiced", NOTHING),
        total_canceled=order["total_due"],
    )
    set_state(order, "processing" if goes_on else "complete" if kept else "canceled")
    save(shop, order)
    return True


@route("GET", "orders", VIEW)
def search_orders(call: Call) -> Row:
    return search(call, call.shop.orders.values(), _COLUMNS, show_order)


@route("GET", "orders/:id", VIEW)
def get_order(call: Call) -> Row:
    return show_order(_order(call))


@route("GET", "orders/items", VIEW)
def search_lines(call: Call) -> Row:
    orders = call.shop.orders
    lines = (line for order in orders.values() for line in order["items"])
    return search(call, lines, _LINE_COLUMNS, lambda line: show_line(orders[line["order_id"]], line))


@route("GET", "orders/:id/statuses", VIEW)
def get_status(call: Call) -> str | list[str]:
    return _order(call)["status"] or []


@route("GET", "orders/:id/comments", VIEW)
def list_comments(call: Call) -> Row:
    order_id = call.arg("id", int)
    history = call.shop.orders.get(order_id, {}).get("status_histories", ())
    return children_of(order_id, [show_history(entry) for entry in history])


@route("POST", "orders/:id/comments", "Magento_Sales::comment")
def add_comment(call: Call) -> bool:
    """The comment's status becomes the order's, be it missing or nonsense."""
    shop, order, sent = call.shop, _order(call), call.arg("statusHistory", _HISTORY)
    changed, order["status"] = sent.get("status") != order["status"], sent.get("status")
    flags = pick(sent, "is_customer_notified", "is_visible_on_front", "entity_name")
    add_history(shop, order, sent.get("comment") and _BEYOND_UTF8MB3.sub("????", sent["comment"]), **flags)
    save(shop, order, changed=changed)
    if sent.get("is_customer_notified"):
        shop.send_email(
            "order_comment", order["customer_email"], order=order["increment_id"], comment=sent.get("comment")
        )
    return True


@route("POST", "orders/:id/hold", "Magento_Sales::hold")
def hold_order(call: Call) -> bool:
    hold(call.shop, _order(call))
    return True


@route("POST", "orders/:id/unhold", "Magento_Sales::unhold")
def unhold_order(call: Call) -> bool:
    order = _order(call)
    if order["state"] != "holded":
        raise MagentoError("You cannot remove the hold.")
    order.update(state=order.pop("hold_before_state"), status=order.pop("hold_before_status"))
    save(call.shop, order)
    return True


@route("POST", "orders/:id/cancel", "Magento_Sales::cancel")
def cancel_order(call: Call) -> bool:
    return cancel(call.shop, _order(call))


@route("POST", "orders/:id/emails", "Magento_Sales::emails")
def send_email(call: Call) -> bool:
    """It also marks the latest comment that was not e-mailed as if it had been."""
    order = _order(call)
    call.shop.send_email("order", order["customer_email"], order=order["increment_id"])
    order["email_sent"] = 1
    for entry in reversed(order["status_histories"]):
        if entry.get("entity_name") == "order" and entry["is_customer_notified"] == 0:
            entry["is_customer_notified"] = 1
            break
    return True


@route("PUT", "orders/:parent_id", "Magento_Sales::create")
def save_address(call: Call) -> Row:
    """It needs the whole address, keeps what is not sent, and leaves the order's `updated_at` alone."""
    sent = call.put_entity("entity", _ADDRESS, "parent_id")
    order = call.shop.orders.get(sent.get("parent_id") or 0, {})
    owned = (order.get("billing_address"), order.get("_shipping_address"))
    address = next((each for each in owned if each and each["entity_id"] == sent.get("entity_id")), None)
    if address is None or not sent.keys() >= _ADDRESS_NEEDS:
        raise MagentoError("The order address couldn't be saved.")
    sent.pop("extension_attributes", None)
    address.update(sent)
    address.update(region_code=region_fields(address)["region_code"])
    return visible(address)


def _order(call: Call) -> Row:
    return by_id(call.shop.orders, call.arg("id", int))
