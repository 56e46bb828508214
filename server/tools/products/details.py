from typing import Any, Literal

from server.magento import names
from server.magento.model import StoreModel, View
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.magento.routes.companion.products import OVERRIDES
from server.tools.kit.args import Args, Sku, StoreName
from server.tools.kit.results import Money, Quantity, Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.products import overrides, parts, values
from server.tools.products.saving import find_with_overrides

tools = Toolset("products")

# Shown elsewhere in the result, or Magento's own bookkeeping.
_NOT_LISTED = {
    *("category_ids", "has_options", "required_options", "options_container"),
    *("image", "small_image", "thumbnail", "swatch_image"),
    *("image_label", "small_image_label", "thumbnail_label"),
    *("special_price", "special_from_date", "special_to_date", "msrp_display_actual_price_type"),
}


class OneProduct(Args):
    sku: Sku
    store: StoreName = None
    include: list[Literal["variants"]] | None = None
    """`variants` lists a configurable product's children."""


class CategoryRef(Result):
    id: int
    path: str


class Overrides(Result):
    defaults: dict[str, Any]
    """For each field that the view overrides, the default value that it hides."""
    note: str | None = None


class Product(Result):
    sku: str
    id: int
    name: str | None
    type: str
    status: str
    visibility: str
    store: str
    """The view whose values these are, or `all`."""
    overrides: Overrides | None = None
    currency: str | None
    price: Money | None
    """The base price, before catalog rules and tax."""
    special_price: Money | None
    special_percent_of_price: Quantity | None
    special_from: str | None
    special_to: str | None
    tier_prices: list[parts.TierPrice] | None
    in_stock: bool | None
    quantity: Quantity | None
    """On hand at the default source. get_stock has the rest."""
    weight: Quantity | None
    attribute_set: str
    websites: list[str]
    categories: list[CategoryRef]
    attributes: dict[str, values.AttributeValue]
    images: list[parts.Image]
    links: dict[str, list[str]] | None
    varies_by: list[parts.Choice] | None
    variants: list[parts.Variant] | None = None
    bundle_options: list[parts.Choice] | None
    custom_options: list[parts.Choice] | None
    downloads: list[parts.Download] | None
    created_at: str | None
    updated_at: str | None


@tools.read(
    "Get a product",
    right="Magento_Catalog::products",
    routes=[catalog.PRODUCT],
    may_use=[catalog.VARIANTS, OVERRIDES],
    everyday=True,
)
async def get_product(store: StoreReader, args: OneProduct) -> Product:
    """Show one product in full: prices, attributes by label, categories, images, links and options. With
    `store`, that view's values and overrides; option labels stay the admin's."""
    view = await names.view(store, args.store)
    scope = names.scope_of(view)
    record, default, known = await find_with_overrides(store, args.sku, view)
    await _learn_names(store, record)
    product = _product(record, store.model, view)
    if view:
        product.overrides = Overrides(
            defaults=await overrides.hidden_defaults(store, record, default, known),
            note=overrides.INFERRED if known is None else None,
        )
    if args.include and product.varies_by:
        children = await store.get(catalog.VARIANTS(product.sku, scope=scope))
        product.variants = [parts.variant(child, product.varies_by, store.model) for child in children]
    return product


async def _learn_names(store: StoreReader, record: Record) -> None:
    options = parts.extension(record, "configurable_product_options")
    if not all(store.model.attribute_by_id(option["attribute_id"]) for option in options):
        await store.refresh("attributes")
    offered = [
        {attribute.code: each["value_index"]}
        for option in options
        if (attribute := store.model.attribute_by_id(option["attribute_id"]))
        for each in option.get("values") or ()
    ]
    await values.learn_labels(store, [_listed_values(record), *offered])
    if not set(_category_ids(record)) <= store.model.categories.keys():
        await store.refresh("categories")
    if record["attribute_set_id"] not in store.model.attribute_sets:
        await store.refresh("attribute_sets")
    groups = {tier["customer_group_id"] for tier in record.get("tier_prices") or ()}
    if not groups <= {*store.model.customer_groups, parts.ALL_GROUPS}:
        await store.refresh("customer_groups")


def _product(record: Record, model: StoreModel, view: View | None) -> Product:
    stored = values.custom_values(record)
    more = record.get("extension_attributes") or {}
    stock = more.get("stock_item") or {}
    zone, shown_in = model.zone(view), view or model.default_view
    return Product(
        sku=record["sku"],
        id=record["id"],
        name=record.get("name"),
        type=record["type_id"],
        status=values.word_for(record.get("status"), values.STATUSES),
        visibility=values.word_for(record.get("visibility"), values.VISIBILITIES),
        store=names.scope_of(view),
        currency=model.base_currency(view),
        price=values.own_price(record),
        special_price=values.special_price(record),
        special_percent_of_price=stored.get("special_price") if record["type_id"] == "bundle" else None,
        **values.special_period(record),
        tier_prices=parts.tier_prices(record, model) or None,
        in_stock=stock.get("is_in_stock"),
        quantity=None if record["type_id"] in values.PARENT_TYPES else stock.get("qty"),
        weight=record.get("weight"),
        attribute_set=model.attribute_sets.get(record["attribute_set_id"], record["attribute_set_id"]),
        websites=[model.website_code(each) for each in more.get("website_ids") or ()],
        categories=[CategoryRef(id=each, path=model.category_path(each)) for each in _category_ids(record)],
        attributes={
            code: values.labelled(model, code, value) for code, value in _listed_values(record).items()
        },
        images=parts.images(record, shown_in.media_url if shown_in else "/media/"),
        links=parts.links(record) or None,
        varies_by=parts.varies_by(record, model) or None,
        bundle_options=parts.bundle_options(record) or None,
        custom_options=parts.custom_options(record) or None,
        downloads=parts.downloads(record) or None,
        created_at=local_time(record.get("created_at"), zone),
        updated_at=local_time(record.get("updated_at"), zone),
    )


def _listed_values(record: Record) -> dict[str, Any]:
    return {code: value for code, value in values.custom_values(record).items() if code not in _NOT_LISTED}


def _category_ids(record: Record) -> list[int]:
    return [int(each) for each in values.custom_values(record).get("category_ids", ())]
