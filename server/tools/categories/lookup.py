"""Finding a category and its relatives as they are now, whatever the store model remembers."""

from server.errors import ToolError
from server.magento import names
from server.magento.batches import for_each, search_among
from server.magento.criteria import Criteria
from server.magento.model import StoreModel, View
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import ALL_VIEWS
from server.magento.routes import catalog, categories
from server.tools.kit.args import Args, Text

RIGHT = "Magento_Catalog::categories"
LOOKUP_ROUTES = (catalog.CATEGORIES, categories.CATEGORY)
_ROOT_LEVEL = 1  # above the roots there is one more, which the admin panel hides


class OneCategory(Args):
    category: Text
    """Its id, name or path (`Women/Tops`)."""


async def find_category(store: StoreReader, name: str) -> Record:
    """With its default values."""
    found: Record | None = await store.find(categories.CATEGORY(int(name))) if name.isdecimal() else None
    if found and found["level"] >= _ROOT_LEVEL:
        return found
    return await category_in(store, await names.category(store, name, fresh=True), None)


async def category_in(store: StoreReader, category_id: int, view: View | None) -> Record:
    category: Record = await store.get(categories.CATEGORY(category_id, scope=names.scope_of(view)))
    return category


async def in_each_view(store: StoreReader, category: Record) -> dict[str, Record]:
    """By code, for the views whose tree holds it."""
    views = views_showing(store.model, category)
    found = await for_each(views, lambda view: category_in(store, category["id"], view))
    return {view.code: each for view, each in zip(views, found, strict=True)}


def views_showing(model: StoreModel, category: Record) -> list[View]:
    return [view for view in model.views if view.root_category_id == lineage_ids(category)[0]]


def lineage_ids(category: Record) -> list[int]:
    """From its root category down to itself."""
    return [int(each) for each in category["path"].split("/")[_ROOT_LEVEL:]]


async def lineage(store: StoreReader, category: Record) -> list[Record]:
    above = await search_among(store, catalog.CATEGORIES, "entity_id", lineage_ids(category)[:-1], Criteria())
    return [*sorted(above, key=lambda each: each["level"]), category]


def path_along(line: list[Record]) -> str:
    """`Women/Tops`, as other tools take it."""
    return "/".join(each.get("name") or "" for each in line[1:] or line)


async def path_of(store: StoreReader, category: Record) -> str:
    return path_along(await lineage(store, category))


async def children_of(store: StoreReader, parent_id: int, scope: str = ALL_VIEWS) -> list[Record]:
    """In menu order, disabled ones too."""
    criteria = Criteria().where("parent_id", parent_id).sorted_by("entity_id")
    children = await store.search_all(catalog.CATEGORIES, criteria, scope)
    return sorted(children, key=lambda each: each.get("position") or 0)


async def descendants_of(store: StoreReader, category: Record) -> list[Record]:
    criteria = Criteria(fields="id,name").where("path", f"{category['path']}/%", "like")
    return await store.search_all(catalog.CATEGORIES, criteria.sorted_by("entity_id"))


def is_root(category: Record) -> bool:
    return bool(category["level"] <= _ROOT_LEVEL)


def refuse_root(category: Record, fate: str) -> None:
    if is_root(category):
        raise ToolError(
            f"{category['name']!r} is a root category, on which a whole store's menu hangs, so it cannot "
            f"{fate}. Name one of the categories below it."
        )


def hidden_above(line: list[Record]) -> list[str]:
    """A warning for what is put below the last of these categories."""
    for each in line[1:]:
        if not each.get("is_active") or each.get("include_in_menu") is False:
            why = "left out of the menu" if each.get("is_active") else "disabled"
            return [f"{each['name']!r}, above it, is {why}, so the menu does not show it."]
    return []


def category_entity(category_id: int) -> str:
    return f"category {category_id}"
