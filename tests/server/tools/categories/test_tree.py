import orjson
import pytest

from server.demo.subjects.categories import add_category
from server.tools.kit.results import MAX_RESULT_BYTES
from tests.support.goods import CAPS, OLD, TOP

live = pytest.mark.live


@pytest.fixture
def demo_options():
    return {"orders": 0}


async def tree(assistant, **arguments):
    [top] = (await assistant.call("get_category_tree", **arguments))["items"]
    return top


def add(demo, parent_id, name):
    return add_category(demo.shop, parent_id, {"name": name, "is_active": True})["id"]


@live
async def test_a_branch_in_menu_order_with_its_counts(assistant, goods):
    top = await tree(assistant, category=TOP)
    assert [(each["name"], each["active"], each["product_count"]) for each in (top, *top["children"])] == [
        (TOP, True, 3),
        (CAPS, True, 1),
        (OLD, False, 1),
    ]
    assert await tree(assistant, category=top["id"], store="default") == top


@live
@pytest.mark.parametrize("view", [None, "default"])
async def test_depth_says_where_it_cut(assistant, goods, view):
    root = await tree(assistant, depth=0, store=view)
    assert (root["name"], root["more_below"], "children" in root) == ("Default Category", True, False)
    below = {each["name"]: each for each in (await tree(assistant, depth=1, store=view))["children"]}
    assert (below[TOP]["more_below"], "children" in below[TOP]) == (True, False)
    assert "more_below" not in await tree(assistant, category=CAPS, depth=0)


async def test_a_view_has_its_own_names_and_root(server, assistant, store, demo):
    assert (await tree(assistant, category="Gear", store="de"))["name"] == "Ausrüstung"
    demo.shop.store_groups[2]["root_category_id"] = add(demo, 1, "Europe")
    server.configure(model=await store.model())
    assert (await tree(assistant, store="de"))["name"] == "Europe"
    roots = (await assistant.call("get_category_tree", depth=0))["items"]
    assert [each["name"] for each in roots] == ["Default Category", "Europe"]


async def test_a_large_tree_loses_its_deepest_level_first(assistant, demo):
    top = add(demo, 2, "Large")
    for number in range(10):
        branch = add(demo, top, f"Branch {number}")
        for _ in range(25):
            add(demo, branch, "x" * 255)
    result = await assistant.call("get_category_tree", category="Large")
    assert [each["more_below"] for each in result["items"][0]["children"]] == [True] * 10
    assert "cut" not in result


async def test_a_level_that_is_too_wide_is_cut_and_said_to_be(assistant, demo):
    top = add(demo, 2, "Wide")
    for _ in range(250):
        add(demo, top, "x" * 255)
    result = await assistant.call("get_category_tree", category="Wide")
    assert len(orjson.dumps(result)) <= MAX_RESULT_BYTES
    assert result["cut"] == ["items.0.children: only the first 125 of 250 entries fit"]
