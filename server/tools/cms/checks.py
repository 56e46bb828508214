"""What Magento would refuse only on saving, and what it allows although it breaks the shop."""

from collections.abc import Mapping, Sequence
from typing import Any

from server.errors import ToolError
from server.magento import names
from server.magento.errors import StoreError
from server.magento.model import View
from server.magento.reader import StoreReader
from server.magento.request import graphql_query
from server.tools.cms.arguments import has_emoji
from server.tools.cms.lookup import EVERYWHERE, PAGE, Item, Kind, named
from server.tools.cms.saving import in_views

# By the field of storeConfig: what the page is for, and its identifier on a new store.
_DUTIES = {
    "cms_home_page": ("home page", "home"),
    "cms_no_route": ("404 page", "no-route"),
    "cms_no_cookies": ("page for browsers without cookies", "enable-cookies"),
}
_CONFIG = f"query {{ storeConfig {{ {' '.join(_DUTIES)} }} }}"
_LAYOUTS = ("1column", "2columns-left", "2columns-right", "3columns", "empty", "cms-full-width")


async def store_ids_of(store: StoreReader, asked: Sequence[str]) -> list[int]:
    views = [await names.view(store, name) for name in asked]
    store_ids = sorted({view.id if view else EVERYWHERE for view in views})
    if EVERYWHERE in store_ids and len(store_ids) > 1:
        raise ToolError('Give either "all" or some views in `stores`, not both.')
    return store_ids


def can_place(store: StoreReader, kind: Kind, store_ids: Sequence[int]) -> bool:
    """Whether a new one can be put in just these views."""
    return len(store_ids) == 1 or (bool(store_ids) and store.model.offers(kind.set_views))


def check_views_can_be_set(store: StoreReader, kind: Kind) -> None:
    if why := store.model.why_closed(kind.set_views):
        raise ToolError(
            f"Magento's own API gives a {kind.name} one view or all when it is created, and cannot change "
            f"that; and {why}. Set the views in the admin panel."
        )


async def check_free(
    store: StoreReader, kind: Kind, identifier: str, store_ids: Sequence[int], own_id: int | None = None
) -> list[Item]:
    """Returns the others of that identifier, which are in other views."""
    others = [each for each in await named(store, kind, identifier) if each.id != own_id]
    for other in others:
        # A view's own block hides the one for all views, but two pages would need the same URL.
        if {*other.store_ids} & {*store_ids} or (
            kind is PAGE and EVERYWHERE in (*other.store_ids, *store_ids)
        ):
            raise ToolError(
                f"The CMS {kind.name} {other.id} already has the identifier {identifier!r} in "
                f"{in_views(store.model, other)}. Edit that one, or choose another identifier or view."
            )
    return others


async def check_dispensable(store: StoreReader, page: Item, views: Sequence[View], action: str) -> None:
    """Magento deletes and disables even the home page."""
    for view in views:
        for field, chosen in (await _pages_on_duty(store, view)).items():
            if (chosen or "").partition("|")[0] in (page.identifier, str(page.id)):
                raise ToolError(
                    f"{page.identifier!r} is the {_DUTIES[field][0]} of the view {view.code}, so it cannot "
                    f"be {action}. First choose another under Stores > Configuration > Web > Default Pages."
                )


def warnings_about(values: Mapping[str, Any]) -> list[str]:
    texts = [name for name, value in values.items() if name != "content" and has_emoji(str(value))]
    layouts = [values[name] for name in ("page_layout", "custom_root_template") if values.get(name)]
    return [
        *(f"Most Magento stores keep the emoji in {name} as question marks." for name in texts),
        *(
            f"Unless the theme adds the layout {each!r}, the page will be blank. "
            f"Magento has: {', '.join(_LAYOUTS)}."
            for each in layouts
            if each not in _LAYOUTS
        ),
    ]


async def _pages_on_duty(store: StoreReader, view: View) -> Mapping[str, str | None]:
    try:
        config: Mapping[str, str | None] = (await store.get(graphql_query(_CONFIG, {}, view.code)))[
            "storeConfig"
        ]
    except StoreError:  # the store has no GraphQL, or the view is disabled
        return {field: usual for field, (_, usual) in _DUTIES.items()}
    return config
