"""Dry runs of invoices and refunds."""

from server.demo.money import NOTHING
from server.demo.rest.routes import Call, route
from server.demo.shop import Row
from server.demo.subjects import creditmemos, invoices
from server.demo.subjects.order_states import by_id

_AMOUNTS = ("subtotal", "discount_amount", "shipping_amount", "tax_amount", "grand_total")
_ADJUSTMENTS = ("adjustment_positive", "adjustment_negative")


@route("POST", "storehand/order/:orderId/invoice-totals", "Magento_Sales::invoice")
def invoice_totals(call: Call) -> Row:
    order = by_id(call.shop.orders, call.arg("orderId", int))
    return _totals(*invoices.draft(order, invoices.INVOICE.quantities(call)))


@route("POST", "storehand/order/:orderId/refund-totals", "Magento_Sales::creditmemo")
def order_refund_totals(call: Call) -> Row:
    return _totals(*creditmemos.draft(call, by_id(call.shop.orders, call.arg("orderId", int)), None))


@route("POST", "storehand/invoice/:invoiceId/refund-totals", "Magento_Sales::creditmemo")
def invoice_refund_totals(call: Call) -> Row:
    invoice = by_id(call.shop.invoices, call.arg("invoiceId", int))
    return _totals(*creditmemos.draft(call, call.shop.orders[invoice["order_id"]], invoice))


def _totals(amounts: Row, objections: list[str]) -> Row:
    in_base = {f"base_{name}": (amounts.get(name) or NOTHING).base for name in _AMOUNTS + _ADJUSTMENTS}
    return in_base | {
        "grand_total": amounts["grand_total"].shown,
        "objections": list(dict.fromkeys(objections)),
    }
