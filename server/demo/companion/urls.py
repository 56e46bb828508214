"""URL rewrites. Only custom ones are stored: the others follow from products, categories and CMS pages."""

import re
import zlib
from collections.abc import Iterator
from urllib.parse import unquote_plus

from server.demo.companion.table_search import search_table
from server.demo.rest.errors import MagentoError, NotFound, no_such_entity
from server.demo.rest.routes import Call, route
from server.demo.shop import DEFAULT_STORE, Row, Shop, visible
from server.demo.subjects.cms import views_showing
from server.demo.subjects.product_urls import keys_in_use
from server.demo.subjects.scoped import value_in

_REWRITES = "Magento_UrlRewrite::urlrewrite"
_FIELDS = "id store_id request_path target_path redirect_type entity_type entity_id sku"
_STORABLE = re.compile(r"[\x20-\x7e\xa0-\uffff]{0,255}")
_WEB_ADDRESS = re.compile(r"^https?://", re.IGNORECASE)
_MOST_REDIRECTS = 20
_WITHOUT_REWRITE = {
    "home": r"",
    "file": r"(media|static)/.*|robots\.txt|sitemap[\w-]*\.xml",
    "reserved": r"(admin|rest|soap|graphql)(/.*)?",
    "route": r"contact|checkout(/cart)?|customer/account(/login|/create)?|catalogsearch/(result|advanced)",
}


def add_to(shop: Shop) -> None:
    shop.companion["redirects"] = {}
    _add(shop, DEFAULT_STORE, "backpacks", "gear/packs.html", 301, "From the printed catalogue")
    _add(shop, DEFAULT_STORE, "our-story", "about-us", 301, None)


def rewrite_at(shop: Shop, store_id: int, path: str) -> Row | None:
    spellings = {each.rstrip("/").casefold() for each in (path, unquote_plus(path))}
    fitting = (e for e in _in_view(shop, store_id) if e["request_path"].rstrip("/").casefold() in spellings)
    return min(fitting, key=lambda each: each["request_path"] != path, default=None)


@route("GET", "storehand/url-rewrites", _REWRITES)
def search_rewrites(call: Call) -> Row:
    return search_table(call, _rewrites(call.shop), _FIELDS)


@route("GET", "storehand/url-rewrites/trace", _REWRITES)
def trace(call: Call) -> Row:
    if call.arg("storeId", int) not in call.shop.views:
        raise NotFound("The store that was requested wasn't found. Verify the store and try again.")
    return _trace(call, call.arg("storeId", int), call.arg("path", str))


@route("POST", "storehand/redirects", _REWRITES)
def create_redirect(call: Call) -> int:
    shop, store_id, kind = call.shop, call.arg("storeId", int), call.arg("redirectType", int)
    path, target = call.arg("requestPath", str), call.arg("targetPath", str)
    description = call.optional("description", str)
    if not store_id or store_id not in shop.views:
        raise MagentoError("There is no store view %1.", store_id)
    if kind not in (301, 302):
        raise MagentoError("A redirect is of the type 301 or 302.")
    if not (path.strip("/ ") and target):
        raise MagentoError("A redirect needs a path other than the home page, and a target.")
    if not all(map(_STORABLE.fullmatch, (path, target, description or ""))):
        raise MagentoError("A path or description is one line of at most 255 characters, without emoji.")
    if "//" in path:
        raise MagentoError("Do not use two or more consecutive slashes in the request path.")
    if "#" in path:
        raise MagentoError("Anchor symbol (#) is not supported in request path.")
    if path.casefold() in (each["request_path"].casefold() for each in _in_view(shop, store_id)):
        raise MagentoError("Request Path for Specified Store already exists.")
    key = _add(shop, store_id, path, target, kind, description)
    if _trace(call, store_id, target)["ending"] == "loop":
        del shop.companion["redirects"][key]
        raise MagentoError("The redirect would send shoppers round in a loop.")
    return key


@route("DELETE", "storehand/redirects/:id", _REWRITES)
def delete_redirect(call: Call) -> bool:
    key = call.arg("id", int)
    rewrite = next((each for each in _rewrites(call.shop) if each["id"] == key), None)
    if rewrite is None:
        raise no_such_entity("id", key)
    if rewrite["entity_type"] != "custom" or not rewrite["redirect_type"]:
        raise MagentoError("The URL rewrite %1 is not a custom redirect.", key)
    del call.shop.companion["redirects"][key]
    return True


def _add(shop: Shop, store_id: int, path: str, target: str, kind: int, description: str | None) -> int:
    key = shop.next_id("url_rewrite")
    row = _row("custom", 0, store_id, path, target, redirect_type=kind, description=description)
    shop.companion["redirects"][key] = row | {"id": key}
    return key


def _row(kind: str, entity_id: int, store_id: int, path: str, target: str, **more: object) -> Row:
    return {
        "id": 1_000_000 + zlib.crc32(f"{store_id} {path}".encode()) // 4,
        "store_id": store_id,
        "request_path": path,
        "target_path": target,
        "redirect_type": 0,
        "entity_type": kind,
        "entity_id": entity_id,
        **more,
    }


def _in_view(shop: Shop, store_id: int) -> Iterator[Row]:
    return (each for each in _rewrites(shop) if each["store_id"] == store_id)


def _rewrites(shop: Shop) -> Iterator[Row]:
    yield from shop.companion["redirects"].values()
    for key, page in shop.cms["page"].items():
        for view in views_showing(shop, page["_store_id"]):
            target = f"cms/page/view/page_id/{key}"
            yield _row("cms-page", key, view, page["identifier"], target, _hidden=not page["active"])
    for key, category in shop.categories.items():
        for view in filter(None, shop.views):
            if path := value_in(category, view, "url_path"):
                target, live = f"catalog/category/view/id/{key}", value_in(category, view, "is_active")
                yield _row("category", key, view, f"{path}.html", target, _hidden=not live)
    for product in shop.products.values():
        yield from _of_product(shop, product)


def _of_product(shop: Shop, product: Row) -> Iterator[Row]:
    key, sku, paths = product["id"], product["sku"], keys_in_use(shop, product)
    for view, path in paths.items():
        target, hidden = f"catalog/product/view/id/{key}", value_in(product, view, "status") != "1"
        yield _row("product", key, view, f"{path}.html", target, sku=sku, _hidden=hidden)
    for view, old in product.get("_redirects", ()):
        yield _row("product", key, view, f"{old}.html", f"{paths[view]}.html", sku=sku, redirect_type=301)


def _trace(call: Call, store_id: int, address: str) -> Row:
    passed: list[Row] = []

    def ending(kind: str, *, live: bool) -> Row:
        return {"rewrites": [visible(each | {"sku": None}) for each in passed], "ending": kind, "live": live}

    while len(passed) <= _MOST_REDIRECTS:
        place = _place_of(call, store_id, re.split(r"[?#]", address)[0])
        if place is None:
            return ending("external", live=True)
        store_id, path = place
        rewrite = rewrite_at(call.shop, store_id, path)
        if rewrite is None:
            kinds = (kind for kind, paths in _WITHOUT_REWRITE.items() if re.fullmatch(paths, path.strip("/")))
            kind = next(kinds, "nothing")
            return ending(kind, live=kind != "nothing")
        if not rewrite["redirect_type"] and rewrite["request_path"] not in (path, unquote_plus(path)):
            rewrite = _row("custom", 0, store_id, path, rewrite["request_path"], redirect_type=301, id=0)
        if rewrite in passed:
            break
        passed.append(rewrite)
        if not rewrite["redirect_type"]:
            return ending(rewrite["entity_type"], live=not rewrite.get("_hidden"))
        address = rewrite["target_path"]
    return ending("loop", live=False)


def _place_of(call: Call, store_id: int, address: str) -> tuple[int, str] | None:
    if not _WEB_ADDRESS.match(address):
        return store_id, address.lstrip("/")
    address = _WEB_ADDRESS.sub("", address)
    for view in (store_id, *filter(None, call.shop.views)):
        base = _WEB_ADDRESS.sub("", call.shop.views[view]["_base_url"] or f"{call.settings.base_url}/")
        if f"{address}/".lower().startswith(base):
            return view, address[len(base) :]
    return None
