"""How much was sold: in all, over time, by status and by country."""

from dataclasses import replace
from decimal import Decimal
from typing import Literal

from server.errors import ToolError
from server.reports import totals
from server.reports.desk import Desk, report
from server.reports.labels import NONE
from server.reports.periods import Comparison, Interval, Period
from server.reports.query import Query, run
from server.reports.shapes import Chart, Dates, Figures, PeriodArgs, Report, percent
from server.reports.totals import RefundBasis
from server.tools.kit.results import Quantity, Result, money, quantity
from server.tools.kit.tool import Toolset

tools = Toolset("reports")

_COUNTS = ("orders", "quantity", "canceled_orders")
_COMPARED = (*totals.MEASURES, "canceled_orders", "canceled_value")
# What fits in an answer, with a large store's amounts.
_MOST_FULL_ROWS, _MOST_LEAN_ROWS = 250, 560


class SummaryArgs(PeriodArgs):
    compare_to: Comparison | None = None
    refund_basis: RefundBasis = "order_date"
    """Refunds on the period's orders, or those made in it."""


class SeriesArgs(SummaryArgs):
    interval: Interval | None = None


class CountryArgs(PeriodArgs):
    address: Literal["billing", "shipping"] = "billing"


class Movement(Result):
    currency: str
    measure: str
    earlier: str | int | float
    change: str | int | float
    percent: Quantity | None
    """Left out where the earlier figure was zero."""


class Summary(Report[Figures]):
    compared_to: Dates | None = None
    changes: list[Movement] | None = None


class Series(Report[Figures]):
    compared_to: Dates | None = None
    earlier_items: list[Figures] | None = None


@report(tools, "Sum up sales", everyday=True)
async def sales_summary(desk: Desk, args: SummaryArgs) -> Summary:
    """How did we do? A period's orders, revenue, refunds, net, average order and margin, in each base
    currency. Cancelled orders are apart."""
    period = await desk.period(args)
    result = Summary(items=await totals.totals(desk, period, args.refund_basis))
    if args.compare_to:
        earlier = earlier_period(desk, period, args.compare_to)
        before = await totals.totals(desk, earlier, args.refund_basis)
        result.compared_to, result.changes = Dates.of(earlier), _movements(before, result.items)
        if args.save_as_csv:
            result.items = [*_of(period, result.items), *_of(earlier, before)]
    return result


@report(tools, "Show sales over time", everyday=True, has_chart=True)
async def sales_by_period(desk: Desk, args: SeriesArgs) -> Series:
    """The sales trend: orders, revenue and refunds by day, week, month or longer."""
    period = await desk.period(args)
    interval = args.interval or period.natural_interval()
    result = Series(
        items=await totals.series(desk, period, interval, args.refund_basis),
        chart=Chart(kind="trend", title=f"Ordered, by {interval}", label="period", value="ordered"),
    )
    desk.note_short_ends(period, interval)
    if args.compare_to:
        earlier = earlier_period(desk, period, args.compare_to)
        desk.note_short_ends(earlier, interval)
        result.compared_to = Dates.of(earlier)
        result.earlier_items = await totals.series(desk, earlier, interval, args.refund_basis)
        if args.save_as_csv:
            result.items, result.earlier_items = [*result.earlier_items, *result.items], None
    if not args.save_as_csv:
        _make_it_fit(desk, result)
    return result


def _make_it_fit(desk: Desk, series: Series) -> None:
    """With fewer measures, since a trend that was cut short would lose its latest days."""
    count = len(series.items) + len(series.earlier_items or ())
    if count > _MOST_LEAN_ROWS:
        raise ToolError(
            f"That makes {count:,} rows, and an answer holds {_MOST_LEAN_ROWS}. Choose a longer interval, or "
            "use save_as_csv."
        )
    if count > _MOST_FULL_ROWS:
        desk.note("So many rows leave room only for orders, ordered and net. save_as_csv gives the rest.")
        for rows in (series.items, series.earlier_items or []):
            rows[:] = [
                Figures(currency=r.currency, period=r.period, orders=r.orders, ordered=r.ordered, net=r.net)
                for r in rows
            ]


@report(tools, "Count orders by status", has_chart=True)
async def order_status_breakdown(desk: Desk, args: PeriodArgs) -> Report[Figures]:
    """How many of a period's orders are now in each status, and their value. Cancelled ones are included."""
    period = await desk.period(args)
    rows = await desk.fetch(
        """SELECT currency, status, state, count(*) AS orders, sum(ordered) AS ordered FROM mirror_orders
           WHERE created_at >= $1 AND created_at < $2 AND ($3::int IS NULL OR view_id = $3)
           GROUP BY 1, 2, 3 ORDER BY 1, 4 DESC, 2, 3""",
        *(period.start, period.end, desk.view_id),
    )
    chart = Chart(kind="ranking", title="Orders, by status", label="status", value="orders")
    return Report[Figures](items=[Figures(**row) for row in rows], chart=chart)


@report(tools, "Show sales by country", has_chart=True)
async def sales_by_country(desk: Desk, args: CountryArgs) -> Report[Figures]:
    """Where do we sell? A period's sales for each country of the billing or the shipping address. The rows
    add up to sales_summary."""
    country = "country" if args.address == "billing" else "shipping_country"
    query = Query(
        period=await desk.period(args), dimensions=[country], measures=totals.MEASURES, rank_by="ordered"
    )
    kept, canceled = [
        {(row["currency"], row[country]): row for row in await run(desk, replace(query, canceled=kind))}
        for kind in (False, True)
    ]
    rows = [
        totals.row_of(key[0], kept.get(key), totals.MEASURES, canceled.get(key)).model_copy(
            update={"country": key[1] or NONE}
        )
        for key in sorted(kept | canceled, key=lambda key: key[0])
    ]
    chart = Chart(kind="ranking", title="Ordered, by country", label="country", value="ordered")
    return Report[Figures](items=rows, chart=chart)


def earlier_period(desk: Desk, period: Period, comparison: Comparison) -> Period:
    if period.last >= desk.today:
        desk.note("The period is not over, and the earlier one is whole.")
    return desk.covering(period.earlier(comparison))


def _of(period: Period, rows: list[Figures]) -> list[Figures]:
    return [row.model_copy(update={"period": str(period)}) for row in rows]


def _movements(before: list[Figures], after: list[Figures]) -> list[Movement]:
    earlier, later = ({row.currency: dict(row) for row in rows} for rows in (before, after))
    movements = []
    for currency in sorted(earlier | later):
        for measure in _COMPARED:
            was, now = (each.get(currency, {}).get(measure) for each in (earlier, later))
            # An average of no orders, or a margin with no costs, is not zero.
            if None in (was, now) and measure in ("average_order", "margin"):
                continue
            was, now = Decimal(was or 0), Decimal(now or 0)
            shown = quantity if measure in _COUNTS else money
            movements.append(
                Movement(
                    currency=currency,
                    measure=measure,
                    earlier=shown(was),
                    change=shown(now - was),
                    percent=percent(now - was, was),
                )
            )
    return movements
