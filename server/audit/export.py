"""The audit log as a file. An answer is held in memory whole, so a long log comes in parts."""

import csv
import io
from collections.abc import Callable, Iterable
from typing import NamedTuple

import asyncpg
import orjson

from server.audit import reading
from server.audit.reading import Filter, Position
from server.db.connection import Connection
from server.files import formulas

MOST_ENTRIES = 50_000
MOST_MEGABYTES = 16
_AT_A_TIME = 1000
_COLUMNS = ("id", "at", "event", "admin", "client", "connection_id", "address", "detail")


class Format(NamedTuple):
    media_type: str
    heading: bytes
    line: Callable[[asyncpg.Record], bytes]


class Part(NamedTuple):
    content: bytes
    entries: int
    first: Position | None
    rest: Position | None  # where the next part begins


async def part_of(db: Connection, wanted: Filter, form: Format, start: Position | None = None) -> Part:
    content, count, first = io.BytesIO(), 0, None
    content.write(form.heading)
    while True:
        found = await reading.entries(db, wanted, _AT_A_TIME + 1, start=start)
        for entry in found[:_AT_A_TIME]:
            line = form.line(entry)
            if count == MOST_ENTRIES or (count and content.tell() + len(line) > MOST_MEGABYTES * 2**20):
                return Part(content.getvalue(), count, first, Position.of(entry))
            content.write(line)
            count, first = count + 1, first or Position.of(entry)
        if len(found) <= _AT_A_TIME:
            return Part(content.getvalue(), count, first, None)
        start = Position.of(found[-1])


def _cells(texts: Iterable[str]) -> str:
    out = io.StringIO()
    csv.writer(out, quoting=csv.QUOTE_ALL).writerow(map(formulas.guarded, texts))
    return out.getvalue()


def _csv_line(entry: asyncpg.Record) -> bytes:
    texts = {"at": entry["at"].isoformat(), "detail": orjson.dumps(entry["detail"]).decode()}
    return _cells(texts.get(name) or str(entry[name] or "") for name in _COLUMNS).encode()


def _json_line(entry: asyncpg.Record) -> bytes:
    return orjson.dumps(dict(entry), default=str, option=orjson.OPT_APPEND_NEWLINE)


FORMATS = {
    # Without the byte order mark, Excel takes it for a legacy encoding.
    "csv": Format("text/csv; charset=utf-8", _cells(_COLUMNS).encode("utf-8-sig"), _csv_line),
    "jsonl": Format("application/x-ndjson", b"", _json_line),
}
