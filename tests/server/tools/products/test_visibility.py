import pytest

from server import app
from server.demo import Fault, proxy_page
from server.demo.subjects.products import product_by_sku
from workers.messages import Response

live = pytest.mark.live


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def explain(assistant):
    async def ask(sku, **arguments):
        result = await assistant.call("explain_product_visibility", sku=sku, **arguments)
        for fix in (each["fix"] for each in result["problems"] if "fix" in each):
            assert {*fix["arguments"], *fix.get("ask_for", ())} <= app.catalogue()[
                fix["tool"]
            ].args.model_fields.keys()
        return result

    return ask


def checks(result):
    return [each["check"] for each in result["problems"]]


async def follow(assistant, result, **answers):
    for fix in (each["fix"] for each in result["problems"] if "fix" in each):
        await assistant.apply(
            fix["tool"], **fix["arguments"], **{name: answers[name] for name in fix.get("ask_for", ())}
        )


@live
async def test_following_the_fixes_puts_it_on_sale(assistant, merchandise, explain):
    sku = await merchandise.product(more={"stock_item": {"qty": 0, "is_in_stock": False}})
    await merchandise.save(sku, status=2, visibility=3, extension_attributes={"website_ids": []})
    result = await explain(sku)
    assert checks(result) == ["status", "website", "stock", "visibility", "category"]
    assert (result["can_be_bought"], result["storefront"]) == (False, {"listed": False, "agrees": True})

    await follow(assistant, result, quantity=4, category=merchandise.category)
    assert await explain(sku) == {
        "sku": sku,
        "store": "default",
        "can_be_bought": True,
        "problems": [],
        "storefront": {"listed": True, "agrees": True, "in_stock": True, "price": "40.00", "currency": "USD"},
    }


@live
async def test_a_parent_needs_a_child_on_sale(assistant, merchandise, explain):
    sku, [child] = await merchandise.family("S")
    await merchandise.save(child, status=2)
    result = await explain(sku)
    assert [each["why"] for each in result["problems"] if each["check"] == "children"] == [
        "None of its 1 variants can be bought here.",
        f"{child} is disabled.",
    ]
    await follow(assistant, result, category=merchandise.category)
    result = await explain(sku)
    assert (result["problems"], result["storefront"]["listed"]) == ([], True)


@live
async def test_every_type_that_is_on_sale_passes(goods, demo, explain):
    for sku in (goods.configurable, goods.bundle, goods.grouped, goods.downloadable):
        result = await explain(sku)
        assert (result["can_be_bought"], result["problems"], result["storefront"]["listed"]) == (
            True,
            [],
            True,
        )
    variant = (
        next(sku for sku in demo.shop.product_ids if sku.startswith("jk-10-")) if demo else "MH01-S-Black"
    )
    result = await explain(variant)
    assert (result["variant_of"], result["problems"], result["storefront"]["listed"]) == (
        goods.configurable,
        [],
        True,
    )


@live
async def test_only_real_causes_are_named(goods, explain):
    assert checks(await explain("ZQ-A")) == ["status", "visibility"]
    assert checks(await explain("ZQ-C")) == ["stock", "category"]


async def test_each_view_has_its_own_reasons(assistant, demo, shop, explain):
    product = product_by_sku(demo.shop, "PK-100")
    await shop.send("PUT", "products/{}", "PK-100", body={"product": {"status": 2}}, scope="de")
    for category in product["_categories"]:
        demo.shop.categories[category]["_values"].setdefault(2, {})["is_active"] = False
    assert checks(await explain("PK-100")) == []
    result = await explain("PK-100", store="de")
    assert checks(result) == ["status", "category"]
    await follow(assistant, result)
    assert checks(await explain("PK-100", store="de")) == []

    result = await explain("TL-430", store="de")
    assert result["problems"][1]["fix"] == {
        "tool": "update_stock",
        "arguments": {"sku": "TL-430", "source": "leipzig"},
        "ask_for": ["quantity"],
    }


async def test_why_goods_on_hand_cannot_be_sold(assistant, shop, explain):
    async def why():
        return (await explain("SH-200"))["problems"][0]["why"]

    for change, words in (
        ({"in_stock": False}, "marked out of stock"),
        ({"settings": {"min_qty": 3}}, "min_qty"),
    ):
        outcome = await assistant.apply("update_stock", sku="SH-200", source="default", **change)
        assert words in await why()
        await assistant.undo(outcome)
    await shop.order(("SH-200", 3))
    assert (await why()).startswith("Open orders hold the 3 on hand")


async def test_parents_with_nothing_in_them(demo, explain):
    for sku in ("JK-10", "KIT-800", "SET-900", "GD-700"):
        product_by_sku(demo.shop, sku).update(_type_data={}, product_links=[])
        problem = (await explain(sku))["problems"][0]
        assert (problem["check"], problem["why"][:10], "fix" in problem) == ("children", "It has no ", True)


async def test_a_storefront_that_disagrees_or_is_absent(demo, explain):
    def graphql(request):
        return request.path == "/graphql"

    demo.inject(Fault(answer=Response.json({"data": {"products": {"items": []}}})), graphql)
    [problem] = (await explain("PK-100"))["problems"]
    assert (problem["check"], "indexer:reindex" in problem["why"]) == ("storefront", True)
    demo.inject(Fault(answer=proxy_page(404)), graphql)
    result = await explain("PK-100")
    assert (result["can_be_bought"], "storefront" in result, "was not asked" in result["note"]) == (
        True,
        False,
        True,
    )
