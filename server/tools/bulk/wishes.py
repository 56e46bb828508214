"""What is asked for each SKU, in one form whether it came as rows, as a list or with a filter."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from server.changes.batches.kind import BatchRow
from server.changes.plan import FieldArea
from server.errors import ToolError
from server.files.product_lists import ListedProduct, ProductList, read_product_list
from server.magento import names
from server.magento.model import View
from server.magento.reader import StoreReader
from server.tools.bulk import fields
from server.tools.bulk.arguments import BulkUpdate, Fields, Reprice, Sale
from server.tools.kit.results import money
from server.tools.products import asking
from server.tools.products.values import AttributeValue


@dataclass(slots=True, kw_only=True)
class Wish:
    sku: str
    row: int | None = None
    prices: dict[str, str | None] = field(default_factory=dict)  # None empties one
    sale: Sale | None = None
    reprice: Reprice | None = None
    quantities: dict[str | None, Decimal] = field(default_factory=dict)  # by source, if one was named
    by_difference: bool = False
    categories: Sequence[str] | None = None
    add_categories: Sequence[str] = ()
    remove_categories: Sequence[str] = ()
    attributes: dict[str, AttributeValue | None] = field(default_factory=dict)
    note: str | None = None

    @property
    def asks_anything(self) -> bool:
        return bool(self.sets_prices or self.quantities or self.sets_categories or self.attributes)

    @property
    def sets_prices(self) -> bool:
        return bool(self.prices or self.sale or self.reprice)

    @property
    def sets_special(self) -> bool:
        return bool(self.sale or self.prices.keys() & fields.SPECIAL)

    @property
    def sets_categories(self) -> bool:
        return bool(self.categories is not None or self.add_categories or self.remove_categories)

    def without_prices_and_stock(self) -> "Wish":
        return replace(self, prices={}, sale=None, reprice=None, quantities={})

    def only_prices_and_stock(self) -> "Wish":
        return replace(self, categories=None, add_categories=(), remove_categories=(), attributes={})

    def rejected(self, why: str) -> BatchRow:
        return BatchRow.rejected(self.sku, f"Row {self.row}: {why}" if self.row else why)


class Listed(NamedTuple):
    name: str
    size: int
    wishes: Iterator[Wish]
    rejected: Sequence[BatchRow] = ()
    notes: Sequence[str] = ()


def of_filter(args: BulkUpdate) -> Wish:
    """What is asked of every product that matches."""
    wish = replace(_given("", None, args.set or Fields()), sale=args.sale, reprice=args.reprice)
    if (args.reprice and "price" in wish.prices) or (args.sale and wish.prices.keys() & fields.SPECIAL):
        raise ToolError("`set` gives a price that `sale` or `reprice` works out. Leave one of them out.")
    if not wish.asks_anything:
        raise ToolError("`set` names nothing to change.")
    return wish


async def of_list(store: StoreReader, args: BulkUpdate, view: View | None) -> Listed:
    if args.rows:
        given = (_given(row.sku, number, row) for number, row in enumerate(args.rows, 1))
        return Listed("a list", len(args.rows), _by_sku(given, [row.sku for row in args.rows]))
    file = await args.file(args.file_id) if args.file_id else None
    name, content = (file.name, file.content) if file else ("the CSV text", args.csv or "")

    def read() -> ProductList:
        return read_product_list(content, name, store.model, args, store.model.base_currency(view))

    try:
        found = read()
    except ToolError:
        # A column may be an attribute that is newer than the model.
        known = store.model.attributes.keys()
        await store.refresh("attributes")
        if store.model.attributes.keys() <= known:
            raise
        found = read()
    rejected = [
        Wish(sku=each.sku or "(no SKU)", row=each.row).rejected(f"{each.reason}.") for each in found.rejected
    ]
    wishes = _by_sku(map(_listed, found.rows), [row.sku for row in found.rows])
    return Listed(name, len(found.rows) + len(rejected), wishes, rejected, found.notes)


async def areas_of(store: StoreReader, wishes: Iterable[Wish]) -> list[FieldArea]:
    """Refuses an attribute that the store lacks, or that is a field of its own here."""
    areas: set[FieldArea] = set()
    codes: set[str] = set()
    for wish in wishes:
        touched: Mapping[FieldArea, object] = {
            "prices": wish.sets_prices,
            "stock": wish.quantities,
            "categories": wish.sets_categories,
        }
        areas.update(area for area, is_touched in touched.items() if is_touched)
        codes.update(wish.attributes)
    for code in sorted(codes):
        attribute = await names.attribute(store, code)
        own = asking.field_of(attribute.code)
        if not fields.is_attribute(own):
            raise ToolError(f"Give {own} as a field of its own, not among the attributes.")
        if own in asking.DESIGN:
            raise ToolError(
                f"{own} is part of a product's design, which has a right of its own. Use update_product."
            )
        areas.update(asking.areas_of(store.model, [own]))
    return sorted(areas)


def _given(sku: str, row: int | None, given: Fields) -> Wish:
    prices = {name: _text(value) for name in fields.PRICES if (value := getattr(given, name)) is not None}
    attributes: dict[str, AttributeValue | None] = {**(given.attributes or {})}
    if given.status:
        if "status" in attributes:
            raise ToolError("status is given twice. Give it once.")
        attributes["status"] = given.status
    for name in given.clear or ():
        if name in prices or name in attributes:
            raise ToolError(f"{name} is both given and in `clear`. Leave one out.")
        (prices if name in fields.PRICES else attributes)[name] = None
    amount = given.quantity if given.quantity_change is None else given.quantity_change
    return Wish(
        sku=sku,
        row=row,
        prices=prices,
        quantities={} if amount is None else {given.source: amount},
        by_difference=given.quantity_change is not None,
        categories=given.categories,
        add_categories=given.add_categories or (),
        remove_categories=given.remove_categories or (),
        attributes=attributes,
    )


def _listed(row: ListedProduct) -> Wish:
    attributes: dict[str, AttributeValue | None] = {
        code: f"{value:f}" if isinstance(value, Decimal) else str(value) if isinstance(value, date) else value
        for code, value in row.attributes.items()
    }
    return Wish(
        sku=row.sku,
        row=row.row,
        prices={name: _text(value) for name in fields.PRICES if (value := getattr(row, name)) is not None},
        quantities={} if row.quantity is None else {row.source: row.quantity},
        categories=row.categories,
        attributes=attributes | ({"status": row.status} if row.status else {}),
    )


def _text(value: Any) -> str | None:
    return money(value) if isinstance(value, Decimal) else str(value)


def _by_sku(wishes: Iterable[Wish], skus: Sequence[str]) -> Iterator[Wish]:
    """One wish for a SKU that has a row for each of its sources, in the place of its last row."""
    last = {sku.casefold(): index for index, sku in enumerate(skus)}
    waiting: dict[str, Wish] = {}
    for index, wish in enumerate(wishes):
        sku = wish.sku.casefold()
        whole = _merged(waiting.pop(sku), wish) if sku in waiting else wish
        if last[sku] == index:
            yield whole
        else:
            waiting[sku] = whole


def _merged(first: Wish, second: Wish) -> Wish:
    sources = [source and source.casefold() for source in (*first.quantities, *second.quantities)]
    agree = (
        all(second.prices.get(name, value) == value for name, value in first.prices.items())
        and all(second.attributes.get(code, value) == value for code, value in first.attributes.items())
        and first.by_difference == second.by_difference
        and (not second.sets_categories or _categories(first) == _categories(second))
    )
    if not (
        agree and first.quantities and second.quantities and all(sources) and len({*sources}) == len(sources)
    ):
        raise ToolError(
            f"Rows {first.row} and {second.row} are both for the SKU {first.sku!r} (Magento ignores letter "
            "case). Keep one. A SKU may repeat only to give its quantity at another source."
        )
    return replace(
        first,
        prices=first.prices | second.prices,
        attributes=first.attributes | second.attributes,
        quantities=first.quantities | second.quantities,
    )


def _categories(wish: Wish) -> object:
    return wish.categories, wish.add_categories, wish.remove_categories
