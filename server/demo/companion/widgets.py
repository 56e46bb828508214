"""Widgets and where they are placed."""

from server.demo.rest.criteria import Columns, search
from server.demo.rest.errors import no_such_entity
from server.demo.rest.routes import Call, route
from server.demo.shop import Row, Shop, pick

_WIDGETS = "Magento_Widget::widget_instance"
_COLUMNS = {"instance_id": "id", "instance_type": "type", "title": "title", "sort_order": "sort_order"}


def add_to(shop: Shop) -> None:
    category = max(shop.categories)
    shop.companion["widgets"] = [
        _block(1, "Contact us info", 2, [0], "pages", "contact_index_index", "content.top"),
        _block(2, "Footer Links", 1, [0], "all_pages", "default", "cms_footer_links_container"),
        _block(
            3,
            "Size advice",
            3,
            [2],
            "anchor_categories",
            "catalog_category_view_type_layered",
            "sidebar.main",
        ),
    ]
    shop.companion["widgets"][2]["placements"][0]["entity_ids"] = [category]


@route("GET", "storehand/widgets", _WIDGETS)
def list_widgets(call: Call) -> Row:
    known = Columns(_COLUMNS, lambda row, name: row[_COLUMNS[name]])
    return pick(search(call, call.shop.companion["widgets"], known), "items", "total_count")


@route("GET", "storehand/widgets/:id", _WIDGETS)
def get_widget(call: Call) -> Row:
    found: list[Row] = [each for each in call.shop.companion["widgets"] if each["id"] == call.arg("id", int)]
    if not found:
        raise no_such_entity("instance_id", call.arg("id", int))
    return found[0]


def _block(
    key: int, title: str, block: int, views: list[int], group: str, handle: str, container: str
) -> Row:
    place = {"page_group": group, "layout_handle": handle, "container": container, "entity_ids": []}
    return {
        "id": key,
        "title": title,
        "type": "Magento\\Cms\\Block\\Widget\\Block",
        "type_name": "CMS Static Block",
        "theme": "Magento Luma",
        "store_ids": views,
        "sort_order": 0,
        "parameters": [{"name": "block_id", "label": "Block", "value": str(block)}],
        "placements": [place | {"template": "widget/static_block/default.phtml"}],
    }
