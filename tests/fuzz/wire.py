"""A client that sends whatever it is given, as no HTTP library would."""

import asyncio
import json
from dataclasses import dataclass, field, replace
from time import monotonic
from urllib.parse import urlencode, urlsplit

from tests.fuzz import odd

FORM = ("Content-Type", "application/x-www-form-urlencoded")
JSON = ("Content-Type", "application/json")
# All that the daemon reads.
HEADERS = [
    *("Accept", "Authorization", "Connection", "Content-Type", "Cookie", "Host", "Origin", "User-Agent"),
    *("MCP-Protocol-Version", "Mcp-Method", "Mcp-Name", "X-Forwarded-For", "Access-Control-Request-Headers"),
]
_KEPT_SECONDS = 1  # well before the daemon would close an idle connection


def form(pairs):
    return urlencode(list(pairs), errors="surrogatepass")


@dataclass(frozen=True)
class Message:
    method: str
    path: str
    query: list = field(default_factory=list)
    headers: list = field(default_factory=list)
    fields: list | None = None  # the body, as a form
    document: object = None  # or as JSON
    content: bytes | None = None  # or as it is

    @property
    def body(self):
        if self.content is not None:
            return self.content
        if self.fields is not None:
            return form(self.fields).encode()
        return b"" if self.document is None else json.dumps(self.document).encode()

    def head(self, *framing):
        host = [] if "Host" in dict(self.headers) else [("Host", "127.0.0.1")]
        target = f"{self.path}?{form(self.query)}" if self.query else self.path
        # A line break would make two requests of one. Framing is left to the test of raw bytes.
        lines = [f"{name}: {value}".replace("\n", "") for name, value in (*host, *self.headers, *framing)]
        return odd.encoded("\r\n".join([f"{self.method} {target} HTTP/1.1", *lines, "", ""]))

    def __bytes__(self):
        return self.head(("Content-Length", len(body := self.body))) + body

    def spoilt(self, rng, other_names=()):
        """Mostly in what it says, and at times in its headers or its encoding."""
        chance = rng.random()
        if chance < 0.12:
            return replace(self, headers=odd.spoilt_pairs(rng, self.headers, HEADERS))
        if chance < 0.2 and self.body:
            return replace(self, content=odd.spoilt_bytes(rng, self.body))
        if chance < 0.25 or not self.body:
            return replace(self, query=odd.spoilt_pairs(rng, self.query, other_names))
        if self.fields is not None:
            return replace(self, fields=odd.spoilt_pairs(rng, self.fields, other_names))
        if self.content is not None:
            return replace(self, content=odd.spoilt_bytes(rng, self.content))
        return replace(self, document=odd.spoilt(rng, self.document))


@dataclass(frozen=True)
class Answer:
    status: int
    headers: dict
    body: bytes

    def json(self):
        return json.loads(self.body)

    @property
    def cookie(self):
        return ("Cookie", self.headers["set-cookie"].partition(";")[0])


class Line:
    """A connection to one listener, opened again whenever the daemon has closed it."""

    def __init__(self, url):
        self.port, self._streams, self._used_at = urlsplit(url).port, None, 0

    async def ask(self, message):
        if monotonic() - self._used_at > _KEPT_SECONDS:
            self.close()
        self._used_at = monotonic()
        reader, writer = self._streams = self._streams or await self._open()
        writer.write(bytes(message))
        try:
            first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
            headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
            body = await reader.readexactly(int(headers.get("content-length", 0)))
        except BaseException:
            self.close()
            raise
        if headers.get("connection") == "close":
            self.close()
        return Answer(int(first.split()[1]), headers, body)

    async def pour(self, pieces):
        """Sends just these bytes on a new connection. Returns all that comes back, or None for a reset."""
        reader, writer = await self._open()
        try:
            for piece in pieces:
                writer.write(piece)
                await asyncio.sleep(0)
            writer.write_eof()
            return await reader.read()
        except OSError:
            return None
        finally:
            writer.close()

    def close(self):
        if self._streams:
            self._streams[1].close()
        self._streams = None

    def _open(self):
        return asyncio.open_connection("127.0.0.1", self.port, limit=2**20)
