"""A period's totals, whole or by bucket, with its cancelled orders apart and refunds on either basis."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any, Literal

from server.mirror.tables import SUMMED, SUMS
from server.reports import vocabulary
from server.reports.desk import Desk
from server.reports.periods import Interval, Period
from server.reports.query import Query, Sums, run
from server.reports.shapes import Figures

RefundBasis = Literal["order_date", "refund_date"]

MEASURES = (
    *("orders", "quantity", "subtotal", "discount", "tax", "shipping", "ordered", "invoiced", "refunded"),
    *("net", "average_order", "revenue", "margin"),
)
BRIEF = ("orders", "ordered", "invoiced", "refunded", "net", "average_order")

_COLUMNS = ", ".join(SUMMED)
_TOTALS = f"""
    SELECT currency, canceled, sum(orders)::bigint AS orders, {SUMS} FROM (
        SELECT view_id, currency, canceled, orders, {_COLUMNS} FROM mirror_days WHERE day >= $2 AND day < $3
        UNION ALL
        SELECT view_id, currency, canceled, 1, {_COLUMNS} FROM mirror_orders
        WHERE created_at >= $1 AND created_at < $2 OR created_at >= $3 AND created_at < $4) parts
    WHERE $5::int IS NULL OR view_id = $5 GROUP BY 1, 2"""
_REFUNDS = """
    SELECT currency, width_bucket(created_at, $1::timestamptz[]) - 1 AS period, sum(refunded) AS refunded
    FROM mirror_refunds WHERE created_at >= $2 AND created_at < $3 AND ($4::int IS NULL OR view_id = $4)
    GROUP BY 1, 2"""


async def totals(desk: Desk, period: Period, basis: RefundBasis = "order_date") -> list[Figures]:
    """A row for each currency."""
    start, end = period.start, period.end
    first_midnight = min(_midnight(start + timedelta(days=1, microseconds=-1)), end)
    rows = await desk.fetch(
        _TOTALS, start, first_midnight, max(_midnight(end), first_midnight), end, desk.view_id
    )
    kept = {row["currency"]: dict(row) for row in rows if not row["canceled"]}
    canceled = {row["currency"]: dict(row) for row in rows if row["canceled"]}
    refunds = {currency: amount for (currency, _), amount in (await _refunds(desk, [period], basis)).items()}
    return [
        row_of(each, _on_basis(kept.get(each), basis, refunds.get(each)), MEASURES, canceled.get(each))
        for each in _currencies(desk, [*kept, *canceled, *refunds])
    ]


async def series(
    desk: Desk, period: Period, interval: Interval, basis: RefundBasis = "order_date"
) -> list[Figures]:
    """Every bucket has a row, but for those that are still to come or that the mirror has not reached."""
    buckets = period.buckets(interval)
    kept, canceled = [
        {
            (row["currency"], row["period"]): row
            for row in await run(
                desk,
                Query(period=period, dimensions=["period"], interval=interval, measures=BRIEF, canceled=kind),
            )
        }
        for kind in (False, True)
    ]
    refunds = await _refunds(desk, buckets, basis)
    return [
        row_of(
            key[0], _on_basis(kept.get(key), basis, refunds.get(key)), BRIEF, canceled.get(key)
        ).model_copy(update={"period": bucket.label(interval)})
        for currency in _currencies(desk, (currency for currency, _ in (*kept, *canceled, *refunds)))
        for index, bucket in enumerate(buckets)
        if (key := (currency, index)) and bucket.first <= desk.today and desk.reaches(bucket)
    ]


def row_of(currency: str, sums: Sums | None, measures: Sequence[str], canceled: Sums | None) -> Figures:
    held: Mapping[str, Any] = defaultdict(Decimal, sums or {})
    return Figures.model_validate(
        {key: value for each in measures for key, value in vocabulary.measured(held, each).items()}
        | {"currency": currency, "canceled_orders": canceled["orders"] if canceled else 0}
        | {"canceled_value": canceled["ordered"] if canceled else 0}
    )


async def _refunds(
    desk: Desk, buckets: Sequence[Period], basis: RefundBasis
) -> dict[tuple[str, int], Decimal]:
    if basis == "order_date":
        return {}
    desk.note("Refunds are those made in the period, on any order. Net is what was invoiced less those.")
    desk.needs_history("Refunds on older orders are missing.")
    starts = [each.start for each in buckets]
    rows = await desk.fetch(_REFUNDS, starts, starts[0], buckets[-1].end, desk.view_id)
    return {(row["currency"], row["period"]): row["refunded"] for row in rows}


def _on_basis(sums: Sums | None, basis: RefundBasis, refunded: Decimal | None) -> Sums | None:
    return sums if basis == "order_date" else (sums or {}) | {"refunded": refunded or Decimal()}


def _currencies(desk: Desk, found: Iterable[str]) -> list[str]:
    return sorted(set(found)) or [desk.store.model.base_currency(desk.view) or "unknown"]


def _midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)
