"""The layouts of a stock store: CMS pages and blocks, and the descriptions of categories and products."""

from collections.abc import Awaitable, Callable, Mapping, Sequence

from server.changes.plan import Plan
from server.errors import ToolError
from server.magento.batches import for_each
from server.magento.model import View
from server.magento.reader import StoreReader
from server.magento.routes import catalog, categories
from server.magento.routes.companion import products as companion
from server.tools.categories import lookup as category_lookup
from server.tools.categories.editing import CategoryEdit, update_category
from server.tools.categories.fields import values_of
from server.tools.cms import lookup as cms
from server.tools.cms.saving import plan_save
from server.tools.layouts.source import LayoutSource, StoredLayout
from server.tools.products import overrides, saving, values
from server.tools.products.editing import ProductEdit, update_product

_MOST_VIEWS = 30  # each costs a request
_OWN_DESCRIPTION = "it has another description there"
_FULL_WIDTH = 'data-appearance="full-width"', 'data-appearance="full-bleed"'


class CmsLayouts(LayoutSource):
    def __init__(self, kind: cms.Kind, record: str) -> None:
        self.name, self.record, self._kind = kind.name, record, kind
        self.read_right, self.write_right = kind.read_right, kind.save_right
        self.read_routes, self.write_routes, self.may_use = kind.finding, [kind.save], [kind.views]

    async def load(self, store: StoreReader, record: str, view: View | None) -> StoredLayout:
        item = await cms.find(store, self._kind, record, view)
        return StoredLayout(key=str(item.id), label=item.label, markup=item.content, record=item)

    async def plan(self, store: StoreReader, stored: StoredLayout, view: View | None, markup: str) -> Plan:
        item: cms.Item = stored.record
        warnings = []
        if view and len(item.shown_in(store.model)) > 1:
            listed = ", ".join(item.views(store.model))
            warnings.append(f"This {self.name} is shared by views ({listed}), so it changes in all of them.")
        is_narrow = self._kind is cms.PAGE and "full-width" not in (item.record.get("page_layout") or "")
        if is_narrow and _wide_rows(markup) > _wide_rows(stored.markup):
            warnings.append(
                "Its rows reach the edges of the screen only with the page_layout cms-full-width. Set that "
                "with update_cms_page."
            )
        plan = plan_save(store, item, {"content": markup})
        return plan.model_copy(update={"effects": (), "warnings": [*plan.warnings, *warnings]})

    async def views(self, store: StoreReader, stored: StoredLayout) -> Mapping[str, str | None]:
        item: cms.Item = stored.record
        namesakes = await cms.named(store, self._kind, item.identifier)
        own = {at: each for each in namesakes if each.record.get("active") for at in each.store_ids}

        def why_not(view: View) -> str | None:
            if view not in item.shown_in(store.model):
                return "it is not assigned to that view"
            if not item.record.get("active"):
                return "it is disabled"
            other = own.get(view.id, item)
            return None if other.id == item.id else f"that view has a {self.name} of its own, id {other.id}"

        return {view.code: why_not(view) for view in store.model.views}


class CategoryLayouts(LayoutSource):
    name = "category"
    record = "its id, name or path"
    read_right = write_right = category_lookup.RIGHT
    read_routes = category_lookup.LOOKUP_ROUTES
    write_routes = (categories.SAVE,)
    may_use = (companion.CATEGORY_OVERRIDES,)
    read_with = "get_category"

    async def load(self, store: StoreReader, record: str, view: View | None) -> StoredLayout:
        default = await category_lookup.find_category(store, record)
        category = await category_lookup.category_in(store, default["id"], view) if view else default
        return StoredLayout(
            key=str(default["id"]),
            label=f"the description of the category {default['name']!r}{_in(view)}",
            markup=values_of(category)["description"] or "",
            record=default,
        )

    async def plan(self, store: StoreReader, stored: StoredLayout, view: View | None, markup: str) -> Plan:
        _refuse_empty(view, markup, "update_category")
        # As an undo gives it, so that it is saved as it is, whatever its length and the spaces at its ends.
        edit = CategoryEdit.model_construct(
            category=stored.key, store=view.code if view else None, restoring={"description": markup or None}
        )
        return (await update_category(store, edit)).model_copy(update={"further_areas": ["categories"]})

    async def views(self, store: StoreReader, stored: StoredLayout) -> Mapping[str, str | None]:
        async def why_not(view: View) -> str | None:
            there = values_of(await category_lookup.category_in(store, int(stored.key), view))
            if not there["active"]:
                return "the category is disabled there"
            return None if (there["description"] or "") == stored.markup else _OWN_DESCRIPTION

        if category_lookup.is_root(stored.record):
            return {view.code: "a root category has no page" for view in store.model.views}
        carrying = category_lookup.views_showing(store.model, stored.record)
        return await _asking(store, carrying, why_not, "that view has another root category")


class ProductLayouts(LayoutSource):
    name = "product"
    record = "its SKU"
    read_right = write_right = saving.RIGHT
    read_routes = (catalog.PRODUCT,)
    write_routes = saving.SAVE_ROUTES
    may_use = (companion.OVERRIDES, companion.SAVE_IN_VIEW)
    read_with = "get_product"

    async def load(self, store: StoreReader, record: str, view: View | None) -> StoredLayout:
        product = await saving.find_product(store, record, view)
        return StoredLayout(
            key=product["sku"],
            label=f"the description of {product['sku']}{_in(view)}",
            markup=values.custom_values(product).get("description") or "",
            record=product,
        )

    async def plan(self, store: StoreReader, stored: StoredLayout, view: View | None, markup: str) -> Plan:
        _refuse_empty(view, markup, "update_product")
        edit = ProductEdit.model_construct(
            sku=stored.key, store=view.code if view else None, restore={"description": markup or None}
        )
        return (await update_product(store, edit)).model_copy(update={"further_areas": ["products"]})

    async def views(self, store: StoreReader, stored: StoredLayout) -> Mapping[str, str | None]:
        async def why_not(view: View) -> str | None:
            there = await saving.find_product(store, stored.key, view)
            if there["status"] == values.STATUSES["disabled"]:
                return "the product is disabled there"
            if there["visibility"] == values.VISIBILITIES["not_visible"]:
                return "the product has no page of its own there"
            described = values.custom_values(there).get("description") or ""
            return None if described == stored.markup else _OWN_DESCRIPTION

        carrying = overrides.views_of(store.model, overrides.website_ids(stored.record))
        return await _asking(store, carrying, why_not, "the product is not on that website")


BUILT_IN: Mapping[str, LayoutSource] = {
    each.name: each
    for each in (
        CmsLayouts(cms.PAGE, "its id, identifier or URL"),
        CmsLayouts(cms.BLOCK, "its id or identifier"),
        CategoryLayouts(),
        ProductLayouts(),
    )
}


async def _asking(
    store: StoreReader,
    carrying: Sequence[View],
    why_not: Callable[[View], Awaitable[str | None]],
    absent: str,
) -> dict[str, str | None]:
    asked = [view for view in carrying if view.active][:_MOST_VIEWS]
    reasons: dict[str, str | None] = {view.code: absent for view in store.model.views}
    reasons |= {view.code: f"unknown: only {_MOST_VIEWS} views are checked" for view in carrying}
    return reasons | dict(zip((view.code for view in asked), await for_each(asked, why_not), strict=True))


def _in(view: View | None) -> str:
    return f" in the view {view.code}" if view else ""


def _wide_rows(markup: str) -> int:
    return sum(markup.count(f'data-content-type="row" {each}') for each in _FULL_WIDTH)


def _refuse_empty(view: View | None, markup: str, tool: str) -> None:
    if view and not markup.strip():
        raise ToolError(
            f"Magento keeps no empty description for one view. To follow the default, call {tool} with "
            "`store` and `use_default`."
        )
