"""The methods that we answer, in either era."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import orjson

from server import __version__
from server.calls import Answer, call_tool
from server.changes.outcome import ConsentNeeded
from server.mcp import completion, consent, prompts, resources
from server.mcp.definitions import Definitions
from server.mcp.instructions import instructions
from server.mcp.wire import (
    META,
    MODERN,
    SUPPORTED,
    WITH_COMPLETIONS,
    WITH_STRUCTURED_RESULTS,
    Call,
    Code,
    Json,
    RpcError,
    agreed_revision,
)
from server.monitoring import counts
from server.session import Session, UnknownTool

SERVER_INFO = {"name": "storehand", "version": __version__}
# Not `listChanged`: clients would hold a stream open for it, and with it a worker.
_FIRST_CAPABILITIES: Json = {"tools": {}, "resources": {}, "prompts": {}}
_CAPABILITIES: Json = _FIRST_CAPABILITIES | {"completions": {}}
# Private, since the list depends on the token. Rights are checked on each call, whatever a client has kept.
_CACHE_HINTS = {"ttlMs": 60_000, "cacheScope": "private"}
_COMPLETE = {"resultType": "complete", "_meta": {f"{META}serverInfo": SERVER_INFO}}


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
        "capabilities": _CAPABILITIES | {"extensions": {"io.modelcontextprotocol/ui": {}}},
        "instructions": instructions(context.session),
        **_CACHE_HINTS,
    }


async def _initialize(call: Call, context: Context) -> Json:
    agreed = agreed_revision(call.params)
    return {
        "protocolVersion": agreed,
        "capabilities": _CAPABILITIES if agreed >= WITH_COMPLETIONS else _FIRST_CAPABILITIES,
        "serverInfo": SERVER_INFO,
        "instructions": instructions(context.session),
    }


async def _ping(call: Call, context: Context) -> Json:
    return {}


def _only_page(call: Call, **listed: object) -> Json:
    # One page, always: Claude's clients ignore `nextCursor`.
    if call.params.get("cursor") is not None:
        raise RpcError(Code.INVALID_PARAMS, "Unknown cursor: the list has only one page.")
    return listed | _CACHE_HINTS if call.revision == MODERN else listed


async def _list_tools(call: Call, context: Context) -> Json:
    session = context.session
    listed = filter(session.access.lists, session.runtime.catalogue.values())
    return _only_page(call, tools=context.definitions.listing(listed, call.revision))


async def _call_tool(call: Call, context: Context) -> Json:
    name, arguments = call.params.get("name"), call.params.get("arguments")
    if not isinstance(name, str) or not isinstance(arguments, dict | None):
        raise RpcError(Code.INVALID_PARAMS, "`name` must be a string, and `arguments` an object.")
    if context.over_limit:
        counts.tool_call(name, "over_limit", 0)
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


async def _list_resources(call: Call, context: Context) -> Json:
    return _only_page(call, resources=resources.listing(context.session, call.revision, templates=False))


async def _list_templates(call: Call, context: Context) -> Json:
    templates = resources.listing(context.session, call.revision, templates=True)
    return _only_page(call, resourceTemplates=templates)


async def _read_resource(call: Call, context: Context) -> Json:
    contents = await resources.read(_within_limit(context), call.params.get("uri"), call.revision)
    # An order or a price may change at any moment.
    hints = _CACHE_HINTS | {"ttlMs": 0} if call.revision == MODERN else {}
    return {"contents": [contents], **hints}


async def _complete(call: Call, context: Context) -> Json:
    return {"completion": await completion.complete(_within_limit(context), call.params)}


async def _list_prompts(call: Call, context: Context) -> Json:
    return _only_page(call, prompts=prompts.listing(context.session, call.revision))


async def _get_prompt(call: Call, context: Context) -> Json:
    return prompts.written_out(context.session, call.params)


def _within_limit(context: Context) -> Session:
    if context.over_limit:
        counts.tool_call(counts.OTHER, "over_limit", 0)
        raise RpcError(Code.RATE_LIMITED, context.over_limit)
    return context.session


_Methods = dict[str, Callable[[Call, Context], Awaitable[Json]]]
_IN_BOTH: _Methods = {
    "tools/list": _list_tools,
    "tools/call": _call_tool,
    "resources/list": _list_resources,
    "resources/templates/list": _list_templates,
    "resources/read": _read_resource,
    "prompts/list": _list_prompts,
    "prompts/get": _get_prompt,
    "completion/complete": _complete,
}
_MODERN_METHODS: _Methods = {**_IN_BOTH, "server/discover": _discover}
_HANDSHAKE_METHODS: _Methods = {**_IN_BOTH, "initialize": _initialize, "ping": _ping}
