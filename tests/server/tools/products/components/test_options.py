import pytest

from server.tools.products.components.surcharges import weigh
from tests.support.components import changed, differing, wrapping


async def options(assistant, sku):
    return {each["title"]: each for each in (await assistant.call("list_product_options", sku=sku))["items"]}


def values(option):
    return {each["title"]: (each["id"], each["price"]) for each in option["values"]}


@pytest.mark.live
async def test_values_that_stay_keep_their_ids(assistant, workshop):
    sku = await workshop.product(options=[wrapping(), wrapping(title="Ribbon", sort_order=2)])
    before, listed = await workshop.look(sku), await options(assistant, sku)
    gold, _ = values(listed["Wrap"])["Gold"]

    edits = [{"id": gold, "title": "Brass"}, {"title": "Blue", "price": "1.5", "sku_suffix": "blue"}]
    edited = await assistant.apply("save_product_option", sku=sku, option="Wrap", values=edits)

    assert set(changed(edited)) == {"value Red", "value Gold", "value Blue"}
    assert "Carts that hold a removed choice" in edited["effects"][0]
    now = await options(assistant, sku)
    assert (list(values(now["Wrap"])), values(now["Wrap"])["Brass"]) == (["Brass", "Blue"], (gold, "2.00"))
    assert now["Ribbon"] == listed["Ribbon"]
    assert differing(before, await workshop.look(sku)) == {"options"}

    await assistant.apply("save_product_option", sku=sku, option="Wrap", position=5)
    await assistant.undo(edited)
    restored = (await options(assistant, sku))["Wrap"]
    assert (list(values(restored)), values(restored)["Gold"], restored["position"]) == (
        ["Red", "Gold"],
        (gold, "2.00"),
        5,
    )


@pytest.mark.live
async def test_the_products_flags_follow_its_options(assistant, workshop):
    sku = await workshop.product()

    async def flags():
        attributes = (await workshop.look(sku))["attributes"]
        return attributes["has_options"], attributes["required_options"]

    logo = {"title": "Logo", "type": "file", "file_extensions": ["PNG", "jpg"], "price": -1, "required": True}
    await assistant.apply("save_product_option", sku=sku, **logo)
    assert await flags() == ("1", "1")
    await assistant.apply("save_product_option", sku=sku, option="Logo", required=False)
    assert await flags() == ("1", "0")
    deleted = await assistant.apply("delete_product_option", sku=sku, option="Logo")
    assert await flags() == ("0", "0")

    await assistant.undo(deleted)
    restored = (await options(assistant, sku))["Logo"]
    assert (restored["file_extensions"], restored["price"]) == (["png", "jpg"], "-1.00")


@pytest.mark.live
async def test_magento_refuses_a_required_option_on_a_member(assistant, workshop):
    sku = await workshop.product()
    await workshop.link(await workshop.product("grouped"), "associated", sku)
    preview = await assistant.preview(
        "save_product_option", sku=sku, title="Name", type="field", required=True
    )

    assert "Magento refuses this if" in preview["warnings"][0]
    assert (await assistant.confirm(preview))["status"] == "failed"
    assert await options(assistant, sku) == {}


async def test_prices_need_their_area_and_a_deep_cut_an_approval(assistant, without_prices):
    note = {"sku": "PK-100", "title": "Note", "type": "area"}
    assert "also changes prices" in await without_prices.refusal("save_product_option", **note, price=1)
    assert "needs_approval" in await assistant.preview(
        "save_product_option", **note, price=-60, price_type="percent"
    )
    await without_prices.apply("save_product_option", **note, max_characters=80)


async def test_undoing_an_addition_spares_a_value_added_since(assistant):
    added = await assistant.apply(
        "save_product_option", sku="PK-100", title="Strap", type="radio", values=[{"title": "Short"}]
    )
    await assistant.apply(
        "save_product_option", sku="PK-100", option="Strap", values=[{"title": "Long"}], mode="append"
    )

    assert "number of values is now 2" in await assistant.refusal("undo_change", change_id=added["change_id"])


@pytest.mark.parametrize(
    ("base", "before", "after", "cut", "rise"),
    [
        (90, {"price": "10.00"}, {"price": "0.00"}, 10, 0),
        (100, {"price": "10.00"}, {"price": "21.00", "price_type": "percent"}, 0, 10),
        (100, {}, {"price": "50.00"}, 0, 0),
        (100, {}, {"value Bare": {"price": "-70.00"}}, 70, 0),
        (100, {"price": "50.00"}, {}, 0, 0),
        (0, {}, {"price": "-1.00"}, 100, 0),
    ],
)
def test_a_move_is_measured_on_the_whole_price(base, before, after, cut, rise):
    weight = {"further_areas": ["prices"], "price_cut_percent": cut, "price_rise_percent": rise}
    assert weigh({"price": base}, before, after) == weight


async def test_what_is_refused(assistant, workshop):
    sku = await workshop.product(options=[wrapping()])
    for arguments, cause in (
        ({"title": "Note"}, "needs a type"),
        ({"title": "wrap", "type": "field"}, "already has a custom option"),
        ({"title": "Logo", "type": "file"}, "needs file_extensions"),
        ({"title": "Size", "type": "radio"}, "at least one value"),
        ({"title": "Note", "type": "field", "values": []}, "has no values"),
        ({"option": "Warp"}, "Did you mean 'Wrap'"),
        ({"option": "Wrap", "type": "field"}, "Delete it"),
        ({"option": "Wrap", "price": 1}, "on its values"),
        ({"option": "Wrap", "values": [{"title": "Pink"}, {"title": "pink"}]}, "Two values"),
        ({"option": "Wrap", "values": [{"title": "Red"}, {"title": "Red", "price": 1}]}, "listed twice"),
        ({"option": "Wrap", "values": [{"title": "Pink", "id": 99}]}, "no value with the id 99"),
        ({"undone": {"was": {}, "became": None}}, "only an undo"),
        ({"sku": "KIT-800", "title": "Note", "type": "field"}, "priced by its parts"),
        ({"sku": "JK-10", "title": "Note", "type": "field", "price_type": "percent"}, "Give a fixed price"),
    ):
        assert cause in await assistant.refusal("save_product_option", **{"sku": sku, **arguments})
