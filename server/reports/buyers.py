"""Who bought. A buyer is an e-mail address, so a guest and their later account are one."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta
from typing import Annotated

from pydantic import Field

from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.errors import StoreError
from server.magento.paging import Record
from server.magento.routes import sales
from server.privacy import Email, Name
from server.reports.desk import Desk, report
from server.reports.periods import Interval, Period
from server.reports.shapes import Chart, Figures, PeriodArgs, RankingArgs, Report, per, percent
from server.tools.kit.pages import LARGEST_PAGE
from server.tools.kit.results import Money, Quantity, Result
from server.tools.kit.tool import Toolset
from server.tools.people import full_name

tools = Toolset("reports")

_COUNTING = "NOT canceled AND ($3::int IS NULL OR view_id = $3)"
_IN_PERIOD = f"created_at >= $1 AND created_at < $2 AND {_COUNTING}"
_BOUGHT_BEFORE = (
    f"EXISTS (SELECT FROM mirror_orders WHERE buyer = b.buyer AND created_at < $1 AND {_COUNTING})"
)
_BY_BUYER = f"""
    SELECT currency, buyer, count(*) AS orders, count(*) FILTER (WHERE guest) AS guest_orders,
           sum(ordered) AS ordered, sum(refunded) AS refunded, max(id) AS last_id
    FROM mirror_orders WHERE {_IN_PERIOD} GROUP BY 1, 2"""
_SUMMARY = f"""
    SELECT currency, count(*) AS buyers, count(*) FILTER (WHERE orders > 1) AS repeat_buyers,
           sum(orders)::bigint AS orders, sum(guest_orders)::bigint AS guest_orders, sum(ordered) AS ordered
    FROM ({_BY_BUYER}) b GROUP BY 1 ORDER BY 1"""
_BEST = f"""
    SELECT *, (SELECT number FROM mirror_orders WHERE id = last_id) FROM (
        SELECT *, row_number() OVER (PARTITION BY currency ORDER BY ordered DESC, last_id) AS place
        FROM ({_BY_BUYER}) b) b
    WHERE place <= $4 ORDER BY b.currency, place"""
_SEGMENTS = f"""
    SELECT currency, CASE WHEN {_BOUGHT_BEFORE} THEN 'returning' ELSE 'new' END AS segment,
           count(*) AS buyers, sum(orders)::bigint AS orders, sum(ordered) AS ordered
    FROM ({_BY_BUYER}) b GROUP BY 1, 2 ORDER BY 1, 2"""
_INACTIVE = f"""
    SELECT count(*) FROM (SELECT FROM mirror_orders WHERE created_at < $2 AND {_COUNTING}
                          GROUP BY buyer HAVING max(created_at) < $1) lapsed"""
_COHORTS = f"""
    WITH bought AS (
        SELECT buyer, currency, width_bucket(created_at, $4::timestamptz[]) - 1 AS bucket,
               sum(ordered) AS ordered
        FROM mirror_orders WHERE {_IN_PERIOD} GROUP BY 1, 2, 3)
    SELECT currency, cohort, bucket - cohort AS later, count(*) AS buyers, sum(ordered) AS ordered
    FROM (SELECT *, min(bucket) OVER (PARTITION BY buyer, currency) AS cohort FROM bought) b
    WHERE NOT {_BOUGHT_BEFORE} GROUP BY 1, 2, 3 ORDER BY 1, 2, 3"""
_MOST_COHORTS = 36


class SegmentArgs(PeriodArgs):
    inactive_days: Annotated[int, Field(ge=1, le=3650)] | None = None
    """Also count the buyers who have not ordered in this many days up to the period's end."""


class CohortArgs(PeriodArgs):
    interval: Interval = "month"


class Buyer(Result):
    currency: str
    name: Name | None
    email: Email | None
    last_order: str
    orders: int
    ordered: Money
    refunded: Money


class Buyers(Result):
    currency: str
    buyers: int
    repeat_buyers: int
    """With more than one order in the period."""
    orders: int
    guest_orders: int
    ordered: Money
    per_buyer: Money | None


class CustomerSummary(Report[Buyer]):
    totals: list[Buyers]


class Segments(Report[Figures]):
    inactive_buyers: int | None = None


class Cohort(Result):
    currency: str
    cohort: str
    buyers: int
    ordered: Money
    """In all, to the end of the period."""
    per_buyer: Money | None
    returned: list[int]
    """How many bought again in each later interval."""
    returned_percent: list[Quantity]


@report(tools, "Sum up buyers", shows_people=True)
async def customer_summary(desk: Desk, args: RankingArgs) -> CustomerSummary:
    """Who are our best customers? How many people bought in a period, how many more than once or as
    guests, and those who spent the most."""
    period = await desk.period(args)
    bounds = (period.start, period.end, desk.view_id)
    totals, best = await desk.fetch(_SUMMARY, *bounds), await desk.fetch(_BEST, *bounds, args.most)
    if args.save_as_csv:
        desk.note_limit(args.most, max((row["buyers"] for row in totals), default=0))
    people = await _people(desk, [row["last_id"] for row in best if row["place"] <= LARGEST_PAGE])
    if people and any(row["place"] > LARGEST_PAGE for row in best):
        desk.note(f"Only the first {LARGEST_PAGE} have a name and an e-mail address.")
    return CustomerSummary(
        totals=[Buyers(**row, per_buyer=per(row["ordered"], row["buyers"])) for row in totals],
        items=[
            Buyer(
                **row,
                last_order=row["number"],
                name=full_name(people.get(row["last_id"], {}).get("billing_address") or {}),
                email=people.get(row["last_id"], {}).get("customer_email"),
            )
            for row in best
        ],
    )


async def _people(desk: Desk, order_ids: Sequence[int]) -> dict[int, Record]:
    """The mirror has no names, so they are read from the store, for a caller who could read the orders."""
    if not desk.session.caller.sees_people or desk.session.why_withheld("get_order"):
        return {}
    fields = Criteria(fields="entity_id,customer_email,billing_address[firstname,middlename,lastname]")
    with suppress(StoreError), desk.asking_the_store():
        orders = await search_among(desk.store, sales.ORDERS, "entity_id", order_ids, fields)
        return {order["entity_id"]: order for order in orders}
    desk.note("The store did not answer, so the buyers go by their last orders.")
    return {}


@report(tools, "Compare new and returning buyers", has_chart=True)
async def buyer_segments(desk: Desk, args: SegmentArgs) -> Segments:
    """New against returning customers in a period: how many, and what they ordered. It can also count those
    who have stopped buying."""
    period = await desk.period(args)
    desk.needs_history("Some buyers who look new are not.")
    rows = await desk.fetch(_SEGMENTS, period.start, period.end, desk.view_id)
    result = Segments(
        items=[Figures(**row, average_order=per(row["ordered"], row["orders"])) for row in rows],
        chart=Chart(kind="ranking", title="Ordered, by kind of buyer", label="segment", value="ordered"),
    )
    if args.inactive_days:
        last = min(period.last, desk.today)
        quiet = Period(last - timedelta(days=args.inactive_days - 1), last, desk.zone)
        [(result.inactive_buyers,)] = await desk.fetch(_INACTIVE, quiet.start, quiet.end, desk.view_id)
    return result


@report(tools, "Show customer cohorts")
async def customer_cohorts(desk: Desk, args: CohortArgs) -> Report[Cohort]:
    """Do customers come back? Retention: buyers grouped by the month of their first order ever, with how
    many bought again in each later month, and their value so far. The default period is last_12_months."""
    period = await desk.period(args, "last_12_months")
    desk.needs_history("Some buyers who look new are not.")
    buckets = [each for each in period.buckets(args.interval, _MOST_COHORTS) if each.first <= desk.today]
    desk.note_short_ends(period, args.interval)
    rows = await desk.fetch(
        _COHORTS, period.start, period.end, desk.view_id, [each.start for each in buckets]
    )
    cells = {(row["currency"], row["cohort"], row["later"]): row for row in rows}
    cohorts = []
    for currency, first, _ in (key for key in cells if key[2] == 0):
        own = [cells.get((currency, first, later)) for later in range(len(buckets) - first)]
        size, *returned = [cell["buyers"] if cell else 0 for cell in own]
        ordered = sum(cell["ordered"] for cell in own if cell)
        cohorts.append(
            Cohort(
                currency=currency,
                cohort=buckets[first].label(args.interval),
                buyers=size,
                ordered=ordered,
                per_buyer=per(ordered, size),
                returned=returned,
                returned_percent=[percent(each, size) for each in returned],
            )
        )
    return Report[Cohort](items=cohorts)
