"""What a component adds to its product's price, and what changing that means for rights and approvals."""

from decimal import Decimal
from typing import Any, Literal, TypedDict

from server.changes.plan import FieldArea
from server.magento.paging import Record
from server.tools.products.components.kinds import Shown

PriceType = Literal["fixed", "percent"]

_WHOLE = Decimal(100)


class Weight(TypedDict):
    further_areas: list[FieldArea]
    price_cut_percent: Decimal
    price_rise_percent: Decimal


def weigh(product: Record, before: Shown, after: Shown) -> Weight:
    """A move is measured on the product's price with that choice, not on the extra alone."""
    base = Decimal(str(product.get("price") or 0))
    old, new = _priced(before), _priced(after)
    moves = [Decimal()]
    for name, part in new.items():
        was, becomes = base + _extra(old.get(name), base), base + _extra(part, base)
        # A new choice raises nobody's price.
        if was != becomes and (name in old or becomes < was):
            moves.append(_WHOLE * (becomes - was) / was if was > 0 else _WHOLE.copy_sign(becomes - was))
    priced = any(_terms(old.get(name)) != _terms(new.get(name)) for name in old | new)
    return Weight(
        further_areas=["prices"] if priced else [],
        price_cut_percent=round(abs(min(moves)), 2),
        price_rise_percent=round(max(moves), 2),
    )


def _priced(shown: Shown) -> dict[str, Shown]:
    """The record itself and its members, where they have a price."""
    return {
        name: each
        for name, each in {"": shown, **shown}.items()
        if isinstance(each, dict) and "price" in each
    }


def _terms(part: Shown | None) -> tuple[Any, ...] | None:
    """A free choice is no price, unless it is goods: those of a bundle come in a quantity."""
    if part is None or not (Decimal(part["price"]) or "quantity" in part):
        return None
    return part["price"], part.get("price_type"), part.get("quantity")


def _extra(part: Shown | None, base: Decimal) -> Decimal:
    if part is None:
        return Decimal()
    price = Decimal(part["price"])
    return base * price / _WHOLE if part.get("price_type") == "percent" else price
