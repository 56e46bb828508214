"""Settling an open invoice at the gateway. Magento checks nothing: it would capture a paid one again."""

from server.changes.plan import Change, Observed, Plan, Sent, Step, stamp
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.tools.kit.results import money
from server.tools.kit.tool import Toolset
from server.tools.sales import billing
from server.tools.sales.billing import VOIDED, in_words
from server.tools.sales.documents import CANCELED, INVOICE_STATES, PAID
from server.tools.sales.invoices import OneInvoice
from server.tools.sales.lines import amount
from server.tools.sales.lookup import order_entity
from server.tools.sales.paperwork import INVOICE, documents_of, find_document

tools = Toolset("sales")

_PAID = "paid so far"


async def _invoice_now(store: StoreReader, sent: Sent) -> Record:
    invoices = await documents_of(store, INVOICE, sent.facts["order_id"])
    return next(each for each in invoices if each["entity_id"] == sent.facts["invoice_id"])


async def _captured(store: StoreReader, sent: Sent) -> Observed:
    invoice = await _invoice_now(store, sent)
    order = await store.get(sales.ORDER(sent.facts["order_id"]))
    return Observed(
        values={
            "state": INVOICE_STATES.get(invoice["state"]),
            _PAID: money(amount(order, "base_total_paid")),
        },
        happened=invoice["state"] == PAID and bool(invoice.get("transaction_id")),
        result={"invoice": invoice["increment_id"], "order_status": order.get("status")},
    )


async def _void_noted(store: StoreReader, sent: Sent) -> Observed:
    comments = (await _invoice_now(store, sent)).get("comments") or ()
    return Observed(
        values={"comment": VOIDED if any(sent.marks(c.get("comment")) for c in comments) else None}
    )


@tools.write(
    "Capture an invoice",
    right="Magento_Sales::capture",
    read_back=_captured,
    routes=[sales.INVOICES, sales.ORDER, sales.CAPTURE],
    destructive=True,
    idempotent=True,
)
async def capture_invoice(store: StoreReader, args: OneInvoice) -> Plan:
    """Take the money for an open invoice through the payment gateway."""
    invoice, order = await find_document(store, INVOICE, args.invoice, args.store)
    number, total = invoice["increment_id"], amount(invoice, "base_grand_total")
    if invoice["state"] == PAID:
        how = "" if invoice.get("transaction_id") else ", though not through a gateway"
        return Plan(summary=f"Invoice {number} is already paid{how}", entities=[order_entity(order)])
    if invoice["state"] == CANCELED:
        raise ToolError(f"Invoice {number} is cancelled. Make a new one with create_invoice.")
    _check_gateway(invoice, order, "captured")
    if billing.is_voided(await documents_of(store, INVOICE, order["entity_id"])):
        raise ToolError(f"The authorisation for invoice {number} was voided, so there is nothing to capture.")
    return Plan(
        summary=f"Capture {in_words(order, total)} for invoice {number} of order {order['increment_id']}",
        entities=[order_entity(order)],
        changes=[
            Change(field="state", before="open", after="paid"),
            billing.running_total(_PAID, order, "base_total_paid", total),
        ],
        effects=[f"Takes {in_words(order, total)} from the customer through the gateway."],
        steps=[Step(does="capture the payment", request=sales.CAPTURE(invoice["entity_id"]), gateway=True)],
        final_because="Only a refund reverses a capture.",
        facts={"order_id": order["entity_id"], "invoice_id": invoice["entity_id"]},
        concerns=["capture"],
        value=billing.worth(order, total),
    )


@tools.write(
    "Void an invoice",
    right="Magento_Sales::capture",
    read_back=_void_noted,
    routes=[sales.INVOICES, sales.ORDER, sales.VOID, sales.ADD_INVOICE_COMMENT],
    destructive=True,
    idempotent=True,
)
async def void_invoice(store: StoreReader, args: OneInvoice) -> Plan:
    """Release the gateway's authorisation behind an open invoice, so that the customer is not charged. For a
    paid invoice use create_credit_memo."""
    invoice, order = await find_document(store, INVOICE, args.invoice, args.store)
    number = invoice["increment_id"]
    if invoice["state"] == PAID:
        raise ToolError(
            f"Invoice {number} is paid, so it cannot be voided. Refund it with create_credit_memo."
        )
    if invoice["state"] == CANCELED:
        return Plan(summary=f"Invoice {number} is already cancelled", entities=[order_entity(order)])
    if billing.is_voided(await documents_of(store, INVOICE, order["entity_id"])):
        return Plan(summary=f"Invoice {number} is already voided", entities=[order_entity(order)])
    _check_gateway(invoice, order, "voided")
    held = amount(order, "base_grand_total") - amount(order, "base_total_paid")
    comment = {
        "parent_id": invoice["entity_id"],
        "comment": stamp(VOIDED),
        "is_customer_notified": 0,
        "is_visible_on_front": 0,
    }
    return Plan(
        summary=f"Void invoice {number} of order {order['increment_id']}",
        entities=[order_entity(order)],
        changes=[Change(field="comment", after=VOIDED)],
        effects=[
            f"Releases the order's whole authorisation at the gateway: {in_words(order, held)} can no longer "
            "be captured."
        ],
        warnings=[
            "Magento's API does not record a void, so the invoice stays open, with only this comment to show "
            "for it. Cancel the invoice in the admin panel afterwards."
        ],
        steps=[
            Step(does="void the authorisation", request=sales.VOID(invoice["entity_id"]), gateway=True),
            Step(
                does="note it on the invoice",
                request=sales.ADD_INVOICE_COMMENT(body={"entity": comment}),
                fields=["comment"],
            ),
        ],
        final_because="Only the customer can authorise a payment again.",
        facts={"order_id": order["entity_id"], "invoice_id": invoice["entity_id"]},
        value=billing.worth(order, held),
    )


def _check_gateway(invoice: Record, order: Record, done: str) -> None:
    number = invoice["increment_id"]
    billing.refuse_if_frozen(order, f"invoice {number} cannot be {done}")
    if not billing.has_gateway(order):
        raise ToolError(
            f"Order {order['increment_id']} has no payment at a gateway ({order['payment'].get('method')}), "
            f"so invoice {number} cannot be {done}. Settle it in the admin panel."
        )
