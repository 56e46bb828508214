import pytest

from server.demo import Fault

live = pytest.mark.live


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def level(shop):
    async def read(sku):
        item = await shop.get("stockItems/{}", sku)
        return item["qty"], item["is_in_stock"]

    return read


def moves(outcome):
    return {each["field"]: (each.get("before"), each.get("after")) for each in outcome["changes"]}


@live
async def test_the_mark_follows_the_quantity_and_nothing_else_moves(assistant, merchandise, level):
    sku = await merchandise.product()
    before = await merchandise.read(sku)
    assert (await assistant.call("update_stock", sku=sku, quantity=5))["status"] == "unchanged"

    emptied = await assistant.apply("update_stock", sku=sku.upper(), quantity=0)
    assert moves(emptied) == {"quantity": (5, 0), "in_stock": (True, False)}
    assert await level(sku) == (0, False)
    assert "nothing to sell" in await assistant.refusal("update_stock", sku=sku, in_stock=True)

    refilled = await assistant.apply("update_stock", sku=sku, adjust_by=5)
    assert refilled["result"]["salable_by_stock"]["Default Stock"] == 5
    assert await merchandise.read(sku) == before

    withdrawn = await assistant.apply("update_stock", sku=sku, in_stock=False)
    more = await assistant.preview("update_stock", sku=sku, adjust_by=1)
    assert (moves(more), "stays marked out" in more["warnings"][0]) == ({"quantity": (5, 6)}, True)
    await assistant.undo(withdrawn)
    assert await level(sku) == (5, True)


@live
async def test_an_undo_keeps_what_was_shipped_since(assistant, merchandise, shop, level):
    sku = await merchandise.product()
    delivery = await assistant.apply("update_stock", sku=sku, quantity=15)
    order = await shop.order((sku, 3))
    [warning] = (await assistant.preview("update_stock", sku=sku, quantity=2))["warnings"]
    assert warning.startswith("Open orders hold 3 in Default Stock, which would have 2 to ship.")
    await shop.send("POST", "order/{}/ship", order["entity_id"], body={})

    undone = await assistant.undo(delivery)
    assert (moves(undone), await level(sku)) == ({"quantity": (12, 2)}, (2, True))

    delivery = await assistant.apply("update_stock", sku=sku, adjust_by=10)
    await assistant.apply("update_stock", sku=sku, quantity=4)
    assert "too few to take 10 off" in await assistant.refusal("undo_change", change_id=delivery["change_id"])


@live
async def test_settings_take_effect_and_an_undo_inherits_again(assistant, merchandise, shop):
    sku = await merchandise.product()
    before = await assistant.call("get_stock", sku=sku)
    wanted = {"min_qty": 7, "min_sale_qty": 2, "notify_stock_qty": 1}
    outcome = await assistant.apply("update_stock", sku=sku, settings=wanted)
    assert moves(outcome)["min_qty"] == ("the store's default", 7)
    after = await assistant.call("get_stock", sku=sku)
    assert [after["settings"][name] for name in wanted] == [
        {"value": value, "uses_config_default": False} for value in wanted.values()
    ]
    assert (after["in_stock"], after["sources"]) == (False, before["sources"])
    await assistant.undo(outcome)
    assert await assistant.call("get_stock", sku=sku) == before

    await assistant.apply("update_stock", sku=sku, quantity=0)
    outcome = await assistant.apply("update_stock", sku=sku, settings={"backorders": "yes"})
    assert moves(outcome)["in_stock"] == (False, True)
    assert (await assistant.call("get_stock", sku=sku))["in_stock"]
    await assistant.undo(outcome)
    assert not (await assistant.call("get_stock", sku=sku))["sources"][0]["in_stock"]


@live
async def test_a_parent_has_a_mark_but_no_quantity(assistant, merchandise, level):
    sku, _ = await merchandise.family("S")
    assert "no quantity of its own" in await assistant.refusal("update_stock", sku=sku, quantity=3)
    _, was = await level(sku)
    outcome = await assistant.apply("update_stock", sku=sku, in_stock=not was)
    assert await level(sku) == (0, not was)
    await assistant.undo(outcome)
    assert await level(sku) == (0, was)


@live
async def test_without_sources_it_uses_the_stock_item(server, assistant, merchandise, level, sent):
    model = server.runtime.model
    modules = [each for each in model.modules if "Magento_Inventory" not in each]
    server.configure(model=model.model_copy(update={"modules": modules, "stocks": [], "sources": {}}))
    sku = await merchandise.product()
    sent.clear()
    outcome = await assistant.apply("update_stock", sku=sku, adjust_by=-3, settings={"min_qty": 2})
    assert await level(sku) == (2, False)
    low = await assistant.call("search_low_stock", threshold=2, page_size=100)
    assert {"sku": sku, "name": f"Name {sku}", "quantity": 2, "in_stock": False} in low["items"]
    await assistant.undo(outcome)
    assert await level(sku) == (5, True)
    await assistant.undo(await assistant.apply("update_stock", sku=sku, settings={"max_sale_qty": 3}))
    assert "switched off" in await assistant.refusal("update_stock", sku=sku, source="east", quantity=1)
    assert "no sources" in await assistant.refusal("update_stock", sku=sku, source="default", remove=True)
    assert not [path for path in sent if path.startswith("inventory/")]


@live
async def test_a_product_is_taken_off_a_source_and_put_back(assistant, merchandise):
    sku = await merchandise.product()
    before = await assistant.call("get_stock", sku=sku)
    for arguments in ({}, {"source": "default", "quantity": 0}):
        assert "With remove" in await assistant.refusal("update_stock", sku=sku, remove=True, **arguments)

    outcome = await assistant.apply("update_stock", sku=sku, source="default", remove=True)

    assert moves(outcome) == {"quantity": (5, None), "in_stock": (True, None)}
    assert outcome["warnings"] == ["No other source carries it."]
    assert await merchandise.own("inventory/source-items") == []
    again = await assistant.call("update_stock", sku=sku, source="default", remove=True)
    assert again["status"] == "unchanged"
    await assistant.undo(outcome)
    assert await assistant.call("get_stock", sku=sku) == before


async def test_sources(assistant, demo):
    before = demo.state()
    assert "Give the `source`" in await assistant.refusal("update_stock", sku="PK-100", quantity=1)
    assert "Did you mean 'leipzig'" in await assistant.refusal(
        "update_stock", sku="PK-100", source="lepzig", quantity=1
    )

    added = await assistant.apply("update_stock", sku="TL-430", source="Leipzig Warehouse", quantity=9)
    assert added["effects"] == ["Assigns TL-430 to the source leipzig."]
    assert added["result"]["salable_by_stock"]["Europe Stock"] == 9
    await assistant.undo(added)
    await assistant.undo(await assistant.apply("update_stock", sku="PK-100", settings={"min_qty": 999}))
    assert demo.state()["source_items"] == before["source_items"]

    demo.shop.sources["leipzig"]["enabled"] = False
    preview = await assistant.preview("update_stock", sku="PK-100", source="leipzig", adjust_by=1)
    assert preview["warnings"][0].startswith("No website sells from leipzig")


async def test_a_lost_request_is_not_taken_for_applied_because_the_quantity_moved(assistant, demo):
    held = demo.shop.source_items["tl-430"]["default"]
    preview = await assistant.preview("update_stock", sku="TL-430", adjust_by=10)

    def shipped_meanwhile(request):
        held["quantity"] -= request.method == "POST"
        return request.method == "POST"

    demo.inject(Fault(drop=True), shipped_meanwhile)
    assert (await assistant.confirm(preview))["status"] == "outcome_unknown"


async def test_bad_input(assistant):
    for arguments, words in (
        ({}, "Give quantity, adjust_by, in_stock or settings"),
        ({"quantity": 1, "adjust_by": 1}, "not both"),
        ({"quantity": -1}, "greater than or equal to 0"),
        ({"quantity": 1.5}, "whole units"),
        ({"adjust_by": -9999}, "too few"),
        ({"adjust_by": 99_999_999}, "no quantity above"),
        ({"settings": {"minqty": 1}}, "Did you mean 'min_qty'"),
        ({"settings": {"min_sale_qty": 5, "max_sale_qty": 2}}, "No cart could hold"),
        ({"earlier": {"quantity": 1, "in_stock": True, "carried_it": True}}, "only an undo"),
        ({"sku": "nope", "quantity": 1}, "No product has the SKU"),
    ):
        assert words in await assistant.refusal("update_stock", **{"sku": "TL-430"} | arguments)


async def test_an_undo_does_not_put_back_on_sale_what_was_withdrawn_since(assistant, merchandise, level):
    for edit in ({"quantity": 12}, {"settings": {"notify_stock_qty": 3}}):
        sku = await merchandise.product()
        outcome = await assistant.apply("update_stock", sku=sku, **edit)
        await assistant.apply("update_stock", sku=sku, in_stock=False)
        await assistant.undo(outcome)
        assert await level(sku) == (5, False)
