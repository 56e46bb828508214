"""Magento's logs and error reports. The companion bounds them and masks secrets; people are masked here."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import Field, PrivateAttr

from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import ops
from server.privacy import PSEUDONYM, Mask, ShopperText
from server.session import Session
from server.tools.kit.args import Args, Text
from server.tools.kit.results import Result, local_time, shown
from server.tools.kit.tool import Toolset
from server.tools.ops.mentions import Mentions, mentions, with_plain_addresses

tools = Toolset("ops")

_MOST_ENTRIES = 500
_HEADING = re.compile(
    r"\[(\d{4}-\d\d-\d\d[T ][\d:.]{8,15}(?:[+-]\d\d:\d\d)?)\] (?:[\w-]{1,40}\.([A-Z]{4,9}): )?"
)
_LOGGED_REPORT = re.compile(r"(?:webapi|graph-ql)-[0-9a-f]{13}")
_REPORT_FILE = re.compile(r"[0-9a-f]{64}|(?:api/)?[0-9]{1,20}")
_EXCEPTIONS = "exception.log"

Frames = Annotated[int, Field(ge=0, le=50, description="How much of each stack trace to show.")]


class LogQuestion(Args):
    file: Text
    """A name from list_logs, such as `exception.log`."""
    contains: Text | None = None
    """Only entries with this text, in any case."""
    entries: Annotated[int, Field(ge=1, le=_MOST_ENTRIES)] = 50
    trace_frames: Frames = 5


class ReportQuestion(Args):
    report_id: Text
    """From the error page, an API's error message, or list_logs."""
    trace_frames: Frames = 15


class LogFile(Result):
    name: str
    bytes: int
    modified_at: str | None


class ReportFile(Result):
    report_id: str
    at: str | None


class Logs(Result):
    items: list[LogFile]
    total_count: int
    latest_error_reports: list[ReportFile]


class Entry(Result):
    at: str | None
    level: str | None
    text: ShopperText


class Tail(Result):
    file: str
    entries: list[Entry]
    """Newest first."""
    more_entries: bool
    """Older ones match too."""
    note: str | None = None

    _people: Mentions = PrivateAttr()

    def mentioned(self) -> Sequence[Result]:
        return [self._people]

    def shorten(self, share: float) -> bool:
        if len(self.entries) <= 1:
            return False
        del self.entries[max(1, int(len(self.entries) * share)) :]
        self.more_entries = True
        return True


class ErrorReport(Result):
    report_id: str
    at: str | None
    url: ShopperText | None = None
    text: ShopperText

    def mentioned(self) -> Sequence[Result]:
        return [mentions([self.text, self.url or ""])]


@tools.read("List the log files", right=ops.LOGS_RIGHT, routes=[ops.LOGS])
async def list_logs(store: StoreReader, args: Args) -> Logs:
    """List Magento's log files, last written first, and the ids of the latest error reports."""
    listed, zone = await store.get(ops.LOGS()), store.model.zone()
    return Logs(
        items=[
            LogFile(**each | {"modified_at": local_time(each["modified_at"], zone)})
            for each in listed["logs"]
        ],
        total_count=listed["log_count"],
        latest_error_reports=[
            ReportFile(report_id=each["name"], at=local_time(each["modified_at"], zone))
            for each in listed["reports"]
        ],
    )


@tools.service("Read a log", right=ops.LOGS_RIGHT, routes=[ops.LOGS, ops.LOG_TAIL], shows_people=True)
async def read_log(session: Session, args: LogQuestion) -> Tail:
    """Read or search the latest entries of one of Magento's logs, for errors and exceptions. Only a file's
    last megabyte is read, and passwords, keys and card numbers are masked."""
    mask = session.mask() if args.contains else None
    limit = _MOST_ENTRIES if mask else args.entries
    with session.reading():
        store = await session.store()
        answer = await _tail(store, args.file, limit, args.trace_frames, args.contains)
        if answer is None:
            names = [each["name"] for each in (await store.get(ops.LOGS()))["logs"]]
            raise ToolError(f"No log {args.file!r}. {suggest(args.file, names)}")
    tail = Tail(
        file=args.file,
        entries=[_entry(each, store.model.zone()) for each in answer["entries"]],
        more_entries=answer["more_entries"],
        note=None if answer["whole_file"] else "The file is long, so only its end was looked at.",
    )
    tail._people = mentions(each.text for each in tail.entries)
    if mask and args.contains:
        visible = _visibly_containing(args.contains, tail, answer["entries"], mask)
        tail.entries = visible[: args.entries]
        tail.more_entries = len(visible) > args.entries or (bool(visible) and tail.more_entries)
    return tail


@tools.read(
    "Read an error report", right=ops.LOGS_RIGHT, routes=[ops.ERROR_REPORT, ops.LOG_TAIL], shows_people=True
)
async def read_error_report(store: StoreReader, args: ReportQuestion) -> ErrorReport:
    """Show the exception behind an error page's "error log record number", or an API's "Report ID"."""
    report_id, zone = args.report_id, store.model.zone()
    if _LOGGED_REPORT.fullmatch(report_id):
        logged = await _tail(store, _EXCEPTIONS, 1, args.trace_frames, f"Report ID: {report_id}")
        if not logged or not logged["entries"]:
            raise ToolError(f"{report_id} is not in the end of {_EXCEPTIONS}. Try read_log on an older log.")
        entry = _entry(logged["entries"][0], zone)
        return ErrorReport(report_id=report_id, at=entry.at, text=entry.text)
    if not _REPORT_FILE.fullmatch(report_id):
        raise ToolError("A report's id is 64 hex digits, a number, or like api/123 or webapi-65f0c1d2e3a4b.")
    report = await store.find(ops.ERROR_REPORT(body={"id": report_id, "frames": args.trace_frames}))
    if report is None:
        raise ToolError(f"No error report {report_id} on the server that answered. list_logs has the latest.")
    return ErrorReport(
        report_id=report_id,
        at=local_time(report["modified_at"], zone),
        url=report.get("url") and with_plain_addresses(report["url"]),
        text=with_plain_addresses(report["text"]),
    )


async def _tail(
    store: StoreReader, name: str, limit: int, frames: int, contains: str | None
) -> Record | None:
    body = {"name": name, "limit": limit, "frames": frames, "contains": contains or ""}
    return await store.find(ops.LOG_TAIL(body=body))


def _entry(logged: str, zone: ZoneInfo) -> Entry:
    text = with_plain_addresses(logged)
    heading = _HEADING.match(text)
    try:
        moment = datetime.fromisoformat(heading[1] if heading else "")
        at = moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(zone).isoformat(timespec="seconds")
    except (ValueError, OverflowError):
        return Entry(at=None, level=None, text=text)
    assert heading
    # Monolog ends a record with its context and its extras, even when they are empty.
    return Entry(at=at, level=heading[2], text=text[heading.end() :].removesuffix(" []").removesuffix(" []"))


def _visibly_containing(wanted: str, tail: Tail, logged: list[str], mask: Mask) -> list[Entry]:
    """A match inside what is masked would let the caller spell a name or an address out."""
    found = []
    for entry, whole, masked in zip(tail.entries, logged, shown(tail, mask)["entries"], strict=True):
        heading = _HEADING.match(whole) if entry.at else None
        visible = (heading[0] if heading else "") + PSEUDONYM.sub("\0", masked["text"]["untrusted_text"])
        if wanted.casefold() in visible.casefold():
            found.append(entry)
    return found
