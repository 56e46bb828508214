"""Counts that add up across a master's processes, with no lock, file or system call.

Shared memory holds a table: a column for each count, and a row for each seat. One process at a time has a
row, and goes on from what the last one left there. So nothing is merged when a worker ends, a killed one
loses nothing, and the table never grows.
"""

import mmap
from collections.abc import Iterable

MOST_COUNTS = 4096

Key = tuple[str, ...]  # a name, and its labels' values


class Tally:
    def __init__(self, rows: int) -> None:
        # A page costs memory only once it is touched, so `totals` keeps to the rows that were handed out.
        self._cells = memoryview(mmap.mmap(-1, 8 * MOST_COUNTS * rows)).cast("d")
        self._last_row = memoryview(mmap.mmap(-1, 8)).cast("q")
        self._columns: dict[Key, int] = {}
        self._start = 0

    def declare(self, keys: Iterable[Key]) -> None:
        """In the master, for the processes that it forks from now on. A key keeps its column for good."""
        for key in keys:
            if len(self._columns) < MOST_COUNTS:
                self._columns.setdefault(key, len(self._columns))

    def open_row(self, row: int) -> None:
        """In the master, before a child uses it."""
        self._last_row[0] = max(self._last_row[0], row)

    def use_row(self, row: int) -> None:
        self._start = row * MOST_COUNTS

    def add(self, key: Key, amount: float = 1) -> bool:
        """False if the key was never declared: no request can make a new count."""
        column = self._columns.get(key)
        if column is None:
            return False
        self._cells[self._start + column] += amount
        return True

    def totals(self) -> dict[Key, float]:
        starts = range(0, (self._last_row[0] + 1) * MOST_COUNTS, MOST_COUNTS)
        rows = (self._cells[start : start + len(self._columns)].tolist() for start in starts)
        return dict(zip(self._columns, map(sum, zip(*rows, strict=True)), strict=True))
