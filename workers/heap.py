"""Prepares the master's heap, so that a worker copies as few of its pages as possible."""

import gc
import sys

_BLOCK_SIZES = range(48, 513, 16)  # those of CPython's small-object allocator that `bytes` can have
_POOL_BYTES = 16 * 1024
_MOST_FILLERS = 100_000  # of each size; another allocator may never show the end of its gaps

_fillers: list[bytes] = []


def settle() -> None:
    _fillers.clear()
    # The collector writes to all that it visits.
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    for size in _BLOCK_SIZES:
        _fill_gaps(size)


def _fill_gaps(size: int) -> None:
    """A worker's new objects would land in the gaps that booting left, and each would cost it a page."""
    length, previous, in_a_row = size - sys.getsizeof(b""), 0, 0
    for _ in range(_MOST_FILLERS):
        _fillers.append(bytes(length))
        address = id(_fillers[-1])
        in_a_row = in_a_row + 1 if address - previous == size else 0
        previous = address
        if in_a_row >= _POOL_BYTES // size // 2:  # blocks in address order come from an unused pool
            return
