"""The `batch_rows` table."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import orjson

from server.changes.batches.kind import BatchRow
from server.changes.verdict import Status
from server.db.connection import Connection

# Rows that have changed the store, or some of whose fields have.
TOOK_EFFECT = "fields->>'done' <> '{}'"
_IN_JSON = ("before", "after", "labels", "by_difference", "done", "lost_answers")


async def add(db: Connection, change_id: str, rows: Sequence[BatchRow], price_moves: Sequence[float]) -> None:
    await db.execute(
        """INSERT INTO batch_rows (change_id, position, status, fields, reason, key, price_move)
           SELECT $1, position, status, fields::json, reason, key, price_move
           FROM unnest($2::integer[], $3::text[], $4::text[], $5::text[], $6::text[], $7::real[])
                AS r (position, status, fields, reason, key, price_move)""",
        *(change_id, *_columns(rows), [row.key for row in rows], price_moves),
    )


async def save(db: Connection, change_id: str, rows: Sequence[BatchRow]) -> None:
    await db.executemany(
        """UPDATE batch_rows SET status = $3, fields = $4::text::json, reason = $5
           WHERE change_id = $1 AND position = $2""",
        [(change_id, *each) for each in zip(*_columns(rows), strict=True)],
    )


async def select(db: Connection, change_id: str, condition: str, *values: Any) -> list[BatchRow]:
    """`condition` is our own SQL, with parameters from `$2` on."""
    found = await db.fetch(
        f"SELECT key, position, status, reason, fields FROM batch_rows WHERE change_id = $1 AND {condition}",
        *(change_id, *values),
    )
    return [
        BatchRow(key, position=position, status=Status(status), reason=reason, **orjson.loads(fields))
        for key, position, status, reason, fields in found
    ]


async def count(db: Connection, change_id: str, condition: str) -> int:
    query = f"SELECT count(*) FROM batch_rows WHERE change_id = $1 AND {condition}"
    return int(await db.fetchval(query, change_id))


async def tally(db: Connection, change_id: str) -> Counter[Status]:
    query = "SELECT status, count(*) FROM batch_rows WHERE change_id = $1 GROUP BY 1 ORDER BY 1"
    return Counter({Status(status): count for status, count in await db.fetch(query, change_id)})


async def clear(db: Connection, change_id: str) -> None:
    await db.execute("DELETE FROM batch_rows WHERE change_id = $1", change_id)


def _columns(rows: Sequence[BatchRow]) -> tuple[list[Any], ...]:
    return (
        [row.position for row in rows],
        [row.status for row in rows],
        [orjson.dumps({name: getattr(row, name) for name in _IN_JSON}).decode() for row in rows],
        [row.reason and row.reason.replace("\0", "") for row in rows],
    )
