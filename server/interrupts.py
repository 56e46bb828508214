"""Ctrl-C and SIGTERM outside the master's loop: both unwind the stack, so what was started is stopped."""

import signal
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TypeVar

T = TypeVar("T")


def interrupt_on_sigterm() -> None:
    # By way of SIGINT, which asyncio turns into a cancellation. A shell starts background jobs ignoring it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))


@contextmanager
def never_halfway(manager: AbstractContextManager[T]) -> Iterator[T]:
    """`manager`, with an interrupt held back while it is being entered or left."""
    stack = ExitStack()
    try:
        with _held_back():
            value = stack.enter_context(manager)
        yield value
    finally:
        with _held_back():
            stack.close()


@contextmanager
def _held_back() -> Iterator[None]:
    # A handler rather than a signal mask, which the programs started meanwhile would inherit.
    caught: list[int] = []
    before = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        if caught:
            signal.raise_signal(signal.SIGINT)
