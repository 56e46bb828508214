"""Logs and error reports. They are kept as the module would give them: in entries, with secrets masked."""

import re
from itertools import groupby

from server.demo.rest.errors import MagentoError, NotFound
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop

LOGS = "Storehand_Companion::logs"

_REPORT_ID = "5f1c" * 16
_TRACE = "\n".join(
    f"#{depth} vendor/example/gift-wrap/Model/Paper.php({40 + depth}): wrap()" for depth in range(8)
)
_FAILURE = "Exception: No gift wrap could be priced for the cart of shopper@example.com"


def add_to(shop: Shop) -> None:
    stamp = f"[{shop.now.replace(' ', 'T')}.000000+00:00]"
    entries = {
        "exception.log": [f"{stamp} main.CRITICAL: {_FAILURE}\nStack trace:\n{_TRACE}"],
        "system.log": [
            f"{stamp} main.INFO: Cache file with merged layout was rebuilt [] []",
            f"{stamp} main.ERROR: The carrier refused the request: api_key=[secret] [] []",
        ],
        "cron.log": [f"{stamp} main.INFO: Cron Job consumers_runner is successfully finished. [] []"],
    }
    shop.companion["logs"] = {name: {"entries": each, "at": shop.now} for name, each in entries.items()}
    shop.companion["error_reports"] = {
        _REPORT_ID: {"modified_at": shop.now, "text": f"{_FAILURE}\n{_TRACE}", "url": "/checkout/cart/"}
    }


@route("GET", "storehand/logs", LOGS)
def list_logs(call: Call) -> Row:
    logs, reports = call.shop.companion["logs"], call.shop.companion["error_reports"]
    return {
        "logs": [_file(name, "\n".join(log["entries"]), log["at"]) for name, log in logs.items()],
        "log_count": len(logs),
        "reports": [_file(name, each["text"], each["modified_at"]) for name, each in reports.items()],
    }


@route("POST", "storehand/logs/tail", LOGS)
def tail(call: Call) -> Row:
    limit, frames = _within(call, "limit", 50, 1, 500), _within(call, "frames", 5, 0, 50)
    log = call.shop.companion["logs"].get(call.arg("name", str))
    if log is None:
        raise NotFound("There is no such log.")
    entries = (_trimmed(each, frames) for each in reversed(log["entries"]))
    found = [each for each in entries if call.optional("contains", str, "").lower() in each.lower()]
    return {"entries": found[:limit], "more_entries": len(found) > limit, "whole_file": True}


@route("POST", "storehand/logs/report", LOGS)
def report(call: Call) -> Row:
    report_id, frames = call.arg("id", str), _within(call, "frames", 15, 0, 50)
    found: Row | None = call.shop.companion["error_reports"].get(report_id)
    if found is None:
        raise NotFound("There is no such error report.")
    return found | {"id": report_id, "text": _trimmed(found["text"], frames)}


def _file(name: str, text: str, modified_at: str) -> Row:
    return {"name": name, "bytes": len(text.encode()), "modified_at": modified_at}


def _within(call: Call, name: str, default: int, least: int, most: int) -> int:
    value: int = call.optional(name, int, default)
    if not least <= value <= most:
        raise MagentoError('"%1" must be from %2 to %3.', name, least, most)
    return value


def _trimmed(entry: str, frames: int) -> str:
    kept = []
    for is_trace, run in groupby(entry.split("\n"), lambda line: bool(re.match(r"#\d+ ", line))):
        lines = list(run)
        more = len(lines) - frames if is_trace else 0
        kept += [*lines[:frames], f"… {more} more frames"] if more > 0 else lines
    return "\n".join(kept)
