from pydantic import JsonValue

from server.magento import names
from server.magento.reader import StoreReader
from server.magento.routes.companion.products import CATEGORY_OVERRIDES
from server.tools.categories import lookup, views
from server.tools.categories.fields import overrides, values_of
from server.tools.categories.lookup import LOOKUP_ROUTES, RIGHT, OneCategory
from server.tools.kit.args import StoreName
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset
from server.tools.products.values import custom_values

tools = Toolset("categories")

_INFERRED = (
    "Overrides are inferred by comparing each view with the default values, since Magento's API does not "
    "show them. One that equals the default cannot be seen."
)
_NOT_SETTINGS = ("path", "children_count", "url_path", "is_anchor", "display_mode")


class CategoryArgs(OneCategory):
    store: StoreName = None


class CategoryDetails(Result):
    id: int
    name: str | None
    path: str
    parent_id: int | None
    active: bool | None
    in_menu: bool | None
    anchor: bool
    url_key: str | None
    url_path: str | None
    description: str | None
    meta_title: str | None
    meta_keywords: str | None
    meta_description: str | None
    display: str | None
    subcategories: int
    """At all levels below it."""
    other_attributes: dict[str, JsonValue] | None
    """By code, as stored: its image, design, sorting and the like."""
    views: list[str]
    """Those whose tree holds it."""
    overrides: dict[str, list[str]] | None
    """By view, the fields for which it has a value of its own."""
    note: str | None


@tools.read("Get a category", right=RIGHT, routes=LOOKUP_ROUTES, may_use=[CATEGORY_OVERRIDES])
async def get_category(store: StoreReader, args: CategoryArgs) -> CategoryDetails:
    """Show one category's settings, URL and texts, and which store views override them. With `store`, the
    values in that view."""
    view, default = await names.view(store, args.store), await lookup.find_category(store, args.category)
    if view:
        category = await lookup.category_in(store, default["id"], view)
        known = await views.known_overrides(store, default["id"])
        own = {view.code: list(overrides(default, category)) if known is None else known.get(view.code, [])}
    else:
        category, own = default, await views.overrides_in_each(store, default)
    values, custom = values_of(category), custom_values(category)
    others = {code: value for code, value in custom.items() if code not in (*values, *_NOT_SETTINGS)}
    return CategoryDetails(
        **values,
        id=category["id"],
        path=await lookup.path_of(store, default),
        parent_id=None if lookup.is_root(category) else category["parent_id"],
        url_path=custom.get("url_path"),
        subcategories=custom.get("children_count", 0),
        other_attributes=others or None,
        views=[each.code for each in lookup.views_showing(store.model, category)],
        overrides={code: fields for code, fields in own.items() if fields} or None,
        note=None if store.model.offers(CATEGORY_OVERRIDES) else _INFERRED,
    )
