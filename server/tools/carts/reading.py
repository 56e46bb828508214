"""Finding carts, and showing one."""

import html
import re
from typing import Literal

import orjson

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria, Filter
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import carts
from server.privacy import Email, Name, ShopperText
from server.tools.carts.lookup import SEE, SHOPPER_FIELDS, Cart, OneCart, any_cart
from server.tools.carts.payment import selected_payment
from server.tools.carts.totals import Totals, current_totals, show_totals
from server.tools.kit.args import LocalTime, PersonalSearch, StoreName, matching, where_between
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Money, Quantity, Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.people import Address, address, full_name

tools = Toolset("carts")

State = Literal["open", "ordered", "closed"]

_ROW_FIELDS = (
    f"id,store_id,is_active,reserved_order_id,created_at,updated_at,items_count,items_qty,{SHOPPER_FIELDS}"
)


class CartSearch(PageArgs):
    state: State | None = None
    """An open cart with an old `updated_at` is abandoned. A closed one ended without an order."""
    customer: PersonalSearch | None = None
    """An e-mail address or an account's id."""
    has_items: bool | None = None
    updated_from: LocalTime | None = None
    """A date or time in the store's time zone."""
    updated_to: LocalTime | None = None
    """Included."""
    store: StoreName = None


class CartRow(Result):
    cart_id: int
    state: State
    order: str | None
    store: str
    customer_id: int | None
    customer_name: Name | None
    customer_email: Email | None
    lines: int
    quantity: Quantity
    created_at: str | None
    updated_at: str | None


class Line(Result):
    item_id: int
    sku: str
    name: str | None
    type: str | None
    options: ShopperText | None
    quantity: Quantity
    price: Money | None
    row_total: Money | None


class CartDetails(CartRow):
    items: list[Line] | None = None
    """Magento does not show those of a cart that is no longer open."""
    needs_shipping: bool | None = None
    billing_address: Address | None
    shipping_address: Address | None
    shipping_method: str | None
    payment_method: str | None
    coupon: str | None = None
    totals: Totals | None = None


@tools.read("Search carts", right=SEE, routes=[carts.CARTS], shows_people=True)
async def search_carts(store: StoreReader, args: CartSearch) -> Page[CartRow]:
    """Find open, abandoned or ordered carts, the last changed first. It needs a filter. Use get_cart for
    one cart's lines and totals."""
    view = await names.view(store, args.store)
    criteria = Criteria(fields=_ROW_FIELDS).where("store_id", view and view.id)
    criteria = where_between(
        criteria, "updated_at", args.updated_from, args.updated_to, store.model.zone(view)
    )
    if args.state:
        criteria = criteria.where("is_active", args.state == "open")
    if args.state in ("ordered", "closed"):
        criteria = criteria.where("reserved_order_id", 1, "notnull" if args.state == "ordered" else "null")
    if args.has_items is not None:
        criteria = criteria.where("items_count", 0, "gt" if args.has_items else "eq")
    if who := args.customer:
        criteria = criteria.where_any(
            [Filter("customer_id", who) if who.isdecimal() else matching("customer_email", who)]
        )
    if not criteria.groups:
        raise ToolError('Give at least one filter, such as state: "open". A store keeps a great many carts.')
    criteria = criteria.sorted_by("updated_at", descending=True).sorted_by("entity_id", descending=True)
    found = await store.search(carts.CARTS, criteria, args.page_size, args.offset)
    rows = [_row(store, Cart(each, store.model.view_by_id(each["store_id"]))) for each in found.items]
    return Page[CartRow].of(args, rows, found.total)


@tools.read(
    "Get a cart", right=SEE, routes=[carts.CART, carts.CALCULATE_TOTALS, carts.PAYMENT], shows_people=True
)
async def get_cart(store: StoreReader, args: OneCart) -> CartDetails:
    """Show a cart's lines, addresses, shipping and payment methods, coupon, and totals at today's prices."""
    cart = await any_cart(store, args.cart_id)
    pricing = [] if cart.is_empty else [current_totals(store, cart)]
    payment, *totals = await together(selected_payment(store, cart), *pricing)
    details = CartDetails(
        **dict(_row(store, cart)),
        items=[] if cart.record["is_active"] else None,
        billing_address=address(cart.billing_address),
        shipping_address=address(cart.shipping_address),
        shipping_method=cart.shipping_method,
        payment_method=payment.get("method"),
    )
    for each in totals:
        priced = {line["item_id"]: line for line in each["items"]}
        details.items = [_line(line, priced.get(line["item_id"], {})) for line in cart.record["items"]]
        details.needs_shipping = not cart.is_virtual
        details.coupon, details.totals = each.get("coupon_code") or None, show_totals(each)
    return details


def _row(store: StoreReader, cart: Cart) -> CartRow:
    record, zone = cart.record, store.model.zone(cart.view)
    # An open cart may have a number too, from an attempt that failed.
    order = None if record["is_active"] else record.get("reserved_order_id")
    return CartRow(
        cart_id=cart.id,
        state="open" if record["is_active"] else "ordered" if order else "closed",
        order=order,
        store=store.model.view_code(record["store_id"]),
        customer_id=cart.account["id"] if cart.account else None,
        customer_name=full_name(cart.account or record.get("billing_address") or {}),
        customer_email=cart.email,
        lines=record.get("items_count") or 0,
        quantity=record.get("items_qty") or 0,
        created_at=local_time(record.get("created_at"), zone),
        updated_at=local_time(record.get("updated_at"), zone),
    )


def _line(line: Record, priced: Record) -> Line:
    options = orjson.loads(priced.get("options") or "[]")
    return Line(
        item_id=line["item_id"],
        sku=line["sku"],
        name=line.get("name"),
        type=line.get("product_type"),
        options="; ".join(f"{each['label']}: {_plain(each)}" for each in options) or None,
        quantity=line["qty"],
        price=priced.get("price"),
        row_total=priced.get("row_total"),
    )


def _plain(option: Record) -> str:
    """Magento words an option for the checkout page: as HTML, and with a long one's whole in `full_view`."""
    markup = re.sub(r"<br ?/?>\s*", ", ", str(option.get("full_view") or option["value"]))
    return html.unescape(re.sub(r"<[^<>]*>", "", markup))
