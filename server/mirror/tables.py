"""Writes to the mirror. An order is replaced whole, and its day summed again, in the caller's transaction."""

from collections.abc import Collection, Sequence
from datetime import datetime

from server.db.connection import Connection
from server.mirror.rows import LineRow, Mirrored, OrderRow, RefundRow
from server.mirror.source import Place

SUMMED = [
    "quantity",
    "subtotal",
    "discount",
    "tax",
    "shipping",
    "ordered",
    "invoiced",
    "refunded",
    "revenue",
    "costed_revenue",
    "cost",
]
SUMS = ", ".join(f"sum({column}) AS {column}" for column in SUMMED)

_SUM_DAYS = f"""
    INSERT INTO mirror_days
    SELECT day, view_id, currency, canceled, count(*), {SUMS}
    FROM unnest($1::timestamptz[]) day
    JOIN mirror_orders ON created_at >= day AND created_at < day + interval '24 hours'
    GROUP BY 1, 2, 3, 4"""
# An order that has just changed has moved stock, so its products are read again.
_NOTE_PRODUCTS = """
    INSERT INTO mirror_products AS p (id, sku, name, last_sold_at)
    SELECT * FROM unnest($1::int[], $2::text[], $3::text[], $4::timestamptz[])
    ON CONFLICT (id) DO UPDATE
    SET last_sold_at = greatest(p.last_sold_at, excluded.last_sold_at),
        due_at = CASE WHEN $5 THEN least(p.due_at, 'epoch') ELSE p.due_at END
    WHERE $5 OR excluded.last_sold_at > p.last_sold_at"""


async def put(db: Connection, orders: Sequence[Mirrored], *, just_changed: bool = False) -> None:
    held = await db.fetch(
        "SELECT id, digest FROM mirror_orders WHERE id = ANY($1)", [each.order.id for each in orders]
    )
    digests = {row["id"]: row["digest"] for row in held}
    changed = [each for each in orders if digests.get(each.order.id) != each.order.digest]
    if not changed:
        return
    times = await _delete(db, [each.order.id for each in changed if each.order.id in digests])
    for table, kind, rows in (
        ("mirror_orders", OrderRow, [each.order for each in changed]),
        ("mirror_lines", LineRow, [line for each in changed for line in each.lines]),
        ("mirror_refunds", RefundRow, [refund for each in changed for refund in each.refunds]),
    ):
        await db.copy_records_to_table(table, records=rows, columns=kind._fields)
    sold = {
        product_id: (product_id, *names, each.order.created_at)
        for each in sorted(changed, key=lambda each: each.order.created_at)
        for product_id, names in each.products.items()
    }
    if sold:
        await db.execute(_NOTE_PRODUCTS, *zip(*sold.values(), strict=True), just_changed)
    await sum_days(db, [*times, *(each.order.created_at for each in changed)])


async def remove(db: Connection, ids: Collection[int]) -> None:
    await sum_days(db, await _delete(db, ids))


async def ids_between(db: Connection, oldest: Place | None, before: Place | None) -> set[int]:
    rows = await db.fetch(
        """SELECT id FROM mirror_orders
           WHERE (created_at, id) >= (coalesce($1::timestamptz, '-infinity'), coalesce($2::bigint, 0))
             AND (created_at, id) < (coalesce($3::timestamptz, 'infinity'), coalesce($4::bigint, 0))""",
        *(oldest or (None, None)),
        *(before or (None, None)),
    )
    return {row["id"] for row in rows}


async def sum_days(db: Connection, times: Collection[datetime]) -> None:
    if days := list({time.replace(hour=0, minute=0, second=0, microsecond=0) for time in times}):
        await db.execute("DELETE FROM mirror_days WHERE day = ANY($1)", days)
        await db.execute(_SUM_DAYS, days)


async def _delete(db: Connection, ids: Collection[int]) -> list[datetime]:
    """Returns when those orders were placed."""
    if not ids:
        return []
    await db.execute("DELETE FROM mirror_lines WHERE order_id = ANY($1)", ids)
    await db.execute("DELETE FROM mirror_refunds WHERE order_id = ANY($1)", ids)
    rows = await db.fetch("DELETE FROM mirror_orders WHERE id = ANY($1) RETURNING created_at", ids)
    return [row["created_at"] for row in rows]
