"""What each heading of a product list stands for."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from server.errors import ToolError
from server.files.cells import is_currency, quoted
from server.files.options import IGNORE
from server.files.sheets import comparable
from server.magento.model import Attribute, StoreModel
from server.magento.names import suggest

# A saved search shows these, and no list can set them.
_ONLY_SHOWN = ("type", "in_stock", "websites", "attribute_set", "created_at", "updated_at")
# Each field of a row, and its other headings.
_FIELDS = {
    "sku": ("product sku", "sku code"),
    "price": ("regular price", "base price"),
    "special_price": ("sale price",),
    "special_from": ("special_from_date", "special price from", "special price from date"),
    "special_to": ("special_to_date", "special price to", "special price to date"),
    "cost": ("cost price",),
    "quantity": ("qty", "stock", "stock quantity", "stock qty"),
    "source": ("source_code",),
    "status": ("enabled", "enable product"),
    "categories": ("category", "category_ids"),
    "currency": (),
    IGNORE: _ONLY_SHOWN,
}
_FIELD_BY_HEADING = {comparable(each): name for name, others in _FIELDS.items() for each in (name, *others)}
_MONEY = ("price", "special_price", "cost")
_WITH_UNIT = re.compile(r"(.+?)(?: in | ?[(\[]| )([^\s()\[\]]{1,4})[)\]]?")
_MOST_COLUMNS = 200


class Column(NamedTuple):
    heading: str
    field: str  # a field of the row, or the attribute's code
    attribute: Attribute | None = None

    @property
    def is_money(self) -> bool:
        return self.attribute.input == "price" if self.attribute else self.field in _MONEY


class Headings:
    def __init__(self, model: StoreModel, stated: Mapping[str, str], currency: str | None) -> None:
        self._attributes, self._currency, self._stated = model.attributes, currency, stated
        self._meanings = {comparable(heading): meaning for heading, meaning in stated.items()}

    def is_sku(self, heading: str) -> bool:
        return _FIELD_BY_HEADING.get(comparable(self._meant(heading))) == "sku"

    def columns(self, header: list[str], name: str) -> dict[int, Column]:
        """By position, without those that are ignored or have no heading."""
        if len(header) > _MOST_COLUMNS:
            raise ToolError(f"{name} has more than {_MOST_COLUMNS} columns. Remove those that do not change.")
        for heading in self._stated:
            if comparable(heading) not in map(comparable, header):
                raise ToolError(f"{name} has no column {heading!r}. {suggest(heading, filter(None, header))}")
        found = {index: self._column(heading, name) for index, heading in enumerate(header) if heading}
        columns = {index: column for index, column in found.items() if column.field != IGNORE}
        first: dict[str, Column] = {}
        for column in columns.values():
            if (other := first.setdefault(column.field, column)) is not column:
                raise ToolError(
                    f"{name}: the columns {quoted(other.heading)} and {quoted(column.heading)} both give "
                    f"{column.field}. Remove one."
                )
        return columns

    def only_shown(self, header: list[str]) -> list[str]:
        """The headings that are ignored without the caller having asked for that."""
        return [each for each in header if comparable(self._meant(each)) in map(comparable, _ONLY_SHOWN)]

    def _meant(self, heading: str) -> str:
        return self._meanings.get(comparable(heading), heading)

    def _column(self, heading: str, name: str) -> Column:
        meant = self._meant(heading)
        if column := self._named(heading, meant, name):
            return column
        found = _WITH_UNIT.fullmatch(meant[:100])
        column = self._named(heading, found[1], name) if found and is_currency(found[2], None) else None
        if found and column and column.is_money:
            if not is_currency(found[2], self._currency):
                raise ToolError(f"{name}: the column {quoted(heading)} is not in {self._currency}.")
            return column
        known = [*(_FIELDS.keys() - {IGNORE}), *self._attributes]
        raise ToolError(
            f"{name}: no field or attribute is called {quoted(meant)}. {suggest(meant, sorted(known))} "
            f"Rename the column, or give its field or {IGNORE!r} in `columns` (--column HEADING=FIELD)."
        )

    def _named(self, heading: str, meant: str, name: str) -> Column | None:
        wanted = comparable(meant)
        if field := _FIELD_BY_HEADING.get(wanted):
            return Column(heading, field)
        everything = self._attributes.values() if wanted else ()
        alike = (
            [each for each in everything if each.code == meant]
            or [each for each in everything if comparable(each.code) == wanted]
            or [each for each in everything if comparable(each.label) == wanted]
        )
        if len(alike) > 1:
            codes = " or ".join(each.code for each in alike)
            raise ToolError(f"{name}: the column {quoted(heading)} could be {codes}. Head it with the code.")
        if not alike:
            return None
        field = _FIELD_BY_HEADING.get(comparable(alike[0].code))
        return Column(heading, field) if field else Column(heading, alike[0].code, alike[0])
