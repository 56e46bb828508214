"""What all reports take and give."""

from collections import Counter
from datetime import UTC, date, datetime
from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Generic, Literal, Self, TypeVar

from pydantic import ConfigDict, Field, model_validator

from server.reports.periods import Period
from server.tools.kit.args import Args, StoreName, Text
from server.tools.kit.pages import LARGEST_PAGE, SavedSearch
from server.tools.kit.results import Money, Quantity, Result

T = TypeVar("T", bound=Result)

CENT = Decimal("0.01")
MOST_SAVED_ROWS = 10_000

_TOO_LONG = "The last rows did not fit in the answer. Ask for fewer, or use save_as_csv."

Day = Annotated[date, Field(ge=date(1971, 1, 1), le=date(2199, 12, 31))]


class ReportArgs(Args):
    store: StoreName = None
    save_as_csv: bool = False
    """All rows, to a file in the console."""


class PeriodArgs(ReportArgs):
    period: Text | None = None
    """today, yesterday, this_ or last_week/month/quarter/year, mtd, qtd, ytd, all_time,
    last_<n>_days/weeks/months/years. Default: last_30_days."""
    date_from: Day | None = None
    date_to: Day | None = None
    """Included."""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.period and (self.date_from or self.date_to):
            raise ValueError("Give either period or dates")
        if self.date_to and not self.date_from:
            raise ValueError("date_to needs date_from")
        return self


class RankingArgs(PeriodArgs):
    limit: Annotated[int, Field(ge=1, le=LARGEST_PAGE)] = 20

    @property
    def most(self) -> int:
        return MOST_SAVED_ROWS if self.save_as_csv else self.limit


class Dates(Result):
    first_day: date
    last_day: date
    timezone: str
    utc_from: str
    utc_before: str

    @classmethod
    def of(cls, period: Period) -> Self:
        return cls(
            first_day=period.first,
            last_day=period.last,
            timezone=period.zone.key,
            utc_from=_in_utc(period.start),
            utc_before=_in_utc(period.end),
        )


class Figures(Result):
    """A row of a report: what it is about, and then its measures. docs/reports.md defines them."""

    currency: str
    period: str | None = None
    store: str | None = None
    status: str | None = None
    state: str | None = None
    country: str | None = None
    shipping_country: str | None = None
    coupon: str | None = None
    rule: str | None = None
    payment_method: str | None = None
    shipping_method: str | None = None
    customer_group: str | None = None
    segment: str | None = None
    category: str | None = None
    product: str | None = None
    variant: str | None = None
    name: str | None = None
    attribute: str | None = None

    orders: int | None = None
    buyers: int | None = None
    quantity: Quantity | None = None
    subtotal: Money | None = None
    discount: Money | None = None
    tax: Money | None = None
    shipping: Money | None = None
    ordered: Money | None = None
    invoiced: Money | None = None
    refunded: Money | None = None
    net: Money | None = None
    average_order: Money | None = None
    revenue: Money | None = None
    margin: Money | None = None
    margin_percent: Quantity | None = None
    revenue_without_cost: Money | None = None
    canceled_orders: int | None = None
    canceled_value: Money | None = None


class Chart(Result):
    """Which fields of `items` a client that shows charts draws."""

    kind: Literal["trend", "ranking"]
    title: str
    label: str
    value: str


class Report(Result, Generic[T]):
    # For each `Report[Row]`, pydantic would search the whole stack for a source that does not exist.
    model_config = ConfigDict(use_attribute_docstrings=False)
    outlined = ("items", "complete")

    items: list[T]
    period: Dates | None = None
    as_of: str = ""
    complete: bool = True
    notes: list[str] | None = None
    chart: Chart | None = None
    file: SavedSearch | None = None

    def shorten(self, share: float) -> bool:
        """Each currency keeps its first rows. The usual cut would drop a currency, and stay `complete`."""
        currencies = [getattr(item, "currency", None) for item in self.items]
        room = {currency: max(int(count * share), 1) for currency, count in Counter(currencies).items()}
        kept = []
        for item, currency in zip(self.items, currencies, strict=True):
            room[currency] -= 1
            if room[currency] >= 0:
                kept.append(item)
        if len(kept) == len(self.items):
            return False
        self.items, self.complete = kept, False
        self.notes = list(dict.fromkeys([*(self.notes or ()), _TOO_LONG]))
        return True


def per(amount: Decimal | int, count: int | Decimal) -> Decimal | None:
    return (Decimal(amount) / count).quantize(CENT, ROUND_HALF_UP) if count else None


def percent(part: Decimal | int, whole: Decimal | int) -> Decimal | None:
    return (
        (Decimal(part) * 100 / abs(Decimal(whole))).quantize(Decimal("0.1"), ROUND_HALF_UP) if whole else None
    )


def _in_utc(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
