import pytest

from server.demo import Fault


@pytest.fixture
def demo_options():
    return {"orders": 0}


async def test_an_open_invoice_is_captured_once(assistant, till, shop):
    order, invoice = await till.open_invoice()
    number = invoice["increment_id"]
    assert "not paid yet" in await assistant.refusal("create_credit_memo", order=order["increment_id"])
    await assistant.apply("capture_invoice", invoice=number)
    assert (await assistant.call("capture_invoice", invoice=number))["status"] == "unchanged"
    assert "Refund it with create_credit_memo" in await assistant.refusal("void_invoice", invoice=number)
    assert till.gateway() == [("capture", f"{order['grand_total']:.2f}")]
    assert (await shop.again(order))["total_paid"] == order["grand_total"]


async def test_a_void_is_noted_since_magento_keeps_no_trace(assistant, till):
    order, invoice = await till.open_invoice()
    number = invoice["increment_id"]
    outcome = await assistant.apply("void_invoice", invoice=number)
    assert f"{order['grand_total']:.2f} USD can no longer be captured" in outcome["effects"][0]
    shown = await assistant.call("get_invoice", invoice=number)
    assert shown["state"] == "open"
    assert shown["comments"][0]["text"].startswith("The authorisation was voided")
    assert (await assistant.call("void_invoice", invoice=number))["status"] == "unchanged"
    assert "was voided" in await assistant.refusal("capture_invoice", invoice=number)
    assert [action for action, _ in till.gateway()] == ["void"]


async def test_a_void_stands_when_its_note_fails(assistant, till, demo):
    _, invoice = await till.open_invoice()
    preview = await assistant.preview("void_invoice", invoice=invoice["increment_id"])
    demo.inject(Fault(drop=True), lambda request: request.path.endswith("/comments"))
    assert [each["status"] for each in (await assistant.confirm(preview))["steps"]] == ["applied", "unknown"]


@pytest.mark.parametrize("tool", ["capture_invoice", "void_invoice"])
async def test_a_failure_at_the_gateway_is_never_repeated(tool, assistant, till, demo):
    _, invoice = await till.open_invoice()
    preview = await assistant.preview(tool, invoice=invoice["increment_id"])
    demo.trouble_gateway("fail_save")
    for _ in range(2):
        assert (await assistant.confirm(preview))["status"] == "outcome_unknown"
    assert len(till.gateway()) == 1


@pytest.mark.parametrize("tool", ["capture_invoice", "void_invoice"])
async def test_it_takes_a_gateway_and_an_order_that_is_not_held(tool, assistant, till, shop, demo):
    order, invoice = await till.open_invoice()
    await shop.send("POST", "orders/{}/hold", order["entity_id"])
    assert "is on hold" in await assistant.refusal(tool, invoice=invoice["increment_id"])
    await shop.send("POST", "orders/{}/unhold", order["entity_id"])
    demo.shop.orders[order["entity_id"]]["payment"]["method"] = "checkmo"
    assert "no payment at a gateway" in await assistant.refusal(tool, invoice=invoice["increment_id"])


@pytest.mark.live
async def test_an_offline_invoice_is_paid_from_the_start(assistant, till):
    [invoice] = await till.documents(await till.order(then=["invoice"]), "invoices")
    outcome = await assistant.call("capture_invoice", invoice=invoice["increment_id"])
    assert outcome["status"] == "unchanged"
    assert outcome["summary"].endswith("is already paid, though not through a gateway")
    assert "is paid" in await assistant.refusal("void_invoice", invoice=invoice["increment_id"])
