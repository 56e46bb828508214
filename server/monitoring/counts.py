"""What is counted as it happens. Every label's values are declared beforehand, so callers cannot add any."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import product
from math import inf
from typing import Literal, get_args

from oauth.metadata import RESOURCE_METADATA_PATH, SERVER_METADATA_PATH
from server.magento.errors import BadCredentials, NoAnswer, StoreError, Unreachable
from workers import BOARD
from workers.messages import Request

CallOutcome = Literal["ok", "refused", "over_limit", "busy", "failed"]

OTHER = "other"
BUCKETS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, inf)
PROBES = ("/healthz", "/readyz", "/metrics")

_OAUTH = ("/authorize", "/token", "/revoke", "/register", RESOURCE_METADATA_PATH, SERVER_METADATA_PATH)
_ENDPOINTS = ("mcp", "oauth", "console", "probe", OTHER)
_CLASSES = ("2xx", "3xx", "4xx", "5xx")
_TELLING = (401, 403, 429, 503)  # each has a cause of its own, so they are counted apart from their class
_STORE_OUTCOMES = ("ok", "refused", "keys_rejected", "unreachable", "no_answer")

_STATUS_LABELS = {
    status: str(status) if status in _TELLING else f"{status // 100}xx" for status in range(200, 600)
}
_BOUNDS = tuple(map(str, BUCKETS))
_add = BOARD.tally.add


def declare(tools: Iterable[str]) -> None:
    """In the master, at each load."""
    timed = [*(("http", each) for each in _ENDPOINTS), ("store", "")]
    BOARD.tally.declare(
        [
            *product(["http_requests"], _ENDPOINTS, [*_CLASSES, *map(str, _TELLING)]),
            *product(["store_requests"], _STORE_OUTCOMES),
            *((*series, part) for series in timed for part in (*_BOUNDS, "sum")),
        ]
    )
    for tool in (OTHER, *tools):
        BOARD.tally.declare([*product(["tool_calls"], [tool], get_args(CallOutcome)), ("tool_seconds", tool)])


def http_request(request: Request, status: int, seconds: float) -> None:
    endpoint = _endpoint(request)
    _add(("http_requests", endpoint, _STATUS_LABELS.get(status, "5xx")))
    _time("http", endpoint, seconds)


def tool_call(name: str, outcome: CallOutcome, seconds: float) -> None:
    if not _add(("tool_calls", name, outcome)):
        name = OTHER
        _add(("tool_calls", name, outcome))
    _add(("tool_seconds", name), seconds)


def store_request(error: StoreError | None, seconds: float) -> None:
    _add(("store_requests", _store_outcome(error)))
    _time("store", "", seconds)


def _time(name: str, label: str, seconds: float) -> None:
    _add((name, label, _BOUNDS[bisect_left(BUCKETS, seconds)]))
    _add((name, label, "sum"), seconds)


def _endpoint(request: Request) -> str:
    if request.listener == "console":
        return "probe" if request.path in PROBES else "console"
    if request.path in ("/mcp", "/mcp/"):
        return "mcp"
    return "oauth" if request.path.startswith(_OAUTH) else OTHER


def _store_outcome(error: StoreError | None) -> str:
    match error:
        case None:
            return "ok"
        case BadCredentials():
            return "keys_rejected"
        case Unreachable():
            return "unreachable"
        case NoAnswer():
            return "no_answer"
    return "refused"
