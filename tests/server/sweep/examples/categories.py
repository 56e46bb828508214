from tests.server.sweep.examples import Example, example
from tests.support.shelves import as_custom


def children(shop, parent):
    return lambda: shop.search("categories/list", parent_id=parent)


@example()
async def create_category(shop, shelves):
    parent = await shelves.category()
    return Example({"parent": parent, "name": "Mats", "description": "Soft"}, children(shop, parent))


@example()
async def update_category(shelves):
    category = await shelves.category(**as_custom(description="Soft"))
    return Example(
        {"category": category, "store": "default", "description": "Weich", "meta_title": "Matten"},
        lambda: shelves.category_now(category, "default"),
    )


@example()
async def move_category(shop, shelves):
    parent = await shelves.category()
    first, second = [await shelves.category(parent) for _ in range(2)]
    return Example({"category": first, "parent": second}, children(shop, parent))


@example()
async def delete_category(shop, shelves):
    parent = await shelves.category()
    return Example({"category": await shelves.category(parent)}, children(shop, parent))


@example()
async def assign_product_to_category(shop, shelves):
    category, sku = await shelves.category(), await shelves.product()
    return Example(
        {"category": category, "sku": sku, "position": 3},
        lambda: shop.get("categories/{}/products", category),
    )
