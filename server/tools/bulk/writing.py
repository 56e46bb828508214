"""The requests for a batch of rows: routes for many products, and one for each where there is none."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from server.changes.batches.kind import BatchRow, Stage, Values, Write
from server.magento.errors import rejections
from server.magento.model import View
from server.magento.names import scope_of
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import Route
from server.magento.routes import categories, prices, stock
from server.magento.routes.companion.products import SET_MEMBERS
from server.tools.bulk import fields, mass, reading
from server.tools.bulk.reading import ALL_VIEWS_ID
from server.tools.products import forms, levels, saving

Entries = Mapping[str, Sequence[Any]]  # by SKU, its part of a request's list


async def stages(
    store: StoreReader, view: View | None, rows: Sequence[BatchRow], *, by_companion: bool
) -> list[Stage]:
    """Saves go first: one writes back the prices and stock that it found, and must not race the others."""
    to_do = {row.key: row.to_do for row in rows}
    by_save = await _only_a_save_empties(store, view, to_do)
    edits = _edits(to_do, by_save)
    at_once = await mass.without_a_save(store, edits) if by_companion else {}
    saved = {sku: wanted for sku, wanted in edits.items() if sku not in at_once}
    views = (
        [each.id for each in store.model.views if each.website == view.website] if view else [ALL_VIEWS_ID]
    )

    def priced(name: str) -> Entries:
        return {
            sku: [{"sku": sku, "store_id": each, name: wanted[name]} for each in views]
            for sku, wanted in to_do.items()
            if wanted.get(name)
        }

    no_cost = {
        sku: [sku] for sku, wanted in to_do.items() if wanted.get("cost", "") is None and sku not in by_save
    }
    ended, begun = _special_prices(rows, views)
    in_turn = [
        *mass.values(at_once, scope_of(view)),
        *_for_all(prices.BASE_PRICES_SAVE, "prices", priced("price")),
        *_for_all(prices.SPECIAL_PRICES_DELETE, "prices", ended, needs_next=bool(begun.keys() & ended)),
        *_for_all(prices.SPECIAL_PRICES_SAVE, "prices", begun),
        *_for_all(prices.COSTS_SAVE, "prices", priced("cost")),
        *_for_all(prices.COSTS_DELETE, "skus", no_cost),
        *(_source_items(rows) if levels.has_sources(store.model) else _stock_items(rows)),
        # Each saves the whole category.
        *(
            mass.memberships(rows)
            if by_companion and store.model.offers(SET_MEMBERS)
            else (write for row in rows for write in _memberships(row))
        ),
    ]
    return [await _saves(store, view, saved, by_companion=by_companion), *([write] for write in in_turn)]


def _for_all(route: Route, name: str, entries: Entries, *, needs_next: bool = False) -> list[Write]:
    def request(skus: Sequence[str]) -> Any:
        return route(body={name: [entry for sku in skus for entry in entries[sku]]})

    return [Write(list(entries), request, _refusals(entries), needs_next)] if entries else []


def _refusals(entries: Entries) -> Callable[[Any], Mapping[str, str]]:
    def named(answer: Any) -> dict[str, str]:
        reasons = zip(answer, rejections(answer), strict=True) if isinstance(answer, list) else ()
        return {
            sku: f"Magento refused: {reason}"
            for row, reason in reasons
            for sku in row.get("parameters") or ()
            if isinstance(sku, str) and sku in entries
        }

    return named


def _special_prices(rows: Sequence[BatchRow], views: Sequence[int]) -> tuple[Entries, Entries]:
    """Those to delete, and those to save afterwards."""
    ended, begun = {}, {}
    for row in (row for row in rows if row.to_do.keys() & fields.SPECIAL):
        before, after = row.before | row.done, row.before | row.after
        days = {f"price_{end}": after[f"special_{end}"] for end in ("from", "to")}
        # Only a delete clears a date, and one that an earlier special price left behind cannot be seen.
        stale = any(
            after[name] is None and (before[name] or not before["special_price"]) for name in fields.SPECIAL
        )
        if stale:
            ended[row.key] = [{"sku": row.key, "store_id": each, "price": 0} for each in views]
        if after["special_price"]:
            entry = {name: day if " " in day else f"{day} 00:00:00" for name, day in days.items() if day}
            entry |= {"sku": row.key, "price": after["special_price"]}
            begun[row.key] = [entry | {"store_id": each} for each in views]
    return ended, begun


def _levels(row: BatchRow) -> list[Record]:
    after = row.before | row.after
    sources = sorted({source for name in row.to_do if (source := fields.source_in(name))})
    return [
        {"sku": row.key, "source_code": source, "quantity": after[count], "status": int(bool(after[flag]))}
        for source in sources
        for count, flag in [fields.stock(source)]
    ]


def _source_items(rows: Sequence[BatchRow]) -> list[Write]:
    saved: dict[str, list[Record]] = {}
    deleted: dict[str, list[Record]] = {}
    for item in (item for row in rows for item in _levels(row)):
        if item["quantity"] is None:
            deleted.setdefault(item["sku"], []).append(item | {"quantity": 0})
        else:
            saved.setdefault(item["sku"], []).append(item)
    return [
        *_for_all(stock.SOURCE_ITEMS_SAVE, "sourceItems", saved),
        *_for_all(stock.SOURCE_ITEMS_DELETE, "sourceItems", deleted),
    ]


def _stock_items(rows: Sequence[BatchRow]) -> list[Write]:
    return [
        Write.one(row.key, stock.STOCK_ITEM_SAVE(row.key, 1, body={"stockItem": item}))
        for row in rows
        for level in _levels(row)
        for item in [{"qty": level["quantity"], "is_in_stock": bool(level["status"])}]
    ]


def _memberships(row: BatchRow) -> list[Write]:
    writes = []
    for name, position in row.to_do.items():
        if (category_id := fields.category_in(name)) and position is None:
            writes.append(Write.one(row.key, categories.UNASSIGN(category_id, row.key)))
        elif category_id:
            link = {"sku": row.key, "position": position, "category_id": str(category_id)}
            writes.append(Write.one(row.key, categories.ASSIGN(category_id, body={"productLink": link})))
    return writes


async def _only_a_save_empties(
    store: StoreReader, view: View | None, to_do: Mapping[str, Values]
) -> set[str]:
    """No route deletes a website's price, and the one for costs deletes those of every website."""
    emptied = [
        sku for sku, wanted in to_do.items() if None in (wanted.get("price", ""), wanted.get("cost", ""))
    ]
    if view or not emptied:
        return set(emptied)
    costs = await store.get(prices.COSTS(body={"skus": emptied}))
    return {str(each["sku"]) for each in costs if each["store_id"] != ALL_VIEWS_ID}


def _edits(to_do: Mapping[str, Values], by_save: set[str]) -> dict[str, Values]:
    """By SKU, what none of Magento's own batch routes can write."""
    edits = {
        sku: {
            name: value
            for name, value in wanted.items()
            if fields.is_attribute(name) or (sku in by_save and name in ("price", "cost") and value is None)
        }
        for sku, wanted in to_do.items()
    }
    return {sku: wanted for sku, wanted in edits.items() if wanted}


async def _saves(
    store: StoreReader, view: View | None, edits: Mapping[str, Values], *, by_companion: bool
) -> list[Write]:
    records = await reading.records_of(store, view, edits)
    known: dict[tuple[int, str], forms.Form] = {}
    writes = []
    for sku in edits:
        if record := records.get(sku.casefold()):
            kind = record["attribute_set_id"], record["type_id"]
            known[kind] = known.get(kind) or await forms.form_of(store, *kind)
            request = saving.save_request(record, known[kind], edits[sku], view, by_companion=by_companion)
            writes.append(Write.one(sku, request))
    return writes
