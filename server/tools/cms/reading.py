"""Lists pages and blocks, and shows one."""

from typing import Annotated, Any

import orjson
from pydantic import Field, StrictBool

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria, containing
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.tools.cms.arguments import OneBlock, OnePage
from server.tools.cms.lookup import BLOCK, EVERYWHERE, PAGE, Item, Kind, placed
from server.tools.cms.saving import DESIGN, META
from server.tools.kit.args import StoreName, Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset

tools = Toolset("cms")

_MOST_CONTENT_BYTES = 40_000

Offset = Annotated[int, Field(ge=0, description="`next_offset` of a long content.")]


class Search(PageArgs):
    text: Text | None = None
    """Part of the title or identifier."""
    active: StrictBool | None = None
    store: StoreName = None


class Listed(Result):
    id: int
    identifier: str
    title: str
    active: bool
    stores: list[str]
    updated_at: str | None


class Whole(Listed):
    content: str
    next_offset: int | None
    note: str | None


class WholePage(Whole):
    urls: list[str]
    details: dict[str, str]
    """Heading, meta data and design, where set."""


class PagePart(OnePage):
    offset: Offset = 0


class BlockPart(OneBlock):
    offset: Offset = 0


@tools.read(
    "Search CMS pages",
    right=PAGE.read_right,
    routes=[PAGE.search],
    may_use=[PAGE.views],
    savable=True,
    everyday=True,
)
async def search_cms_pages(store: StoreReader, args: Search) -> Page[Listed]:
    """List CMS pages with their store views. To search their text use find_in_content."""
    return await _search(store, PAGE, args)


@tools.read(
    "List CMS blocks", right=BLOCK.read_right, routes=[BLOCK.search], may_use=[BLOCK.views], savable=True
)
async def list_cms_blocks(store: StoreReader, args: Search) -> Page[Listed]:
    """List CMS blocks, the reusable pieces of content such as banners and footer links, with the store
    views that show each. To search their text use find_in_content."""
    return await _search(store, BLOCK, args)


@tools.read("Get a CMS page", right=PAGE.read_right, routes=PAGE.finding, may_use=[PAGE.views], everyday=True)
async def get_cms_page(store: StoreReader, args: PagePart) -> WholePage:
    """Show what a CMS page says: its HTML, meta data and store views. Edit it with update_cms_page."""
    page = await args.item(store)
    return WholePage(
        **_whole(store.model, page, args.offset),
        urls=page.urls(store.model),
        details={name: page.record[name] for name in (*META, *DESIGN) if page.record.get(name)},
    )


@tools.read("Get a CMS block", right=BLOCK.read_right, routes=BLOCK.finding, may_use=[BLOCK.views])
async def get_cms_block(store: StoreReader, args: BlockPart) -> Whole:
    """Show a CMS block's HTML and store views. Of several with one identifier, `store` or the id chooses."""
    return Whole(**_whole(store.model, await args.item(store), args.offset))


def listed(model: StoreModel, item: Item) -> dict[str, Any]:
    return {
        "id": item.id,
        "identifier": item.identifier,
        "title": item.record.get("title") or "",
        "active": bool(item.record.get("active")),
        "stores": item.views(model),
        "updated_at": local_time(item.record.get("update_time"), model.zone()),
    }


async def _search(store: StoreReader, kind: Kind, args: Search) -> Page[Listed]:
    criteria = Criteria(fields="id,identifier,title,active,update_time").where("is_active", args.active)
    criteria = criteria.sorted_by(kind.id_column)
    if args.text:
        criteria = criteria.where_any(containing(field, args.text) for field in ("title", "identifier"))
    records: list[Record]
    if view := await names.view(store, args.store):
        # The filter takes one store id, and leaves out what is in all views.
        asking = (store.search_all(kind.search, criteria.where("store_id", e)) for e in (EVERYWHERE, view.id))
        by_id = {int(each["id"]): each for found in await together(*asking) for each in found}
        records, total = [by_id[key] for key in args.stretch(sorted(by_id))], len(by_id)
    else:
        records, total = await store.search(kind.search, criteria, args.page_size, args.offset)
    return Page.of(
        args, [Listed(**listed(store.model, e)) for e in await placed(store, kind, records)], total
    )


def _whole(model: StoreModel, item: Item, offset: int) -> dict[str, Any]:
    if offset > len(item.content):
        raise ToolError(f"The content has only {len(item.content):,} characters. Give a smaller offset.")
    part = item.content[offset : offset + _MOST_CONTENT_BYTES]
    while (size := len(orjson.dumps(part))) > _MOST_CONTENT_BYTES:
        part = part[: len(part) * _MOST_CONTENT_BYTES // size]
    end = offset + len(part)
    notes = {
        "This is a part of the content, so edit it with `replace`.": len(part) < len(item.content),
        "Page Builder made it: pagebuilder_read_layout is shorter.": "data-content-type=" in item.content,
    }
    return listed(model, item) | {
        "content": part,
        "next_offset": end if end < len(item.content) else None,
        "note": " ".join(note for note, applies in notes.items() if applies) or None,
    }
