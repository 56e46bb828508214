"""XLSX through openpyxl, row by row. Import this only once there is a workbook to read."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from decimal import Decimal
from functools import lru_cache
from typing import Any

import openpyxl

from server.errors import ToolError
from server.files.cells import Cell, Number, is_currency
from server.files.limits import MOST_ROWS, too_many_rows

_MEGABYTE = 1024 * 1024
_MOST_MEGABYTES_UNPACKED = 64
_MOST_PARTS = 1000
# What openpyxl's time and memory grow with. It streams a worksheet, keeps the texts that cells share, and
# builds a tree of any other part.
_MOST_TAGS_BY_ROOT = {b"worksheet": 4_000_000, b"sst": 1_200_000}
_MOST_OTHER_TAGS = 200_000
_ROOT = re.compile(rb"<(?:\w+:)?(\w+)")
_ROOM_FOR_TITLES = 100
_WHOLE_DAY = (time(0), time(23, 59), time(23, 59, 59))

# They are about styles and extensions that it would lose on saving, which we never do.
warnings.filterwarnings("ignore", module="openpyxl")


def worksheets(content: bytes, name: str) -> dict[str, Iterator[list[Cell]]]:
    """The rows of each visible sheet, by its title."""
    with _reading(name):
        _check_size(content, name)
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True, keep_links=False)
    return {each.title: _rows(each, name) for each in book.worksheets if each.sheet_state == "visible"}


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


def _check_size(content: bytes, name: str) -> None:
    """Counting bytes takes a moment, where parsing them would take many seconds."""
    too_large = ToolError(f"{name} is too large once unpacked. Save just the list as CSV, or split it.")
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = archive.infolist()
        # zipfile gives no more of a part than it declares.
        unpacked = sum(part.file_size for part in parts)
        if len(parts) > _MOST_PARTS or unpacked > _MOST_MEGABYTES_UNPACKED * _MEGABYTE:
            raise too_large
        tags_left = {**_MOST_TAGS_BY_ROOT, b"": _MOST_OTHER_TAGS}
        for part in (part for part in parts if "/media/" not in part.filename):
            kind, tags, full_rows = _measure(archive, part)
            if full_rows > MOST_ROWS + _ROOM_FOR_TITLES:
                raise too_many_rows(name)
            tags_left[kind] -= tags
        if min(tags_left.values()) < 0:
            raise too_large


def _measure(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> tuple[bytes, int, int]:
    with archive.open(part) as stream:
        chunk, tags, full_rows = stream.read(_MEGABYTE), 0, 0
        root = found[1] if (found := _ROOT.search(chunk)) else b""
        while chunk:
            tags += chunk.count(b"<")
            full_rows += chunk.count(b"</c></row>") - chunk.count(b"<v></v></c></row>")
            chunk = stream.read(_MEGABYTE)
    return root if root in _MOST_TAGS_BY_ROOT else b"", tags, full_rows


def _rows(sheet: Any, name: str) -> Iterator[list[Cell]]:
    with _reading(name):
        sheet.reset_dimensions()  # some programs state them wrongly, which would drop rows
        for row in sheet.iter_rows():
            yield [_cell(cell) for cell in row]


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
