import pytest

from server import app
from server.changes import approvals
from server.changes.plan import Change, Observed, Plan, Step, answer_to
from server.changes.settling import settle_due
from server.demo import Fault, proxy_page
from server.magento.reader import StoreReader
from server.magento.request import Route
from server.magento.routes import sales
from server.runtime import open_links
from server.tools.kit.args import Args
from server.tools.kit.tool import Toolset
from tests.server.changes.scene import OUTAGES, as_person, events, goodwill, is_write, memos, sent
from workers.messages import Response

LOSSES = {"dropped": {"drop": True}, "504": {"answer": proxy_page(504)}}
each_loss = pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)


async def keeper_looks(server, db=None):
    """With `db`, after the waiting time."""
    if db:
        await db.execute("UPDATE changes SET settle_at = now() WHERE settle_at IS NOT NULL")
    async with open_links(server.runtime) as links:
        await settle_due(links)


async def status(assistant, preview):
    return (await assistant.call("get_change", change_id=preview["plan_id"]))["status"]


@pytest.fixture
async def refund(assistant, paid_order):
    return await assistant.preview("create_credit_memo", **goodwill(paid_order))


@each_loss
async def test_a_write_that_was_committed_is_found_at_once(assistant, refund, paid_order, demo, loss):
    demo.inject(Fault(**loss, commit="first"), is_write)
    outcome = await assistant.confirm(refund)
    assert outcome["status"] == "applied"
    assert [memo["increment_id"] for memo in memos(demo, paid_order)] == [outcome["result"]["credit_memo"]]


@each_loss
async def test_a_late_commit_is_settled_as_applied(server, assistant, refund, paid_order, demo, db, loss):
    demo.inject(Fault(**loss, commit="later"), is_write)
    assert (await assistant.confirm(refund))["status"] == "outcome_unknown"

    await keeper_looks(server)
    assert (await assistant.confirm(refund))["status"] == "outcome_unknown"
    demo.commit_late()
    await keeper_looks(server, db)

    assert (await assistant.confirm(refund))["status"] == "applied"
    assert len(memos(demo, paid_order)) == sent(demo, "/refund") == 1
    assert (await events(db, refund["plan_id"]))[-2:] == ["change_outcome_unknown", "change_applied"]


async def test_a_write_that_left_no_trace_may_be_sent_again_after_the_wait(
    server, assistant, refund, paid_order, demo, db
):
    demo.inject(Fault(drop=True), is_write)
    await assistant.confirm(refund)
    await keeper_looks(server, db)

    assert await status(assistant, refund) == "not_applied"
    assert (await assistant.confirm(refund))["status"] == "applied"
    assert len(memos(demo, paid_order)) == 1


async def test_a_commit_even_after_the_wait_is_seen_before_resending(
    server, assistant, refund, paid_order, demo, db
):
    demo.inject(Fault(drop=True, commit="later"), is_write)
    await assistant.confirm(refund)
    await keeper_looks(server, db)
    demo.commit_late()

    assert (await assistant.confirm(refund))["status"] == "applied"
    assert len(memos(demo, paid_order)) == sent(demo, "/refund") == 1


async def test_an_unknown_outcome_keeps_its_entity_locked(server, assistant, refund, paid_order, demo, db):
    demo.inject(Fault(drop=True, commit="later"), is_write)
    await assistant.confirm(refund)

    retry = await assistant.preview("create_credit_memo", **goodwill(paid_order))

    assert any("outcome_unknown" in each for each in retry["warnings"])
    assert refund["plan_id"] in await assistant.refusal("apply_change", plan_id=retry["plan_id"])
    assert sent(demo, "/refund") == 1


@pytest.mark.parametrize("answer", OUTAGES.values(), ids=OUTAGES)
async def test_nothing_is_settled_until_the_store_is_back(server, assistant, refund, demo, db, answer):
    demo.inject(Fault(drop=True), is_write)
    await assistant.confirm(refund)
    demo.inject(Fault(answer=answer), times=None)
    await keeper_looks(server, db)

    assert await status(assistant, refund) == "outcome_unknown"
    assert await as_person(server, approvals.waiting) == []

    demo.clear_faults()
    await keeper_looks(server, db)
    assert await status(assistant, refund) == "not_applied"


@pytest.mark.parametrize("status_code", [400, 500])
async def test_a_record_that_cannot_be_read_back_is_left_to_a_person(
    server, assistant, demo, db, status_code
):
    preview = await assistant.preview("update_customer", customer=1, lastname="Alder")
    demo.inject(Fault(drop=True), is_write)
    await assistant.confirm(preview)
    demo.inject(Fault(answer=Response.json({"message": "No."}, status_code)))
    await keeper_looks(server, db)
    assert [each.id for each in await as_person(server, approvals.waiting)] == [preview["plan_id"]]

    await as_person(server, approvals.settle, preview["plan_id"], applied=True)
    await assistant.apply("update_customer", customer=1, lastname="Birch")
    assert "later edit" in await assistant.refusal("undo_change", change_id=preview["plan_id"])


@pytest.mark.parametrize(("happened", "settled_as"), [(True, "applied"), (False, "failed")])
async def test_an_unknown_online_refund_is_left_to_a_person(
    server, assistant, shop, demo, db, happened, settled_as
):
    order = await shop.order(method="demo_card", invoiced=True)
    refund = await assistant.preview("create_credit_memo", **goodwill(order), refund_online=True)
    demo.trouble_gateway("fail_save")
    assert (await assistant.confirm(refund))["status"] == "outcome_unknown"
    with pytest.raises(approvals.NotDecided, match="may still be at work"):
        await as_person(server, approvals.settle, refund["plan_id"], applied=happened)

    await keeper_looks(server, db)

    assert "A person must check" in (await assistant.confirm(refund))["next"]
    assert [each.id for each in await as_person(server, approvals.waiting)] == [refund["plan_id"]]
    hold = await assistant.preview("hold_order", order=order["increment_id"])
    assert "not known yet" in await assistant.refusal("apply_change", plan_id=hold["plan_id"])

    await as_person(server, approvals.settle, refund["plan_id"], applied=happened)

    assert (await assistant.confirm(refund))["status"] == settled_as
    assert (await assistant.confirm(hold))["status"] == "applied"
    assert sent(demo, "/refund") == 1


made_up = Toolset("sales")


class ThreeOrders(Args):
    ids: list[int]


async def states(store, change):
    return Observed(
        values={str(each): (await store.get(sales.ORDER(each)))["state"] for each in change.facts["ids"]}
    )


@made_up.write("Hold several", right="Magento_Sales::hold", read_back=states)
async def hold_several(store: StoreReader, args: ThreeOrders) -> Plan:
    return Plan(
        summary="Hold them",
        entities=[f"order {each}" for each in args.ids],
        changes=[Change(field=str(each), before="new", after="holded") for each in args.ids],
        steps=[Step(does=f"hold {each}", request=sales.HOLD(each), fields=[str(each)]) for each in args.ids],
        facts={"ids": args.ids},
    )


@made_up.write("Invoice and e-mail", right="Magento_Sales::hold", read_back=states)
async def invoice_and_send(store: StoreReader, args: ThreeOrders) -> Plan:
    invoice, email = Route("POST", "order/{}/invoice", None), Route("POST", "invoices/{}/emails", None)
    steps = [
        Step(does="invoice", request=invoice(args.ids[0], body={})),
        Step(does="send", request=email(answer_to(0))),
    ]
    return Plan(summary="Invoice it", entities=["it"], steps=steps, facts={"ids": []})


class TestSeveralRequests:
    @pytest.fixture(autouse=True)
    def _made_up_tools(self, server):
        server.configure(catalogue={**app.catalogue(), **{tool.name: tool for tool in made_up.tools}})

    @pytest.mark.parametrize(
        ("fault", "status", "second"),
        [
            (Fault(answer=Response.json({"message": "No."}, 400)), "partly_applied", "not_applied"),
            (Fault(drop=True, commit="first"), "partly_applied", "applied"),
            (Fault(drop=True), "outcome_unknown", "unknown"),
        ],
    )
    async def test_a_failure_midway_says_which_were_applied(
        self, assistant, shop, demo, fault, status, second
    ):
        ids = [(await shop.order())["entity_id"] for _ in range(3)]
        preview = await assistant.preview("hold_several", ids=ids)
        demo.inject(fault, lambda request: request.path.endswith(f"/{ids[1]}/hold"))

        outcome = await assistant.confirm(preview)

        assert outcome["status"] == status
        assert outcome["steps"] == [
            {"does": f"hold {each}", "status": state}
            for each, state in zip(ids, ["applied", second, "not_sent"], strict=True)
        ]
        assert await assistant.confirm(preview) == outcome
        assert sent(demo, "/hold") == 2

    async def test_a_later_request_gets_the_id_from_an_earlier_one(self, assistant, order, demo):
        await assistant.apply("invoice_and_send", ids=[order["entity_id"]])
        assert sent(demo, f"/invoices/{max(demo.shop.invoices)}/emails") == 1
