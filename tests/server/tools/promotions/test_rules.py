import pytest

from server.demo import Fault
from server.demo.subjects.rule_conditions import node
from tests.support.offers import stored
from tests.support.shop import unique

CREATE, UPDATE, GET = "create_cart_price_rule", "update_cart_price_rule", "get_cart_price_rule"


def after(outcome):
    return {each["field"]: each.get("after") for each in outcome["changes"]}


def address(name, operator, value):
    return node("Address", attribute_name=name, operator=operator, value=value)


def product(name, operator, value, **more):
    return node("Product", attribute_name=name, operator=operator, value=value, **more)


async def test_a_rule_is_previewed_and_shown_in_words(offers, assistant):
    rule, code, outcome = await offers.create(
        name="Spring",
        amount_off_cart=5,
        first_day="2099-03-01",
        last_day="2099-03-31",
        conditions={
            "min_subtotal": 49.9,
            "country": ["United States", "ie"],
            "category": "Camp",
            "min_matching_quantity": 2,
            "not_waterproof": True,
        },
        applies_to={"Color": ["rust", "Moss"], "not_material": ["Wool", "Steel"]},
    )

    words = {
        "discount": "5.00 USD off the cart",
        "conditions": "the subtotal is at least 49.90 USD and the shipping country is US or IE and among "
        "the items where the category is Gear/Camp, Gear/Camp/Shelter or Gear/Camp/Kitchen, the quantity is "
        "at least 2 and the cart has no item where Waterproof is Yes",
        "applies_to": "items where Color is Rust or Moss and Material is not Wool or Steel",
        "websites": ["base", "europe"],
        "coupon_code": code,
    }
    shown = await assistant.call(GET, rule="spring")
    assert after(outcome).items() >= words.items()
    assert shown.items() >= (words | {"id": rule, "status": "scheduled", "code_count": 1}).items()
    assert shown["keys"] == {
        "conditions": ["min_subtotal", "country", "category", "min_matching_quantity", "not_waterproof"],
        "applies_to": ["color", "not_material"],
    }
    assert outcome["effects"] == [
        "It applies from the start of 2099-03-01, to the end of 2099-03-31 (America/Chicago)."
    ]
    again = {"conditions": {"country": ["US", "IE"], "min_subtotal": "49.90"}, "amount_off_cart": "5.00"}
    assert (await assistant.call(UPDATE, rule=rule, **again))["status"] == "unchanged"
    found = await assistant.call("search_cart_price_rules", name="prin")
    assert [each["conditions"] for each in found["items"]] == [words["conditions"]]
    assert (await assistant.call("search_cart_price_rules", coupon_code="nope"))["items"] == []


async def test_bad_rules_are_refused_with_the_way_on(assistant, offers):
    good = {"name": "New", "percent_off": 10}
    for arguments, said in (
        ({"percent_off": 150}, "less than or equal to 100"),
        ({"percent_off": None}, "Give a discount"),
        ({"amount_off_cart": 5}, "only one of percent_off and amount_off_cart"),
        ({"percent_off": None, "buy": 1, "get_free": 2}, "no discount when"),
        ({"buy": 2}, "together"),
        ({"name": "trail CLUB"}, "'Trail club' (id 2) exists"),
        ({"coupon_code": "welcome10"}, "Rule 1 has the code 'WELCOME10'"),
        ({"coupon_code": "A", "generated_coupons": True}, "not both"),
        ({"uses_per_coupon": 1}, "limits nothing"),
        ({"last_day": "2099-01-01T12:00"}, "whole days"),
        ({"last_day": "2020-01-01"}, "ended already"),
        ({"first_day": "2099-02-01", "last_day": "2099-01-01"}, "before it begins"),
        ({"websites": ["europa"]}, "Did you mean 'europe'?"),
        ({"customer_groups": ["Wholesal"]}, "Did you mean 'Wholesale'?"),
        ({"conditions": {"min_subtotl": 5}}, "Did you mean 'min_subtotal'"),
        ({"conditions": {"colour": None}}, "Did you mean 'color'"),
        ({"conditions": {"color": "Rost"}}, "Did you mean 'Rust'"),
        ({"conditions": {"min_subtotal": "1,000"}}, "one number above 0"),
        ({"conditions": {"min_subtotal": "NaN"}}, "one number above 0"),
        ({"conditions": {"min_quantity": 5, "max_quantity": 2}}, "no cart would qualify"),
        ({"conditions": {"min_matching_quantity": 2}}, "needs a sku, category or attribute"),
        ({"conditions": {"country": "Atlantis"}}, "no country"),
        ({"conditions": {"category": "Accessories"}}, "ambiguous"),
        ({"conditions": {"sku": []}}, "at least 1"),
        ({"applies_to": {"sku": "NOPE"}}, "No product has the SKU 'NOPE'"),
        ({"applies_to": {"sku": "SET-900"}}, "Name its parts"),
        ({"applies_to": {"country": "US"}}, "belongs in `conditions`"),
        ({"applies_to": {"meta_title": "x"}}, "Use for Promo Rule Conditions"),
        ({"applies_to": {"price": 5}}, "admin panel"),
    ):
        assert said in await assistant.refusal(CREATE, **good | arguments), arguments
    assert "Did you mean 'Trail club'?" in await assistant.refusal(UPDATE, rule="Trail clb", active=False)
    assert "Give what to change" in await assistant.refusal(UPDATE, rule=1)
    await offers.add(name="Trail club")
    assert "Give the id of one: 2, 4" in await assistant.refusal(GET, rule="Trail club")


async def test_a_sku_with_a_comma_is_not_split(offers, goods, shop):
    odd = "ZQ,50% R&D #1?"
    _, code, outcome = await offers.create(percent_off=10, applies_to={"sku": [odd, "A+B"]})

    assert after(outcome)["applies_to"] == f"items where the SKU is {odd!r} or A+B"
    assert list(map(bool, await offers.discounts(await shop.cart((odd, 1), (shop.sku, 1)), code))) == [
        True,
        False,
    ]


@pytest.mark.live
async def test_what_the_form_cannot_say_survives_an_edit(offers, assistant, shop):
    either = node(
        "Combine", address("postcode", "{}", "606"), address("weight", ">", "2"), aggregator_type="any"
    )
    several = node("Product\\Found", product("quote_item_qty", ">=", "2"), product("sku", "{}", "UG"))
    cheap = product("quote_item_price", "<", "20")
    rule = await offers.add(
        code=unique(),
        condition=node("Combine", either, address("base_subtotal", ">=", "30"), several),
        action_condition=node("Product\\Combine", cheap, value="0"),
        store_labels=[{"store_id": 0, "store_label": "All"}, {"store_id": 1, "store_label": "Own"}],
        description="Kept",
        discount_step=2,
        discount_qty=4,
        is_rss=True,
        to_date="2099-01-01",
    )
    [before] = (await stored(shop, rule))["rules"]

    async def edit(expected, **arguments):
        outcome = await assistant.apply(UPDATE, rule=rule, **arguments)
        [now] = (await stored(shop, rule))["rules"]
        assert {field for field in before | now if before.get(field) != now.get(field)} == expected
        await assistant.undo(outcome)
        assert (await stored(shop, rule))["rules"] == [before]
        return outcome, now

    await edit({"discount_amount"}, percent_off=15)
    _, now = await edit(
        {"store_labels", "description", "to_date", "discount_qty"},
        **dict.fromkeys(("label", "description", "last_day", "max_discounted_quantity")),
    )
    assert now["store_labels"] == [{"store_id": 1, "store_label": "Own"}]

    outcome, now = await edit({"condition"}, conditions={"min_subtotal": 60})
    assert now["condition"]["conditions"] == [either, address("base_subtotal", ">=", "60"), several]
    assert after(outcome)["conditions"] == (
        "(the shipping postcode contains 606 or the total weight is above 2) and the subtotal is at least "
        "60.00 USD and the cart has an item where (the line's quantity is at least 2 and the SKU contains UG)"
    )
    assert sum("this stays and must hold too" in each for each in outcome["warnings"]) == 2

    outcome, now = await edit({"action_condition"}, applies_to={"sku": shop.sku})
    assert now["action_condition"]["conditions"][0] == before["action_condition"]
    assert after(outcome)["applies_to"] == (
        f"items where not (the price in the cart is below 20.00 USD) and the SKU is {shop.sku}"
    )
    outcome, _ = await edit({"condition"}, conditions={"other": None})
    assert after(outcome)["conditions"] == "the subtotal is at least 30.00 USD"


async def test_an_edit_that_would_damage_a_rule_is_refused(offers, assistant, demo):
    """Only the admin panel and extensions can make such rules."""
    rule = demo.shop.price_rules[await offers.add(is_active=True)]
    scoped = product("category_ids", "!()", "3", _attribute_scope="parent")
    rule["action_condition"] = node("Product\\Combine", scoped)

    def edit(**arguments):
        return {"rule": rule["rule_id"], **arguments}

    assert "'Parent only'" in await assistant.refusal(UPDATE, **edit(applies_to={"color": "Rust"}))
    assert "'Parent only'" in (await assistant.call(GET, **edit()))["notes"][-1]
    await assistant.apply(UPDATE, **edit(conditions={"min_quantity": 2}))
    assert rule_now(demo, rule)["action_condition"]["conditions"] == [scoped]

    installed = {"condition_type": "Magento\\Customer\\Model\\Segment", "operator": "==", "value": "7"}
    rule_now(demo, rule)["condition"] = node("Combine", installed)
    assert "an extension's condition" in await assistant.refusal(UPDATE, **edit(conditions=None))
    await assistant.apply(UPDATE, **edit(priority=3))

    installed["condition_type"] = "Acme\\Gone\\Condition"
    assert "module is not enabled" in await assistant.refusal(UPDATE, **edit(priority=4))
    assert "may drop the condition" in (await assistant.apply(UPDATE, **edit(active=False)))["warnings"][0]


def rule_now(demo, rule):
    return demo.shop.price_rules[rule["rule_id"]]


@pytest.mark.live
async def test_a_rule_changes_between_kinds_of_coupon_and_back(offers, assistant, shop):
    code, other = unique(), unique()
    rule = await offers.add(code=code, uses_per_coupon=5)

    async def codes():
        now = await stored(shop, rule)
        return now["rules"][0]["coupon_type"], [(c["code"], c["usage_limit"]) for c in now["coupons"]]

    for edits, expected, warning in (
        ({"coupon_code": other}, ("SPECIFIC_COUPON", [(other, 5)]), f"The code {code!r} stops working."),
        ({"coupon_code": None}, ("NO_COUPON", []), "Shoppers will get the discount without any code."),
        ({"generated_coupons": True}, ("SPECIFIC_COUPON", []), f"The code {code!r} stops working."),
    ):
        outcome = await assistant.apply(UPDATE, rule=rule, **edits)
        assert (await codes(), outcome["warnings"][0]) == (expected, warning)
        await assistant.undo(outcome)
        assert await codes() == ("SPECIFIC_COUPON", [(code, 5)])

    await assistant.apply("delete_coupons", codes=[code])
    await assistant.undo(await assistant.apply(UPDATE, rule=rule, coupon_code=other))
    assert await codes() == ("SPECIFIC_COUPON", [])
    await assistant.apply(UPDATE, rule=rule, coupon_code=None)
    await assistant.undo(await assistant.apply(UPDATE, rule=rule, coupon_code=other))
    assert await codes() == ("NO_COUPON", [])


@pytest.mark.live
async def test_a_rule_that_has_been_used_is_not_undone(offers, assistant):
    rule, code, outcome = await offers.create(percent_off=10, applies_to={"sku": offers.trinket})
    await offers.use(code)

    assert "Orders have used" in await assistant.refusal("undo_change", change_id=outcome["change_id"])
    assert (await assistant.call(GET, rule=rule))["times_used"] == 1
    deleted = await assistant.apply("delete_cart_price_rule", rule=rule)
    assert deleted["effects"][0].startswith("Its coupon codes (1) are deleted")
    assert (await assistant.call("search_coupons", code=code))["items"] == []


async def test_a_rule_whose_answer_was_lost_never_runs_without_its_code(assistant, demo, shop, offers):
    arguments = {"active": True, "coupon_code": "LOST", "conditions": {"min_quantity": 2}}
    preview = await assistant.preview(CREATE, name="Lost", percent_off=10, **arguments)
    demo.inject(Fault(drop=True, commit="first"), lambda each: each.method == "POST")

    outcome = await assistant.confirm(preview)

    assert outcome["status"] == "partly_applied"
    assert "has none" in (await assistant.call(GET, rule="Lost"))["notes"][0]
    assert not any(await offers.discounts(await shop.cart(), "LOST"))
    await assistant.undo(outcome)
    assert await shop.search("salesRules/search", name="Lost") == []


@pytest.mark.live
async def test_the_undo_of_a_new_rule_spares_what_was_filled_in_since(offers, assistant):
    rule, _, created = await offers.create(percent_off=10, applies_to={"sku": offers.trinket})
    edit = await assistant.apply("update_cart_price_rule", rule=rule, description="For the fair")
    assert "description" in await assistant.refusal("undo_change", change_id=created["change_id"])
    await assistant.undo(edit)
    await assistant.undo(created)
