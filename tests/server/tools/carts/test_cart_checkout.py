import pytest

from tests.support.buyers import HOME, OFFICE, account_now, add_account
from tests.support.shop import unique
from tests.support.till import changed


@pytest.mark.live
async def test_a_guests_delivery(filled, postal, shop, demo):
    if demo:
        demo.shop.carriers["freeshipping"]["minimum_subtotal"] = 0
    email, before = f"{unique()}@example.com", await shop.get("carts/{}", filled.id)
    rates = await filled.call("estimate_cart_shipping", country="United States", region="IL")
    flat = next(each for each in rates["items"] if each["shipping_method"] == "flatrate_flatrate")
    assert (flat["title"], flat["price"], rates["currency"]) == ("Flat Rate - Fixed", "10.00", "USD")
    assert "`country`" in await filled.refusal("estimate_cart_shipping")
    assert "needs `email`" in await filled.refusal("set_cart_delivery", shipping_address=postal)
    assert "Give `shipping_address`" in await filled.refusal("set_cart_delivery", email=email)
    given = {"shipping_address": postal | {"company": "Sample Works"}, "email": email}
    assert "Give one shipping_method" in await filled.refusal("set_cart_delivery", **given)
    assert "Did you mean 'flatrate_flatrate'" in await filled.refusal(
        "set_cart_delivery", **given, shipping_method="flatrate_flat"
    )
    assert await shop.get("carts/{}", filled.id) == before

    first = await filled.apply("set_cart_delivery", **given, shipping_method="Flat Rate")
    assert changed(first)["shipping"] == "10.00 USD"
    assert (await filled.call("set_cart_delivery", **given))["status"] == "unchanged"
    assert flat in (await filled.call("estimate_cart_shipping"))["items"]

    # Magento merges an address into the one before, so the company and the region must be cleared.
    abroad = postal | {"country": "GB", "region": "", "city": "Leeds", "postcode": "LS1 1AA"}
    await filled.apply("set_cart_delivery", shipping_address=abroad)
    cart = await filled.call("get_cart")
    assert cart["shipping_address"].keys().isdisjoint({"company", "region"})
    assert (cart["billing_address"]["company"], cart["customer_email"]) == ("Sample Works", email)


@pytest.mark.live
async def test_a_customers_order_uses_saved_addresses_and_adds_none(assistant, basket_of, shop, postal):
    account = await add_account(shop, HOME, OFFICE)
    made = await assistant.apply("create_cart", customer=account["email"])
    basket = basket_of(made["result"]["cart_id"])
    await basket.add(shop.sku)
    again = await assistant.call("create_cart", customer=account["id"])
    assert (again["status"], f"cart {basket.id} open" in again["summary"]) == ("unchanged", True)
    assert "1 line(s)" in again["warnings"][0]
    assert "no saved address" in await basket.refusal("set_cart_delivery", shipping_address_id=999_999)
    assert "Leave `email` out" in await basket.refusal("set_cart_delivery", email="other@example.com")

    office = account["addresses"][1]["id"]
    await basket.apply("set_cart_delivery", shipping_address_id=office, shipping_method="flatrate")
    cart = await basket.call("get_cart")
    assert cart["shipping_address"]["street"] == OFFICE["street"]
    assert cart["billing_address"]["street"] == HOME["street"]
    await basket.apply("set_cart_delivery", shipping_address=postal | {"street": ["9 Example Road"]})
    await basket.apply("set_cart_payment_method", method="Check / Money order")
    placed = await basket.apply("place_order")

    assert changed(placed)["shipping street"] == ["9 Example Road"]
    [order] = await shop.search("orders", quote_id=basket.id)
    assert (order["customer_id"], order["customer_email"]) == (account["id"], account["email"])
    assert await account_now(shop, account) == account


@pytest.mark.live
async def test_a_virtual_cart_takes_a_billing_address_alone(basket, till, postal):
    await till.order()  # a real store gets its goods
    await basket.add(till.course)
    email = f"{unique()}@example.com"
    assert "nothing is shipped" in await basket.refusal("estimate_cart_shipping", country="US")
    assert "nothing is shipped" in await basket.refusal("set_cart_delivery", shipping_address=postal)

    taxed = postal | {"region": "MI", "city": "Detroit", "postcode": "48226"}
    await basket.apply("set_cart_delivery", billing_address=taxed, email=email)
    await basket.apply("set_cart_payment_method", method="checkmo")
    placed = await basket.apply("place_order")

    assert (changed(placed)["email"], changed(placed)["shipping"]) == (email, "0.00 USD")


@pytest.mark.live
async def test_only_offline_payment(filled, postal, demo):
    assert "set_cart_delivery first" in await filled.refusal("set_cart_payment_method", method="checkmo")
    await filled.make_ready(postal)

    methods = {each["code"]: each for each in (await filled.call("list_cart_payment_methods"))["items"]}

    assert (methods["checkmo"]["selected"], methods["checkmo"]["usable"]) == (True, True)
    assert (await filled.call("set_cart_payment_method", method="checkmo"))["status"] == "unchanged"
    assert "An admin can" in await filled.refusal("set_cart_payment_method", method="cashondelivery")
    assert "Did you mean 'checkmo'" in await filled.refusal("set_cart_payment_method", method="check")
    if demo:
        assert methods["demo_card"]["usable"] is False
        assert "only the buyer" in await filled.refusal("set_cart_payment_method", method="demo_card")


async def test_a_purchase_order_needs_its_number(filled, postal, demo):
    demo.shop.payment_methods["purchaseorder"] = {"code": "purchaseorder", "title": "Purchase Order"}
    await filled.make_ready(postal)
    assert "needs a po_number" in await filled.refusal("set_cart_payment_method", method="purchaseorder")

    await filled.apply("set_cart_payment_method", method="purchaseorder", po_number="PO-7")
    await filled.apply("place_order")

    assert [*demo.shop.orders.values()][-1]["payment"]["po_number"] == "PO-7"


@pytest.mark.live
async def test_a_total_of_zero_is_paid_by_free(basket, till, shop, postal):
    await till.order()
    code = await own_coupon(shop, discount_amount=100)
    await basket.add(till.course)
    await basket.apply("set_cart_delivery", billing_address=postal, email=f"{unique()}@example.com")
    await basket.apply("set_cart_payment_method", method="checkmo")
    await basket.apply("set_cart_coupon", code=code)
    assert "The total is zero. Usable here: free" in await basket.refusal("place_order")

    await basket.apply("set_cart_payment_method", method="free")

    assert (await basket.apply("place_order"))["result"]["grand_total"] == "0.00"


async def own_coupon(shop, coupon=None, **rule):
    code = unique("C").upper()
    usual = {"name": code, "website_ids": [1], "customer_group_ids": [0], "is_active": True}
    usual |= {"simple_action": "by_percent", "discount_amount": 5, "coupon_type": "SPECIFIC_COUPON"}
    rule_id = (await shop.send("POST", "salesRules", body={"rule": usual | rule}))["rule_id"]
    body = {"coupon": {"rule_id": rule_id, "code": code, "is_primary": True} | (coupon or {})}
    await shop.send("POST", "coupons", body=body)
    return code


@pytest.mark.live
async def test_coupons(assistant, basket, till, shop):
    conditions = "Magento\\SalesRule\\Model\\Rule\\Condition\\Product"
    by_sku = {"condition_type": conditions, "attribute_name": "sku", "operator": "==", "value": shop.sku}
    items = {"condition_type": f"{conditions}\\Combine", "aggregator_type": "all", "value": "1"}
    code, picky = (
        await till.coupon(),
        await own_coupon(shop, action_condition=items | {"conditions": [by_sku]}),
    )
    assert "is empty" in await basket.refusal("set_cart_coupon", code=code)
    await basket.add(shop.other_sku)
    assert "has no coupon 'NOPE'" in await basket.refusal("set_cart_coupon", code="NOPE")

    await basket.apply("set_cart_coupon", code=code.lower())
    await assistant.undo(await basket.apply("set_cart_coupon", code=""))
    cart = await basket.call("get_cart")
    assert cart["coupon"] == code
    assert float(cart["totals"]["discount"]) == pytest.approx(float(cart["totals"]["subtotal"]) / 10)

    refused = await assistant.confirm(await basket.call("set_cart_coupon", code=picky))
    assert refused["status"] == "failed"
    assert f"lost its earlier coupon, {code}" in refused["warnings"][-1]

    await basket.add(shop.sku)
    await basket.apply("set_cart_coupon", code=picky)
    removed = await basket.apply("remove_cart_item", sku=shop.sku)
    assert f"coupon {picky} no longer applies" in removed["warnings"][-1]


@pytest.mark.live
async def test_a_coupon_that_cannot_apply_is_refused_beforehand(real_store, filled, shop):
    for why, rule in {
        "switched off": {"is_active": False},
        "ended on 2020-02-01": {"from_date": "2020-01-01", "to_date": "2020-02-01"},
        "not valid before 2037-01-01": {"from_date": "2037-01-01"},
        "not for the customer group NOT LOGGED IN": {"customer_group_ids": [2]},
        "used as often": {"coupon": {"usage_limit": 1, "times_used": 1}, "uses_per_coupon": 1},
    }.items():
        assert why in await filled.refusal("set_cart_coupon", code=await own_coupon(shop, **rule))
