import pytest

from tests.support.components import bundle_option, changed, differing


async def offered(assistant, sku):
    items = (await assistant.call("list_bundle_options", sku=sku))["items"]
    return {
        each["title"]: [(s["sku"], s["quantity"], s.get("price")) for s in each["selections"]]
        for each in items
    }


def selection_ids(look):
    return {
        (each["option_id"], link["id"])
        for each in look["bundle_product_options"]
        for link in each["product_links"]
    }


@pytest.mark.live
async def test_an_edit_keeps_the_ids_that_carts_refer_to(assistant, workshop):
    a, b, idle = *await workshop.pair(), await workshop.product(status=2, in_stock=False)
    sku = await workshop.bundle(bundle_option("Main", a, b), bundle_option("Spare", idle, position=2))
    before = await workshop.look(sku)

    edit = {
        "title": "First",
        "mode": "append",
        "selections": [{"sku": b, "quantity": 2, "price": 20, "price_type": "percent"}],
    }
    edited = await assistant.apply("save_bundle_option", sku=sku, option="main", **edit)

    assert set(changed(edited)) == {"title", f"selection {b}"}
    assert await offered(assistant, sku) == {
        "First": [(a, 1, "3.00"), (b, 2, "20.00")],
        "Spare": [(idle, 1, "3.00")],
    }
    after = await workshop.look(sku)
    assert differing(before, after) == {"bundle_product_options"}
    assert selection_ids(after) == selection_ids(before)

    later = await assistant.apply(
        "add_bundle_selection", sku=sku, option="First", selection_sku=idle.upper(), price=0
    )
    assert later["warnings"] == [f"Shoppers will not see {idle} there: it is disabled."]
    await assistant.undo(edited)
    assert (await offered(assistant, sku))["Main"] == [(a, 1, "3.00"), (b, 1, "3.00"), (idle, 1, "0.00")]


@pytest.mark.live
async def test_the_only_option_of_a_dynamic_bundle(without_prices, workshop):
    a, b = await workshop.pair()
    assistant, sku = without_prices, await workshop.bundle(fixed=False)
    selections = [{"sku": a, "is_default": True}, {"sku": b, "quantity": 3}]
    await assistant.apply("save_bundle_option", sku=sku, title="Main", type="radio", selections=selections)
    whole = {"Main": [(a, 1, None), (b, 3, None)]}
    assert await offered(assistant, sku) == whole

    deleted = await assistant.apply("delete_bundle_option", sku=sku, option="Main")
    assert deleted["warnings"] == [f"With no options, {sku} cannot be bought."]
    assert await offered(assistant, sku) == {}

    await assistant.undo(deleted)
    assert await offered(assistant, sku) == whole
    assert "color" not in (await workshop.look(sku))["attributes"]


async def test_goods_in_a_fixed_price_bundle_need_prices(without_prices, workshop):
    main = {"sku": await workshop.bundle(bundle_option("Main", "KT-300")), "option": "Main"}
    for tool, arguments in (
        ("add_bundle_selection", {"selection_sku": "SH-200", "price": 0}),
        ("save_bundle_option", {"selections": [{"sku": "KT-300", "quantity": 9}]}),
        ("save_bundle_option", {"selections": [{"sku": "KT-300", "price": 1}]}),
    ):
        assert "also changes prices" in await without_prices.refusal(tool, **main, **arguments)
    await without_prices.apply("save_bundle_option", **main, required=False)
    assert "needs a price" in await without_prices.refusal(
        "add_bundle_selection", **main, selection_sku="SH-200"
    )


async def test_a_new_default_takes_over_and_a_shared_selection_is_named(assistant):
    stove = {"sku": "KIT-800", "option": "Stove"}
    added = await assistant.apply("add_bundle_selection", **stove, selection_sku="KT-320", is_default=True)
    assert [each["is_default"] for each in changed(added)["selection KT-300"]] == [True, False]
    assert (await assistant.call("add_bundle_selection", **stove, selection_sku="KT-320"))[
        "status"
    ] == "unchanged"

    removal = await assistant.preview("remove_bundle_selection", **stove, selection_sku="KT-320")
    assert "Another option still offers KT-320" in removal["warnings"][0]
    assert "Carts that hold" in removal["effects"][0]


async def test_a_required_option_with_nothing_enabled_is_warned_of(assistant):
    whistle = {"sku": "KIT-800", "title": "Whistle", "selections": [{"sku": "TL-450"}]}
    warning = "KIT-800 cannot be bought while this required option offers nothing that is enabled."

    assert warning in (await assistant.preview("save_bundle_option", **whistle))["warnings"]
    assert (
        warning not in (await assistant.preview("save_bundle_option", **whistle, required=False))["warnings"]
    )


async def test_what_is_refused(assistant):
    both_default = [{"sku": sku, "is_default": True} for sku in ("KT-300", "KT-310")]
    for tool, arguments, cause in (
        ("list_bundle_options", {"sku": "PK-100"}, "PK-100 is a simple product"),
        ("delete_bundle_option", {"option": "Stoves"}, "Did you mean 'Stove'"),
        ("save_bundle_option", {}, "needs a title"),
        ("save_bundle_option", {"title": "stove"}, "already has a bundle option"),
        ("save_bundle_option", {"title": "Fuel"}, "at least one selection"),
        ("save_bundle_option", {"option": 1, "selections": both_default}, "only one default"),
        ("save_bundle_option", {"option": 1, "selections": [{"sku": "A+B"}, {"sku": "a+b"}]}, "listed twice"),
        ("add_bundle_selection", {"option": 1, "selection_sku": "KT-300", "quantity": 2}, "already offers"),
        ("add_bundle_selection", {"option": 1, "selection_sku": "JK-10"}, "JK-10 is a configurable product"),
        (
            "add_bundle_selection",
            {"option": 1, "selection_sku": "A+B", "price": 1},
            "costs what its parts do",
        ),
        ("remove_bundle_selection", {"option": "Pot", "selection_sku": "KT-320"}, "use delete_bundle_option"),
    ):
        assert cause in await assistant.refusal(tool, **{"sku": "KIT-800", **arguments})
