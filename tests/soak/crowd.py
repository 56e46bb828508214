"""Connections to our nginx that are idle, or never finish their request."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

_ADDRESSES = 50  # so few come from each that nginx's limit for one address refuses none
_DRIP_SECONDS = 3
_HEAD = b"POST /mcp HTTP/1.1\r\nHost: soak\r\n"
# How many, what each sends over TLS at first, and what it then drips.
_TALKERS = (
    (200, _HEAD + b"Content-Length: 60000\r\n\r\n", b" "),
    (100, b"GET /.well-known/oauth-authorization-server HTTP/1.1\r\nHost: soak\r\n\r\n", b""),
    (100, _HEAD + b"X-Slow: ", b"a"),
)
_SILENT = 700


class Crowd:
    FULL = _SILENT + sum(count for count, *_ in _TALKERS)

    def __init__(self, proxy):
        self._port, self._tls = urlsplit(proxy.public_url).port, proxy.tls
        self._handshakes = asyncio.Semaphore(20)
        self._readers = {}  # by member

    @property
    def size(self):
        """Of the connections that nginx has not ended."""
        return sum(not (each.at_eof() or each.exception()) for each in self._readers.values())

    @property
    def has_gathered(self):
        return len(self._readers) == self.FULL

    def members(self):
        habits = [habit for count, *habit in _TALKERS for _ in range(count)]
        return [
            *(self._talk(number, *habit) for number, habit in enumerate(habits)),
            *(self._keep_silent(number) for number in range(len(habits), self.FULL)),
        ]

    async def _talk(self, number, opening, drip):
        """When nginx has had enough of it, it comes again."""
        while True:
            with suppress(OSError):
                async with self._handshakes:
                    writer = await self._connect(number, self._tls)
                try:
                    writer.write(opening)
                    await _drip(self._readers[number], writer, drip)
                finally:
                    writer.transport.abort()

    async def _keep_silent(self, number):
        """Not even a handshake. nginx would drop all of these at once after 10 s, so they are renewed."""
        writer = await self._connect(number, None)
        try:
            while True:
                await asyncio.sleep(2 * _DRIP_SECONDS)
                old, writer = writer, await self._connect(number, None)
                old.transport.abort()
        finally:
            writer.transport.abort()

    async def _connect(self, number, tls):
        self._readers[number], writer = await asyncio.open_connection(
            "127.0.0.1", self._port, ssl=tls, local_addr=(f"127.2.0.{1 + number % _ADDRESSES}", 0)
        )
        return writer


async def _drip(reader, writer, drip):
    while not reader.at_eof():
        try:
            async with asyncio.timeout(_DRIP_SECONDS):
                await reader.read()
        except TimeoutError:
            writer.write(drip)
