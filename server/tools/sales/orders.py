from typing import Literal

from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import sales
from server.privacy import BirthDate, Email, IpAddress, Name, PaymentDetail, ShopperText, TaxId
from server.tools.kit.results import Money, Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.people import Address, address
from server.tools.sales import documents
from server.tools.sales.lines import Line, amount, lines
from server.tools.sales.lookup import OneOrder, find_order
from server.tools.sales.search import buyer_name

tools = Toolset("sales")

Documents = Literal["invoices", "shipments", "credit_memos"]

_DOCUMENTS = {
    "invoices": (sales.INVOICES, documents.invoice_row),
    "shipments": (sales.SHIPMENTS, documents.shipment_row),
    "credit_memos": (sales.CREDIT_MEMOS, documents.credit_memo_row),
}
_RECENT_COMMENTS = 10


class OrderArgs(OneOrder):
    include: list[Documents] | None = None
    """Documents to list too. Tracking numbers are on the shipments."""

    def further_rights(self) -> set[str]:
        # For these three, the admin panel asks for the same resource as the route.
        return {str(_DOCUMENTS[kind][0].resource) for kind in self.include or ()}


class Buyer(Result):
    id: int | None
    """None for a guest."""
    name: Name | None
    email: Email | None
    group: str | None
    birth_date: BirthDate | None
    tax_id: TaxId | None
    ip_address: IpAddress | None


class Totals(Result):
    subtotal: Money
    discount: Money
    shipping: Money
    tax: Money
    grand_total: Money
    invoiced: Money
    paid: Money
    refunded: Money
    due: Money
    base_grand_total: Money | None
    base_currency: str | None
    """With `base_grand_total`, where the order was placed in another currency."""


class Payment(Result):
    method: str | None
    title: str | None
    card_type: str | None
    card_last4: PaymentDetail | None
    transaction_id: PaymentDetail | None
    purchase_order: PaymentDetail | None


class Comment(Result):
    created_at: str | None
    status: str | None
    text: ShopperText | None
    visible_to_customer: bool
    customer_notified: bool


class Order(Result):
    order: str
    status: str | None
    state: str | None
    store: str
    created_at: str | None
    updated_at: str | None
    currency: str | None
    totals: Totals
    coupon: str | None
    customer: Buyer
    billing_address: Address | None
    shipping_address: Address | None
    shipping_method: str | None
    payment: Payment
    items: list[Line]
    customer_note: ShopperText | None
    gift_message: ShopperText | None
    comments: list[Comment]
    """The latest, newest first."""
    older_comments: int | None
    invoices: list[documents.InvoiceRow] | None = None
    shipments: list[documents.ShipmentRow] | None = None
    credit_memos: list[documents.CreditMemoRow] | None = None


@tools.read(
    "Get an order",
    right="Magento_Sales::actions_view",
    routes=[sales.ORDERS],
    may_use=[route for route, _ in _DOCUMENTS.values()],
    everyday=True,
    shows_people=True,
)
async def get_order(store: StoreReader, args: OrderArgs) -> Order:
    """Show one order: customer, addresses, payment, totals, recent comments, and its lines with how much of
    each can still be invoiced, shipped and refunded."""
    record = await find_order(store, args)
    order = _order(record, store.model)
    kinds = list(dict.fromkeys(args.include or ()))
    of_order = Criteria().where("order_id", record["entity_id"]).sorted_by("entity_id")
    found = await together(*(store.search_all(_DOCUMENTS[kind][0], of_order) for kind in kinds))
    for kind, records in zip(kinds, found, strict=True):
        setattr(order, kind, [_DOCUMENTS[kind][1](each, store.model) for each in records])
    return order


def shipping_address(order: Record) -> Record | None:
    assignments = (order.get("extension_attributes") or {}).get("shipping_assignments") or [{}]
    found: Record | None = (assignments[0].get("shipping") or {}).get("address")
    return found


def comments(order: Record, model: StoreModel) -> list[Comment]:
    zone = model.zone(model.view_by_id(order.get("store_id")))
    return [
        Comment(
            created_at=local_time(entry.get("created_at"), zone),
            status=entry.get("status"),
            text=entry.get("comment") or None,
            visible_to_customer=bool(entry.get("is_visible_on_front")),
            customer_notified=entry.get("is_customer_notified") == 1,  # 2 means "does not apply"
        )
        for entry in sorted(order.get("status_histories") or (), key=lambda entry: -entry["entity_id"])
    ]


def people_of(order: Record, model: StoreModel) -> list[Result]:
    addresses = map(address, (order.get("billing_address"), shipping_address(order)))
    return [_buyer(order, model), *filter(None, addresses)]


def _order(record: Record, model: StoreModel) -> Order:
    zone = model.zone(model.view_by_id(record.get("store_id")))
    more = record.get("extension_attributes") or {}
    history = comments(record, model)
    return Order(
        order=record["increment_id"],
        status=record.get("status"),
        state=record.get("state"),
        store=model.view_code(record.get("store_id", 0)),
        created_at=local_time(record.get("created_at"), zone),
        updated_at=local_time(record.get("updated_at"), zone),
        currency=record.get("order_currency_code"),
        totals=_totals(record),
        coupon=record.get("coupon_code"),
        customer=_buyer(record, model),
        billing_address=address(record.get("billing_address")),
        shipping_address=address(shipping_address(record)),
        shipping_method=record.get("shipping_description"),
        payment=_payment(record.get("payment") or {}, more.get("payment_additional_info") or []),
        items=lines(record, model),
        customer_note=record.get("customer_note") or None,
        gift_message=(more.get("gift_message") or {}).get("message") or None,
        comments=history[:_RECENT_COMMENTS],
        older_comments=len(history[_RECENT_COMMENTS:]) or None,
    )


def _buyer(order: Record, model: StoreModel) -> Buyer:
    group = order.get("customer_group_id")
    return Buyer(
        id=order.get("customer_id"),
        name=buyer_name(order),
        email=order.get("customer_email"),
        group=None if group is None else model.customer_groups.get(group, group),
        birth_date=(order.get("customer_dob") or "")[:10] or None,
        tax_id=order.get("customer_taxvat") or None,
        ip_address=order.get("remote_ip") or None,
    )


def _totals(order: Record) -> Totals:
    converted = order.get("base_currency_code") != order.get("order_currency_code")
    return Totals(
        subtotal=amount(order, "subtotal"),
        discount=amount(order, "discount_amount"),
        shipping=amount(order, "shipping_amount"),
        tax=amount(order, "tax_amount"),
        grand_total=amount(order, "grand_total"),
        invoiced=amount(order, "total_invoiced"),
        paid=amount(order, "total_paid"),
        refunded=amount(order, "total_refunded"),
        due=amount(order, "total_due"),
        base_grand_total=amount(order, "base_grand_total") if converted else None,
        base_currency=order.get("base_currency_code") if converted else None,
    )


def _payment(payment: Record, additional: list[Record]) -> Payment:
    # Of what a gateway adds, only the title: the rest can hold tokens and card data.
    return Payment(
        method=payment.get("method"),
        title=next((each.get("value") for each in additional if each.get("key") == "method_title"), None),
        card_type=payment.get("cc_type"),
        card_last4=payment.get("cc_last4"),
        transaction_id=payment.get("last_trans_id"),
        purchase_order=payment.get("po_number"),
    )
