import pytest

from server.changes import approvals
from server.demo.subjects.rule_conditions import node
from server.tools.promotions.nodes import restricts
from tests.server.changes.scene import as_person
from tests.support.shop import unique

CREATE, UPDATE = "create_cart_price_rule", "update_cart_price_rule"
STORE_WIDE, DEEP = ["a store-wide discount"], ["a price cut of over 50%"]
LARGE = node("Address", attribute_name="base_subtotal", operator=">=", value="50")
ANY_SIZE = node("Address", attribute_name="total_qty", operator=">=", value="1")
ONE_SKU = node("Product", attribute_name="sku", operator="()", value="A1")
OTHER_SKUS = node("Product", attribute_name="sku", operator="!()", value="A1")


@pytest.fixture
def supervised(server):
    server.configure(default_approvals=["store_wide_discount", "price_cut"])


@pytest.mark.parametrize(
    ("members", "settings", "expected"),
    [
        ([], {}, False),
        ([node("Product\\Found")], {}, False),
        ([ANY_SIZE], {}, False),
        ([LARGE, ANY_SIZE], {"aggregator_type": "any"}, False),
        ([LARGE, ANY_SIZE], {}, True),
        ([node("Combine", LARGE)], {"value": "0"}, True),
        ([ONE_SKU], {}, True),
        ([OTHER_SKUS], {}, False),
        ([OTHER_SKUS, LARGE], {}, True),
        ([OTHER_SKUS, LARGE], {"aggregator_type": "any"}, False),
        ([node("Product\\Found", ONE_SKU)], {"value": "0"}, False),
        ([OTHER_SKUS], {"value": "0"}, True),
    ],
)
def test_what_all_but_a_few_carts_meet_is_no_condition(members, settings, expected):
    assert restricts(node("Combine", *members, **settings)) == expected


@pytest.mark.live
async def test_a_rule_with_no_condition_goes_live_once_approved(supervised, server, assistant, offers, shop):
    rule, code, _ = await offers.create(percent_off=10, active=False)
    cart = await shop.cart((offers.trinket, 1))

    preview = await assistant.preview(UPDATE, rule=rule, active=True)
    waiting = await assistant.confirm(preview)

    assert (waiting["status"], preview["needs_approval"]) == ("awaiting_approval", STORE_WIDE)
    assert preview["warnings"][0].startswith("The rule is store-wide")
    assert not any(await offers.discounts(cart, code))
    await as_person(server, approvals.approve, waiting["change_id"])
    assert all(await offers.discounts(cart, code))


async def test_which_edits_need_an_approval(supervised, assistant, offers):
    live = await offers.add(is_active=True, code=unique(), uses_per_coupon=9)
    narrow = await offers.add(is_active=True, condition=node("Combine", LARGE))
    ended = await offers.add(is_active=True, to_date="2020-01-01")
    deep = await offers.add(discount_amount=60, condition=node("Combine", LARGE))
    for rule, edits, reasons in (
        (live, {"name": "Renamed", "last_day": "2099-01-01", "percent_off": 5, "uses_per_coupon": 8}, None),
        (live, {"active": False, "percent_off": 90}, None),
        (live, {"percent_off": 11}, STORE_WIDE),
        (live, {"coupon_code": None}, STORE_WIDE),
        (live, {"uses_per_coupon": None}, STORE_WIDE),
        (live, {"websites": ["base", "europe"]}, STORE_WIDE),
        (live, {"free_shipping": "whole_shipment"}, STORE_WIDE),
        (narrow, {"percent_off": 50}, None),
        (narrow, {"percent_off": 51}, DEEP),
        (narrow, {"conditions": {"min_subtotal": None}}, STORE_WIDE),
        (narrow, {"conditions": {"min_subtotal": "0.01"}}, STORE_WIDE),
        (ended, {"last_day": None}, STORE_WIDE),
        (deep, {"active": True}, DEEP),
    ):
        assert (await assistant.preview(UPDATE, rule=rule, **edits)).get("needs_approval") == reasons, edits


@pytest.mark.live
async def test_a_fixed_amount_counts_against_the_cheapest_purchase(supervised, assistant, offers, shop):
    half = (await shop.get("products/{}", offers.bag))["price"] / 2
    bag, bags = {"sku": offers.bag}, {"category": "Gear/Packs" if shop.store.demo else "Gear/Bags"}
    for arguments, reasons in (
        ({"percent_off": 10}, STORE_WIDE),
        ({"percent_off": 10, "first_day": "2099-01-01"}, STORE_WIDE),
        ({"amount_off_each": half, "applies_to": bag}, None),
        ({"amount_off_each": half + 1, "applies_to": bag}, DEEP),
        ({"amount_off_each": 10, "applies_to": bags}, None),
        ({"amount_off_each": 20, "applies_to": bags}, DEEP),
        ({"amount_off_cart": 50, "conditions": {"min_subtotal": 100}}, None),
        ({"amount_off_cart": 51, "conditions": {"min_subtotal": 100}}, DEEP),
        ({"amount_off_cart": 10, "conditions": {"country": "US"}}, DEEP),
        ({"buy": 1, "get_free": 1, "applies_to": bag}, None),
    ):
        preview = await assistant.preview(CREATE, name=unique(), active=True, **arguments)
        assert preview.get("needs_approval") == reasons, arguments


async def test_the_rules_that_it_meets_are_named(assistant, offers):
    automatic = {"is_active": True, "coupon_type": "NO_COUPON"}
    await offers.add(name="Stopper", sort_order=5, stop_rules_processing=True, **automatic)
    await offers.add(name="Later", sort_order=9, **automatic)
    for apart in ({"website_ids": [2]}, {"customer_group_ids": [2]}, {"from_date": "2099-01-01"}):
        await offers.add(**automatic | apart)
    new = {"name": "New", "percent_off": 5, "last_day": "2098-01-01", "conditions": {"min_quantity": 2}}
    new |= {"websites": ["base"], "customer_groups": ["NOT LOGGED IN"], "coupon_code": "NEW"}

    async def met(**arguments):
        warnings = (await assistant.preview(CREATE, **new | arguments))["warnings"]
        return [each.removeprefix("In a cart that qualifies for both, ") for each in warnings]

    stopper, later = "'Stopper' (id 4) at priority 5", "'Later' (id 5) at priority 9"
    assert await met() == [f"this discount is given on top of: {stopper}, {later}."]
    assert await met(stop_further_rules=True) == [f"this rule comes first and stops: {stopper}, {later}."]
    assert (await met(priority=7))[0] == f"this rule is stopped by the earlier: {stopper}."
    assert (await met(priority=5))[0].endswith(f"same priority as: {stopper}.")
    assert "'Trail club' (id 2) at priority 0 with its coupon" in (await met(coupon_code=None))[0]


@pytest.mark.live
async def test_rules_stack_and_stop_as_the_warning_says(assistant, offers, shop):
    only = {"sku": await offers.own_product()}
    cart = await shop.cart((only["sku"], 7))
    automatic, _, _ = await offers.create(amount_off_each=1, applies_to=only, coupon_code=None, priority=8)
    rule, code, outcome = await offers.create(amount_off_each=2, applies_to=only, priority=7)

    def about_it(outcome):
        return next(each for each in outcome["warnings"] if f"(id {automatic})" in each)

    assert "on top of" in about_it(outcome)
    stacked = sum(await offers.discounts(cart, code))
    assert "comes first and stops" in about_it(
        await assistant.apply(UPDATE, rule=rule, stop_further_rules=True)
    )
    assert (stacked, sum(await offers.discounts(cart, code))) == (21, 14)
