from typing import Literal
from urllib.parse import unquote

from pydantic import StrictBool

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria, Filter, among, containing
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import urls
from server.tools.design.urls import RIGHT, Address, Url, address_of, trace
from server.tools.kit.args import Id, Sku, StoreName, Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("design")


class RewriteSearch(PageArgs):
    url: Url | None = None
    """A full URL or a path, to learn what it leads to."""
    text: Text | None = None
    """Part of a path or of a target."""
    kind: Literal["custom", "product", "category", "cms-page"] | None = None
    sku: Sku | None = None
    entity_id: Id | None = None
    """With `kind`: a category's or a page's id."""
    only_redirects: StrictBool = False
    store: StoreName = None


class Rewrite(Result):
    rewrite_id: int
    store: str
    path: str
    target: str
    redirect: int | None
    """301 or 302. Without it, the target is served under the path."""
    kind: str
    entity_id: int | None
    sku: str | None
    description: str | None


class Rewrites(Page[Rewrite]):
    outcome: str | None = None
    """What a shopper gets at `url`."""


@tools.read("Search URL rewrites, redirects and 404 links", right=RIGHT, routes=[urls.REWRITES, urls.TRACE])
async def search_url_rewrites(store: StoreReader, args: RewriteSearch) -> Rewrites:
    """Find URL rewrites and redirects, or learn why a link gives a 404 or where it forwards to.
    Needs at least one filter."""
    if not (args.url or args.text or args.kind or args.sku or args.only_redirects):
        raise ToolError("Give `url`, `text`, `kind`, `sku` or `only_redirects`: a store has a great many.")
    if args.entity_id and not args.kind:
        raise ToolError("Give `kind` with `entity_id`, since products, categories and pages share ids.")
    address = await address_of(store, args.url, args.store) if args.url else None
    view = address.view if address else await names.view(store, args.store)
    criteria = (
        Criteria()
        .where("store_id", view and view.id)
        .where("entity_type", args.kind)
        .where("entity_id", args.entity_id)
        .where("sku", args.sku)
        .where("redirect_type", 0 if args.only_redirects else None, "gt")
    )
    if address:
        criteria = criteria.where_any(at_path("request_path", address.bare_path))
    if args.text:
        criteria = criteria.where_any(containing(each, args.text) for each in ("request_path", "target_path"))
    found = await store.search(urls.REWRITES, criteria.sorted_by("request_path"), args.page_size, args.offset)
    page = Rewrites.of(args, [_shown(each, store.model) for each in found.items], found.total)
    page.outcome = await _outcome(store, address) if address else None
    return page


def at_path(field: str, path: str) -> list[Filter]:
    """Magento's router tries a path as it is and decoded, with a closing slash and without."""
    return among(field, (each.rstrip("/") + end for each in (path, unquote(path)) for end in ("", "/")))


async def _outcome(store: StoreReader, address: Address) -> str | None:
    view = address.view or store.model.default_view
    if view is None:
        return None
    found = await trace(store, view, address.bare_path)
    return f"In the view {view.code}, /{address.bare_path} {found.in_words()}."


def _shown(rewrite: Record, model: StoreModel) -> Rewrite:
    return Rewrite(
        rewrite_id=rewrite["id"],
        store=model.view_code(rewrite["store_id"]),
        path=rewrite["request_path"],
        target=rewrite["target_path"],
        redirect=rewrite["redirect_type"] or None,
        kind=rewrite["entity_type"],
        entity_id=rewrite["entity_id"] or None,
        sku=rewrite.get("sku"),
        description=rewrite.get("description") or None,
    )
