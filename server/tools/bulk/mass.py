"""The companion's requests for a batch of rows, each of which changes or reindexes many products."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from server.changes.batches.kind import BatchRow, Stage, Values, Write
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import StoreRequest
from server.magento.routes.companion.products import (
    MASS_ATTRIBUTES,
    REINDEX,
    SAVE_IN_VIEW,
    SET_MEMBERS,
    SET_VALUES,
)
from server.tools.bulk import fields

ROUTES = (MASS_ATTRIBUTES, SET_VALUES, SET_MEMBERS, SAVE_IN_VIEW, REINDEX)
# For the estimate alone. The companion says which attributes need a save.
USUALLY_SAVED = {"url_key", "visibility"}


def is_offered(model: StoreModel) -> bool:
    return model.offers(SET_VALUES) and model.offers(REINDEX)


async def without_a_save(store: StoreReader, edits: Mapping[str, Values]) -> dict[str, Values]:
    """Of the edits by SKU, those that `values` takes whole. A product that is saved gets all in its save."""
    codes = set(await store.get(MASS_ATTRIBUTES())) if edits else set()
    return {sku: wanted for sku, wanted in edits.items() if wanted.keys() <= codes}


def values(edits: Mapping[str, Values], scope: str) -> list[Write]:
    entries = {
        sku: [{"sku": sku, "code": code, "value": value} for code, value in wanted.items()]
        for sku, wanted in edits.items()
    }
    return [_listing(partial(SET_VALUES, scope=scope), "values", entries)] if entries else []


def memberships(rows: Sequence[BatchRow]) -> list[Write]:
    """One for each category."""
    by_category: dict[int, dict[str, list[Record]]] = defaultdict(dict)
    for row in rows:
        for name, position in row.to_do.items():
            if category_id := fields.category_in(name):
                by_category[category_id][row.key] = [{"sku": row.key, "position": position}]
    return [_listing(partial(SET_MEMBERS, each), "members", by_category[each]) for each in by_category]


def reindex(rows: Sequence[BatchRow]) -> list[Stage]:
    changed = sorted({_kind(name) for row in rows for name in row.after})
    if not changed:
        return []
    return [[Write([row.key for row in rows], lambda skus: REINDEX(body={"skus": skus, "changed": changed}))]]


def _kind(name: str) -> str:
    if fields.is_attribute(name):
        return "attributes"
    return "stock" if fields.source_in(name) else "categories" if fields.category_in(name) else "prices"


def _listing(route: Callable[..., StoreRequest], name: str, entries: Mapping[str, list[Record]]) -> Write:
    def request(skus: Sequence[str]) -> StoreRequest:
        return route(body={name: [entry for sku in skus for entry in entries[sku]]})

    def refusals(answer: Any) -> dict[str, str]:
        return {each["sku"]: f"Magento refused: {each['reason']}" for each in answer}

    return Write(list(entries), request, refusals)
