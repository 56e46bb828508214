"""CMS pages and blocks. A new one takes its view from the path's scope, and no save changes that."""

import re
from collections.abc import Iterator

from server.demo.rest.criteria import Columns, search
from server.demo.rest.errors import MagentoError, NotFound, Unauthorized
from server.demo.rest.inputs import texts
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, Row, Shop, column, visible

_PAGES, _SAVE, _BLOCKS = "Magento_Cms::page", "Magento_Cms::save", "Magento_Cms::block"
_LAYOUT_XML = ("layout_update_xml", "custom_layout_update_xml")
_DATES = ("custom_theme_from", "custom_theme_to")
_DESIGN = ("page_layout", "custom_theme", *_DATES, *_LAYOUT_XML)
BLOCK = {"id": int, **texts("identifier title content creation_time update_time"), "active": bool}
PAGE = {
    **BLOCK,
    **texts("meta_title meta_keywords meta_description content_heading sort_order custom_root_template"),
    **dict.fromkeys(_DESIGN, str),
}
_SYSTEM_PAGES = {"no-route": "No Route", "home": "Home", "enable-cookies": "No Cookies"}
_FRONT_NAMES = {"catalog", "catalogsearch", "checkout", "cms", "contact", "customer", "sales", "wishlist"}
_URL_KEY = re.compile(r"[a-z0-9][a-z0-9_/-]+(\.[a-z0-9_-]+)?")


def views_showing(shop: Shop, store_ids: list[int]) -> list[int]:
    return [each for each in shop.views if each] if ADMIN_STORE in store_ids else store_ids


def add(shop: Shop, kind: str, store_ids: list[int], **fields: object) -> Row:
    key = shop.next_id(f"cms_{kind}")
    defaults = {"creation_time": shop.now, "update_time": shop.now, "active": True}
    sorting = {"sort_order": "0"} if kind == "page" else {}
    shop.cms[kind][key] = {"id": key, **defaults, **sorting, **fields, "_store_id": store_ids}
    return shop.cms[kind][key]


def existing(shop: Shop, kind: str, key: int | str) -> Row:
    table = shop.cms[kind]
    if str(key).isdecimal():
        found = table.get(int(key))
    else:
        found = next((each for each in table.values() if each["identifier"] == key), None)
    if found is None:
        raise NotFound(f'The CMS {kind} with the "%1" ID doesn\'t exist.', key)
    return found


@route("GET", "cmsPage/search", _PAGES)
def search_pages(call: Call) -> Row:
    return _search(call, "page", PAGE)


@route("GET", "cmsBlock/search", _BLOCKS)
def search_blocks(call: Call) -> Row:
    return _search(call, "block", BLOCK)


@route("GET", "cmsPage/:pageId", _PAGES)
def get_page(call: Call) -> Row:
    return visible(existing(call.shop, "page", call.arg("pageId", int)))


@route("GET", "cmsBlock/:blockId", _BLOCKS)
def get_block(call: Call) -> Row:
    return visible(existing(call.shop, "block", call.arg("blockId", str)))


@route("POST", "cmsPage", _SAVE)
def create_page(call: Call) -> Row:
    return _save_page(call, call.arg("page", PAGE))


@route("PUT", "cmsPage/:id", _SAVE)
def update_page(call: Call) -> Row:
    return _save_page(call, call.put_entity("page", PAGE, "id"))


@route("POST", "cmsBlock", _BLOCKS)
def create_block(call: Call) -> Row:
    return _save_block(call, call.arg("block", BLOCK))


@route("PUT", "cmsBlock/:id", _BLOCKS)
def update_block(call: Call) -> Row:
    return _save_block(call, call.put_entity("block", BLOCK, "id"))


@route("DELETE", "cmsPage/:pageId", "Magento_Cms::page_delete")
def delete_page(call: Call) -> bool:
    del call.shop.cms["page"][get_page(call)["id"]]
    return True


@route("DELETE", "cmsBlock/:blockId", _BLOCKS)
def delete_block(call: Call) -> bool:
    del call.shop.cms["block"][get_block(call)["id"]]
    return True


def _search(call: Call, kind: str, shape: Row) -> Row:
    renamed = {f"{kind}_id": "id", "is_active": "active"}
    names = {*shape, *renamed, "store_id"} - {*renamed.values()}

    def read(row: Row, name: str) -> object:
        value = column(row, renamed.get(name, name))
        return int(value) if isinstance(value, bool) else value

    return search(call, call.shop.cms[kind].values(), Columns(names, read))


def _save_page(call: Call, sent: Row) -> Row:
    old = existing(call.shop, "page", sent["id"]) if sent.get("id") else {}
    # What was left out counts as emptied here, though the save would keep it.
    usual = old or {"page_layout": sent.get("page_layout") and "1column"}
    redesigned = any((sent.get(name) or None) != (usual.get(name) or None) for name in _DESIGN)
    if redesigned and not call.may("Magento_Cms::save_design"):
        raise Unauthorized("You are not allowed to change CMS pages design settings")
    page = old | sent
    if not page.get("title"):
        raise MagentoError('Required field "%1" is empty.', "title")
    if not sent.get("identifier") and sent.get("title"):
        page["identifier"] = re.sub(r"[^a-z0-9]+", "-", sent["title"].lower()).strip("-")
    if problem := next(_problems(call, old, page), None):
        raise MagentoError("Could not save the page: %1", problem)
    return _store(call, "page", old, page | {name: (page.get(name) or "")[:10] or None for name in _DATES})


def _problems(call: Call, old: Row, page: Row) -> Iterator[str]:
    shop, identifier = call.shop, page["identifier"]
    if any(page.get(name) and page[name] != old.get(name) for name in _LAYOUT_XML):
        yield "Something went wrong while saving the page."
    if identifier in _FRONT_NAMES:
        yield "The value specified in the URL Key field would generate a URL that already exists."
    if old.get("identifier") in _SYSTEM_PAGES and identifier != old["identifier"]:
        role = _SYSTEM_PAGES[old["identifier"]]
        yield f'This identifier is reserved for "CMS {role} Page" in configuration.'
    if not _URL_KEY.fullmatch(identifier):
        yield (
            "The page URL key can't use capital letters or disallowed symbols. "
            "Remove the letters and symbols and try again."
        )
    if identifier.isdecimal():
        yield "The page URL key can't use only numbers. Add letters or words and try again."
    redirects = shop.companion.get("redirects", {}).values()
    taken = {each["store_id"] for each in redirects if each["request_path"] == identifier}
    for other in _namesakes(shop, "page", page):
        taken.update(views_showing(shop, other["_store_id"]))
    if taken.intersection(views_showing(shop, old.get("_store_id", [call.store_id]))):
        yield "URL key for specified store already exists."


def _save_block(call: Call, sent: Row) -> Row:
    old = existing(call.shop, "block", sent["id"]) if sent.get("id") else {}
    block = {"identifier": "", "title": ""} | old | sent
    if old and f'block_id="{old["id"]}"' in (block.get("content") or ""):
        raise MagentoError("Make sure that static block content does not reference the block itself.")
    # It is the path's scope that is checked, even for a block that is in other views.
    if any(call.store_id in other["_store_id"] for other in _namesakes(call.shop, "block", block)):
        raise MagentoError(
            "A block identifier with the same properties already exists in the selected store."
        )
    return _store(call, "block", old, block)


def _namesakes(shop: Shop, kind: str, row: Row) -> Iterator[Row]:
    for other in shop.cms[kind].values():
        if other["id"] != row.get("id") and other["identifier"].lower() == row["identifier"].lower():
            yield other


def _store(call: Call, kind: str, old: Row, row: Row) -> Row:
    if old:
        old.update(row, update_time=call.shop.now)
        return visible(old)
    fields = {name: value for name, value in row.items() if name != "id"}
    return visible(add(call.shop, kind, [call.store_id], **fields))
