"""Amounts as Magento's sales tables keep them: in the shopper's currency and in the base currency."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal

ZERO = Decimal(0)
CENT = Decimal("0.01")
SYMBOLS = {"USD": "$", "EUR": "€"}


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_HALF_UP)


def price_text(amount: Decimal, currency: str) -> str:
    return f"{SYMBOLS[currency]}{amount:,.2f}"


@dataclass(slots=True)
class Money:
    """Never changed in place. A column `x` that holds one appears in an answer as `x` and `base_x`."""

    shown: Decimal
    base: Decimal

    @classmethod
    def at_rate(cls, base: Decimal, rate: Decimal) -> "Money":
        return cls(cents(base * rate), cents(base))

    def __add__(self, other: "Money") -> "Money":
        if self is NOTHING or other is NOTHING:
            return other if self is NOTHING else self
        return Money(self.shown + other.shown, self.base + other.base)

    def __sub__(self, other: "Money") -> "Money":
        return self if other is NOTHING else Money(self.shown - other.shown, self.base - other.base)

    def __neg__(self) -> "Money":
        return Money(-self.shown, -self.base)

    def __bool__(self) -> bool:
        return bool(self.base)

    def part(self, share: Decimal | int, whole: Decimal | int = 1) -> "Money":
        """`share / whole` of the amount, to the cent."""
        if not share or not self.base:
            return NOTHING
        if share == whole:
            return self
        return Money(cents(self.shown * share / whole), cents(self.base * share / whole))


NOTHING = Money(ZERO, ZERO)


class Rounding:
    """Magento's rounding down a column of lines: what is rounded off one line is carried to the next."""

    def __init__(self) -> None:
        self._carried = NOTHING

    def part(self, amount: Money, share: Decimal, whole: Decimal | int) -> Money:
        if not share or not amount or share == whole:
            return amount.part(share, whole)
        exact = Money(amount.shown * share / whole, amount.base * share / whole) + self._carried
        rounded = Money(cents(exact.shown), cents(exact.base))
        self._carried = exact - rounded
        return rounded


def total(amounts: Iterable[Money]) -> Money:
    return sum(amounts, NOTHING)
