from decimal import Decimal

import pytest

from server.demo import Fault
from server.magento.reader import StoreReader
from server.tools.products import storefront

SIZES = ["S", "M", "L", "XL"]


@pytest.fixture
def launch(merchandise):
    sku = merchandise.sku("tee")
    return {
        "sku": sku,
        "name": f"Tee {sku}",
        "attribute_set": merchandise.set_name,
        "price": 20,
        "quantity": 8,
    }


@pytest.mark.live
async def test_a_launch_in_twelve_variants_reaches_shoppers_and_is_undone(
    assistant, merchandise, launch, store, server
):
    sku, (black, *_) = launch["sku"], merchandise.colours
    outcome = await assistant.apply(
        "create_product_variants",
        **launch,
        options={"size": SIZES, "color": merchandise.colours},
        exceptions=[{"where": {"size": "xl"}, "price": 24}],
        categories=[merchandise.category],
        attributes={"material": ["Cotton"]},
    )
    changes = {each["field"]: each["after"] for each in outcome["changes"]}
    assert changes[f"variant {sku}-XL-{black}"] == {
        "price": "24.00",
        "status": "enabled",
        "size": "XL",
        "color": black,
        "quantity": 8,
    }
    parent = await assistant.call("get_product", sku=sku)
    assert [(each["attribute"], set(each["values"])) for each in parent["varies_by"]] == [
        ("size", set(SIZES)),
        ("color", set(merchandise.colours)),
    ]
    assert parent["attributes"].keys().isdisjoint({"size", "color"})

    async def on_offer():
        model = server.runtime.model
        shown = await storefront.shown(StoreReader(store.send, model), model.default_view, [sku])
        return {each.sku: (each.final_price, each.in_stock) for each in shown.values()}

    variants = {
        f"{sku}-{size}-{colour}": (Decimal(24 if size == "XL" else 20), True)
        for size in SIZES
        for colour in merchandise.colours
    }
    assert await on_offer() == {sku: (Decimal(20), True), **variants}

    await assistant.undo(outcome)
    assert await on_offer() == {}
    assert (await merchandise.own("products"), await merchandise.own("inventory/source-items")) == ([], [])


@pytest.mark.live
async def test_variants_are_added_to_a_parent_that_stays_as_it_is(assistant, merchandise):
    parent, [small] = await merchandise.family("S")
    before = await merchandise.read(parent)
    adding = {"sku": parent, "add_to_existing": True, "price": 9, "quantity": 2}
    outcome = await assistant.apply("create_product_variants", **adding, options={"size": ["S", "M"]})
    listed = await assistant.call("list_configurable_children", sku=parent)
    assert [(each["sku"], each["price"], each["attributes"]) for each in listed["items"]] == [
        (small, "40.00", {"size": "S"}),
        (f"{parent}-M", "9.00", {"size": "M"}),
    ]
    again = await assistant.call("create_product_variants", **adding, options={"size": ["M"]})
    assert again["status"] == "unchanged"
    await assistant.undo(outcome)
    assert await merchandise.read(parent) == before


@pytest.mark.live
async def test_a_first_child_brings_its_options_and_takes_them_back(assistant, merchandise):
    parent, child = merchandise.sku(), await merchandise.product(size=await merchandise.option("size", "S"))
    await assistant.apply(
        "create_product", sku=parent, name=parent, type="configurable", attribute_set=merchandise.set_name
    )
    before, pair = await merchandise.read(parent), {"sku": parent, "child_sku": child}
    assert "varies_by" in await assistant.refusal("add_configurable_child", **pair)
    outcome = await assistant.apply("add_configurable_child", **pair, varies_by=["size"])
    shown = await assistant.call("get_product", sku=parent)
    assert (shown["varies_by"], shown["in_stock"]) == (
        [{"label": "Size", "attribute": "size", "values": ["S"]}],
        True,
    )
    assert "last variant" in (await assistant.preview("remove_configurable_child", **pair))["warnings"][0]
    await assistant.undo(outcome)
    assert await merchandise.read(parent) == before


async def test_a_launch_that_stops_midway_shows_nothing_and_can_be_undone(
    assistant, merchandise, launch, demo
):
    preview = await assistant.preview("create_product_variants", **launch, options={"size": SIZES})
    demo.inject(Fault(drop=True, commit="first"), lambda request: b'-M"' in request.body)
    outcome = await assistant.confirm(preview)
    assert outcome["status"] == "partly_applied"
    assert [each["sku"] for each in await merchandise.own("products")] == [
        f"{launch['sku']}-S",
        f"{launch['sku']}-M",
    ]
    await assistant.undo(outcome)
    assert await merchandise.own("products") == []


async def test_exceptions_and_an_edited_child(assistant, merchandise, launch):
    exceptions = [
        {"where": {"color": "Moss"}, "quantity": 0},
        {"where": {"color": "Moss", "size": "S"}, "skip": True},
        {"where": {"color": "Rust", "size": "S"}, "sku": "OWN-1", "weight": 2},
    ]
    options = {"color": ["Moss", "Rust", "rust"], "size": ["S", "M"]}
    outcome = await assistant.apply(
        "create_product_variants", **launch, options=options, exceptions=exceptions, attributes={"cost": 4}
    )
    assert "Shoppers cannot buy 1 of the variants until they have stock: update_stock." in outcome["warnings"]
    first = await assistant.call("list_configurable_children", sku=launch["sku"], page_size=2)
    assert ([each["sku"] for each in first["items"]], first["total_count"]) == (
        [f"{launch['sku']}-Moss-M", "OWN-1"],
        3,
    )
    own = await assistant.call("get_product", sku="OWN-1")
    assert (own["weight"], own["visibility"], own["attributes"]["cost"]) == (2, "not_visible", "4.00")

    await assistant.apply("update_product", sku="OWN-1", attributes={"description": "Rare"})
    assert "OWN-1 has been edited" in await assistant.refusal("undo_change", change_id=outcome["change_id"])


async def test_what_is_refused(assistant, merchandise, launch, demo):
    twin = await merchandise.product(size=await merchandise.option("size", "S"))
    parent, _ = await merchandise.family("S")
    before = demo.fingerprint()
    existing = {"add_to_existing": True, "name": None, "attribute_set": None}
    for arguments, cause in [
        ({"sku": "JK-10"}, "is in use"),
        ({"name": None}, "name is required"),
        ({"price": None}, "needs price"),
        ({"options": {"size": ["XXL"]}}, "Did you mean 'XL'"),
        ({"options": {"material": ["Wool"]}}, "cannot vary by material"),
        ({"options": {"size": ["S"] * 10, "color": ["Moss"] * 6}}, "make 60 variants"),
        ({"attribute_set": "Gear"}, "not in the attribute set 'Gear'"),
        ({"attributes": {"size": "S"}}, "leave it out of attributes"),
        ({"sku": "x" * 63}, "at most 64"),
        ({"exceptions": [{"where": {"size": "L"}, "price": 1}]}, "not in options"),
        ({"exceptions": [{"where": {"size": "S"}, "sku": "PK-100"}]}, "'PK-100' is in use"),
        ({"exceptions": [{"where": {"size": "S"}, "sku": launch["sku"]}]}, "Several products"),
        ({"exceptions": [{"where": {"size": "S"}, "skip": True}]}, "skip every variant"),
        ({"add_to_existing": True}, "leave out name, attribute_set"),
        ({**existing, "sku": "JK-10"}, "varies by size, color"),
        ({**existing, "sku": "PK-100"}, "only a configurable one"),
    ]:
        given = launch | {"options": {"size": ["S"]}} | arguments
        assert cause in await assistant.refusal("create_product_variants", **given), arguments
    for arguments, cause in [
        ({"child_sku": twin}, "is the variant S already"),
        ({"child_sku": "PK-100"}, "has no size"),
        ({"child_sku": "KIT-800"}, "is a bundle product"),
        ({"child_sku": twin, "varies_by": ["color"]}, "leave out varies_by"),
    ]:
        assert cause in await assistant.refusal("add_configurable_child", sku=parent, **arguments), arguments
    stranger = await assistant.call("remove_configurable_child", sku=parent, child_sku=twin)
    assert stranger["status"] == "unchanged"
    assert demo.fingerprint() == before
