"""With the companion, the overrides of products and categories are known, and each can be removed."""

import pytest

from server.magento.errors import NotFound, Refused
from server.magento.routes.companion import products as routes
from tests.support.components import image
from tests.support.shelves import as_custom
from tests.support.shop import unique

pytestmark = [pytest.mark.companion, pytest.mark.live]


@pytest.fixture
def demo_options():
    return {"orders": 0}


def changed(outcome):
    return {each["field"]: (each.get("before"), each.get("after")) for each in outcome["changes"]}


async def overridden(store, request):
    """In the default view."""
    return {
        code
        for each in await store.send(request)
        if each["store_id"] == 1
        for code in each["attribute_codes"]
    }


async def test_a_products_override_that_equals_the_default(assistant, store, merchandise):
    sku = await merchandise.product(meta_title="Old")
    view, own = {"sku": sku, "store": "default"}, {"name": "Same", "attributes": {"meta_title": "Same"}}
    assert (await assistant.apply("update_product", **view, **own))["warnings"] == []
    preview = await assistant.preview("update_product", sku=sku, **own)
    assert "default (meta_title, name)" in preview["warnings"][0]
    await assistant.confirm(preview)

    shown = await assistant.call("get_product", **view)
    assert shown["overrides"] == {"defaults": {"meta_title": "Same", "name": "Same"}}
    assert (await assistant.call("update_product", **view, **own))["status"] == "unchanged"

    await assistant.undo(
        await assistant.apply("update_product", **view, name="Other", attributes={"meta_title": "B"})
    )
    assert await overridden(store, routes.OVERRIDES(sku)) == {"name", "meta_title"}

    removed = await assistant.apply(
        "update_product", **view, use_default=["name", "meta_title", "description"]
    )
    assert changed(removed) == {
        "name is overridden": (True, False),
        "meta_title is overridden": (True, False),
    }
    assert await overridden(store, routes.OVERRIDES(sku)) == set()
    await assistant.undo(removed)
    assert await overridden(store, routes.OVERRIDES(sku)) == {"name", "meta_title"}


async def test_a_save_in_a_view_pins_nothing_else(assistant, store, merchandise):
    sku = await merchandise.product(special_price="30", special_from_date="2999-01-01")
    await merchandise.save(sku, media_gallery_entries=[image("Front", ["image"])])
    view, key = {"sku": sku, "store": "default"}, (await merchandise.held(sku))["url_key"]

    outcome = await assistant.apply("update_product", **view, name="Here", url_key=merchandise.sku("b"))

    assert not any("copy" in each for each in outcome["effects"])
    assert await overridden(store, routes.OVERRIDES(sku)) - {"url_path"} == {"name", "url_key"}
    assert await merchandise.leads_to(key) == merchandise.sku("b")
    [entry] = (await merchandise.read(sku))["media_gallery_entries"]
    await merchandise.save(sku, media_gallery_entries=[entry | {"label": "Back"}])
    assert (await merchandise.read(sku, "default"))["media_gallery_entries"][0]["label"] == "Back"

    await assistant.undo(await assistant.apply("update_product", **view, special_from="2999-02-02"))
    await assistant.undo(outcome)
    assert await overridden(store, routes.OVERRIDES(sku)) == set()
    assert await merchandise.held(sku, "default") == await merchandise.held(sku)
    assert await merchandise.leads_to(merchandise.sku("b")) == key


async def test_a_categorys_name_and_switches_inherit_again(assistant, store, shelves):
    category = await shelves.category(**as_custom(description="Soft"))
    child, listing = await shelves.category(category), routes.CATEGORY_OVERRIDES(category)
    view, before = {"category": category, "store": "default"}, await shelves.category_now(child, "default")
    own = {"name": "Matten", "active": False, "in_menu": True, "description": "Weich"}

    outcome = await assistant.apply("update_category", **view, **own)
    assert outcome["warnings"] == []
    await assistant.undo(outcome)
    assert await overridden(store, listing) == set()
    assert (await shelves.category_now(child, "default"))["url_path"] == before["url_path"]

    name = (await shelves.category_now(category))["name"]
    await shelves.edit_category(category, "default", name=name, **as_custom(description="Soft"))
    for arguments in (view, {"category": category}):
        shown = await assistant.call("get_category", **arguments)
        assert (shown["overrides"], "note" in shown) == ({"default": ["name", "description"]}, False)
    preview = await assistant.preview("update_category", category=category, name=unique("Zt "))
    assert preview["warnings"] == ["These views have their own name, and keep it: default."]

    removed = await assistant.apply("update_category", **view, use_default=["name", "description", "active"])
    assert changed(removed) == {
        "name is overridden": (True, False),
        "description is overridden": (True, False),
    }
    assert await overridden(store, listing) == set()
    await assistant.undo(removed)
    assert await overridden(store, listing) == {"name", "description"}


async def test_the_module_refuses_what_would_reach_the_default_or_create(store, shop):
    for request, cause in (
        (routes.SAVE_IN_VIEW(body={"product": {"sku": shop.sku, "name": "A"}}), "Name a store view"),
        (routes.CATEGORY_USE_DEFAULT(3, body={"attributeCodes": ["name"]}), "Name a store view"),
        (
            routes.CATEGORY_USE_DEFAULT(3, body={"attributeCodes": ["path"]}, scope="default"),
            "one or more of name",
        ),
    ):
        with pytest.raises(Refused, match=cause):
            await store.send(request)
    with pytest.raises(NotFound):
        await store.send(
            routes.SAVE_IN_VIEW(body={"product": {"sku": unique(), "name": "A"}}, scope="default")
        )
