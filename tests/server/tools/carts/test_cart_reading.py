import json

import pytest

from server.demo import Fault
from tests.support.buyers import add_account, fill_cart, place_order
from tests.support.shop import ADDRESS


@pytest.mark.live
async def test_searching_tells_bought_from_abandoned(assistant, masked, shop):
    account = await add_account(shop)
    order = await place_order(shop, account)
    left = await fill_cart(shop, account)

    async def found(customer=account["email"], **filters):
        page = await assistant.call("search_carts", customer=customer, **filters)
        return [(each["cart_id"], each["state"], each.get("order")) for each in page["items"]]

    bought, abandoned = (order["quote_id"], "ordered", order["increment_id"]), (left, "open", None)
    assert await found() == [abandoned, bought]
    assert await found(account["id"], state="open", has_items=True, store="default") == [abandoned]
    assert await found(state="ordered", updated_from="2020-01-01") == [bought]
    assert await found(state="closed") == await found(updated_to="2020-01-01") == []
    assert await found(has_items=False) == []
    assert "at least one filter" in await assistant.refusal("search_carts")

    shown = [
        await masked.call("search_carts", customer=account["id"]),
        await masked.call("get_cart", cart_id=left),
    ]
    assert (shown[0]["items"][0]["quantity"], shown[1]["totals"]["shipping"]) == (2, "10.00")
    for personal in (account["email"], ADDRESS["lastname"], ADDRESS["street"][0], ADDRESS["telephone"]):
        assert personal not in json.dumps(shown)
    assert (await masked.call("search_carts", customer=account["email"][:8]))["items"] == []


@pytest.mark.live
async def test_empty_missing_and_admin_scope_carts(assistant, basket, basket_of, shop):
    cart = await basket.call("get_cart")
    assert (cart["state"], cart["items"], "totals" in cart, "billing_address" in cart) == (
        "open",
        [],
        False,
        False,
    )
    assert "There is no cart 99999999" in await assistant.refusal("get_cart", cart_id=99_999_999)

    stray = basket_of(await shop.send("POST", "carts", scope="all"))
    assert "belongs to no store view" in await stray.refusal("add_cart_item", sku=shop.sku)
    assert "Give `store`" in await assistant.refusal("create_cart", store="all")


async def test_which_view_a_new_cart_is_in(assistant, shop):
    assert "Active views: default, de, eu_en" in await assistant.refusal("create_cart")
    account = await add_account(shop, website_id=2, store_id=3)

    made = await assistant.apply("create_cart", customer=account["email"])

    assert (await assistant.call("get_cart", **made["result"]))["store"] == "eu_en"
    assert (await assistant.call("create_cart", customer=account["id"], store="de"))["status"] == "unchanged"
    elsewhere = await assistant.preview("create_cart", customer=account["id"], store="default")
    assert "another website" in elsewhere["warnings"][0]


async def test_a_guests_cart_whose_answer_is_lost_holds_nothing_up(assistant, demo):
    preview = await assistant.preview("create_cart", store="default")
    demo.inject(Fault(drop=True, commit="first"), lambda request: request.method == "POST")

    outcome = await assistant.confirm(preview)

    assert (outcome["status"], "make another" in outcome["warnings"][-1]) == ("outcome_unknown", True)
    assert (await assistant.apply("create_cart", store="default"))["result"] == {
        "cart_id": max(demo.shop.carts)
    }
