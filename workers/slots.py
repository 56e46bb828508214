"""A count shared among processes, which the kernel keeps right when one of them is killed."""

import fcntl
import os
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import contextmanager


class NoSlot(Exception):
    """Every slot is held."""


class Slots:
    """Made once in the master, and shared by all its descendants. Slot n is a lock on byte n of a file."""

    def __init__(self) -> None:
        self._descriptor, path = tempfile.mkstemp(prefix="slots-")
        os.unlink(path)  # noqa: PTH108
        weakref.finalize(self, os.close, self._descriptor)
        # POSIX locks never exclude their own process, and a fork does not inherit them: hence the pid.
        self._held: set[tuple[int, int]] = set()

    @contextmanager
    def take(self, limit: int) -> Iterator[None]:
        """Holds one of `limit` slots, or raises `NoSlot` at once."""
        pid = os.getpid()
        # Starting at a place of its own, a process seldom needs a second try.
        order = ((pid + step) % limit for step in range(limit))
        slot = next((slot for slot in order if (pid, slot) not in self._held and self._lock(slot)), None)
        if slot is None:
            raise NoSlot
        self._held.add((pid, slot))
        try:
            yield
        finally:
            self._held.remove((pid, slot))
            fcntl.lockf(self._descriptor, fcntl.LOCK_UN, 1, slot)

    def _lock(self, slot: int) -> bool:
        try:
            fcntl.lockf(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, slot)
        except (BlockingIOError, PermissionError):  # POSIX allows either
            return False
        return True
