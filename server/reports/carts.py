"""`abandoned_carts`, the one report that reads the store itself: carts change too often to be copied."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from server.access.roles import REPORTS
from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria, stored_time
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import carts
from server.mirror.rows import amount
from server.privacy import Email, Name
from server.reports.desk import saved
from server.reports.shapes import Report, ReportArgs
from server.session import Session
from server.tools.carts.lookup import SHOPPER_FIELDS, Cart
from server.tools.kit.pages import LARGEST_PAGE
from server.tools.kit.results import Money, Quantity, Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.people import full_name

tools = Toolset("reports")

MOST_CARTS = 300

_FIELDS = (
    f"id,store_id,updated_at,items_qty,{SHOPPER_FIELDS},currency[base_currency_code],items[sku,qty,price]"
)
_SKUS_SHOWN = 5


class AbandonedArgs(ReportArgs):
    inactivity_hours: Annotated[int, Field(ge=1, le=8760)] = 24
    """Unchanged for at least this long."""
    max_age_days: Annotated[int, Field(ge=1, le=365)] = 30
    limit: Annotated[int, Field(ge=1, le=LARGEST_PAGE)] = 10


class Abandoned(Result):
    cart_id: int
    store: str
    name: Name | None
    email: Email | None
    currency: str
    subtotal: Money
    quantity: Quantity
    skus: list[str]
    updated_at: str | None


class CartTotals(Result):
    currency: str
    carts: int
    with_email: int
    subtotal: Money
    quantity: Quantity


class AbandonedCarts(Report[Abandoned]):
    totals: list[CartTotals]
    total_count: int


@tools.service("Find abandoned carts", right=REPORTS, routes=[carts.CARTS], shows_people=True)
async def abandoned_carts(session: Session, args: AbandonedArgs) -> AbandonedCarts:
    """How much is left in carts that shoppers gave up on, and the most valuable ones, with an e-mail address
    to follow up where there is one."""
    if args.inactivity_hours >= args.max_age_days * 24:
        raise ToolError("inactivity_hours must be shorter than max_age_days.")
    store, now = await session.store(), datetime.now(UTC)
    with session.reading():
        view = await names.view(store, args.store)
        criteria = (
            Criteria(fields=_FIELDS)
            .where("is_active", True)
            .where("items_count", 0, "gt")
            .where("store_id", view and view.id)
            .where("updated_at", stored_time(now - timedelta(days=args.max_age_days)), "gteq")
            .where("updated_at", stored_time(now - timedelta(hours=args.inactivity_hours)), "lteq")
            .sorted_by("base_grand_total", descending=True)
            .sorted_by("entity_id")
        )
        records, total = await store.search(carts.CARTS, criteria, MOST_CARTS)
    rows = sorted((_row(store, each) for each in records), key=lambda row: -row.subtotal)
    result = AbandonedCarts(
        items=rows if args.save_as_csv else rows[: args.limit],
        totals=[_totals(each, rows) for each in sorted({row.currency for row in rows})],
        total_count=total,
        as_of=now.astimezone(store.model.zone(view)).isoformat(timespec="seconds"),
    )
    if total > len(rows):
        result.complete = False
        result.notes = [f"The totals are of the {len(rows)} most valuable of {total:,} carts."]
    return await saved(session, "abandoned_carts", result) if args.save_as_csv else result


def _row(store: StoreReader, record: Record) -> Abandoned:
    cart, lines = Cart(record, store.model.view_by_id(record["store_id"])), record.get("items") or []
    return Abandoned(
        cart_id=cart.id,
        store=store.model.view_code(record["store_id"]),
        name=full_name(cart.account or record.get("billing_address") or {}),
        email=cart.email,
        currency=(record.get("currency") or {}).get("base_currency_code")
        or store.model.base_currency(cart.view),
        subtotal=sum((amount(line, "price") * amount(line, "qty") for line in lines), Decimal()),
        quantity=record.get("items_qty") or 0,
        skus=[line["sku"] for line in lines[:_SKUS_SHOWN] if line.get("sku")],
        updated_at=local_time(record.get("updated_at"), store.model.zone(cart.view)),
    )


def _totals(currency: str, rows: list[Abandoned]) -> CartTotals:
    own = [row for row in rows if row.currency == currency]
    return CartTotals(
        currency=currency,
        carts=len(own),
        with_email=sum(bool(row.email) for row in own),
        subtotal=sum(row.subtotal for row in own),
        quantity=sum(row.quantity for row in own),
    )
