"""`/mcp`: checks the origin, then the token, then the message, and answers with one JSON document."""

from typing import Any

import structlog

import oauth
from server.access.caller import Caller, Usage, authenticate
from server.access.narrowing import WHOLE, BadNarrowing, parse_narrowing
from server.db.connection import OUTAGES
from server.mcp import methods, origins
from server.mcp.definitions import Definitions
from server.mcp.subscriptions import LISTEN, empty_subscription
from server.mcp.wire import MODERN, WITH_BATCHES, Call, Code, RpcError, id_of, read_call, revision_of
from server.runtime import Links, Runtime
from server.session import Session
from server.web import unavailable
from workers.messages import BadJson, Refusal, Request, Response

log = structlog.get_logger()

MAX_BATCH = 20
MAX_BODY_BYTES = 8 * 1024 * 1024
# A body this small is read before the token is checked, so that one query can also count its calls.
_SMALL_BODY_BYTES = 64 * 1024


class _Unauthorized(Exception):
    pass


class McpEndpoint:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._definitions = Definitions(runtime.catalogue)
        self._origins = origins.Origins(runtime.oauth.public_url, runtime.settings.allowed_origins)

    async def __call__(self, request: Request, links: Links) -> Response:
        if objection := self._origins.objection(request):
            return _refusal(403, objection)
        try:
            response = await self._serve(request, links)
        except _Unauthorized:
            response = self._challenge(request)
        except Refusal as refusal:
            response = _refusal(refusal.status, refusal.reason)
        except OUTAGES as outage:
            response = unavailable(outage)
        else:
            response.headers.append(("Cache-Control", "no-store"))
        if origin := request.headers.get("origin"):
            origins.share_with(origin, response)
        return response

    async def _serve(self, request: Request, links: Links) -> Response:
        if request.method == "OPTIONS":
            return origins.preflight()
        token = oauth.bearer_token(request)
        if token is None:
            raise _Unauthorized
        if request.method != "POST":
            await self._authenticate(links, token)
            return Response.text("Send MCP messages with POST.\n", 405, [("Allow", "POST")])
        if not _is_small(request):
            await self._authenticate(links, token)
        try:
            body = await request.json(MAX_BODY_BYTES)
        except BadJson as error:
            await self._authenticate(links, token)
            return _refusal(400, error.reason, Code.PARSE_ERROR)
        limit = self._runtime.settings.rate_limit
        calls = _count_calls(body) if limit else 0
        caller, usage = await self._authenticate(links, token, calls)
        # Only the first refusal of the minute, or a flood of calls would be a flood of entries.
        if usage.earlier_calls <= limit < usage.earlier_calls + calls:
            session = Session(links, caller, address=request.client_address)
            await session.audit("call_refused", reason=f"over the limit of {limit} calls a minute")
        exchange = _Exchange(request, links, self._definitions, caller, usage)
        return await (exchange.batch(body) if isinstance(body, list) else exchange.single(body))

    async def _authenticate(self, links: Links, token: str, calls: int = 0) -> tuple[Caller, Usage]:
        found = await authenticate(
            await links.database.connection(), token, self._runtime.oauth.resource, calls
        )
        if found is None:
            raise _Unauthorized
        return found

    def _challenge(self, request: Request) -> Response:
        sent = oauth.bearer_token(request) is not None
        problem = (
            "The token is not valid, or no longer." if sent else "Sign in, and send the token as Bearer."
        )
        challenge = ("WWW-Authenticate", oauth.challenge(self._runtime.oauth, token_sent=sent))
        body = {"error": "invalid_token" if sent else "unauthorized", "error_description": problem}
        return Response.json(body, 401, [challenge])


class _Exchange:
    """The messages of one authenticated POST."""

    def __init__(
        self, request: Request, links: Links, definitions: Definitions, caller: Caller, usage: Usage
    ) -> None:
        self._request = request
        self._links = links
        self._definitions = definitions
        self._caller = caller
        self._usage = usage
        self._calls_this_minute = usage.earlier_calls

    async def single(self, message: Any) -> Response:
        revision = revision_of(message, self._request.headers)
        try:
            call = read_call(message, self._request.headers, revision)
            if call is None:
                return Response(202)
            if revision == MODERN and call.method == LISTEN:
                return empty_subscription(call)
            return Response.json(await self._respond(call))
        except RpcError as error:
            return Response.json(error.response(id_of(message)), error.status(revision))

    async def batch(self, messages: list[Any]) -> Response:
        if not 0 < len(messages) <= MAX_BATCH:
            return _refusal(400, f"A batch holds 1 to {MAX_BATCH} messages.")
        if any(revision_of(message, self._request.headers) != WITH_BATCHES for message in messages):
            return _refusal(400, f"Only revision {WITH_BATCHES} has batches.")
        # One after another: a worker has one database connection.
        responses = [response for message in messages if (response := await self._batched(message))]
        return Response.json(responses) if responses else Response(202)

    async def _batched(self, message: Any) -> dict[str, Any] | None:
        try:
            call = read_call(message, self._request.headers, WITH_BATCHES)
            if call and call.method == "initialize":
                raise RpcError(Code.INVALID_REQUEST, "`initialize` cannot be part of a batch.")
            return await self._respond(call) if call else None
        except RpcError as error:
            return error.response(id_of(message))

    async def _respond(self, call: Call) -> dict[str, Any]:
        session = self._session()
        over_limit = self._over_limit() if call.method == "tools/call" else None
        try:
            result = await methods.answer(call, methods.Context(session, self._definitions, over_limit))
        except (RpcError, *OUTAGES):
            raise
        except Exception:
            log.exception("method failed", method=call.method, tool=str(call.params.get("name"))[:64])
            raise RpcError(Code.INTERNAL_ERROR, "Storehand failed. Its log has the cause.") from None
        return {"jsonrpc": "2.0", "id": call.id, "result": result}

    def _session(self) -> Session:
        request, catalogue = self._request, self._links.runtime.catalogue
        try:
            narrowing = parse_narrowing(request.query, catalogue) if request.query_string else WHOLE
        except BadNarrowing as error:
            raise RpcError(Code.INVALID_PARAMS, str(error)) from None
        return Session(self._links, self._caller, narrowing, request.client_address)

    def _over_limit(self) -> str | None:
        limit = self._links.runtime.settings.rate_limit
        self._calls_this_minute += 1
        if not limit or self._calls_this_minute <= limit:
            return None
        return (
            f"Rate limit: at most {limit} calls a minute. Wait {self._usage.seconds_left} s, then try again."
        )


def _is_small(request: Request) -> bool:
    length = request.headers.get("content-length", "")
    return length.isdecimal() and int(length) <= _SMALL_BODY_BYTES and "expect" not in request.headers


def _count_calls(body: Any) -> int:
    messages = body[:MAX_BATCH] if isinstance(body, list) else [body]
    return sum(isinstance(message, dict) and message.get("method") == "tools/call" for message in messages)


def _refusal(status: int, reason: str, code: Code = Code.INVALID_REQUEST) -> Response:
    return Response.json(RpcError(code, reason).response(None), status)
