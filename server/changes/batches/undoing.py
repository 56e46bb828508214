"""The undo of a batch plan: another one, made of the rows that took effect, turned round."""

from collections.abc import AsyncIterator, Sequence

from server.changes import records
from server.changes.batches import judging, table
from server.changes.batches.kind import Batcher, BatchRow
from server.changes.plan import Batch, Plan
from server.changes.records import ChangeRecord
from server.changes.verdict import Status
from server.db.connection import Connection
from server.errors import ToolError
from server.magento.reader import StoreReader

_STILL_IN_FORCE = f"{table.TOOK_EFFECT} AND undone_by IS NULL"
_AT_A_TIME = 500


async def heading(db: Connection, change_id: str) -> Plan:
    original = await records.find(db, change_id)
    if original is None:
        raise ToolError(f"{change_id} is no longer on record.")
    # An undo that was cancelled, or that skipped rows, leaves the others for a later one.
    in_force = await table.count(db, change_id, _STILL_IN_FORCE)
    if original.undone_by and not in_force:
        raise ToolError(f"{change_id} has already been undone, by {original.undone_by}.")
    kept = {name: getattr(original.plan, name) for name in ("summary", "facts", "inverse", "further_areas")}
    return Plan(entities=(), batch=Batch(expected_rows=in_force), **kept)


async def rows(
    db: Connection, store: StoreReader, batcher: Batcher, undo: ChangeRecord
) -> AsyncIterator[Sequence[BatchRow]]:
    assert undo.undoes
    last, following = 0, f"{_STILL_IN_FORCE} AND position > $2 ORDER BY position LIMIT {_AT_A_TIME}"
    while applied := await table.select(db, undo.undoes, following, last):
        last, turned = applied[-1].position, [_turned(row) for row in applied]
        now = await batcher.read(store, undo.plan.facts, turned)
        for row in turned:
            # Only the fields that are restored must be as we left them.
            row.before |= {name: each for name, each in now.get(row.key, {}).items() if name not in row.after}
            judging.aim(batcher, row, now.get(row.key))
            if row.status is Status.SUPERSEDED:
                row.status = Status.REJECTED
        yield turned


async def skip_undone(db: Connection, undo: ChangeRecord, batch: Sequence[BatchRow]) -> None:
    """Under the rows' locks. Two undos of one change would otherwise take its differences off twice."""
    found = await db.fetch(
        """SELECT position, undone_by FROM batch_rows
           WHERE change_id = $1 AND position = ANY($2) AND undone_by <> $3""",
        *(undo.undoes, [row.position for row in batch], undo.id),
    )
    undone_by = {each["position"]: each["undone_by"] for each in found}
    for row in batch:
        if row.position in undone_by:
            judging.end(row, Status.SUPERSEDED, f"{undone_by[row.position]} has undone it already.")


async def mark_undone(db: Connection, undo: ChangeRecord, batch: Sequence[BatchRow]) -> None:
    await db.execute(
        "UPDATE batch_rows SET undone_by = $3 WHERE change_id = $1 AND position = ANY($2)",
        *(undo.undoes, [row.position for row in batch if row.done or row.status is Status.UNKNOWN], undo.id),
    )


def _turned(row: BatchRow) -> BatchRow:
    return BatchRow(
        row.key,
        before=row.before | row.done,
        after={name: row.before[name] for name in row.done},
        labels={name: pair[::-1] for name, pair in row.labels.items()},
        by_difference=True,
        position=row.position,
    )
