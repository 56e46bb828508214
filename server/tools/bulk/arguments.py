from datetime import date
from decimal import Decimal
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, WithJsonSchema, model_validator

from server.changes.batches.kind import MOST_ROWS
from server.files.options import SheetOptions
from server.tools.kit.args import PLAIN, Amount, Args, FileId, Sku, StoreName, Text, WithFiles
from server.tools.products.filters import ProductFilter
from server.tools.products.values import AttributeValue, Status


def _day(given: object) -> date:
    try:
        return date.fromisoformat(str(given))
    except ValueError:
        raise ValueError("give a day, such as 2026-03-31") from None


_AS_TEXT = WithJsonSchema({"type": "string"})
Day = Annotated[date, BeforeValidator(_day), _AS_TEXT]
Signed = Annotated[Decimal, Field(max_digits=12, decimal_places=4), PLAIN, _AS_TEXT]
Ending = Annotated[Decimal, Field(ge=0, lt=1, decimal_places=2), PLAIN, _AS_TEXT]
Names = Annotated[
    list[Text], Field(max_length=50), WithJsonSchema({"type": "array", "items": {"type": "string"}})
]
Attributes = Annotated[dict[Text, AttributeValue], Field(max_length=50), WithJsonSchema({"type": "object"})]


class Fields(Args):
    price: Amount | None = None
    special_price: Amount | None = None
    special_from: Day | None = None
    special_to: Day | None = None
    cost: Amount | None = None
    quantity: Amount | None = None
    quantity_change: Signed | None = None
    source: Text | None = None
    status: Status | None = None
    categories: Names | None = None
    """Replaces all."""
    add_categories: Names | None = None
    remove_categories: Names | None = None
    attributes: Attributes | None = None
    """By code and label."""
    clear: Names | None = None
    """Fields or codes to empty; with `store`, to inherit again."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.quantity is not None and self.quantity_change is not None:
            raise ValueError("give quantity or quantity_change, not both")
        if self.categories is not None and (self.add_categories or self.remove_categories):
            raise ValueError("`categories` replaces all, so leave out add_categories and remove_categories")
        return self


class ProductRow(Fields):
    sku: Sku


class Sale(Args):
    percent_off: Annotated[Decimal, Field(gt=0, lt=100, decimal_places=4), PLAIN, _AS_TEXT] | None = None
    amount_off: Annotated[Amount, Field(gt=0)] | None = None
    ending: Ending | None = None
    """Such as .99; rounds down."""
    first_day: Day | None = None
    last_day: Day

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.percent_off is None) == (self.amount_off is None):
            raise ValueError("give either percent_off or amount_off")
        if self.first_day and self.first_day > self.last_day:
            raise ValueError("last_day is before first_day")
        return self


class Reprice(Args):
    percent: Annotated[Signed, Field(gt=-100, le=10_000)] | None = None
    amount: Signed | None = None
    ending: Ending | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if None not in (self.percent, self.amount) or self.percent is self.amount is self.ending is None:
            raise ValueError("give percent or amount, or just an ending")
        return self


class BulkUpdate(SheetOptions, WithFiles):
    filter: Annotated[ProductFilter, WithJsonSchema({"type": "object"})] | None = None
    """The filters of search_products; {} is all. Needs `sale`, `reprice` or `set`."""
    sale: Sale | None = None
    """A special price that ends by itself."""
    reprice: Reprice | None = None
    """Moves base prices; negative lowers."""
    set: Fields | None = None
    rows: (
        Annotated[
            list[ProductRow],
            Field(min_length=1, max_length=MOST_ROWS, fail_fast=True),
            WithJsonSchema({"type": "array", "items": {"type": "object"}}),
        ]
        | None
    ) = None
    """Each with `sku` and fields as in `set`."""
    csv: Annotated[str, Field(min_length=1)] | None = None
    """With a header: sku, price, qty, any attribute…"""
    file_id: FileId | None = None
    store: StoreName = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if sum(each is not None for each in (self.filter, self.rows, self.csv, self.file_id)) != 1:
            raise ValueError("Give one of filter, rows, csv and file_id")
        if (self.filter is None) == bool(self.sale or self.reprice or self.set):
            raise ValueError("A filter needs sale, reprice or set, and those need a filter")
        return self
