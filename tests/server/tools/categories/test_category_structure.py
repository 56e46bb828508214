import itertools

import pytest

from server.demo.subjects.categories import add_category
from tests.support.shelves import custom

live = pytest.mark.live


@live
async def test_a_move_takes_its_branch_along_and_an_undo_restores_its_place(assistant, shelves):
    top = await shelves.category()
    first, second, third = [await shelves.category(top, name) for name in ("A", "B", "C")]
    leaf, key = await shelves.category(second, "Leaf"), (await shelves.category_now(top))["url_key"]

    preview = await assistant.preview("move_category", category=second, parent=third)
    outcome = await assistant.confirm(preview)

    assert f"from {key}/b to {key}/c/b, and so do those of its subcategories (1)" in preview["effects"][0]
    assert "left out of the menu" in preview["warnings"][0]
    assert (await shelves.category_now(leaf))["url_path"] == f"{key}/c/b/leaf"
    await assistant.undo(outcome)
    assert [(await shelves.category_now(each))["position"] for each in (first, second, third)] == [1, 2, 3]
    assert (await shelves.category_now(leaf))["url_path"] == f"{key}/b/leaf"
    assert "its own subcategories" in await assistant.refusal("move_category", category=second, parent=leaf)
    twin = await shelves.category(first, "Leaf")
    assert "has the URL key 'leaf'" in await assistant.refusal("move_category", category=twin, parent=second)


@live
async def test_it_lands_after_a_sibling_that_magento_would_pass_over(assistant, shelves):
    top = await shelves.category()
    a, b = [await shelves.category(top) for _ in range(2)]
    c, d = [await shelves.category(top, is_active=False) for _ in range(2)]

    for place, expected in ((3, [b, c, a, d]), (99, [b, c, d, a])):
        outcome = await assistant.apply("move_category", category=a, place=place)
        assert await shelves.order_in(top) == expected
        await assistant.undo(outcome)
        assert await shelves.order_in(top) == [a, b, c, d]


async def test_every_place_is_reached_despite_gaps_and_ties(server, shelves, demo):
    server.configure(rate_limit=1000, write_rate_limit=1000)
    assistant, top = await server.assistant(), await shelves.category()
    ids = [
        add_category(demo.shop, top, {"name": str(n), "is_active": True}, n)["id"] for n in (98, 99, 100, 101)
    ]
    for moved, place in itertools.permutations(range(4), 2):
        for each, position in zip(ids, (0, 5, 5, 9), strict=True):
            demo.shop.categories[each]["position"] = position
        await assistant.apply("move_category", category=ids[moved], place=place + 1)
        others = ids[:moved] + ids[moved + 1 :]
        assert await shelves.order_in(top) == [*others[:place], ids[moved], *others[place:]]


async def test_roots_stay_and_a_change_of_root_names_the_views(assistant, demo):
    assert "root category" in await assistant.refusal("delete_category", category="Default Category")
    assert "root category" in await assistant.refusal("move_category", category=2, parent="Gear")
    assert "Give the new `parent`" in await assistant.refusal("move_category", category="Gear")
    assert (await assistant.call("move_category", category="Gear", parent=2))["status"] == "unchanged"

    add_category(demo.shop, 1, {"name": "Outlet", "is_active": True})
    preview = await assistant.preview("move_category", category="Gear", parent="Outlet")
    assert "Views that lose it: default, de, eu_en. Views that gain it: none." in preview["warnings"][0]


@live
async def test_a_deletion_counts_what_goes_with_it(assistant, shelves, shop):
    top, sku = await shelves.category(), await shelves.product()
    child = await shelves.category(top, "Old", is_active=False)
    await shelves.assign(sku, top)
    await shelves.assign(sku, child)

    preview = await assistant.preview("delete_category", category=top)

    assert preview["changes"][1]["before"] == [f"Old (id {child})"]
    assert preview["effects"][:2] == [
        "Its subcategories (1) are deleted with it.",
        "Products that lose an assignment: 1. None is deleted.",
    ]
    assert (await assistant.confirm(preview))["status"] == "applied"
    assert custom(await shop.get("products/{}", sku))["category_ids"] == []
    assert "No category" in await assistant.refusal("get_category", category=child)


@live
async def test_assigning_leaves_other_categories_and_an_undo_restores_the_position(assistant, shelves, shop):
    category, other = await shelves.category(), await shelves.category(is_active=False)
    sku, neighbour = await shelves.product(), await shelves.product()
    await shelves.assign(neighbour, category, 2)
    here = {"category": category, "sku": sku.lower()}

    async def listed():
        page = await assistant.call("list_category_products", category=category)
        return [(each["sku"], each["position"]) for each in page["items"]]

    elsewhere = await assistant.preview("assign_product_to_category", category=other, sku=sku)
    assert "the category is disabled" in elsewhere["warnings"][-1]
    await assistant.confirm(elsewhere)
    await assistant.apply("assign_product_to_category", **here, position=7)
    assert (await assistant.call("assign_product_to_category", **here))["status"] == "unchanged"
    raised = await assistant.apply("assign_product_to_category", **here, position=-1)
    assert await listed() == [(sku, -1), (neighbour, 2)]
    await assistant.undo(raised)
    removed = await assistant.apply("assign_product_to_category", **here, remove=True)
    assert custom(await shop.get("products/{}", sku))["category_ids"] == [str(other)]
    await assistant.undo(removed)
    assert await listed() == [(neighbour, 2), (sku, 7)]
    assert "No product has" in await assistant.refusal("assign_product_to_category", category=other, sku="no")


async def test_a_name_that_has_passed_to_another_category_finds_that_one(assistant, shelves, shop):
    [old] = await shop.search("categories/list", name="Shirts")
    await shop.send("DELETE", "categories/{}", old["id"])
    new = await shelves.category(name="Shirts")

    await assistant.apply("assign_product_to_category", category="Shirts", sku=shop.sku)

    assert [each["sku"] for each in await shop.get("categories/{}/products", new)] == [shop.sku]
