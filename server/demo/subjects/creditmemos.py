"""Credit memos. Nothing stops the same refund twice, and none can be cancelled.

Left out, the items mean all that is left and so does the shipping. A total of zero, or below, is accepted.
"""

from contextlib import suppress
from decimal import Decimal

from server.demo.money import NOTHING, ZERO, Money, cents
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
from server.demo.subjects.invoices import PAID
from server.demo.subjects.order_states import FROZEN, add_amounts, by_id

CREDITMEMO = Kind("creditmemo", "creditmemo", "Magento_Sales::sales_creditmemo")
REFUNDED = 2
_ADJUSTMENTS = ("adjustment_positive", "adjustment_negative")
# Amounts are in the base currency.
_ARGUMENTS = {
    **dict.fromkeys(("shipping_amount", *_ADJUSTMENTS), Decimal),
    "extension_attributes": {"return_to_stock_items": [int]},
}
_UNUSED_COLUMNS = {
    "base_cost": None,
    "weee_tax_applied": "[]",
    "weee_tax_applied_row_amount": 0,
    "weee_tax_row_disposition": 0,
    "base_weee_tax_row_disposition": 0,
}


def _show(document: Row) -> Row:
    shown = show_document(document)
    return shown | {"items": [{**item, **_UNUSED_COLUMNS} for item in shown["items"]]}


CREDITMEMO.declare_routes(
    columns(
        f"{HEAD_COLUMNS} state invoice_id transaction_id", amounts="grand_total subtotal shipping_amount"
    ),
    _show,
    comments_url="creditmemo/:id/comments",
)


def refund(
    shop: Shop,
    order: Row,
    wanted: Quantities,
    arguments: Row,
    *,
    invoice: Row | None = None,
    online: bool = False,
    notify: bool = False,
    has_blank: bool = False,
) -> Row:
    """`has_blank`: beside a line with a quantity, one was sent without any."""
    lines = _lines(shop, order, wanted, invoice, has_blank)
    items = priced_items(lines, _unrefunded)
    amounts = _amounts(order, items, arguments, invoice)
    CREDITMEMO.refuse(_problems(order, wanted, amounts["grand_total"], invoice))
    transaction_id = (
        _refund_online(shop, order, invoice, amounts["grand_total"]) if invoice and online else None
    )
    own = {
        "state": REFUNDED,
        "invoice_id": invoice and invoice["entity_id"],
        "transaction_id": transaction_id,
    }
    document = CREDITMEMO.add(shop, order, items, own | pick(order, *CURRENCY_COLUMNS) | amounts)
    returned = arguments.get("extension_attributes", {}).get("return_to_stock_items") or ()
    for (line, qty), item in zip(lines, items, strict=True):
        if line["_priced"]:
            # A variant's stock goes by the variant's own line.
            [stocked] = order_lines.children(order, line) or [line]
            _move_stock(shop, order, line, qty, returned=stocked["item_id"] in returned)
        _register(shop, line, item)
    _add_to_totals(order, document)
    if invoice and not online:
        invoice["is_used_for_refund"] = 1
        invoice["base_total_refunded"] = invoice.get("base_total_refunded", 0) + amounts["grand_total"].base
    _settle(shop, order, document, notify=notify)
    return document


@route("POST", "order/:orderId/refund", "Magento_Sales::creditmemo")
def refund_order(call: Call) -> str:
    """Always offline: no money moves, whatever the order was paid with."""
    return _create(call, by_id(call.shop.orders, call.arg("orderId", int)), None)


@route("POST", "invoice/:invoiceId/refund", "Magento_Sales::sales_invoice")
def refund_invoice(call: Call) -> str:
    invoice = by_id(call.shop.invoices, call.arg("invoiceId", int))
    return _create(call, call.shop.orders[invoice["order_id"]], invoice)


@route("PUT", "creditmemo/:id", CREDITMEMO.resource)
def cancel_creditmemo(call: Call) -> bool:
    raise MagentoError("You can not cancel Credit Memo")


def _create(call: Call, order: Row, invoice: Row | None) -> str:
    wanted, arguments = CREDITMEMO.quantities(call), call.optional("arguments", _ARGUMENTS, {})
    online, notify = call.optional("isOnline", bool, False), call.optional("notify", bool, False)
    how = {"online": online, "notify": notify, "has_blank": _has_blank(call)}
    return CREDITMEMO.create(
        call, lambda: refund(call.shop, order, wanted, arguments, invoice=invoice, **how)
    )


def draft(call: Call, order: Row, invoice: Row | None) -> tuple[Row, list[str]]:
    """The amounts that a credit memo would have, and what Magento has against it."""
    wanted, arguments = CREDITMEMO.quantities(call), call.optional("arguments", _ARGUMENTS, {})
    items = priced_items(_lines(call.shop, order, wanted, invoice, _has_blank(call)), _unrefunded)
    amounts = _amounts(order, items, arguments, invoice)
    return amounts, _problems(order, wanted, amounts["grand_total"], invoice)


def _has_blank(call: Call) -> bool:
    return len({"qty" in item for item in call.body.get("items") or ()}) > 1


def _lines(shop: Shop, order: Row, wanted: Quantities, invoice: Row | None, has_blank: bool) -> Lines:
    is_sweeping = not any(wanted.values()) and not has_blank
    return _quantities(order, wanted, _left_on(shop, order, invoice) if invoice else None, is_sweeping)


def _left_on(shop: Shop, order: Row, invoice: Row) -> Quantities:
    left = {item["order_item_id"]: item["qty"] for item in invoice["items"]}
    for memo in CREDITMEMO.of(shop, order):
        for item in memo["items"] if memo["invoice_id"] == invoice["entity_id"] else ():
            left[item["order_item_id"]] = left.get(item["order_item_id"], ZERO) - item["qty"]
    return left


def _quantities(order: Row, wanted: Quantities, on_invoice: Quantities | None, is_sweeping: bool) -> Lines:
    priced = {}
    for line in order["items"]:
        qty = wanted.get(line["item_id"], ZERO) if wanted else order_lines.to_refund(line)
        if on_invoice is not None:
            qty = min(qty, on_invoice.get(line["item_id"], ZERO))
        if line["_priced"] and qty > order_lines.to_refund(line):
            raise MagentoError('We found an invalid quantity to refund item "%1".', line["name"])
        if line["_priced"] and qty > 0:
            priced[line["item_id"]] = qty
    lines = [
        (line, priced.get(line["item_id"]) or _for_show(order, line, priced, is_sweeping))
        for line in order["items"]
    ]
    return [(line, qty) for line, qty in lines if qty]


def _for_show(order: Row, line: Row, priced: Quantities, is_sweeping: bool) -> Decimal:
    """A bundle's own line counts as wholly refunded with any part of it, and when all quantities are 0."""
    if line["_priced"]:
        return ZERO
    if "parent_item_id" in line:
        return priced.get(line["parent_item_id"], ZERO)
    touched = any(child["item_id"] in priced for child in order_lines.children(order, line))
    return Decimal(line["qty_invoiced"]) if touched or is_sweeping else ZERO


def _unrefunded(line: Row) -> Remainder:
    return Remainder(
        qty=order_lines.to_refund(line),
        row_total=(line["row_invoiced"], line["amount_refunded"]),
        discount=(line["discount_invoiced"], line.get("discount_refunded", NOTHING)),
        tax=(line["tax_invoiced"], line.get("tax_refunded", NOTHING)),
    )


def _amounts(order: Row, items: list[Row], arguments: Row, invoice: Row | None) -> Row:
    amounts = summed(items)
    shipping = _shipping(order, arguments.get("shipping_amount"), invoice)
    sent = [name for name in _ADJUSTMENTS if arguments.get(name) is not None]
    amounts |= {name: Money.at_rate(arguments[name], order["base_to_order_rate"]) for name in sent}
    adjustment = amounts.get("adjustment_positive", NOTHING) - amounts.get("adjustment_negative", NOTHING)
    amounts["grand_total"] += shipping + adjustment
    return amounts | {"shipping_amount": shipping, "shipping_incl_tax": shipping, "adjustment": adjustment}


def _shipping(order: Row, asked: Decimal | None, invoice: Row | None) -> Money:
    charged: Money = order["shipping_amount"]
    left = charged - order.get("shipping_refunded", NOTHING)
    if asked is None:
        asked = min(left.base, invoice.get("shipping_amount", NOTHING).base) if invoice else left.base
    if cents(asked) > left.base:
        raise MagentoError("Maximum shipping amount allowed to refund is: %1", payments.in_words(left))
    return left if cents(asked) == left.base else charged.part(cents(asked), charged.base)


def _problems(order: Row, wanted: Quantities, amount: Money, invoice: Row | None) -> list[str]:
    problems = []
    if order["state"] in (*FROZEN, "closed"):
        problems.append(
            f"A creditmemo can not be created when an order has a status of {order['status'] or ''}"
        )
    elif order.get("total_paid") and not order_states.refundable(order):
        problems.append("The order does not allow a creditmemo to be created.")
    if amount.base > (left := order_states.refundable(order).base):
        problems.append(f"The most money available to refund is {left.normalize():f}.")
    if invoice and not (invoice["state"] == PAID and payments.is_online(order)):
        problems.append("We can't create creditmemo for the invoice.")
    lines = {line["item_id"]: line for line in order["items"]}
    for line_id in wanted:
        if line_id not in lines:
            problems.append("The creditmemo contains product item that is not part of the original order.")
        elif not lines[line_id]["_priced"]:
            problems.append("The creditmemo contains incorrect product items.")
    return problems


def _refund_online(shop: Shop, order: Row, invoice: Row, amount: Money) -> str:
    """Whatever goes wrong, before or after the money moves, the caller gets the same vague error."""
    with suppress(payments.GatewayFailure):
        if invoice.get("transaction_id"):
            return payments.call_gateway(shop, order, "refund", amount)
    raise MagentoError("Could not save a Creditmemo, see error log for details")


def _move_stock(shop: Shop, order: Row, line: Row, qty: Decimal, *, returned: bool) -> None:
    """Goods that never left go first. Unless they are returned to stock, their source loses them."""
    store_id, source = order["store_id"], stock.usual_source(shop, order["store_id"])
    waiting = (
        ZERO if line["is_virtual"] else min(qty, max(order_lines.to_refund(line) - line["qty_shipped"], ZERO))
    )
    for product, each in order_lines.goods(shop, order, line, Decimal(1)):
        if returned:
            stock.reserve(shop, product, store_id, -waiting * each)
            stock.adjust(shop, product, source, (qty - waiting) * each)
        else:
            stock.deliver(shop, product, store_id, source, waiting * each)


def _register(shop: Shop, line: Row, item: Row) -> None:
    line["qty_refunded"] += item["qty"]
    line["updated_at"] = shop.now
    add_amounts(
        line,
        amount_refunded=item.get("row_total", NOTHING),
        tax_refunded=item.get("tax_amount", NOTHING),
        discount_refunded=item.get("discount_amount") or NOTHING,
        discount_tax_compensation_refunded=NOTHING,
    )


def _add_to_totals(order: Row, memo: Row) -> None:
    amount, shipping = memo["grand_total"], memo["shipping_amount"]
    add_amounts(
        order,
        total_refunded=amount,
        subtotal_refunded=memo["subtotal"],
        tax_refunded=memo["tax_amount"],
        discount_refunded=memo["discount_amount"],
        shipping_refunded=shipping,
        shipping_tax_refunded=NOTHING,
        discount_tax_compensation_refunded=NOTHING,
        **{name: memo.get(name, NOTHING) for name in _ADJUSTMENTS},
        **{"total_online_refunded" if memo["transaction_id"] else "total_offline_refunded": amount},
    )
    add_amounts(order["payment"], amount_refunded=amount, shipping_refunded=shipping)


def _settle(shop: Shop, order: Row, memo: Row, *, notify: bool) -> None:
    order_states.set_state(order, order_states.resolved_state(order))
    order["customer_note_notify"] = int(notify)
    note = f"We refunded {payments.in_words(memo['grand_total'])}"
    history = {"entity_name": "creditmemo", "is_customer_notified": int(notify)}
    if memo["transaction_id"]:
        payments.record(shop, order, "refund", memo["transaction_id"], f"{note} online.", **history)
    else:
        order_states.add_history(shop, order, f"{note} offline.", **history)
    order_states.save(shop, order)
