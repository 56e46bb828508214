from datetime import UTC, datetime, timedelta

import pytest

from server.changes import approvals
from tests.server.changes.scene import alerts, as_person, events, goodwill, in_hours, sent


async def test_a_change_is_applied_and_reverted_on_time(server, assistant, scheduled, later, state, demo):
    for hours, expected in ((0.5, "new"), (1, "holded"), (1, "holded"), (1, "new"), (24, "new")):
        await later(hours)
        assert await state() == expected
    assert (await assistant.call("get_change", change_id=scheduled))["undone_by"]
    assert (sent(demo, "/hold"), sent(demo, "/unhold"), await alerts(server)) == (1, 1, [])


async def test_a_revert_needs_neither_its_connection_nor_a_new_approval(
    server, assistant, number, later, state, db
):
    await assistant.apply("hold_order", order=number, revert_at=in_hours(1))
    server.configure(approval_rules=[{"areas": ["sales"]}])
    await db.execute("UPDATE admins SET active = false")
    await later(2)
    assert await state() == "new"


async def test_a_rule_that_covers_the_revert_holds_back_its_change(server, assistant, number):
    server.configure(approval_rules=[{"tools": ["unhold_order"]}])
    assert "needs_approval" not in await assistant.preview("hold_order", order=number)
    preview = await assistant.preview("hold_order", order=number, revert_at=in_hours(1))
    assert preview["needs_approval"] == ["a use of unhold_order"]
    assert (await assistant.confirm(preview))["status"] == "awaiting_approval"


async def test_a_scheduled_change_that_was_overtaken_stays_in_the_history(
    server, assistant, scheduled, later, shop, order
):
    await shop.send("POST", "order/{}/invoice", order["entity_id"], body={})
    await later(2)
    for caller in (assistant, await server.assistant()):
        [found] = (await caller.call("search_changes"))["items"]
        assert (found["change_id"], found["status"]) == (scheduled, "superseded")
        assert "did not go as planned" in (await caller.call("get_change", change_id=scheduled))["alert"]


async def test_an_approval_comes_before_the_schedule(server, assistant, number, later, state):
    server.configure(approval_rules=[{"areas": ["sales"]}])
    preview = await assistant.preview("hold_order", order=number, apply_at=in_hours(1), revert_at=in_hours(5))
    await assistant.confirm(preview)
    await later(2)
    assert await state() == "new"

    assert (await as_person(server, approvals.approve, preview["plan_id"])).status == "applied"
    await later(4)
    assert await state() == "new"


@pytest.mark.parametrize(
    "since", ["UPDATE admins SET active = false", "UPDATE oauth_connections SET scopes = '{read}'"]
)
async def test_rights_are_checked_again_when_it_applies(server, scheduled, later, state, db, since):
    await db.execute(since)
    await later(2)
    assert (await state(), await alerts(server)) == (
        "new",
        ["This scheduled change did not go as planned: it is cancelled."],
    )
    assert (await events(db, scheduled))[-2:] == ["change_cancelled", "change_blocked"]

    await as_person(server, approvals.dismiss, scheduled)
    await later(2)
    assert await alerts(server) == []


async def test_a_change_whose_whole_time_was_missed_is_not_applied(server, scheduled, later, demo):
    await later(4)
    assert (sent(demo, "hold"), len(await alerts(server))) == (0, 1)


async def test_a_revert_that_would_overwrite_an_edit_raises_an_alert(
    server, assistant, scheduled, later, shop, order
):
    await later(2)
    await shop.send("POST", "orders/{}/unhold", order["entity_id"])
    await later(2)
    [alert] = await alerts(server)
    assert "state is now 'new'" in alert
    assert (await assistant.call("get_change", change_id=scheduled))["alert"] == alert


@pytest.mark.parametrize("obstacle", ["maintenance", "writes off"])
async def test_a_blocked_revert_raises_an_alert_and_keeps_trying(
    server, scheduled, later, state, demo, obstacle
):
    await later(2)
    demo.maintenance = obstacle == "maintenance"
    server.configure(allow_writes=obstacle != "writes off")
    await later(2)
    [alert] = await alerts(server)
    assert "still being tried" in alert

    demo.maintenance = False
    server.configure(allow_writes=True)
    await later(1)
    assert (await state(), await alerts(server)) == ("new", [])


async def test_cancelling_or_undoing_ends_the_schedule(server, assistant, scheduled, number, later, demo):
    await assistant.call("cancel_change", change_id=scheduled)
    await assistant.undo(await assistant.apply("hold_order", order=number, revert_at=in_hours(1)))
    await later(2)
    assert (sent(demo, "/hold"), sent(demo, "/unhold"), await alerts(server)) == (1, 1, [])


async def test_times_are_the_stores_and_must_make_sense(server, assistant, paid_order):
    order, day = paid_order["increment_id"], (datetime.now(UTC) + timedelta(days=3)).date()
    preview = await assistant.preview("hold_order", order=order, apply_at=str(day), revert_at=str(day))
    assert (preview["apply_at"][:19], preview["revert_at"][:19]) == (
        f"{day}T00:00:00",
        f"{day + timedelta(days=1)}T00:00:00",
    )
    assert preview["apply_at"][19:] in ("-05:00", "-06:00")

    for timing, cause in (
        ({"apply_at": in_hours(-1)}, "The store's time is"),
        ({"revert_at": in_hours(24 * 400)}, "next 366 days"),
        ({"apply_at": in_hours(2), "revert_at": in_hours(1)}, "later than apply_at"),
        ({"apply_at": "Friday"}, "give a date"),
    ):
        assert cause in await assistant.refusal("hold_order", order=order, **timing)
    assert "only for what can be undone" in await assistant.refusal(
        "create_credit_memo", **goodwill(paid_order), revert_at=in_hours(1)
    )
