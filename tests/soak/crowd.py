"""Connections to our nginx that never finish a request. Each that it drops is opened again."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

_ADDRESSES = 50  # few enough connections from each that nginx's limit for one address refuses none
_DRIP_SECONDS = 3
_HEAD = b"POST /mcp HTTP/1.1\r\nHost: soak\r\n"
# How many; what each sends over TLS at first, or None for not even a handshake; what it then drips.
# nginx bears with the earlier kinds for longer, so they connect first.
_HABITS = (
    (400, _HEAD + b"Content-Length: 60000\r\n\r\n", b" "),
    (200, b"GET /.well-known/oauth-authorization-server HTTP/1.1\r\nHost: soak\r\n\r\n", b""),
    (100, _HEAD + b"X-Slow: ", b"a"),
    (400, None, b""),
)


class Crowd:
    def __init__(self, proxy):
        self._port, self._tls = urlsplit(proxy.public_url).port, proxy.tls
        self._turns = asyncio.Semaphore(8)
        self.size = self.fewest = 0

    def members(self):
        habits = [habit for count, *habit in _HABITS for _ in range(count)]
        return [self._stay(f"127.2.0.{1 + number % _ADDRESSES}", *each) for number, each in enumerate(habits)]

    async def _stay(self, address, opening, drip):
        while True:
            with suppress(OSError):
                async with self._turns:
                    reader, writer = await asyncio.open_connection(
                        "127.0.0.1", self._port, ssl=self._tls if opening else None, local_addr=(address, 0)
                    )
                self.size += 1
                try:
                    await _linger(reader, writer, opening or b"", drip)
                finally:
                    writer.transport.abort()
                    self.size -= 1
                    self.fewest = min(self.fewest, self.size)


async def _linger(reader, writer, opening, drip):
    writer.write(opening)
    while not reader.at_eof():
        try:
            async with asyncio.timeout(_DRIP_SECONDS):
                await reader.read()
        except TimeoutError:
            writer.write(drip)
