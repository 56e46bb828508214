from typing import Annotated

from pydantic import Field

from server.magento import names
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import catalog
from server.tools.kit.args import Args, StoreName, Text
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("categories")

_TREE_ROOT = 1


class TreeArgs(Args):
    category: Text | None = None
    """Where to start: a category's id, name or path (`Women/Tops`). The root categories by default."""
    depth: Annotated[int, Field(ge=0, le=20)] | None = None
    """Levels to show below it. All by default."""
    store: StoreName = None


class CategoryNode(Result):
    id: int
    name: str
    active: bool
    product_count: int | None
    """Disabled products count, and in an anchor category (most are) so do those of its subcategories."""
    children: list["CategoryNode"] | None
    more_below: bool | None = None
    """It has children that are not shown: ask again from here."""


class CategoryTree(Result):
    items: list[CategoryNode]

    def shorten(self, share: float) -> bool:
        """Drop the deepest level, so that every branch still shows."""
        parents, level = [], self.items
        while below := [child for node in level for child in node.children or ()]:
            parents, level = [node for node in level if node.children], below
        if not parents or any(node is root for node in parents for root in self.items):
            return False
        for node in parents:
            node.children, node.more_below = None, True
        return True


@tools.read(
    "Get the category tree",
    right="Magento_Catalog::categories",
    routes=[catalog.CATEGORY_TREE],
    everyday=True,
)
async def get_category_tree(store: StoreReader, args: TreeArgs) -> CategoryTree:
    """Show the categories as a tree in menu order, with ids and product counts. With `store`, the tree of
    that view, in its language."""
    view = await names.view(store, args.store)
    if args.category:
        top = await names.category(store, args.category)
    else:
        top = view.root_category_id if view else _TREE_ROOT
    # The whole branch, since Magento's own `depth` does not say where it cut.
    branch = await store.get(
        catalog.CATEGORY_TREE(query={"rootCategoryId": str(top)}, scope=names.scope_of(view))
    )
    tops = (branch.get("children_data") or []) if top == _TREE_ROOT else [branch]
    return CategoryTree(items=[_node(each, args.depth) for each in tops])


def _node(record: Record, depth: int | None) -> CategoryNode:
    children = record.get("children_data") or []
    shown = [] if depth == 0 else [_node(child, depth and depth - 1) for child in children]
    return CategoryNode(
        id=record["id"],
        name=record.get("name") or "",
        active=bool(record.get("is_active")),
        product_count=record.get("product_count"),
        children=shown or None,
        more_below=True if children and not shown else None,
    )
