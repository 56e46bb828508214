"""Each kind of condition and discount, tried on a cart."""

from datetime import datetime, timedelta
from decimal import Decimal

import pytest

from server.tools.products.values import custom_values, labelled
from tests.support.offers import DUBLIN

pytestmark = pytest.mark.live

UPDATE = "update_cart_price_rule"
BAG, TRINKET, TOP = "bag", "trinket", "top"
ALL, NONE = {BAG, TRINKET, TOP}, set()


class Trial:
    """One rule, and a cart with two bags, a trinket and a configurable top."""

    def __init__(self, offers):
        self.offers, self._keys = offers, {"conditions": {}, "applies_to": {}}

    async def begin(self, model):
        offers, shop = self.offers, self.offers.shop
        self.rule, self.code, _ = await offers.create(percent_off=10)
        self.cart = await shop.cart((offers.bag, 2), (offers.trinket, 1), await offers.first_variant())
        await offers.ship(self.cart)
        totals = await offers.totals(self.cart, self.code)
        self.subtotal = Decimal(str(totals["subtotal"]))
        self.prices = [Decimal(str(each["price"])) for each in totals["items"]]
        self.variant = (await shop.get("carts/{}/items", self.cart))[2]["sku"]
        bag, variant = [
            custom_values(await shop.get("products/{}", sku)) for sku in (offers.bag, self.variant)
        ]
        self.color = labelled(model, "color", variant["color"])
        self.other_colors = [c for c in model.attributes["color"].options.values() if c != self.color][-2:]
        self.bags = "Gear/Packs" if shop.store.demo else "Gear/Bags"
        self.bag_set = model.attribute_sets[(await shop.get("products/{}", offers.bag))["attribute_set_id"]]
        self.material = "Nylon"
        assert self.material in labelled(model, "material", bag["material"])
        return self

    async def discounted(self, **forms):
        """The lines that get a discount under these conditions, in place of those before."""
        edits = {name: dict.fromkeys(old) | forms.get(name, {}) for name, old in self._keys.items()}
        self._keys = {name: forms.get(name, {}) for name in self._keys}
        return {line for line, off in zip((BAG, TRINKET, TOP), await self.off(**edits), strict=True) if off}

    async def off(self, **edits):
        await self.offers.assistant.apply(UPDATE, rule=self.rule, **edits)
        return await self.offers.discounts(self.cart, self.code)


@pytest.fixture
async def trial(offers, server):
    return await Trial(offers).begin(server.runtime.model)


async def test_conditions_on_the_cart(trial, offers):
    cent = Decimal("0.01")
    for conditions, lines in (
        ({"min_subtotal": str(trial.subtotal), "max_subtotal": str(trial.subtotal)}, ALL),
        ({"min_subtotal": str(trial.subtotal + cent)}, NONE),
        ({"max_subtotal": str(trial.subtotal - cent)}, NONE),
        ({"min_quantity": 4, "max_quantity": 4}, ALL),
        ({"min_quantity": 5}, NONE),
        ({"max_quantity": 3}, NONE),
        ({"country": ["Germany", "US"]}, ALL),
        ({"not_country": ["Germany", "US"]}, NONE),
        ({"not_country": "Germany"}, ALL),
        ({"country": ["DE", "Ireland"]}, NONE),
    ):
        assert await trial.discounted(conditions=conditions) == lines, conditions

    await offers.ship(trial.cart, DUBLIN)
    assert all(await offers.discounts(trial.cart, trial.code))


async def test_conditions_on_what_the_cart_holds(trial, offers, shop):
    two_bags = 2 * trial.prices[0]
    for conditions, lines in (
        ({"sku": [shop.sku, offers.trinket]}, ALL),
        ({"sku": shop.sku}, NONE),
        ({"not_sku": shop.sku}, ALL),
        ({"not_sku": offers.top}, NONE),
        ({"not_sku": trial.variant}, NONE),
        ({"category": trial.bags, "material": trial.material}, ALL),
        ({"category": trial.bags, "sku": offers.trinket}, NONE),
        ({"not_color": trial.color}, NONE),
        ({"category": trial.bags, "min_matching_quantity": 2}, ALL),
        ({"category": trial.bags, "min_matching_quantity": 3}, NONE),
        ({"category": trial.bags, "min_matching_subtotal": str(two_bags)}, ALL),
        ({"category": trial.bags, "min_matching_subtotal": str(two_bags + 1)}, NONE),
    ):
        assert await trial.discounted(conditions=conditions) == lines, conditions


async def test_which_items_get_the_discount(trial, offers, shop):
    tops = "Clothing/Tops" if shop.store.demo else "Men"
    for applies_to, lines in (
        ({"sku": [offers.bag.lower(), offers.top]}, {BAG, TOP}),
        ({"sku": trial.variant}, {TOP}),
        ({"not_sku": offers.top}, {BAG, TRINKET}),
        ({"not_sku": [trial.variant, offers.bag]}, {TRINKET}),
        ({"category": trial.bags}, {BAG}),
        ({"category": tops}, {TOP}),  # two levels above the product, on Luma
        ({"not_category": trial.bags}, {TRINKET, TOP}),
        ({"color": [*trial.other_colors, trial.color]}, {TOP}),
        ({"color": trial.other_colors}, NONE),
        ({"attribute_set": trial.bag_set, "not_sku": [offers.top, offers.trinket]}, {BAG}),
        ({"not_attribute_set": trial.bag_set, "sku": offers.bag}, NONE),
        ({"not_color": [*trial.other_colors, trial.color]}, {BAG, TRINKET}),
        ({"material": ["Cotton", trial.material], "not_sku": [offers.top, offers.trinket]}, {BAG}),
        ({"not_material": trial.material, "sku": [offers.bag, offers.top]}, {TOP}),
    ):
        assert await trial.discounted(applies_to=applies_to) == lines, applies_to


async def test_each_kind_of_discount(trial, offers):
    bag = trial.prices[0]
    assert await trial.off(percent_off="12.5", applies_to={"sku": offers.bag}) == [bag / 4, 0, 0]
    assert await trial.off(amount_off_each=3) == [6, 0, 0]
    assert await trial.off(max_discounted_quantity=1) == [3, 0, 0]
    assert await trial.off(buy=1, get_free=1, max_discounted_quantity=None) == [bag, 0, 0]
    assert await trial.off(percent_off=50) == [bag, 0, 0]
    assert sum(await trial.off(amount_off_cart="7.77", applies_to=None)) == Decimal("7.77")


async def test_days_are_the_stores_own_and_both_ends_count(trial, server, assistant):
    today = datetime.now(server.runtime.model.zone()).date()
    yesterday, today, tomorrow = (str(today + timedelta(days)) for days in (-1, 0, 1))
    for edits, status in (
        ({"first_day": today, "last_day": today}, "live"),
        ({"first_day": tomorrow, "last_day": None}, "scheduled"),
        ({"first_day": None, "last_day": yesterday}, "ended"),
        ({"last_day": None, "active": False}, "inactive"),
        ({"active": True}, "live"),
    ):
        assert any(await trial.off(**edits)) == (status == "live"), edits
        for asked in ("live", "scheduled", "ended", "inactive"):
            found = await assistant.call("search_cart_price_rules", coupon_code=trial.code, status=asked)
            assert [each["status"] for each in found["items"]] == [status] * (asked == status)
    assert not any(await trial.off(customer_groups=["Wholesale"]))


async def test_shipping_is_discounted_or_free(offers, shop, assistant):
    if shop.store.demo:
        pytest.skip("The demo store's rules leave shipping alone.")
    rule, code, _ = await offers.create(percent_off=50, discount_shipping=True)
    cart = await shop.cart((offers.trinket, 1), (shop.sku, 1))
    await offers.ship(cart)
    assert (await offers.totals(cart, code))["shipping_discount_amount"] == 5

    async def flat_rate(**edits):
        outcome = await assistant.apply(UPDATE, rule=rule, percent_off=0, **edits)
        await offers.ship(cart)
        return (await offers.totals(cart, code))["shipping_amount"], outcome.get("warnings", [""])[0]

    assert (await flat_rate(free_shipping="matching_items"))[0] == 0
    assert (await flat_rate(applies_to={"sku": shop.sku}))[0] == 5
    amount, warning = await flat_rate(free_shipping="whole_shipment")
    assert (amount, warning.partition(" ignores")[0]) == (10, "Magento's Flat Rate method")
