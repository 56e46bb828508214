"""Reading shipments, and their tracking numbers."""

import json

import pytest

from tests.server.tools.sales.order_scenes import changed, named, said, ship
from tests.support.shop import ADDRESS

UPS = {"carrier_code": "ups", "track_number": "1Z0001", "title": "UPS"}


@pytest.fixture
def demo_options():
    return {"orders": 0}


def number(shipment):
    return {"shipment": shipment["increment_id"]}


async def tracks_of(shop, shipment, *fields):
    tracks = (await shop.get("shipment/{}", shipment["entity_id"]))["tracks"]
    return [tuple(each[name] for name in fields or UPS) for each in tracks]


async def add_track(shop, shipment, **track):
    ids = {"parent_id": shipment["entity_id"], "order_id": shipment["order_id"]}
    await shop.send("POST", "shipment/track", body={"entity": ids | track})


@pytest.mark.live
async def test_shipments_are_found_by_order_and_day(assistant, shop):
    order = await shop.order()
    first, second = await ship(shop, order, 1, tracks=[UPS]), await ship(shop, order)

    page = await assistant.call("search_shipments", **named(order), page_size=1)
    (newest,) = page["items"]
    more = await assistant.call("search_shipments", **named(order), page_size=1, cursor=page["next_cursor"])

    assert (newest["shipment"], newest["quantity"], newest["tracks"]) == (second["increment_id"], 4, [])
    assert more["items"][0] | {"created_at": None} == number(first) | named(order) | {
        "created_at": None,
        "quantity": 1,
        "tracks": [{"carrier": "ups", "title": "UPS", "tracking_number": "1Z0001"}],
    }
    moment = {"created_from": newest["created_at"][:19], "created_to": newest["created_at"][:19]}
    assert newest in (await assistant.call("search_shipments", **moment))["items"]
    assert (await assistant.call("search_shipments", **named(order), created_to="2020-01-01"))["items"] == []


@pytest.mark.live
async def test_a_shipment_is_shown_and_its_people_are_masked(assistant, masked, shop):
    order = await shop.order()
    note = {"comment": "Mr Buyer is at 60607", "is_visible_on_front": 1}
    shipment = await ship(shop, order, 0, 2, tracks=[UPS], comment=note, notify=True)

    shown, hidden = [await each.call("get_shipment", **number(shipment)) for each in (assistant, masked)]

    assert [(each["sku"], each["qty"]) for each in shown["items"]] == [(shop.other_sku, 2)]
    assert (shown["order"], shown["source"], shown["emailed"]) == (order["increment_id"], "default", True)
    assert (shown["shipping_address"]["street"], shown["comments"][0]["text"]) == (
        ADDRESS["street"],
        note["comment"],
    )
    assert hidden["tracks"] == shown["tracks"] != []
    for personal in ("Buyer", "60607", "Sample Street", "@example.com"):
        assert personal not in json.dumps(hidden)
    assert "search_shipments" in await assistant.refusal("get_shipment", shipment="nope")


@pytest.mark.live
async def test_a_number_is_added_once_and_undone_alone(assistant, shop):
    shipment = await ship(shop, await shop.order())
    track = {"carrier_code": "FedEx", "tracking_number": 794612345678}

    outcome = await assistant.apply("add_shipment_track", **number(shipment), **track)

    assert changed(outcome) == {"tracking number 794612345678": (None, "Federal Express (fedex)")}
    assert await tracks_of(shop, shipment) == [("fedex", "794612345678", "Federal Express")]
    assert (await assistant.call("add_shipment_track", **number(shipment), **track))["status"] == "unchanged"
    assert "delete_shipment_track first" in await assistant.refusal(
        "add_shipment_track", **number(shipment), **track | {"carrier_code": "ups"}
    )
    await add_track(shop, shipment, **UPS)
    await assistant.undo(outcome)
    assert await tracks_of(shop, shipment) == [tuple(UPS.values())]


@pytest.mark.live
async def test_a_removed_number_comes_back_exactly(assistant, shop):
    shipment = await ship(shop, await shop.order(), tracks=[UPS], notify=True)
    odd = {
        "carrier_code": "parcelco",
        "track_number": " 1.5E+12",
        "description": "Box 2",
        "weight": 1.5,
        "qty": 2,
    }
    await add_track(shop, shipment, **odd)
    fields = (*odd, "title")
    before = await tracks_of(shop, shipment, *fields)

    outcome = await assistant.apply("delete_shipment_track", **number(shipment), tracking_number="1.5e+12")

    assert "e-mail may have shown this number" in said(outcome)
    assert await tracks_of(shop, shipment, *fields) == before[:1]
    await assistant.undo(outcome)
    assert await tracks_of(shop, shipment, *fields) == before


@pytest.mark.live
async def test_a_number_that_is_there_twice_is_removed_one_at_a_time(assistant, shop):
    shipment = await ship(shop, await shop.order(), tracks=[UPS, UPS, UPS | {"carrier_code": "dhl"}])
    asked = number(shipment) | {"tracking_number": "1Z0001"}

    assert "with: dhl, ups. Say which" in await assistant.refusal("delete_shipment_track", **asked)
    assert "Did you mean '1Z0001'" in await assistant.refusal(
        "delete_shipment_track", **asked | {"tracking_number": "1Z001"}
    )
    outcome = await assistant.apply("delete_shipment_track", **asked, carrier_code="ups")

    assert await tracks_of(shop, shipment, "carrier_code") == [("ups",), ("dhl",)]
    await assistant.undo(outcome)
    assert await tracks_of(shop, shipment, "carrier_code") == [("ups",), ("dhl",), ("ups",)]


async def test_the_orders_own_carrier_can_track_too(assistant, shop, demo):
    order = await shop.order()
    asked = number(await ship(shop, order)) | {"carrier_code": "parcelco", "tracking_number": "PC-1"}
    assert "cannot track with the carrier" in await assistant.refusal("add_shipment_track", **asked)
    assert "only an undo" in await assistant.refusal("add_shipment_track", **asked, as_it_was=UPS)

    delivery = {"_shipping_method": "parcelco_next_day", "shipping_description": "ParcelCo - Next day"}
    demo.shop.orders[order["entity_id"]].update(delivery)

    outcome = await assistant.apply("add_shipment_track", **asked)
    assert changed(outcome) == {"tracking number PC-1": (None, "ParcelCo (parcelco)")}
