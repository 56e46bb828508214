from itertools import compress
from typing import Annotated, Literal

from pydantic import Field

from server.magento import names
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.kit.args import StoreName, Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.tool import Toolset
from server.tools.products import filters
from server.tools.products.columns import USUAL, ProductRow, columns_named, rows_of

tools = Toolset("products")

_MOST_CHECKED_FOR_STOCK = 5_000
_STOCKED_ONLY = "Configurable, grouped and bundle products have no stock of their own, and are left out."
_PRICED_ONLY = "Products with no price of their own are left out. Their variants and parts are not."
_AS_SOLD = (
    "Within a view, Magento sorts by what shoppers pay and leaves out what they cannot buy there. Search "
    "without `store` for base prices and disabled products."
)
_SORTS = {
    "sku": ("sku", False),
    "name": ("name", False),
    "price_low": ("price", False),
    "price_high": ("price", True),
    "newest": ("created_at", True),
    "recently_updated": ("updated_at", True),
}


class ProductSearch(filters.ProductFilter, PageArgs):
    columns: Annotated[list[Text], Field(min_length=1, max_length=30)] | None = None
    """Instead of the usual: any of those, quantity, in_stock, categories, websites, attribute_set, or
    attribute codes."""
    sort: Literal["sku", "name", "price_low", "price_high", "newest", "recently_updated"] = "sku"
    store: StoreName = None


class Products(Page[ProductRow]):
    note: str | None = None


@tools.read(
    "Search products",
    right="Magento_Catalog::products",
    routes=filters.ROUTES,
    may_use=filters.MAY_USE,
    everyday=True,
    savable=True,
)
async def search_products(store: StoreReader, args: ProductSearch) -> Products:
    """Find products, disabled and hidden ones included. Prices are base prices, before catalog rules and
    tax; configurable, grouped and most bundle products have none of their own. Quantities are on hand."""
    view = await names.view(store, args.store)
    scope, (field, descending) = names.scope_of(view), _SORTS[args.sort]
    stock_columns = ("quantity", "in_stock") if args.by_stock else ()
    columns = await columns_named(store, args.columns or (*USUAL, *stock_columns))
    criteria = (await filters.criteria_for(store, args, columns.fields)).sorted_by(
        field, descending=descending
    )
    as_sold = field == "price" and view is not None
    by_own_price = args.by_price or (field == "price" and not as_sold)
    if by_own_price and not args.by_price:
        criteria = filters.with_own_price(criteria)
    in_order = criteria.sorted_by("entity_id")
    if lean := filters.lean_search(store, args, columns.all_codes, columns.parts):
        products, total = await lean.page(in_order, args.page_size, args.offset, scope)
    elif args.by_stock:
        found = await filters.matching(store, args, criteria, scope, most=_MOST_CHECKED_FOR_STOCK)
        products, total = list(args.stretch(found)), len(found)
    else:
        products, total = await store.search(catalog.PRODUCTS, in_order, args.page_size, args.offset, scope)
    page = Products.of(args, await rows_of(store, products, columns, view), total)
    notes = compress((_PRICED_ONLY, _AS_SOLD, _STOCKED_ONLY), (by_own_price, as_sold, args.by_stock))
    page.note = " ".join(notes) or None
    return page
