"""Results: their base type, how money, quantities and times are written, and the bound on their size."""

from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Any
from zoneinfo import ZoneInfo

import orjson
from pydantic import BaseModel, ConfigDict, PlainSerializer

from server.privacy import Mask

MAX_RESULT_BYTES = 60_000
_ROOM_FOR_NOTES = 2_000
_LONG_TEXT = 2_000
_MOST_NOTES = 10


def money(amount: Decimal | float | str) -> str:
    """Two decimals, or more where Magento has kept more: `38.00`, `0.1250` as `0.125`."""
    whole, _, fraction = f"{Decimal(str(amount)) + 0:f}".partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(2, '0')}"


def quantity(amount: Decimal | float | str) -> int | float:
    exact = Decimal(str(amount))
    return int(exact) if exact == exact.to_integral_value() else float(exact)


def local_time(stored: str | None, zone: ZoneInfo) -> str | None:
    """Magento's UTC timestamp in the store's time zone, with its offset."""
    if not stored or stored.startswith("0000"):
        return None
    return datetime.fromisoformat(stored).replace(tzinfo=UTC).astimezone(zone).isoformat()


Money = Annotated[Decimal, PlainSerializer(money, return_type=str)]
Quantity = Annotated[Decimal, PlainSerializer(quantity, return_type=int | float)]


class Result(BaseModel):
    """The base of every result and of its parts. A field that is None is left out."""

    model_config = ConfigDict(
        coerce_numbers_to_str=True, hide_input_in_errors=True, use_attribute_docstrings=True
    )

    def shorten(self, share: float) -> bool:
        """Shrink to about this share of the size without losing anything, if that can be done."""
        return False


def present(result: Result, mask: Mask | None) -> dict[str, Any]:
    """The result as the caller sees it: masked, and within the size limit, saying in `cut` what was cut."""

    def dump(mask: Mask | None) -> dict[str, Any]:
        return result.model_dump(mode="json", exclude_none=True, context=mask)

    while True:
        data: dict[str, Any] = mask.over(dump) if mask else dump(None)
        size = _size(data)
        if size <= MAX_RESULT_BYTES:
            return data
        if not result.shorten((MAX_RESULT_BYTES - _ROOM_FOR_NOTES) / size):
            return _cut(data)


def _cut(data: dict[str, Any]) -> dict[str, Any]:
    """Halve the bulkiest text or list until the whole fits."""
    lengths: dict[str, int] = {}
    notes: dict[str, str] = {}
    while _size(data) > MAX_RESULT_BYTES - _ROOM_FOR_NOTES:
        path, parent, key = max(_cuttable(data, ""), key=lambda place: _size(place[1][place[2]]))
        value = parent[key]
        whole, kept = lengths.setdefault(path, len(value)), len(value) // 2
        parent[key] = dict(list(value.items())[:kept]) if isinstance(value, dict) else value[:kept]
        unit = "characters" if isinstance(value, str) else "entries"
        notes[path] = f"{path[:100]}: only the first {kept} of {whole} {unit} fit"
    listed = list(notes.values())
    more = [f"and {len(listed) - _MOST_NOTES} more"] if len(listed) > _MOST_NOTES else []
    return {**data, "cut": listed[:_MOST_NOTES] + more}


def _cuttable(parent: Any, path: str) -> Iterator[tuple[str, Any, Any]]:
    for key, value in parent.items() if isinstance(parent, dict) else enumerate(parent):
        place = f"{path}.{key}".lstrip(".")
        if isinstance(value, str) and len(value) > _LONG_TEXT:
            yield place, parent, key
        elif isinstance(value, list | dict) and value:
            inside = list(_cuttable(value, place))
            yield from inside
            # Dropping entries is the last resort, for when no single part accounts for the bulk.
            if not any(2 * _size(holder[name]) > _size(value) for _, holder, name in inside):
                yield place, parent, key


def _size(data: Any) -> int:
    return len(orjson.dumps(data))
