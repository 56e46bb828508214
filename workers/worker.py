"""A worker: it warms up, accepts one connection, serves it and exits."""

import socket
from collections.abc import Mapping
from contextlib import AsyncExitStack
from time import monotonic

import structlog

from workers.alarm import Alarm
from workers.board import TIMED_OUT, Board, Pipes
from workers.children import Retirement, die_in, leave, one_line
from workers.connection import Connection
from workers.messages import Handler, Request, Response
from workers.options import Generation
from workers.pool import LEAVING_SECONDS, Phase, is_crowded
from workers.sockets import accept, is_abandoned

log = structlog.get_logger()

GRACE_SECONDS = 1.0  # for a loop that still turns to send its 504 before the process is killed


class Worker:
    _request: Request  # the one being served

    def __init__(self, generation: Generation, board: Board, seat: int, pipes: Pipes) -> None:
        self._generation = generation
        self._options = generation.options
        self._board = board
        self._seat = seat
        self._pipes = pipes
        self._answers = 0
        self._retirement = Retirement(pipes)

    async def run(self, listeners: Mapping[str, socket.socket]) -> None:
        die_in(self._options.boot_timeout)
        async with AsyncExitStack() as stack:
            try:
                handler = await stack.enter_async_context(self._generation.open_worker())
            except Exception as error:
                self._pipes.report_failure(one_line(error))
                leave(1)
            if not self._retirement.due:  # the warm-up may have swallowed its cancellation
                await self._serve(await self._accept(listeners), handler)

    async def _accept(self, listeners: Mapping[str, socket.socket]) -> Connection:
        die_in(0)
        self._board.post(self._seat, Phase.SPARE)
        self._pipes.wake_master()
        while is_abandoned((accepted := await accept(listeners)).sock, self._options.limits.queue_seconds):
            accepted.sock.close()
        # No await since the accept: from here on, a request that has yet to arrive will still be served.
        self._retirement.protected = True
        self._allow(self._between_requests)
        self._pipes.wake_master()
        for listener in listeners.values():
            listener.close()  # or a long request would keep the port open after the master has gone
        return Connection(accepted, self._options.limits, self._options.trusted_proxies, self._may_stay_open)

    async def _serve(self, connection: Connection, handler: Handler) -> None:
        timeout, between_requests = self._options.timeout, self._between_requests
        alarm = Alarm(lambda: self._give_up(connection, self._request))

        async def timed(request: Request) -> Response:
            self._allow(timeout)
            self._request = request
            alarm.set(monotonic() + timeout)
            try:
                return await handler(request)
            finally:
                alarm.clear()
                self._answers += 1
                self._allow(between_requests)

        await connection.serve(timed)
        self._allow(LEAVING_SECONDS)

    @property
    def _between_requests(self) -> float:
        """The longest way round: answer, skip a body, idle, read a bad head, refuse it, linger."""
        limits = self._options.limits
        return 2 * (limits.send_seconds + limits.body_seconds) + limits.idle_seconds + limits.head_seconds

    def _allow(self, seconds: float) -> None:
        """The alarm works without the master; the master, on a process that is too frozen for the alarm."""
        die_in(seconds + GRACE_SECONDS)
        self._board.post(self._seat, Phase.SERVING, monotonic() + seconds + GRACE_SECONDS)

    def _may_stay_open(self) -> bool:
        return not (
            self._retirement.due
            or self._answers >= self._options.requests_per_connection
            or is_crowded(self._board.connections(), self._options)
        )

    def _give_up(self, connection: Connection, request: Request) -> None:
        seconds = self._options.timeout
        log.error("A request timed out", method=request.method, path=request.path, seconds=seconds)
        self._board.tally.add(TIMED_OUT)
        try:
            connection.interrupt(Response.text(f"The request took more than {seconds:g} seconds.\n", 504))
        finally:
            leave(0)
