"""Errors whose text is written for the person or the assistant who will read it."""

from collections.abc import Iterator
from contextlib import contextmanager


class OperatorError(Exception):
    """Something that whoever runs Storehand must put right. The command line prints it as one line."""


class ToolError(Exception):
    """Why a tool call failed, and what to do next. It becomes a result with `isError`."""


class ResetAtOnce(ConnectionResetError):
    """A server took the connection and cut it, before anything was sent."""


@contextmanager
def early_resets() -> Iterator[None]:
    """uvloop has no socket for a connection that has ended, and anyio then asks None for its peer."""
    try:
        yield
    except AttributeError as error:
        if error.name != "getpeername":
            raise
        raise ResetAtOnce("The connection was reset") from None
