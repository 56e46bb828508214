"""A connection's bytes, with a deadline on every wait. Deadlines are on the `time.monotonic` clock."""

import asyncio
from contextlib import suppress
from time import monotonic
from typing import cast

from workers.alarm import Alarm

READ_AHEAD_BYTES = 128 * 1024
LINGER_QUIET_SECONDS = 2.0


class Stream(asyncio.Protocol):
    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._inbox = bytearray()
        self._waiter: asyncio.Future[None] | None = None
        self._alarm = Alarm(self._wake)
        self._reading = True
        self._flushed = True
        self._ended = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)
        # With no allowance, `pause_writing` means exactly that the kernel has not taken everything.
        self._transport.set_write_buffer_limits(high=0)

    def data_received(self, data: bytes) -> None:
        self._inbox += data
        if len(self._inbox) > READ_AHEAD_BYTES:
            self._reading = False
            self._transport.pause_reading()
        self._wake()

    def eof_received(self) -> bool:
        self._ended = True
        self._wake()
        return True  # a half-closed client still wants its answer

    def connection_lost(self, exc: Exception | None) -> None:
        self._ended = self._flushed = True
        self._alarm.close()
        self._wake()

    def pause_writing(self) -> None:
        self._flushed = False

    def resume_writing(self) -> None:
        self._flushed = True
        self._wake()

    async def receive(self, deadline: float) -> bytes:
        """All that has arrived, or nothing once the client has finished sending."""
        while not (self._inbox or self._ended):
            await self._news(deadline)
        data = bytes(self._inbox)
        self._inbox.clear()
        if not self._reading and not self._transport.is_closing():
            self._reading = True
            self._transport.resume_reading()
        return data

    def write(self, data: bytes) -> None:
        if not self._transport.is_closing():
            self._transport.write(data)

    async def flush(self, deadline: float) -> None:
        while not self._flushed:
            await self._news(deadline)
        if self._transport.is_closing():
            raise ConnectionResetError

    async def linger(self, deadline: float) -> None:
        """RFC 9112 §9.6: closing on unread input sends a reset, which can destroy the answer on its way."""
        with suppress(OSError):
            self._transport.write_eof()
            while await self.receive(min(deadline, monotonic() + LINGER_QUIET_SECONDS)):
                pass

    def close(self) -> None:
        self._transport.abort()

    def _news(self, deadline: float) -> asyncio.Future[None]:
        """Done when anything happens to the connection, or at the deadline."""
        if monotonic() >= deadline:
            raise TimeoutError
        self._alarm.set(deadline)
        self._waiter = self._loop.create_future()
        return self._waiter

    def _wake(self) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(None)
