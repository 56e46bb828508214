"""Reads a client's lines and answers them side by side. Reads can be cut short, and writes never are."""

from dataclasses import dataclass, field
from typing import Any

import anyio
from anyio.abc import TaskGroup

from server.mcp.exchange import MAX_BODY_BYTES, Reply, messages_in, refusal
from server.mcp.wire import MODERN, Code, RequestId, agreed_revision, id_of, revision_of
from server.stdio.answering import AccessEnded, Answerer, failure
from server.stdio.pipes import Pipes
from workers.messages import BadJson, parse_json

_MOST_UNANSWERED = 64  # further lines wait in the pipe


@dataclass(eq=False)
class _Pending:
    id: RequestId | None
    writes: bool
    wanted: bool = True
    scope: anyio.CancelScope = field(default_factory=anyio.CancelScope)

    def cut_short(self) -> None:
        if not self.writes:
            self.scope.cancel()


class Conversation:
    def __init__(self, pipes: Pipes, answerer: Answerer) -> None:
        self._pipes, self._answerer = pipes, answerer
        self._revision: str | None = None  # of the handshake, which over HTTP a header repeats
        self._pending: set[_Pending] = set()
        self._room = anyio.Semaphore(_MOST_UNANSWERED)
        self._listening = anyio.CancelScope()
        self.lost_access: AccessEnded | None = None

    async def run(self) -> None:
        """Until the input has ended and all of it has been answered."""
        async with anyio.create_task_group() as answering:
            with self._listening:
                async for line in self._pipes.lines(MAX_BODY_BYTES):
                    await self._take(line, answering)

    def stop(self) -> None:
        self._listening.cancel()
        for pending in self._pending:
            pending.cut_short()

    async def _take(self, line: bytes, answering: TaskGroup) -> None:
        if len(line) > MAX_BODY_BYTES:
            await self._send(refusal(f"A line may hold at most {MAX_BODY_BYTES // 2**20} MB."))
            return
        if not line.strip():
            return
        try:
            body = parse_json(line)
        except BadJson as error:
            await self._send(refusal(error.reason, Code.PARSE_ERROR))
            return
        # Here rather than with the answer, since the very next line may depend on it.
        self._heed(body)
        await self._room.acquire()
        pending = _Pending(id_of(body), self._answerer.writes(body))
        self._pending.add(pending)
        answering.start_soon(self._answer, body, self._revision, pending)

    def _heed(self, body: Any) -> None:
        match body:
            case {"method": "initialize", "params": dict(params)} if revision_of(body, None) != MODERN:
                self._revision = agreed_revision(params)
        for message in messages_in(body):
            match message:
                case {"method": "notifications/cancelled", "params": {"requestId": str() | int() as named}}:
                    for pending in self._pending:
                        if pending.id == named:
                            pending.wanted = False
                            pending.cut_short()

    async def _answer(self, body: Any, revision: str | None, pending: _Pending) -> None:
        reply = Reply(None)
        try:
            with pending.scope:
                reply = await self._answerer.reply(body, revision)
        except AccessEnded as ended:
            self.lost_access = ended
            self._listening.cancel()
            reply = failure(body, str(ended), Code.ACCESS_ENDED)
        self._pending.remove(pending)
        if pending.wanted:
            await self._send(reply)
        self._room.release()

    async def _send(self, reply: Reply) -> None:
        for message in filter(None, (reply.preceded_by, reply.body)):
            await self._pipes.send(message)
