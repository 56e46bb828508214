"""The revisions that we serve, JSON-RPC's errors, and the checks that turn JSON into a message."""

import base64
from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple

# Revisions are dates, so they compare as text.
MODERN = "2026-07-28"
HANDSHAKE_REVISIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")
SUPPORTED = (MODERN, *HANDSHAKE_REVISIONS)
WITH_BATCHES = "2025-03-26"  # also what a request without a version header counts as
WITH_ANNOTATIONS = "2025-03-26"
WITH_COMPLETIONS = "2025-03-26"  # the capability; the method is older
WITH_STRUCTURED_RESULTS = "2025-06-18"
WITH_TITLES = "2025-06-18"

META = "io.modelcontextprotocol/"
_NAMED_BY = {"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}

RequestId = str | int
Json = dict[str, Any]


class Code(IntEnum):
    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    INTERNAL_ERROR = -32603
    HEADER_MISMATCH = -32020
    UNSUPPORTED_VERSION = -32022
    RESOURCE_NOT_FOUND = -32002  # in the handshake revisions
    # Our own, where neither a result nor an HTTP status can say it. They lie outside JSON-RPC's range.
    ACCESS_ENDED = 401
    RATE_LIMITED = 429
    STORE_FAILED = 502


class RpcError(Exception):
    def __init__(self, code: Code, message: str, data: Any = None) -> None:
        super().__init__(message)
        self.code = code
        self.data = data

    def status(self, revision: str) -> int:
        if self.code in (Code.PARSE_ERROR, Code.INVALID_REQUEST):
            return 400
        # To a handshake client 404 means a lost session, and other errors travel in a 200.
        if revision != MODERN or self.code in (Code.INTERNAL_ERROR, Code.RATE_LIMITED, Code.STORE_FAILED):
            return 200
        return 404 if self.code is Code.METHOD_NOT_FOUND else 400

    def response(self, request_id: RequestId | None) -> dict[str, Any]:
        error = {"code": int(self.code), "message": str(self)} | ({"data": self.data} if self.data else {})
        # MCP has no null id: one that could not be read is left out.
        return {"jsonrpc": "2.0", **({} if request_id is None else {"id": request_id}), "error": error}


class Call(NamedTuple):
    """A request. Notifications and responses need nothing from a stateless server, so they have no type."""

    id: RequestId
    method: str
    params: Mapping[str, Any]
    revision: str


def id_of(message: Any) -> RequestId | None:
    found = message.get("id") if isinstance(message, dict) else None
    return found if type(found) in (str, int) else None


def titled(title: str, revision: str) -> Json:
    return {"title": title} if revision >= WITH_TITLES else {}


def agreed_revision(params: Mapping[str, Any]) -> str:
    """What `initialize` answers to these parameters."""
    asked = params.get("protocolVersion")
    return str(asked) if asked in HANDSHAKE_REVISIONS else HANDSHAKE_REVISIONS[0]


def revision_of(message: Any, announced: str | None) -> str:
    """The revision whose rules the answer follows. It may yet turn out that the client's is not served."""
    if f"{META}protocolVersion" in _meta(message):
        return MODERN
    if announced is None:
        return WITH_BATCHES
    if announced in HANDSHAKE_REVISIONS:
        return announced
    opens_handshake = isinstance(message, dict) and message.get("method") == "initialize"
    return HANDSHAKE_REVISIONS[0] if opens_handshake else MODERN


def read_call(message: Any, headers: Mapping[str, str] | None, revision: str) -> Call | None:
    """The request in a message, or None for a notification or a response, which are simply accepted."""
    if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
        raise RpcError(Code.INVALID_REQUEST, 'Send one JSON-RPC message, with "jsonrpc": "2.0".')
    if "method" not in message and ("error" in message or ("result" in message and "id" in message)):
        return None
    method, params, request_id = message.get("method"), message.get("params"), id_of(message)
    if not isinstance(method, str) or not isinstance(params, dict | None):
        raise RpcError(Code.INVALID_REQUEST, "`method` must be a string, and `params` an object.")
    if "id" not in message:
        return None
    if request_id is None:
        raise RpcError(Code.INVALID_REQUEST, "`id` must be a string or an integer.")
    call = Call(request_id, method, params or {}, revision)
    if revision == MODERN:
        _check_envelope(call, _meta(message), headers)
    return call


def _check_envelope(call: Call, meta: Mapping[str, Any], headers: Mapping[str, str] | None) -> None:
    version = meta.get(f"{META}protocolVersion")
    if not isinstance(version, str) or not isinstance(meta.get(f"{META}clientCapabilities"), dict):
        raise RpcError(
            Code.INVALID_PARAMS, f"params._meta must hold {META}protocolVersion and {META}clientCapabilities."
        )
    if headers is not None:
        _check_headers(call, version, headers)
    if version != MODERN:
        raise RpcError(
            Code.UNSUPPORTED_VERSION,
            f"Only {MODERN} is served this way; the earlier revisions begin with `initialize`.",
            {"supported": list(SUPPORTED), "requested": version[:64]},
        )


def _check_headers(call: Call, version: str, headers: Mapping[str, str]) -> None:
    """Proxies route by these, so they must say what the body says."""
    _check_header("MCP-Protocol-Version", headers.get("mcp-protocol-version"), version)
    _check_header("Mcp-Method", headers.get("mcp-method"), call.method)
    if call.method in _NAMED_BY and isinstance(name := call.params.get(_NAMED_BY[call.method]), str):
        _check_header("Mcp-Name", _decoded(headers.get("mcp-name")), name)


def _check_header(name: str, sent: str | None, in_body: str) -> None:
    if sent != in_body:
        raise RpcError(Code.HEADER_MISMATCH, f"The {name} header is missing, malformed or unlike the body.")


def _decoded(value: str | None) -> str | None:
    if value is None or not value.isascii():  # a proxy could read other bytes as another name
        return None
    if not (value.startswith("=?base64?") and value.endswith("?=")):
        return value
    try:
        return base64.b64decode(value.removeprefix("=?base64?").removesuffix("?="), validate=True).decode()
    except ValueError:
        return None


def _meta(message: Any) -> Mapping[str, Any]:
    params = message.get("params") if isinstance(message, dict) else None
    meta = params.get("_meta") if isinstance(params, dict) else None
    return meta if isinstance(meta, dict) else {}
