"""A product's URL keys: the one in use in each view, and the earlier ones that redirect to it."""

import re
import unicodedata

from server.demo.rest.errors import MagentoError
from server.demo.shop import Row, Shop
from server.demo.subjects.scoped import value_in

_NOT_VISIBLE = "1"


def formatted(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", plain.lower()).strip("-")


def keys_in_use(shop: Shop, product: Row) -> dict[int, str]:
    """By view. Where it is not visible it has no URL, so there its key can clash with none."""
    return {
        view["id"]: value_in(product, view["id"], "url_key")
        for view in shop.views.values()
        if view["website_id"] in product["_website_ids"]
        and value_in(product, view["id"], "visibility") != _NOT_VISIBLE
        and value_in(product, view["id"], "url_key")
    }


def product_at(shop: Shop, store_id: int, key: str) -> Row | None:
    """The product that this key leads to, at once or by a redirect."""
    for product in shop.products.values():
        is_own = value_in(product, store_id, "url_key") == key and store_id in keys_in_use(shop, product)
        if is_own or [store_id, key] in product.get("_redirects", ()):
            return product
    return None


def rewrite_urls(shop: Shop, product: Row, before: dict[int, str], *, keep_history: bool) -> None:
    """For a product that is about to replace its stored self, whose keys are `before`."""
    after = keys_in_use(shop, product)
    for store_id, key in after.items():
        if key != before.get(store_id) and _is_taken(shop, store_id, key, product["id"]):
            raise MagentoError("URL key for specified store already exists.")
    earlier = [*product.pop("_redirects", ()), *(map(list, before.items()) if keep_history else ())]
    if redirects := [[view, key] for view, key in earlier if after.get(view, key) != key]:
        product["_redirects"] = redirects


def _is_taken(shop: Shop, store_id: int, key: str, product_id: int) -> bool:
    holder = product_at(shop, store_id, key)
    of_category = any(value_in(each, store_id, "url_path") == key for each in shop.categories.values())
    return of_category or (holder is not None and holder["id"] != product_id)
