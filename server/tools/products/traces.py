"""Reads back the products that a change created, so that its undo can tell whether one was edited since."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from server.changes.plan import ToolCall
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.request import ALL_VIEWS
from server.magento.routes import catalog, stock
from server.tools.kit.results import quantity
from server.tools.products import asking, drafts, overrides, values

MAY_USE = (stock.SOURCE_ITEMS,)
DEFAULT_SOURCE = "default"
# What stays behind after an edit that was undone, or moves without one.
_BOOKKEEPING = {
    *("has_options", "required_options", "links_exist", "url_path"),
    *("image_label", "small_image_label", "thumbnail_label"),
}
_LISTS = ("product_links", "options", "media_gallery_entries", "tier_prices")


@dataclass(frozen=True)
class Trace:
    record: Record
    in_views: Mapping[str, Record]
    quantities: Mapping[str, Any]  # by source

    @property
    def quantity(self) -> int | float:
        return quantity(self.quantities.get(DEFAULT_SOURCE) or 0)

    def fields(self, model: StoreModel, codes: Sequence[str]) -> dict[str, Any]:
        """As `Draft.changes` names them."""
        record, held = self.record, values.stored_values(self.record)
        websites, categories = overrides.website_ids(record), list(map(int, held.get("category_ids", ())))
        columns = drafts.placed(model, record["type_id"], record["attribute_set_id"], websites, categories)
        return (
            {"sku": record["sku"], "quantity": self.quantity} | columns | asking.as_fields(model, held, codes)
        )

    def fingerprint(self) -> str:
        held, more = _content(self.record), self.record.get("extension_attributes") or {}
        own = {view: _content(record) for view, record in self.in_views.items()}
        whole = [
            {name: self.record.get(name) or None for name in ("id", "type_id", "attribute_set_id", *_LISTS)},
            {
                name: each
                for name, each in more.items()
                if each and name not in ("stock_item", "category_links")
            },
            {ALL_VIEWS: held} | {view: each for view, each in own.items() if each != held},
            {source: quantity(amount) for source, amount in self.quantities.items() if amount},
        ]
        return hashlib.sha256(orjson.dumps(whole, default=str, option=orjson.OPT_SORT_KEYS)).hexdigest()[:12]


async def traces_of(store: StoreReader, skus: Sequence[str]) -> dict[str, Trace]:
    """By SKU, those that exist."""

    async def found_in(scope: str) -> dict[str, Record]:
        criteria = Criteria().sorted_by("entity_id")
        return {
            each["sku"]: each
            for each in await search_among(store, catalog.PRODUCTS, "sku", skus, criteria, scope)
        }

    records = await found_in(ALL_VIEWS)
    websites = {each for record in records.values() for each in overrides.website_ids(record)}
    views = [view.code for view in overrides.views_of(store.model, websites)]
    in_views = dict(zip(views, await together(*map(found_in, views)), strict=True))
    quantities = await _quantities(store, list(records))
    await values.learn_labels(store, map(values.custom_values, records.values()))
    return {
        sku: Trace(
            record, {view: each[sku] for view, each in in_views.items() if sku in each}, quantities[sku]
        )
        for sku, record in records.items()
    }


async def learn_places(store: StoreReader, trace: Trace) -> None:
    if values.custom_values(trace.record).get("category_ids"):
        await store.refresh("categories")
    if trace.record["attribute_set_id"] not in store.model.attribute_sets:
        await store.refresh("attribute_sets")


def fingerprints(traces: Mapping[str, Trace]) -> dict[str, Any]:
    """For `Observed.result`, from which `deletion_of` takes them."""
    return {"fingerprints": {sku: each.fingerprint() for sku, each in traces.items()}} if traces else {}


def deletion_of(sku: str) -> ToolCall:
    return ToolCall(tool="delete_product", arguments={"sku": sku}, from_result={"as_created": "fingerprints"})


async def source_items(store: StoreReader, skus: Sequence[str]) -> list[Record]:
    if not store.model.sources:
        return []
    criteria = Criteria().sorted_by("sku").sorted_by("source_code")
    return await search_among(store, stock.SOURCE_ITEMS, "sku", skus, criteria)


async def _quantities(store: StoreReader, skus: Sequence[str]) -> dict[str, dict[str, Any]]:
    if store.model.sources:
        items = await source_items(store, skus)
        return {
            sku: {
                each["source_code"]: each["quantity"] for each in items if each["sku"].lower() == sku.lower()
            }
            for sku in skus
        }
    records = await together(*(store.get(catalog.PRODUCT(sku)) for sku in skus))
    return {
        each["sku"]: {DEFAULT_SOURCE: each["extension_attributes"]["stock_item"]["qty"]} for each in records
    }


def _content(record: Record) -> dict[str, Any]:
    held = values.stored_values(record)
    held["category_ids"] = sorted(held.get("category_ids", ()))
    return {
        code: value for code, value in held.items() if code not in _BOOKKEEPING and value != "no_selection"
    }
