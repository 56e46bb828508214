from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pytest

from server.errors import ToolError
from server.reports.periods import Period, named

CHICAGO = ZoneInfo("America/Chicago")


def period(first, last):
    return Period(date.fromisoformat(first), date.fromisoformat(last), CHICAGO)


@pytest.mark.parametrize(
    ("name", "days"),
    [
        ("yesterday", "2026-05-30"),
        ("Last Week", "2026-05-18 to 2026-05-24"),
        ("this_week", "2026-05-25 to 2026-05-31"),
        ("last_month", "2026-04-01 to 2026-04-30"),
        ("this_quarter", "2026-04-01 to 2026-06-30"),
        ("last_quarter", "2026-01-01 to 2026-03-31"),
        ("qtd", "2026-04-01 to 2026-05-31"),
        ("last_year", "2025-01-01 to 2025-12-31"),
        ("last_7_days", "2026-05-25 to 2026-05-31"),
        ("last_2_weeks", "2026-05-18 to 2026-05-31"),
        ("last_3_months", "2026-03-01 to 2026-05-31"),
        ("last_9999_years", "1970-01-02 to 2026-05-31"),
    ],
)
def test_names(name, days):
    assert str(named(name, date(2026, 5, 31), CHICAGO)) == days


@pytest.mark.parametrize(
    ("first", "last", "comparison", "earlier"),
    [
        ("2026-02-01", "2026-02-28", "previous_period", "2026-01-01 to 2026-01-31"),
        ("2026-01-01", "2026-03-31", "previous_period", "2025-10-01 to 2025-12-31"),
        ("2026-03-01", "2026-03-10", "previous_period", "2026-02-19 to 2026-02-28"),
        ("2025-02-01", "2025-02-28", "previous_year", "2024-02-01 to 2024-02-29"),
        ("2024-02-29", "2024-03-05", "previous_year", "2023-02-28 to 2023-03-05"),
    ],
)
def test_comparisons(first, last, comparison, earlier):
    assert str(period(first, last).earlier(comparison)) == earlier


def test_days_follow_the_clocks_changes():
    days = period("2026-01-01", "2026-12-31").buckets("day")
    odd = {str(day): (day.end - day.start) / timedelta(hours=1) for day in days}
    assert {day: hours for day, hours in odd.items() if hours != 24} == {"2026-03-08": 23, "2026-11-01": 25}


def test_buckets_are_the_calendars_and_bounded():
    quarters = period("2025-12-30", "2026-04-02").buckets("quarter")
    assert [(each.label("quarter"), each.days) for each in quarters] == [
        ("2025-Q4", 2),
        ("2026-Q1", 90),
        ("2026-Q2", 2),
    ]
    with pytest.raises(ToolError, match="Choose a longer interval"):
        period("1971-01-01", "2026-01-01").buckets("day")
    with pytest.raises(ToolError, match="last_<n>_days"):
        named("last_0_days", date(2026, 1, 1), CHICAGO)
