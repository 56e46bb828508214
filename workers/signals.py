"""The master's signals. Handlers only take a note and wake its loop."""

import signal
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from time import monotonic
from types import FrameType

_HANDLED = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGCHLD)


@dataclass
class Signals:
    bell: socket.socket  # readable after any signal
    reload: bool = False
    stop_asked_at: float | None = None
    impatient: bool = False

    def note(self, number: int, _frame: FrameType | None) -> None:
        if number == signal.SIGHUP:
            self.reload = True
        elif number != signal.SIGCHLD and self.stop_asked_at is None:
            self.stop_asked_at = monotonic()
        elif number == signal.SIGINT:
            self.impatient = True

    def silence_bell(self) -> None:
        with suppress(BlockingIOError):
            self.bell.recv(4096)


@contextmanager
def caught_signals() -> Iterator[Signals]:
    with ExitStack() as undo:
        bell, clapper = map(undo.enter_context, socket.socketpair())
        bell.setblocking(False)
        clapper.setblocking(False)
        signals = Signals(bell)
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(clapper.fileno(), warn_on_full_buffer=False))
        for number in _HANDLED:
            undo.callback(signal.signal, number, signal.signal(number, signals.note))
        yield signals


@contextmanager
def deferred_signals() -> Iterator[None]:
    """Around a fork, so that a signal for the newborn child does not go to the master's handlers."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _HANDLED)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def reset_signals_in_child() -> None:
    signal.set_wakeup_fd(-1)
    # A terminal sends these to the whole process group, and the master alone decides what they mean.
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    for number in (signal.SIGTERM, signal.SIGCHLD, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, _HANDLED)
