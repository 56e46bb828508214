"""Lines in and out. Nothing else in the process can reach the two streams that carry them."""

import os
import select
import sys
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, Self

import anyio
import orjson

_CHUNK_BYTES = 256 * 1024


class Pipes:
    def __init__(self, incoming: int, outgoing: int) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._one_writer = anyio.Lock()

    @classmethod
    def claim(cls) -> Self:
        """From here on, what Python, a C library or a child process prints goes to standard error."""
        pipes = cls(os.dup(0), os.dup(1))
        os.set_blocking(pipes._outgoing, True)
        os.dup2(2, 1)
        sys.stdout = sys.stderr
        nothing = os.open(os.devnull, os.O_RDONLY)
        os.dup2(nothing, 0)
        os.close(nothing)
        return pipes

    async def lines(self, limit: int) -> AsyncIterator[bytes]:
        """Until the input ends. Of a line over the limit, only enough is kept to show that it was."""
        line = bytearray()
        while chunk := await self._read():
            *ended, rest = chunk.split(b"\n")
            for piece in ended:
                yield bytes(line + piece)
                line.clear()
            line += rest
            del line[limit + 1 :]
        if line:
            yield bytes(line)

    async def send(self, message: Any) -> None:
        # In a thread: a client that is slow to read must not stall a write to the store.
        async with self._one_writer:
            await anyio.to_thread.run_sync(
                self._write, orjson.dumps(message, option=orjson.OPT_APPEND_NEWLINE)
            )

    async def _read(self) -> bytes:
        await anyio.lowlevel.checkpoint()
        # A regular file is always ready, and the event loop would refuse to watch one.
        while not select.select([self._incoming], [], [], 0)[0]:
            await anyio.wait_readable(self._incoming)
        with suppress(ConnectionError):  # Node.js gives its children sockets
            return os.read(self._incoming, _CHUNK_BYTES)
        return b""

    def _write(self, line: bytes) -> None:
        rest = memoryview(line)
        with suppress(ConnectionError):  # the client has gone, and the end of its input follows
            while rest:
                rest = rest[os.write(self._outgoing, rest) :]
