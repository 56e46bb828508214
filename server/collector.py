"""Keeps the garbage collector from slowing a start."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Imports make many objects and no garbage, so collecting meanwhile is wasted."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
