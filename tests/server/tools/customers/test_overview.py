import json
from decimal import Decimal

import pytest

from server.demo import InputLimits
from tests.support.buyers import HOME, add_account, fill_cart, place_order
from tests.support.shop import unique
from tests.support.tokens import add_token

MANAGE, ORDERS, CARTS = "Magento_Customer::manage", "Magento_Sales::actions_view", "Magento_Cart::cart"


def numbers(overview):
    return [each["order"] for each in overview["recent_orders"]]


def total(*orders):
    return f"{sum(Decimal(str(each['grand_total'])) for each in orders):.2f}"


@pytest.mark.live
async def test_an_account_with_its_orders_totals_and_cart(assistant, masked, shop):
    email = f"{unique()}@example.com"
    as_guest = await place_order(shop, guest_email=email)
    account = await add_account(shop, HOME, email=email)
    cancelled, refunded = await place_order(shop, account), await place_order(shop, account)
    await shop.send("POST", "orders/{}/cancel", cancelled["entity_id"])
    await shop.send("POST", "order/{}/invoice", refunded["entity_id"], body={"capture": True})
    await shop.send("POST", "order/{}/refund", refunded["entity_id"], body={})
    cart = await fill_cart(shop, account)

    overview = await assistant.call("get_customer_overview", customer=account["id"], recent_orders=2)

    assert overview["account"] == await assistant.call("get_customer", customer=email)
    assert (overview["has_account"], overview["order_count"], overview.get("notes")) == (True, 3, None)
    assert numbers(overview) == [refunded["increment_id"], cancelled["increment_id"]]
    sums = {"ordered": total(as_guest, refunded), "paid": total(refunded), "refunded": total(refunded)}
    assert overview["totals"] == [{"currency": "USD", "orders": 2, **sums}]
    [shown] = overview["open_carts"]
    assert (shown["cart_id"], shown["store"]) == (cart, "default")
    assert [(line["sku"], line["quantity"]) for line in shown["items"]] == [(shop.sku, 2)]

    hidden = await masked.call("get_customer_overview", customer=email)
    assert hidden["totals"] == overview["totals"]
    assert not any(personal in json.dumps(hidden) for personal in (email, "Buyer", "Sample Street"))


@pytest.mark.live
async def test_a_guest(assistant, shop):
    email = f"{unique()}@example.com"
    assert "No account or order" in await assistant.refusal("get_customer_overview", customer=email)
    order = await place_order(shop, guest_email=email)

    overview = await assistant.call("get_customer_overview", customer=email)

    assert (overview["has_account"], overview.get("account")) == (False, None)
    assert numbers(overview) == [order["increment_id"]]
    assert "A guest's cart is found only if" in overview["notes"][0]
    assert "There is no customer" in await assistant.refusal("get_customer_overview", customer=2**32 - 1)


@pytest.mark.live
async def test_what_a_deleted_account_left_is_found_by_its_address(assistant, shop):
    account = await add_account(shop)
    order, cart = await place_order(shop, account), await fill_cart(shop, account)
    await shop.send("DELETE", "customers/{}", account["id"])

    overview = await assistant.call("get_customer_overview", customer=account["email"])

    assert numbers(overview) == [order["increment_id"]]
    assert [each["cart_id"] for each in overview["open_carts"]] == [cart]


async def test_it_is_no_way_round_a_role_an_area_or_a_url(server, assistant, shop, demo, db):
    account = await add_account(shop)
    await place_order(shop, account)
    await fill_cart(shop, account)

    async def parts(caller):
        demo.requests.clear()
        overview = await caller.call("get_customer_overview", customer=account["id"])
        asked = {each.path.rpartition("/V1/")[2] for each in demo.requests}
        assert ("orders" in asked) == ("totals" in overview) == ("recent_orders" in overview)
        assert ("carts/search" in asked) == ("open_carts" in overview)
        notes = [note.split()[0] for note in overview.get("notes", ())]
        return [key for key in ("order_count", "open_carts") if key in overview], notes

    neither = [], ["Orders", "Carts"]
    assert await parts(await server.assistant(resources=[MANAGE])) == neither
    assert await parts(await server.assistant(resources=[MANAGE, ORDERS])) == (["order_count"], ["Carts"])
    withheld = await server.assistant(resources=[MANAGE, ORDERS, CARTS], withheld_tools=["search_orders"])
    assert await parts(withheld) == (["open_carts"], ["Orders"])
    assert await parts(assistant.at("domains=customers")) == neither
    audience = server.runtime.oauth.resource
    assistant.token = await add_token(db, assistant.admin_id, audience=audience, areas=["customers"])
    assert await parts(assistant) == neither


async def test_another_accounts_orders_are_left_out_and_currencies_kept_apart(assistant, shop, demo):
    here = await add_account(shop)
    there = await add_account(shop, email=here["email"], website_id=2)
    own, in_euros, theirs = [await place_order(shop, here) for _ in range(3)]
    demo.shop.orders[in_euros["entity_id"]].update(order_currency_code="EUR", store_id=2)
    demo.shop.orders[theirs["entity_id"]].update(customer_id=there["id"], store_id=2)

    overview = await assistant.call("get_customer_overview", customer=here["id"])
    assert [(each["currency"], each["ordered"]) for each in overview["totals"]] == [
        ("EUR", total(in_euros)),
        ("USD", total(own)),
    ]
    at_home = await assistant.call("get_customer_overview", customer=here["email"], store="default")
    assert numbers(at_home) == [own["increment_id"]]


async def test_totals_that_cover_only_some_orders_say_so(assistant, shop, demo):
    account = await add_account(shop)
    for _ in range(3):
        await place_order(shop, account)
    demo.input_limits = InputLimits(max_page_size=2)

    overview = await assistant.call("get_customer_overview", customer=account["id"])

    assert overview["notes"] == ["The totals cover only the newest 2 of 3 orders."]
