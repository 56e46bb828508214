"""XLSX through openpyxl, row by row. Import this only once there is a workbook to read."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache, partial
from itertools import repeat
from typing import Any, NamedTuple

import openpyxl

from server.errors import ToolError
from server.files.cells import UNCALCULATED, Cell, Number, is_currency
from server.files.limits import MOST_ROWS, too_many_rows

_MEGABYTE = 1024 * 1024
_MOST_MEGABYTES_UNPACKED = 64
_MOST_PARTS = 1000
# What openpyxl's time and memory grow with. It streams a worksheet, keeps the texts that cells share,
# skips the order of calculation, and builds a tree of any other part.
_MOST_TAGS = {b"worksheet": 4_000_000, b"sst": 1_200_000, b"calcChain": 1_000_000, b"": 200_000}
_FULL_ROW = re.compile(rb"</c></row>(?<!<v></v></c></row>)(?<!/></c></row>)")
_BARE_FORMULA = re.compile(rb"</f>(?:<v ?/>|<v></v>)?</c>")
_ROOT = re.compile(rb"<(?:\w+:)?(\w+)")
_ROOM_FOR_TITLES = 100
_WHOLE_DAY = (time(0), time(23, 59), time(23, 59, 59))

# They are about styles and extensions that it would lose on saving, which we never do.
warnings.filterwarnings("ignore", module="openpyxl")


class _Measures(NamedTuple):
    kind: bytes
    tags: int
    full_rows: int  # at least this many hold a value
    bare_formulas: bool


def worksheets(content: bytes, name: str) -> dict[str, Iterator[list[Cell]]]:
    """The rows of each visible sheet, by its title."""
    with _reading(name):
        parts = _within_limits(content, name)
        load = partial(openpyxl.load_workbook, read_only=True, keep_links=False)
        values = load(io.BytesIO(content), data_only=True)
        # A script saves formulas without results. Only a second reading tells those from empty cells.
        formulas = load(io.BytesIO(content)) if any(part.bare_formulas for part in parts) else None
    return {
        each.title: _rows(each, formulas and formulas[each.title], name)
        for each in values.worksheets
        if each.sheet_state == "visible"
    }


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except ToolError:
        raise
    except Exception as error:  # a damaged file raises whatever the code that met the damage does
        raise ToolError(
            f"{name} is damaged, or is no XLSX workbook. Save it again as XLSX or CSV."
        ) from error


def _within_limits(content: bytes, name: str) -> list[_Measures]:
    """Counting bytes takes a moment, where parsing them would take many seconds."""
    too_large = ToolError(f"{name} is too large once unpacked. Save just the list as CSV, or split it.")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        packed = archive.infolist()
        # zipfile gives no more of a part than it declares.
        unpacked = sum(each.file_size for each in packed)
        if len(packed) > _MOST_PARTS or unpacked > _MOST_MEGABYTES_UNPACKED * _MEGABYTE:
            raise too_large
        parts = [_measure(archive, each) for each in packed]
    if any(part.full_rows > MOST_ROWS + _ROOM_FOR_TITLES for part in parts):
        raise too_many_rows(name)
    if any(sum(part.tags for part in parts if part.kind == kind) > most for kind, most in _MOST_TAGS.items()):
        raise too_large
    return parts


def _measure(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> _Measures:
    with archive.open(part) as stream:
        chunk, tags, full_rows, bare_formulas = stream.read(_MEGABYTE), 0, 0, False
        root = found[1] if (found := _ROOT.search(chunk)) else b""
        while chunk:
            tags += chunk.count(b"<")
            full_rows += len(_FULL_ROW.findall(chunk))
            bare_formulas = bare_formulas or bool(_BARE_FORMULA.search(chunk))
            chunk = stream.read(_MEGABYTE)
    return _Measures(root if root in _MOST_TAGS else b"", tags, full_rows, bare_formulas)


def _rows(values: Any, formulas: Any, name: str) -> Iterator[list[Cell]]:
    with _reading(name):
        for row, written in zip(
            _all_rows(values), _all_rows(formulas) if formulas else repeat(()), strict=False
        ):
            shown = [_cell(cell) for cell in row]
            for index, cell in enumerate(written):
                if cell.data_type == "f" and row[index].value is None and row[index].data_type == "n":
                    shown[index] = UNCALCULATED
            yield shown


def _all_rows(sheet: Any) -> Any:
    sheet.reset_dimensions()  # some programs state them wrongly, which would drop rows
    return sheet.iter_rows()


def _cell(cell: Any) -> Cell:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() in _WHOLE_DAY:
        return value.date()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value).strip()
    unit, digits = _format(cell.number_format)
    # A spreadsheet shows 15 digits, and so hides the error of binary fractions.
    amount = Decimal(value if isinstance(value, int) else f"{value:.15g}")
    return Number(amount.scaleb(2) if unit == "%" else amount, unit, digits)


@lru_cache(256)
def _format(code: str) -> tuple[str, int]:
    """The unit that a number format shows, and the digits that it pads to."""
    positive = code.partition(";")[0]
    if re.fullmatch("0+", positive):
        return "", len(positive)
    shown = re.sub(r"\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].", r" \1 ", positive)
    words = re.findall(r"[^\s\d#?.,\"()-]+", shown.replace("\\", ""))
    return next((word for word in words if word == "%" or is_currency(word, None)), ""), 0
