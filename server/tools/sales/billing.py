"""What invoices and credit memos share: their amounts in a preview, in a read-back and in full."""

from decimal import Decimal

from pydantic import JsonValue

from server.changes.plan import Change, Sum
from server.errors import ToolError
from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import StoreRequest
from server.privacy import PaymentDetail
from server.tools.kit.args import Amount
from server.tools.kit.results import Money, Quantity, Result, money
from server.tools.sales import paperwork
from server.tools.sales.documents import created_at
from server.tools.sales.estimates import Forecast, Totals, other_charges, totals_of
from server.tools.sales.lines import amount, priced_lines

# A void through REST leaves no trace in Magento, so this comment on the invoice is the only record of one.
VOIDED = "The authorisation was voided at the gateway."

_OFFLINE_METHODS = ("checkmo", "banktransfer", "cashondelivery", "purchaseorder", "free")
_AS_ASKED = ("adjustment", "fee")
_FROZEN = {
    "holded": "is on hold, so {}. Release it with unhold_order first.",
    "payment_review": "is under payment review, so {}. Accept or deny the payment in the admin panel first.",
    "canceled": "is cancelled, so {}.",
}


class BillingSearch(paperwork.DocumentSearch):
    min_total: Amount | None = None
    """In the base currency."""
    max_total: Amount | None = None

    def by_total(self) -> Criteria:
        above = Criteria().where("base_grand_total", self.min_total, "gteq")
        return above.where("base_grand_total", self.max_total, "lteq")


class BilledLine(Result):
    item_id: int
    """Of the order's line."""
    sku: str
    name: str | None
    part_of: str | None
    """A bundle's SKU."""
    qty: Quantity
    price: Money
    discount: Money | None
    tax: Money | None
    row_total: Money
    """After discount, before tax."""


class BilledTotals(Result):
    subtotal: Money
    discount: Money
    shipping: Money
    tax: Money
    adjustment: Money | None
    fee: Money | None
    grand_total: Money
    base_grand_total: Money | None
    base_currency: str | None
    """With `base_grand_total`, where the order was placed in another currency."""


class Billed(Result):
    order: str
    store: str
    created_at: str | None
    customer: paperwork.Recipient
    currency: str | None
    totals: BilledTotals
    items: list[BilledLine]
    payment_method: str | None
    transaction_id: PaymentDetail | None
    emailed: bool
    comments: list[paperwork.DocumentComment]


def billed_fields(document: Record, order: Record, model: StoreModel) -> Record:
    totals, converted = totals_of(document, in_base=False), is_converted(order)
    return {
        "order": order["increment_id"],
        "store": model.view_code(order.get("store_id", 0)),
        "created_at": created_at(document, model),
        "customer": paperwork.recipient(order),
        "currency": order.get("order_currency_code"),
        "totals": BilledTotals(
            subtotal=totals.subtotal,
            discount=-totals.discount,
            shipping=totals.shipping,
            tax=totals.tax,
            adjustment=totals.adjustment or None,
            fee=totals.fee or None,
            grand_total=totals.total,
            base_grand_total=amount(document, "base_grand_total") if converted else None,
            base_currency=order["base_currency_code"] if converted else None,
        ),
        "items": _billed_lines(document, order),
        "payment_method": order["payment"].get("method"),
        "transaction_id": document.get("transaction_id"),
        "emailed": bool(document.get("email_sent")),
        "comments": paperwork.document_comments(document, model),
    }


def _billed_lines(document: Record, order: Record) -> list[BilledLine]:
    skus = {line["item_id"]: line["sku"] for line in order["items"]}
    bundles = {line["item_id"]: skus.get(line.get("parent_item_id")) for line in priced_lines(order)}
    return [
        BilledLine(
            item_id=item["order_item_id"],
            sku=item["sku"],
            name=item.get("name"),
            part_of=bundles[item["order_item_id"]],
            qty=amount(item, "qty"),
            price=amount(item, "price"),
            discount=amount(item, "discount_amount") or None,
            tax=amount(item, "tax_amount") or None,
            row_total=amount(item, "row_total") - amount(item, "discount_amount"),
        )
        for item in document.get("items") or ()
        if item["order_item_id"] in bundles and item.get("qty")
    ]


def is_converted(order: Record) -> bool:
    return bool(order["base_currency_code"] != order["order_currency_code"])


def has_gateway(order: Record) -> bool:
    """Whether a gateway knows of the payment. An extension's offline method leaves no transaction either."""
    payment = order["payment"]
    is_known = payment.get("last_trans_id") or payment.get("base_amount_authorized")
    return bool(is_known) and payment.get("method") not in _OFFLINE_METHODS


def is_voided(invoices: list[Record]) -> bool:
    """An order's invoices share one authorisation."""
    comments = (each.get("comment") or "" for invoice in invoices for each in invoice.get("comments") or ())
    return any(text.startswith(VOIDED) for text in comments)


def refuse_if_frozen(order: Record, consequence: str) -> None:
    if sentence := _FROZEN.get(order.get("state", "")):
        raise ToolError(f"Order {order['increment_id']} {sentence.format(consequence)}")


def in_words(order: Record, base_amount: Decimal) -> str:
    return f"{money(base_amount)} {order['base_currency_code']}"


def worth(order: Record, base_amount: Decimal) -> Sum:
    return Sum(amount=base_amount, currency=order["base_currency_code"])


async def dry_run(store: StoreReader, request: StoreRequest) -> Forecast:
    answer = await store.get(request)
    return Forecast(totals_of(answer), amount(answer, "grand_total"), True, answer["objections"])


def refuse_objections(forecast: Forecast, document: str) -> None:
    if forecast.objections:
        raise ToolError(f"Magento would refuse this {document}: {' '.join(forecast.objections)}")


def amount_changes(order: Record, forecast: Forecast) -> list[Change]:
    """A new document's amounts, without those that are nothing."""
    return [
        Change(field=name, after=value, estimate=not forecast.is_exact and name not in _AS_ASKED)
        for name, value in _amounts(order, forecast.base, forecast.total_as_ordered).items()
        if name.startswith("total") or value != money(0)
    ]


def amounts_of(document: Record, order: Record) -> dict[str, JsonValue]:
    """For a read-back, named as in `amount_changes`."""
    return dict(_amounts(order, totals_of(document), amount(document, "grand_total")))


def _amounts(order: Record, base: Totals, total_as_ordered: Decimal) -> dict[str, str]:
    amounts = base._replace(discount=-base.discount, fee=-base.fee)._asdict()
    if is_converted(order):
        amounts[f"total in {order['order_currency_code']}"] = total_as_ordered
    return {name: money(value) for name, value in amounts.items()}


def running_total(field: str, order: Record, column: str, more: Decimal, *, exact: bool = False) -> Change:
    before = amount(order, column)
    return Change(field=field, before=money(before), after=money(before + more), estimate=not exact)


def estimate_warnings(order: Record, forecast: Forecast) -> list[str]:
    if not forecast.is_exact and (other := other_charges(order)):
        return [
            f"{in_words(order, other)} of the order's total is neither goods, shipping nor tax: perhaps a "
            "fixed product tax or a gift card. Magento adds its share, and these estimates do not."
        ]
    return []


def status_warnings(order: Record) -> list[str]:
    """For the routes that reset the status."""
    status = order.get("status")
    if status in (None, "pending", order.get("state")):
        return []
    return [f"Magento replaces the order's status, {status}, with the default one of its state."]
