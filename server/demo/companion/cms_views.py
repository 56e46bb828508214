"""The store views of CMS pages and blocks."""

from server.demo.companion.table_search import search_table
from server.demo.companion.urls import rewrite_at
from server.demo.rest.errors import MagentoError
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, pick
from server.demo.subjects.cms import existing, views_showing

_BLOCKS = "Magento_Cms::block"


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
    page["_store_id"] = store_ids
    return _placement(page)


@route("PUT", "storehand/cms-blocks/:id/views", _BLOCKS)
def set_block_views(call: Call) -> Row:
    block, store_ids = _checked(call, "block")
    block["_store_id"] = store_ids
    return _placement(block)


def _search(call: Call, kind: str) -> Row:
    return search_table(call, call.shop.cms[kind].values(), "id identifier store_id", _placement)


def _placement(row: Row) -> Row:
    return {**pick(row, "id", "identifier"), "store_ids": row["_store_id"]}


def _checked(call: Call, kind: str) -> tuple[Row, list[int]]:
    row, store_ids = existing(call.shop, kind, call.arg("id", int)), sorted({*call.arg("storeIds", [int])})
    if store_ids != [ADMIN_STORE] and not (store_ids and all(e and e in call.shop.views for e in store_ids)):
        raise MagentoError("Give the ids of existing store views, or 0 alone for all of them.")
    for other in call.shop.cms[kind].values():
        is_namesake = other is not row and other["identifier"] == row["identifier"]
        if is_namesake and {*other["_store_id"]} & {*store_ids}:
            raise MagentoError("The %1 %2 has the same identifier in one of these views.", kind, other["id"])
    return row, store_ids
