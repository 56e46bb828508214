"""Results: their base type, how money, quantities and times are written, and the bound on their size."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Any, ClassVar, NamedTuple
from zoneinfo import ZoneInfo

import orjson
from pydantic import BaseModel, ConfigDict, PlainSerializer

from server.privacy import Mask

MAX_RESULT_BYTES = 60_000
_LONGEST_ERROR = 8_000  # characters, of up to 6 bytes each in JSON
_ROOM_FOR_NOTES = 2_000
_LONG_TEXT_BYTES = 2_000
_FEW_PARTS = 4
_MOST_NOTES = 10


def money(amount: Decimal | float | str) -> str:
    """Two decimals, or up to the six that Magento keeps: `38.00`, `0.1250` as `0.125`."""
    whole, _, fraction = f"{Decimal(str(amount)):z.6f}".partition(".")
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

    # For a result that many tools share: the only fields that `tools/list` repeats for each.
    outlined: ClassVar[Sequence[str]] = ()

    def shorten(self, share: float) -> bool:
        """Shrink to about this share of the size without losing anything, if that can be done."""
        return False

    def mentioned(self) -> Sequence["Result"]:
        """Records that it does not show, but whose names and addresses its free text may hold."""
        return ()


def shown(result: Result, mask: Mask | None) -> dict[str, Any]:
    """The whole result, masked."""

    def dump(mask: Mask | None) -> dict[str, Any]:
        return result.model_dump(mode="json", exclude_none=True, context=mask)

    for record in result.mentioned() if mask else ():
        record.model_dump(context=mask)  # so that the mask knows them
    data: dict[str, Any] = mask.over(dump) if mask else dump(None)
    return data


def present(result: Result, mask: Mask | None) -> dict[str, Any]:
    """The result as the caller sees it: masked, and within the size limit, saying in `cut` what was cut."""
    while True:
        data = shown(result, mask)
        size = _size(data)
        if size <= MAX_RESULT_BYTES:
            return data
        if not result.shorten((MAX_RESULT_BYTES - _ROOM_FOR_NOTES) / size):
            return _cut(data, result)


def present_error(error: Exception, mask: Mask | None) -> str:
    """An error may quote input of any size. Its start says what is wrong, and its end what to do."""
    text = mask.text(str(error)) if mask else str(error)
    if len(text) <= _LONGEST_ERROR:
        return text
    return f"{text[: _LONGEST_ERROR // 2]}…{text[-_LONGEST_ERROR // 2 :]}"


def _cut(data: dict[str, Any], result: Result) -> dict[str, Any]:
    """Halve the bulkiest text or list until the whole fits."""
    lengths: dict[str, int] = {}
    notes: dict[str, str] = {}
    while _size(data) > MAX_RESULT_BYTES - _ROOM_FOR_NOTES:
        _, path, parent, key = max(_cuttable(data, result, ""), key=lambda place: place.size)
        value = parent[key]
        whole, kept = lengths.setdefault(path, len(value)), len(value) // 2
        parent[key] = dict(list(value.items())[:kept]) if isinstance(value, dict) else value[:kept]
        unit = "characters" if isinstance(value, str) else "entries"
        notes[path] = f"{path[:100]}: only the first {kept} of {whole} {unit} fit"
    listed = list(notes.values())
    more = [f"and {len(listed) - _MOST_NOTES} more"] if len(listed) > _MOST_NOTES else []
    return {**data, "cut": listed[:_MOST_NOTES] + more}


class _Place(NamedTuple):
    size: int
    path: str
    parent: Any
    key: str | int


def _cuttable(parent: Any, source: Any, path: str) -> Iterator[_Place]:
    """`source` is what `parent` was dumped from. It tells a record, which keeps its fields, from a map."""
    for key, value in parent.items() if isinstance(parent, dict) else enumerate(parent):
        if not value or not isinstance(value, str | list | dict):
            continue
        place = _Place(_size(value), f"{path}.{key}".lstrip("."), parent, key)
        if isinstance(value, str):
            yield from [place] if place.size > _LONG_TEXT_BYTES else ()
            continue
        part = _part(source, key)
        inside = list(_cuttable(value, part, place.path))
        yield from inside
        # Dropping entries is the last resort, for when a few parts do not account for the bulk.
        bulk = sum(heapq.nlargest(_FEW_PARTS, (each.size for each in inside)))
        if 2 * bulk <= place.size and not isinstance(part, BaseModel):
            yield place


def _part(source: Any, key: Any) -> Any:
    if isinstance(source, Mapping):
        return source.get(key)
    if isinstance(key, int):
        return source[key] if isinstance(source, Sequence) and key < len(source) else None
    return getattr(source, key, None)


def _size(data: Any) -> int:
    return len(orjson.dumps(data))
