"""The methods that we answer, in either era."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import orjson

from server import __version__
from server.calls import Answer, call_tool
from server.changes.outcome import ConsentNeeded
from server.mcp import consent
from server.mcp.definitions import Definitions
from server.mcp.instructions import instructions
from server.mcp.wire import (
    HANDSHAKE_REVISIONS,
    META,
    MODERN,
    SUPPORTED,
    WITH_STRUCTURED_RESULTS,
    Call,
    Code,
    RpcError,
)
from server.session import Session, UnknownTool

SERVER_INFO = {"name": "storehand", "version": __version__}
# Not `listChanged`: clients would hold a stream open for it, and with it a worker.
_CAPABILITIES: dict[str, Any] = {"tools": {}}
# Private, since the list depends on the token. Rights are checked on each call, whatever a client has kept.
_CACHE_HINTS = {"ttlMs": 60_000, "cacheScope": "private"}
_COMPLETE = {"resultType": "complete", "_meta": {f"{META}serverInfo": SERVER_INFO}}

Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Context:
    session: Session
    definitions: Definitions
    over_limit: str | None  # what to say, when this call is past the caller's rate limit


async def answer(call: Call, context: Context) -> Json:
    modern = call.revision == MODERN
    method = (_MODERN_METHODS if modern else _HANDSHAKE_METHODS).get(call.method)
    if method is None:
        raise RpcError(Code.METHOD_NOT_FOUND, f"Unknown method: {call.method[:64]}")
    result = await method(call, context)
    return _COMPLETE | result if modern else result


async def _discover(call: Call, context: Context) -> Json:
    return {
        "supportedVersions": SUPPORTED,
        "capabilities": _CAPABILITIES,
        "instructions": instructions(context.session),
        **_CACHE_HINTS,
    }


async def _initialize(call: Call, context: Context) -> Json:
    asked = call.params.get("protocolVersion")
    return {
        "protocolVersion": asked if asked in HANDSHAKE_REVISIONS else HANDSHAKE_REVISIONS[0],
        "capabilities": _CAPABILITIES,
        "serverInfo": SERVER_INFO,
        "instructions": instructions(context.session),
    }


async def _ping(call: Call, context: Context) -> Json:
    return {}


async def _list_tools(call: Call, context: Context) -> Json:
    # One page, always: Claude's clients ignore `nextCursor`.
    if call.params.get("cursor") is not None:
        raise RpcError(Code.INVALID_PARAMS, "Unknown cursor: the list has only one page.")
    session = context.session
    listed = filter(session.access.lists, session.runtime.catalogue.values())
    hints = _CACHE_HINTS if call.revision == MODERN else {}
    return {"tools": context.definitions.listing(listed, call.revision), **hints}


async def _call_tool(call: Call, context: Context) -> Json:
    name, arguments = call.params.get("name"), call.params.get("arguments")
    if not isinstance(name, str) or not isinstance(arguments, dict | None):
        raise RpcError(Code.INVALID_PARAMS, "`name` must be a string, and `arguments` an object.")
    if context.over_limit:
        return _tool_result(Answer(error=context.over_limit), call.revision)
    session = context.session
    session.consents = consent.given(call, session)
    try:
        return _tool_result(await call_tool(session, name, arguments or {}), call.revision)
    except ConsentNeeded as needed:
        return consent.question(call, session, needed.preview)
    except UnknownTool as unknown:
        raise RpcError(Code.INVALID_PARAMS, str(unknown)) from None


def _tool_result(answered: Answer, revision: str) -> Json:
    if answered.data is None:
        return {"content": [{"type": "text", "text": answered.error}], "isError": True}
    serialised = orjson.dumps(answered.data)
    result: Json = {"content": [{"type": "text", "text": serialised.decode()}], "isError": answered.failed}
    if revision >= WITH_STRUCTURED_RESULTS:
        result["structuredContent"] = orjson.Fragment(serialised)
    return result


_Methods = dict[str, Callable[[Call, Context], Awaitable[Json]]]
_IN_BOTH: _Methods = {"tools/list": _list_tools, "tools/call": _call_tool}
_MODERN_METHODS: _Methods = {**_IN_BOTH, "server/discover": _discover}
_HANDSHAKE_METHODS: _Methods = {**_IN_BOTH, "initialize": _initialize, "ping": _ping}
