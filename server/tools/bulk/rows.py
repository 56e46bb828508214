"""From wishes and what the store has to the rows of a plan."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from server.changes.batches.kind import BatchRow, Values
from server.errors import ToolError
from server.magento import names
from server.magento.errors import StoreError
from server.magento.model import View
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.tools.bulk import fields, reading
from server.tools.bulk.pricing import wanted_prices
from server.tools.bulk.reading import ALL_VIEWS_ID, Needs, Product
from server.tools.bulk.stocking import stays_out_of_stock, wanted_stock
from server.tools.bulk.wishes import Wish
from server.tools.products import asking, forms, urls, values


class RowMaker:
    """Lives for one listing, so that a name or an attribute set is looked up once."""

    def __init__(self, store: StoreReader, view: View | None) -> None:
        self._store, self._view = store, view
        self._today = datetime.now(store.model.zone(view)).date()
        self._forms: dict[tuple[int, str], forms.Form] = {}
        self._codes: set[str] = set()
        self._overridable: set[str] = set()
        self._categories: dict[str, int | ToolError] = {}

    async def rows(self, wishes: Sequence[Wish]) -> list[BatchRow]:
        store = self._store
        codes = {(await names.attribute(store, code)).code for wish in wishes for code in wish.attributes}
        needs = Needs(
            special=any(wish.sets_prices for wish in wishes),
            cost=any("cost" in wish.prices for wish in wishes),
            stock=any(wish.quantities for wish in wishes),
            record=any(wish.attributes or wish.sets_categories for wish in wishes),
            codes=codes,
            type=any(wish.sets_special or "cost" in wish.prices for wish in wishes),
        )
        if any(source not in (None, *store.model.sources) for wish in wishes for source in wish.quantities):
            await store.refresh("sources")
        if not codes <= self._codes:
            self._codes, self._forms = self._codes | codes, {}
        products = await reading.read(store, self._view, [wish.sku for wish in wishes], needs)
        return [await self._row_or_why_not(wish, products.get(wish.sku.casefold())) for wish in wishes]

    async def _row_or_why_not(self, wish: Wish, product: Product | None) -> BatchRow:
        if product is None:
            return wish.rejected("No product has this SKU.")
        try:
            return await self._row(wish, product)
        except StoreError:
            raise
        except ToolError as error:
            return wish.rejected(str(error))

    async def _row(self, wish: Wish, product: Product) -> BatchRow:
        _check_type(wish, product)
        wanted, notes = self._prices(wish, product) if wish.sets_prices else ({}, [])
        wanted |= wanted_stock(self._store.model, wish, product)
        wanted |= await self._memberships(wish, product) | await self._attributes(wish, product)
        now = self._now(product, [*wanted])
        after = {name: value for name, value in wanted.items() if value != now[name]}
        asking.check_editable(after)
        # What the new values were worked out from, or what is sent along with them.
        basis = {*after}
        basis.update(("price", *fields.SPECIAL) if basis & {*fields.SPECIAL} else ())
        basis.update(
            name for each in after if (source := fields.source_in(each)) for name in fields.stock(source)
        )
        basis.update([fields.inherited(name) for name in basis if self._view and name in fields.PRICES])
        if "url_key" in after:
            notes.append("A new URL key moves the product's page. The old address redirects to it.")
        if not self._view and after.keys() & self._kept_by_views(product):
            notes.append("A view that overrides one of these attributes keeps its own value.")
        row = BatchRow(
            product.sku, self._now(product, sorted(basis)), after, by_difference=wish.by_difference
        )
        if stays_out_of_stock(row):
            notes.append("It stays marked out of stock. To sell it, use update_stock with `in_stock: true`.")
        row.notes = [*notes, *filter(None, [wish.note])]
        for name, value in after.items():
            pair = [self._shown(product, name, each) for each in (now[name], value)]
            if pair != [now[name], value]:
                row.labels[name] = pair
        return row

    def _kept_by_views(self, product: Product) -> set[str]:
        """Without the companion, all that a view could override."""
        if product.record and "overrides" in product.record:
            return set(product.record["overrides"])
        return self._overridable if len(self._store.model.views) > 1 else set()

    def _now(self, product: Product, wanted: Sequence[str]) -> Values:
        return {name: product.value(self._store.model, self._view, name) for name in wanted}

    def _prices(self, wish: Wish, product: Product) -> tuple[Values, list[str]]:
        defaults = [fields.inherited(name) for name in fields.PRICES if self._view]
        wanted, notes = wanted_prices(wish, self._now(product, [*fields.PRICES, *defaults]), self._today)
        overridden = (held for view_id, held in product.prices.items() if view_id != ALL_VIEWS_ID)
        if not self._view and any(held.keys() & wanted.keys() for held in overridden):
            notes.append("A website has a price of its own, which stays. Give `store` to change that one.")
        return wanted, notes

    async def _memberships(self, wish: Wish, product: Product) -> Values:
        if not wish.sets_categories:
            return {}
        held = product.positions
        joins = [await self._category(name) for name in (*(wish.categories or ()), *wish.add_categories)]
        leaves = [await self._category(name) for name in wish.remove_categories]
        if {*joins} & {*leaves}:
            raise ToolError("A category is both added and removed.")
        wanted = dict.fromkeys(leaves if wish.categories is None else held) | {
            each: held.get(each, 0) for each in joins
        }
        return {fields.category(self._store.model, each): position for each, position in wanted.items()}

    async def _category(self, name: str) -> int:
        if name not in self._categories:
            try:
                self._categories[name] = await names.category(self._store, name, fresh=True)
            except StoreError:
                raise
            except ToolError as error:
                self._categories[name] = error
        if isinstance(found := self._categories[name], ToolError):
            raise ToolError(str(found))
        return found

    async def _attributes(self, wish: Wish, product: Product) -> Values:
        wanted: Values = {}
        for given, value in wish.attributes.items():
            assert product.record
            code, form = (await names.attribute(self._store, given)).code, await self._form(product.record)
            if code in wanted:
                raise ToolError(f"{code} is given twice. Give it once.")
            field = form.field(code)
            stored = reading.comparable(
                self._store.model, code, await forms.stored_value(self._store, field, value)
            )
            if wish.row and _differs_only_in_padding(
                product.value(self._store.model, self._view, code), stored
            ):
                continue
            if self._view and field.get("scope") == "global":
                raise ToolError(f"{code} is the same in all views. Leave out `store` to change it.")
            if field.get("scope") != "global":
                self._overridable.add(code)
            if not self._view and stored is None and (field.get("is_required") or code in values.WORDS):
                raise ToolError(f"{code} cannot be empty.")
            if code == "url_key":
                if self._view or stored is None:
                    raise ToolError("Use update_product for a view's URL key, or to make one anew.")
                urls.check_form(stored)
            own, default = (product.value(self._store.model, each, code) for each in (self._view, None))
            as_default = self._view and stored == default != own
            wanted[code] = None if as_default else stored
        return wanted

    async def _form(self, record: Record) -> forms.Form:
        kind = record["attribute_set_id"], record["type_id"]
        if kind not in self._forms:
            self._forms[kind] = await forms.form_of(self._store, *kind, sorted(self._codes))
        return self._forms[kind]

    def _shown(self, product: Product, name: str, value: Any) -> Any:
        model = self._store.model
        if fields.category_in(name):
            return value is not None
        if fields.source_in(name):
            return value
        if self._view and value is None and (default := product.value(model, None, name)) is not None:
            return f"{self._shown(product, name, default)} (as in all views)"
        return values.shown(model, name, value) if fields.is_attribute(name) else value


def _differs_only_in_padding(held: Any, listed: Any) -> bool:
    """A sheet's cells lose the space around them, and their kind of line end."""
    return isinstance(held, str) and held != listed and held.strip().splitlines() == str(listed).splitlines()


def _check_type(wish: Wish, product: Product) -> None:
    kind = product.parent_type
    if kind and (wish.quantities or "cost" in wish.prices):
        raise ToolError(f"A {kind} product has no quantity or cost of its own. Name its children.")
    if kind == "bundle" and wish.sets_special:
        raise ToolError("A bundle's special price is a percentage. Set it with update_product.")
    if kind and wish.sets_prices and "price" not in product.prices.get(ALL_VIEWS_ID, {}):
        raise ToolError(f"A {kind} product takes its price from its children. Name them, or use a filter.")
