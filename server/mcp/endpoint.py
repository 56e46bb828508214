"""`/mcp`: checks the origin, then the token, then the message, and answers with one JSON document."""

from functools import partial

import orjson
import structlog

import oauth
from server.access import magento_tokens, standing
from server.access.caller import Caller, Usage, authenticate
from server.access.narrowing import WHOLE, BadNarrowing, parse_narrowing
from server.db.connection import OUTAGES
from server.mcp import origins
from server.mcp.definitions import Definitions
from server.mcp.exchange import MAX_BODY_BYTES, Exchange, Reply, audit_first_excess, count_calls, refusal
from server.mcp.wire import Code, RpcError
from server.runtime import Links, Runtime
from server.session import Session
from server.web import unavailable
from workers.messages import BadJson, Refusal, Request, Response

log = structlog.get_logger()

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
            return _response(refusal(objection, status=403))
        try:
            response = await self._serve(request, links)
        except _Unauthorized:
            response = self._challenge(request)
        except Refusal as refused:
            response = _response(refusal(refused.reason, status=refused.status))
        except oauth.Throttled as throttled:
            response = _later(429, str(throttled), throttled.retry_after)
        except standing.StandingUnknown as unknown:
            log.warning("a Magento account is refused for now", cause=str(unknown))
            response = _later(503, "Magento cannot confirm this token's role just now.", 5)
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
            await self._authenticate(request, links, token)
            return Response.text("Send MCP messages with POST.\n", 405, [("Allow", "POST")])
        if not _is_small(request):
            await self._authenticate(request, links, token)
        try:
            body = await request.json(MAX_BODY_BYTES)
        except BadJson as error:
            await self._authenticate(request, links, token)
            return _response(refusal(error.reason, Code.PARSE_ERROR))
        calls = count_calls(body) if self._runtime.settings.rate_limit else 0
        caller, usage = await self._authenticate(request, links, token, calls)
        if calls:
            await audit_first_excess(Session(links, caller, address=request.client_address), usage, calls)
        exchange = Exchange(
            new_session=partial(_session, request, links, caller),
            definitions=self._definitions,
            usage=usage,
            announced=request.headers.get("mcp-protocol-version"),
            headers=request.headers,
        )
        return _response(await exchange.reply(body))

    async def _authenticate(
        self, request: Request, links: Links, token: str, calls: int = 0
    ) -> tuple[Caller, Usage]:
        db, audience = await links.database.connection(), self._runtime.oauth.resource
        magentos = magento_tokens.as_ours(token) if self._runtime.settings.accept_magento_tokens else None
        look_up = partial(authenticate, db, magentos or token, audience, calls, oauth.Arrival.of(request))
        try:
            found = await look_up()
            if found is None and magentos:
                await magento_tokens.connect(links, token, request.client_address)
                found = await look_up()
        except oauth.Unwelcome as unwelcome:
            await unwelcome.record(db, self._runtime.oauth)
            raise Refusal(403, str(unwelcome)) from None
        caller = await standing.confirmed(links, found[0]) if found else None
        if found is None or caller is None:
            raise _Unauthorized
        return caller, found[1]

    def _challenge(self, request: Request) -> Response:
        sent = oauth.bearer_token(request) is not None
        problem = (
            "The token is not valid, or no longer." if sent else "Sign in, and send the token as Bearer."
        )
        challenge = ("WWW-Authenticate", oauth.challenge(self._runtime.oauth, token_sent=sent))
        body = {"error": "invalid_token" if sent else "unauthorized", "error_description": problem}
        return Response.json(body, 401, [challenge])


def _session(request: Request, links: Links, caller: Caller) -> Session:
    try:
        narrowing = parse_narrowing(request.query, links.runtime.abilities) if request.query_string else WHOLE
    except BadNarrowing as error:
        raise RpcError(Code.INVALID_PARAMS, str(error)) from None
    return Session(links, caller, narrowing, request.client_address)


def _later(status: int, why: str, seconds: int) -> Response:
    """Not a 401, on which a client would throw its tokens away."""
    body = {"error": "temporarily_unavailable", "error_description": why}
    return Response.json(body, status, [("Retry-After", str(seconds)), ("Cache-Control", "no-store")])


def _is_small(request: Request) -> bool:
    length = request.headers.get("content-length", "")
    return length.isdecimal() and int(length) <= _SMALL_BODY_BYTES and "expect" not in request.headers


def _response(reply: Reply) -> Response:
    if reply.body is None:
        return Response(reply.status)
    if reply.preceded_by is None:
        return Response.json(reply.body, reply.status)
    events = b"".join(b"data: %b\n\n" % orjson.dumps(each) for each in (reply.preceded_by, reply.body))
    return Response(200, events, [("Content-Type", "text/event-stream"), ("X-Accel-Buffering", "no")])
