"""The whole life of an order, with every step through MCP."""

from decimal import Decimal

import pytest

from tests.support.shop import ADDRESS, unique


@pytest.fixture
def demo_options():
    return {"orders": 3}


@pytest.mark.live
async def test_a_cart_becomes_an_order_that_is_invoiced_shipped_tracked_and_partly_refunded(
    assistant, shop, demo
):
    shirt, colour, kit, guide = (
        ("JK-10", "Moss", "KIT-800", "GD-700") if demo else ("MH02", "Red", "24-WG080", "240-LV06")
    )
    taxed = {"region": "IL"} if demo else {"region": "MI", "city": "Detroit", "postcode": "48226"}
    address = {name: ADDRESS[name] for name in ("firstname", "lastname", "street", "city", "postcode")}
    address |= taxed | {"country": "US", "phone": ADDRESS["telephone"]}
    email, number = f"{unique()}@example.com", unique("1Z").upper()

    cart = (await assistant.apply("create_cart", store="default"))["result"]
    await assistant.apply("add_cart_item", **cart, sku=shop.sku, qty=3)
    await assistant.apply("add_cart_item", **cart, sku=shirt, options={"Size": "M", "Color": colour})
    await assistant.apply("add_cart_item", **cart, sku=kit)
    await assistant.apply("add_cart_item", **cart, sku=guide)
    rates = await assistant.call("estimate_cart_shipping", **cart, country="US", **taxed)
    dearest = max(rates["items"], key=lambda rate: Decimal(rate["price"]))
    delivery = {"shipping_address": address, "shipping_method": dearest["shipping_method"], "email": email}
    await assistant.apply("set_cart_delivery", **cart, **delivery)
    await assistant.apply("set_cart_payment_method", **cart, method="checkmo")
    totals = (await assistant.call("get_cart", **cart))["totals"]
    order = (await assistant.apply("place_order", **cart))["result"]["order"]

    await assistant.apply("create_invoice", order=order)
    shipment = (await assistant.apply("create_shipment", order=order))["result"]["shipment"]
    await assistant.apply("add_shipment_track", shipment=shipment, carrier_code="ups", tracking_number=number)
    await assistant.apply("create_credit_memo", order=order, items=[{"sku": shop.sku, "qty": 1}])

    [stored] = await shop.search("orders", quote_id=cart["cart_id"])
    assert (stored["increment_id"], stored["state"], stored["customer_email"]) == (order, "complete", email)
    assert stored["total_paid"] == stored["grand_total"]
    assert Decimal(str(stored["grand_total"])) == Decimal(totals["grand_total"])
    assert Decimal(totals["tax"]) > 0
    lines = [each for each in stored["items"] if "parent_item_id" not in each]
    assert [(each["product_type"], each["qty_invoiced"], each["qty_refunded"]) for each in lines] == [
        ("simple", 3, 1),
        ("configurable", 1, 0),
        ("bundle", 1, 0),
        ("downloadable", 1, 0),
    ]
    paid_for_three = lines[0]["row_total"] + lines[0]["tax_amount"] - lines[0]["discount_amount"]
    assert float(stored["total_refunded"]) == pytest.approx(float(paid_for_three) / 3, abs=0.011)
    [sent] = await shop.search("shipments", order_id=stored["entity_id"])
    assert [each["track_number"] for each in sent["tracks"]] == [number]
