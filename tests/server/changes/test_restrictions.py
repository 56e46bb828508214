"""The catalogue's restrictions on changes, above all on those that were asked for before."""

import pytest

from server.changes import approvals
from tests.server.changes.scene import alerts, as_person, in_hours, lift, restrict, sent, take_turn

pytestmark = pytest.mark.usefixtures("impatient")


@pytest.fixture
def demo_options():
    return {"orders": 0}


async def test_a_plan_and_an_undo_need_their_tools(assistant, number, db, demo):
    preview = await assistant.preview("hold_order", order=number)
    await restrict(db, "denied", "hold_order")
    assert "Unknown tool" in await assistant.refusal("apply_change", plan_id=preview["plan_id"])
    await lift(db, "denied", "hold_order")
    held = await assistant.confirm(preview)

    undo = await assistant.preview("undo_change", change_id=held["change_id"])
    await restrict(db, "denied", "unhold_order")
    for refusal in (
        await assistant.refusal("apply_change", plan_id=undo["plan_id"]),
        await assistant.refusal("undo_change", change_id=held["change_id"]),
    ):
        assert "it needs unhold_order, which an admin has denied" in refusal
    assert (sent(demo, "/hold"), sent(demo, "/unhold")) == (1, 0)


async def test_what_awaits_approval_cannot_be_approved_but_can_be_withdrawn(server, assistant, number, db):
    server.configure(approval_rules=[{"tools": ["hold_order"]}])
    change_id = (await assistant.confirm(await assistant.preview("hold_order", order=number)))["change_id"]
    await restrict(db, "denied", "hold_order")
    with pytest.raises(approvals.NotDecided, match="ada has denied it"):
        await as_person(server, approvals.approve, change_id)
    assert (await assistant.call("cancel_change", change_id=change_id))["status"] == "cancelled"


@pytest.mark.parametrize("tool", ["bulk_ship_orders", "create_shipment"])
async def test_a_job_ends_when_its_tool_or_that_of_its_rows_is_denied(server, assistant, job, db, demo, tool):
    await restrict(db, "denied", tool)
    await take_turn(server)
    ended = await assistant.call("get_change", change_id=job)
    assert (ended["status"], tool in ended["reason"], sent(demo, "/ship")) == ("cancelled", True, 0)


async def test_a_schedule_is_cancelled_when_its_time_comes(assistant, scheduled, later, db, demo):
    await restrict(db, "denied", "hold_order")
    await later(1.5)
    change = await assistant.call("get_change", change_id=scheduled)
    assert (change["status"], bool(change["alert"]), sent(demo, "/hold")) == ("cancelled", True, 0)


async def test_a_revert_waits_with_an_alert_until_its_tool_is_allowed(server, scheduled, later, state, db):
    await later(1.5)
    await restrict(db, "denied", "unhold_order")
    await later(2)
    assert (await state(), ["has denied" in each for each in await alerts(server)]) == ("holded", [True])
    await lift(db, "denied", "unhold_order")
    await later(1)
    assert (await state(), await alerts(server)) == ("new", [])


@pytest.mark.parametrize("tool", ["hold_order", "unhold_order"])
async def test_a_script_must_confirm_in_a_second_call(server, number, db, demo, tool):
    script = await server.assistant(for_scripts=True)
    await restrict(db, "confirmed", tool)
    preview = await script.preview("hold_order", order=number, revert_at=in_hours(1), confirm=True)
    assert "What an admin wants confirmed is never applied in one step" in preview["warnings"][-1]
    assert sent(demo, "/hold") == 0
    assert (await script.confirm(preview))["status"] == "applied"


async def test_over_stdio(stdio, number, db):
    peer = await stdio()
    await restrict(db, "denied", "hold_order")
    refused = await peer.request("tools/call", {"name": "hold_order", "arguments": {"order": number}})
    assert "Unknown tool" in refused["error"]["message"]
    await lift(db, "denied", "hold_order")
    assert (await peer.apply("hold_order", order=number))["status"] == "applied"
