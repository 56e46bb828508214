import pytest

from tests.support.components import changed, differing, wrapping


async def linked(assistant, sku, kind):
    items = (await assistant.call("get_product_links", sku=sku, type=kind))["items"]
    return [(each["sku"], each["position"]) for each in items]


@pytest.mark.live
async def test_replacing_and_appending_leave_the_other_types_alone(assistant, workshop, shop):
    sku, disabled, a, b = await workshop.product(), await workshop.product(status=2), shop.sku, shop.other_sku
    await workshop.link(sku, "related", a, b)
    await workshop.link(sku, "upsell", a)
    before, related = await workshop.look(sku), {"sku": sku, "type": "related"}
    types = (await assistant.call("list_product_link_types"))["items"]
    assert {each["type"] for each in types} == {"related", "upsell", "crosssell", "associated"}
    assert (await assistant.call("set_product_links", **related, linked_skus=[a, b.lower()]))[
        "status"
    ] == "unchanged"

    appended = await assistant.apply("set_product_links", **related, linked_skus=[disabled, a], mode="append")
    assert changed(appended) == {f"related {disabled}": (None, {"position": 3})}
    assert appended["warnings"] == [f"Shoppers will not see {disabled} there: it is disabled."]

    replaced = await assistant.apply("set_product_links", **related, linked_skus=[disabled, a])
    assert await linked(assistant, sku, "related") == [(disabled, 3), (a, 4)]
    assert await linked(assistant, sku, "upsell") == [(a, 1)]
    assert differing(before, await workshop.look(sku)) == {"product_links"}

    await assistant.undo(replaced)
    await assistant.undo(appended)
    assert await workshop.look(sku) == before


@pytest.mark.live
async def test_a_group_and_its_quantities(assistant, workshop, shop):
    group, first = await workshop.product("grouped"), await workshop.product()
    members, sold_out = {"sku": group, "type": "associated"}, await workshop.product(in_stock=False)

    async def listed():
        items = (await assistant.call("get_product_links", sku=group))["items"]
        return [(each["sku"], each["quantity"]) for each in items]

    await assistant.apply(
        "set_product_links", **members, linked_skus=[first, sold_out], quantities={first: 2}
    )
    await assistant.undo(await assistant.apply("delete_product_link", **members, linked_sku=first))
    assert await listed() == [(first, 2), (sold_out, 0)]

    await shop.send("PUT", "products/{}", first, body={"product": {"status": 2}})
    assert await listed() == [(sold_out, 0)]
    assert "Enable it first" in await assistant.refusal("set_product_links", **members, linked_skus=[first])
    assert "Enable it first" in await assistant.refusal("delete_product_link", **members, linked_sku=first)
    emptying = await assistant.preview("set_product_links", **members, linked_skus=[])
    assert "Any disabled member stays" in emptying["warnings"][0]


async def test_what_is_refused(assistant, workshop):
    demanding = await workshop.product(options=[wrapping(is_require=True)])
    for sku, kind, arguments, cause in (
        ("PK-100", "cross-sell", {}, "Did you mean 'crosssell'"),
        ("PK-100", "related", {"linked_skus": ["pk-100"]}, "linked to itself"),
        ("PK-100", "related", {"linked_skus": ["PK-999"]}, "No product has the SKU 'PK-999'"),
        ("PK-100", "related", {"quantities": {"KT-300": 1}}, "Only the members"),
        ("PK-100", "associated", {}, "only a grouped one"),
        ("SET-900", "associated", {"linked_skus": ["JK-10"]}, "JK-10 is a configurable product"),
        ("SET-900", "associated", {"linked_skus": [demanding]}, "required custom option"),
        ("SET-900", "associated", {"quantities": {"AC-500": 1}}, "would not be a member"),
    ):
        call = {"sku": sku, "type": kind, "linked_skus": ["KT-300"], **arguments}
        assert cause in await assistant.refusal("set_product_links", **call)


async def test_an_undo_keeps_a_link_added_since_and_any_sku_works(assistant):
    crosssell = {"sku": "PK-100", "type": "crosssell"}
    removed = await assistant.apply("delete_product_link", **crosssell, linked_sku="A/B 1")
    assert (await assistant.call("delete_product_link", **crosssell, linked_sku="A/B 1"))[
        "status"
    ] == "unchanged"
    await assistant.apply("set_product_links", **crosssell, linked_skus=["A+B"], mode="append")

    await assistant.undo(removed)

    assert {sku for sku, _ in await linked(assistant, "PK-100", "crosssell")} == {"KT-360", "A/B 1", "A+B"}
