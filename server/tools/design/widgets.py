"""Widgets, which place a block or a list of products on pages whose own content does not mention it."""

from typing import Annotated, Any

from pydantic import Field

from server.errors import ToolError
from server.field_names import HIDDEN
from server.magento import names
from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion.widgets import WIDGET, WIDGETS
from server.tools.kit.args import Args, Id, StoreName, Text
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("design")

_RIGHT = "Magento_Widget::widget_instance"
_ALL_VIEWS = 0
_MOST_NAMED = 10
_CATEGORY_PAGES = {"anchor_categories": "anchor categories", "notanchor_categories": "non-anchor categories"}
_PAGES = {
    "default": "every page",
    "cms_index_index": "the home page",
    "contact_index_index": "the contact page",
}


class WidgetSearch(PageArgs):
    words: Text | None = None
    """From its title, type or place, such as `home page` or `sidebar`."""
    cms_block_id: Id | None = None
    """Only those that show this block."""
    store: StoreName = None


class OneWidget(Args):
    widget_id: Annotated[Id, Field(description="From list_widget_instances.")]


class WidgetRow(Result):
    id: int
    title: str
    type: str
    theme: str
    """It shows only under this theme and its children."""
    store_views: list[str]
    cms_block_id: int | None
    shown_on: list[str]


class Parameter(Result):
    name: str
    label: str | None = None
    value: str = HIDDEN


class Placement(Result):
    pages: str
    layout_handle: str
    container: str
    category_ids: list[int] | None
    product_ids: list[int] | None
    template: str | None


class Widget(WidgetRow):
    block_class: str
    sort_order: int
    parameters: list[Parameter]
    placements: list[Placement]


@tools.read("List widgets", right=_RIGHT, routes=[WIDGETS])
async def list_widget_instances(store: StoreReader, args: WidgetSearch) -> Page[WidgetRow]:
    """List the widgets and the pages that each is placed on. This usually explains why a block or banner
    appears on a page whose content does not mention it."""
    view = await names.view(store, args.store)
    words = (args.words or "").casefold().split()
    widgets = await store.search_all(WIDGETS, Criteria().sorted_by("instance_id"))
    in_view = (each for each in widgets if not view or {_ALL_VIEWS, view.id} & {*each["store_ids"]})
    rows = [
        row
        for row in (WidgetRow(**_row(each, store.model)) for each in in_view)
        if args.cms_block_id in (None, row.cms_block_id)
        and all(word in " ".join([row.title, row.type, *row.shown_on]).casefold() for word in words)
    ]
    return Page[WidgetRow].among(args, rows)


@tools.read("Read a widget", right=_RIGHT, routes=[WIDGET])
async def get_widget_instance(store: StoreReader, args: OneWidget) -> Widget:
    """Show one widget: its options, and the pages and containers that it is placed in. Widgets are edited in
    the admin panel."""
    widget = await store.find(WIDGET(args.widget_id))
    if widget is None:
        raise ToolError(f"No widget {args.widget_id}. Find its id with list_widget_instances.")
    return Widget(
        **_row(widget, store.model),
        block_class=widget["type"],
        sort_order=widget["sort_order"],
        parameters=[Parameter(**each) for each in widget["parameters"]],
        placements=[_placement(each, store.model) for each in widget["placements"]],
    )


def _row(widget: Record, model: StoreModel) -> dict[str, Any]:
    block = next((each.get("value", "") for each in widget["parameters"] if each["name"] == "block_id"), "")
    return {
        "id": widget["id"],
        "title": widget["title"],
        "type": widget.get("type_name") or f"{widget['type']}, which no enabled module declares",
        "theme": widget["theme"],
        "store_views": [
            "all" if each == _ALL_VIEWS else model.view_code(each) for each in widget["store_ids"]
        ],
        "cms_block_id": int(block) if block.isdecimal() else None,
        "shown_on": [f"{_pages(each, model)}, in {each['container']}" for each in widget["placements"]],
    }


def _placement(placement: Record, model: StoreModel) -> Placement:
    ids, on_categories = placement["entity_ids"] or None, placement["page_group"] in _CATEGORY_PAGES
    return Placement(
        pages=_pages(placement, model),
        layout_handle=placement["layout_handle"],
        container=placement["container"],
        category_ids=ids if on_categories else None,
        product_ids=None if on_categories else ids,
        template=placement.get("template"),
    )


def _pages(placement: Record, model: StoreModel) -> str:
    group, handle, ids = placement["page_group"], placement["layout_handle"], placement["entity_ids"]
    more = f" and {len(ids) - _MOST_NAMED} more" if len(ids) > _MOST_NAMED else ""
    if group in _CATEGORY_PAGES:
        listed = ", ".join(map(model.category_path, ids[:_MOST_NAMED]))
        return f"the category page of {listed}{more}" if ids else f"the pages of all {_CATEGORY_PAGES[group]}"
    if group.endswith("_products"):
        listed = ", ".join(map(str, ids[:_MOST_NAMED]))
        kind = "" if group == "all_products" else f"{group.removesuffix('_products')} "
        return f"the product page of id {listed}{more}" if ids else f"the pages of all {kind}products"
    return _PAGES.get(handle, f"pages with the layout handle {handle}")
