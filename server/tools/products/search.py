from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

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
    currency: str | None


@tools.read("Search products", right="Magento_Catalog::products", routes=[catalog.PRODUCTS], everyday=True)
async def search_products(store: StoreReader, args: ProductSearch) -> Page[ProductRow]:
    """Find products, disabled and hidden ones included. Prices are base prices, before catalog rules and
    tax; configurable, grouped and most bundle products have none of their own. For stock, use get_stock."""
    view = await names.view(store, args.store)
    field, descending = _SORTS[args.sort]
    criteria = (await _criteria(store, args)).sorted_by(field, descending=descending).sorted_by("entity_id")
    found = await store.search(catalog.PRODUCTS, criteria, args.page_size, args.offset, names.scope_of(view))
    currency = store.model.base_currency(view)
    return Page[ProductRow].of(args, [_row(each, currency) for each in found.items], found.total)


async def _criteria(store: StoreReader, args: ProductSearch) -> Criteria:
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
    if attribute.input == "boolean":
        word = str(value).casefold()
        yes = {"true": "1", "false": "0"}.get(word) or (await names.option_values(store, code, word))[0]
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
        currency=None if price is None else currency,
    )
