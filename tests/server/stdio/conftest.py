"""A stdio server in the test's own process, on real pipes, which spares each test a second of imports."""

import asyncio
import itertools
import json
import socket
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace

import pytest

import oauth
from server.access.narrowing import WHOLE
from server.stdio import serving
from server.stdio.answering import Answerer
from server.stdio.pipes import Pipes
from tests.server.mcp.client import request_in
from tests.server.mcp.schemas import check_response
from tests.support.mcp import MODERN
from tests.support.server import add_admin


class Peer:
    def __init__(self, reader, writer, served, answerer):
        self._reader, self._writer, self.served, self.answerer = reader, writer, served, answerer
        self._ids = itertools.count(1000)

    def send(self, *messages):
        """Bytes go as they are, and anything else as a line of JSON."""
        for each in messages:
            self._writer.write(each if isinstance(each, bytes) else json.dumps(each).encode() + b"\n")

    async def receive(self):
        return json.loads(await asyncio.wait_for(self._reader.readline(), 60))

    async def request(self, method, params=None, revision=MODERN):
        self.send(message := request_in(revision, method, params, next(self._ids))[1])
        response = await self.receive()
        assert response["id"] == message["id"]
        check_response(response, method, revision)
        return response

    async def call(self, tool, /, **arguments):
        """The structured result, or the sentence of a failure."""
        result = (await self.request("tools/call", {"name": tool, "arguments": arguments}))["result"]
        return result.get("structuredContent") or result["content"][0]["text"]

    async def apply(self, tool, /, **arguments):
        return await self.call("apply_change", plan_id=(await self.call(tool, **arguments))["plan_id"])

    def end_input(self):
        self._writer.write_eof()

    async def last_words(self):
        """Whatever is still sent before the server ends."""
        await asyncio.wait_for(self.served, 60)
        return [json.loads(line) for line in (await self._reader.read()).splitlines()]


@asynccontextmanager
async def _connected(answerer):
    ours, theirs = socket.socketpair()

    async def serve():
        with theirs:
            await serving.serve(Pipes(theirs.fileno(), theirs.fileno()), answerer)

    reader, writer = await asyncio.open_connection(sock=ours, limit=2**24)
    served = asyncio.create_task(serve())
    try:
        yield Peer(reader, writer, served, answerer)
    finally:
        writer.close()
        if not served.done():
            with suppress(ConnectionError):
                await asyncio.wait_for(served, 60)


@pytest.fixture
async def stdio(server, db, monkeypatch):
    """Starts one, for the owner `ada` and with `server`'s settings as they are then."""
    admin_id = await add_admin(db, "ada")

    async def leave_signals_alone(stop):
        pass

    monkeypatch.setattr(serving, "_on_signal", leave_signals_alone)

    async def start(grants=None):
        config = server.runtime.oauth
        connection_id = await oauth.local_connection(
            db, config, subject=admin_id, name="stdio", scopes=grants or config.scopes
        )
        answerer = Answerer(replace(server.runtime, standalone=True), connection_id, WHOLE)
        return await stack.enter_async_context(_connected(answerer))

    async with AsyncExitStack() as stack:
        yield start
