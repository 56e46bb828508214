from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial

from server.changes.plan import Observed, Plan, Sent, Step
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.magento.routes.companion.billing import INVOICE_REFUND_TOTALS, ORDER_REFUND_TOTALS
from server.tools.kit.results import money, quantity
from server.tools.kit.tool import Toolset
from server.tools.sales import billing, lines, paperwork, states
from server.tools.sales.billing import in_words
from server.tools.sales.estimates import ZERO, Forecast, Refund, cents, refund_estimate
from server.tools.sales.lines import amount
from server.tools.sales.lookup import find_order, order_entity
from server.tools.sales.paperwork import CREDIT_MEMO
from server.tools.sales.quantities import (
    REFUNDING,
    Portion,
    counters,
    label,
    quantity_changes,
    request_items,
)
from server.tools.sales.refundable import NewCreditMemo, Source, refund_from, source_for

tools = Toolset("sales")

_REFUNDED = "refunded so far"
_NEXT_TO_NOTHING = Decimal("0.000001")


async def _our_credit_memo(store: StoreReader, sent: Sent) -> Observed:
    memo = await paperwork.our_document(store, CREDIT_MEMO, sent)
    if memo is None:
        return Observed(happened=False)
    order = await store.get(sales.ORDER(sent.facts["order_id"]))
    notes = paperwork.email_notes(memo, sent)
    if sent.facts["online"] and not memo.get("transaction_id"):
        notes.append("The credit memo shows no transaction. Check the refund at the gateway.")
    return Observed(
        happened=True,
        values={
            **counters(order, "refunded"),
            **billing.amounts_of(memo, order),
            _REFUNDED: money(amount(order, "base_total_refunded")),
        },
        result={"credit_memo": memo["increment_id"], "order_status": order.get("status")},
        notes=notes,
    )


@tools.write(
    "Refund an order",
    right="Magento_Sales::creditmemo",
    read_back=_our_credit_memo,
    routes=[sales.ORDERS, sales.ORDER, sales.CREDIT_MEMOS, sales.REFUND_ORDER],
    may_use=[sales.INVOICES, sales.REFUND_INVOICE, ORDER_REFUND_TOTALS, INVOICE_REFUND_TOTALS],
    everyday=True,
    destructive=True,
    shows_people=True,
)
async def create_credit_memo(store: StoreReader, args: NewCreditMemo) -> Plan:
    """Refund an invoiced order: only the items, shipping and adjustment given or, with none of the three, all
    that is left. Amounts are in the base currency. Money moves only with refund_online."""
    order = await find_order(store, args)
    if args.is_for_the_rest and _is_refunded(order):
        summary = f"Order {order['increment_id']} has nothing left to refund"
        return Plan(summary=summary, entities=[order_entity(order)])
    _check_state(order)
    source = await source_for(store, order, args)
    refund, forecast = await refund_from(source, args, partial(_forecast, store, order, args))
    total = cents(forecast.base.total)
    return Plan(
        summary=f"Refund {in_words(order, total)} on order {order['increment_id']}, "
        + ("through the gateway" if refund.invoice else "offline"),
        entities=[order_entity(order)],
        changes=[
            *quantity_changes(order, refund.portions, REFUNDING),
            *billing.amount_changes(order, forecast),
            billing.running_total(_REFUNDED, order, "base_total_refunded", total, exact=forecast.is_exact),
            *paperwork.comment_changes(args),
        ],
        effects=[
            *_money_effects(order, refund, args, total),
            *_stock_effects(order, refund.portions, args),
            *(
                ["Closes the order, so nothing more can be refunded."]
                if _closes(order, refund, total)
                else []
            ),
            paperwork.email_effect(CREDIT_MEMO, args),
        ],
        warnings=[
            *_money_warnings(order, refund, args, total),
            *_shipping_warnings(order, refund, forecast),
            *_goods_warnings(order, refund.portions, args),
            *billing.estimate_warnings(order, forecast),
        ],
        steps=[_step(order, refund, args)],
        final_because="Magento can neither cancel nor delete a credit memo.",
        facts={"order_id": order["entity_id"], "online": args.refund_online, "notify": args.notify},
        concerns=["refund"],
        value=billing.worth(order, total),
    )


def _is_refunded(order: Record) -> bool:
    if order.get("state") == "closed":
        return True
    return bool(amount(order, "base_total_paid")) and not Source(order).money


def _check_state(order: Record) -> None:
    number = order["increment_id"]
    billing.refuse_if_frozen(order, "it cannot be refunded")
    if _is_refunded(order):
        refunded = in_words(order, amount(order, "base_total_refunded"))
        raise ToolError(f"Order {number} has had {refunded} refunded, and Magento allows no more.")
    if not any(amount(line, "qty_invoiced") for line in order["items"]):
        raise ToolError(f"Order {number} is not invoiced, so there is nothing to refund. Use cancel_order.")
    if amount(order, "base_total_invoiced") and not amount(order, "base_total_paid"):
        raise ToolError(f"Order {number} is not paid yet, so there is nothing to refund. Use void_invoice.")


async def _forecast(store: StoreReader, order: Record, args: NewCreditMemo, refund: Refund) -> Forecast:
    if not store.model.offers(INVOICE_REFUND_TOTALS if refund.invoice else ORDER_REFUND_TOTALS):
        return refund_estimate(order, refund)
    body = _contents(order, refund, args)
    if refund.invoice:
        return await billing.dry_run(store, INVOICE_REFUND_TOTALS(refund.invoice["entity_id"], body=body))
    return await billing.dry_run(store, ORDER_REFUND_TOTALS(order["entity_id"], body=body))


def _step(order: Record, refund: Refund, args: NewCreditMemo) -> Step:
    body = _contents(order, refund, args) | paperwork.stamped(args)
    if refund.invoice:
        request = sales.REFUND_INVOICE(refund.invoice["entity_id"], body=body)
        return Step(does="refund through the gateway", request=request, gateway=True)
    return Step(does="create the credit memo", request=sales.REFUND_ORDER(order["entity_id"], body=body))


def _contents(order: Record, refund: Refund, args: NewCreditMemo) -> Record:
    arguments: Record = {
        "adjustment_positive": money(refund.adjustment),
        "adjustment_negative": money(refund.fee),
    }
    if not _leaves_shipping_to_magento(order, refund):
        arguments["shipping_amount"] = money(refund.shipping or _no_shipping(order))
    if args.return_to_stock and refund.portions:
        # Stock is kept for a line's children, and each must be named.
        family = [each for line, _ in refund.portions for each in (line, *lines.children_of(order, line))]
        arguments["extension_attributes"] = {"return_to_stock_items": [each["item_id"] for each in family]}
    body = {"items": request_items(refund.portions) or _no_items(order), "arguments": arguments}
    return body | {"isOnline": True} if refund.invoice else body


def _no_items(order: Record) -> list[Record]:
    """An empty list would mean all of them.

    So, for a bundle's own line, would a list of zeros: Magento would mark it as refunded, and it could no
    longer be shipped. A second line with no quantity at all avoids that.
    """
    first, *others = lines.priced_lines(order)
    has_bundle = any(line.get("parent_item_id") for line in (first, *others))
    blank = [{"order_item_id": line["item_id"]} for line in others[:1] if has_bundle]
    return [{"order_item_id": first["item_id"], "qty": 0}, *blank]


def _no_shipping(order: Record) -> Decimal:
    """Given a plain zero where shipping was both taxed and discounted, Magento refunds too much.

    It takes the zero for "unknown", and works the shipping's discount out from a negative amount.
    """
    is_both = amount(order, "base_shipping_tax_amount") and amount(order, "base_shipping_discount_amount")
    return _NEXT_TO_NOTHING if is_both else ZERO


def _leaves_shipping_to_magento(order: Record, refund: Refund) -> bool:
    """A setting that REST hides decides whether an amount includes tax. No amount means all that is left.

    But with no amount Magento takes the shipping's whole discount off again.
    """
    is_rest = refund.shipping == amount(order, "base_shipping_amount") - amount(
        order, "base_shipping_refunded"
    )
    is_taxed = amount(order, "base_shipping_tax_amount") > 0
    return is_rest and is_taxed and not amount(order, "base_shipping_discount_amount")


def _money_effects(order: Record, refund: Refund, args: NewCreditMemo, total: Decimal) -> Iterator[str]:
    remains = f"{in_words(order, max(Source(order).money - total, ZERO))} remains"
    if refund.invoice:
        against = f"against invoice {refund.invoice['increment_id']}"
        yield f"Refunds {in_words(order, total)} through the gateway, {against}; {remains}."
    elif total:
        yield (
            f"No money moves: {in_words(order, total)} is only recorded as refunded, and must be paid back "
            f"in some other way; {remains}."
        )
    else:
        yield "No money moves: the credit memo comes to nothing."
    if offset := refund.fee - (args.fee or 0):
        yield f"The fee keeps back {in_words(order, offset)} that was already refunded as goodwill."


def _money_warnings(order: Record, refund: Refund, args: NewCreditMemo, total: Decimal) -> Iterator[str]:
    if refund.invoice:
        yield from billing.status_warnings(order)
    elif total and billing.has_gateway(order):
        yield (
            "The order was paid through a gateway, and this does not send the money back. Unless it has been "
            "refunded there already, use refund_online: true."
        )
    if billing.is_converted(order) and (args.adjustment or args.fee or args.shipping not in (None, "all", 0)):
        yield (
            f"The amounts given are taken as {order['base_currency_code']}, though the order was placed in "
            f"{order['order_currency_code']}."
        )


def _shipping_warnings(order: Record, refund: Refund, forecast: Forecast) -> Iterator[str]:
    is_taxed = refund.shipping and amount(order, "base_shipping_tax_amount")
    if forecast.is_exact:
        if is_taxed and forecast.base.shipping < refund.shipping:
            yield (
                f"The store shows shipping with tax, so Magento takes {in_words(order, refund.shipping)} as "
                f"including tax, and refunds {in_words(order, forecast.base.shipping)} before tax."
            )
    elif is_taxed and not _leaves_shipping_to_magento(order, refund):
        yield (
            "If the store shows shipping with tax on its orders, Magento takes the shipping amount as "
            "including tax, and refunds that much less."
        )


def _closes(order: Record, refund: Refund, total: Decimal) -> bool:
    """Magento does not count what was kept back as fees among the money that is left."""
    priced = lines.priced_lines(states.with_counted(order, "qty_refunded", refund.portions))
    fees = amount(order, "base_adjustment_negative") + refund.fee
    is_spent = cents(Source(order).money) - total in (0, fees) and amount(order, "base_grand_total") > 0
    return is_spent and not any(lines.invoiceable(line) or lines.shippable(line) for line in priced)


def _stock_effects(order: Record, portions: Sequence[Portion], args: NewCreditMemo) -> Iterator[str]:
    if args.return_to_stock and portions:
        yield f"Returns to stock: {_listed(order, portions)}."
    elif any(not line.get("is_virtual") for line, _ in portions):
        yield "Nothing is returned to stock."


def _goods_warnings(order: Record, portions: Sequence[Portion], args: NewCreditMemo) -> Iterator[str]:
    unshipped = [Portion(line, min(qty, waiting)) for line, qty in portions if (waiting := _unshipped(line))]
    if unshipped and not args.return_to_stock:
        yield (
            f"Not shipped yet, and written off from stock: {_listed(order, unshipped)}. To put them back on "
            "sale, use return_to_stock: true."
        )
    refunded = {line["item_id"]: qty for line, qty in portions}
    has_one_line = len(lines.priced_lines(order)) == 1  # then `_no_items` cannot spare a bundle
    for bundle in lines.top_lines(order):
        parts = lines.priced_parts(order, bundle)
        is_marked = has_one_line or any(part["item_id"] in refunded for part in parts)
        is_owed = any(lines.shippable(part) > refunded.get(part["item_id"], 0) for part in parts)
        if is_marked and is_owed:
            yield (
                f"Magento will count all of the bundle {label(order, bundle)} as refunded, and may then "
                "refuse to ship what is left of it. Ship that first."
            )


def _unshipped(line: Record) -> Decimal:
    """Magento's stock takes a refund to be for the goods that have not left, before those that have."""
    return ZERO if line.get("is_virtual") else max(lines.refundable(line) - amount(line, "qty_shipped"), ZERO)


def _listed(order: Record, portions: Sequence[Portion]) -> str:
    return ", ".join(f"{quantity(qty)} of {label(order, line)}" for line, qty in portions)
