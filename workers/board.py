"""How the master and its children stay in touch: shared memory, and two pipes."""

import math
import mmap
import os
import time
from contextlib import suppress

from workers.options import MOST_WORKERS
from workers.pool import Phase
from workers.tally import Tally

_RELOAD = b"reload"
_LONGEST_MESSAGE = 511  # with its newline, the most that POSIX lets a pipe carry in one piece

_KEEPERS_ROW = 1  # the master has row 0 of the tally, and the seats have the rest
_FIRST_SEATS_ROW = 2

STARTED = ("workers_started",)
CRASHED = ("children_lost", "crashed")
TIMED_OUT = ("children_lost", "timed_out")
FAILED_TO_BOOT = ("children_lost", "failed_to_boot")
RELOADED = ("reloads", "ok")
RELOAD_FAILED = ("reloads", "failed")


class Board:
    """Each worker has a seat, where it posts its phase and deadline without a system call."""

    def __init__(self) -> None:
        self._phases = mmap.mmap(-1, MOST_WORKERS)
        self._deadlines = memoryview(mmap.mmap(-1, 8 * MOST_WORKERS)).cast("d")
        self.started_at = time.time()
        self.tally = Tally(_FIRST_SEATS_ROW + MOST_WORKERS)
        self.tally.declare([STARTED, CRASHED, TIMED_OUT, FAILED_TO_BOOT, RELOADED, RELOAD_FAILED])
        self.tally.open_row(_KEEPERS_ROW)

    def claim(self, deadline: float) -> int:
        seat = self._phases.find(b"\0", 0)
        self.post(seat, Phase.BOOTING, deadline)
        self.tally.open_row(_FIRST_SEATS_ROW + seat)
        return seat

    def sit(self, seat: int | None) -> None:
        """A child's first act. The keeper has no seat, and there are never two at once."""
        self.tally.use_row(_KEEPERS_ROW if seat is None else _FIRST_SEATS_ROW + seat)

    def post(self, seat: int, phase: Phase, deadline: float = math.inf) -> None:
        self._deadlines[seat] = deadline
        self._phases[seat] = phase

    def read(self, seat: int) -> tuple[Phase, float]:
        return Phase(self._phases[seat]), self._deadlines[seat]

    def release(self, seat: int) -> None:
        self._phases[seat] = 0

    def connections(self) -> int:
        return self._phases[:].count(Phase.SERVING)

    def census(self) -> dict[str, int]:
        phases = self._phases[:]
        return {each.name.lower(): phases.count(each) for each in (Phase.BOOTING, Phase.SPARE, Phase.SERVING)}


BOARD = Board()  # one for the life of a master, so that counts outlast its reloads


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
