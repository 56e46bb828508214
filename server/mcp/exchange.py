"""One authenticated message or batch, and its reply. HTTP and stdio differ only in how they carry these."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import structlog

from server.access.caller import Usage
from server.db.connection import OUTAGES
from server.mcp import methods
from server.mcp.definitions import Definitions
from server.mcp.subscriptions import LISTEN, empty_subscription
from server.mcp.wire import MODERN, WITH_BATCHES, Call, Code, Json, RpcError, id_of, read_call, revision_of
from server.session import Session

log = structlog.get_logger()

MAX_BATCH = 20
MAX_BODY_BYTES = 8 * 1024 * 1024
# Each of these runs a tool, so each counts against the rate limit.
_COUNTED = ("tools/call", "resources/read", "completion/complete")


@dataclass(frozen=True, slots=True)
class Reply:
    body: Json | list[Json] | None
    status: int = 200  # over HTTP
    preceded_by: Json | None = None  # a notification


_ACCEPTED = Reply(None, 202)


def refusal(reason: str, code: Code = Code.INVALID_REQUEST, status: int = 400) -> Reply:
    return Reply(RpcError(code, reason).response(None), status)


def messages_in(body: Any) -> list[Json]:
    messages = body[:MAX_BATCH] if isinstance(body, list) else [body]
    return [message for message in messages if isinstance(message, dict)]


def count_calls(body: Any) -> int:
    return sum(message.get("method") in _COUNTED for message in messages_in(body))


async def audit_first_excess(session: Session, usage: Usage, calls: int) -> None:
    """Only the first refusal of the minute, or a flood of calls would be a flood of entries."""
    limit = session.runtime.settings.rate_limit
    if usage.earlier_calls <= limit < usage.earlier_calls + calls:
        await session.audit("call_refused", reason=f"over the limit of {limit} calls a minute")


@dataclass(kw_only=True, slots=True)
class Exchange:
    new_session: Callable[[], Session]
    definitions: Definitions
    usage: Usage
    announced: str | None  # the revision in the header or, on a pipe, that of the handshake
    headers: Mapping[str, str] | None = None  # a pipe has none to check
    _calls: int = 0

    async def reply(self, body: Any) -> Reply:
        return await (self._batch(body) if isinstance(body, list) else self._single(body))

    async def _single(self, message: Any) -> Reply:
        revision = revision_of(message, self.announced)
        try:
            call = read_call(message, self.headers, revision)
            if call is None:
                return _ACCEPTED
            if revision == MODERN and call.method == LISTEN:
                acknowledgement, end = empty_subscription(call)
                return Reply(end, preceded_by=acknowledgement)
            return Reply(await self._respond(call))
        except RpcError as error:
            return Reply(error.response(id_of(message)), error.status(revision))

    async def _batch(self, messages: list[Any]) -> Reply:
        if not 0 < len(messages) <= MAX_BATCH:
            return refusal(f"A batch holds 1 to {MAX_BATCH} messages.")
        if any(revision_of(message, self.announced) != WITH_BATCHES for message in messages):
            return refusal(f"Only revision {WITH_BATCHES} has batches.")
        # One after another: they share one database connection.
        responses = [response for message in messages if (response := await self._batched(message))]
        return Reply(responses) if responses else _ACCEPTED

    async def _batched(self, message: Any) -> Json | None:
        try:
            call = read_call(message, self.headers, WITH_BATCHES)
            if call and call.method == "initialize":
                raise RpcError(Code.INVALID_REQUEST, "`initialize` cannot be part of a batch.")
            return await self._respond(call) if call else None
        except RpcError as error:
            return error.response(id_of(message))

    async def _respond(self, call: Call) -> Json:
        session = self.new_session()
        over_limit = self._over_limit(session) if call.method in _COUNTED else None
        try:
            result = await methods.answer(call, methods.Context(session, self.definitions, over_limit))
        except (RpcError, *OUTAGES):
            raise
        except Exception:
            log.exception("method failed", method=call.method, tool=str(call.params.get("name"))[:64])
            raise RpcError(Code.INTERNAL_ERROR, "Storehand failed. Its log has the cause.") from None
        return {"jsonrpc": "2.0", "id": call.id, "result": result}

    def _over_limit(self, session: Session) -> str | None:
        limit = session.runtime.settings.rate_limit
        self._calls += 1
        if not limit or self.usage.earlier_calls + self._calls <= limit:
            return None
        wait = self.usage.seconds_left
        return f"Rate limit: at most {limit} calls a minute. Wait {wait} s, then try again."
