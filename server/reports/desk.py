"""What a report works at: one snapshot of the mirror, a deadline, and what must be said of its coverage."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractContextManager, asynccontextmanager
from datetime import date, datetime, timedelta
from functools import wraps
from time import monotonic
from typing import Any, TypeVar, Unpack

import anyio
import asyncpg

from server.access.roles import REPORTS
from server.audit import calls as audited
from server.db.connection import Connection
from server.errors import ToolError
from server.files.exports import Table
from server.files.searches import save_table
from server.magento import names
from server.magento.model import View
from server.magento.reader import StoreReader
from server.mirror import state
from server.mirror.state import State
from server.reports import periods
from server.reports.periods import Interval, Period
from server.reports.shapes import MOST_SAVED_ROWS, Dates, PeriodArgs, Report, ReportArgs
from server.session import Session
from server.tools.kit.results import shown
from server.tools.kit.tool import Toolset, Traits

A = TypeVar("A", bound=ReportArgs)
R = TypeVar("R", bound=Report[Any])

DEADLINE_SECONDS = 30.0

_STALE_AFTER = timedelta(minutes=3)
_STORE_SECONDS = 10
_SECOND = timedelta(seconds=1)
# A plan for any period is wrong for most.
_SETTINGS = """SET LOCAL statement_timeout = {}; SET LOCAL work_mem = '64MB';
               SET LOCAL plan_cache_mode = force_custom_plan"""


class Desk:
    def __init__(
        self, session: Session, db: Connection, store: StoreReader, view: View | None, mirror: State
    ) -> None:
        self.session, self.store, self.view, self.mirror = session, store, view, mirror
        self.view_id = view.id if view else None
        self.zone = store.model.zone(view)
        self.today = mirror.now.astimezone(self.zone).date()
        self.notes: list[str] = []
        self.complete = True
        self.dates: Dates | None = None
        self._db = db
        self._deadline = monotonic() + DEADLINE_SECONDS

    async def fetch(self, query: str, *values: object) -> list[asyncpg.Record]:
        try:
            return await self._db.fetch(query, *values, timeout=max(self._deadline - monotonic(), 0.001))
        except (TimeoutError, asyncpg.QueryCanceledError):
            raise ToolError(
                f"This report takes more than {DEADLINE_SECONDS:g} s. Ask for a shorter period, one store "
                "view or fewer dimensions."
            ) from None

    async def period(self, args: PeriodArgs, default: str = "last_30_days") -> Period:
        """The one that the report is about."""
        period = await self._asked_for(args, default)
        if period.first > period.last:
            raise ToolError(f"The period ends ({period.last}) before it begins ({period.first}).")
        self.dates = Dates.of(period)
        return self.covering(period)

    def covering(self, period: Period) -> Period:
        """Says how much of it is missing, and refuses if all is."""
        mirror = self.mirror
        if period.first > self.today:
            raise ToolError(f"{period} has not begun: today is {self.today} in {self.zone.key}.")
        if self._is_before_the_copy(period):
            raise ToolError(f"There are no figures for {period} yet. {self._backfill()}")
        if self._covered_from and period.start < self._covered_from:
            self.lacks(f"Orders before {self.local(self._covered_from)} are missing. {self._backfill()}")
        if self._is_stale and mirror.followed_to < period.end:
            why = mirror.trouble or "The daemon is not running, or is catching up."
            if mirror.followed_to <= period.start:
                raise ToolError(f"There are no figures after {self.local(mirror.followed_to)}. {why}")
            self.lacks(f"Orders after {self.local(mirror.followed_to)} are missing. {why}")
        return period

    def reaches(self, period: Period) -> bool:
        is_after_the_copy = self._is_stale and self.mirror.followed_to <= period.start
        return not (self._is_before_the_copy(period) or is_after_the_copy)

    def note_short_ends(self, period: Period, interval: Interval) -> None:
        """A month of five days would look like a slump."""
        buckets = [each for each in period.buckets(interval) if each.first <= self.today]
        for bucket in (buckets[0], buckets[-1]) if interval != "day" else ():
            so_far = Period(bucket.first, min(bucket.last, self.today), self.zone)
            if not so_far.is_whole(interval):
                self.note(f"The {interval} {bucket.label(interval)} is only {so_far}.")

    def note_limit(self, most: int, rows: int) -> None:
        """`rows` is how many there are, in the currency that has the most."""
        if rows > most >= MOST_SAVED_ROWS:
            self.lacks(f"The file has only the first {most:,} of {rows:,} rows. Ask for a shorter period.")
        elif rows > most:
            self.note(f"These are the first {most:,} of {rows:,} rows. save_as_csv gives more.")

    def needs_history(self, consequence: str) -> None:
        if not self.mirror.backfilled:
            self.lacks(f"{consequence} {self._backfill()}")

    async def needs_products(self) -> None:
        [(unread,)] = await self.fetch("SELECT count(*) FROM mirror_products WHERE read_at IS NULL")
        if unread:
            self.lacks(f"The categories, attributes and stock of {unread:,} products have not been read yet.")

    def needs_categories(self) -> None:
        if refusal := self.store.model.refused.get("categories"):
            self.lacks(f"Categories are not known. {refusal}")

    def asking_the_store(self) -> AbstractContextManager[object]:
        """For what adds to a report but is not worth a wait."""
        return anyio.move_on_after(_STORE_SECONDS)

    def lacks(self, what: str) -> None:
        self.complete = False
        self.note(what)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def local(self, moment: datetime) -> str:
        return moment.astimezone(self.zone).isoformat(timespec="seconds")

    def _is_before_the_copy(self, period: Period) -> bool:
        return self._covered_from is not None and period.end <= self._covered_from

    @property
    def _is_stale(self) -> bool:
        return self.mirror.now - self.mirror.followed_to > _STALE_AFTER

    @property
    def _covered_from(self) -> datetime | None:
        """Other orders may share the second of the oldest one read."""
        return None if self.mirror.backfilled else (self.mirror.sweep_at or self.mirror.now) + _SECOND

    def _backfill(self) -> str:
        going = f"It has stopped: {self.mirror.trouble}" if self.mirror.trouble else "Try again later."
        return f"Storehand is copying the store's orders, newest first ({self.mirror.progress}). {going}"

    async def _asked_for(self, args: PeriodArgs, default: str) -> Period:
        if args.date_from:
            return Period(args.date_from, args.date_to or max(self.today, args.date_from), self.zone)
        name = args.period or default
        if periods.key_of(name) != periods.ALL_TIME:
            return periods.named(name, self.today, self.zone)
        self.needs_history("Older orders are missing.")
        [(oldest,)] = await self.fetch("SELECT min(created_at) FROM mirror_orders")
        first: date = min(oldest.astimezone(self.zone).date(), self.today) if oldest else self.today
        return Period(first, self.today, self.zone)


@asynccontextmanager
async def desk_for(session: Session, view_name: str | None = None) -> AsyncIterator[Desk]:
    store, db = await session.store(), await session.db()
    view = await names.view(store, view_name)
    session.take_slot()  # so that slow reports cannot hold every worker
    async with db.transaction(isolation="repeatable_read", readonly=True):
        await db.execute(_SETTINGS.format(int(DEADLINE_SECONDS * 1000)))
        mirror = await state.current(db, session.runtime)
        if mirror is None or not (mirror.backfilled or mirror.sweep_at):
            why = mirror and mirror.trouble
            raise ToolError(
                "There are no figures yet: reports come from a copy of the store's orders, which the running "
                f"daemon makes. {f'It cannot begin: {why}' if why else 'Try again in a minute.'}"
            )
        yield Desk(session, db, store, view, mirror)


def report(
    tools: Toolset, title: str, **traits: Unpack[Traits]
) -> Callable[[Callable[[Desk, A], Awaitable[R]]], Callable[[Session, A], Awaitable[R]]]:
    """Makes a tool of a function that works at a desk."""

    def add(function: Callable[[Desk, A], Awaitable[R]]) -> Callable[[Session, A], Awaitable[R]]:
        @wraps(function)
        async def serve(session: Session, args: A) -> R:
            async with desk_for(session, args.store) as desk:
                result = await function(desk, args)
            result.as_of, result.period = desk.local(desk.mirror.followed_to), desk.dates
            result.complete, result.notes = desk.complete, desk.notes or None
            return await saved(session, function.__name__, result) if args.save_as_csv else result

        own: Traits = {"from_mirror": True, **traits}
        return tools.service(title, right=REPORTS, **own)(serve)

    return add


async def saved(session: Session, tool: str, result: R) -> R:
    """The rows go to a file instead, as the caller would have seen them."""
    table = Table()
    for item, visible in zip(result.items, shown(result, session.mask())["items"], strict=True):
        table.add(item, visible)
    if table:
        if session.runtime.abilities[tool].shows_people:  # the answer will no longer say who was in it
            await audited.read(session, session.runtime.abilities[tool], result)
        part = "" if result.complete else "-incomplete"
        result.file = await save_table(session, session.runtime.abilities[tool], table, part)
        result.items, result.chart = [], None
    return result
