"""What every child does, from the fork to `os._exit`; and the keeper, which does little more."""

import asyncio
import os
import signal
import sys
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from contextvars import ContextVar
from typing import NoReturn

import structlog
import uvloop

from workers.board import Pipes
from workers.pool import LEAVING_SECONDS
from workers.signals import deferred_signals, reset_signals_in_child

log = structlog.get_logger()

_keeper_pipes: ContextVar[Pipes] = ContextVar("keeper_pipes")


def fork(pipes: Pipes, main: Callable[[], Coroutine[None, None, None]]) -> int:
    """Runs `main` on uvloop in a new process, which never returns into the caller's stack."""
    _flush_output()  # or the child would write it again
    with deferred_signals():
        if pid := os.fork():
            return pid
        status = 1
        try:
            reset_signals_in_child()
            pipes.enter_child()
            with suppress(asyncio.CancelledError):
                uvloop.new_event_loop().run_until_complete(main())
            status = 0
        except BaseException:
            log.exception("A child process failed")
        finally:
            leave(status)


def leave(status: int) -> NoReturn:
    try:
        _flush_output()
    finally:
        os._exit(status)


def _flush_output() -> None:
    for output in (sys.stdout, sys.stderr):
        with suppress(OSError):
            output.flush()


def die_in(seconds: float) -> None:
    """The kernel's alarm ends a child whose loop is blocked, even while the master is loading or dead."""
    signal.setitimer(signal.ITIMER_REAL, seconds)


class Retirement:
    """SIGTERM, or the master's death, cancels the task that made this, unless it has become `protected`."""

    def __init__(self, pipes: Pipes, seconds: float = LEAVING_SECONDS) -> None:
        self._seconds = seconds
        self.due = False
        self.protected = False
        self._lifeline = pipes.lifeline
        self._task = asyncio.current_task()
        self._loop = asyncio.get_running_loop()
        self._loop.add_signal_handler(signal.SIGTERM, self._begin)
        self._loop.add_reader(self._lifeline, self._begin)

    def _begin(self) -> None:
        self._loop.remove_reader(self._lifeline)
        if self._task and not self.due and not self.protected:
            die_in(self._seconds)
            self._task.cancel()
        self.due = True


async def run_keeper(keeper: Callable[[], Awaitable[None]], pipes: Pipes, leaving_seconds: float) -> None:
    _keeper_pipes.set(pipes)
    Retirement(pipes, leaving_seconds)
    await keeper()


def request_reload() -> None:
    """Called in the keeper, makes the master load a new generation."""
    pipes = _keeper_pipes.get(None)
    if pipes is None:
        raise RuntimeError("Only the keeper can request a reload.")
    pipes.ask_for_reload()


def one_line(error: Exception) -> str:
    return " ".join(f"{type(error).__name__}: {error}".split())
