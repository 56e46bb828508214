"""The store's configuration, read straight from the companion."""

import pytest

from server.magento.routes.companion.config import DESIGN, SETTINGS

VIEW = {"scope": "stores", "scopeId": "1"}
WRITABLE_PATHS = (
    "general/store_information/*,catalog/frontend/*,carriers/*,web/cookie/cookie_lifetime,sales_email/order/*"
)
PHONE = "general/store_information/phone"


async def setting(store, path, **scope):
    [found] = (await store.send(SETTINGS(query={"path": path, **scope})))["items"]
    return found


async def design(store, **scope):
    return {each["label"]: each for each in (await store.send(DESIGN(query=scope)))["items"]}


async def needs_writable(store, *paths):
    """No route can open the allow-list, which is the point of it."""
    for path in paths:
        if "writable paths" in (await setting(store, path)).get("why_read_only", ""):
            pytest.skip(
                f"needs bin/magento config:set storehand/configuration/writable_paths '{WRITABLE_PATHS}'"
            )
