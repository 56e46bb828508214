import re

import pytest

from server.demo import Fault
from tests.support.offers import stored

GENERATE = "generate_coupons"


async def codes_of(shop, rule):
    return sorted(each["code"] for each in (await stored(shop, rule))["coupons"])


@pytest.mark.live
async def test_an_undo_deletes_just_its_own_codes_and_no_used_one(offers, assistant, shop):
    rule, _, created = await offers.create(
        percent_off=10, generated_coupons=True, uses_per_coupon=1, applies_to={"sku": offers.trinket}
    )
    shape = {"prefix": "VIP-", "suffix": "!", "format": "letters", "length": 8, "dash_every": 3}
    first = await assistant.apply(GENERATE, rule=rule, quantity=3, **shape)
    second = await assistant.apply(GENERATE, rule=rule, quantity=2, **shape)
    early, late = first["result"]["codes"], second["result"]["codes"]
    assert first["effects"][0] == "They look like VIP-XXX-XXX-XX!."
    assert all(re.fullmatch(r"VIP-[A-Z]{3}-[A-Z]{3}-[A-Z]{2}!", each) for each in early + late)
    assert "given codes since" in await assistant.refusal("undo_change", change_id=created["change_id"])

    await assistant.undo(first)
    await offers.use(late[0])

    assert f"Orders have used {late[0]}" in await assistant.refusal(
        "undo_change", change_id=second["change_id"]
    )
    assert await codes_of(shop, rule) == sorted(late)
    assert not any(await offers.discounts(await shop.cart((offers.trinket, 1)), late[0]))
    for used, code, left in ((True, late[0], 0), (False, late[1], 1)):
        [found] = (await assistant.call("search_coupons", rule=rule, used=used))["items"]
        assert (found["code"], found["uses_left"], found["generated"]) == (code, left, True)

    await assistant.apply("update_cart_price_rule", rule=rule, uses_per_coupon=3)
    assert (await assistant.call("search_coupons", code=late[0]))["items"][0]["uses_left"] == 2
    assert "No such code: nope" in await assistant.refusal("delete_coupons", codes=[*late, "nope"])
    deleted = await assistant.apply("delete_coupons", codes=[late[0].lower(), *late])
    assert (deleted["warnings"], await codes_of(shop, rule)) == ([f"Already used: {late[0]}."], [])


@pytest.mark.live
async def test_the_largest_batch_is_listed_whole_and_undone(offers, assistant, shop):
    rule, longest = await offers.add(use_auto_generation=True), {"prefix": "P" * 12, "suffix": "S" * 12}

    outcome = await assistant.apply(GENERATE, rule=rule, quantity=1000, length=16, dash_every=4, **longest)

    assert sorted(outcome["result"]["codes"]) == await codes_of(shop, rule)
    await assistant.undo(outcome)
    assert await codes_of(shop, rule) == []


async def test_codes_are_found_again_after_a_lost_answer(offers, assistant, shop, demo):
    rule = await offers.add(use_auto_generation=True)
    earlier = (await assistant.apply(GENERATE, rule=rule, quantity=2))["result"]["codes"]
    preview = await assistant.preview(GENERATE, rule=rule, quantity=3)
    demo.inject(Fault(drop=True, commit="first"), lambda each: each.method == "POST")

    outcome = await assistant.confirm(preview)

    assert sorted(earlier + outcome["result"]["codes"]) == await codes_of(shop, rule)
    await assistant.undo(outcome)
    assert await codes_of(shop, rule) == sorted(earlier)


async def test_weak_codes_are_warned_of_and_the_wrong_rule_is_refused(offers, assistant):
    rule = await offers.add(use_auto_generation=True)

    preview = await assistant.preview(GENERATE, rule=rule, quantity=100, format="digits", length=5)

    assert [each.partition(".")[0] for each in preview["warnings"]] == [
        "The rule is inactive, so the codes do not work now",
        "Each code can be used any number of times",
        "One guess in 1,000 hits a valid code",
    ]
    assert "Set `generated_coupons`" in await assistant.refusal(GENERATE, rule="Trail club", quantity=1)
    assert "1000" in await assistant.refusal(GENERATE, rule=rule, quantity=1001)
