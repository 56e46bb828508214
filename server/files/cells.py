"""Money, quantities, dates, flags and lists as people write them. What has two readings is never guessed."""

import re
import unicodedata
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import NamedTuple, Self

from server.files.options import DateOrder, DecimalMark


class Number(NamedTuple):
    """A workbook's own number, which needs no decimal mark."""

    amount: Decimal
    unit: str = ""  # the currency or percent sign that it is shown with
    digits: int = 0  # shown with zeros in front, up to this many


Cell = str | Number | date

UNCALCULATED = "=…"  # stands for a formula that was saved without its result

_SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"}
_LONGEST_VALUE = 60
_MOST_DECIMALS = 6  # what Magento keeps
_TOO_LARGE = 10**12

_NUMBER = re.compile(
    r"(?P<minus>-?) ?(?P<before>(?i:[fk]r\.)|[^\d.,+-]*?) ?(?P<sign>[-+]?)"
    r"(?P<figures>[.,]?[0-9](?:[0-9.,' ]*[0-9])?)(?:[.,]-{1,2})? ?(?P<after>[^\d.,-]*\.?)"
)
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}  # as East Asian keyboards type them
_TYPOGRAPHY = str.maketrans("\u2019\u2212\u2013", "'--") | _FULL_WIDTH
_IN_THREES = r"[1-9][0-9]{0,2}(?P<gap>[%s' ])(?:[0-9]{3}(?P=gap))*[0-9]{3}"
_IN_LAKHS = r"[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}"
_FIGURES: dict[DecimalMark, re.Pattern[str]] = {
    ".": re.compile(rf"(?P<whole>[0-9]*|{_IN_THREES % ','}|{_IN_LAKHS})(?:\.(?P<fraction>[0-9]+))?"),
    ",": re.compile(rf"(?P<whole>[0-9]*|{_IN_THREES % '.'})(?:,(?P<fraction>[0-9]+))?"),
}
_PIECES = {"", "pc", "pcs", "pieces", "units", "ea", "stk", "stück"}
_CURRENCIES = {
    "$": "USD CAD AUD NZD SGD HKD TWD MXN ARS CLP COP UYU",
    "us$": "USD",
    "c$": "CAD",
    "ca$": "CAD",
    "a$": "AUD",
    "au$": "AUD",
    "nz$": "NZD",
    "r$": "BRL",
    "€": "EUR",
    "£": "GBP",
    "¥": "JPY CNY",
    "₹": "INR",
    "₩": "KRW",
    "₺": "TRY",
    "₪": "ILS",
    "₴": "UAH",
    "₽": "RUB",
    "fr": "CHF",
    "kr": "SEK NOK DKK ISK",
    "zł": "PLN",
    "kč": "CZK",
    "ft": "HUF",
    "lei": "RON",
    "r": "ZAR",
}

# A day's first or last moment says no more than the day does.
_WHOLE_DAY = re.compile(r"[ t,]+(?:0?0:00(?::00(?:\.0+)?)?|12:00(?::00)? ?am|23:59(?::59)?)$")
_YEAR_FIRST = re.compile(r"([0-9]{4})(?:[-/.]([0-9]{1,2})[-/.]([0-9]{1,2})|([0-9]{2})([0-9]{2}))")
_YEAR_LAST = re.compile(r"([0-9]{1,2})[-/.] ?([0-9]{1,2})[-/.] ?([0-9]{4}|[0-9]{2})")
_DAY, _MONTH = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?", r"(?P<month>[^\W\d]{3,})"
_IN_WORDS = [
    re.compile(rf"(?:[^\W\d]+,? )?{first}[-/. ]+{second}[-/., ]+(?P<year>[0-9]{{4}}|[0-9]{{2}})")
    for first, second in ((_DAY, _MONTH), (_MONTH, _DAY))
]
_MONTHS = (
    "january januar janvier enero",
    "february februar février febrero",
    "march märz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august août agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
)

_YES = {"yes", "y", "true", "1", "on", "enabled", "active", "ja", "wahr", "oui", "vrai", "sí", "si"}
_NO = {"no", "n", "false", "0", "off", "disabled", "inactive", "nein", "falsch", "non", "faux"}


class BadCell(ValueError):
    """Its text completes a sentence that begins with the cell's value."""


class Ambiguous(BadCell):
    pass


@dataclass
class Notation:
    """How one sheet writes numbers and dates: as stated, or as its cells have shown so far."""

    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    currency: str | None = None  # the store's; an amount in another is refused
    _marks_seen: set[DecimalMark] = field(default_factory=set, init=False)
    _orders_seen: set[DateOrder] = field(default_factory=set, init=False)

    def settled(self) -> Self:
        """For a second look at the ambiguous cells, once all the others have been read."""
        return type(self)(
            self.decimal_mark or (min(self._marks_seen) if len(self._marks_seen) == 1 else None),
            self.date_order or (min(self._orders_seen) if len(self._orders_seen) == 1 else None),
            self.currency,
        )

    def money(self, cell: Cell) -> Decimal:
        amount, unit, _ = self._number(cell)
        if unit and not is_currency(unit, self.currency):
            raise BadCell(f"is not an amount in {self.currency or 'a currency'}")
        if amount < 0:
            raise BadCell("is below zero")
        return amount

    def quantity(self, cell: Cell) -> Decimal:
        amount, unit, _ = self._number(cell)
        if unit.casefold().removesuffix(".") not in _PIECES:
            raise BadCell("is not a plain number")
        return amount

    def day(self, cell: Cell) -> date:
        if isinstance(cell, date):
            return cell
        written = _WHOLE_DAY.sub("", _tidy(cell).casefold())
        if found := _YEAR_LAST.fullmatch(written):
            return self._day_in_figures(*map(int, found.groups()))
        day = None
        if found := _YEAR_FIRST.fullmatch(written):
            day = _date(*(int(part) for part in found.groups() if part))
        elif found := _IN_WORDS[0].fullmatch(written) or _IN_WORDS[1].fullmatch(written):
            day = _date(int(found["year"]), _month(found["month"]), int(found["day"]))
        if day is None:
            raise BadCell("is not a calendar day, such as 2027-03-31")
        return day

    def _day_in_figures(self, first: int, second: int, year: int) -> date:
        both: dict[DateOrder, date | None] = {
            "dmy": _date(year, second, first),
            "mdy": _date(year, first, second),
        }
        readings = {order: day for order, day in both.items() if day and self.date_order in (None, order)}
        if not readings:
            stated = f" in the order {self.date_order}" if self.date_order else ""
            raise BadCell(f"is not a calendar day{stated}")
        if len(set(readings.values())) > 1:
            raise Ambiguous(
                f"could be {readings['dmy']} or {readings['mdy']}. Say which comes first, the day or the "
                "month: give `date_order` (--date-order) as dmy or mdy"
            )
        if len(readings) == 1:
            self._orders_seen.update(readings)
        return min(readings.values())

    def _number(self, cell: Cell) -> Number:
        if not isinstance(cell, Number):
            found = _NUMBER.fullmatch(_tidy(cell))
            if not found or (found["before"] and found["after"]):
                raise BadCell("is not a number")
            if found["sign"] == "+":
                raise BadCell("could be an increase or the new value, so give the new value with no sign")
            amount = self._amount(found["figures"])
            negative = "-" in (found["minus"], found["sign"])
            cell = Number(-amount if negative else amount, found["before"] or found["after"])
        if abs(cell.amount) >= _TOO_LARGE:
            raise BadCell("is too large")
        if cell.amount != round(cell.amount, _MOST_DECIMALS):
            raise BadCell(f"has more than {_MOST_DECIMALS} decimals, so round it")
        return cell

    def _amount(self, figures: str) -> Decimal:
        readings = {
            mark: Decimal(f"{re.sub('[^0-9]', '', found['whole'])}.{found['fraction'] or ''}")
            for mark, pattern in _FIGURES.items()
            if self.decimal_mark in (None, mark) and (found := pattern.fullmatch(figures))
        }
        if not readings:
            stated = f" with {self.decimal_mark!r} as its decimal mark" if self.decimal_mark else ""
            raise BadCell(f"is not a number{stated}")
        if len(set(readings.values())) > 1:
            raise Ambiguous(
                f"could be {readings['.']} or {readings[',']}. Say which sign stands before the decimals: "
                "give `decimal_mark` (--decimal-mark) as '.' or ','"
            )
        if len(readings) == 1:
            self._marks_seen.update(readings)
        return min(readings.values())


def text(cell: Cell) -> str:
    if isinstance(cell, Number):
        return f"{cell.amount:f}".zfill(cell.digits) + ("%" if cell.unit == "%" else "")
    return str(cell)


def check_calculated(cell: Cell) -> None:
    if cell in _SPREADSHEET_ERRORS:
        raise BadCell("is a formula's error")
    if cell == UNCALCULATED:
        raise BadCell("is a formula with no result yet; open the file in a spreadsheet and save it")


def flag(cell: Cell) -> bool:
    word = _tidy(cell).casefold().removesuffix(".")
    if word not in _YES and word not in _NO:
        raise BadCell("is neither yes nor no")
    return word in _YES


def listed(cell: Cell, known: Container[str] = ()) -> list[str]:
    """Names with bars between them, or else commas. `known` names, in lower case, may hold a comma."""
    whole = text(cell)
    if whole.casefold() in known:
        return [whole]
    names = [name for part in re.split(r"\|" if "|" in whole else r"[,;\n]", whole) if (name := part.strip())]
    if not names:
        raise BadCell("names nothing")
    return names


def is_currency(unit: str, code: str | None) -> bool:
    """Whether a sign or a code stands for this currency; with None, for any."""
    sign = unit.casefold().removesuffix(".")
    if code is None:
        return sign in _CURRENCIES or bool(re.fullmatch("[A-Z]{3}", unit))
    return sign == code.casefold() or code in _CURRENCIES.get(sign, "").split()


def quoted(cell: Cell) -> str:
    whole = f"{cell.amount:f} {cell.unit}".strip() if isinstance(cell, Number) else str(cell)
    return repr(whole if len(whole) <= _LONGEST_VALUE else f"{whole[:_LONGEST_VALUE]}…")


def _tidy(cell: Cell) -> str:
    """Empty for what is too long to be a number or a date, so that no pattern labours over it."""
    whole = text(cell)
    if len(whole) > _LONGEST_VALUE:
        return ""
    return " ".join(unicodedata.normalize("NFC", whole).translate(_TYPOGRAPHY).split())


def _date(year: int, month: int, day: int) -> date | None:
    year += 2000 if year < 100 else 0
    try:
        return date(year, month, day) if 1970 <= year < 3000 else None
    except ValueError:
        return None


def _month(word: str) -> int:
    """0 unless the word begins the name of just one month."""
    months = [number for number, names in enumerate(_MONTHS, 1) if f" {word}" in f" {names}"]
    return months[0] if len(months) == 1 else 0
