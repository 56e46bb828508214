"""One HTTP/1.1 connection, from its first request to its close.

Requests are served strictly in turn, so pipelining needs nothing more. The connection closes only after an
answer that says so, or at a deadline. Nothing that the client does cancels a handler.
"""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

import h11
import structlog

from workers import heads
from workers.addresses import client_address
from workers.body import Body
from workers.messages import Handler, Refusal, Request, Response
from workers.options import Limits, Networks
from workers.sockets import Accepted, accept
from workers.stream import Stream

log = structlog.get_logger()

_END = h11.EndOfMessage()


class Hangup(Exception):
    """Raised by a handler to close the connection with no answer."""


class Connection:
    def __init__(
        self,
        accepted: Accepted,
        limits: Limits,
        trusted_proxies: Networks = (),
        may_stay_open: Callable[[], bool] = lambda: True,
    ) -> None:
        self._accepted = accepted
        self._limits = limits
        self._trusted_proxies = trusted_proxies
        self._may_stay_open = may_stay_open
        self._http = h11.Connection(h11.SERVER, max_incomplete_event_size=limits.head_bytes)
        self._stream = Stream()
        self._head_only = False

    async def serve(self, handler: Handler) -> None:
        loop = asyncio.get_running_loop()
        with suppress(Hangup, OSError, h11.RemoteProtocolError):  # a missed deadline is an OSError too
            await loop.connect_accepted_socket(lambda: self._stream, self._accepted.sock)
            try:
                while await self._exchange(handler):
                    self._http.start_next_cycle()
            finally:
                self._stream.close()

    def interrupt(self, response: Response) -> None:
        """Answers in place of a handler that will never return."""
        self._write(response, closing=True)

    async def _exchange(self, handler: Handler) -> bool:
        """Serves one request, and says whether another may follow."""
        try:
            request, body = await self._read_request()
            response = await _call(handler, request)
        except Refusal as refusal:
            await self._answer_and_close(Response.text(refusal.reason + "\n", refusal.status))
            return False
        if not (
            await body.settle() and self._http.their_state is not h11.MUST_CLOSE and self._may_stay_open()
        ):
            await self._answer_and_close(response)
            return False
        await self._answer(response, closing=False)
        await body.skip()
        return self._http.our_state is h11.DONE

    async def _read_request(self) -> tuple[Request, Body]:
        self._head_only = False
        head = await self._read_head()
        self._head_only = head.method == b"HEAD"
        headers = heads.checked_headers(head, self._limits.head_bytes)
        path, query = heads.path_and_query(head)
        body = Body(self._http, self._stream, headers, self._limits.body_seconds)
        forwarded_for = headers.get("x-forwarded-for", "")
        request = Request(
            method=head.method.decode(),
            path=path,
            query_string=query,
            headers=headers,
            client_address=client_address(self._accepted.peer, forwarded_for, self._trusted_proxies),
            listener=self._accepted.listener,
            read_body=body.read,
        )
        return request, body

    async def _read_head(self) -> h11.Request:
        http, limits = self._http, self._limits
        if not http.trailing_data[0]:
            # An idle connection closes in silence: a 408 could be taken for the next request's answer.
            http.receive_data(await self._stream.receive(monotonic() + limits.idle_seconds))
        deadline = monotonic() + limits.head_seconds
        try:
            while (event := http.next_event()) is h11.NEED_DATA:
                http.receive_data(await self._stream.receive(deadline))
        except TimeoutError:
            raise Refusal(
                408, f"The headers did not arrive within {limits.head_seconds:g} seconds."
            ) from None
        except h11.RemoteProtocolError as error:
            if error.error_status_hint == 431:
                raise heads.head_too_large(limits.head_bytes) from None
            # h11's own message quotes the offending line, which may hold a token.
            raise Refusal(error.error_status_hint, "The request line or a header is not valid.") from None
        if not isinstance(event, h11.Request):
            raise Hangup
        return event

    async def _answer_and_close(self, response: Response) -> None:
        client_has_finished = self._http.their_state is h11.MUST_CLOSE
        await self._answer(response, closing=True)
        if not client_has_finished:
            await self._stream.linger(monotonic() + self._limits.body_seconds)

    async def _answer(self, response: Response, *, closing: bool) -> None:
        self._write(response, closing=closing)
        await self._stream.flush(monotonic() + self._limits.send_seconds)

    def _write(self, response: Response, *, closing: bool) -> None:
        try:
            head = heads.response_head(response, closing=closing)
        except (h11.LocalProtocolError, UnicodeError):
            # Not the error itself: it quotes the header's value.
            log.error("A response has an invalid status or header", status=response.status)
            response = _internal_error()
            head = heads.response_head(response, closing=closing)
        data = self._http.send(head)
        if not self._head_only and response.status not in heads.BODILESS_STATUSES:
            data += self._http.send(h11.Data(response.body))
        self._stream.write(data + self._http.send(_END))


async def _call(handler: Handler, request: Request) -> Response:
    try:
        return await handler(request)
    except (Refusal, Hangup):
        raise
    except Exception:
        log.exception("A request failed", method=request.method, path=request.path)
        return _internal_error()


def _internal_error() -> Response:
    return Response.text("The server failed on this request. Its log has the cause.\n", 500)


async def serve_many(
    listener: socket.socket,
    handler: Handler,
    limits: Limits = Limits(),  # noqa: B008 (frozen)
    name: str = "public",
) -> None:
    """Serves any number of connections in the running loop, until cancelled. The listener stays open."""
    listener.setblocking(False)
    async with asyncio.TaskGroup() as connections:
        while True:
            connections.create_task(_serve_apart(Connection(await accept({name: listener}), limits), handler))


async def _serve_apart(connection: Connection, handler: Handler) -> None:
    """One connection's failure must not end the others."""
    try:
        await connection.serve(handler)
    except Exception:
        log.exception("A connection failed")
