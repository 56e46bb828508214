"""`store_briefing`: what a merchant should know this morning."""

from datetime import timedelta
from decimal import Decimal

from server.changes.tools import ChangeSearch, search_changes
from server.changes.verdict import Status
from server.reports import totals
from server.reports.desk import Desk, report
from server.reports.periods import Period, named
from server.reports.shapes import Chart, Dates, Figures, Report, ReportArgs, per, percent
from server.reports.stock import AtRisk, at_risk, why_unknown
from server.tools.kit.results import Money, Quantity, Result
from server.tools.kit.tool import Toolset

tools = Toolset("reports")

_USUAL_WEEKS = 4
_SHOWN = 5
_STUCK_AFTER, _FORGOTTEN_AFTER = timedelta(days=3), timedelta(days=60)
_STUCK = f"""
    SELECT currency, status, count(*) AS orders, sum(ordered) AS ordered, min(created_at) AS since,
           (array_agg(number ORDER BY created_at))[:{_SHOWN}] AS oldest
    FROM mirror_orders
    WHERE created_at >= $1 AND created_at < $2 AND ($3::int IS NULL OR view_id = $3)
      AND state NOT IN ('complete', 'closed', 'canceled')
    GROUP BY 1, 2 ORDER BY 1, 3 DESC, 2"""


class Yesterday(Result):
    currency: str
    orders: int
    ordered: Money
    usual_orders: Quantity | None
    """The mean of the same weekday in the four weeks before."""
    usual_ordered: Money | None
    percent: Quantity | None


class Stuck(Result):
    currency: str
    status: str
    orders: int
    ordered: Money
    since: str
    oldest: list[str] | None


class Briefing(Report[Figures]):
    yesterday: list[Yesterday]
    stuck_orders: list[Stuck]
    running_out: list[AtRisk]
    changes_awaiting_approval: int | None


@report(tools, "Brief me on the store", has_chart=True)
async def store_briefing(desk: Desk, args: ReportArgs) -> Briefing:
    """What needs attention today? Yesterday against the usual, the last 30 days, orders still open after
    3 days, stock about to run out, and changes awaiting approval."""
    month = desk.covering(named("last_30_days", desk.today, desk.zone))
    desk.dates = Dates.of(month)
    days = await totals.series(desk, month, "day")
    return Briefing(
        items=[
            Figures(currency=d.currency, period=d.period, orders=d.orders, ordered=d.ordered) for d in days
        ],
        yesterday=_yesterday(desk, days),
        stuck_orders=await _stuck(desk),
        running_out=await _running_out(desk),
        changes_awaiting_approval=await _waiting(desk),
        chart=Chart(kind="trend", title="Ordered, by day", label="period", value="ordered"),
    )


def _yesterday(desk: Desk, days: list[Figures]) -> list[Yesterday]:
    day = desk.covering(named("yesterday", desk.today, desk.zone)).first
    same_weekdays = {str(day - timedelta(weeks=weeks + 1)) for weeks in range(_USUAL_WEEKS)}
    rows = []
    for row in (each for each in days if each.period == str(day)):
        usual = [each for each in days if each.currency == row.currency and each.period in same_weekdays]
        ordered, mean = row.ordered or Decimal(), per(sum(each.ordered or 0 for each in usual), len(usual))
        rows.append(
            Yesterday(
                currency=row.currency,
                orders=row.orders or 0,
                ordered=ordered,
                usual_orders=per(sum(each.orders or 0 for each in usual), len(usual)),
                usual_ordered=mean,
                percent=percent(ordered - mean, mean) if mean else None,
            )
        )
    return rows


async def _stuck(desk: Desk) -> list[Stuck]:
    now, may_see_orders = desk.mirror.now, not desk.session.why_withheld("search_orders")
    desk.covering(Period(desk.today - _FORGOTTEN_AFTER, desk.today, desk.zone))
    rows = await desk.fetch(_STUCK, now - _FORGOTTEN_AFTER, now - _STUCK_AFTER, desk.view_id)
    return [
        Stuck(
            **dict(row)
            | {"since": desk.local(row["since"]), "oldest": row["oldest"] if may_see_orders else None}
        )
        for row in rows
    ]


async def _running_out(desk: Desk) -> list[AtRisk]:
    if unknown := why_unknown(desk):
        desk.lacks(unknown)
        return []
    return await at_risk(desk, 30, 14, _SHOWN)


async def _waiting(desk: Desk) -> int | None:
    if desk.session.why_withheld("search_changes"):
        return None
    waiting = ChangeSearch(status=Status.AWAITING_APPROVAL, page_size=1)
    return (await search_changes(desk.session, waiting)).total_count
