import json

import pytest

from server.tools.sales.orders import shipping_address
from tests.server.tools.sales.order_scenes import changed, named, said


@pytest.fixture
def demo_options():
    return {"orders": 0}


def edit(order, kind="shipping", **address):
    return named(order) | {"address_type": kind, "address": address}


@pytest.mark.live
async def test_only_the_parts_given_change(assistant, shop):
    order = await shop.order()

    outcome = await assistant.apply("update_order_address", **edit(order, street="1 Sample Street\nFlat 2"))

    after, street = await shop.again(order), ["1 Sample Street", "Flat 2"]
    assert (changed(outcome), outcome["warnings"]) == ({"street": (street[:1], street)}, [])
    assert shipping_address(after) == shipping_address(order) | {"street": street}
    assert after["billing_address"] == order["billing_address"]
    again = await assistant.call("update_order_address", **edit(order, street=street, region="illinois"))
    assert again["status"] == "unchanged"


@pytest.mark.live
async def test_a_move_abroad_is_made_and_undone_without_personal_data(server, shop):
    order = await shop.order(invoiced=True, shipped=True)
    clerk = await server.assistant(grants=["read", "write:sales"])
    abroad = {"country": "Ireland", "city": "Cork", "postcode": None, "company": "Sample Works"}

    outcome = await clerk.apply("update_order_address", **edit(order, **abroad))

    moved = shipping_address(await shop.again(order))
    assert [moved.get(each) for each in ("country_id", "region", "region_id", "postcode")] == [
        "IE",
        None,
        None,
        None,
    ]
    for words in ("not recalculated", "already shipped", "Invoices already issued"):
        assert words in said(outcome)
    undone = await clerk.undo(outcome)
    assert shipping_address(await shop.again(order)) == shipping_address(order)
    for personal in ("60607", "Sample Works"):
        assert personal not in json.dumps([outcome, undone])


@pytest.mark.live
async def test_an_undo_keeps_a_later_edit(assistant, shop):
    order = await shop.order()
    phone = await assistant.apply("update_order_address", **edit(order, "billing", phone="312-555-0111"))
    city = await assistant.apply("update_order_address", **edit(order, "billing", city="Evanston"))
    await assistant.apply("update_order_address", **edit(order, "billing", city="Skokie"))

    await assistant.undo(phone)

    assert "city is now 'Skokie'" in await assistant.refusal("undo_change", change_id=city["change_id"])
    assert (await shop.again(order))["billing_address"] == order["billing_address"] | {"city": "Skokie"}


@pytest.mark.live
async def test_a_bad_address_is_refused(assistant, shop):
    order = await shop.order()
    for address, cause in [
        ({}, "Give the parts to change"),
        ({"region": "Ilinois"}, "Did you mean 'Illinois'"),
        ({"lastname": ""}, "cannot be without lastname"),
        ({"email": "new@example.com"}, "Unknown argument address.email"),
    ]:
        assert cause in await assistant.refusal("update_order_address", **edit(order, **address))


async def test_a_virtual_order_has_no_shipping_address_and_nothing_to_ship(assistant, shop, demo):
    order = await shop.order()
    demo.shop.orders[order["entity_id"]].update(is_virtual=1, _shipping_address=None)

    assert "has no shipping address" in await assistant.refusal(
        "update_order_address", **edit(order, city="X")
    )
    assert "all of it is virtual" in await assistant.refusal("create_shipment", **named(order))
