"""A batch plan's part in an outcome: its figures, and a page of its rows."""

import math
from typing import Any

from server.changes.batches import table
from server.changes.batches.kind import BatchRow
from server.changes.outcome import ROWS_IN_A_PAGE, BatchFigures, Outcome, ShownChange, ShownRow
from server.changes.records import ChangeRecord
from server.changes.verdict import Status
from server.db.connection import Connection

_SAMPLE = 20
_LARGEST_MOVES = 5
_REJECTED_NAMED = 20
_LONGEST_VALUE = 200
_PROBLEMS_FIRST = "ORDER BY status IN ('applied', 'queued', 'applying', 'cancelled', 'unchanged'), position"


async def add_batch(outcome: Outcome, db: Connection, job: ChangeRecord, first: int | None) -> None:
    """With no `first` row, only a sample, which leaves the rejected rows to their own list."""
    batch = job.plan.batch
    assert batch
    if not batch.listed:
        outcome.progress = {"read": batch.rows + batch.unchanged + batch.rejected}
        outcome.row_count = batch.expected_rows
        return
    has_begun = job.status in (Status.QUEUED, Status.RUNNING) or batch.changed is not None
    if has_begun:
        counts = await table.tally(db, job.id)
        outcome.progress = {_in_words(status): count for status, count in counts.items()}
    if first is None:
        rows = await table.select(db, job.id, f"status <> 'rejected' {_PROBLEMS_FIRST} LIMIT {_SAMPLE}")
    else:
        rows = await table.select(
            db, job.id, f"true {_PROBLEMS_FIRST} OFFSET $2 LIMIT {ROWS_IN_A_PAGE}", first
        )
    largest = await table.select(
        db, job.id, f"price_move > 0 ORDER BY price_move DESC, position LIMIT {_LARGEST_MOVES}"
    )
    rejected = await table.select(
        db, job.id, f"status = 'rejected' ORDER BY position LIMIT {_REJECTED_NAMED}"
    )
    more = [f"And {batch.rejected - len(rejected):,} more."] if batch.rejected > len(rejected) else []
    outcome.rejected_rows = [*(f"{row.key}: {row.reason}" for row in rejected), *more] or None
    outcome.row_count, outcome.rows = batch.rows, [_shown(row, has_begun) for row in rows]
    outcome.batch = BatchFigures(
        rows_by_field=dict(batch.fields),
        already_as_asked=batch.unchanged,
        rejected=batch.rejected,
        largest_price_cut_percent=f"{job.plan.price_cut_percent:.1f}" if job.plan.price_cut_percent else None,
        largest_price_rise_percent=f"{job.plan.price_rise_percent:.1f}"
        if job.plan.price_rise_percent
        else None,
        largest_moves=[_shown(row, has_begun) for row in largest] or None,
        expected_seconds=math.ceil(batch.seconds) + 1,
    )


def _shown(row: BatchRow, has_begun: bool) -> ShownRow:
    changes = []
    for name, after in row.after.items():
        pair = row.labels.get(name) or (row.before[name], after)
        before, after = (_short(each) for each in pair)
        changes.append(ShownChange(field=name, before=before, after=after))
    status = _in_words(row.status) if has_begun or row.status is Status.REJECTED else None
    return ShownRow(row=row.key, status=status, changes=changes or None, reason=row.reason)


def _short(value: Any) -> Any:
    return f"{value[:_LONGEST_VALUE]}…" if isinstance(value, str) and len(value) > _LONGEST_VALUE else value


def _in_words(status: Status) -> str:
    return "skipped" if status is Status.SUPERSEDED else status
