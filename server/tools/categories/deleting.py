from typing import Any

from server.changes.plan import Change, Observed, Plan, Sent, Step
from server.errors import ToolError
from server.magento.criteria import Criteria
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog, categories
from server.tools.categories import lookup, urls
from server.tools.categories.fields import overrides, values_of
from server.tools.categories.lookup import LOOKUP_ROUTES, RIGHT, OneCategory
from server.tools.kit.args import UndoOnly
from server.tools.kit.tool import Toolset
from server.tools.products.values import custom_values

tools = Toolset("categories")

_MOST_NAMED = 20
_MOST_BRANCHES = 300
_SET_IN_THE_ADMIN_PANEL = ("image", "landing_page", "page_layout", "custom_design", "default_sort_by")


class CategoryRemoval(OneCategory):
    made_with: UndoOnly[dict[str, Any] | None] = None


async def _deleted(store: StoreReader, sent: Sent) -> Observed:
    return Observed(happened=await store.find(categories.CATEGORY(sent.facts["category_id"])) is None)


@tools.write(
    "Delete a category",
    right=RIGHT,
    read_back=_deleted,
    routes=[*LOOKUP_ROUTES, catalog.PRODUCTS, categories.DELETE],
    destructive=True,
    idempotent=True,
)
async def delete_category(store: StoreReader, args: CategoryRemoval) -> Plan:
    """Delete a category and all its subcategories, for good. Products stay, but lose these assignments. To
    hide one reversibly, use update_category with `active: false`."""
    category = await lookup.find_category(store, args.category)
    lookup.refuse_root(category, "be deleted")
    line, below = await lookup.lineage(store, category), await lookup.descendants_of(store, category)
    path = lookup.path_along(line)
    if len(below) > _MOST_BRANCHES:
        raise ToolError(
            f"{path} has {len(below)} subcategories, and one change deletes at most {_MOST_BRANCHES}. "
            "Delete its branches first."
        )
    ids = [category["id"], *(each["id"] for each in below)]
    criteria = Criteria(fields="id").where("category_id", ",".join(map(str, ids)), "in")
    products = (await store.search(catalog.PRODUCTS, criteria, 1)).total
    if args.made_with:
        await _check_as_made(store, category, args.made_with, in_use=bool(below or products))
    named = [f"{each['name']} (id {each['id']})" for each in below[:_MOST_NAMED]]
    named += [f"and {len(below) - _MOST_NAMED} more"] if len(below) > _MOST_NAMED else []
    losses = [
        f"Its subcategories ({len(below)}) are deleted with it." if below else None,
        f"Products that lose an assignment: {products}. None is deleted." if products else None,
    ]
    return Plan(
        summary=f"Delete the category {path}",
        entities=[*map(lookup.category_entity, [category["parent_id"], *ids])],
        changes=[
            Change(field="category", before=f"{path} (id {category['id']})"),
            *([Change(field="subcategories", before=list(named))] if below else []),
        ],
        effects=[
            *filter(None, losses),
            f"It leaves the menu, and {urls.url_path_below(line)} and all URLs below it answer 404, with "
            "no redirect.",
        ],
        warnings=["Price rules, widgets and links that name a deleted category stop working."],
        steps=[Step(does="delete the category", request=categories.DELETE(category["id"]))],
        final_because="Magento cannot bring back a category's id, URLs or assignments.",
        facts={"category_id": category["id"]},
    )


async def _check_as_made(
    store: StoreReader, category: Record, made_with: dict[str, Any], *, in_use: bool
) -> None:
    advice = "so an undo does not delete it. If it should go all the same, use delete_category."
    if in_use:
        raise ToolError(f"{category['name']!r} has products or subcategories by now, {advice}")
    edited = [field for field, value in values_of(category).items() if value != made_with.get(field)]
    edited += [code for code in _SET_IN_THE_ADMIN_PANEL if code in custom_values(category)]
    for code, in_view in (await lookup.in_each_view(store, category)).items():
        edited += [f"{field} in the view {code}" for field in overrides(category, in_view)]
    if edited:
        raise ToolError(f"{category['name']!r} has been edited since ({', '.join(edited[:5])}), {advice}")
