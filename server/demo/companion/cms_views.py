"""The store views of CMS pages and blocks."""

from server.demo.companion.table_search import search_table
from server.demo.companion.urls import rewrite_at, views_showing
from server.demo.rest.errors import MagentoError, NotFound
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop

_BLOCKS = "Magento_Cms::block"
_PAGES = (("no-route", [0]), ("home", [0]), ("about-us", [0]), ("returns", [1, 3]), ("impressum", [2]))
_BLOCKS_IN_VIEWS = (("footer-links", [0]), ("delivery-note", [1]), ("delivery-note", [2, 3]))


def add_to(shop: Shop) -> None:
    for table, rows in (("cms_page_views", _PAGES), ("cms_block_views", _BLOCKS_IN_VIEWS)):
        shop.companion[table] = {
            key: {"id": key, "identifier": identifier, "store_ids": list(views)}
            for key, (identifier, views) in enumerate(rows, 1)
        }


@route("GET", "storehand/cms-pages/views", "Magento_Cms::page")
def search_pages(call: Call) -> Row:
    return _search(call, "page")


@route("GET", "storehand/cms-blocks/views", _BLOCKS)
def search_blocks(call: Call) -> Row:
    return _search(call, "block")


@route("PUT", "storehand/cms-pages/:id/views", "Magento_Cms::save")
def set_page_views(call: Call) -> Row:
    page, store_ids = _checked(call, "page")
    for view in views_showing(call.shop, store_ids):
        holder = rewrite_at(call.shop, view, page["identifier"])
        if holder and (holder["entity_type"], holder["entity_id"]) != ("cms-page", page["id"]):
            raise MagentoError("URL key for specified store already exists.")
    page["store_ids"] = store_ids
    return page


@route("PUT", "storehand/cms-blocks/:id/views", _BLOCKS)
def set_block_views(call: Call) -> Row:
    block, store_ids = _checked(call, "block")
    block["store_ids"] = store_ids
    return block


def _search(call: Call, kind: str) -> Row:
    rows = (
        each | {"_store_id": each["store_ids"]} for each in call.shop.companion[f"cms_{kind}_views"].values()
    )
    return search_table(call, rows, "id identifier store_id")


def _checked(call: Call, kind: str) -> tuple[Row, list[int]]:
    table, key = call.shop.companion[f"cms_{kind}_views"], call.arg("id", int)
    store_ids = sorted({*call.arg("storeIds", [int])})
    if key not in table:
        raise NotFound(f'The CMS {kind} with the "%1" ID doesn\'t exist.', key)
    if store_ids != [ADMIN_STORE] and not (store_ids and all(e and e in call.shop.views for e in store_ids)):
        raise MagentoError("Give the ids of existing store views, or 0 alone for all of them.")
    for other in table.values():
        is_namesake = other["id"] != key and other["identifier"] == table[key]["identifier"]
        if is_namesake and {*other["store_ids"]} & {*store_ids}:
            raise MagentoError("The %1 %2 has the same identifier in one of these views.", kind, other["id"])
    return table[key], store_ids
