"""A deadline that moves with every request, at less cost than a timer for each."""

import asyncio
import math
from collections.abc import Callable
from time import monotonic


class Alarm:
    """Calls back once the deadline passes. Putting it off sets no timer: the one that is set looks again."""

    def __init__(self, ring: Callable[[], None]) -> None:
        self._ring = ring
        self._loop = asyncio.get_running_loop()
        self._timer: asyncio.TimerHandle | None = None
        self._deadline = self._timer_due = math.inf

    def set(self, deadline: float) -> None:
        self._deadline = deadline
        if deadline < self._timer_due:
            self.close()
            self._timer, self._timer_due = self._loop.call_later(deadline - monotonic(), self._look), deadline

    def clear(self) -> None:
        self._deadline = math.inf

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, self._timer_due = None, math.inf

    def _look(self) -> None:
        self.close()
        if monotonic() < self._deadline:
            self.set(self._deadline)
        else:
            self._ring()
