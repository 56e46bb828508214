"""`inventory_risk`: what runs out soon at the rate at which it sells."""

from datetime import timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from server.errors import ToolError
from server.magento.routes import catalog, stock
from server.mirror.products import SELLING_DAYS
from server.reports.desk import Desk, report
from server.reports.periods import Period
from server.reports.shapes import CENT, MOST_SAVED_ROWS, Dates, Report, ReportArgs
from server.tools.kit.pages import LARGEST_PAGE
from server.tools.kit.results import Quantity, Result
from server.tools.kit.tool import Toolset

tools = Toolset("reports")

# All views draw on the same stock, so one view only narrows which products are listed.
_AT_RISK = """
    SELECT sku, name, on_hand, sold, read_at, count(*) OVER () AS total FROM (
        SELECT product_id, sum(shelf_quantity) AS sold FROM mirror_lines
        WHERE created_at >= $1 AND created_at < $2 AND NOT canceled AND shelf_quantity > 0
        GROUP BY 1 HAVING $3::int IS NULL OR bool_or(view_id = $3)) sold
    JOIN mirror_products ON id = product_id
    WHERE on_hand * $4::int <= sold * $5::int ORDER BY greatest(on_hand, 0) / sold, sold DESC, sku LIMIT $6"""


class RiskArgs(ReportArgs):
    velocity_days: Annotated[int, Field(ge=1, le=SELLING_DAYS)] = 30
    """The rate is that of so many days, up to yesterday."""
    threshold_days: Annotated[int, Field(ge=0, le=3650)] = 14
    limit: Annotated[int, Field(ge=1, le=LARGEST_PAGE)] = 20


class AtRisk(Result):
    sku: str
    name: str
    on_hand: Quantity
    sold: Quantity
    per_day: Quantity
    days_left: Quantity
    counted_at: str


@report(tools, "Forecast inventory risk")
async def inventory_risk(desk: Desk, args: RiskArgs) -> Report[AtRisk]:
    """What should we reorder? Products whose stock runs out within threshold_days at their recent rate of
    sale, soonest first. Quantities are on hand at all sources, before open orders."""
    if unknown := why_unknown(desk):
        raise ToolError(unknown)
    desk.dates = Dates.of(_last_days(desk, args.velocity_days))
    most = MOST_SAVED_ROWS if args.save_as_csv else args.limit
    return Report[AtRisk](items=await at_risk(desk, args.velocity_days, args.threshold_days, most))


def why_unknown(desk: Desk) -> str | None:
    reason = desk.store.model.why_closed(catalog.PRODUCTS) or desk.store.model.why_closed(stock.STOCK_ITEM)
    return reason and f"Stock is not known, since {reason}."


async def at_risk(desk: Desk, days: int, threshold: int, most: int) -> list[AtRisk]:
    period = desk.covering(_last_days(desk, days))
    await desk.needs_products()
    rows = await desk.fetch(_AT_RISK, period.start, period.end, desk.view_id, days, threshold, most)
    if rows and rows[0]["total"] > most:
        desk.note(
            f"{rows[0]['total']:,} products run out within {threshold} days; these are the first {most}."
        )
    return [
        AtRisk(
            **row,
            per_day=(row["sold"] / days).quantize(CENT),
            days_left=(max(row["on_hand"], 0) * days / row["sold"]).quantize(Decimal("0.1")),
            counted_at=desk.local(row["read_at"]),
        )
        for row in rows
    ]


def _last_days(desk: Desk, days: int) -> Period:
    return Period(desk.today - timedelta(days=days), desk.today - timedelta(days=1), desk.zone)
