"""A search's rows as CSV: one column for each field, and every cell text."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from typing import Any

from server.files import formulas
from server.tools.kit.results import Result

_THREE_DECIMALS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")


class Table:
    def __init__(self) -> None:
        self.size = 0  # in bytes, about
        self._columns: dict[str, None] = {}
        # Keys, so that a row which a new record has pushed onto the next page counts once.
        self._rows: dict[tuple[tuple[str, str], ...], None] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def add(self, item: Result, shown: Mapping[str, Any]) -> None:
        """`shown` is the item as the caller may see it."""
        row = tuple(cell for name, value in item for cell in _cells(name, shown.get(name), value))
        self._columns.update((name, None) for name, _ in row)
        self._rows[tuple((name, text) for name, text in row if text)] = None
        self.size += sum(len(text.encode()) + len('"",') for _, text in row)

    def csv(self) -> bytes:
        used = {name for row in self._rows for name, _ in row}
        columns = [name for name in self._columns if name in used]
        out = io.StringIO()
        writer = csv.writer(out, quoting=csv.QUOTE_ALL)
        writer.writerow(map(formulas.guarded, columns))
        writer.writerows(
            [formulas.guarded(row.get(name, "")) for name in columns] for row in map(dict, self._rows)
        )
        return out.getvalue().encode("utf-8-sig")  # without the mark, Excel takes it for a legacy encoding


def _cells(name: str, shown: Any, source: Any) -> Iterator[tuple[str, str]]:
    if isinstance(source, Mapping) and isinstance(shown, Mapping):
        # A product's attributes: their codes alone are the headings that an import knows.
        yield from ((key, _text(value)) for key, value in shown.items())
    elif isinstance(source, Result) and isinstance(shown, Mapping):
        for key, value in source:
            yield from _cells(f"{name}_{key}", shown.get(key), value)
    elif isinstance(source, Decimal) and _THREE_DECIMALS.fullmatch(_text(shown)):
        yield name, f"{shown}0"  # or it could be read as thousands
    else:
        yield name, _text(shown)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | dict):
        return " | ".join(map(_text, value.values() if isinstance(value, dict) else value))
    return "" if value is None else str(value)
