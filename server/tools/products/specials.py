"""The rules of a product's prices. Magento accepts a special price that can never apply."""

from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from server.errors import ToolError
from server.tools.kit.results import money
from server.tools.products.values import Stored

PRICE, FIRST_DAY, LAST_DAY = CODES = ("special_price", "special_from_date", "special_to_date")

Held = Mapping[str, Any]


def today_in(zone: ZoneInfo) -> str:
    return datetime.now(zone).date().isoformat()


def stale_days(held: Held, edits: Mapping[str, Stored], today: str) -> dict[str, Stored]:
    """The days to clear, since they belong to another special price than the one that is being set."""
    if PRICE not in edits:
        return {}
    same_offer = edits[PRICE] and held.get(PRICE) and not _is_over(held, today)
    return {} if same_offer else {code: None for code in (FIRST_DAY, LAST_DAY) if code not in edits}


def check(type_id: str, after: Held, edits: Mapping[str, Stored], today: str) -> None:
    if edits.get("price") and type_id in ("configurable", "grouped"):
        raise ToolError(f"A {type_id} product takes its price from its children. Change theirs.")
    if edits.get("price") and type_id == "bundle" and after.get("price_type", "0") == "0":
        raise ToolError("This bundle's price is dynamic: it is the sum of its parts. Change theirs.")
    if not any(edits.get(code) for code in CODES):
        return
    if type_id == "configurable":
        raise ToolError("Shoppers never see a configurable product's own special price. Set its children's.")
    if not after.get(PRICE):
        raise ToolError("It has no special price for those days to apply to. Give special_price too.")
    first, last = _days(after)
    if first and last and last < first:
        raise ToolError(f"The special price would end ({last}) before it begins ({first}).")
    if _is_over(after, today):
        raise ToolError(f"The special price would end on {last}, and in the store it is {today} already.")
    if Decimal(after[PRICE]) >= _regular(type_id, after):
        regular = "100, since a bundle's is a percentage" if type_id == "bundle" else money(after["price"])
        raise ToolError(f"The special price must be below {regular}, or Magento ignores it.")


def effects(type_id: str, after: Held, edits: Mapping[str, Stored], zone: ZoneInfo) -> list[str]:
    if not after.get(PRICE) or edits.keys().isdisjoint(CODES):
        return []
    first, last = _days(after)
    amount = f"{money(after[PRICE])}% of its price" if type_id == "bundle" else money(after[PRICE])
    start, end = (
        f"from {first}" if first else "at once",
        f"until the end of {last}" if last else "with no end",
    )
    return [f"The special price, {amount}, applies {start}, {end} ({zone.key})."]


def warnings(type_id: str, after: Held, edits: Mapping[str, Stored], today: str) -> list[str]:
    if edits.get(PRICE) and not Decimal(after[PRICE]):
        return ["At a special price of 0, shoppers get it for nothing."]
    if not edits.get("price"):
        return []
    if not Decimal(after["price"]):
        return ["At a price of 0, shoppers get it for nothing."]
    if type_id == "bundle" or not after.get(PRICE) or PRICE in edits or _is_over(after, today):
        return []
    below = Decimal(after[PRICE]) < Decimal(after["price"])
    outcome = "shoppers pay that on its days" if below else "it no longer lowers the price"
    return [f"Its special price of {money(after[PRICE])} stays, so {outcome}."]


def moves(type_id: str, before: Held, after: Held, today: str) -> tuple[Decimal, Decimal]:
    """The largest cut and rise in percent: of the price, of what is paid today, and of the lowest to come."""
    old, new = _levels(type_id, before, today), _levels(type_id, after, today)
    percents = [(now - was) / was * 100 for was, now in zip(old, new, strict=True) if was]
    return round(-min([Decimal(), *percents]), 2), round(max([Decimal(), *percents]), 2)


def discount(type_id: str, held: Held, today: str) -> Decimal:
    """By how many percent its special price is below its price."""
    return moves(type_id, {"price": held.get("price")}, held, today)[0]


def _levels(type_id: str, held: Held, today: str) -> tuple[Decimal, ...]:
    regular = _regular(type_id, held)
    lowest = min(regular, Decimal(held[PRICE])) if held.get(PRICE) and not _is_over(held, today) else regular
    return Decimal(held.get("price") or 0), regular if _days(held)[0] > today else lowest, lowest


def _regular(type_id: str, held: Held) -> Decimal:
    return Decimal(100 if type_id == "bundle" else held.get("price") or 0)


def _days(held: Held) -> tuple[str, str]:
    return (held.get(FIRST_DAY) or "")[:10], (held.get(LAST_DAY) or "")[:10]


def _is_over(held: Held, today: str) -> bool:
    return "" < _days(held)[1] < today
