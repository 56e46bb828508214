"""How the master and its children stay in touch: a page of shared memory, and two pipes."""

import math
import mmap
import os
from contextlib import suppress

from workers.options import MOST_WORKERS
from workers.pool import Phase

_RELOAD = b"reload"
_LONGEST_MESSAGE = 511  # with its newline, the most that POSIX lets a pipe carry in one piece


class Board:
    """Each worker has a seat, where it posts its phase and deadline without a system call."""

    def __init__(self) -> None:
        self._phases = mmap.mmap(-1, MOST_WORKERS)
        self._deadlines = memoryview(mmap.mmap(-1, 8 * MOST_WORKERS)).cast("d")

    def claim(self, deadline: float) -> int:
        seat = self._phases.find(b"\0", 0)
        self.post(seat, Phase.BOOTING, deadline)
        return seat

    def post(self, seat: int, phase: Phase, deadline: float = math.inf) -> None:
        self._deadlines[seat] = deadline
        self._phases[seat] = phase

    def read(self, seat: int) -> tuple[Phase, float]:
        return Phase(self._phases[seat]), self._deadlines[seat]

    def release(self, seat: int) -> None:
        self._phases[seat] = 0

    def connections(self) -> int:
        return self._phases[:].count(Phase.SERVING)


class Pipes:
    """One carries lines up to the master. The other, the lifeline, carries nothing and ends when it dies."""

    def __init__(self) -> None:
        self.inbox, self._outbox = os.pipe()
        self.lifeline, self._lifeline_anchor = os.pipe()
        os.set_blocking(self.inbox, False)

    def enter_child(self) -> None:
        os.close(self.inbox)
        os.close(self._lifeline_anchor)

    def close(self) -> None:
        for descriptor in (self.inbox, self._outbox, self.lifeline, self._lifeline_anchor):
            os.close(descriptor)

    def wake_master(self) -> None:
        self._send(b"")

    def ask_for_reload(self) -> None:
        self._send(_RELOAD)

    def report_failure(self, cause: str) -> None:
        self._send(f"{os.getpid()} {cause}".encode(errors="replace"))

    def receive(self) -> tuple[bool, dict[int, str]]:
        """Whether a reload was asked for, and the failures reported, by pid."""
        data = b""
        with suppress(BlockingIOError):
            while True:
                data += os.read(self.inbox, 16 * 1024)
        lines = data.split(b"\n")
        failures = (line.partition(b" ") for line in lines if line not in (b"", _RELOAD))
        return _RELOAD in lines, {int(pid): cause.decode(errors="ignore") for pid, _, cause in failures}

    def _send(self, line: bytes) -> None:
        with suppress(BrokenPipeError):  # the lifeline deals with a dead master
            os.write(self._outbox, line[:_LONGEST_MESSAGE] + b"\n")
