"""A request's body, read only when the handler asks for it."""

from collections.abc import Mapping
from time import monotonic

import h11

from workers.messages import Refusal
from workers.stream import Stream

SKIPPABLE_BYTES = 64 * 1024


class Body:
    def __init__(
        self, parser: h11.Connection, stream: Stream, headers: Mapping[str, str], seconds: float
    ) -> None:
        self._parser = parser
        self._stream = stream
        self._seconds = seconds
        self._chunked = "transfer-encoding" in headers
        self._declared = int(headers.get("content-length", 0))
        self._data = bytearray()
        self._whole: bytes | None = None
        self._failure: Refusal | None = None
        self.following = b""  # what has arrived beyond the whole body

    @property
    def is_whole(self) -> bool:
        return self._whole is not None

    async def read(self, limit: int) -> bytes:
        if self._whole is not None:
            return self._whole
        if self._failure:
            raise self._failure
        if self._declared <= limit:
            await self._receive(limit)
        if self._whole is None:
            raise Refusal(413, f"The body may take at most {limit} bytes.")
        return self._whole

    async def settle(self) -> bool:
        """Whether the next request can be reached cheaply. It does not wait, so the answer is not held up."""
        if self.is_whole:
            return True
        if self._failure or self._declared > SKIPPABLE_BYTES:
            return False
        try:
            await self._pull(SKIPPABLE_BYTES, deadline=0)
        except TimeoutError:
            # A client that was never told to continue may or may not send its body.
            return not (self._chunked or self._parser.they_are_waiting_for_100_continue)
        except h11.RemoteProtocolError:
            return False
        return self.is_whole

    async def skip(self) -> None:
        """Reads past what is left of a body that `settle` accepted."""
        if not self.is_whole:
            await self._pull(SKIPPABLE_BYTES, monotonic() + self._seconds)

    async def _receive(self, limit: int) -> None:
        if self._parser.they_are_waiting_for_100_continue:
            go_on = h11.InformationalResponse(status_code=100, reason=b"Continue", headers=[])
            self._stream.write(self._parser.send(go_on))
        try:
            await self._pull(limit, monotonic() + self._seconds)
        except TimeoutError:
            self._failure = Refusal(408, f"The body took more than {self._seconds:g} seconds.")
        except h11.RemoteProtocolError:
            self._failure = Refusal(400, "The body is cut short, or its chunks are malformed.")
        if self._failure:
            raise self._failure

    async def _pull(self, limit: int, deadline: float) -> None:
        """Reads until the body is whole, or past the limit."""
        if not (self._chunked or self._data):
            # The usual case, in which the body came with its head, needs no parser.
            arrived = self._parser.trailing_data[0]
            if len(arrived) >= self._declared:
                self._whole, self.following = arrived[: self._declared], arrived[self._declared :]
                return
        while len(self._data) <= limit:
            event = self._parser.next_event()
            if type(event) is h11.Data:
                self._data += event.data
            elif event is h11.NEED_DATA:
                self._parser.receive_data(await self._stream.receive(deadline))
            else:
                self._whole, self.following = bytes(self._data), self._parser.trailing_data[0]
                self._data.clear()
                return
