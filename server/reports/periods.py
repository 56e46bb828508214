"""Periods in the store's calendar: by name, the one to compare with, and the buckets in one."""

import calendar
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import islice
from typing import Literal
from zoneinfo import ZoneInfo

from server.errors import ToolError

Interval = Literal["day", "week", "month", "quarter", "year"]
Comparison = Literal["previous_period", "previous_year"]

ALL_TIME = "all_time"
MOST_BUCKETS = 4_000

_DAY = timedelta(days=1)
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_TO_DATE: dict[str, Interval] = {"wtd": "week", "mtd": "month", "qtd": "quarter", "ytd": "year"}
_CALENDAR = re.compile(r"(this|last)_(week|month|quarter|year)")
_ROLLING = re.compile(r"last_([1-9][0-9]{0,3})_(day|week|month|year)s?")
_EARLIEST = date(1970, 1, 2)
_NAMES = (
    "today, yesterday, this_ or last_week, _month, _quarter or _year, wtd, mtd, qtd, ytd, "
    f"last_<n>_days, _weeks, _months or _years, or {ALL_TIME}"
)


@dataclass(frozen=True)
class Period:
    """Whole days of one time zone, both ends included."""

    first: date
    last: date
    zone: ZoneInfo

    @property
    def start(self) -> datetime:
        return datetime.combine(self.first, time(), self.zone).astimezone(UTC)

    @property
    def end(self) -> datetime:
        """The first moment after it."""
        return datetime.combine(self.last + _DAY, time(), self.zone).astimezone(UTC)

    @property
    def days(self) -> int:
        return (self.last - self.first).days + 1

    def __str__(self) -> str:
        return str(self.first) if self.days == 1 else f"{self.first} to {self.last}"

    def earlier(self, comparison: Comparison) -> "Period":
        after = self.last + _DAY
        if comparison == "previous_year":
            # By way of the day after, a month's end stays one.
            last = _months_on(after, -12) - _DAY if after.day == 1 else _months_on(self.last, -12)
            return Period(_months_on(self.first, -12), last, self.zone)
        if self.first.day == after.day == 1:
            months = (after.year - self.first.year) * 12 + after.month - self.first.month
            return Period(_months_on(self.first, -months), self.first - _DAY, self.zone)
        return Period(self.first - self.days * _DAY, self.first - _DAY, self.zone)

    def buckets(self, interval: Interval, most: int = MOST_BUCKETS) -> list["Period"]:
        """Calendar days, weeks and so on. The first and the last are cut to the period."""
        buckets = list(islice(self._buckets(interval), most + 1))
        if len(buckets) > most:
            raise ToolError(f"{self} has more than {most:,} {interval}s. Choose a longer interval.")
        return buckets

    def _buckets(self, interval: Interval) -> Iterator["Period"]:
        first = self.first
        while first <= self.last:
            following = _on(start_of(first, interval), interval, 1)
            yield Period(first, min(following - _DAY, self.last), self.zone)
            first = following

    def label(self, interval: Interval) -> str:
        """As a bucket. A week goes by its first day in the period."""
        year, month = self.first.year, self.first.month
        labels = {"month": f"{year}-{month:02}", "quarter": f"{year}-Q{(month + 2) // 3}", "year": str(year)}
        return labels.get(interval, str(self.first))

    def is_whole(self, interval: Interval) -> bool:
        return all(day == start_of(day, interval) for day in (self.first, self.last + _DAY))

    def natural_interval(self) -> Interval:
        return "day" if self.days <= 92 else "week" if self.days <= 183 else "month"


def key_of(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


def named(name: str, today: date, zone: ZoneInfo) -> Period:
    key = key_of(name)
    if key in ("today", "yesterday"):
        day = today - _DAY * (key == "yesterday")
        return Period(day, day, zone)
    if key in _TO_DATE:
        return Period(start_of(today, _TO_DATE[key]), today, zone)
    if found := _CALENDAR.fullmatch(key):
        first = _on(start_of(today, found[2]), found[2], -1 if found[1] == "last" else 0)
        return Period(first, _on(first, found[2], 1) - _DAY, zone)
    if found := _ROLLING.fullmatch(key):
        count, unit = int(found[1]), found[2]
        if count * _MONTHS.get(unit, 0) < (today.year - _EARLIEST.year) * 12:
            return Period(max(_on(today, unit, -count) + _DAY, _EARLIEST), today, zone)
        return Period(_EARLIEST, today, zone)
    raise ToolError(f"There is no period {name!r}. Give {_NAMES}; or date_from and date_to.")


def start_of(day: date, interval: str) -> date:
    """Weeks begin on Monday."""
    if interval in _MONTHS:
        return date(day.year, day.month - (day.month - 1) % _MONTHS[interval], 1)
    return day - _DAY * day.weekday() if interval == "week" else day


def _on(day: date, interval: str, count: int) -> date:
    if interval in _MONTHS:
        return _months_on(day, count * _MONTHS[interval])
    return day + _DAY * count * (7 if interval == "week" else 1)


def _months_on(day: date, months: int) -> date:
    """From the 31st, that is the end of a shorter month."""
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
