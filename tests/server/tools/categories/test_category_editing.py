import httpx2
import pytest

from server.demo.subjects.categories import add_category
from tests.support.shelves import as_custom, custom
from tests.support.shop import unique

live = pytest.mark.live


async def answer_at(store, path):
    """What the storefront does with a category's URL. The demo store has no pages."""
    async with httpx2.AsyncClient(trust_env=False, timeout=60) as http:
        answer = await http.get(f"{store.url.rstrip('/')}/{path}.html")
    return answer.status_code, answer.headers.get("location", "").rpartition("/")[2]


@live
async def test_a_new_category_is_usable_at_once_and_not_undone_while_in_use(assistant, shelves):
    parent, sku, name = await shelves.category(), await shelves.product(), unique("Hüte & Größen ")
    above = await shelves.category_now(parent)

    made = await assistant.apply("create_category", parent=above["name"], name=name, meta_title="Hats")

    shown = await assistant.call("get_category", category=name)
    assert shown["id"] == made["result"]["category_id"]
    assert shown["url_path"] == f"{above['url_key']}/hute-and-grossen-{name.split()[-1]}"
    assert (shown["path"], shown["meta_title"]) == (f"{above['name']}/{name}", "Hats")
    assert (shown["active"], shown["in_menu"], shown["anchor"]) == (True, True, True)
    assert "already exists" in await assistant.refusal("create_category", parent=parent, name=name.lower())
    clash = await assistant.refusal("create_category", parent=parent, name="B", url_key=shown["url_key"])
    assert f"(id {shown['id']}) has the URL key" in clash

    async def refusal_after(tool, **arguments):
        later = await assistant.apply(tool, category=name, **arguments)
        refusal = await assistant.refusal("undo_change", change_id=made["change_id"])
        await assistant.undo(later)
        return refusal

    assert "has products or subcategories" in await refusal_after("assign_product_to_category", sku=sku)
    assert "edited since (description)" in await refusal_after("update_category", description="New")
    assert "(meta_title in the view default)" in await refusal_after(
        "update_category", store="default", meta_title="Own"
    )
    await assistant.undo(made)
    assert await shelves.order_in(parent) == []
    assert "No category" in await assistant.refusal("assign_product_to_category", category=name, sku=sku)


@live
async def test_an_undo_restores_inheritance_and_an_override_comes_back(assistant, shelves):
    category = await shelves.category(**as_custom(description="Soft"))
    in_view = {"category": category, "store": "default"}

    async def description_after_default_becomes(text):
        await shelves.edit_category(category, **as_custom(description=text))
        return (await shelves.category_now(category, "default"))["description"]

    await assistant.undo(await assistant.apply("update_category", **in_view, description="Weich"))
    assert await description_after_default_becomes("Softer") == "Softer"

    await shelves.edit_category(category, "default", **as_custom(description=" Weich\n"))
    shown = await assistant.call("get_category", category=category)
    assert (shown["overrides"], "inferred" in shown["note"]) == ({"default": ["description"]}, True)
    for_all = await assistant.preview("update_category", category=category, description="Firm")
    assert for_all["warnings"] == ["These views have their own description, and keep it: default."]

    back = await assistant.apply("update_category", **in_view, use_default=["description"])
    assert back["changes"] == [{"field": "description", "before": " Weich\n", "after": "Softer"}]
    await assistant.undo(back)
    assert await description_after_default_becomes("Softest") == " Weich\n"

    # None of those saves pinned anything else.
    name = unique("Zt ")
    await shelves.edit_category(category, name=name, is_active=False, include_in_menu=True)
    now = await shelves.category_now(category, "default")
    assert (now["name"], now["is_active"], now["include_in_menu"]) == (name, False, True)


@live
async def test_a_views_own_name_can_only_go_back_to_a_copy_and_the_preview_says_so(assistant, shelves):
    category = await shelves.category()
    name = (await shelves.category_now(category))["name"]
    arguments = {"category": category, "store": "default", "name": "Matten", "active": False}

    preview = await assistant.preview("update_category", **arguments)
    await assistant.undo(await assistant.confirm(preview))

    assert "cannot remove a view's own active, name" in " ".join(preview["warnings"])
    await shelves.edit_category(category, name=unique("Zt "))
    now = await shelves.category_now(category, "default")
    assert (now["name"], now["is_active"]) == (name, True)


@live
async def test_a_new_url_key_redirects_and_a_new_name_keeps_the_url(assistant, shelves, store):
    parent = await shelves.category()
    child, key = await shelves.category(parent, "Mats"), unique("zt-")
    before = await shelves.category_now(child)

    await assistant.apply(
        "update_category", category=parent, name=unique("Zt "), anchor=False, display="block"
    )
    assert (await shelves.category_now(child))["url_path"] == before["url_path"]
    rekeyed = await assistant.apply("update_category", category=parent, url_key=key)
    assert (await shelves.category_now(child))["url_path"] == f"{key}/mats"
    assert store.demo or await answer_at(store, before["url_path"]) == (301, "mats.html")
    await assistant.undo(rekeyed)

    await assistant.undo(
        await assistant.apply("update_category", category=child, store="default", url_key="x")
    )
    for scope in ("all", "default"):
        assert (await shelves.category_now(child, scope))["url_path"] == before["url_path"]
    assert store.demo or await answer_at(store, f"{before['url_path'][:-4]}x") == (301, "mats.html")


@live
async def test_a_cleared_text_comes_back_and_an_added_one_goes(assistant, shelves):
    category = await shelves.category(**as_custom(description="Soft"))
    before = await shelves.category_now(category)

    outcome = await assistant.apply("update_category", category=category, description="", display="block")

    now = await shelves.category_now(category)
    assert ("description" in now, now["display_mode"]) == (False, "PAGE")
    await assistant.undo(outcome)
    assert custom(await shelves.category_now(category)) == custom(before)
    again = await assistant.call("update_category", category=category, description="Soft", active=True)
    assert again["status"] == "unchanged"


async def test_what_cannot_work_is_refused_with_the_next_step(assistant):
    for arguments, expected in (
        ({}, "Give what to change"),
        ({"use_default": ["name"]}, "needs `store`"),
        ({"store": "de", "anchor": False}, "same in every view"),
        ({"store": "de", "description": ""}, "List it in `use_default`"),
        ({"store": "de", "name": "A", "use_default": ["name"]}, "not both"),
        ({"url_key": "Big Sale"}, "such as 'big-sale'"),
        ({"url_key": "graphql"}, "keeps 'graphql' for itself"),
        ({"url_key": "clothing"}, "has the URL key 'clothing'"),
        ({"restoring": {"name": "A"}}, "only an undo"),
        ({"category": "Default Category", "active": False}, "is a root category"),
        ({"category": "1", "name": "A"}, "No category '1'"),
        ({"category": "Gaer", "name": "A"}, "Did you mean 'Gear'"),
    ):
        assert expected in await assistant.refusal("update_category", **{"category": "Gear"} | arguments)
    assert "Give `url_key`" in await assistant.refusal("create_category", parent="Gear", name="Шапки 2")


async def test_a_script_needs_approval_and_another_tree_is_pointed_out(server, assistant, demo):
    server.configure(default_approvals=["script"])
    html = {"description": "<p onclick='go()'>Hi</p>"}
    assert "needs_approval" in await assistant.preview("update_category", category="Gear", **html)
    assert "needs_approval" in await assistant.preview("create_category", parent="Gear", name="A", **html)

    root = add_category(demo.shop, 1, {"name": "Outlet", "is_active": True})["id"]
    preview = await assistant.preview("update_category", category=root, store="de", description="Alt")
    assert "another root category" in preview["warnings"][-1]
