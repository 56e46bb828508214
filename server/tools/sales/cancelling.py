"""Cancelling an order, which to Magento means what is neither invoiced nor shipped."""

from decimal import Decimal

from server.changes.plan import Change, Observed, Plan, Sent, Step, Sum
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.tools.kit.results import money, quantity
from server.tools.kit.tool import Toolset
from server.tools.sales import quantities, states
from server.tools.sales.lines import (
    amount,
    invoiceable,
    priced_lines,
    priced_parts,
    refundable,
    shippable,
    top_lines,
)
from server.tools.sales.lookup import OneOrder, find_order, order_entity
from server.tools.sales.quantities import Action, Portion

tools = Toolset("sales")

_CANCELED = "canceled"
_WHAT_TO_DO = {
    "holded": "Release it with unhold_order first.",
    "payment_review": "Accept or deny the payment in the admin panel first.",
    "complete": "To give money back, use create_credit_memo.",
    "closed": "Nothing on it is open.",
}


def _unshipped(line: Record) -> Decimal:
    return shippable(line | {"is_virtual": False})


def _cancellable(line: Record) -> Decimal:
    return min(invoiceable(line), _unshipped(line))


_CANCELLING = Action("cancel", _CANCELED, _cancellable, priced_parts)


async def _cancelled_now(store: StoreReader, sent: Sent) -> Observed:
    order = await store.get(sales.ORDER(sent.facts["order_id"]))
    values = {"state": order.get("state"), "status": order.get("status")}
    return Observed(values={**values, **quantities.counters(order, _CANCELED)})


@tools.write(
    "Cancel an order",
    right="Magento_Sales::cancel",
    read_back=_cancelled_now,
    routes=[sales.ORDERS, sales.ORDER, sales.CANCEL],
    destructive=True,
    idempotent=True,
    everyday=True,
)
async def cancel_order(store: StoreReader, args: OneOrder) -> Plan:
    """Cancel an order, or the part of it that is not yet invoiced, and release its stock. It refunds
    nothing: use create_credit_memo for that."""
    order = await find_order(store, args)
    number, portions = order["increment_id"], quantities.choose(order, None, _CANCELLING)
    # A second cancellation would wipe the quantities that the first one recorded.
    if order.get("state") == _CANCELED or (not portions and "total_canceled" in order):
        return Plan(summary=f"All that order {number} had open is cancelled", entities=[order_entity(order)])
    state = _state_after(order, portions)
    _check(order, portions, state)
    is_whole = state == _CANCELED
    unpaid = amount(order, "base_grand_total") - amount(order, "base_total_paid")
    return Plan(
        summary=f"Cancel order {number}" if is_whole else f"Cancel the uninvoiced part of order {number}",
        entities=[order_entity(order)],
        changes=[
            *([Change(field="state", before=order.get("state"), after=state)] if is_whole else []),
            *states.status_change(order, state),
            *quantities.quantity_changes(order, portions, _CANCELLING),
        ],
        effects=_effects(order, portions),
        warnings=_warnings(order, is_whole=is_whole),
        steps=[
            Step(
                does="cancel the order",
                request=sales.CANCEL(order["entity_id"]),
                gateway=_is_authorised(order),
            )
        ],
        final_because="Magento cannot reopen what is cancelled.",
        facts={"order_id": order["entity_id"]},
        value=Sum(amount=unpaid, currency=order["base_currency_code"]),
    )


def _check(order: Record, portions: list[Portion], state_after: str) -> None:
    """Magento answers `false` to these, with no reason."""
    number = order["increment_id"]
    if what_to_do := _WHAT_TO_DO.get(order.get("state", "")):
        raise ToolError(
            f"Order {number} is {states.in_words(order)}, so it cannot be cancelled. {what_to_do}"
        )
    if not any(map(invoiceable, priced_lines(order))):
        raise ToolError(
            f"Order {number} is fully invoiced, so it cannot be cancelled. Refund it with create_credit_memo."
        )
    if not portions and state_after != _CANCELED:
        raise ToolError(
            f"Everything on order {number} is invoiced or shipped, so nothing can be cancelled. Invoice the "
            "rest with create_invoice, or refund with create_credit_memo."
        )


def _state_after(order: Record, portions: list[Portion]) -> str:
    """Order::registerCancellation."""
    kept = [line for line in priced_lines(order) if refundable(line)]
    if not kept:
        return _CANCELED
    state = "processing" if any(_unshipped(line) > _cancellable(line) for line in kept) else "complete"
    after = states.with_counted(order, "qty_canceled", portions)
    return states.once_saved(after, state, top_lines(after))


def _is_authorised(order: Record) -> bool:
    payment = order.get("payment") or {}
    uncaptured = amount(payment, "base_amount_authorized") - amount(payment, "base_amount_paid")
    return uncaptured > 0 and bool(payment.get("last_trans_id"))


def _effects(order: Record, portions: list[Portion]) -> list[str]:
    unpaid = _in_currency(order, amount(order, "grand_total") - amount(order, "total_paid"))
    effects = {
        f"Asks the payment gateway to release its authorisation of the unpaid {unpaid}.": _is_authorised(
            order
        ),
        f"No money moves: the unpaid {unpaid} is written off as cancelled.": not _is_authorised(order),
        "The cancelled goods can be sold again.": portions,
        "The coupon's use is given back.": order.get("coupon_code"),
        "The customer is not e-mailed, and no reason is recorded: add_order_comment does both.": True,
    }
    return [effect for effect, applies in effects.items() if applies]


def _warnings(order: Record, *, is_whole: bool) -> list[str]:
    kept = amount(order, "total_paid") - amount(order, "total_refunded")
    gone = [
        f"{quantity(unbilled)} of {quantities.label(order, line)}"
        for line in priced_lines(order)
        if (unbilled := amount(line, "qty_shipped") - amount(line, "qty_invoiced")) > 0
    ]
    warnings = {
        "What is invoiced stands, so the order's status does not become canceled.": not is_whole,
        f"The {_in_currency(order, kept)} already paid is not refunded: use create_credit_memo.": kept > 0,
        f"Shipped but never invoiced, and not put back in stock: {', '.join(gone)}.": gone,
        "The customer may be paying at the gateway right now.": order.get("state") == "pending_payment",
    }
    return [warning for warning, applies in warnings.items() if applies]


def _in_currency(order: Record, total: Decimal) -> str:
    return f"{money(total)} {order.get('order_currency_code')}"
