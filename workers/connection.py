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
from workers.rendering import InvalidResponse, render
from workers.sockets import Accepted, accept
from workers.stream import Stream

log = structlog.get_logger()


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
        self._stream = Stream()
        self._pipelined = b""
        self._head_only = False

    async def serve(self, handler: Handler) -> None:
        loop = asyncio.get_running_loop()
        with suppress(Hangup, OSError, h11.RemoteProtocolError):  # a missed deadline is an OSError too
            await loop.connect_accepted_socket(lambda: self._stream, self._accepted.sock)
            try:
                while await self._exchange(handler):
                    pass
            finally:
                self._stream.close()

    def interrupt(self, response: Response) -> None:
        """Answers in place of a handler that will never return."""
        self._write(response, closing=True)

    async def _exchange(self, handler: Handler) -> bool:
        """Serves one request, and says whether another may follow."""
        # h11 never sees our answers, so each request gets a parser of its own.
        parser = h11.Connection(h11.SERVER, max_incomplete_event_size=self._limits.head_bytes)
        self._head_only = False
        try:
            head = await self._read_head(parser)
            self._head_only = head.method == b"HEAD"
            headers = heads.checked_headers(head, self._limits.head_bytes)
            body = Body(parser, self._stream, headers, self._limits.body_seconds)
            response = await _call(handler, self._request(head, headers, body))
        except Refusal as refusal:
            await self._answer(Response.text(refusal.reason + "\n", refusal.status), closing=True)
            await self._linger()
            return False
        last = heads.asks_to_close(head, headers)
        staying = await body.settle() and not last and self._may_stay_open()
        await self._answer(response, closing=not staying)
        if staying:
            await body.skip()
            self._pipelined = body.following
        elif not (last and body.is_whole):  # more may be on its way
            await self._linger()
        return staying

    async def _read_head(self, parser: h11.Connection) -> h11.Request:
        stream, limits = self._stream, self._limits
        # An idle connection closes in silence: a 408 could be taken for the next request's answer.
        parser.receive_data(self._pipelined or await stream.receive(monotonic() + limits.idle_seconds))
        deadline = monotonic() + limits.head_seconds
        try:
            while (event := parser.next_event()) is h11.NEED_DATA:
                parser.receive_data(await stream.receive(deadline))
        except TimeoutError:
            raise Refusal(408, f"The headers took more than {limits.head_seconds:g} seconds.") from None
        except h11.RemoteProtocolError as error:
            if error.error_status_hint == 431:
                raise heads.head_too_large(limits.head_bytes) from None
            # h11's own message quotes the offending line, which may hold a token.
            raise Refusal(error.error_status_hint, "The request line or a header is not valid.") from None
        if not isinstance(event, h11.Request):
            raise Hangup
        return event

    def _request(self, head: h11.Request, headers: dict[str, str], body: Body) -> Request:
        path, query = heads.path_and_query(head)
        forwarded_for = headers.get("x-forwarded-for", "")
        return Request(
            method=head.method.decode(),
            path=path,
            query_string=query,
            headers=headers,
            client_address=client_address(self._accepted.peer, forwarded_for, self._trusted_proxies),
            listener=self._accepted.listener,
            read_body=body.read,
        )

    async def _answer(self, response: Response, *, closing: bool) -> None:
        self._write(response, closing=closing)
        await self._stream.flush(monotonic() + self._limits.send_seconds)

    async def _linger(self) -> None:
        await self._stream.linger(monotonic() + self._limits.body_seconds)

    def _write(self, response: Response, *, closing: bool) -> None:
        try:
            data = render(response, closing=closing, head_only=self._head_only)
        except InvalidResponse as error:
            log.error("A response cannot be sent", cause=str(error))
            data = render(_internal_error(), closing=closing, head_only=self._head_only)
        self._stream.write(data)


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
