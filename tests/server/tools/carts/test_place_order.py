from decimal import Decimal

import pytest

from server.demo import Fault
from server.demo.subjects import stock
from server.demo.subjects.products import product_by_sku
from tests.support.till import changed


@pytest.mark.live
async def test_it_says_what_is_missing_and_a_cart_is_ordered_once(basket, shop, postal):
    assert "is empty" in await basket.refusal("place_order")
    await basket.add(shop.sku)
    assert await basket.refusal("place_order") == (
        f"Cart {basket.id} still needs a whole shipping address, a shipping method, a whole billing address, "
        "an e-mail address (set_cart_delivery) and a payment method (set_cart_payment_method)."
    )
    await basket.make_ready(postal)

    number = (await basket.apply("place_order"))["result"]["order"]

    for tool, arguments in (("place_order", {}), ("add_cart_item", {"sku": shop.sku})):
        assert f"has become order {number}" in await basket.refusal(tool, **arguments)
    cart = await basket.call("get_cart")
    assert (cart["state"], cart["order"], "items" in cart) == ("ordered", number, False)


@pytest.mark.live
async def test_a_cart_that_changes_after_the_preview_is_previewed_again(assistant, filled, shop, postal):
    await filled.make_ready(postal)
    preview = await filled.call("place_order")
    await filled.add(shop.other_sku)

    again = await assistant.confirm(preview)

    assert (again["status"], changed(again)[f"quantity of {shop.other_sku}"]) == ("preview", 1)
    assert await shop.search("orders", quote_id=filled.id) == []


async def test_a_lost_answer_is_settled_by_the_carts_id(assistant, filled, postal, demo):
    await filled.make_ready(postal)
    preview, sent = await filled.call("place_order"), len(demo.outbox)
    demo.inject(Fault(drop=True, commit="first"), lambda request: request.method == "PUT")

    outcome = await assistant.confirm(preview)

    [order] = [each for each in demo.shop.orders.values() if each["quote_id"] == filled.id]
    assert (outcome["status"], outcome["result"]["order"]) == ("applied", order["increment_id"])
    assert await assistant.confirm(preview) == outcome
    assert [each["to"] for each in demo.outbox[sent:]] == [changed(preview)["email"]]


async def test_an_open_cart_with_an_order_is_ordered_again_only_if_that_was_cancelled(filled, postal, demo):
    await filled.make_ready(postal)
    first = (await filled.apply("place_order"))["result"]["order"]
    demo.shop.carts[filled.id]["is_active"] = True
    assert f"already become order {first}" in await filled.refusal("place_order")
    await filled.assistant.apply("cancel_order", order=first)

    assert (await filled.apply("place_order"))["result"]["order"] > first


async def test_it_keeps_to_the_carts_view_and_is_valued_in_the_base_currency(
    assistant, basket_of, server, postal, demo
):
    basket = basket_of((await assistant.apply("create_cart", store="de"))["result"]["cart_id"])
    await basket.add("PK-100")
    await basket.make_ready(postal | {"country": "DE", "region": "Sachsen", "postcode": "04109"})
    placed = await basket.call("place_order")
    in_euros = Decimal(changed(placed)["grand_total"].removesuffix(" EUR"))

    # The dollar amount is the larger, so a rule just above the euros still covers it.
    server.configure(approval_rules=[{"tools": ["place_order"], "above_amount": in_euros + 1}])
    assert "needs_approval" in await basket.call("place_order")
    about_it = [each.path for each in demo.requests if f"/carts/{basket.id}/" in each.path]
    assert {path.split("/")[2] for path in about_it} == {"de"}


async def test_what_magento_would_refuse_is_refused_in_the_preview(basket, postal, demo):
    await basket.add("KIT-800")
    await basket.add("PK-100", qty=2)
    await basket.make_ready(postal, shipping_method="freeshipping")
    cart = demo.shop.carts[basket.id]

    demo.shop.carriers["freeshipping"]["minimum_subtotal"] *= 100
    assert "'freeshipping_freeshipping' is not available" in await basket.refusal("place_order")
    await basket.apply("set_cart_delivery", shipping_method="flatrate")

    cart["_email"] = "earlier@example.com"
    assert "earlier checkout" in await basket.refusal("place_order")
    cart["_email"] = None

    cart["_payment"] = demo.shop.payment_methods["demo_card"]
    assert "not an offline method" in await basket.refusal("place_order")

    stock.set_quantity(demo.shop, "KT-330", "default", Decimal(0), in_stock=False)
    assert "KT-330 is out of stock" in await basket.refusal("place_order")


@pytest.mark.live
async def test_the_preview_has_todays_price_not_the_one_in_the_cart(basket, shop, postal, demo):
    sku = "KT-340" if demo else f"CART-{basket.id}"

    async def set_price(price):
        if demo:
            product_by_sku(demo.shop, sku)["_values"][0]["price"] = str(price)
            return
        more = {"website_ids": [1], "stock_item": {"qty": 9, "is_in_stock": True}}
        product = {
            "sku": sku,
            "name": sku,
            "price": price,
            "attribute_set_id": 4,
            "extension_attributes": more,
        }
        await shop.send("POST", "products", body={"product": product})

    await set_price(3)
    await basket.add(sku)
    await basket.make_ready(postal)
    await set_price(4)

    assert changed(await basket.apply("place_order"))["subtotal"] == "4.00 USD"
