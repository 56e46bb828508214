"""The request and response types: all that an application needs to know about this server."""

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Self
from urllib.parse import parse_qsl

import orjson

MAX_BODY_BYTES = 1024 * 1024
MAX_JSON_DEPTH = 64
MAX_FORM_FIELDS = 1000

Headers = Iterable[tuple[str, str]]


class Refusal(Exception):
    """A request that cannot be served. Uncaught, it is answered in plain text and the connection closes."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status
        self.reason = reason


class BadJson(Refusal):
    def __init__(self, reason: str) -> None:
        super().__init__(400, reason)


@dataclass(slots=True, kw_only=True)
class Request:
    """A request's head. The body is read on demand, so a handler can check a token before it accepts one."""

    method: str
    path: str  # still percent-encoded
    query_string: str
    headers: Mapping[str, str]  # names in lower case; a repeated header's values are joined
    client_address: str  # the peer, or whom a trusted proxy names
    listener: str  # the name of the socket that it arrived on
    read_body: Callable[[int], Awaitable[bytes]]

    async def body(self, limit: int = MAX_BODY_BYTES) -> bytes:
        """The whole body, the same on every call; a `Refusal` if it is too large, too slow or cut short."""
        return await self.read_body(limit)

    async def json(self, limit: int = MAX_BODY_BYTES) -> Any:
        return parse_json(await self.body(limit))

    async def form(self) -> list[tuple[str, str]]:
        return _fields((await self.body()).decode(errors="replace"))

    @property
    def query(self) -> list[tuple[str, str]]:
        return _fields(self.query_string)

    def cookie(self, name: str) -> str | None:
        # http.cookies gives up at the first cookie that it dislikes, and a shop's domain sets many.
        pairs = (pair.strip().partition("=") for pair in self.headers.get("cookie", "").split(";"))
        return next((value for key, _, value in pairs if key == name), None)


@dataclass(slots=True)
class Response:
    """A whole answer. The server adds the framing headers, and drops the body for HEAD."""

    status: int = 200
    body: bytes = b""
    headers: list[tuple[str, str]] = field(default_factory=list)

    @classmethod
    def json(cls, value: Any, status: int = 200, headers: Headers = ()) -> Self:
        return cls(status, orjson.dumps(value), [("Content-Type", "application/json"), *headers])

    @classmethod
    def text(cls, text: str, status: int = 200, headers: Headers = ()) -> Self:
        return cls(status, text.encode(), [("Content-Type", "text/plain; charset=utf-8"), *headers])

    @classmethod
    def html(cls, page: str, status: int = 200, headers: Headers = ()) -> Self:
        return cls(status, page.encode(), [("Content-Type", "text/html; charset=utf-8"), *headers])

    @classmethod
    def see_other(cls, location: str, headers: Headers = ()) -> Self:
        return cls(303, b"", [("Location", location), *headers])


Handler = Callable[[Request], Awaitable[Response]]


def parse_json(text: bytes) -> Any:
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise BadJson(f"The body is not valid JSON: {error.msg}.") from None
    # Few brackets cannot nest deeply, which spares nearly every request the walk.
    if text.count(b"[") + text.count(b"{") > MAX_JSON_DEPTH and _nests_too_deeply(value):
        raise BadJson(f"The JSON is nested more than {MAX_JSON_DEPTH} levels deep.")
    return value


def _nests_too_deeply(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_JSON_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)


def _fields(encoded: str) -> list[tuple[str, str]]:
    try:
        fields = parse_qsl(encoded, keep_blank_values=True, max_num_fields=MAX_FORM_FIELDS)
    except ValueError:
        raise Refusal(400, f"A form or query may have at most {MAX_FORM_FIELDS} fields.") from None
    # PostgreSQL cannot store NUL, and no field of ours has a use for it.
    if any("\0" in name or "\0" in value for name, value in fields):
        raise Refusal(400, "A form or query may not contain a NUL character.")
    return fields
