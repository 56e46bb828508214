"""A row's prices: what a sale or a repricing comes to, and how far that moves them. It does no I/O."""

from datetime import date
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_UP, Decimal

from server.changes.batches.kind import BatchRow, Values
from server.errors import ToolError
from server.tools.bulk.arguments import Reprice, Sale
from server.tools.bulk.fields import PRICES, SPECIAL, in_force, inherited
from server.tools.bulk.wishes import Wish
from server.tools.kit.results import money

_CENT = Decimal("0.01")
_NO_SPECIAL: Values = dict.fromkeys(SPECIAL)


def wanted_prices(wish: Wish, now: Values, today: date) -> tuple[Values, list[str]]:
    """The values to have, and notes on them. `now` has all price fields, in a view the inherited too."""
    wanted, notes, day = dict(wish.prices), [], str(today)
    if wish.reprice:
        wanted["price"] = _repriced(wish.reprice, _price(now))
    if wanted.get("price", "") is None and inherited("price") not in now:
        raise ToolError("A price cannot be empty.")
    if wish.sale:
        wanted |= _sale(wish.sale, _all_in_force(now | wanted), day)
        if _has_special(now, day) and not wanted.items() <= now.items():
            notes.append(
                "The sale replaces a special price, which comes back only with an undo or revert_at."
            )
    elif wanted.get("special_price", "") is None:
        wanted |= _NO_SPECIAL
    elif wanted.get("special_price") and "special_to" not in wanted and _is_over(now, day):
        if (ended := now.get(inherited("special_to"))) and ended < day:
            raise ToolError(f"The special price would inherit a last day of {ended}. Give special_to.")
        wanted["special_to"] = None
        notes.append("The end date of an earlier special price is removed, or the new one would never apply.")
    after = now | wanted
    if any(after[name] != now[name] for name in SPECIAL) and wanted.get("special_price", "") is not None:
        notes += _check_special(after, day)
    elif after["price"] != now["price"] and _has_special(after, day):
        notes.append("A special price is set, which shoppers pay while it runs and is the lower.")
    notes += [
        f"The {name.replace('_', ' ')} is 0, so shoppers get it for nothing."
        for name in ("price", "special_price")
        if after[name] != now[name] and Decimal(in_force(after, name) or 1) == 0
    ]
    return wanted, notes


def moves(row: BatchRow) -> list[Decimal]:
    """In percent, a cut below zero. A special price counts from the base price, whatever it replaces."""
    before, after = row.before, row.before | row.after
    pairs = [(in_force(before, "price"), in_force(after, "price"))] if "price" in row.after else []
    if row.after.keys() & SPECIAL:
        if special := in_force(after, "special_price"):
            pairs.append((in_force(before, "price"), special))
        else:
            pairs.append((in_force(before, "special_price"), in_force(after, "price")))
    return [(Decimal(new) / Decimal(old) - 1) * 100 for old, new in pairs if old and new and Decimal(old)]


def _price(values: Values) -> Decimal:
    if price := in_force(values, "price"):
        return Decimal(price)
    raise ToolError("It has no price to start from.")


def _all_in_force(values: Values) -> Values:
    return {name: in_force(values, name) for name in PRICES}


def _is_over(values: Values, today: str) -> bool:
    return (in_force(values, "special_to") or today) < today


def _has_special(values: Values, today: str) -> bool:
    """One that runs, or is yet to begin."""
    return bool(in_force(values, "special_price")) and not _is_over(values, today)


def _repriced(how: Reprice, price: Decimal) -> str:
    moved = price * (100 + (how.percent or 0)) / 100 + (how.amount or 0)
    nearest = _rounded(moved, how.ending, ROUND_HALF_UP)
    if (Decimal(nearest) - price) * (moved - price) >= 0:
        return nearest
    # The nearest ending would turn a rise into a cut, or a cut into a rise.
    return _rounded(moved, how.ending, ROUND_CEILING if moved > price else ROUND_FLOOR)


def _sale(sale: Sale, now: Values, today: str) -> Values:
    # Down, so that the discount is at least the one that is advertised.
    reduced = _price(now) * (100 - (sale.percent_off or 0)) / 100 - (sale.amount_off or 0)
    special = _rounded(reduced, sale.ending, ROUND_FLOOR if sale.ending is not None else ROUND_HALF_UP)
    first = str(sale.first_day or today)
    running = now["special_price"] and (now["special_from"] or first)[:10] <= first <= (
        now["special_to"] or first
    )
    if running and Decimal(now["special_price"]) < Decimal(special):
        raise ToolError(f"Its special price of {now['special_price']} is lower than the sale's {special}.")
    return {"special_price": special, "special_from": first, "special_to": str(sale.last_day)}


def _rounded(amount: Decimal, ending: Decimal | None, rounding: str) -> str:
    if ending is None:
        result = amount.quantize(_CENT, rounding)
    else:
        result = (amount - ending).to_integral_value(rounding) + ending
    if result <= 0:
        raise ToolError(f"Its price would be {money(result)}.")
    return money(result)


def _check_special(after: Values, today: str) -> list[str]:
    special, first, last = after["special_price"], *(in_force(after, name) for name in SPECIAL[1:])
    if special is None:
        raise ToolError("It has no special price for those dates. Give special_price too.")
    if Decimal(special) >= _price(after):
        raise ToolError(f"The special price {special} is not below the price, {money(_price(after))}.")
    if first and last and first[:10] > last[:10]:
        raise ToolError(f"The special price would end ({last}) before it begins ({first}).")
    if last is None:
        return ["The special price has no last day. Give special_to, or revert_at, if it is to end."]
    return ["The special price's last day has passed, so shoppers will not get it."] if last < today else []
