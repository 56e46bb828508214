from decimal import Decimal

import pytest

from tests.support.till import changed

live = pytest.mark.live
BERLIN = {"country_id": "DE", "region_id": 82, "city": "Berlin", "postcode": "10115"}


@pytest.fixture
def demo_options():
    return {"orders": 0}


@live
async def test_partial_invoices_are_estimated_to_the_cent(assistant, till, shop):
    order = await till.order((till.spork, 3), (till.course, 3), await till.jacket(2), coupon=True)
    number, variant = order["increment_id"], order["items"][2]["sku"]
    assert order["tax_amount"] > 0 > order["discount_amount"]
    parts = (
        [{"sku": till.spork, "qty": 1}],
        [{"sku": till.spork, "qty": 1}],
        [{"sku": till.course, "qty": 1}, {"sku": variant, "qty": 1}],
    )
    made = [await assistant.apply("create_invoice", order=number, items=items) for items in parts]
    made.append(await assistant.apply("create_invoice", order=number))

    invoices = await till.documents(order, "invoices")
    assert [each["result"]["invoice"] for each in made] == [each["increment_id"] for each in invoices]
    totals = [Decimal(changed(each)["total"]) for each in made]
    assert totals == [Decimal(str(each["grand_total"])) for each in invoices]
    assert ["shipping" in changed(each) for each in made] == [True, False, False, False]
    assert (
        f"{Decimal(str(order['grand_total'])) - totals[0]} USD remains to be invoiced." in made[0]["effects"]
    )
    after = await shop.again(order)
    assert after["total_paid"] == order["grand_total"]
    assert [line["qty_invoiced"] for line in after["items"]] == [3, 3, 2, 2]
    assert (await assistant.call("create_invoice", order=number))["status"] == "unchanged"


@live
async def test_a_bundle_is_invoiced_one_at_a_time(assistant, till, shop):
    kit = await till.kit(2)
    order = await till.order(kit, coupon=True)
    for count in (1, 2):
        await assistant.apply(
            "create_invoice", order=order["increment_id"], items=[{"sku": kit[0], "qty": 1}]
        )
        lines = (await shop.again(order))["items"]
        assert [line["qty_invoiced"] for line in lines] == [line["qty_ordered"] * count / 2 for line in lines]


@live
async def test_a_virtual_order_is_complete_once_invoiced(assistant, till):
    order = await till.order((till.course, 2))
    outcome = await assistant.apply("create_invoice", order=order["increment_id"], capture=True)
    assert outcome["result"]["order_status"] == "complete"
    assert outcome["effects"] == [
        f"No money moves: {order['grand_total']:.2f} USD is only marked as paid (checkmo).",
        "The customer is not e-mailed.",
    ]


@live
async def test_the_comment_stays_with_the_staff(assistant, till, demo):
    order = await till.order()
    outcome = await assistant.apply(
        "create_invoice", order=order["increment_id"], comment="Cheque 12", notify=True
    )
    [invoice] = await till.documents(order, "invoices")
    [comment] = invoice["comments"]
    assert comment["comment"] == f"Cheque 12 [Storehand {outcome['change_id']}]"
    assert not comment["is_visible_on_front"]
    assert not comment["is_customer_notified"]
    assert (invoice["email_sent"], outcome["warnings"]) == (1, [])
    assert not demo or demo.outbox[-1]["comment"] is None


@live
async def test_a_held_or_cancelled_order_is_refused(assistant, till, shop):
    order = await till.order()
    for actions, said in ((["hold"], "Release it with unhold_order"), (["unhold", "cancel"], "is cancelled")):
        for action in actions:
            await shop.send("POST", f"orders/{{}}/{action}", order["entity_id"])
        assert said in await assistant.refusal("create_invoice", order=order["increment_id"])


async def test_only_a_capture_reaches_the_gateway_and_needs_approval(assistant, till, server):
    order = await till.order(method="demo_card")
    arguments = {"order": order["increment_id"], "items": [{"sku": till.mug}]}
    server.configure(default_approvals=["capture"])
    marking = await assistant.preview("create_invoice", **arguments)
    capturing = await assistant.preview("create_invoice", **arguments, capture=True)
    assert "use capture: true" in marking["warnings"][0]
    assert (marking.get("needs_approval"), capturing["needs_approval"]) == (None, ["a capture of payment"])

    server.configure(default_approvals=[])
    total = changed(await assistant.apply("create_invoice", **arguments, capture=True))["total"]
    await assistant.apply("create_invoice", order=order["increment_id"])
    assert capturing["effects"][0] == f"Takes {total} USD from the customer through the gateway."
    assert till.gateway() == [("capture", total)]


async def test_capturing_with_an_invoice_needs_the_right_to_capture(server, till):
    clerk = await server.assistant(resources=["Magento_Sales::invoice"])
    number = (await till.order(method="demo_card"))["increment_id"]
    assert "Magento_Sales::capture" in await clerk.refusal("create_invoice", order=number, capture=True)
    await clerk.apply("create_invoice", order=number)
    assert till.gateway() == []


async def test_a_failed_capture_is_not_taken_for_nothing(assistant, till, demo):
    order = await till.order(method="demo_card")
    preview = await assistant.preview("create_invoice", order=order["increment_id"], capture=True)
    demo.trouble_gateway("fail_save")
    assert (await assistant.confirm(preview))["status"] == "outcome_unknown"
    assert (len(till.gateway()), await till.documents(order, "invoices")) == (1, [])


async def test_an_order_in_another_currency_shows_both_totals(assistant, till):
    order = await till.order(view="de", address=BERLIN, coupon=True)
    for items in ([{"sku": till.spork, "qty": 1}], None):
        outcome = await assistant.apply("create_invoice", order=order["increment_id"], items=items)
        invoice, amounts = (await till.documents(order, "invoices"))[-1], changed(outcome)
        assert float(amounts["total"]) == invoice["base_grand_total"]
        assert float(amounts["total in EUR"]) == invoice["grand_total"] < invoice["base_grand_total"]


async def test_what_the_estimate_cannot_know_is_said(assistant, till, demo):
    order = await till.order()
    stored = demo.shop.orders[order["entity_id"]]
    stored.update(grand_total=stored["grand_total"] + stored["shipping_amount"], status="awaiting_proof")
    status, charges = (await assistant.preview("create_invoice", order=order["increment_id"]))["warnings"]
    assert "replaces the order's status, awaiting_proof" in status
    assert charges.startswith("25.00 USD of the order's total is neither goods, shipping nor tax")
