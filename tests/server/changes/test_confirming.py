import asyncio

import pytest

from server.demo import Fault
from tests.server.changes.scene import events, goodwill, is_write, memos, sent, until
from tests.support.mcp import ToolFailed
from workers.messages import Response


async def test_a_change_is_audited_from_preview_to_outcome(assistant, number, db):
    outcome = await assistant.apply("hold_order", order=number)

    assert outcome["changes"][0] == {"field": "state", "before": "new", "after": "holded"}
    assert await events(db, outcome["change_id"]) == ["change_previewed", "change_applying", "change_applied"]
    entry = await db.fetchrow("SELECT * FROM audit_log WHERE event = 'change_applied'")
    assert (entry["admin_id"], entry["client"], entry["address"]) == (
        assistant.admin_id,
        "a test",
        "127.0.0.1",
    )
    assert entry["detail"]["entities"] == [f"order {number}"]


async def test_what_is_already_so_is_unchanged_and_has_no_plan(assistant, number):
    outcome = await assistant.call("unhold_order", order=number)
    assert outcome["status"] == "unchanged"
    assert "plan_id" not in outcome


async def test_a_plan_is_bound_to_its_connection_tool_and_arguments(server, assistant, shop, number, demo):
    plan = {"confirm": True, "plan_id": (await assistant.preview("hold_order", order=number))["plan_id"]}
    other_number = (await shop.order())["increment_id"]
    same_admin = await server.assistant(admin_id=assistant.admin_id)

    assert "no plan" in await same_admin.refusal("hold_order", order=number, **plan)
    assert "no plan" in await same_admin.refusal("apply_change", plan_id=plan["plan_id"])
    assert "other arguments" in await assistant.refusal("hold_order", order=other_number, **plan)
    assert "another tool" in await assistant.refusal("unhold_order", order=number, **plan)
    assert sent(demo, "hold") == 0


@pytest.mark.parametrize("confirm", ["true", 1, "yes"])
async def test_only_true_confirms(assistant, number, confirm):
    plan_id = (await assistant.preview("hold_order", order=number))["plan_id"]
    assert "confirm" in await assistant.refusal("hold_order", order=number, confirm=confirm, plan_id=plan_id)


async def test_a_plan_expires_but_its_answer_does_not(assistant, shop, number, db, demo):
    late = await assistant.preview("hold_order", order=(await shop.order())["increment_id"])
    in_time = await assistant.preview("hold_order", order=number)
    assert await db.fetchval("SELECT bool_and(expires_at - created_at = interval '10 minutes') FROM changes")
    first = await assistant.confirm(in_time)
    await db.execute("UPDATE changes SET expires_at = now() - interval '1 second'")

    assert "expired" in await assistant.refusal("apply_change", plan_id=late["plan_id"])
    assert await assistant.confirm(in_time) == first
    assert sent(demo, "/hold") == 1


async def test_a_field_that_moved_gives_a_new_preview(assistant, shop, order, number, demo):
    preview = await assistant.preview("hold_order", order=number)
    await shop.send("POST", "order/{}/invoice", order["entity_id"], body={})

    fresh = await assistant.confirm(preview)

    assert (fresh["status"], fresh["changes"][0]["before"]) == ("preview", "processing")
    assert "state" in fresh["reason"]
    assert (await assistant.confirm(preview))["plan_id"] == fresh["plan_id"] != preview["plan_id"]
    assert sent(demo, "/hold") == 0
    assert (await assistant.confirm(fresh))["status"] == "applied"


async def test_two_plans_for_the_same_refund_do_not_both_go_through_unseen(assistant, paid_order, demo):
    previews = [await assistant.preview("create_credit_memo", **goodwill(paid_order)) for _ in range(2)]

    outcomes = await asyncio.gather(*map(assistant.confirm, previews))

    applied, again = sorted(outcomes, key=lambda outcome: outcome["status"])
    assert (applied["status"], again["status"]) == ("applied", "preview")
    assert any(f"An identical change, {applied['change_id']}" in each for each in again["warnings"])
    assert len(memos(demo, paid_order)) == 1


async def test_an_undo_is_not_taken_for_a_repeat_of_the_edit_that_it_goes_back_to(assistant):
    await assistant.apply("update_cms_page", page="about-us", title="First")
    second = await assistant.apply("update_cms_page", page="about-us", title="Second")

    assert (await assistant.preview("undo_change", change_id=second["change_id"]))["warnings"] == []


async def test_an_answer_of_200_that_did_nothing_is_a_failure(assistant, number, demo):
    preview = await assistant.preview("hold_order", order=number)
    demo.inject(Fault(answer=Response.json(True)), is_write)

    with pytest.raises(ToolFailed) as failure:
        await assistant.call("apply_change", plan_id=preview["plan_id"])

    assert failure.value.outcome["status"] == "failed"
    assert "does not show it" in failure.value.outcome["reason"]


async def test_a_refusal_is_final_and_says_why(assistant, number, demo):
    preview = await assistant.preview("hold_order", order=number)
    demo.inject(Fault(answer=Response.json({"message": "No %1.", "parameters": ["holds"]}, 400)), is_write)

    outcome = await assistant.confirm(preview)

    assert (outcome["status"], outcome["reason"]) == ("failed", "Magento refused: No holds.")
    assert await assistant.confirm(preview) == outcome
    assert sent(demo, "/hold") == 1


async def test_a_write_that_never_reached_magento_can_be_confirmed_again(assistant, number, demo):
    preview = await assistant.preview("hold_order", order=number)
    demo.inject(Fault(answer=Response.html("Down for maintenance", 503)), is_write)

    assert (await assistant.confirm(preview))["status"] == "not_applied"
    assert (await assistant.confirm(preview))["status"] == "applied"


async def test_nothing_is_sent_if_the_intent_cannot_be_recorded(assistant, number, demo, db):
    preview = await assistant.preview("hold_order", order=number)
    await db.execute("ALTER TABLE audit_log ADD CONSTRAINT broken CHECK (event <> 'change_applying')")

    response = await assistant.request(
        "tools/call", {"name": "apply_change", "arguments": {"plan_id": preview["plan_id"]}}
    )

    assert "error" in response.json()
    assert sent(demo, "/hold") == 0
    await db.execute("ALTER TABLE audit_log DROP CONSTRAINT broken")
    assert (await assistant.confirm(preview))["status"] == "applied"


async def test_a_client_that_hangs_up_does_not_cancel_its_write(assistant, number, demo, db):
    preview = await assistant.preview("hold_order", order=number)
    demo.inject(Fault(hang=True), is_write)
    confirming = asyncio.create_task(assistant.confirm(preview))
    await until(lambda: sent(demo, "/hold"))

    confirming.cancel()
    await asyncio.wait([confirming])
    demo.release()

    await until(lambda: db.fetchval("SELECT status = 'applied' FROM changes"))


async def test_one_write_runs_on_an_entity_at_a_time(assistant, paid_order, demo, db):
    refund = await assistant.preview("create_credit_memo", **goodwill(paid_order))
    hold = await assistant.preview("hold_order", order=paid_order["increment_id"])
    demo.inject(Fault(hang=True), is_write)
    refunding = asyncio.create_task(assistant.confirm(refund))
    await until(lambda: sent(demo, "/refund"))

    holding = asyncio.create_task(assistant.confirm(hold))
    owners = "SELECT count(*) = 2 FROM pg_locks JOIN pg_database d ON d.oid = database"
    await until(lambda: db.fetchval(f"{owners} WHERE locktype = 'advisory' AND datname = current_database()"))
    assert sent(demo, "/hold") == 0
    demo.release()

    assert [(await each)["status"] for each in (refunding, holding)] == ["applied", "applied"]


async def test_writes_are_limited_but_previews_and_repeats_are_free(server, assistant, number):
    server.configure(write_rate_limit=2)
    preview = await assistant.preview("hold_order", order=number)
    for _ in range(3):
        await assistant.confirm(preview)
    await assistant.apply("unhold_order", order=number)

    third = await assistant.preview("hold_order", order=number)
    refusal = await assistant.refusal("apply_change", plan_id=third["plan_id"])

    assert "at most 2 writes a minute" in refusal
    assert 0 < int(refusal.partition("Wait ")[2].split()[0]) <= 60


class TestOneStep:
    @pytest.fixture
    async def script(self, server):
        return await server.assistant(for_scripts=True)

    async def test_identical_calls_write_once(self, script, number, demo):
        first, *others = await asyncio.gather(
            *(script.call("hold_order", order=number, confirm=True) for _ in range(4))
        )
        assert first["status"] == "applied"
        assert others == [first] * 3
        assert sent(demo, "/hold") == 1

    async def test_after_two_minutes_a_call_is_new(self, script, shop, order, number, db):
        first = await script.call("hold_order", order=number, confirm=True)
        await shop.send("POST", "orders/{}/unhold", order["entity_id"])
        await db.execute("UPDATE changes SET created_at = now() - interval '121 seconds'")
        assert (await script.call("hold_order", order=number, confirm=True))["change_id"] != first[
            "change_id"
        ]

    async def test_hold_release_hold_ends_held(self, script, shop, order, number):
        for tool in ("hold_order", "unhold_order", "hold_order"):
            await script.call(tool, order=number, confirm=True)
        assert (await shop.again(order))["state"] == "holded"

    async def test_setting_a_value_again_after_another_is_a_new_call(self, script):
        for name in ("Alder", "Birch", "Alder"):
            last = await script.call("update_customer", customer=1, lastname=name, confirm=True)
        assert (await script.call("get_customer", customer=1))["name"].endswith("Alder")

        await script.call("update_customer", customer=1, firstname="Rowan", confirm=True)
        assert await script.call("update_customer", customer=1, lastname="Alder", confirm=True) == last

    async def test_a_key_outlasts_the_two_minutes_and_names_one_call(self, script, number, db, demo):
        call = {"order": number, "confirm": True, "idempotency_key": "night run 7"}
        first = await script.call("hold_order", **call)
        await script.call("unhold_order", order=number, confirm=True)
        await db.execute("UPDATE changes SET created_at = now() - interval '3 days'")

        assert await script.call("hold_order", **call) == first
        assert "used for another call" in await script.refusal("unhold_order", **call)
        assert sent(demo, "/hold") == 1

    async def test_what_cannot_be_undone_is_only_previewed(self, script, paid_order, demo):
        outcome = await script.call("create_credit_memo", **goodwill(paid_order), confirm=True)
        assert outcome["status"] == "preview"
        assert not memos(demo, paid_order)
        assert (await script.confirm(outcome))["status"] == "applied"

    async def test_approval_rules_still_hold(self, server, script, number, demo):
        server.configure(approval_rules=[{"tools": ["hold_order"]}])
        assert (await script.call("hold_order", order=number, confirm=True))["status"] == "awaiting_approval"
        assert sent(demo, "/hold") == 0
