"""Invoices. One made through the API is always paid; `capture` only decides whether a gateway is asked."""

from decimal import Decimal

from server.demo.money import NOTHING, ZERO, Money, total
from server.demo.rest.criteria import columns
from server.demo.rest.errors import MagentoError
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, pick
from server.demo.subjects import order_lines, order_states, payments, stock
from server.demo.subjects.documents import (
    CURRENCY_COLUMNS,
    HEAD_COLUMNS,
    Kind,
    Lines,
    Quantities,
    Remainder,
    priced_items,
    show_document,
    summed,
)
from server.demo.subjects.order_states import FINISHED, FROZEN, add_amounts, by_id
from server.demo.subjects.order_view import SHIPPING_COMPENSATION

INVOICE = Kind("invoice", "invoices", "Magento_Sales::sales_invoice")
OPEN, PAID = 1, 2

INVOICE.declare_routes(
    columns(f"{HEAD_COLUMNS} state transaction_id total_qty", amounts="grand_total subtotal tax_amount"),
    show_document,
    comments_url="invoices/comments",
)


def draft(order: Row, wanted: Quantities) -> tuple[Row, list[str]]:
    """The amounts that an invoice would have, and what Magento has against it."""
    lines = _quantities(order, wanted)
    return _amounts(order, priced_items(lines, _uninvoiced)), _problems(order, lines)


def invoice(shop: Shop, order: Row, wanted: Quantities, *, capture: bool, paid: bool = True) -> Row:
    """Only the admin panel can leave an invoice open, with `paid` off."""
    lines = _quantities(order, wanted)
    INVOICE.refuse(_problems(order, lines))
    items = priced_items(lines, _uninvoiced)
    amounts = _amounts(order, items)
    online = capture and payments.is_online(order)
    try:
        transaction_id = _capture(shop, order, amounts["grand_total"]) if online else None
    except payments.GatewayFailure:
        raise MagentoError("Could not save an invoice, see error log for details") from None
    own = {"state": OPEN, "can_void_flag": None if online else 0, **pick(order, *CURRENCY_COLUMNS)}
    document = INVOICE.add(shop, order, items, own | amounts)
    for (line, qty), item in zip(lines, items, strict=True):
        _register(shop, order, line, qty, item)
    add_amounts(
        order,
        total_invoiced=amounts["grand_total"],
        subtotal_invoiced=amounts["subtotal"],
        tax_invoiced=amounts["tax_amount"],
        discount_invoiced=amounts["discount_amount"],
        shipping_invoiced=amounts.get("shipping_amount", NOTHING),
        discount_tax_compensation_invoiced=NOTHING,
    )
    if paid:
        _pay(shop, order, document, transaction_id)
    order_states.set_state(order, order_states.resolved_state(order, in_progress=True))
    order_states.save(shop, order)
    return document


@route("POST", "order/:orderId/invoice", "Magento_Sales::invoice")
def create_invoice(call: Call) -> str:
    order, wanted = by_id(call.shop.orders, call.arg("orderId", int)), INVOICE.quantities(call)
    capture = call.optional("capture", bool, False)
    return INVOICE.create(call, lambda: invoice(call.shop, order, wanted, capture=capture))


@route("POST", "invoices/:id/capture", INVOICE.resource)
def capture_invoice(call: Call) -> bool:
    """Magento does not ask whether the invoice is paid already; only the gateway can refuse."""
    shop, document = call.shop, INVOICE.called(call)
    order = shop.orders[document["order_id"]]
    if not payments.is_online(order):
        raise MagentoError("The capture action is not available.")
    _pay(shop, order, document, _capture(shop, order, document["grand_total"]))
    document["updated_at"] = shop.now
    order_states.save(shop, order)
    return True


@route("POST", "invoices/:id/void", INVOICE.resource)
def void_invoice(call: Call) -> bool:
    """The gateway voids the authorisation, but Magento saves neither the invoice nor the order."""
    order = call.shop.orders[INVOICE.called(call)["order_id"]]
    if not order["payment"].get("_uncaptured"):
        raise MagentoError("The void action is not available.")
    payments.call_gateway(call.shop, order, "void", order["payment"]["_uncaptured"])
    order["payment"]["_uncaptured"] = NOTHING
    return True


def _quantities(order: Row, wanted: Quantities) -> Lines:
    """A parent's quantity passes to its children. A line for show with none takes all that was ordered."""
    asked = dict(wanted)
    for line in order["items"]:
        if line.get("parent_item_id") in wanted:
            asked.setdefault(line["item_id"], wanted[line["parent_item_id"]] * line["_per_parent"])
    priced = {}
    for line in order["items"]:
        left = order_lines.to_invoice(line)
        qty = asked.get(line["item_id"], ZERO) if wanted else left
        if left and qty > left:
            raise MagentoError('We found an invalid quantity to invoice item "%1".', line["name"])
        if left and qty:
            priced[line["item_id"]] = qty
    lines = []
    for line in order["items"]:
        family = [
            line.get("parent_item_id"),
            *(child["item_id"] for child in order_lines.children(order, line)),
        ]
        if line["item_id"] in priced:
            lines.append((line, priced[line["item_id"]]))
        elif not line["_priced"] and not priced.keys().isdisjoint(family):
            lines.append((line, asked.get(line["item_id"], line["qty_ordered"])))
    return lines


def _problems(order: Row, lines: Lines) -> list[str]:
    problems = [] if lines else ["The invoice can't be created without products. Add products and try again."]
    if order["state"] in FROZEN + FINISHED:
        problems.append(f"An invoice cannot be created when an order has a status of {order['status'] or ''}")
    elif not order_states.can_invoice(order):
        problems.append("The order does not allow an invoice to be created.")
    return problems


def _uninvoiced(line: Row) -> Remainder:
    return Remainder(
        qty=line["qty_ordered"] - line["qty_invoiced"],
        row_total=(line["row_total"], line["row_invoiced"]),
        discount=(line["discount_amount"], line["discount_invoiced"]),
        tax=(line["tax_amount"], line["tax_invoiced"]),
    )


def _amounts(order: Row, items: list[Row]) -> Row:
    """The first invoice takes all the shipping, however little else it holds."""
    amounts = summed(items)
    amounts["total_qty"] = sum(item["qty"] for item in items)
    if "total_invoiced" not in order:
        amounts |= pick(order, "shipping_amount", "shipping_incl_tax") | SHIPPING_COMPENSATION
        amounts["grand_total"] += order["shipping_amount"]
    return amounts


def _capture(shop: Shop, order: Row, amount: Money) -> str:
    payment = order["payment"]
    if amount.base > payment["_uncaptured"].base:
        raise payments.GatewayFailure("Transaction has been declined. Please try again later.")
    transaction_id = payments.call_gateway(shop, order, "capture", amount)
    payment["_uncaptured"] -= amount
    return transaction_id


def _register(shop: Shop, order: Row, line: Row, qty: Decimal, item: Row) -> None:
    line["qty_invoiced"] += qty
    line["updated_at"] = shop.now
    if not line["_priced"]:
        return
    add_amounts(
        line,
        row_invoiced=item["row_total"],
        tax_invoiced=item["tax_amount"],
        discount_invoiced=item["discount_amount"] or NOTHING,
        discount_tax_compensation_invoiced=NOTHING,
    )
    # What is never shipped leaves its source now.
    if line["is_virtual"]:
        for product, each in order_lines.goods(shop, order, line, qty):
            stock.deliver(shop, product, order["store_id"], stock.usual_source(shop, order["store_id"]), each)


def _pay(shop: Shop, order: Row, document: Row, transaction_id: str | None) -> None:
    document["state"] = PAID
    paid = [each for each in INVOICE.of(shop, order) if each["state"] == PAID]
    order["total_paid"] = order["payment"]["amount_paid"] = total(each["grand_total"] for each in paid)
    order["total_due"] = order["grand_total"] - order["total_paid"]
    order["payment"]["shipping_captured"] = total(each.get("shipping_amount", NOTHING) for each in paid)
    if transaction_id:
        document["transaction_id"] = transaction_id
        note = f"Captured amount of {payments.in_words(document['grand_total'])} online."
        payments.record(shop, order, "capture", transaction_id, note, entity_name="invoice")
