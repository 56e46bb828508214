"""With the companion, Magento itself works out a preview's amounts."""

import pytest

from server.demo import Fault
from server.demo.money import Money
from server.magento.routes.companion.billing import INVOICE_REFUND_TOTALS, INVOICE_TOTALS, ORDER_REFUND_TOTALS
from tests.support.till import changed
from workers.messages import Response

pytestmark = pytest.mark.companion
live = pytest.mark.live
_COLUMNS = {
    "subtotal": "base_subtotal",
    "discount": "base_discount_amount",
    "shipping": "base_shipping_amount",
    "tax": "base_tax_amount",
    "adjustment": "base_adjustment_positive",
    "fee": "base_adjustment_negative",
    "total": "base_grand_total",
}


@pytest.fixture
def demo_options():
    return {"orders": 0}


def some(sku, qty=1):
    return {"sku": sku, "qty": qty}


async def book(assistant, till, order, tool, kind, calls):
    """Each document must be as previewed, to the last digit. Returns the amounts that any of them had."""
    outcomes = [await assistant.apply(tool, order=order["increment_id"], **each) for each in calls]
    documents = await till.documents(order, kind)
    for outcome, document in zip(outcomes, documents, strict=True):
        assert not any(each.get("estimate") for each in outcome["changes"])
        previewed = {name: abs(float(changed(outcome).get(name, 0))) for name in _COLUMNS}
        assert previewed == {name: abs(document.get(column) or 0) for name, column in _COLUMNS.items()}
    numbers = [int(each["increment_id"]) for each in documents]
    assert numbers == list(range(numbers[0], numbers[0] + len(calls)))  # no dry run took one
    return {name for outcome in outcomes for name in changed(outcome)} & _COLUMNS.keys()


@live
async def test_every_document_is_booked_as_previewed(assistant, till, shop):
    kit = await till.kit(2)
    order = await till.order((till.course, 3), await till.jacket(2), kit, coupon=True)
    part = [some(till.course), some(order["items"][1]["sku"]), some(kit[0])]
    invoices = [{"items": part}, {"items": [some(till.course)]}, {}]
    assert await book(assistant, till, order, "create_invoice", "invoices", invoices) >= {"discount", "tax"}
    refunds = [
        {"items": part, "shipping": "1.11", "fee": "0.5"},
        {"adjustment": "3"},
        {"items": [some(till.course)], "adjustment": "1", "fee": "2"},
        {},
    ]
    assert await book(assistant, till, order, "create_credit_memo", "creditmemos", refunds) == _COLUMNS.keys()
    assert (await shop.again(order))["total_invoiced"] == order["grand_total"]


@live
async def test_fixed_bundles_fractions_and_discounted_shipping(real_store, assistant, till):
    kit, rope = await till.kit(2, fixed_price=True), await till.rope()
    order = await till.order(kit, (rope, 3), coupon=await till.coupon("TILL10SHIP", apply_to_shipping=True))
    part = [some(kit[0]), some(rope, 1.5)]
    assert "tax" in await book(assistant, till, order, "create_invoice", "invoices", [{"items": part}, {}])
    refunds = [{"items": part, "shipping": "3.33"}, {}]
    assert "discount" in await book(assistant, till, order, "create_credit_memo", "creditmemos", refunds)


@live
async def test_a_dry_run_gives_magentos_objections_and_saves_nothing(till, shop, store):
    order = await till.order(then=["invoice"])
    [invoice] = await till.documents(order, "invoices")
    too_much = {"arguments": {"adjustment_positive": 1000}}
    for request, total, objection in (
        (INVOICE_TOTALS(order["entity_id"], body={}), None, "can't be created without products"),
        (ORDER_REFUND_TOTALS(order["entity_id"], body={}), order["grand_total"], ""),
        (
            ORDER_REFUND_TOTALS(order["entity_id"], body=too_much),
            order["grand_total"] + 1000,
            "The most money",
        ),
        (
            INVOICE_REFUND_TOTALS(invoice["entity_id"], body={"isOnline": True}),
            order["grand_total"],
            "We can't create creditmemo for the invoice",
        ),
    ):
        answer = await store.send(request)
        assert objection in " ".join(answer["objections"])
        assert bool(answer["objections"]) == bool(objection)
        assert total is None or answer["base_grand_total"] == pytest.approx(total)
    assert await shop.again(order) == order
    assert (await till.documents(order, "invoices"), await till.documents(order, "creditmemos")) == (
        [invoice],
        [],
    )


async def test_only_the_confirmation_calls_the_gateway(assistant, till):
    order = await till.order(method="demo_card")
    for tool, online in (("create_invoice", "capture"), ("create_credit_memo", "refund_online")):
        before = till.gateway()
        preview = await assistant.preview(tool, order=order["increment_id"], **{online: True})
        assert till.gateway() == before
        assert (await assistant.confirm(preview))["changes"] == preview["changes"]
        assert [amount for _, amount in till.gateway()[len(before) :]] == [changed(preview)["total"]]


async def test_magentos_figures_and_objections_outrank_ours(assistant, till, demo):
    def answer_next(**answer):
        fault = Fault(answer=Response.json({"objections": []} | answer))
        demo.inject(fault, lambda request: request.path.endswith("-totals"))

    order = await till.order()
    answer_next(objections=["An extension says no."])
    refusal = await assistant.refusal("create_invoice", order=order["increment_id"])
    assert refusal == "Magento would refuse this invoice: An extension says no."

    await assistant.apply("create_invoice", order=order["increment_id"])
    asked = {"order": order["increment_id"], "shipping": "5"}
    answer_next(base_grand_total=5, objections=["Nor this."])
    assert (
        await assistant.refusal("create_credit_memo", **asked)
        == "Magento would refuse this refund: Nor this."
    )
    demo.shop.orders[order["entity_id"]]["shipping_tax_amount"] = Money(2, 2)
    answer_next(base_shipping_amount=4.2, base_tax_amount=0.8, base_grand_total=5)
    preview = await assistant.preview("create_credit_memo", **asked)
    assert changed(preview)["shipping"] == "4.20"
    assert "takes 5.00 USD as including tax, and refunds 4.20 USD before tax" in preview["warnings"][0]
