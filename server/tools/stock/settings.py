"""A stock item's settings. Magento ignores each until its `use_config_` flag is off."""

from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import Field, WithJsonSchema

from server.magento.paging import Record
from server.tools.kit.args import PLAIN, Args
from server.tools.kit.results import quantity
from server.tools.products.levels import LARGEST_QUANTITY, Count, amount

Backorders = Literal["no", "yes", "yes_and_tell_the_customer"]
Units = Annotated[
    Decimal, Field(ge=0, le=LARGEST_QUANTITY, decimal_places=4), PLAIN, WithJsonSchema({"type": "number"})
]
Value = bool | str | int | float

INHERITED = "the store's default"
_BACKORDERS: dict[Backorders, int] = {"no": 0, "yes": 1, "yes_and_tell_the_customer": 2}


class StockSettings(Args):
    manage_stock: bool | None = None
    backorders: Backorders | None = None
    min_qty: Count | None = None
    notify_stock_qty: Units | None = None
    min_sale_qty: Units | None = None
    max_sale_qty: Units | None = None

    def differing_from(self, item: Record) -> dict[str, Value | None]:
        """None stands for the store's default."""
        given = {name: value for name, value in self if name in self.model_fields_set}
        wanted = {name: quantity(each) if isinstance(each, Decimal) else each for name, each in given.items()}
        return {name: value for name, value in wanted.items() if value != own(item, name)}


NAMES = tuple(StockSettings.model_fields)


def in_force(item: Record, name: str) -> Value:
    if name == "manage_stock":
        return bool(item.get(name))
    if name == "backorders":
        return next((word for word, code in _BACKORDERS.items() if code == (item.get(name) or 0)), "yes")
    return quantity(amount(item.get(name)))


def own(item: Record, name: str) -> Value | None:
    return None if item.get(f"use_config_{name}") else in_force(item, name)


def in_words(value: Value | None) -> Value:
    return INHERITED if value is None else value


def as_stored(wanted: dict[str, Any]) -> Record:
    stored = {name: _BACKORDERS.get(value, value) for name, value in wanted.items() if value is not None}
    flags = {f"use_config_{name}": value is None for name, value in wanted.items()}
    if "min_sale_qty" in wanted:  # the one flag that Magento takes only as a number
        return stored | flags | {"use_config_min_sale_qty": int(wanted["min_sale_qty"] is None)}
    return stored | flags
