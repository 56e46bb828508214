from typing import Annotated, Literal

from pydantic import Field

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria, Filter, among
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import sales
from server.privacy import Email, Name
from server.tools.kit.args import (
    Amount,
    LocalTime,
    PersonalSearch,
    StoreName,
    Text,
    matching,
    where_between,
    where_named,
)
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Money, Quantity, Result
from server.tools.kit.tool import Toolset
from server.tools.people import full_name
from server.tools.sales.documents import created_at
from server.tools.sales.lookup import Number, numbered

tools = Toolset("sales")

ROW_FIELDS = (
    "increment_id,created_at,status,state,store_id,customer_id,customer_email,customer_firstname,"
    "customer_middlename,customer_lastname,grand_total,total_refunded,order_currency_code,total_qty_ordered,"
    "billing_address[firstname,middlename,lastname]"
)
_SORTS = {
    "newest": ("created_at", True),
    "oldest": ("created_at", False),
    "largest": ("base_grand_total", True),
    "smallest": ("base_grand_total", False),
}
_STATUS_BY_LABEL = {"on_hold": "holded", "cancelled": "canceled", "suspected_fraud": "fraud"}

State = Literal[
    "new", "pending_payment", "payment_review", "processing", "holded", "complete", "closed", "canceled"
]


class OrderSearch(PageArgs):
    order: Number | None = None
    status: Text | None = None
    """A status code such as `pending`; several with commas."""
    state: State | None = None
    customer: PersonalSearch | None = None
    """An e-mail address or an account's id."""
    name: PersonalSearch | None = None
    created_from: LocalTime | None = None
    """A date or time in the store's time zone."""
    created_to: LocalTime | None = None
    """Included."""
    min_total: Annotated[Amount | None, Field(description="In the base currency.")] = None
    max_total: Amount | None = None
    coupon: Text | None = None
    store: StoreName = None
    sort: Literal["newest", "oldest", "largest", "smallest"] = "newest"


class OrderRow(Result):
    order: str
    created_at: str | None
    status: str | None
    state: str | None
    store: str
    customer_id: int | None
    customer_name: Name | None
    customer_email: Email | None
    quantity: Quantity | None
    grand_total: Money
    refunded: Money | None
    currency: str | None


@tools.read(
    "Search orders",
    right="Magento_Sales::actions_view",
    routes=[sales.ORDERS],
    everyday=True,
    shows_people=True,
    savable=True,
)
async def search_orders(store: StoreReader, args: OrderSearch) -> Page[OrderRow]:
    """Find orders, newest first, by status, customer, date, total or coupon. Use get_order for one order's
    lines, addresses and payment."""
    if args.min_total is not None and args.max_total is not None and args.min_total > args.max_total:
        raise ToolError(f"min_total ({args.min_total}) is above max_total ({args.max_total}).")
    view = await names.view(store, args.store)
    criteria = (
        Criteria(fields=ROW_FIELDS)
        .where("state", args.state)
        .where("store_id", view and view.id)
        .where("coupon_code", args.coupon)
        .where("base_grand_total", args.min_total, "gteq")
        .where("base_grand_total", args.max_total, "lteq")
    )
    criteria = where_between(
        criteria, "created_at", args.created_from, args.created_to, store.model.zone(view)
    )
    if args.order:
        criteria = criteria.where_any(numbered(args.order))
    if args.status:
        criteria = criteria.where_any(among("status", _status_codes(args.status)))
    if args.customer:
        criteria = criteria.where_any([_placed_by(args.customer)])
    if args.name:
        criteria = where_named(
            criteria, args.name, "customer_firstname", "customer_middlename", "customer_lastname"
        )
    field, descending = _SORTS[args.sort]
    criteria = criteria.sorted_by(field, descending=descending).sorted_by("entity_id", descending=descending)
    found = await store.search(sales.ORDERS, criteria, args.page_size, args.offset)
    return Page[OrderRow].of(args, [order_row(each, store.model) for each in found.items], found.total)


def order_row(order: Record, model: StoreModel) -> OrderRow:
    return OrderRow(
        order=order["increment_id"],
        created_at=created_at(order, model),
        status=order.get("status"),
        state=order.get("state"),
        store=model.view_code(order.get("store_id", 0)),
        customer_id=order.get("customer_id"),
        customer_name=buyer_name(order),
        customer_email=order.get("customer_email"),
        quantity=order.get("total_qty_ordered"),
        grand_total=order.get("grand_total") or 0,
        refunded=order.get("total_refunded") or None,
        currency=order.get("order_currency_code"),
    )


def buyer_name(order: Record) -> str | None:
    """A guest's name may be only on the address."""
    return full_name(order, "customer_") or full_name(order.get("billing_address") or {})


def _placed_by(customer: PersonalSearch) -> Filter:
    return Filter("customer_id", customer) if customer.isdecimal() else matching("customer_email", customer)


def _status_codes(said: str) -> list[str]:
    """The admin panel's labels for the stock statuses work too. A store may use such a word as a code."""
    codes = [code for each in said.split(",") if (code := "_".join(each.casefold().split()))]
    if not codes:
        raise ToolError("`status` names no status. Give a code such as pending, or leave it out.")
    return [*codes, *(_STATUS_BY_LABEL[code] for code in codes if code in _STATUS_BY_LABEL)]
