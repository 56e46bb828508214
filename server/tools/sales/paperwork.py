"""What the tools for invoices, shipments and credit memos share: searching, opening and stamping them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Generic, Literal, TypeVar

from pydantic import Field

from server.changes.plan import Change, Sent, stamp
from server.magento import names
from server.magento.criteria import Criteria, among
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import Route
from server.magento.routes import sales
from server.privacy import Email, FreeText, Name
from server.tools.kit.args import LocalTime, StoreName, where_between
from server.tools.kit.pages import PageArgs
from server.tools.kit.results import Result, local_time
from server.tools.sales import documents
from server.tools.sales.lookup import Number, OneOrder, find_numbered, find_order
from server.tools.sales.search import buyer_name

Row = TypeVar("Row", documents.InvoiceRow, documents.ShipmentRow, documents.CreditMemoRow)

SharedNumber = Annotated[StoreName, Field(description="Only if two store views share the number.")]
Note = Annotated[str, Field(min_length=1, max_length=2000)]


@dataclass(frozen=True)
class Kind(Generic[Row]):
    noun: str
    route: Route
    row: Callable[[Record, StoreModel], Row]


INVOICE = Kind("invoice", sales.INVOICES, documents.invoice_row)
SHIPMENT = Kind("shipment", sales.SHIPMENTS, documents.shipment_row)
CREDIT_MEMO = Kind("credit memo", sales.CREDIT_MEMOS, documents.credit_memo_row)


class DocumentSearch(PageArgs):
    order: Number | None = None
    """The order number."""
    created_from: LocalTime | None = None
    """A date or time in the store's time zone."""
    created_to: LocalTime | None = None
    """Included."""
    store: StoreName = None
    sort: Literal["newest", "oldest"] = "newest"


class NewDocument(OneOrder):
    notify: bool = False
    """E-mail it to the customer."""
    comment: Note | None = None
    """For staff only."""


class Recipient(Result):
    id: int | None
    """None for a guest."""
    name: Name | None
    email: Email | None


class DocumentComment(Result):
    created_at: str | None
    text: FreeText | None
    visible_to_customer: bool
    customer_notified: bool


async def search_documents(
    store: StoreReader, kind: Kind[Row], args: DocumentSearch, criteria: Criteria | None = None
) -> tuple[list[Row], int]:
    """A page's rows and the total, for `Page.of`. It reads `sales.ORDERS` too."""
    view = await names.view(store, args.store)
    criteria = (criteria or Criteria()).where("store_id", view and view.id)
    criteria = where_between(
        criteria, "created_at", args.created_from, args.created_to, store.model.zone(view)
    )
    orders = [await find_order(store, OneOrder(order=args.order, store=args.store))] if args.order else []
    for order in orders:
        criteria = criteria.where("order_id", order["entity_id"])
    for field in ("created_at", "entity_id"):
        criteria = criteria.sorted_by(field, descending=args.sort == "newest")
    found, total = await store.search(kind.route, criteria, args.page_size, args.offset)
    if found and not orders:
        theirs = among("entity_id", (each["order_id"] for each in found))
        orders = await store.search_all(
            sales.ORDERS, Criteria(fields="entity_id,increment_id").where_any(theirs)
        )
    numbers = {order["entity_id"]: order["increment_id"] for order in orders}
    rows = [kind.row(each, store.model) for each in found]
    for row, record in zip(rows, found, strict=True):
        row.order = numbers.get(record["order_id"])
    return rows, total


async def find_document(
    store: StoreReader, kind: Kind[Row], number: str, view_name: str | None
) -> tuple[Record, Record]:
    """The document with this number, and its order from `sales.ORDER`."""
    document = await find_numbered(store, kind.route, kind.noun, number, view_name)
    return document, await store.get(sales.ORDER(document["order_id"]))


async def documents_of(store: StoreReader, kind: Kind[Row], order_id: int) -> list[Record]:
    """Oldest first."""
    return await store.search_all(kind.route, Criteria().where("order_id", order_id).sorted_by("entity_id"))


async def our_document(store: StoreReader, kind: Kind[Row], sent: Sent) -> Record | None:
    """The one that `stamped` marked, on the order that `facts["order_id"]` names."""
    for document in await documents_of(store, kind, sent.facts["order_id"]):
        if any(sent.marks(each.get("comment")) for each in document.get("comments") or ()):
            return document
    return None


def stamped(args: NewDocument) -> Record:
    """Part of a request's body. The comment holds our stamp, so it stays out of the customer's e-mail."""
    comment = {"comment": stamp(args.comment), "is_visible_on_front": 0}
    return {"notify": args.notify, "appendComment": False, "comment": comment}


def comment_changes(args: NewDocument) -> list[Change]:
    return [Change(field="comment", after=args.comment, personal="text")] if args.comment else []


def email_effect(kind: Kind[Row], args: NewDocument) -> str:
    return f"E-mails the {kind.noun} to the customer." if args.notify else "The customer is not e-mailed."


def email_notes(document: Record, sent: Sent) -> list[str]:
    """For a read-back, with `notify` in the facts."""
    if sent.facts["notify"] and not document.get("email_sent"):
        return ["Magento has not sent the e-mail: it is queued, or such e-mails are off or failing."]
    return []


def recipient(order: Record) -> Recipient:
    """Shown beside a document's comments, it also has the name masked in them."""
    return Recipient(id=order.get("customer_id"), name=buyer_name(order), email=order.get("customer_email"))


def document_comments(document: Record, model: StoreModel) -> list[DocumentComment]:
    """Newest first."""
    zone = model.zone(model.view_by_id(document.get("store_id")))
    return [
        DocumentComment(
            created_at=local_time(entry.get("created_at"), zone),
            text=entry.get("comment") or None,
            visible_to_customer=bool(entry.get("is_visible_on_front")),
            customer_notified=bool(entry.get("is_customer_notified")),
        )
        for entry in sorted(document.get("comments") or (), key=lambda entry: -entry["entity_id"])
    ]
