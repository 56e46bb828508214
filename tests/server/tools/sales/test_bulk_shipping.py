import pytest

from server.demo import Fault, proxy_page
from server.tools.sales.bulk_shipping import MOST_ROWS
from tests.server.tools.sales.order_scenes import (
    bundle,
    changed,
    configurable,
    on_hand,
    own_product,
    said,
    serve_from_two_sources,
    set_on_hand,
    ship,
    shipments_of,
)


@pytest.fixture
def demo_options():
    return {"orders": 0}


def row(order, /, **more):
    return {"order": order["increment_id"], "tracking_number": f"1Z{order['entity_id']}", **more}


async def run(server, assistant, preview):
    async with server.keeping():
        outcome = await assistant.confirm(preview)
        while outcome["status"] in ("queued", "running"):
            outcome = await assistant.confirm(preview)
    return outcome


@pytest.mark.live
async def test_each_kind_of_order_ships_as_create_shipment_would(assistant, server, shop):
    plain, begun = await shop.order(invoiced=True), await shop.order()
    await ship(shop, begun, 1)
    mixed = await shop.order(await configurable(shop, 1), await bundle(shop, 1), invoiced=True)
    rows = [row(plain), row(begun, carrier_code="custom", title="Van"), row(mixed)]
    rows[0]["order"] = f"#{int(plain['increment_id'])}"

    preview = await assistant.preview("bulk_ship_orders", rows=rows, carrier_code="DHL", notify=True)
    track = {"carrier_code": "dhl", "tracking_number": rows[2]["tracking_number"]}
    alone = await assistant.preview("create_shipment", order=mixed["increment_id"], tracks=[track])
    outcome = await run(server, assistant, preview)

    assert preview["rows"][2]["changes"] == alone["changes"]
    assert preview["warnings"] == [f"Not fully paid yet: {begun['increment_id']}."]
    assert (outcome["status"], outcome["progress"]) == ("applied", {"applied": 3})
    made = [(await shipments_of(shop, each))[-1] for each in (plain, begun, mixed)]
    assert [each["result"] for each in outcome["rows"]] == [{"shipment": x["increment_id"]} for x in made]
    assert [(each["tracks"][0]["title"], each["email_sent"]) for each in made] == [
        ("DHL", 1),
        ("Van", 1),
        ("DHL", 1),
    ]
    assert [each["tracks"][0]["track_number"] for each in made] == [each["tracking_number"] for each in rows]
    assert "No row can be shipped" in await assistant.refusal(
        "bulk_ship_orders", rows=rows, carrier_code="dhl"
    )


@pytest.mark.live
async def test_each_bad_row_is_named_with_its_cause(assistant, shop):
    good, done, held, other = [await shop.order(shipped=index == 1) for index in range(4)]
    await shop.send("POST", "orders/{}/hold", held["entity_id"])
    rows = [
        row(good),
        {"order": "no,such", "tracking_number": "1"},
        row(done),
        row(good, order=str(int(good["increment_id"]))),
        row(held),
        row(other, tracking_number=" "),
        row(other, tracking_number="9,40011E+21"),
        row(other, carrier_code="pigeon"),
        row(other, order=""),
    ]

    preview = await assistant.preview("bulk_ship_orders", rows=rows, carrier_code="ups")

    causes = [
        "No order has the number 'no,such'",
        "nothing left to ship",
        "already in row 1",
        "on hold",
        "tracking number is empty",
        "rounded",
        "carrier 'pigeon'",
        "No order has the number ''",
    ]
    for position, (cause, rejected) in enumerate(zip(causes, preview["rejected_rows"], strict=True), 2):
        assert rejected.startswith(f"Row {position}: ")
        assert cause in rejected
    assert [each["row"] for each in preview["rows"]] == [f"order {good['increment_id']}"]
    assert "Give `carrier_code`" in await assistant.refusal("bulk_ship_orders", rows=rows[:1])


@pytest.mark.live
async def test_rows_cannot_share_the_last_of_a_product(assistant, server, shop):
    sku = await own_product(shop, 4)
    first, second = await shop.order((sku, 2)), await shop.order((sku, 2))
    await set_on_hand(shop, sku, 3)

    preview = await assistant.preview("bulk_ship_orders", rows=[row(first), row(second)], carrier_code="ups")

    assert f"has 1 of the 2 {sku}" in preview["rejected_rows"][0]
    assert (await run(server, assistant, preview))["progress"] == {"applied": 1}
    assert await on_hand(shop, sku) == {"default": 1}


async def test_a_later_row_goes_to_the_next_source(assistant, server, shop, demo):
    orders = [await shop.order((shop.sku, 2)) for _ in range(2)]
    await serve_from_two_sources(server, demo)
    for source in ("leipzig", "porto"):
        await set_on_hand(shop, shop.sku, 3, source)
    rows = [row(each, tracking_number="1Z-SAME") for each in orders]

    preview = await assistant.preview("bulk_ship_orders", rows=rows, carrier_code="ups")

    assert [changed(each)["source"][1] for each in preview["rows"]] == ["leipzig", "porto"]
    assert "Sharing a tracking number" in said(preview)
    assert (await run(server, assistant, preview))["progress"] == {"applied": 2}


@pytest.mark.live
async def test_an_order_that_changed_after_the_preview_is_skipped(assistant, server, shop):
    changing, other = await shop.order(), await shop.order()
    preview = await assistant.preview(
        "bulk_ship_orders", rows=[row(changing), row(other)], carrier_code="ups"
    )
    await ship(shop, changing, 1)

    outcome = await run(server, assistant, preview)

    assert (outcome["status"], outcome["progress"]) == ("partly_applied", {"applied": 1, "skipped": 1})
    assert outcome["rows"][0]["row"] == f"order {changing['increment_id']}"
    assert len(await shipments_of(shop, changing)) == 1


@pytest.mark.live
async def test_the_most_rows_take_a_few_requests_and_one_more_takes_none(assistant, shop, sent):
    order = await shop.order()
    rows = [row(order), *({"order": f"#{9_000_000 + n}", "tracking_number": "1"} for n in range(MOST_ROWS))]
    sent.clear()

    assert "at most 1000" in await assistant.refusal("bulk_ship_orders", rows=rows, carrier_code="ups")
    assert sent == []
    preview = await assistant.preview("bulk_ship_orders", rows=rows[:-1], carrier_code="ups")

    assert preview["row_count"] == 1
    assert f"left out: {MOST_ROWS - 1}." in said(preview)
    assert len(sent) <= 16


@pytest.mark.parametrize("demo_options", [{"orders": 250}])
async def test_many_open_orders_are_read_in_batches(assistant, demo, sent):
    for order in demo.shop.orders.values():
        order["state"] = "processing"
        for line in order["items"]:
            line.update(qty_shipped=0, qty_refunded=0, qty_canceled=0)
    rows = [row(each) for each in demo.shop.orders.values()]
    sent.clear()

    preview = await assistant.preview("bulk_ship_orders", rows=rows, carrier_code="ups")

    assert preview["row_count"] + len(preview.get("rejected_rows", ())) == 250
    assert preview["row_count"] > 200
    assert (sent.count("orders"), sent.count("inventory/source-items")) == (2, 1)


async def test_a_failing_store_is_not_blamed_on_a_row(assistant, server, shop, demo):
    order = await shop.order()
    await serve_from_two_sources(server, demo)
    demo.inject(Fault(answer=proxy_page(403)), lambda each: "get-sources" in each.path, times=None)

    refusal = await assistant.refusal("bulk_ship_orders", rows=[row(order)], carrier_code="ups")

    assert refusal.startswith("A proxy or firewall")
