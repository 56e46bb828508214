"""Answers a message in the name of one connection, whose admin and role are looked up afresh each time."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import Any
from uuid import UUID

import anyio
import structlog

from server.access.caller import recognise
from server.access.narrowing import Narrowing
from server.access.standing import StandingUnknown, confirmed
from server.db.connection import OUTAGES
from server.mcp.definitions import Definitions
from server.mcp.exchange import Exchange, Reply, audit_first_excess, count_calls, messages_in
from server.mcp.wire import Code, RpcError, id_of
from server.runtime import Links, Runtime, open_links
from server.session import Session

log = structlog.get_logger()

_CALLS_AT_ONCE = 4


class AccessEnded(Exception):
    def __init__(self) -> None:
        super().__init__("The admin has been disabled or removed, or this connection has been revoked.")


class Answerer:
    """Each message has a database connection to itself, as in a worker: the pipeline's locks rely on that."""

    def __init__(self, runtime: Runtime, connection_id: UUID, narrowing: Narrowing) -> None:
        self._connection_id, self._narrowing = connection_id, narrowing
        self._idle: list[Links] = []
        self._closing = AsyncExitStack()
        # Apart, so that a ping or a list never waits for the store.
        self._calls, self._others = anyio.Semaphore(_CALLS_AT_ONCE), anyio.Semaphore(1)
        self.use(runtime)

    def use(self, runtime: Runtime) -> None:
        """For the messages from now on. Those under way finish with the runtime that they began with."""
        self.runtime, self._definitions = runtime, Definitions(runtime.catalogue)

    def writes(self, body: Any) -> bool:
        for message in messages_in(body):
            match message:
                case {"method": "tools/call", "params": {"name": str(name)}}:
                    if (tool := self.runtime.abilities.get(name)) and tool.writes:
                        return True
        return False

    async def reply(self, body: Any, revision: str | None) -> Reply:
        """Raises `AccessEnded`."""
        try:
            async with self._calls if count_calls(body) else self._others, self._links() as links:
                return await self._reply(links, body, revision)
        except OUTAGES as outage:
            log.warning("database unavailable", cause=str(outage))
            return failure(body, "Storehand cannot reach its database. Try again shortly.")
        except StandingUnknown as unknown:
            return failure(body, str(unknown))
        except AccessEnded:
            raise
        except Exception:
            # The other messages under way must not go down with this one.
            log.exception("message failed")
            return failure(body, "Storehand failed. Its log has the cause.")

    async def aclose(self) -> None:
        await self._closing.aclose()

    async def _reply(self, links: Links, body: Any, revision: str | None) -> Reply:
        calls = count_calls(body) if links.runtime.settings.rate_limit else 0
        definitions = self._definitions
        found = await recognise(await links.database.connection(), self._connection_id, calls)
        caller = await confirmed(links, found[0]) if found else None
        if found is None or caller is None:
            raise AccessEnded
        usage = found[1]
        await audit_first_excess(Session(links, caller), usage, calls)
        exchange = Exchange(
            new_session=lambda: Session(links, caller, self._narrowing),
            definitions=definitions,
            usage=usage,
            announced=revision,
        )
        return await exchange.reply(body)

    @asynccontextmanager
    async def _links(self) -> AsyncIterator[Links]:
        idle = self._idle
        links = idle.pop() if idle else await self._closing.enter_async_context(open_links(self.runtime))
        try:
            yield replace(links, runtime=self.runtime)
        except BaseException:
            links.database.close()  # it may have been cut off inside a transaction, or holding a lock
            raise
        finally:
            idle.append(links)


def failure(body: Any, reason: str, code: Code = Code.INTERNAL_ERROR) -> Reply:
    """The same error for each request: on a pipe, only its id tells a client that it has been answered."""
    ids = [id_of(message) for message in messages_in(body) if "method" in message]
    responses = [RpcError(code, reason).response(each) for each in ids if each is not None]
    if not responses:
        return Reply(None)
    return Reply(responses if isinstance(body, list) else responses[0])
