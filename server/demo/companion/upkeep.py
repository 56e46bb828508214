"""Caches, indexers, cron and modules. Cron here has rebuilt an index a minute after it became invalid."""

from datetime import datetime, timedelta

from server.demo.rest.errors import MagentoError
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, visible
from server.demo.subjects import catalog_rules
from server.demo.subjects.stores import list_modules

CACHE = "Magento_Backend::cache"
INDEX = "Magento_Indexer::index"
OPS = "Storehand_Companion::ops"

_CRON_DELAY = timedelta(minutes=1)
_CACHES = {
    "config": "Configuration",
    "layout": "Layouts",
    "block_html": "Blocks HTML output",
    "collections": "Collections Data",
    "reflection": "Reflection Data",
    "db_ddl": "Database DDL operations",
    "eav": "EAV types and attributes",
    "customer_notification": "Customer Notification",
    "config_integration": "Integrations Configuration",
    "full_page": "Page Cache",
    "config_webservice": "Web Services Configuration",
    "translate": "Translations",
}
# With those that each builds on.
_INDEXERS = {
    "design_config_grid": ("Design Config Grid", ""),
    "customer_grid": ("Customer Grid", ""),
    "catalog_category_product": ("Category Products", ""),
    "catalog_product_category": ("Product Categories", ""),
    "catalogrule_rule": ("Catalog Rule Product", ""),
    "catalog_product_attribute": ("Product EAV", ""),
    "inventory": ("Inventory", ""),
    "catalogrule_product": ("Catalog Product Rule", ""),
    "cataloginventory_stock": ("Stock", ""),
    "catalog_product_price": ("Product Price", "catalogrule_rule inventory"),
    "catalogsearch_fulltext": (
        "Catalog Search",
        "catalog_category_product cataloginventory_stock catalog_product_price",
    ),
}
_JOBS = {
    "indexer_reindex_all_invalid": ("index", "* * * * *"),
    "indexer_update_all_views": ("index", "* * * * *"),
    "consumers_runner": ("consumers", "* * * * *"),
    "sales_send_order_emails": ("default", "*/1 * * * *"),
    "catalog_index_refresh_price": ("default", "0 * * * *"),
    "catalogrule_apply_all": ("default", "0 1 * * *"),
}


def add_to(shop: Shop) -> None:
    shop.companion["caches"] = {
        code: {"type": code, "label": label, "enabled": True, "invalidated": False}
        for code, label in _CACHES.items()
    }
    shop.companion["indexers"] = {
        code: {"id": code, "title": title, "status": "valid", "depends_on": on.split(), "scheduled": False}
        for code, (title, on) in _INDEXERS.items()
    }
    shop.companion["cron_jobs"] = {
        code: {"code": code, "group": group, "schedule": schedule}
        | {"succeeded": 0, "failed": 0, "missed": 0, "pending": 1}
        for code, (group, schedule) in _JOBS.items()
    }
    shop.companion["cron_pulse"] = {}  # where it differs from that of a healthy cron
    shop.companion["queues"] = []


@route("GET", "storehand/caches", CACHE)
def list_caches(call: Call) -> list[Row]:
    caches = call.shop.companion["caches"].values()
    return [each | {"invalidated": each["invalidated"] and each["enabled"]} for each in caches]


@route("POST", "storehand/caches/clean", CACHE)
def clean_caches(call: Call) -> bool:
    for cache in _named(call, "types", "caches", "cache type"):
        cache["invalidated"] = False
    return True


@route("POST", "storehand/caches/state", CACHE)
def switch_caches(call: Call) -> bool:
    caches, enabled = _named(call, "types", "caches", "cache type"), call.arg("enabled", bool)
    if not enabled and any(each["type"] == "config" for each in caches):
        raise MagentoError("The configuration cache cannot be disabled through the API.")
    for cache in caches:
        if cache["enabled"] != enabled:
            cache.update(enabled=enabled, invalidated=False)
    return True


@route("GET", "storehand/indexers", INDEX)
def list_indexers(call: Call) -> Row:
    indexers = [_indexer(call.shop, each) for each in call.shop.companion["indexers"].values()]
    return {"items": indexers, "cron": _pulse(call.shop)}


@route("POST", "storehand/indexers/invalidate", INDEX)
def invalidate_indexers(call: Call) -> bool:
    for indexer in _named(call, "ids", "indexers", "indexer"):
        indexer.update(status="invalid", updated_at=call.shop.now)
    return True


@route("GET", "storehand/cron", OPS)
def cron(call: Call) -> Row:
    return {"pulse": _pulse(call.shop), "jobs": [*map(visible, call.shop.companion["cron_jobs"].values())]}


@route("GET", "storehand/modules", OPS)
def modules(call: Call) -> list[Row]:
    enabled = dict.fromkeys(list_modules(call), True)
    return [
        {"name": name, "enabled": on, "version": "100.4.6" if name.startswith("Magento_") else "1.0.0"}
        for name, on in (enabled | {"Example_GiftWrap": False}).items()
    ]


@route("GET", "storehand/upkeep", OPS)
def overview(call: Call) -> Row:
    return {
        "caches": list_caches(call),
        "indexers": list_indexers(call)["items"],
        "cron": cron(call),
        "queues": call.shop.companion["queues"],
        "page_cache": "built-in",
        "page_lifetime": 86400,
    }


def _indexer(shop: Shop, stored: Row) -> Row:
    if stored["id"] == "catalogrule_rule" and catalog_rules.is_waiting(shop):
        return visible(stored) | {"status": "invalid"}
    marked, healthy = stored.get("updated_at"), not shop.companion["cron_pulse"]
    rebuilt = marked and datetime.fromisoformat(shop.now) >= datetime.fromisoformat(marked) + _CRON_DELAY
    return visible(stored) | ({"status": "valid"} if healthy and rebuilt else {})


def _pulse(shop: Shop) -> Row:
    healthy = {"enabled": True, "now": shop.now, "last_run_at": shop.now, "last_index_run_at": shop.now}
    return visible(healthy | shop.companion["cron_pulse"])


def _named(call: Call, argument: str, table: str, noun: str) -> list[Row]:
    names, rows = call.arg(argument, [str]), call.shop.companion[table]
    for name in names:
        if name not in rows:
            raise MagentoError(f'There is no {noun} "%1".', name)
    return [rows[name] for name in names]
