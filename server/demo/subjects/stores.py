"""Websites, store groups, views and the list of modules."""

from server.demo.rest.routes import Call, route
from server.demo.shop import BASE_CURRENCY, Row, pick, visible

STORE = "Magento_Backend::store"
_MODULES = """
    Store Config Directory Backend Authorization Eav User Customer Cms Catalog Payment CatalogInventory
    Quote Bundle Sales Checkout Integration ConfigurableProduct Downloadable GroupedProduct Tax Newsletter
    SalesRule Shipping OfflinePayments OfflineShipping SalesInventory Webapi
    CatalogRule CatalogSearch Cron Email Indexer MediaGallery PageCache Review Search Theme UrlRewrite Widget
    GoogleGtag PageBuilder
"""
_INVENTORY_MODULES = """
    Inventory InventoryApi InventoryCatalog InventoryCatalogApi InventoryReservations
    InventoryReservationsApi InventorySales InventorySalesApi InventoryShipping
"""


@route("GET", "store/websites", STORE)
def list_websites(call: Call) -> list[Row]:
    return [visible(website) for website in call.shop.websites.values()]


@route("GET", "store/storeGroups", STORE)
def list_groups(call: Call) -> list[Row]:
    return [visible(group) for group in call.shop.store_groups.values()]


@route("GET", "store/storeViews", STORE)
def list_views(call: Call) -> list[Row]:
    return [visible(view) for view in call.shop.views.values()]


@route("GET", "store/storeConfigs", STORE)
def list_configs(call: Call) -> list[Row]:
    codes = call.optional("storeCodes", [str])
    views = (view for view in call.shop.views.values() if view["id"] and (not codes or view["code"] in codes))
    return [_config(view, call.settings.base_url) for view in views]


@route("GET", "modules", "Magento_Backend::admin")
def list_modules(call: Call) -> list[str]:
    names = _MODULES + (_INVENTORY_MODULES if call.shop.multi_source else "")
    stock = [f"Magento_{name}" for name in names.split()]
    added = (call.shop.rma_module, "Storehand_Companion" if call.shop.has_companion else None)
    return [*stock, *filter(None, added)]


def _config(view: Row, own_url: str) -> Row:
    base = view["_base_url"] or f"{own_url}/"
    urls = {
        "base_url": base,
        "base_link_url": base,
        "base_static_url": f"{base}static/version1/",
        "base_media_url": f"{base}media/",
    }
    return {
        **pick(view, "id", "code", "website_id"),
        "locale": view["_locale"],
        "base_currency_code": BASE_CURRENCY,
        "default_display_currency_code": view["_currency"],
        "timezone": view["_timezone"],
        "weight_unit": "lbs",
        **urls,
        **{f"secure_{name}": url for name, url in urls.items()},
    }
