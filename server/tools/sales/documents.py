"""Invoices, shipments and credit memos, as rows in a list. An order's own lists leave out `order`."""

from server.magento.model import StoreModel
from server.magento.paging import Record
from server.tools.kit.results import Money, Quantity, Result, local_time

OPEN, PAID, CANCELED = 1, 2, 3
INVOICE_STATES = {OPEN: "open", PAID: "paid", CANCELED: "canceled"}
_CREDIT_MEMO_STATES = {1: "open", 2: "refunded", 3: "canceled"}


class InvoiceRow(Result):
    invoice: str
    order: str | None = None
    created_at: str | None
    state: str | None
    grand_total: Money
    currency: str | None


class Track(Result):
    carrier: str
    title: str | None
    tracking_number: str


class ShipmentRow(Result):
    shipment: str
    order: str | None = None
    created_at: str | None
    quantity: Quantity | None
    tracks: list[Track]


class CreditMemoRow(Result):
    credit_memo: str
    order: str | None = None
    created_at: str | None
    state: str | None
    grand_total: Money
    currency: str | None


def created_at(record: Record, model: StoreModel) -> str | None:
    return local_time(record.get("created_at"), model.zone(model.view_by_id(record.get("store_id"))))


def invoice_row(record: Record, model: StoreModel) -> InvoiceRow:
    return InvoiceRow(
        invoice=record["increment_id"],
        created_at=created_at(record, model),
        state=INVOICE_STATES.get(record.get("state", 0)),
        grand_total=record.get("grand_total") or 0,
        currency=record.get("order_currency_code"),
    )


def shipment_row(record: Record, model: StoreModel) -> ShipmentRow:
    return ShipmentRow(
        shipment=record["increment_id"],
        created_at=created_at(record, model),
        quantity=record.get("total_qty"),
        tracks=[
            Track(carrier=each["carrier_code"], title=each.get("title"), tracking_number=each["track_number"])
            for each in record.get("tracks") or ()
        ],
    )


def credit_memo_row(record: Record, model: StoreModel) -> CreditMemoRow:
    return CreditMemoRow(
        credit_memo=record["increment_id"],
        created_at=created_at(record, model),
        state=_CREDIT_MEMO_STATES.get(record.get("state", 0)),
        grand_total=record.get("grand_total") or 0,
        currency=record.get("order_currency_code"),
    )
