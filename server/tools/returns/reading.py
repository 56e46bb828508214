"""Finding returns, and showing one."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import PrivateAttr

from server.errors import ToolError
from server.magento import names
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import sales
from server.privacy import Email, Name
from server.tools.kit.args import LocalTime, PersonalSearch, StoreName, Text, matching, where_between
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.returns import EXTENSION, routes
from server.tools.returns.attachments import attachments_of
from server.tools.returns.comments import Comment, shown_comment
from server.tools.returns.lines import Line, shown_line
from server.tools.returns.lookup import FINDING, OneReturn, comments_of, find_case, lines_of, number_of
from server.tools.returns.returnable import RELEASED
from server.tools.returns.routes import MANAGE, OF_A_RETURN, REASON, RESOLUTION_TYPE, STATUS, TABLES
from server.tools.returns.setup import Setup, setup_routes
from server.tools.sales.lookup import Number, find_numbered

tools = Toolset(EXTENSION.area)

_CLOSED = RELEASED | {"resolved"}
_LATEST_COMMENTS = 5


class ReturnSearch(PageArgs):
    status: Text | None = None
    """A code or label, such as `new_request`."""
    open: bool | None = None
    """Neither resolved, refunded, rejected nor cancelled."""
    reason: Text | None = None
    resolution_type: Text | None = None
    order: Number | None = None
    customer: PersonalSearch | None = None
    """An e-mail address or an account's id."""
    name: PersonalSearch | None = None
    created_from: LocalTime | None = None
    created_to: LocalTime | None = None
    store: StoreName = None
    sort: Literal["newest", "oldest"] = "newest"


class ReturnRow(Result):
    rma: str
    order: str | None
    status: str | None
    status_code: str | None
    reason: str | None
    resolution_type: str | None
    """What the customer asks for, such as an exchange."""
    store: str
    customer_id: int | None
    customer_name: Name
    customer_email: Email
    created_at: str | None
    updated_at: str | None


class Return(ReturnRow):
    order_status: str | None
    items: list[Line]
    comment_count: int
    latest_comments: list[Comment]
    attachment_count: int | None

    _people: Sequence[Result] = PrivateAttr(())

    def mentioned(self) -> Sequence[Result]:
        return self._people


@tools.read(
    "Search returns (RMAs)",
    right=MANAGE,
    routes=FINDING,
    may_use=setup_routes(*OF_A_RETURN),
    shows_people=True,
    savable=True,
)
async def search_rma(store: StoreReader, args: ReturnSearch) -> Page[ReturnRow]:
    """Find return requests (RMAs), newest first: the open ones, or by status, reason, order, customer or
    date. Use get_rma for one return's items and comments."""
    view, setup = await names.view(store, args.store), await Setup.read(store, *OF_A_RETURN)
    criteria = Criteria().where("store_id", view and view.id)
    for table, name in (
        (STATUS, args.status),
        (REASON, args.reason),
        (RESOLUTION_TYPE, args.resolution_type),
    ):
        criteria = criteria.where(f"{table.name}_id", name and setup.id_of(table, name))
    if args.open is not None:
        criteria = criteria.where("status_id", _closed_ids(setup), "nin" if args.open else "in")
    if args.order:
        order = await find_numbered(store, sales.ORDERS, "order", args.order, args.store)
        criteria = criteria.where("order_id", order["entity_id"])
    if args.customer and args.customer.isdecimal():
        criteria = criteria.where("customer_id", args.customer)
    elif args.customer:
        criteria = criteria.where_any([matching("customer_email", args.customer)])
    if args.name:
        criteria = criteria.where_any([matching("customer_name", args.name)])
    zone = store.model.zone(view)
    criteria = where_between(criteria, "created_at", args.created_from, args.created_to, zone)
    criteria = criteria.sorted_by("entity_id", descending=args.sort == "newest")
    found = await store.search(routes.RETURNS, criteria, args.page_size, args.offset)
    order_ids = [each["order_id"] for each in found.items]
    numbered = Criteria(fields="entity_id,increment_id").sorted_by("entity_id")
    orders = await search_among(store, sales.ORDERS, "entity_id", order_ids, numbered)
    numbers = {each["entity_id"]: each["increment_id"] for each in orders}
    rows = [
        ReturnRow(**_row(each, numbers.get(each["order_id"]), setup, store.model)) for each in found.items
    ]
    return Page[ReturnRow].of(args, rows, found.total)


@tools.read(
    "Show a return (RMA)",
    right=MANAGE,
    routes=[*FINDING, routes.LINES, routes.COMMENTS],
    may_use=[*setup_routes(*TABLES), routes.ATTACHMENTS],
    shows_people=True,
)
async def get_rma(store: StoreReader, args: OneReturn) -> Return:
    """Show one return request (RMA): its status and reason, its items with the quantities requested,
    approved and received, and its latest comments."""
    case = await find_case(store, args)
    parts: list[Any] = await together(
        Setup.read(store, *TABLES),
        lines_of(store, case.id),
        comments_of(store, case.id, _LATEST_COMMENTS),
        attachments_of(store, case.id),
    )
    setup, lines, comments, attachments = parts
    shown = Return(
        **_row(case.rma, case.order["increment_id"], setup, store.model),
        order_status=case.order.get("status"),
        items=[shown_line(each, case.order, setup) for each in lines],
        comment_count=comments.total,
        latest_comments=[shown_comment(each, store.model) for each in comments.items],
        attachment_count=None if attachments is None else len(attachments),
    )
    shown._people = case.people(store)
    return shown


def _closed_ids(setup: Setup) -> str:
    if setup.choices[STATUS] is None:
        raise ToolError(
            "`open` needs the statuses, which the Magento integration may not read. Use `status`."
        )
    closed = [each["entity_id"] for each in setup.choices[STATUS] or () if each["code"] in _CLOSED]
    return ",".join(map(str, closed or [0]))


def _row(rma: Record, order: str | None, setup: Setup, model: StoreModel) -> dict[str, Any]:
    zone = model.zone(model.view_by_id(rma["store_id"]))
    return {
        "rma": number_of(rma),
        "order": order,
        **setup.labels(rma),
        "status_code": setup.code(STATUS, rma["status_id"]),
        "store": model.view_code(rma["store_id"]),
        "customer_id": rma.get("customer_id"),
        "customer_name": rma["customer_name"],
        "customer_email": rma["customer_email"],
        "created_at": local_time(rma.get("created_at"), zone),
        "updated_at": local_time(rma.get("updated_at"), zone),
    }
