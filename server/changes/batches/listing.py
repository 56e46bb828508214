"""Streams a batch plan's rows into their table, and sums them up for its preview."""

import hashlib
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

import orjson

from server.changes import content_guard, ledger, records
from server.changes.batches import table, undoing
from server.changes.batches.kind import MOST_ROWS, Batcher, BatchRow
from server.changes.plan import Batch, Concern, Plan
from server.changes.planning import batcher_of, undoes_own_change, write_tool
from server.changes.records import ChangeRecord, FromNow
from server.changes.verdict import Status
from server.errors import ToolError
from server.session import Session

_NAMED = 3


@dataclass
class _Sums:
    heading: Plan
    restores_own: bool
    statuses: Counter[Status] = field(default_factory=Counter)
    fields: Counter[str] = field(default_factory=Counter)
    notes: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)
    concerns: set[Concern] = field(default_factory=set)
    cut: Decimal = Decimal()
    rise: Decimal = Decimal()
    seconds: float = 0

    def add(self, batcher: Batcher, row: BatchRow) -> float:
        """Returns how far the row's price moves."""
        self.statuses[row.status] += 1
        if row.status is not Status.QUEUED:
            return 0
        weight = batcher.weigh(self.heading.facts, row)
        self.fields.update(row.after.keys())
        self.cut, self.rise = (
            max(self.cut, weight.price_cut_percent),
            max(self.rise, weight.price_rise_percent),
        )
        self.seconds += weight.seconds
        for note in row.notes:
            self.notes[note] += 1
            if self.notes[note] <= _NAMED:
                self.examples.setdefault(note, []).append(row.key)
        return float(max(weight.price_cut_percent, weight.price_rise_percent))

    def batch(self, *, listed: bool) -> Batch:
        assert self.heading.batch
        return Batch(
            expected_rows=self.heading.batch.expected_rows,
            listed=listed,
            rows=self.statuses[Status.QUEUED],
            unchanged=self.statuses[Status.UNCHANGED],
            rejected=self.statuses[Status.REJECTED],
            fields=self.fields,
            seconds=self.seconds,
        )

    def plan(self) -> Plan:
        noted = [
            f"{note} ({', '.join(self.examples[note])}{f' and {count - _NAMED:,} more' * (count > _NAMED)})"
            for note, count in self.notes.items()
        ]
        return self.heading.model_copy(
            update={
                "batch": self.batch(listed=True),
                "warnings": [*self.heading.warnings, *noted],
                "concerns": sorted(self.concerns),
                "new_code": ["code in some rows"] * ("script" in self.concerns and not self.restores_own),
                "price_cut_percent": round(self.cut, 2),
                "price_rise_percent": round(self.rise, 2),
            }
        )


async def list_rows(
    session: Session, change: ChangeRecord, go_on: Callable[[], Awaitable[bool]]
) -> ChangeRecord:
    """For a change that this process owns. It stays unlisted if `go_on` says no, or if it is cancelled."""
    db, store = await session.db(), await session.store()
    batcher, likeness = batcher_of(session.runtime, change.tool), hashlib.sha256()
    sums = _Sums(change.plan, await undoes_own_change(session, change.undoes))
    if change.undoes:
        chunks = undoing.rows(db, store, batcher, change)
    else:
        tool = write_tool(session.runtime, change.tool)
        chunks = batcher.rows(store, await session.arguments(tool.plan_args, change.arguments))
    await table.clear(db, change.id)
    async for chunk in chunks:
        await _add(session, change, batcher, sums, chunk)
        for row in chunk:
            likeness.update(orjson.dumps([row.key, row.after]))
        so_far = change.plan.model_copy(update={"batch": sums.batch(listed=False)})
        if not await records.touch(db, change, plan=so_far) or not await go_on():
            return await records.again(db, change)
    return await _listed(session, change, sums.plan(), likeness.hexdigest())


async def _add(
    session: Session, change: ChangeRecord, batcher: Batcher, sums: _Sums, chunk: Sequence[BatchRow]
) -> None:
    kept, moves = [], []
    may_add_code = sums.restores_own or session.caller.role.holds(content_guard.DESIGN_RIGHT)
    for row in chunk:
        if row.status is Status.QUEUED and not row.after:
            row.status = Status.UNCHANGED
        if row.status is Status.QUEUED and content_guard.screen(row, allowed=may_add_code):
            sums.concerns.add("script")
        move = sums.add(batcher, row)
        row.position = row.position or sums.statuses.total()
        if row.status is not Status.UNCHANGED:
            kept.append(row)
            moves.append(move)
    if sums.statuses.total() > MOST_ROWS:
        raise ToolError(f"That is more than {MOST_ROWS:,} rows, the most for one change. Do it in parts.")
    await table.add(await session.db(), change.id, kept, moves)


async def _listed(session: Session, change: ChangeRecord, plan: Plan, likeness: str) -> ChangeRecord:
    db = await session.db()
    assert plan.batch
    # The rows are the record from here on, and the arguments may be megabytes. Only a guard needs them again.
    arguments = change.arguments if session.runtime.plugins.guards else {}
    columns: dict[str, records.Value] = {"plan": plan, "likeness": likeness, "arguments": arguments}
    if change.status is not Status.PREVIEWING:
        listed = await records.update(db, change, **columns)  # a revert, which nobody previews
    elif plan.batch.rows:
        lifetime = FromNow(ledger.PLAN_LIFETIME)
        listed = await records.update(db, change, status=Status.PREVIEW, expires_at=lifetime, **columns)
    elif plan.batch.rejected:
        why = "No row can be applied: see `rejected_rows`."
        listed = await ledger.move(
            db, change, Status.FAILED, only_if=(), by=None, address=None, reason=why, **columns
        )
    else:
        listed = await ledger.move(db, change, Status.UNCHANGED, only_if=(), by=None, address=None, **columns)
    return listed or await records.again(db, change)
