"""Magento saves a layout whatever it refers to, and then shows nothing in that place."""

from collections import defaultdict
from collections.abc import Iterator

from server.layouts.nodes import Node
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.routes import catalog, cms
from server.tools.layouts import conditions
from server.tools.products.values import STATUSES, VISIBILITIES

# By field: what it names, where that is searched, by which column, that column's name in the answer,
# and what switches a record off.
_TARGETS = {
    "block_id": ("CMS block with the id", cms.BLOCKS, "block_id", "id", "active"),
    "page_id": ("CMS page with the id", cms.PAGES, "page_id", "id", "active"),
    "category_id": ("category with the id", catalog.CATEGORIES, "entity_id", "id", "is_active"),
    "product_id": ("product with the id", catalog.PRODUCTS, "entity_id", "id", "status,visibility"),
    "skus": ("product with the SKU", catalog.PRODUCTS, "sku", "sku", "status,visibility"),
}
ROUTES = list(dict.fromkeys(route for _, route, *_ in _TARGETS.values()))
_MOST_CHECKED = 200
_MOST_NAMED = 10


async def missing(store: StoreReader, root: Node) -> list[str]:
    """Warnings about what the new values name, and the store lacks or does not show."""
    named: dict[str, dict[str, Node]] = defaultdict(dict)
    for node in root.walk():
        for field, key in _named_by(node):
            named[field][key] = node
    found = await together(*(_missing(store, field, nodes) for field, nodes in named.items()))
    warnings = [warning for each in found for warning in each]
    return [*warnings, *await conditions.doubts(store, root)][:_MOST_NAMED]


def _named_by(node: Node) -> Iterator[tuple[str, str]]:
    old = node.stored.values if node.stored else {}
    new = {name: value for name, value in node.values.items() if value != old.get(name)}
    for field, value in (new | (new["link"] if isinstance(new.get("link"), dict) else {})).items():
        if field in _TARGETS:
            yield from ((field, str(each)) for each in (value if isinstance(value, list) else [value]))
    for condition in conditions.added_to(node):
        if condition["attribute"] == "category_ids":
            yield from (("category_id", each) for each in conditions.operands(condition))


async def _missing(store: StoreReader, field: str, nodes: dict[str, Node]) -> list[str]:
    noun, route, column, key_name, switches = _TARGETS[field]
    if not store.model.offers(route):
        return []
    keys = list(nodes)[:_MOST_CHECKED]
    records = await search_among(store, route, column, keys, Criteria(fields=f"{key_name},{switches}"))
    known = {str(each[key_name]).casefold(): each for each in records}
    warnings = []
    for key in keys:
        if not (record := known.get(key.casefold())):
            warnings.append(f"There is no {noun} {key}, which {nodes[key]} names.")
        elif why := _why_unseen(record):
            warnings.append(f"The {noun} {key}, which {nodes[key]} names, is {why}.")
    return warnings


def _why_unseen(record: Record) -> str | None:
    """By its default values, which a view may override."""
    if (
        False in (record.get("active"), record.get("is_active"))
        or record.get("status") == STATUSES["disabled"]
    ):
        return "disabled"
    return "not visible on its own" if record.get("visibility") == VISIBILITIES["not_visible"] else None
