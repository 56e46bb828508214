"""`explain_sales_change`: one difference, accounted for in four ways."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from server.reports import totals
from server.reports.desk import Desk, report
from server.reports.labels import categories_below, labelled
from server.reports.periods import Comparison, Period
from server.reports.query import Query, Sums, run
from server.reports.sales import earlier_period
from server.reports.shapes import CENT, Dates, Day, Figures, PeriodArgs, Report, percent
from server.tools.kit.results import Money, Quantity, Result
from server.tools.kit.tool import Toolset

tools = Toolset("reports")

By = Literal["product", "category", "country", "coupon"]

_OTHERS = "(all others)"
_NOT_GOODS = "(tax, shipping and fees)"


class ExplainArgs(PeriodArgs):
    compare_to: Comparison = "previous_period"
    earlier_from: Day | None = None
    """With earlier_to, another period to compare with."""
    earlier_to: Day | None = None
    limit: Annotated[int, Field(ge=1, le=25)] = 5
    """The largest movers to name in each list."""

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        first, last = self.earlier_from, self.earlier_to
        if (first or last) and not (first and last and first <= last):
            raise ValueError("Give earlier_from and earlier_to together, in that order")
        return self


class Mover(Result):
    currency: str
    by: By
    what: str
    name: str | None = None
    earlier: Money
    now: Money
    change: Money


class Difference(Result):
    currency: str
    earlier: Money
    now: Money
    change: Money
    percent: Quantity | None
    from_number_of_orders: Money
    from_size_of_orders: Money


class Explanation(Report[Mover]):
    compared_to: Dates
    differences: list[Difference]


@report(tools, "Explain a change in sales")
async def explain_sales_change(desk: Desk, args: ExplainArgs) -> Explanation:
    """Why did sales rise or drop? The products, categories, countries and coupons that account for the
    difference in the ordered total between two periods. Each of the four lists adds up to it exactly."""
    period = await desk.period(args)
    if args.earlier_from and args.earlier_to:
        earlier = desk.covering(Period(args.earlier_from, args.earlier_to, desk.zone))
    else:
        earlier = earlier_period(desk, period, args.compare_to)
    before, after = [
        {row.currency: row for row in await totals.totals(desk, each)} for each in (earlier, period)
    ]
    differences = [_difference(each, before.get(each), after.get(each)) for each in sorted(before | after)]
    movers = []
    for by in ("product", "category", "country", "coupon"):
        named = await _largest(desk, by, (earlier, period), args.limit)
        for whole in differences:
            own = [each for each in named if each.currency == whole.currency]
            goods = [_of(rows.get(whole.currency), "revenue") for rows in (before, after)]
            movers += [*own, *_the_rest(by, own, whole, goods)]
    return Explanation(items=movers, compared_to=Dates.of(earlier), differences=differences)


def _difference(currency: str, before: Figures | None, after: Figures | None) -> Difference:
    was, now, orders_were = _of(before, "ordered"), _of(after, "ordered"), _of(before, "orders")
    more_orders = _of(after, "orders") - orders_were
    by_number = (was * more_orders / orders_were).quantize(CENT) if orders_were else now
    return Difference(
        currency=currency,
        earlier=was,
        now=now,
        change=now - was,
        percent=percent(now - was, was),
        from_number_of_orders=by_number,
        from_size_of_orders=now - was - by_number,
    )


async def _largest(desk: Desk, by: By, periods: tuple[Period, Period], limit: int) -> list[Mover]:
    measure = "revenue" if by in ("product", "category") else "ordered"
    categories = categories_below(desk.store.model)
    query = Query(period=periods[0], dimensions=[by], measures=[measure], categories=categories)
    amounts: dict[str, dict[object, list[Decimal]]] = defaultdict(
        lambda: defaultdict(lambda: [Decimal()] * 2)
    )
    for index, period in enumerate(periods):
        for row in await run(desk, replace(query, period=period)):
            amounts[row["currency"]][row[by]][index] = row[measure]
    chosen: list[Sums] = [
        {"currency": currency, by: key, "was": pair[0], "now": pair[1]}
        for currency, pairs in amounts.items()
        for key, pair in sorted(pairs.items(), key=lambda each: -abs(each[1][1] - each[1][0]))[:limit]
        if pair[0] != pair[1]
    ]
    return [
        _mover(shown.currency, by, getattr(shown, by), row["was"], row["now"], shown.name)
        for row, shown in zip(chosen, await labelled(desk, replace(query, measures=[]), chosen), strict=True)
    ]


def _the_rest(by: By, named: list[Mover], whole: Difference, goods: list[Decimal]) -> Iterator[Mover]:
    was, now = goods if by in ("product", "category") else (whole.earlier, whole.now)
    others = was - sum(each.earlier for each in named), now - sum(each.now for each in named)
    for what, pair in ((_OTHERS, others), (_NOT_GOODS, (whole.earlier - was, whole.now - now))):
        if any(pair):
            yield _mover(whole.currency, by, what, *pair)


def _mover(currency: str, by: By, what: str, was: Decimal, now: Decimal, name: str | None = None) -> Mover:
    return Mover(currency=currency, by=by, what=what, name=name, earlier=was, now=now, change=now - was)


def _of(row: Figures | None, measure: str) -> Decimal:
    return Decimal(getattr(row, measure, None) or 0)
