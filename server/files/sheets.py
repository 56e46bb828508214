"""CSV text, a CSV file or a workbook as a header and a stream of rows, wherever the table begins."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from server.errors import ToolError
from server.files import cells, formulas
from server.files.cells import Cell
from server.files.file import MOST_BYTES, MOST_MEGABYTES
from server.files.limits import MOST_CELLS, MOST_ROWS, too_many_cells, too_many_rows
from server.files.options import SheetOptions
from server.magento.names import suggest

_MOST_TITLE_ROWS = 50
_SEPARATORS = ",;\t|"
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_UNREADABLE = "\0"  # stands for a row that breaks the rules of CSV, which a title may do
_NO_OPTIONS = SheetOptions()

IsKey = Callable[[str], bool]


class Row(NamedTuple):
    number: int  # as a spreadsheet shows it
    cells: list[Cell]  # trimmed; an empty one is "", and those at the end are left out


@dataclass(frozen=True)
class Sheet:
    header: list[str]
    rows: Iterator[Row]  # those below the header that hold anything. It may raise a `ToolError`.


def comparable(heading: str) -> str:
    """`Special Price`, `special_price` and `SpecialPrice` are one heading. `Special Price %` is another."""
    return re.sub(r"[\s_.:*#\"'?\ufeff\u200b-]+", "", heading.casefold())


def read_sheet(
    content: str | bytes,
    name: str,
    options: SheetOptions = _NO_OPTIONS,
    is_key: IsKey = lambda heading: comparable(heading) == "sku",
) -> Sheet:
    """The header is the first row that has the key column and another."""
    if len(content) > MOST_BYTES:
        raise ToolError(f"{name} is larger than {MOST_MEGABYTES} MB. Split it.")
    if isinstance(content, str):
        sheet = _from_text(content, name, is_key)
    elif content.startswith(_ZIP):
        sheet = _from_workbook(content, name, options.sheet, is_key)
    elif content.startswith(_OLD_EXCEL):
        raise ToolError(f"{name} is an old .xls workbook, or has a password. Save it as plain XLSX or CSV.")
    else:
        sheet = _from_text(_decoded(content, name, options.encoding), name, is_key)
    if sheet is None:
        raise ToolError(
            f"{name} has no header in its first {_MOST_TITLE_ROWS} rows: a row with `sku` and at least one "
            "other column. If the SKUs have another heading, say so in `columns` (--column HEADING=sku)."
        )
    return sheet


def _decoded(content: bytes, name: str, encoding: str | None) -> str:
    try:
        return content.decode(encoding or "utf-8-sig")
    except LookupError:
        raise ToolError(f"There is no encoding {encoding!r}. Common ones are cp1252 and utf-16.") from None
    except ValueError:
        raise _not_text(name, encoding) from None


def _not_text(name: str, encoding: str | None = None) -> ToolError:
    return ToolError(
        f"{name} is not {encoding or 'UTF-8'} text. Save it as “CSV UTF-8” or XLSX, or give its `encoding` "
        "(--encoding), such as cp1252 or utf-16."
    )


def _from_text(text: str, name: str, is_key: IsKey) -> Sheet | None:
    """The separator is the one that gives the header most columns."""
    if "\0" in text:
        raise _not_text(name)
    content = text.encode(errors="replace")
    sheets = (_below_header(_csv_rows(content, separator), name, is_key) for separator in _SEPARATORS)
    return max(filter(None, sheets), key=lambda sheet: len(sheet.header), default=None)


def _csv_rows(content: bytes, separator: str) -> Iterator[list[Cell]]:
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8", newline=None)
    # Strict, or a quote that is never closed would swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        try:
            yield [formulas.unguarded(cell).strip() for cell in next(reader)]
        except csv.Error:
            yield [_UNREADABLE]
        except StopIteration:
            return


def _from_workbook(content: bytes, name: str, wanted: str | None, is_key: IsKey) -> Sheet | None:
    from server.files.workbooks import worksheets  # openpyxl would cost every worker its memory

    tabs = worksheets(content, name)
    chosen = [title for title in tabs if wanted is None or title.strip().casefold() == wanted.casefold()]
    if wanted and not chosen:
        raise ToolError(f"{name} has no sheet {wanted!r}. {suggest(wanted, tabs)}")
    sheets = {title: sheet for title in chosen if (sheet := _below_header(tabs[title], name, is_key))}
    if len(sheets) > 1:
        raise ToolError(f"{name} has several lists. Give `sheet` (--sheet). {suggest('', sheets)}")
    return next(iter(sheets.values()), None)


def _below_header(raw: Iterator[list[Cell]], name: str, is_key: IsKey) -> Sheet | None:
    rows = _numbered(raw, name)
    for row in islice(rows, _MOST_TITLE_ROWS):
        header = [cells.text(cell) for cell in row.cells]
        if sum(map(bool, header)) > 1 and any(map(is_key, header)):
            return Sheet(header, _body(rows, row, name))
    return None


def _numbered(raw: Iterator[list[Cell]], name: str) -> Iterator[Row]:
    seen = 0
    for number, row in enumerate(raw, 1):
        seen += len(row) or 1
        if seen > MOST_CELLS:
            raise too_many_cells(name)
        while row and row[-1] == "":
            row.pop()
        if row:
            yield Row(number, row)


def _body(rows: Iterator[Row], header: Row, name: str) -> Iterator[Row]:
    # A list made for printing repeats its header on each page.
    for count, row in enumerate((row for row in rows if not _repeats(row, header)), 1):
        if count > MOST_ROWS:
            raise too_many_rows(name)
        if row.cells[0] == _UNREADABLE:
            raise ToolError(
                f"{name}, row {row.number}: a quoted cell does not end where it should, or has more than "
                f"{csv.field_size_limit():,} characters. Mend that row, or save it again from a spreadsheet."
            )
        yield row


def _repeats(row: Row, header: Row) -> bool:
    pairs = zip(row.cells, header.cells, strict=False)
    return len(row.cells) == len(header.cells) and all(str(a).lower() == str(b).lower() for a, b in pairs)
