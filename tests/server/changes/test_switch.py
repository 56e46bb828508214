"""The switch that stops all writes, on each way to the store."""

import asyncio
from datetime import timedelta

import httpx2
import pytest

from server import api
from server.access.caller import local_caller
from server.changes import approvals, switch
from server.changes.plan import Observed, Plan, Step
from server.changes.retention import forget_old_changes
from server.demo import Fault
from server.errors import OperatorError
from server.magento.routes import sales
from tests.server.changes.scene import (
    alerts,
    as_person,
    is_write,
    reaches,
    restrict,
    resume_writes,
    sent,
    shipments,
    shipping,
    stop_writes,
    take_turn,
    until,
)
from tests.support.daemon import running_daemon
from tests.support.mcp import Assistant, NoSuchTool
from tests.support.server import add_admin
from tests.support.storefront import mutation
from tests.support.tokens import add_token

pytestmark = pytest.mark.usefixtures("impatient")

STOPPED = "An admin has stopped all changes to the store (stocktaking)."


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def nagging(server, plugin, order):
    """A plug-in's tool, of one request for each comment."""

    class Nagging(api.Args):
        times: int

    async def read_back(store, sent) -> Observed:
        return Observed(happened=True)

    @plugin.tools("sales").write("Nag", right="Magento_Sales::comment", read_back=read_back)
    async def nag(store: api.StoreReader, args: Nagging) -> Plan:
        """Comment on an order."""
        request = sales.ADD_ORDER_COMMENT(order["entity_id"], body={"statusHistory": {"comment": "Hurry."}})
        return Plan(summary="Nag", entities=["x"], steps=[Step(does="comment", request=request)] * args.times)

    server.configure(expose_anonymous=True, graphql_mutations=True)


async def test_no_call_gets_through_and_each_plan_applies_once_afterwards(
    server, nagging, assistant, shop, number, db, demo
):
    held = await assistant.apply("hold_order", order=(await shop.order())["increment_id"])
    tax_class = {"taxClass": {"class_name": "Reduced", "class_type": "PRODUCT"}}
    calls = [
        ("hold_order", {"order": number}),
        ("undo_change", {"change_id": held["change_id"]}),
        ("tax.tax_class_repository.save", tax_class),
        ("execute_ability", mutation("create_compare_list", selection="{ uid }")),
        ("nag", {"times": 1}),
    ]
    script = await server.assistant(for_scripts=True)
    await stop_writes(db)
    demo.requests.clear()

    previews = [await assistant.preview(tool, **arguments) for tool, arguments in calls]
    for (tool, arguments), preview in zip(calls, previews, strict=True):
        assert f"{STOPPED} This cannot be confirmed until a person resumes writes." in preview["warnings"]
        plan_id = preview["plan_id"]
        assert STOPPED in await assistant.refusal(tool, **arguments, confirm=True, plan_id=plan_id)
        assert "storehand writes resume" in await assistant.refusal("apply_change", plan_id=plan_id)
    assert STOPPED in await script.refusal("hold_order", order=number, confirm=True, idempotency_key="k")
    assert await assistant.call("apply_change", plan_id=held["change_id"]) == held
    assert not list(filter(is_write, demo.requests))

    await resume_writes(db)
    for preview in previews * 2:
        assert (await assistant.confirm(preview))["status"] == "applied"
    assert len(list(filter(is_write, demo.requests))) == len(calls)


async def test_over_stdio(stdio, number, db, demo):
    peer = await stdio()
    await stop_writes(db)
    assert STOPPED in await peer.apply("hold_order", order=number)
    await resume_writes(db)
    assert ((await peer.apply("hold_order", order=number))["status"], sent(demo, "/hold")) == ("applied", 1)


async def test_a_confirmation_that_is_still_planning_sends_nothing(assistant, number, db, demo):
    preview = await assistant.preview("hold_order", order=number)
    demo.requests.clear()
    demo.inject(Fault(hang=True))
    confirming = asyncio.create_task(assistant.refusal("apply_change", plan_id=preview["plan_id"]))
    await until(lambda: demo.requests)
    await stop_writes(db)
    demo.release()
    assert (STOPPED in await confirming, sent(demo, "/hold")) == (True, 0)
    assert not await db.fetchval("SELECT count(*) FROM entity_locks")


@pytest.mark.parametrize(("steps", "status", "requests"), [(4, "applied", 4), (5, "partly_applied", 1)])
async def test_a_short_change_that_has_begun_ends_and_a_long_one_is_cut(
    nagging, assistant, db, demo, steps, status, requests
):
    demo.inject(Fault(hang=True), is_write)
    confirming = asyncio.create_task(assistant.confirm(await assistant.preview("nag", times=steps)))
    await until(lambda: sent(demo, "/comments"))
    await stop_writes(db)
    assert (await switch.backlog(db)).under_way == 1
    demo.release()
    outcome = await confirming
    assert (outcome["status"], sent(demo, "/comments")) == (status, requests)
    assert (STOPPED in outcome.get("reason", "")) == (requests < steps)


async def test_an_approval_waits_and_does_not_expire(server, assistant, number, db, demo):
    server.configure(approval_rules=[{"tools": ["hold_order"]}])
    change_id = (await assistant.confirm(await assistant.preview("hold_order", order=number)))["change_id"]
    await stop_writes(db)
    with pytest.raises(approvals.NotDecided, match="still waiting"):
        await as_person(server, approvals.approve, change_id)
    for _ in range(10):
        await db.execute("UPDATE changes SET expires_at = expires_at - interval '20 hours'")
        await forget_old_changes(db, timedelta(days=90))
    await resume_writes(db)
    assert ((await as_person(server, approvals.approve, change_id)).status, sent(demo, "/hold")) == (
        "applied",
        1,
    )


async def test_a_schedule_and_its_revert_wait_raise_an_alert_and_run_on_resuming(
    server, scheduled, later, state, db, demo
):
    for hours, meanwhile, afterwards in ((1.5, "new", "holded"), (2, "holded", "new")):
        await stop_writes(db)
        await later(hours)
        assert (await state(), (await switch.backlog(db)).overdue) == (meanwhile, 1)
        assert [STOPPED in each for each in await alerts(server)] == [True]
        await resume_writes(db)
        await later(0)
        assert (await state(), await alerts(server)) == (afterwards, [])
    assert (sent(demo, "/hold"), sent(demo, "/unhold")) == (1, 1)


async def test_a_schedule_whose_whole_time_passed_is_never_applied(assistant, scheduled, later, db, demo):
    await stop_writes(db)
    await later(2)
    await later(2)
    await resume_writes(db)
    await later(1)
    change = await assistant.call("get_change", change_id=scheduled)
    assert (change["status"], sent(demo, "/hold"), bool(change["alert"])) == ("cancelled", 0, True)


async def test_a_running_job_pauses_before_its_next_row(server, assistant, job, orders, db, demo):
    demo.inject(Fault(hang=True), shipping(orders[1]))
    turn = asyncio.create_task(take_turn(server))
    await until(lambda: sent(demo, "/ship") == 2)
    await stop_writes(db)
    demo.release()
    await turn
    await take_turn(server)
    paused = await assistant.call("get_change", change_id=job)
    assert (paused["progress"], paused["reason"]) == ({"applied": 2, "queued": 3}, f"Paused. {STOPPED}")

    await resume_writes(db)
    await take_turn(server)
    assert (await assistant.call("get_change", change_id=job))["status"] == "applied"
    assert (shipments(demo, orders), sent(demo, "/ship")) == ([1] * 5, 5)


async def test_a_queued_job_waits_and_can_be_cancelled(server, assistant, job, db, demo):
    await stop_writes(db)
    await take_turn(server)
    assert (await switch.backlog(db)).jobs == 1
    assert (await assistant.call("cancel_change", change_id=job))["status"] == "cancelled"
    await resume_writes(db)
    await take_turn(server)
    assert sent(demo, "/ship") == 0


async def test_it_needs_its_right_and_the_first_reason_stands(db):
    await add_admin(db, "clerk", [])
    clerk, operator = await local_caller(db, "clerk", ()), await local_caller(db, None, ())
    for throw in (switch.stop, switch.resume):
        with pytest.raises(OperatorError, match="lacks Storehand_Companion::stop"):
            await throw(db, clerk)
    assert await switch.stop(db, operator, " a\0\x1b\n b " + "c" * 300)
    assert not await switch.stop(db, operator, "again")
    assert (await switch.current(db)).reason == "a b " + "c" * 196
    assert [await switch.resume(db, operator) for _ in range(2)] == [True, False]
    logged = await db.fetch("SELECT event FROM audit_log ORDER BY id")
    assert [event for (event,) in logged] == ["writes_stopped", "writes_resumed"]


@pytest.mark.long
async def test_two_daemons_share_both_switch_and_catalogue(
    store, database_url, db, orders, parcels, shop, demo
):
    token, number = await add_token(db, await add_admin(db, "ada")), (await shop.order())["increment_id"]
    settings = {"allow_writes": True, "spare_workers": 1, "mirror": False, "graphql": False}
    with (
        running_daemon(database_url, store, **settings) as one,
        running_daemon(database_url, store, **settings) as other,
    ):
        async with httpx2.AsyncClient(timeout=90, trust_env=False, headers={"Connection": "close"}) as http:
            assistants = [Assistant(http, each.mcp_url, token) for each in (one, other)]
            demo.inject(Fault(hang=True), shipping(orders[1]))
            preview = await assistants[0].preview("bulk_ship_orders", **parcels)
            confirming = asyncio.create_task(assistants[0].confirm(preview))
            await until(lambda: sent(demo, "/ship") == 2)
            await stop_writes(db)
            demo.release()
            await confirming
            for assistant in assistants:
                hold = await assistant.preview("hold_order", order=number)
                assert STOPPED in await assistant.refusal("apply_change", plan_id=hold["plan_id"])
            assert (sent(demo, "/ship"), sent(demo, "/hold")) == (2, 0)

            await resume_writes(db)
            await reaches(assistants[1], preview["plan_id"], "applied")
            assert (await assistants[0].confirm(hold))["status"] == "applied"
            assert (shipments(demo, orders), sent(demo, "/ship")) == ([1] * 5, 5)

            await restrict(db, "denied", "hold_order")
            for assistant in assistants:
                with pytest.raises(NoSuchTool):
                    await assistant.call("hold_order", order=number)
