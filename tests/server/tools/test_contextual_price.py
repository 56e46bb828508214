"""Each price is held against what a cart charges."""

import pytest

from server.demo.subjects.products import product_by_sku
from server.magento.routes.companion.prices import CONTEXTUAL_PRICE
from tests.support.catalog_rules import CatalogRules, condition
from tests.support.components import Workshop, bundle_option

pytestmark = pytest.mark.companion
live = pytest.mark.live
_PLENTY = {"stock_item": {"qty": 500, "is_in_stock": True}}


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
async def parts(shop):
    parts = Workshop(shop)
    yield parts
    if not shop.store.demo:
        await CatalogRules(shop).clear()
    await parts.clear()


@pytest.fixture
def price(assistant):
    return lambda sku, **more: assistant.call("get_contextual_price", sku=sku, **more)


async def in_a_cart(shop, *item):
    cart = await shop.cart(item)
    [line] = (await shop.send("GET", "carts/{}/totals", cart, scope="default"))["items"]
    return f"{line['base_price']:.2f}"


def tier(qty, group=32000, value=0, **percent):
    return {
        "customer_group_id": group,
        "qty": qty,
        "value": value,
        "extension_attributes": {"website_id": 0, **percent},
    }


@live
async def test_the_lowest_offer_wins_and_is_named(price, parts, shop):
    tiers = [tier(5, value=7), tier(1, group=2, value=6)]
    sku = await parts.product(attributes={"special_price": "9"}, extension=_PLENTY, tier_prices=tiers)

    async def outcome(**more):
        answer = await price(sku, **more)
        if "customer_group" not in more:
            assert answer["price"] == await in_a_cart(shop, sku, more.get("quantity", 1))
        return answer["price"], *answer["reason"]

    assert await outcome() == ("9.00", "special")
    assert await outcome(customer_group="Wholesale") == ("6.00", "tier")
    rules = CatalogRules(shop)
    await rules.add(condition("sku", "==", sku), name="Zt fifth", is_active=True, discount_amount=20)
    assert "The rule index is not up to date" in (await price(sku))["notes"][0]
    await rules.reindex()
    assert await outcome(quantity=4) == ("8.00", "catalog_rule")
    assert await outcome(quantity=5) == ("7.00", "tier")
    assert await outcome(customer_group="General") == ("9.00", "special")
    answer = await price(sku, quantity=5, store="default")
    offers = {
        "regular_price": "10.00",
        "special_price": "9.00",
        "catalog_rule_price": "8.00",
        "total": "35.00",
    }
    assert offers.items() <= answer.items()
    assert (answer["catalog_rules"], answer["customer_group"]) == (["Zt fifth"], "NOT LOGGED IN")


@live
async def test_a_product_with_choices_gives_a_range_and_its_parts(price, parts, shop, till):
    sku, _, options = await till.jacket(1)
    jacket = await price(sku)
    assert jacket["price"] == await in_a_cart(shop, sku, 1, options)
    assert len(jacket["parts"]) == len(await shop.get("configurable-products/{}/children", sku))

    cheap = await parts.product(extension=_PLENTY, price=4, tier_prices=[tier(3, value=3)])
    dear, gone = await parts.product("virtual"), await parts.product(price=1, in_stock=False)
    grouped = await parts.product("grouped")
    await parts.link(grouped, "associated", cheap, dear, gone)
    group = await price(grouped, quantity=3)
    assert (group["price"], group["reason"], group["highest_price"]) == ("3.00", ["tier"], "10.00")
    assert [each.get("out_of_stock") for each in group["parts"]] == [None, None, True]

    sku = await parts.downloadable(links=("Map", "Guide"))
    if demo := shop.store.demo:  # which has no such attribute
        product_by_sku(demo.shop, sku)["_values"][0]["links_purchased_separately"] = "1"
    download = await price(sku)
    assert (download["price"], download["highest_price"]) == ("14.00", "18.00")
    assert {each["name"] for each in download["parts"]} == {"Map", "Guide"}


@live
@pytest.mark.parametrize(("fixed", "expected"), [(False, ("5.39", "8.99")), (True, ("11.70", None))])
async def test_a_bundle_takes_its_percentage_off_its_parts(price, parts, shop, fixed, expected):
    cheap = await parts.product(attributes={"special_price": "5.99"}, extension=_PLENTY)
    dear = await parts.product(extension=_PLENTY, price=9.99)
    option = bundle_option("Pick", cheap, dear) | {"type": "radio", "required": True}
    option["product_links"][0]["is_default"] = True
    attributes = {"price_type": int(fixed), "price_view": 0, "special_price": "90"}
    tiers = [tier(3, percentage_value=50)]
    sku = await parts.product("bundle", attributes, {"bundle_product_options": [option]}, tier_prices=tiers)

    one, three = await price(sku), await price(sku, quantity=3)
    assert (one["price"], one.get("highest_price"), one["default_price"]) == (*expected, expected[0])
    assert (one["reason"], three["reason"][-1]) == (["special"], "tier")
    if not shop.store.demo:  # whose carts know neither fixed bundles nor their percentages
        [stored] = await shop.get("bundle-products/{}/options/all", sku)
        picked = {"option_id": stored["option_id"], "option_qty": 1}
        picked["option_selections"] = [int(stored["product_links"][0]["id"])]
        for qty, answer in ((1, one), (3, three)):
            assert answer["price"] == await in_a_cart(shop, sku, qty, {"bundle_options": [picked]})


@live
async def test_rules_are_not_named_to_a_caller_who_may_not_see_them(real_store, store, shop, products_only):
    request = CONTEXTUAL_PRICE(query={"sku": "MP01-32-Black"}, scope="default")  # under Luma's own rule
    await CatalogRules(shop).reindex()
    full, limited = [(await each.send(request))["own"] for each in (store, products_only)]
    assert full["rule_names"]
    assert limited == full | {"rule_names": []}


@live
async def test_unknown_names_are_refused(assistant, shop):
    for arguments, sentence in (
        ({"sku": "no such"}, "Find it with search_products"),
        ({"sku": shop.sku, "customer_group": "Wholsale"}, "Did you mean 'Wholesale'"),
        ({"sku": shop.sku, "quantity": 0}, "greater than 0"),
    ):
        assert sentence in await assistant.refusal("get_contextual_price", **arguments)


async def test_a_view_has_its_own_currency_and_range(price):
    answer = await price("TL-430", store="de")
    assert (answer["price"], answer["currency"], answer["shown_as"][-3:]) == ("27.00", "USD", "EUR")
    assert answer["notes"] == ["Nobody can buy it in de: it is disabled there, or not in that website."]
