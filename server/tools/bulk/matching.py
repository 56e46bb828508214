"""The products of a filter, a page at a time, with the children that carry a parent's price and stock."""

from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

import orjson

from server.changes.batches.kind import MOST_ROWS
from server.errors import ToolError
from server.magento.batches import search_among
from server.magento.criteria import Criteria
from server.magento.model import View
from server.magento.names import scope_of
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import ALL_VIEWS
from server.magento.routes import catalog
from server.magento.routes.companion.products import SEARCH
from server.tools.bulk.wishes import Wish
from server.tools.products import filters, lean, levels, parts, values
from server.tools.products.filters import ProductFilter

ROUTES = filters.MAY_USE
CHILDREN = (
    "A configurable, grouped or dynamic bundle product has no price of its own, so its children are priced, "
    "also where they are sold alone."
)

_PAGE = 300
_FIELDS = (
    "id,sku,type_id,custom_attributes,product_links,"
    "extension_attributes[configurable_product_links,bundle_product_options]"
)
_AS_A_CHILD = "Changed as the child of a product that matches, though it does not match itself."


def in_words(wanted: ProductFilter) -> str:
    given = wanted.model_dump(mode="json", exclude_none=True)
    said = [
        f"{name} {each if isinstance(each, str) else orjson.dumps(each).decode()}"
        for name, each in given.items()
    ]
    return f"products with {', '.join(said)}"[:300] if said else "all products"


async def count(store: StoreReader, wanted: ProductFilter, view: View | None) -> int:
    if wanted.category:
        await store.refresh("categories")  # a subcategory may be newer than the model
    await _check_exist(store, wanted.skus or ())
    criteria = await filters.criteria_for(store, wanted, "id")
    if search := filters.lean_search(store, wanted):
        total = (await search.page(criteria, 1, 0, scope_of(view))).total
    else:
        total = (await store.search(catalog.PRODUCTS, criteria, 1, 0, scope_of(view))).total
    if not total:
        raise ToolError("No product matches that filter. Try it with search_products.")
    if total > MOST_ROWS:
        raise ToolError(f"{total:,} products match, and one change takes {MOST_ROWS:,}. Narrow the filter.")
    return total


async def wishes_for(
    store: StoreReader, wanted: ProductFilter, wish: Wish, view: View | None
) -> AsyncIterator[list[Wish]]:
    """Children come last, since any of them may yet turn out to match."""
    matched_ids: set[int] = set()
    matched_skus: set[str] = set()
    variant_ids: set[int] = set()
    part_skus: dict[str, str] = {}
    async for page in _pages(store, wanted, view, with_parts=wish.sets_prices):
        wishes = []
        for product in page:
            matched_ids.add(product["id"])
            matched_skus.add(product["sku"].casefold())
            variant_ids.update(
                map(int, (product.get("extension_attributes") or {}).get("configurable_product_links") or ())
            )
            part_skus |= {sku.casefold(): sku for sku in _priced_parts(product)}
            if (own := replace(_own_share(wish, product), sku=product["sku"])).asks_anything:
                wishes.append(own)
        yield wishes
    childs_share = replace(wish.only_prices_and_stock(), note=_AS_A_CHILD)
    for ids in _in_pages(sorted(variant_ids - matched_ids) if childs_share.asks_anything else ()):
        skus = await _skus_with(store, "entity_id", ids)
        matched_skus.update(sku.casefold() for sku in skus)
        yield [replace(childs_share, sku=sku) for sku in skus]
    others = (sku for key, sku in part_skus.items() if key not in matched_skus and wish.sets_prices)
    for skus in _in_pages(others):
        yield [replace(childs_share, sku=sku, quantities={}) for sku in skus]


async def _check_exist(store: StoreReader, skus: Sequence[str]) -> None:
    """A search just finds fewer, but a change would leave a mistyped one out without a word."""
    known = {sku.casefold() for sku in await _skus_with(store, "sku", skus)}
    if missing := [sku for sku in skus if sku.casefold() not in known]:
        raise values.no_such_product(missing[0])


async def _skus_with(store: StoreReader, field: str, keys: Sequence[str]) -> list[str]:
    if store.model.offers(SEARCH):
        found = await lean.Search(store).among(field, keys, ALL_VIEWS)
    else:
        criteria = Criteria(fields="sku").sorted_by("entity_id")
        found = await search_among(store, catalog.PRODUCTS, field, keys, criteria)
    return [each["sku"] for each in found]


async def _pages(
    store: StoreReader, wanted: ProductFilter, view: View | None, *, with_parts: bool
) -> AsyncIterator[list[Record]]:
    if wanted.category:
        await store.refresh("categories")
    criteria, last = (await filters.criteria_for(store, wanted, _FIELDS)).sorted_by("entity_id"), 0
    search, scope = filters.lean_search(store, wanted, ["price_type"], ["variants"]), scope_of(view)
    while True:
        # By id, since an edit meanwhile would shift numbered pages.
        after = criteria.where("entity_id", last, "gt")
        if search:
            page, total = await search.page(after, _PAGE, 0, scope)
            yield await _with_parts(store, page, scope) if with_parts else page
        else:
            page, total = await store.search(catalog.PRODUCTS, after, _PAGE, 0, scope)
            found = await levels.levels_of(store, page) if wanted.by_stock and page else None
            yield [each for each in page if found is None or wanted.admits(found[each["id"]])]
        if not page or len(page) >= total:
            return
        last = page[-1]["id"]


async def _with_parts(store: StoreReader, page: list[Record], scope: str) -> list[Record]:
    """Only stock REST lists the parts of bundle and grouped products."""
    ids = [each["id"] for each in page if each["type_id"] in ("bundle", "grouped")]
    criteria = Criteria(fields=_FIELDS).sorted_by("entity_id")
    found = await search_among(store, catalog.PRODUCTS, "entity_id", ids, criteria, scope)
    whole = {each["id"]: each for each in found}
    return [whole.get(each["id"], each) for each in page]


def _own_share(wish: Wish, product: Record) -> Wish:
    if product["type_id"] not in values.PARENT_TYPES:
        return wish
    if product["type_id"] != "configurable" and not replace(wish, quantities={}).asks_anything:
        return wish  # no part takes its quantity, so its row is rejected with the reason
    return replace(wish, quantities={}) if _has_fixed_price(product) else wish.without_prices_and_stock()


def _has_fixed_price(product: Record) -> bool:
    return product["type_id"] == "bundle" and str(values.custom_values(product).get("price_type")) == "1"


def _priced_parts(product: Record) -> list[str]:
    options = () if _has_fixed_price(product) else parts.extension(product, "bundle_product_options")
    in_bundle = [link["sku"] for option in options for link in option.get("product_links") or ()]
    return [*in_bundle, *parts.links(product).get("associated", ())]


def _in_pages(keys: Iterable[object]) -> Iterator[list[str]]:
    texts = map(str, keys)
    while page := list(islice(texts, _PAGE)):
        yield page
