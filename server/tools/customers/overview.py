"""All that support wants to know about one buyer, who may have an account or not."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria, Filter, among
from server.magento.model import StoreModel
from server.magento.paging import Found, Record
from server.magento.reader import StoreReader, together
from server.magento.request import Route
from server.magento.routes import carts, sales
from server.tools.customers.accounts import Customer, show_customer
from server.tools.customers.lookup import LOOKUP_ROUTES, MANAGE, OneCustomer, find_account, no_such_account
from server.tools.kit.args import CallerAware, StoreName
from server.tools.kit.results import Money, Quantity, Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.sales.search import ROW_FIELDS, OrderRow, order_row

tools = Toolset("customers")

_MOST_ORDERS_SUMMED = 300  # Magento takes about a second for a hundred
_MOST_CARTS = 5
_ORDER_FIELDS = f"{ROW_FIELDS},total_paid,total_canceled"
_CART_FIELDS = "id,store_id,updated_at,items[sku,name,qty]"


class OverviewArgs(CallerAware, OneCustomer):
    store: Annotated[StoreName, Field(description="Keeps to this view's website.")] = None
    recent_orders: Annotated[int, Field(ge=0, le=50)] = 5


class Totals(Result):
    currency: str | None
    orders: int
    """Cancelled ones apart."""
    ordered: Money
    paid: Money
    refunded: Money


class CartLine(Result):
    sku: str | None
    name: str | None
    quantity: Quantity


class OpenCart(Result):
    cart_id: int
    store: str
    updated_at: str | None
    items: list[CartLine]


class Overview(Result):
    has_account: bool
    account: Customer | None
    order_count: int | None = None
    totals: list[Totals] | None = None
    recent_orders: list[OrderRow] | None = None
    open_carts: list[OpenCart] | None = None
    notes: list[str] | None = None


@tools.read(
    "Get a customer's overview",
    right=MANAGE,
    routes=LOOKUP_ROUTES,
    may_use=[sales.ORDERS, carts.CARTS],
    everyday=True,
    shows_people=True,
)
async def get_customer_overview(store: StoreReader, args: OverviewArgs) -> Overview:
    """Show a buyer's account, recent orders, totals by currency and open carts in one call. An e-mail
    address finds a guest too."""
    account = await find_account(store, args)
    if account is None and "@" not in args.customer:
        raise no_such_account(args)
    theirs = await _theirs(store, args, account)
    filled = theirs.where("is_active", 1).where("items_count", 0, "gt")

    async def newest(tool: str, route: Route, criteria: Criteria, limit: int) -> Found | None:
        # Shown only to a caller who could have asked for them directly.
        return await store.search(route, criteria, limit) if args.caller_may_use(tool) else None

    orders, baskets = await together(
        newest("search_orders", sales.ORDERS, _by(theirs, "created_at", _ORDER_FIELDS), _MOST_ORDERS_SUMMED),
        newest("search_carts", carts.CARTS, _by(filled, "updated_at", _CART_FIELDS), _MOST_CARTS),
    )
    if account is None and orders and baskets and not orders.total and not baskets.total:
        raise ToolError(
            "No account or order has that e-mail address. Look for the name with search_customers or "
            "search_orders."
        )
    overview = Overview(
        has_account=account is not None,
        account=await show_customer(store, account) if account else None,
        notes=_notes(account, orders, baskets) or None,
    )
    if orders:
        overview.order_count, overview.totals = orders.total, _totals(orders.items)
        overview.recent_orders = [order_row(each, store.model) for each in orders.items[: args.recent_orders]]
    if baskets:
        overview.open_carts = [_open_cart(each, store.model) for each in baskets.items]
    return overview


async def _theirs(store: StoreReader, args: OverviewArgs, account: Record | None) -> Criteria:
    """The account's own, and what was done as a guest under its address, but no other account's."""
    criteria = Criteria()
    if view := await names.view(store, args.store):
        siblings = (each.id for each in store.model.views if each.website == view.website)
        criteria = criteria.where_any(among("store_id", siblings))
    if account is None:
        return criteria.where("customer_email", args.customer)
    own = Filter("customer_id", account["id"])
    unowned = [Filter("customer_id", 1, "null"), Filter("customer_id", 0)]
    return criteria.where_any([own, Filter("customer_email", account["email"])]).where_any([own, *unowned])


def _by(criteria: Criteria, time: str, fields: str) -> Criteria:
    newest_first = Criteria(criteria.groups, fields=fields).sorted_by(time, descending=True)
    return newest_first.sorted_by("entity_id", descending=True)


def _totals(orders: list[Record]) -> list[Totals]:
    by_currency: dict[str | None, list[Record]] = {}
    for order in orders:
        if order.get("state") != "canceled":
            by_currency.setdefault(order.get("order_currency_code"), []).append(order)
    return [
        Totals(
            currency=currency,
            orders=len(placed),
            ordered=_sum(placed, "grand_total") - _sum(placed, "total_canceled"),
            paid=_sum(placed, "total_paid"),
            refunded=_sum(placed, "total_refunded"),
        )
        for currency, placed in by_currency.items()
    ]


def _sum(orders: list[Record], field: str) -> Decimal:
    return sum((Decimal(str(order.get(field) or 0)) for order in orders), Decimal())


def _open_cart(cart: Record, model: StoreModel) -> OpenCart:
    view_id = cart.get("store_id", 0)
    return OpenCart(
        cart_id=cart["id"],
        store=model.view_code(view_id),
        updated_at=local_time(cart.get("updated_at"), model.zone(model.view_by_id(view_id))),
        items=[
            CartLine(sku=each.get("sku"), name=each.get("name"), quantity=each["qty"])
            for each in cart.get("items") or ()
        ],
    )


def _notes(account: Record | None, orders: Found | None, baskets: Found | None) -> list[str]:
    notes = [
        f"{what} are not shown, since this connection may not see them. There may be some."
        for what, found in (("Orders", orders), ("Carts", baskets))
        if found is None
    ]
    if orders and len(orders.items) < orders.total:
        notes.append(f"The totals cover only the newest {len(orders.items)} of {orders.total} orders.")
    if baskets and len(baskets.items) < baskets.total:
        notes.append(f"Only the newest {len(baskets.items)} of {baskets.total} open carts are shown.")
    if baskets and account is None:
        notes.append("A guest's cart is found only if the storefront has saved the e-mail address on it.")
    return notes
