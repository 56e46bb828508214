"""Ways for a test to make the store, or a proxy in front of it, misbehave."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, Literal

import orjson

from workers.messages import Response


@dataclass(frozen=True, slots=True, kw_only=True)
class SeenRequest:
    method: str
    path: str  # as sent
    query_string: str
    query: Mapping[str, str]  # decoded
    headers: Mapping[str, str]
    body: bytes

    def json(self) -> Any:
        return orjson.loads(self.body)


@dataclass(frozen=True, slots=True, kw_only=True)
class Fault:
    """First the wait, if any. Then the request is served as usual, unless `answer` or `drop` is set."""

    delay: float = 0
    hang: bool = False  # until `DemoStore.release`
    answer: Response | None = None
    drop: bool = False
    # Whether the store still does the work whose answer is lost. "later" waits for `commit_after`
    # seconds or, without them, for `DemoStore.commit_late`.
    commit: Literal["never", "first", "later"] = "never"
    commit_after: float | None = None


@dataclass(slots=True)
class FaultRule:
    fault: Fault
    applies: Callable[[SeenRequest], object]
    times: int | None


def proxy_page(status: int) -> Response:
    """What a web server answers when PHP is down (502) or too slow (504)."""
    title = f"{status} {HTTPStatus(status).phrase}"
    page = f"<html><head><title>{title}</title></head><body><h1>{title}</h1><hr>nginx</body></html>"
    return Response.html(page, status)
