"""Finds a phrase, link or SKU in every page and block. SQL's LIKE would miss all that is encoded."""

import re
from collections.abc import AsyncIterator, Iterator
from itertools import islice
from typing import Annotated, Literal
from urllib.parse import unquote

import anyio.lowlevel
from pydantic import Field

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.catalog import PRODUCTS
from server.magento.routes.companion.urls import REWRITES
from server.tools.cms import patterns
from server.tools.cms.lookup import BLOCK, PAGE, Kind, named, path_in, placed
from server.tools.cms.reading import Listed, listed
from server.tools.html_tags import decoded
from server.tools.kit.args import CallerAware, StoreName
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("cms")

_SEARCHED = ("content", "title", "content_heading", "meta_title", "meta_description", "meta_keywords")
_AT_A_TIME = 100
_MOST_EXCERPTS = 5
_CONTEXT = 60
_LONGEST_MATCH = 1000


class ContentSearch(PageArgs, CallerAware):
    text: Annotated[str, Field(min_length=2, max_length=255)]
    """A phrase, a URL or path, a SKU, or a block's identifier. Case does not matter."""
    only: Literal["pages", "blocks"] | None = None
    store: StoreName = None


class Match(Result):
    field: str
    found: str
    """As it is stored, for `replace`."""
    excerpt: str


class Hit(Listed):
    kind: Literal["page", "block"]
    count: int
    matches: list[Match]
    """The first few."""


class Hits(Page[Hit]):
    note: str | None = None


@tools.read(
    "Find text in pages and blocks",
    right=PAGE.read_right,
    routes=[PAGE.search],
    may_use=[BLOCK.search, PAGE.views, BLOCK.views, PRODUCTS, REWRITES],
)
async def find_in_content(store: StoreReader, args: ContentSearch) -> Hits:
    """Find every CMS page and block that mentions a phrase, links to a URL, or shows a SKU or a block, also
    where it is encoded in entities, directives or widgets. Not product or category descriptions."""
    view, kinds = await names.view(store, args.store), _kinds(args)
    pattern = re.compile("|".join(await _alternatives(store, args)), re.IGNORECASE)
    hits: list[Hit] = []
    for kind in kinds:
        async for records in _everything(store, kind):
            found = {}
            for record in records:
                if any(pattern.search(record.get(field) or "") for field in _SEARCHED):
                    found[int(record["id"])] = record
                await anyio.lowlevel.checkpoint()  # so that the call's deadline holds
            hits += [
                Hit(
                    **listed(store.model, item),
                    kind=kind.name,
                    count=sum(1 for _ in _matches(pattern, item.record)),
                    matches=[
                        _shown(*each) for each in islice(_matches(pattern, item.record), _MOST_EXCERPTS)
                    ],
                )
                for item in await placed(store, kind, list(found.values()))
                if view is None or view in item.shown_in(store.model)
            ]
    result = Hits.among(args, hits)
    if not args.only and BLOCK not in kinds:
        result.note = "Blocks were not searched, since this connection may not read them."
    return result


def _kinds(args: ContentSearch) -> list[Kind]:
    may_read_blocks = args.caller_may_use("get_cms_block")
    if args.only == "blocks" and not may_read_blocks:
        raise ToolError("This connection may not read CMS blocks.")
    return [PAGE] * (args.only != "blocks") + [BLOCK] * (args.only != "pages" and may_read_blocks)


async def _alternatives(store: StoreReader, args: ContentSearch) -> list[str]:
    """The text itself, and the ids by which widgets refer to what it names."""
    text = decoded(args.text).strip()
    if not text:
        raise ToolError("Give a text that is more than white space.")
    found = [patterns.phrase(each) for each in dict.fromkeys((args.text, text))]
    path = _path(store.model, text)
    if path != text and path.strip("/"):
        found.append(patterns.address(path))
    if " " not in path:
        for kind in (PAGE, *[BLOCK] * args.caller_may_use("get_cms_block")):
            found += map(patterns.reference_to, await named(store, kind, path))
        if args.caller_may_use("search_url_rewrites"):
            found += {
                patterns.link_widget(each["entity_type"], each["entity_id"])
                for each in await store.search_all(REWRITES, Criteria().where("request_path", path))
                if each["entity_type"] in ("product", "category")
            }
    if args.caller_may_use("get_product"):
        products = await store.search(PRODUCTS, Criteria(fields="id").where("sku", text), 1)
        found += [patterns.link_widget("product", each["id"]) for each in products.items]
    return found


def _path(model: StoreModel, text: str) -> str:
    media = next((view.media_url for view in model.views if text.startswith(view.media_url)), None)
    path = text.removeprefix(media) if media else path_in(model, text)
    return text if "://" in path or path == text else unquote(path)


async def _everything(store: StoreReader, kind: Kind) -> AsyncIterator[list[Record]]:
    """By id rather than by page, so that a deletion meanwhile makes it skip nothing."""
    criteria, last = Criteria().sorted_by(kind.id_column), 0
    while True:
        records, left = await store.search(
            kind.search, criteria.where(kind.id_column, last, "gt"), _AT_A_TIME
        )
        yield records
        if not records or len(records) >= left:
            return
        last = int(records[-1]["id"])


def _matches(pattern: re.Pattern[str], record: Record) -> Iterator[tuple[str, re.Match[str]]]:
    return ((field, each) for field in _SEARCHED for each in pattern.finditer(record.get(field) or ""))


def _shown(field: str, match: re.Match[str]) -> Match:
    start, end = match.start(), min(match.end(), match.start() + _LONGEST_MATCH)
    return Match(
        field=field,
        found=match.string[start:end],
        excerpt=match.string[max(start - _CONTEXT, 0) : end + _CONTEXT],
    )
