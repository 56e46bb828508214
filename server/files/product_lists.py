"""A price or stock list as typed rows. It knows the store model, and asks the store nothing."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import partial
from typing import Any, Literal, NamedTuple

from server.errors import ToolError
from server.files import cells
from server.files.cells import Ambiguous, BadCell, Cell, Notation
from server.files.columns import Column, Headings
from server.files.options import SheetOptions
from server.files.sheets import Row, read_sheet
from server.magento.model import StoreModel

# By the attribute's input: a flag, an amount, a day, several labels, or text (one label too).
Value = bool | Decimal | date | list[str] | str

_LONGEST_SKU = 64
_SHARED_BY_SOURCES = ("price", "special_price", "special_from", "special_to", "cost", "status", "categories")


@dataclass(frozen=True, slots=True, kw_only=True)
class ListedProduct:
    """None is an empty cell, which leaves that field alone. SKUs, sources, categories and option labels are
    as written: the store may have none such. A SKU has several rows only if each names another source."""

    row: int
    sku: str
    price: Decimal | None = None
    special_price: Decimal | None = None
    special_from: date | None = None
    special_to: date | None = None
    cost: Decimal | None = None
    quantity: Decimal | None = None
    source: str | None = None
    status: Literal["enabled", "disabled"] | None = None
    categories: list[str] | None = None
    attributes: Mapping[str, Value] = field(default_factory=dict)  # by code


class Rejected(NamedTuple):
    row: int
    sku: str  # empty if the row has none
    reason: str


class ProductList(NamedTuple):
    rows: list[ListedProduct]
    rejected: list[Rejected]
    notes: list[str]  # on how the sheet was read, for the preview


def read_product_list(
    content: str | bytes, name: str, model: StoreModel, options: SheetOptions, currency: str | None = None
) -> ProductList:
    """A bad value rejects its row. An ambiguous one, an unknown column or a repeated SKU is a `ToolError`.

    Amounts must be in `currency`, by default the base currency of the default view."""
    currency = currency or model.base_currency()
    headings = Headings(model, options.columns or {}, currency)
    sheet = read_sheet(content, name, options, headings.is_sku)
    columns = headings.columns(sheet.header, name)
    notation = Notation(options.decimal_mark, options.date_order, currency)
    # Every row is counted before any is interpreted, so that too long a list is refused quickly.
    waiting = list(sheet.rows)
    if not waiting:
        raise ToolError(f"{name} has no rows below its header.")
    notes = _unheaded(sheet.header, waiting)
    if left_out := headings.only_shown(sheet.header):
        notes.append(f"A list cannot set these columns, so they were left out: {', '.join(left_out)}.")
    reader = _Reader(model, columns, len(sheet.header))
    if unclear := reader.read(waiting, notation):
        first = unclear[0][1]
        if still := reader.read([row for row, _ in unclear], notation.settled()):
            others = f" Other rows like it: {len(still) - 1}." if len(still) > 1 else ""
            raise ToolError(f"{name}, row {still[0][0].number}, {still[0][1]}.{others}")
        notes.append(
            f"Row {unclear[0][0].number}, {first.partition('. Say')[0]}. It was read in the way that the "
            "file's other values are written."
        )
    rows, rejected = sorted(reader.rows, key=lambda each: each.row), sorted(reader.rejected)
    _check_repeats(rows, rejected, name)
    return ProductList(rows, rejected, notes)


class _Reader:
    def __init__(self, model: StoreModel, columns: dict[int, Column], width: int) -> None:
        self.rows: list[ListedProduct] = []
        self.rejected: list[Rejected] = []
        self._model, self._columns, self._width = model, columns, width
        self._sku_at = next(index for index, column in columns.items() if column.field == "sku")

    def read(self, rows: list[Row], notation: Notation) -> list[tuple[Row, str]]:
        """Empties the list as it goes, to free memory. Returns the ambiguous rows, and why each is."""
        parsers = {index: self._parser(column, notation) for index, column in self._columns.items()}
        unclear = []
        rows.reverse()
        while rows:
            row = rows.pop()
            try:
                self.rows.append(self._product(row, parsers))
            except Ambiguous as doubt:
                unclear.append((row, str(doubt)))
            except BadCell as fault:
                sku = cells.text(row.cells[self._sku_at]) if self._sku_at < len(row.cells) else ""
                self.rejected.append(Rejected(row.number, sku[:_LONGEST_SKU], str(fault)))
        return unclear

    def _product(self, row: Row, parsers: dict[int, Callable[[Cell], Any]]) -> ListedProduct:
        if len(row.cells) > self._width:
            raise BadCell("it has more cells than the header; a value with a comma in it needs quotes")
        own: dict[str, Any] = {}
        attributes: dict[str, Value] = {}
        doubt = None
        for index, cell in enumerate(row.cells):
            if cell == "" or (column := self._columns.get(index)) is None:
                continue
            try:
                cells.check_calculated(cell)
                (attributes if column.attribute else own)[column.field] = parsers[index](cell)
            except BadCell as fault:
                located = type(fault)(f"column {cells.quoted(column.heading)}: {cells.quoted(cell)} {fault}")
                if not isinstance(fault, Ambiguous):
                    raise located from None
                doubt = doubt or located  # a later cell may be the one that settles it
        if "sku" not in own:
            raise BadCell("it has no SKU")
        if doubt:
            raise doubt
        if own.get("special_from", date.min) > own.get("special_to", date.max):
            raise BadCell("its special price ends before it begins")
        own.pop("currency", None)
        return ListedProduct(row=row.number, **own, attributes=attributes)

    def _parser(self, column: Column, notation: Notation) -> Callable[[Cell], Any]:
        if column.is_money:
            return notation.money
        if attribute := column.attribute:
            labels = {label.casefold() for label in attribute.options.values()}
            by_input: dict[str, Callable[[Cell], Value]] = {
                "boolean": cells.flag,
                "weight": notation.quantity,
                "date": notation.day,
                "multiselect": partial(cells.listed, known=labels),
            }
            return by_input.get(attribute.input, cells.text)
        by_field: dict[str, Callable[[Cell], Any]] = {
            "sku": _sku,
            **dict.fromkeys(("special_from", "special_to"), notation.day),
            "quantity": notation.quantity,
            "source": cells.text,
            "status": _status,
            "currency": partial(_currency, notation.currency),
        }
        return by_field.get(column.field) or partial(cells.listed, known=_category_names(self._model))


def _sku(cell: Cell) -> str:
    if len(sku := cells.text(cell)) > _LONGEST_SKU:
        raise BadCell(f"is longer than a SKU's {_LONGEST_SKU} characters")
    return sku


def _status(cell: Cell) -> str:
    try:
        # Magento's own number for disabled.
        return "enabled" if cells.text(cell) != "2" and cells.flag(cell) else "disabled"
    except BadCell:
        raise BadCell("is neither enabled nor disabled") from None


def _currency(code: str | None, cell: Cell) -> None:
    if not cells.is_currency(cells.text(cell), code):
        raise BadCell(f"is not the store's currency, {code}")


def _category_names(model: StoreModel) -> set[str]:
    paths = map(model.category_names, model.categories)
    return {"/".join(path[start:]).casefold() for path in paths for start in range(len(path))}


def _unheaded(header: list[str], rows: list[Row]) -> list[str]:
    return [
        f"Column {index + 1} has no heading, so it was left out."
        for index, heading in enumerate(header)
        if not heading and any(row.cells[index : index + 1] not in ([], [""]) for row in rows)
    ]


def _check_repeats(rows: Iterable[ListedProduct], rejected: Iterable[Rejected], name: str) -> None:
    sources: dict[str, dict[str | None, int]] = {}
    values: dict[tuple[str, str], tuple[Any, int]] = {}
    for each in rows:
        sku, source = each.sku.casefold(), each.source and each.source.casefold()
        seen = sources.setdefault(sku, {})
        clash = seen.get(source) or seen.get(None) or (None if source else min(seen.values(), default=None))
        seen[source] = each.row
        shared = (
            {key: getattr(each, key) for key in _SHARED_BY_SOURCES} | {**each.attributes} if source else {}
        )
        for key, value in shared.items():
            if value is not None and values.setdefault((sku, key), (value, each.row))[0] != value:
                clash = values[sku, key][1]
        if clash:
            raise _repeated(name, each.sku, clash, each.row)
    # Which of the two was meant is no clearer for one of them being unreadable.
    for bad in rejected:
        if clash := sources.get(bad.sku.casefold(), {}).get(None):
            raise _repeated(name, bad.sku, *sorted((clash, bad.row)))


def _repeated(name: str, sku: str, first: int, second: int) -> ToolError:
    return ToolError(
        f"{name}: rows {first} and {second} are both for the SKU {sku!r} (Magento ignores letter case). Keep "
        "one. A SKU may repeat only to give its quantity at another source."
    )
