from collections.abc import Sequence
from decimal import Decimal

from server.changes.plan import Observed, Plan, Sent, Step
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.magento.routes.companion.billing import INVOICE_TOTALS
from server.tools.kit.results import money
from server.tools.kit.tool import Toolset
from server.tools.sales import billing, lines, paperwork
from server.tools.sales.billing import in_words
from server.tools.sales.estimates import invoice_estimate
from server.tools.sales.lines import amount
from server.tools.sales.lookup import find_order, order_entity
from server.tools.sales.paperwork import INVOICE, NewDocument
from server.tools.sales.quantities import (
    INVOICING,
    Items,
    Portion,
    choose,
    counters,
    quantity_changes,
    request_items,
)

tools = Toolset("sales")

_INVOICED = "invoiced so far"


class NewInvoice(NewDocument):
    items: Items | None = None
    """Default: all that is left."""
    capture: bool = False
    """Take the money through the payment gateway. Otherwise it is only marked as paid."""

    def further_rights(self) -> set[str]:
        # Without it, the admin panel's invoice form does not offer to capture.
        return {"Magento_Sales::capture"} if self.capture else set()


async def _our_invoice(store: StoreReader, sent: Sent) -> Observed:
    invoice = await paperwork.our_document(store, INVOICE, sent)
    if invoice is None:
        return Observed(happened=False)
    order = await store.get(sales.ORDER(sent.facts["order_id"]))
    notes = paperwork.email_notes(invoice, sent)
    # Magento says nothing when it cannot capture, as after the authorisation has been closed.
    if sent.facts["captures"] and not invoice.get("transaction_id"):
        notes.append("The invoice is marked as paid, but shows no capture. Check the payment at the gateway.")
    return Observed(
        happened=True,
        values={
            **counters(order, "invoiced"),
            **billing.amounts_of(invoice, order),
            _INVOICED: money(amount(order, "base_total_invoiced")),
        },
        result={"invoice": invoice["increment_id"], "order_status": order.get("status")},
        notes=notes,
    )


@tools.write(
    "Invoice an order",
    right="Magento_Sales::invoice",
    read_back=_our_invoice,
    routes=[sales.ORDERS, sales.ORDER, sales.INVOICES, sales.CREATE_INVOICE],
    may_use=[INVOICE_TOTALS],
    everyday=True,
    destructive=True,
    shows_people=True,
)
async def create_invoice(store: StoreReader, args: NewInvoice) -> Plan:
    """Invoice an order, whole or in part, and mark that as paid. The first invoice takes all the shipping."""
    order = await find_order(store, args)
    number = order["increment_id"]
    billing.refuse_if_frozen(order, "it cannot be invoiced")
    portions = choose(order, args.items, INVOICING)
    if not portions:
        return Plan(summary=f"Order {number} has nothing left to invoice", entities=[order_entity(order)])
    if order.get("state") in ("complete", "closed"):
        raise ToolError(f"Order {number} is {order['state']}, so it cannot be invoiced.")
    earlier = await paperwork.documents_of(store, INVOICE, order["entity_id"])
    items = request_items([*_whole_bundles(order, portions), *portions])
    if store.model.offers(INVOICE_TOTALS):
        asked = {"capture": args.capture and billing.has_gateway(order), "items": items}
        forecast = await billing.dry_run(store, INVOICE_TOTALS(order["entity_id"], body=asked))
    else:
        forecast = invoice_estimate(order, portions, earlier)
    billing.refuse_objections(forecast, "invoice")
    totals = forecast.base
    captures = args.capture and billing.has_gateway(order) and totals.total > 0
    if captures and billing.is_voided(earlier):
        raise ToolError(f"The authorisation for order {number} was voided, so there is nothing to capture.")
    body = {"capture": captures, "items": items, **paperwork.stamped(args)}
    return Plan(
        summary=f"Invoice {in_words(order, totals.total)} on order {number}"
        + (" and capture it" if captures else ""),
        entities=[order_entity(order)],
        changes=[
            *quantity_changes(order, portions, INVOICING),
            *billing.amount_changes(order, forecast),
            billing.running_total(
                _INVOICED, order, "base_total_invoiced", totals.total, exact=forecast.is_exact
            ),
            *paperwork.comment_changes(args),
        ],
        effects=[*_effects(order, portions, totals.total, captures), paperwork.email_effect(INVOICE, args)],
        warnings=[*_warnings(order, totals.total, captures), *billing.estimate_warnings(order, forecast)],
        steps=[
            Step(
                does="create the invoice",
                request=sales.CREATE_INVOICE(order["entity_id"], body=body),
                gateway=captures,
            )
        ],
        final_because="Magento never deletes an invoice. Only a refund reverses one.",
        facts={"order_id": order["entity_id"], "captures": captures, "notify": args.notify},
        concerns=["capture"] if captures else [],
        value=billing.worth(order, totals.total),
    )


def _whole_bundles(order: Record, portions: Sequence[Portion]) -> list[Portion]:
    """Unless a bundle's own line is given a quantity, every invoice counts all of it as invoiced again."""
    chosen = {line["item_id"]: qty for line, qty in portions}
    bundles = []
    for line in lines.top_lines(order):
        parts = lines.priced_parts(order, line)
        counts = {chosen.get(part["item_id"], 0) / lines.per_bundle(line, part) for part in parts}
        if len(counts) == 1 and (count := counts.pop()) and not count % 1:
            bundles.append(Portion(line, count))
    return bundles


def _effects(order: Record, portions: Sequence[Portion], total: Decimal, captures: bool) -> list[str]:
    if captures:
        effects = [f"Takes {in_words(order, total)} from the customer through the gateway."]
    else:
        method = order["payment"].get("method")
        effects = [f"No money moves: {in_words(order, total)} is only marked as paid ({method})."]
    if portions != choose(order, None, INVOICING):
        left = amount(order, "base_grand_total") - amount(order, "base_total_invoiced") - total
        effects.append(f"{in_words(order, left)} remains to be invoiced.")
    if any(line.get("product_type") == "downloadable" for line, _ in portions):
        effects.append("The customer can now fetch the downloads.")
    return effects


def _warnings(order: Record, total: Decimal, captures: bool) -> list[str]:
    warnings = []
    if billing.has_gateway(order) and total and not captures:
        warnings.append(
            "The payment is only authorised, and a paid invoice cannot be captured later. Unless the money "
            "has been taken in some other way, use capture: true."
        )
    elif order.get("state") == "pending_payment":
        warnings.append("The order is still waiting for its payment. Make sure that the money has arrived.")
    return [*warnings, *billing.status_warnings(order)]
