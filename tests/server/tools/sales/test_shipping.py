from dataclasses import asdict

import pytest

from server.demo import Fault
from server.demo.subjects.shipments import ship as demo_ship
from tests.server.tools.sales.order_scenes import (
    bundle,
    changed,
    configurable,
    counts,
    invoice,
    named,
    on_hand,
    own_product,
    refund,
    said,
    serve_from_two_sources,
    set_on_hand,
    ship,
    shipments_of,
)

UPS = {"carrier_code": "ups", "tracking_number": "1Z999AA10123456784"}


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.mark.live
async def test_an_order_ships_in_two_parts_and_completes(assistant, shop, demo):
    order = await shop.order(invoiced=True)
    custom = {"carrier_code": "custom", "title": "Bike Courier", "tracking_number": "B 7"}
    part = {"items": [{"sku": shop.sku, "qty": 2}], "tracks": [UPS, custom], "comment": "Fragile"}

    first = await assistant.apply(
        "create_shipment", **named(order), **part, notify=True, source="Default Source"
    )
    rest = await assistant.apply("create_shipment", **named(order))

    assert first["summary"] == f"Ship part of order {order['increment_id']}"
    assert changed(first) == {
        f"{shop.sku} shipped": (0, 2),
        "tracking number 1Z999AA10123456784": (None, "United Parcel Service (ups)"),
        "tracking number B 7": (None, "Bike Courier (custom)"),
        "source": (None, "default"),
        "comment": (None, "Fragile"),
    }
    assert (first["warnings"], rest["warnings"]) == ([], [])
    assert rest["summary"].startswith("Ship the rest of order")
    assert changed(rest)["status"] == ("processing", "complete")
    one, two = await shipments_of(shop, order)
    assert [first["result"], rest["result"]] == [{"shipment": each["increment_id"]} for each in (one, two)]
    assert [[item["qty"] for item in each["items"]] for each in (one, two)] == [[2], [1, 2]]
    assert [track["track_number"] for track in one["tracks"]] == [UPS["tracking_number"], "B 7"]
    assert [(each["comment"], each["is_visible_on_front"]) for each in one["comments"]] == [
        (f"Fragile [Storehand {first['change_id']}]", 0)
    ]
    assert (one.get("email_sent"), two.get("email_sent")) == (1, None)
    if demo:
        assert [each["comment"] for each in demo.outbox if each["template"] == "shipment"] == [None]
    assert "nothing left to ship" in await assistant.refusal("create_shipment", **named(order))


@pytest.mark.live
async def test_shipping_before_payment_is_pointed_out(assistant, shop):
    order = await shop.order()

    outcome = await assistant.apply("create_shipment", **named(order), notify=True)

    assert changed(outcome)["status"] == ("pending", "processing")
    assert outcome["warnings"] == [
        f"{order['grand_total']:.2f} USD of the order is not paid yet.",
        "The e-mail will have no tracking number.",
    ]


@pytest.mark.live
async def test_what_cannot_ship_is_refused_with_the_cause(assistant, shop):
    order = await shop.order()
    for arguments, cause in [
        ({"items": [{"sku": shop.sku, "qty": 4}]}, f"only 3 of {shop.sku} left to ship"),
        ({"items": [{"sku": "NOPE"}]}, "has no line with 'NOPE'"),
        ({"tracks": [UPS | {"carrier_code": "flatrate"}]}, "Use ups, usps, fedex, dhl, or custom"),
        ({"tracks": [UPS | {"carrier_code": "custom"}]}, "give `title`"),
        ({"tracks": [UPS, UPS]}, "a tracking number twice"),
        ({"tracks": [UPS | {"tracking_number": 9.4001e21}]}, "rounded, as spreadsheets do"),
        ({"tracks": [UPS | {"tracking_number": "1\u200b2"}]}, "invisible characters"),
        ({"source": "moon"}, "'moon' does not serve the website"),
    ]:
        assert cause in await assistant.refusal("create_shipment", **named(order), **arguments)

    await shop.send("POST", "orders/{}/hold", order["entity_id"])
    assert "on hold, so it cannot ship. Release" in await assistant.refusal("create_shipment", **named(order))
    await shop.send("POST", "orders/{}/unhold", order["entity_id"])
    await shop.send("POST", "orders/{}/cancel", order["entity_id"])
    assert "is cancelled" in await assistant.refusal("create_shipment", **named(order))
    assert await shipments_of(shop, order) == []


@pytest.mark.live
async def test_a_virtual_line_stays_out_of_the_shipment(assistant, shop):
    virtual = await own_product(shop, 5, type_id="virtual")
    order = await shop.order((virtual, 1), (shop.sku, 1), invoiced=True)

    assert "never shipped" in await assistant.refusal(
        "create_shipment", **named(order), items=[{"sku": virtual}]
    )
    await assistant.apply("create_shipment", **named(order))

    order = await shop.again(order)
    assert (counts(order, "shipped"), order["state"]) == ([0, 1], "complete")


@pytest.mark.live
async def test_refunded_goods_ship_only_when_named(assistant, shop):
    order = await shop.order(invoiced=True)
    await ship(shop, order, 1)
    await refund(shop, order, 1)

    by_name = await assistant.preview("create_shipment", **named(order), items=[{"sku": shop.sku, "qty": 2}])
    outcome = await assistant.confirm(await assistant.preview("create_shipment", **named(order)))

    assert f"may have been refunded or cancelled: 1 of {shop.sku}" in said(by_name)
    assert f"Left out as refunded or cancelled: 1 of {shop.sku}" in said(outcome)
    assert counts(await shop.again(order), "shipped") == [2, 2]
    assert not any("actual" in each for each in outcome["changes"])
    assert changed(outcome)["status"] == ("processing", "complete")
    assert "If the refund was for a return" in await assistant.refusal("create_shipment", **named(order))


@pytest.mark.live
async def test_a_configurable_ships_once_and_takes_its_variant(assistant, shop):
    order = await shop.order(await configurable(shop, 2), invoiced=True)
    variant = order["items"][1]["sku"]
    before = (await on_hand(shop, variant))["default"]

    outcome = await assistant.apply("create_shipment", **named(order), items=[{"sku": variant, "qty": 1}])

    assert changed(outcome) == {f"{variant} shipped": (0, 1), "source": (None, "default")}
    assert (await on_hand(shop, variant))["default"] == before - 1
    # Magento 2.4.6 counts the variant as a second item, and calls the order complete.
    is_early = (await shop.again(order))["state"] == "complete"
    assert ("although goods are left" in said(outcome)) == is_early
    await assistant.apply("create_shipment", **named(order))
    assert counts(await shop.again(order), "shipped")[0] == 2


@pytest.mark.live
async def test_a_bundle_ships_whole(assistant, shop):
    sku, *_ = item = await bundle(shop, 2)
    order = await shop.order(item)
    part = order["items"][1]["sku"]

    assert "Name the bundle" in await assistant.refusal(
        "create_shipment", **named(order), items=[{"sku": part}]
    )
    await assistant.apply("create_shipment", **named(order), items=[{"sku": sku, "qty": 1}])

    (line,) = (await assistant.call("get_order", **named(order)))["items"]
    assert (line["qty_shipped"], line["qty_shippable"]) == (1, 1)


@pytest.mark.live
async def test_a_bundle_that_ships_separately_goes_by_its_parts(assistant, shop):
    order = await shop.order(await bundle(shop, 1, separately=True), invoiced=True)
    _, first, *others = order["items"]

    outcome = await assistant.apply("create_shipment", **named(order), items=[{"sku": first["sku"]}])
    shown = await assistant.call("get_shipment", **outcome["result"])
    (line,) = (await assistant.call("get_order", **named(order)))["items"]
    rest = await assistant.apply("create_shipment", **named(order))

    assert [(each["sku"], each["qty"]) for each in shown["items"]] == [(first["sku"], 1)]
    assert (line["qty_shipped"], line["qty_shippable"], line["parts"][0]["qty_shipped"]) == (0, 1, 1)
    assert {f"{each['sku']} shipped" for each in others} <= changed(rest).keys()
    order = await shop.again(order)
    assert (counts(order, "shipped")[1:], order["state"]) == (counts(order, "ordered")[1:], "complete")


@pytest.mark.live
async def test_a_cancelled_bundle_is_left_out(assistant, shop):
    """Magento cancels its parts, and would still ship the bundle."""
    order = await shop.order((shop.sku, 1), await bundle(shop, 1))
    await invoice(shop, order, 1)
    await shop.send("POST", "orders/{}/cancel", order["entity_id"])

    await assistant.apply("create_shipment", **named(order))

    assert counts(await shop.again(order), "shipped")[:2] == [1, 0]
    lines = (await assistant.call("get_order", **named(order)))["items"]
    assert [each["qty_shippable"] for each in lines] == [0, 0]


@pytest.mark.live
async def test_a_shortage_is_named_before_magento_fails_vaguely(assistant, shop):
    sku = await own_product(shop, 3)
    order = await shop.order((sku, 3))
    await set_on_hand(shop, sku, 2, status=0)

    refusal = await assistant.refusal("create_shipment", **named(order))
    await assistant.apply("create_shipment", **named(order), items=[{"sku": sku, "qty": 2}])

    assert f"source default has 2 of the 3 {sku}" in refusal
    assert await on_hand(shop, sku) == {"default": 0}


@pytest.mark.live
async def test_unmanaged_stock_is_never_short(assistant, shop):
    order = await shop.order((await own_product(shop, 1, managed=False), 4), invoiced=True)

    assert (await assistant.apply("create_shipment", **named(order)))["warnings"] == []
    assert counts(await shop.again(order), "shipped") == [4]


async def test_a_renamed_product_is_found_by_its_id(assistant, shop, demo):
    order = await shop.order()
    demo.shop.orders[order["entity_id"]]["items"][0]["sku"] = "OLD-SKU"
    await set_on_hand(shop, shop.sku, 1)

    assert f"has 1 of the 3 {shop.sku}" in await assistant.refusal("create_shipment", **named(order))


async def test_the_source_is_the_first_that_has_it_all(assistant, server, shop, demo):
    order = await shop.order()
    await serve_from_two_sources(server, demo)
    for source, quantities in {"leipzig": (3, 1), "porto": (2, 2)}.items():
        for sku, quantity in zip((shop.sku, shop.other_sku), quantities, strict=True):
            await set_on_hand(shop, sku, quantity, source)

    async def source_for(**arguments):
        return changed(await assistant.preview("create_shipment", **named(order), **arguments))["source"][1]

    refusal = await assistant.refusal("create_shipment", **named(order))
    assert "source leipzig has 1 of the 2 AC-500; source porto has 2 of the 3 PK-100" in refusal
    assert "Its sources are: leipzig, porto" in await assistant.refusal(
        "create_shipment", **named(order), source="default"
    )
    one = [{"sku": shop.sku, "qty": 1}]
    assert await source_for(items=one) == "leipzig"
    assert await source_for(items=one, source="porto depot") == "porto"
    await set_on_hand(shop, shop.sku, 3, "leipzig", status=0)
    assert await source_for(items=one) == "porto"
    demo.shop.sources["porto"]["enabled"] = False
    assert await source_for(items=one) == "leipzig"
    demo.shop.sources["porto"]["enabled"] = True

    await assistant.apply("create_shipment", **named(order), items=[{"sku": shop.other_sku}])
    held = await on_hand(shop, shop.other_sku)
    assert (held["leipzig"], held["porto"]) == (1, 0)


@pytest.mark.parametrize("demo_options", [{"orders": 0, "multi_source": False}])
async def test_a_store_without_sources_ships_without_one(assistant, shop):
    order = await shop.order()

    assert "leave `source` out" in await assistant.refusal(
        "create_shipment", **named(order), source="default"
    )
    assert "source" not in changed(await assistant.apply("create_shipment", **named(order)))


async def test_an_integration_that_cannot_read_stock_still_ships(assistant, server, shop, demo):
    order = await shop.order(invoiced=True)
    keys = demo.add_integration([f"Magento_Sales::{each}" for each in ("actions_view", "ship", "shipment")])
    server.configure(**{f"store_{name}": key for name, key in asdict(keys).items()})

    outcome = await assistant.apply("create_shipment", **named(order))

    assert "could not all be checked" in said(outcome)


@pytest.mark.live
async def test_a_shipment_made_since_the_preview_gives_a_new_preview(assistant, shop):
    order = await shop.order()
    preview = await assistant.preview("create_shipment", **named(order), items=[{"sku": shop.sku, "qty": 1}])
    await ship(shop, order, 1)

    again = await assistant.confirm(preview)

    assert (again["status"], changed(again)[f"{shop.sku} shipped"]) == ("preview", (1, 2))
    assert len(await shipments_of(shop, order)) == 1


async def test_someone_elses_shipment_is_not_taken_for_a_lost_one(assistant, shop, demo):
    order = await shop.order()
    preview = await assistant.preview("create_shipment", **named(order))

    def theirs_instead(request):
        if request.method == "POST":
            demo_ship(demo.shop, demo.shop.orders[order["entity_id"]], {}, [])
            return True
        return False

    demo.inject(Fault(drop=True), theirs_instead)

    assert (await assistant.confirm(preview))["status"] == "outcome_unknown"
