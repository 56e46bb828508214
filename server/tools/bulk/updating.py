from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from itertools import islice

from server.changes.batches.kind import Batcher, BatchRow, Facts, Stage, Values, Weight, Write
from server.changes.plan import Batch, FieldArea, Plan, ToolCall
from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria
from server.magento.model import View
from server.magento.reader import StoreReader
from server.magento.routes import catalog, categories, prices, products, stock
from server.magento.routes.companion.products import SEARCH
from server.tools.bulk import fields, mass, matching, pricing, reading, shoppers, stocking, wishes, writing
from server.tools.bulk.arguments import BulkUpdate
from server.tools.bulk.rows import RowMaker
from server.tools.bulk.wishes import Wish
from server.tools.kit.results import money
from server.tools.kit.tool import Toolset
from server.tools.products import forms, levels, overrides, storefront
from server.tools.products.saving import RIGHT, product_entity

tools = Toolset("products")

_ROWS_AT_A_TIME = 500
# Of the store's time for a row, reads included.
_SECONDS = {"prices": 0.001 + storefront.REFRESH_SECONDS_A_SKU, "source": 0.008, "request": 0.3, "save": 0.6}
_SECONDS_BY_COMPANION = {"reindex": 0.015, "values": 0.002, "category": 0.02}
_PRICES_SHOWN = ("price", *fields.SPECIAL)


class _Products(Batcher):
    def entities(self, row: BatchRow) -> Sequence[str]:
        return [product_entity(row.key)]

    def is_counted(self, name: str) -> bool:
        return fields.source_in(name) is not None

    async def rows(self, store: StoreReader, args: BulkUpdate) -> AsyncIterator[Sequence[BatchRow]]:
        view = await names.view(store, args.store)
        maker = RowMaker(store, view)
        if args.filter is not None:
            async for matched in matching.wishes_for(store, args.filter, wishes.of_filter(args), view):
                yield await maker.rows(matched)
            return
        listed = await wishes.of_list(store, args, view)
        yield listed.rejected
        while chunk := list(islice(listed.wishes, _ROWS_AT_A_TIME)):
            yield await maker.rows(chunk)

    def weigh(self, facts: Facts, row: BatchRow) -> Weight:
        moves = [Decimal(), *pricing.moves(row)]
        return Weight(_seconds(facts, row), -min(moves), max(moves))

    async def read(self, store: StoreReader, facts: Facts, rows: Sequence[BatchRow]) -> Mapping[str, Values]:
        view, wanted = await reading.view_of(store, facts), {name for row in rows for name in row.before}
        await store.refresh_attributes(filter(fields.is_attribute, wanted - store.model.attributes.keys()))
        found = await reading.read(store, view, [row.key for row in rows], reading.Needs.of(wanted))
        return {
            row.key: {name: product.value(store.model, view, name) for name in row.before}
            for row in rows
            if (product := found.get(row.key.casefold()))
        }

    def recount(self, row: BatchRow, now: Values) -> Values:
        return stocking.recounted(row, now)

    async def writes(self, store: StoreReader, facts: Facts, rows: Sequence[BatchRow]) -> Sequence[Stage]:
        by_companion = _by_companion(facts) and mass.is_offered(store.model)
        return await writing.stages(
            store, await reading.view_of(store, facts), rows, by_companion=by_companion
        )

    def follow_up(self, facts: Facts, rows: Sequence[BatchRow]) -> Sequence[Stage]:
        if _by_companion(facts):
            return mass.reindex(rows)
        repriced = [row.key for row in rows if row.after.keys() & _PRICES_SHOWN]
        return [[Write(repriced, storefront.refresh)]] if repriced else []

    def without_follow_up(self, facts: Facts) -> str:
        return shoppers.NOTHING_REINDEXED if _by_companion(facts) else shoppers.NOT_REINDEXED

    async def last_look(self, store: StoreReader, facts: Facts, sample: Sequence[BatchRow]) -> Sequence[str]:
        repriced = [row for row in sample if row.done.keys() & _PRICES_SHOWN]
        view = await reading.view_of(store, facts)
        return await shoppers.still_to_do(store, view, repriced, rules_renewed=_by_companion(facts))


def _by_companion(facts: Facts) -> bool:
    """Settled with the plan, so that what the companion's routes write is always followed by its reindex."""
    return bool(facts.get("by_companion"))


def _seconds(facts: Facts, row: BatchRow) -> float:
    edited = any(map(fields.is_attribute, row.after)) or row.after.get("price", "") is None
    categories = sum(bool(fields.category_in(name)) for name in row.after)
    seconds = _SECONDS["prices"] * bool(row.after.keys() & fields.PRICES)
    seconds += _SECONDS["source" if facts["has_sources"] else "request"] * any(
        map(fields.source_in, row.after)
    )
    if not _by_companion(facts):
        return seconds + _SECONDS["request"] * categories + _SECONDS["save"] * edited
    ours = _SECONDS_BY_COMPANION
    edit = _SECONDS["save"] if row.after.keys() & mass.USUALLY_SAVED else ours["values"]
    reindex = ours["reindex"] * bool(row.after.keys() - fields.PRICES)  # that of prices is counted above
    return seconds + reindex + ours["category"] * categories + edit * edited


@tools.write(
    "Update many products",
    right=RIGHT,
    read_back=_Products(),
    routes=[catalog.PRODUCTS, prices.BASE_PRICES],
    may_use=[
        *(prices.BASE_PRICES_SAVE, prices.SPECIAL_PRICES, prices.SPECIAL_PRICES_SAVE),
        *(prices.SPECIAL_PRICES_DELETE, prices.COSTS, prices.COSTS_SAVE, prices.COSTS_DELETE),
        *(stock.SOURCE_ITEMS, stock.SOURCE_ITEMS_SAVE, stock.SOURCE_ITEMS_DELETE),
        *(stock.STOCK_ITEM, stock.STOCK_ITEM_SAVE, categories.ASSIGN, categories.UNASSIGN),
        *(storefront.REFRESH, products.SAVE, *forms.ROUTES, *matching.ROUTES, *mass.ROUTES),
    ],
    destructive=True,
    everyday=True,
)
async def bulk_update_products(store: StoreReader, args: BulkUpdate) -> Plan:
    """Change up to 50,000 products as one job with one undo: those of a `filter`, or `rows`, `csv` or a
    `file_id`. A filter prices the children of configurable and bundle products. It creates none."""
    view = await names.view(store, args.store)
    notes: Sequence[str] = ()
    if args.filter is None:
        listed = await wishes.of_list(store, args, view)
        what, count, notes = f"Update products from {listed.name}", listed.size, listed.notes
        areas = await wishes.areas_of(store, listed.wishes)
    else:
        wish = wishes.of_filter(args)
        what = f"{'; '.join(_in_words(args, wish)).capitalize()}: {matching.in_words(args.filter)}"
        areas = await wishes.areas_of(store, [wish])
        count = await matching.count(store, args.filter, view)
    await _check_prices(store, args, view, areas)
    return Plan(
        summary=what + (f", in the view {view.code}" if view else ""),
        entities=(),
        batch=Batch(expected_rows=count),
        effects=list(_effects(store, args, view, areas)),
        warnings=[*notes, *([overrides.INFERRED] if view and not store.model.offers(SEARCH) else ())],
        inverse=ToolCall(tool="bulk_update_products"),
        facts={
            "view": view and view.id,
            "has_sources": levels.has_sources(store.model),
            "by_companion": mass.is_offered(store.model),
        },
        further_areas=areas,
    )


async def _check_prices(
    store: StoreReader, args: BulkUpdate, view: View | None, areas: Sequence[FieldArea]
) -> None:
    today = datetime.now(store.model.zone(view)).date()
    if args.sale and args.sale.last_day < today:
        raise ToolError(f"The sale's last_day has passed: in the store it is {today}.")
    if view and "prices" in areas:
        price = Criteria(fields="scope").where("attribute_code", "price")
        if any(each.get("scope") == "global" for each in await store.search_all(catalog.ATTRIBUTES, price)):
            raise ToolError(
                "In this store prices are the same on all websites. Leave out `store` to change them."
            )


def _in_words(args: BulkUpdate, wish: Wish) -> Iterator[str]:
    if how := args.reprice:
        by = f" by {how.percent:+f}%" if how.percent else f" by {how.amount:+f}" if how.amount else ""
        yield f"move prices{by}{_ending(how.ending)}"
    if sale := args.sale:
        off = f"{sale.percent_off:f}%" if sale.percent_off else money(sale.amount_off or 0)
        start = f" from {sale.first_day}" if sale.first_day else ""
        yield f"{off} off{start} until {sale.last_day}{_ending(sale.ending)}"
    named = [*wish.prices, *["quantity"] * bool(wish.quantities), *["categories"] * wish.sets_categories]
    if named or wish.attributes:
        yield f"set {', '.join([*named, *wish.attributes])}"


def _ending(ending: Decimal | None) -> str:
    return "" if ending is None else f", ending in {money(ending).removeprefix('0')}"


def _effects(
    store: StoreReader, args: BulkUpdate, view: View | None, areas: Sequence[FieldArea]
) -> Iterator[str]:
    if args.filter is not None and "prices" in areas:
        yield matching.CHILDREN
    if args.sale:
        yield (
            f"The sale is a special price. Magento ends it when {args.sale.last_day} is over "
            f"({store.model.zone(view).key}), and needs its cron job to update listings then."
        )
    if "prices" in areas:
        yield f"Amounts are in {store.model.base_currency(view)}. Changed prices are reindexed."
    if "prices" in areas and (args.reprice or not args.sale) and not mass.is_offered(store.model):
        yield storefront.STALE_RULE_PRICES
    if view:
        yield f"Prices and status hold for the website {view.website.code}; stock and categories, for all."
