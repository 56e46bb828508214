"""Decides about one row, before it is sent and after it is read back. It does no I/O."""

from typing import Any

from server.changes.batches.kind import Batcher, BatchRow, Values
from server.changes.verdict import Ending, Status
from server.errors import ToolError

_MOST_LOST_ANSWERS = 5
_LONGEST_QUOTED = 80
_GONE = "It no longer exists."


def aim(batcher: Batcher, row: BatchRow, now: Values | None) -> None:
    """Leave the row queued, with any difference counted from `now`, or end it with the reason."""
    if now is None:
        end(row, Status.SUPERSEDED, _GONE)
        return
    loose = {name for name in row.before if row.by_difference and batcher.is_counted(name)} - row.done.keys()
    if loose & row.to_do.keys():
        try:
            recounted = batcher.recount(row, now)
        except ToolError as error:
            end(row, Status.SUPERSEDED, str(error))
            return
        row.after = {name: value for name, value in row.after.items() if name not in loose} | recounted
        row.before |= {name: now[name] for name in loose}
    if all(now[name] == value for name, value in row.to_do.items()):
        row.status = Status.APPLIED if row.done else Status.UNCHANGED
    elif moved := [name for name, was in (row.before | row.done).items() if now[name] != was]:
        end(row, Status.SUPERSEDED, " ".join(_moved(row, name, now[name]) for name in moved[:3]))


def judge(batcher: Batcher, row: BatchRow, now: Values | None, ending: Ending, error: str | None) -> None:
    """`ending` is that of the row's requests. A lost one is judged only once it cannot arrive any more."""
    if now is None:
        end(row, Status.FAILED, error or _GONE)
        return
    sure, strange = ending is Ending.ANSWERED, []
    for name, wanted in row.to_do.items():
        if now[name] == wanted:
            row.done[name] = wanted
        elif now[name] != row.before[name]:
            strange.append(f"The store has {_quoted(now[name])} for {name}.")
            if sure:
                # A count may have moved on since; anything else is as Magento chose to store it.
                row.done[name] = wanted if batcher.is_counted(name) else now[name]
    row.lost_answers += ending is Ending.LOST
    if not row.to_do:
        row.status, row.reason = Status.APPLIED, " ".join(strange) or None
    elif strange and not sure:
        row.status = Status.UNKNOWN
        row.reason = " ".join([*strange, error or "Nothing says whether our request came before that."])
    elif ending in (Ending.NOT_SENT, Ending.LOST) and row.lost_answers < _MOST_LOST_ANSWERS:
        row.status = Status.QUEUED
    else:
        ignored = f"The store does not show the new {', '.join(row.to_do)}."
        end(row, Status.FAILED, error or ignored)


def has_arrived(row: BatchRow, now: Values | None) -> bool:
    return now is not None and all(now[name] == value for name, value in row.to_do.items())


def end(row: BatchRow, status: Status, reason: str) -> None:
    row.status, row.reason = Status.PARTLY_APPLIED if row.done else status, reason


def _moved(row: BatchRow, name: str, now: Any) -> str:
    if name in row.labels:
        return f"{name} has been edited since."
    return f"{name} is now {_quoted(now)}, not {_quoted((row.before | row.done)[name])}."


def _quoted(value: Any) -> str:
    return "empty" if value is None else str(value)[:_LONGEST_QUOTED]
