from decimal import Decimal
from itertools import compress
from typing import Annotated, Literal

from pydantic import Field

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria, Filter, among, containing
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.kit.args import Amount, Sku, StoreName, Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Money, Result
from server.tools.kit.tool import Toolset
from server.tools.products import values
from server.tools.products.values import STATUSES, VISIBILITIES, Status, Visibility

tools = Toolset("products")

_MOST_WORDS = 6
_FIELDS = "id,sku,name,type_id,status,visibility,price,custom_attributes"
_FLAGS = {"true": "1", "1": "1", "false": "0", "0": "0"}
# Magento lists these as attributes but keeps their values elsewhere, so a filter fails or matches wrongly.
_NOT_FILTERED = {
    "category_ids": "Use `category`.",
    "quantity_and_stock_status": "get_stock shows a product's stock.",
    **dict.fromkeys(("tier_price", "media_gallery", "gallery"), "get_product shows it."),
}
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


class ProductSearch(PageArgs):
    query: Text | None = None
    """Words that must all be in the name or the SKU."""
    skus: Annotated[list[Sku], Field(min_length=1, max_length=100)] | None = None
    type: Literal["simple", "virtual", "downloadable", "configurable", "bundle", "grouped"] | None = None
    status: Status | None = None
    visibility: Visibility | None = None
    category: Text | None = None
    """An id, name or path (`Women/Tops`). Its subcategories count."""
    min_price: Amount | None = None
    max_price: Amount | None = None
    attributes: Annotated[dict[Text, Text | bool], Field(max_length=8)] | None = None
    """By code and label: `{"color": "Blue"}`."""
    sort: Literal["sku", "name", "price_low", "price_high", "newest", "recently_updated"] = "sku"
    store: StoreName = None


class ProductRow(Result):
    sku: str
    name: str | None
    type: str
    status: str
    visibility: str
    price: Money | None
    special_price: Money | None
    special_from: str | None
    special_to: str | None
    currency: str | None


class Products(Page[ProductRow]):
    note: str | None = None


@tools.read(
    "Search products",
    right="Magento_Catalog::products",
    routes=[catalog.PRODUCTS],
    everyday=True,
    savable=True,
)
async def search_products(store: StoreReader, args: ProductSearch) -> Products:
    """Find products, disabled and hidden ones included. Prices are base prices, before catalog rules and
    tax; configurable, grouped and most bundle products have none of their own. For stock, use get_stock."""
    view = await names.view(store, args.store)
    field, descending = _SORTS[args.sort]
    criteria = (await _criteria(store, args)).sorted_by(field, descending=descending).sorted_by("entity_id")
    as_sold = field == "price" and view is not None
    by_own_price = (field == "price" and not as_sold) or (args.min_price, args.max_price) != (None, None)
    if by_own_price:
        # A parent would come first as the cheapest, or match by a stored price that Magento never charges.
        criteria = criteria.where("price", 0, "gteq").where("type_id", "configurable,grouped", "nin")
    found = await store.search(catalog.PRODUCTS, criteria, args.page_size, args.offset, names.scope_of(view))
    currency = store.model.base_currency(view)
    page = Products.of(args, [_row(each, currency) for each in found.items], found.total)
    page.note = " ".join(compress((_PRICED_ONLY, _AS_SOLD), (by_own_price, as_sold))) or None
    return page


async def _criteria(store: StoreReader, args: ProductSearch) -> Criteria:
    if args.min_price is not None and args.max_price is not None and args.min_price > args.max_price:
        raise ToolError(f"min_price ({args.min_price}) is above max_price ({args.max_price}).")
    criteria = (
        Criteria(fields=_FIELDS)
        .where("type_id", args.type)
        .where("status", args.status and STATUSES[args.status])
        .where("visibility", args.visibility and VISIBILITIES[args.visibility])
        .where("price", args.min_price, "gteq")
        .where("price", args.max_price, "lteq")
    )
    # What is left of a long query is matched as one phrase.
    for word in (args.query or "").split(maxsplit=_MOST_WORDS - 1):
        criteria = criteria.where_any([containing("name", word), containing("sku", word)])
    if args.skus:
        criteria = criteria.where_any(among("sku", args.skus))
    if args.category:
        top = await names.category(store, args.category)
        # Magento's filter finds direct members only.
        criteria = criteria.where_any(among("category_id", store.model.subtree(top)))
    for code, value in (args.attributes or {}).items():
        criteria = criteria.where_any(await _having(store, code, value))
    return criteria


async def _having(store: StoreReader, code: str, value: str | bool) -> list[Filter]:
    attribute = await names.attribute(store, code)
    if instead := _NOT_FILTERED.get(attribute.code):
        raise ToolError(f"Magento cannot search by {attribute.code}. {instead}")
    if attribute.input == "boolean":
        word = str(value).casefold()
        yes = _FLAGS.get(word) or (await names.option_values(store, code, word))[0]
        # A product that was never given a value reads as No.
        return [Filter(attribute.code, yes)] + ([Filter(attribute.code, 1, "null")] if yes == "0" else [])
    if attribute.input in ("select", "multiselect"):
        condition: Literal["eq", "finset"] = "eq" if attribute.input == "select" else "finset"
        options = await names.option_values(store, code, str(value))
        return [Filter(attribute.code, option, condition) for option in options]
    return [Filter(attribute.code, value)]


def _row(product: Record, currency: str | None) -> ProductRow:
    price: Decimal | None = values.own_price(product)
    return ProductRow(
        sku=product["sku"],
        name=product.get("name"),
        type=product["type_id"],
        status=values.word_for(product.get("status"), STATUSES),
        visibility=values.word_for(product.get("visibility"), VISIBILITIES),
        price=price,
        special_price=values.special_price(product),
        **values.special_period(product),
        currency=None if price is None else currency,
    )
