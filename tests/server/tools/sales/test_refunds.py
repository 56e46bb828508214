from decimal import Decimal
from functools import partial

import pytest

from server import app
from server.changes.plan import Sent
from server.demo import Fault
from server.demo.money import Money
from server.magento.reader import StoreReader
from tests.support.till import changed

live = pytest.mark.live
BERLIN = {"country_id": "DE", "region_id": 82, "city": "Berlin", "postcode": "10115"}
CLOSES = "Closes the order, so nothing more can be refunded."


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def refund(assistant):
    return lambda order, **more: assistant.apply("create_credit_memo", order=order["increment_id"], **more)


@pytest.fixture
def refusal(assistant):
    return lambda order, **more: assistant.refusal("create_credit_memo", order=order["increment_id"], **more)


def one(sku):
    return [{"sku": sku, "qty": 1}]


def is_refund(request):
    return request.path.endswith("/refund")


@live
async def test_partial_refunds_are_estimated_to_the_cent(refund, till, shop, assistant):
    goods = (till.spork, 3), (till.course, 3), await till.jacket(2)
    order = await till.order(*goods, coupon=True, then=["invoice", "ship"])
    made = [
        await refund(order, items=one(till.spork)),
        await refund(order, items=one(till.spork), shipping="1.11"),
        await refund(order, items=one(till.course) + one(order["items"][2]["sku"])),
        await refund(order, shipping="all"),
        await refund(order),
    ]
    memos = await till.documents(order, "creditmemos")
    assert [each["result"]["credit_memo"] for each in made] == [each["increment_id"] for each in memos]
    assert [float(changed(each)["total"]) for each in made] == [each["grand_total"] for each in memos]
    assert [each["shipping_amount"] for each in memos] == [0, 1.11, 0, 23.89, 0]
    assert [CLOSES in each["effects"] for each in made] == [False] * 4 + [True]
    after = await shop.again(order)
    assert (after["total_refunded"], after["state"]) == (order["grand_total"], "closed")
    assert (await assistant.call("create_credit_memo", order=order["increment_id"]))["status"] == "unchanged"


@live
async def test_goodwill_refunds_nothing_else_and_comes_off_the_rest(refund, refusal, till, shop):
    order = await till.order(then=["invoice", "ship"])
    left = Decimal(str(order["grand_total"])) - 5
    first = await refund(order, adjustment=5)
    assert changed(first) == {"adjustment": "5.00", "total": "5.00", "refunded so far": "5.00"}
    assert first["effects"][0].startswith("No money moves: 5.00 USD is only recorded")
    assert first["effects"][0].endswith(f"{left} USD remains.")
    await refund(order, adjustment="2.25")
    after = await shop.again(order)
    assert (after["total_refunded"], after["shipping_refunded"]) == (7.25, 0)
    assert [line["qty_refunded"] for line in after["items"]] == [0, 0]

    everything = [{"sku": till.spork}, {"sku": till.mug}]
    assert "keep 7.25 USD more back as `fee`" in await refusal(order, items=everything, shipping="all")
    rest = await refund(order)
    assert changed(rest)["fee"] == "-7.25"
    assert "The fee keeps back 7.25 USD that was already refunded as goodwill." in rest["effects"]
    assert (await shop.again(order))["total_refunded"] == order["grand_total"]
    assert "Magento allows no more" in await refusal(order, adjustment=1)


@live
async def test_a_fee_is_kept_back_from_the_rest(refund, till):
    order = await till.order(then=["invoice", "ship"])
    outcome = await refund(order, fee="3")
    assert Decimal(changed(outcome)["total"]) == Decimal(str(order["grand_total"])) - 3
    assert CLOSES in outcome["effects"]
    assert outcome["result"]["order_status"] == "closed"


@live
async def test_what_cannot_be_refunded_is_refused(refusal, till, shop):
    order = await till.order()
    assert "is not invoiced" in await refusal(order)
    spork = {"order_item_id": order["items"][0]["item_id"], "qty": 1}
    await shop.send("POST", "order/{}/invoice", order["entity_id"], body={"items": [spork]})
    for arguments, said in (
        ({"items": [{"sku": till.spork, "qty": 2}]}, f"only 1 of {till.spork} left to refund"),
        ({"items": one(till.mug)}, f"no {till.mug} left to refund"),
        ({"shipping": "25.01"}, "Only 25.00 USD of shipping"),
        ({"shipping": 0}, "would refund nothing"),
        ({"adjustment": "0"}, "would refund nothing"),
        ({"adjustment": "100"}, "is left to refund on order"),
        ({"adjustment": "2", "fee": "2"}, "comes to 0.00 USD"),
        ({"items": one(till.spork), "fee": "50"}, "leaves nothing to pay back"),
        ({"adjustment": "-1"}, "adjustment: input should be greater than or equal to 0"),
        ({"adjustment": "0.001"}, "no more than 2 decimal places"),
        ({"shipping": "half"}, "shipping: input should be a valid decimal"),
        ({"refund_online": True}, "cannot be refunded online"),
        ({"invoice": "1"}, "only for refund_online"),
    ):
        assert said in await refusal(order, **arguments)
    await shop.send("POST", "orders/{}/hold", order["entity_id"])
    assert "is on hold" in await refusal(order)
    assert await till.documents(order, "creditmemos") == []


@live
@pytest.mark.parametrize("kind", ["simple", "configurable", "bundle"])
async def test_shipped_goods_return_to_stock_only_on_request(kind, refund, till):
    item = {"simple": None, "configurable": till.jacket, "bundle": till.kit}[kind]
    order = await till.order(await item(2) if item else (till.mug, 2), then=["invoice", "ship"])
    sku, stocked = order["items"][0]["sku"], order["items"][-1]
    before, each = await till.stock(stocked["sku"]), stocked["qty_ordered"] / 2
    kept = await refund(order, items=one(sku))
    assert "Nothing is returned to stock." in kept["effects"]
    assert (await till.stock(stocked["sku"]), kept["warnings"]) == (before, [])
    await refund(order, items=one(sku), return_to_stock=True)
    assert await till.stock(stocked["sku"]) == (before[0] + each, before[1] + each)


@live
async def test_unshipped_goods_are_written_off_with_a_warning(refund, till):
    order = await till.order(then=["invoice"])
    held, salable = await till.stock(till.mug)
    assert (await refund(order, items=one(till.mug), return_to_stock=True))["warnings"] == []
    assert await till.stock(till.mug) == (held, salable + 1)
    [warning] = (await refund(order, items=one(till.mug)))["warnings"]
    assert warning.startswith(f"Not shipped yet, and written off from stock: 1 of {till.mug}.")
    assert await till.stock(till.mug) == (held - 1, salable + 1)


@live
async def test_goodwill_spares_a_bundle_and_a_part_of_it_does_not(refund, till, shop):
    order = await till.order(await till.kit(1), coupon=True, then=["invoice"])
    assert (await refund(order, adjustment="1"))["warnings"] == []
    assert not any(line["qty_refunded"] for line in (await shop.again(order))["items"])
    [warning] = (await refund(order, items=one(till.mug), return_to_stock=True))["warnings"]
    assert "may then refuse to ship" in warning
    assert (await shop.again(order))["items"][0]["qty_refunded"] == 1


@live
async def test_fixed_prices_fractions_and_discounted_shipping(real_store, assistant, refund, till, shop):
    kit, rope = await till.kit(2, fixed_price=True), await till.rope()
    coupon = await till.coupon("TILL10SHIP", apply_to_shipping=True)
    order = await till.order(kit, (rope, 3), coupon=coupon)
    assert order["shipping_discount_amount"] > 0
    some = [*one(kit[0]), {"sku": rope, "qty": 1.5}]
    for items in (some, None):
        await assistant.apply("create_invoice", order=order["increment_id"], items=items)
    held, salable = await till.stock(till.mug)
    await refund(order, items=some, shipping="10", return_to_stock=True)
    assert await till.stock(till.mug) == (held, salable + 2)
    await refund(order)
    assert (await shop.again(order))["total_refunded"] == order["grand_total"]


@live
async def test_a_refund_since_the_preview_brings_a_new_one(assistant, refund, till):
    order = await till.order(then=["invoice"])
    preview = await assistant.preview("create_credit_memo", order=order["increment_id"], adjustment="4")
    await refund(order, adjustment="1")
    again = await assistant.confirm(preview)
    assert (again["status"], changed(again)["refunded so far"]) == ("preview", "5.00")
    assert len(await till.documents(order, "creditmemos")) == 1


async def test_a_twin_by_someone_else_is_not_taken_for_ours(assistant, till, shop, demo):
    order = await till.order(then=["invoice"])
    preview = await assistant.preview("create_credit_memo", order=order["increment_id"], adjustment="4")
    demo.inject(Fault(drop=True, commit="later"), is_refund)
    assert (await assistant.confirm(preview))["status"] == "outcome_unknown"
    twin = {
        "items": [{"order_item_id": order["items"][0]["item_id"], "qty": 0}],
        "arguments": {"shipping_amount": 0, "adjustment_positive": 4},
        "comment": {"comment": f"In place of {preview['plan_id']}", "is_visible_on_front": 0},
    }
    await shop.send("POST", "order/{}/refund", order["entity_id"], body=twin)
    sent = Sent(preview["plan_id"], {"order_id": order["entity_id"], "online": False, "notify": False}, [])
    read_back = partial(
        app.catalogue()["create_credit_memo"].read_back, StoreReader(shop.store.send, None), sent
    )
    assert (await read_back()).happened is False

    demo.commit_late()
    observed, (_, ours) = await read_back(), await till.documents(order, "creditmemos")
    assert observed.result["credit_memo"] == ours["increment_id"]
    assert (observed.values["total"], observed.values["refunded so far"]) == ("4.00", "8.00")


async def test_money_moves_only_online(refund, till):
    order = await till.order(method="demo_card", then=["invoice", "ship"])
    [invoice] = await till.documents(order, "invoices")
    assert "use refund_online: true" in (await refund(order, adjustment="1"))["warnings"][0]
    online = await refund(order, adjustment="2", refund_online=True)
    left = Decimal(str(order["grand_total"])) - 3
    against = f"against invoice {invoice['increment_id']}"
    assert online["effects"][0] == f"Refunds 2.00 USD through the gateway, {against}; {left} USD remains."
    await refund(order, refund_online=True)
    assert till.gateway()[1:] == [("refund", "2.00"), ("refund", str(left))]


async def test_an_online_refund_goes_against_the_invoice_that_holds_the_goods(
    assistant, refund, refusal, till
):
    order = await till.order(method="demo_card")
    for items in (one(till.spork), None):
        await assistant.apply("create_invoice", order=order["increment_id"], items=items, capture=True)
    first, second = await till.documents(order, "invoices")
    online = {"refund_online": True}
    assert "Name one with `invoice`" in await refusal(order, **online)
    assert "Name one with `invoice`" in await refusal(order, items=[{"sku": till.spork}], **online)
    assert "77 is not one of them" in await refusal(order, invoice="77", **online)
    assert f"Only 0 of {till.mug}" in await refusal(order, items=one(till.mug), invoice="1", **online)
    assert "Only 0.00 USD of shipping" in await refusal(order, shipping=1, invoice="2", **online)

    await refund(order, items=one(till.mug), **online)
    await refund(order, invoice=first["increment_id"], **online)
    assert "has nothing left" in await refusal(order, invoice=first["increment_id"], **online)
    await refund(order, **online)
    memos = await till.documents(order, "creditmemos")
    assert [each["invoice_id"] for each in memos] == [each["entity_id"] for each in (second, first, second)]
    assert memos[1]["grand_total"] == first["grand_total"]


@pytest.mark.parametrize("trouble", ["decline", "fail_save"])
async def test_a_failed_online_refund_is_never_repeated(trouble, assistant, till, demo):
    order = await till.order(method="demo_card", then=["invoice"])
    preview = await assistant.preview("create_credit_memo", order=order["increment_id"], refund_online=True)
    demo.trouble_gateway(trouble)
    for _ in range(2):
        assert (await assistant.confirm(preview))["status"] == "outcome_unknown"
    assert sum(map(is_refund, demo.requests)) == 1


async def test_amounts_are_in_the_base_currency_and_need_approval(assistant, refund, till, server):
    order = await till.order(view="de", address=BERLIN, coupon=True, then=["invoice", "ship"])
    outcome = await refund(order, adjustment="10")
    assert (changed(outcome)["total"], changed(outcome)["total in EUR"]) == ("10.00", "9.20")
    assert outcome["warnings"] == ["The amounts given are taken as USD, though the order was placed in EUR."]
    await refund(order, items=one(till.spork), shipping="3.33", fee="0.99")
    server.configure(default_approvals=["refund"])
    preview = await assistant.preview("create_credit_memo", order=order["increment_id"])
    assert preview["needs_approval"] == ["a refund"]


@pytest.mark.parametrize(
    ("discount", "shipping", "sent"),
    [(0, "all", None), (0, "5", "5.00"), (1, "all", "25.00"), (1, None, "0.000001")],
)
async def test_taxed_shipping_is_worded_around_magentos_traps(
    discount, shipping, sent, assistant, till, demo
):
    order = await till.order(then=["invoice"])
    demo.shop.orders[order["entity_id"]].update(
        shipping_tax_amount=Money(2, 2), shipping_discount_amount=Money(discount, discount)
    )
    arguments = {"order": order["increment_id"], "adjustment": "1", "shipping": shipping}
    preview = await assistant.preview("create_credit_memo", **arguments)
    await assistant.confirm(preview)
    [request] = filter(is_refund, demo.requests)
    assert request.json()["arguments"].get("shipping_amount") == sent
    assert any("as including tax" in each for each in preview["warnings"]) == bool(shipping and sent)
