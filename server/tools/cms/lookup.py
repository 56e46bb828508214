"""Finds a CMS page or block, and the store views that it shows in."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlsplit

from server.errors import ToolError
from server.magento.criteria import Criteria, among
from server.magento.model import StoreModel, View
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader, together
from server.magento.request import ALL_VIEWS, Route
from server.magento.routes import cms
from server.magento.routes.companion import cms_views

EVERYWHERE = 0  # as a store id
_IDS_AT_ONCE = 100
_VIEWS_AT_ONCE = 4
_MOST_COMPARED = 300


@dataclass(frozen=True)
class Kind:
    name: Literal["page", "block"]
    read_right: str
    save_right: str
    search: Route
    get: Route
    create: Route
    save: Route
    delete: Route
    views: Route
    set_views: Route

    @property
    def id_column(self) -> str:
        return f"{self.name}_id"

    @property
    def finding(self) -> list[Route]:
        """What `find` needs. It may also use `views`."""
        return [self.search, self.get]


PAGE = Kind(
    "page",
    "Magento_Cms::page",
    "Magento_Cms::save",
    *(cms.PAGES, cms.PAGE, cms.CREATE_PAGE, cms.SAVE_PAGE, cms.DELETE_PAGE),
    *(cms_views.PAGE_VIEWS, cms_views.SET_PAGE_VIEWS),
)
BLOCK = Kind(
    "block",
    "Magento_Cms::block",
    "Magento_Cms::block",
    *(cms.BLOCKS, cms.BLOCK, cms.CREATE_BLOCK, cms.SAVE_BLOCK, cms.DELETE_BLOCK),
    *(cms_views.BLOCK_VIEWS, cms_views.SET_BLOCK_VIEWS),
)
KINDS = {kind.name: kind for kind in (PAGE, BLOCK)}


@dataclass(frozen=True)
class Item:
    """A page or a block."""

    kind: Kind
    record: Record
    store_ids: Sequence[int]

    @property
    def id(self) -> int:
        return int(self.record["id"])

    @property
    def identifier(self) -> str:
        return self.record.get("identifier") or ""

    @property
    def content(self) -> str:
        return self.record.get("content") or ""

    @property
    def label(self) -> str:
        return f"the CMS {self.kind.name} {self.identifier!r}"

    def views(self, model: StoreModel) -> list[str]:
        return view_codes(model, self.store_ids)

    def shown_in(self, model: StoreModel) -> list[View]:
        return [view for view in model.views if {EVERYWHERE, view.id} & {*self.store_ids}]

    def urls(self, model: StoreModel) -> list[str]:
        """Of a page."""
        return list(
            dict.fromkeys(f"{view.url.rstrip('/')}/{self.identifier}" for view in self.shown_in(model))
        )


def view_codes(model: StoreModel, store_ids: Sequence[int]) -> list[str]:
    return [ALL_VIEWS] if EVERYWHERE in store_ids else [model.view_code(each) for each in sorted(store_ids)]


async def find(store: StoreReader, kind: Kind, name: str, view: View | None = None) -> Item:
    """By id, identifier or a page's URL. Of several with one identifier, `view` chooses the one it shows."""
    is_id = name.isascii() and name.isdecimal() and len(name) < 10
    if is_id and (item := await by_id(store, kind, int(name))):
        found = [item]
    else:
        identifier = path_in(store.model, name) if kind is PAGE else name
        found = await named(store, kind, identifier)
    if not found:
        raise ToolError(f"There is no CMS {kind.name} {name!r}. {await _hint(store, kind, name)}")
    fitting = found
    if view:
        # Magento prefers a view's own to the one for all views.
        own = [each for each in found if view.id in each.store_ids]
        fitting = own or [each for each in found if EVERYWHERE in each.store_ids]
    if len(fitting) == 1:
        return fitting[0]
    listed = "; ".join(f"id {each.id} in {', '.join(each.views(store.model)) or 'no view'}" for each in found)
    if view and not fitting:
        raise ToolError(f"The view {view.code} has no CMS {kind.name} {name!r}. There is: {listed}.")
    raise ToolError(f"Several CMS {kind.name}s are called {name!r}: {listed}. Give the id, or `store`.")


async def by_id(store: StoreReader, kind: Kind, key: int) -> Item | None:
    reads: list[Awaitable[Any]] = [store.find(kind.get(key)), views_of(store, kind, [key])]
    record, views = await together(*reads)
    return Item(kind, record, views[key]) if record else None


async def named(store: StoreReader, kind: Kind, identifier: str) -> list[Item]:
    criteria = Criteria().where("identifier", identifier).sorted_by(kind.id_column)
    return await placed(store, kind, await store.search_all(kind.search, criteria))


async def placed(store: StoreReader, kind: Kind, records: Sequence[Record]) -> list[Item]:
    views = await views_of(store, kind, [int(each["id"]) for each in records])
    return [Item(kind, each, views[int(each["id"])]) for each in records]


async def views_of(store: StoreReader, kind: Kind, keys: Sequence[int]) -> dict[int, list[int]]:
    """The store ids of each. One that was in a view since deleted may have none."""
    views: dict[int, list[int]] = {key: [] for key in keys}
    for start in range(0, len(keys), _IDS_AT_ONCE):
        some = keys[start : start + _IDS_AT_ONCE]
        if store.model.offers(kind.views):
            for each in await store.search_all(kind.views, Criteria().where_any(among("id", some))):
                views[each["id"]] = [EVERYWHERE] if EVERYWHERE in each["store_ids"] else each["store_ids"]
        else:
            views |= await _views_by_asking(store, kind, some)
    return views


async def _views_by_asking(store: StoreReader, kind: Kind, keys: Sequence[int]) -> dict[int, list[int]]:
    """Stock REST never shows the views, but it filters by one."""

    async def those_in(store_id: int, candidates: Sequence[int]) -> set[int]:
        criteria = Criteria(fields="id").where_any(among(kind.id_column, candidates))
        return {
            int(e["id"]) for e in await store.search_all(kind.search, criteria.where("store_id", store_id))
        }

    everywhere = await those_in(EVERYWHERE, keys)
    rest = [key for key in keys if key not in everywhere]
    store_ids = sorted(view.id for view in store.model.views) if rest else []
    members: list[set[int]] = []
    for start in range(0, len(store_ids), _VIEWS_AT_ONCE):
        members += await together(*(those_in(e, rest) for e in store_ids[start : start + _VIEWS_AT_ONCE]))
    return {key: [EVERYWHERE] for key in everywhere} | {
        key: [each for each, held in zip(store_ids, members, strict=True) if key in held] for key in rest
    }


def path_in(model: StoreModel, name: str) -> str:
    """Without the address of a view, if it begins with one, and without slashes at its ends."""
    if name.startswith(("http://", "https://")):
        address = name.partition("://")[2].partition("?")[0].partition("#")[0]
        bases = (urlsplit(view.url) for view in model.views)
        prefixes = sorted((base.netloc + base.path for base in bases), key=len, reverse=True)
        name = next((address.removeprefix(each) for each in prefixes if address.startswith(each)), name)
    return name.strip("/") or name


async def _hint(store: StoreReader, kind: Kind, name: str) -> str:
    found = await store.search(kind.search, Criteria(fields="identifier"), _MOST_COMPARED)
    return suggest(name, {each.get("identifier") or "" for each in found.items})
