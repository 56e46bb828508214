"""The servers that the shop would stand on, and what Composer would have installed."""

import json
from typing import Any

from server.demo.rest.errors import MagentoError
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, visible

PLATFORM = "Storehand_Companion::platform"

_RELEASE = "2.4.6-p11"
_GIB = 1024**3


def add_to(shop: Shop) -> None:
    redis = {"used_bytes": _GIB // 4, "max_bytes": _GIB, "eviction_policy": "volatile-lru", "evicted_keys": 0}
    shop.companion["backends"] = {
        "magento": _backend("magento", _RELEASE, edition="Community", mode="production"),
        "php": _backend("php", "8.2.28", memory_limit="756M", xdebug=False, opcache=True, opcache_full=False),
        "database": _backend("mariadb", "10.6.21", connections=6, peak_connections=31, max_connections=151),
        "cache": _backend("redis", "7.0.15", **redis),
        "page_cache": _backend("redis", "7.0.15", lifetime_seconds=86400, **redis),
        "sessions": _backend("files", None) | {"state": "not_probed"},
        "search": _backend("opensearch", "2.19.1", cluster="yellow", nodes=1, indexed_documents=120),
        "queue": _backend("database", None, cron_starts_consumers=True, waiting_in_database=0),
        "disk": _backend(
            "files", None, var_free_bytes=48 * _GIB, var_total_bytes=80 * _GIB, var_writable=True
        ),
    }
    core = {"php": "~8.1.0||~8.2.0", "magento/framework": "103.0.6-p11", "guzzlehttp/guzzle": "^7.5"}
    shop.companion["installation"] = {
        "edition": "Community",
        "version": _RELEASE,
        "mode": "production",
        "packages": [
            _package("magento/product-community-edition", _RELEASE, core, direct=True),
            _package("magento/framework", "103.0.6-p11", {"php": core["php"]}),
            _package("guzzlehttp/guzzle", "7.9.2", {"php": "^7.2.5 || ^8.0"}),
            _package("example/gift-wrap", "1.0.0", {"magento/framework": ">=103.0.4 <103.0.8"}, direct=True),
        ],
        "patches": [],
        "unreadable": [],
        "two_factor": True,
        "default_admin_path": False,
        "oldest_token_days": 12,
    }


@route("POST", "storehand/platform/backends", PLATFORM)
def probe(call: Call) -> list[Row]:
    backends = call.shop.companion["backends"]
    names = call.optional("names", [str]) or backends
    if any(name not in backends for name in names):
        raise MagentoError("The backends are: %1.", ", ".join(backends))
    return [
        visible(backend) | {"name": name, "facts": [_fact(*each) for each in backend["facts"].items()]}
        for name, backend in backends.items()
        if name in names
    ]


@route("GET", "storehand/platform/installation", PLATFORM)
def installation(call: Call) -> Row:
    return visible(call.shop.companion["installation"])


def _backend(product: str, version: str | None, **facts: Any) -> Row:
    return {"product": product, "state": "up", "version": version, "facts": facts}


def _fact(name: str, value: Any) -> Row:
    return {"name": name, "value": value if isinstance(value, str) else json.dumps(value)}


def _package(name: str, version: str, requires: dict[str, str], *, direct: bool = False) -> Row:
    needs = [{"name": each, "constraint": constraint} for each, constraint in requires.items()]
    return {"name": name, "version": version, "direct": direct, "requires": needs}
