"""Undo, the tools that show changes, and how long changes are kept."""

import asyncio

from server.keeper.cleanup import clean_up
from server.runtime import open_links
from tests.server.changes.scene import events, sent

HOLD = ["Magento_Sales::hold"]


async def ids_found(assistant, **filters):
    return [each["change_id"] for each in (await assistant.call("search_changes", **filters))["items"]]


async def test_history_does_not_give_away_a_name_that_the_order_masks(assistant, masked, number):
    comment = "Rang Demo Buyer in 60607"
    change_id = (await assistant.apply("add_order_comment", order=number, comment=comment))["change_id"]
    for caller, shown in ((assistant, comment), (masked, "[needs personal_data]")):
        change = await caller.call("get_change", change_id=change_id)
        assert change["changes"] == [{"field": "comment", "after": shown}]


async def test_an_undo_is_previewed_linked_and_happens_once(assistant, shop, order, number, demo):
    held = await assistant.apply("hold_order", order=number)
    previews = [await assistant.preview("undo_change", change_id=held["change_id"]) for _ in range(2)]
    assert (await shop.again(order))["state"] == "holded"

    outcomes = await asyncio.gather(*map(assistant.confirm, previews), return_exceptions=True)

    [undone] = [each for each in outcomes if isinstance(each, dict)]
    assert undone["undoes"] == held["change_id"]
    assert (await assistant.call("get_change", change_id=held["change_id"]))["undone_by"] == undone[
        "change_id"
    ]
    assert "already been undone" in await assistant.refusal("undo_change", change_id=held["change_id"])
    assert sent(demo, "/unhold") == 1


async def test_an_undo_can_be_undone(assistant, shop, order, number):
    await assistant.undo(await assistant.undo(await assistant.apply("hold_order", order=number)))
    assert (await shop.again(order))["state"] == "holded"


async def test_an_undo_names_the_later_edit_that_it_would_overwrite(assistant, shop, order, number):
    held = await assistant.apply("hold_order", order=number)
    preview = await assistant.preview("undo_change", change_id=held["change_id"])
    await shop.send("POST", "orders/{}/unhold", order["entity_id"])

    conflict = "state is now 'new', not 'holded'"
    assert conflict in await assistant.refusal("undo_change", change_id=held["change_id"])
    assert conflict in await assistant.refusal("apply_change", plan_id=preview["plan_id"])


async def test_an_undo_needs_the_rights_of_the_change_not_of_its_inverse(server, assistant, number):
    held = await assistant.apply("hold_order", order=number)
    other_role = await server.assistant(resources=["Magento_Sales::unhold"])
    other_grant = await server.assistant(grants=["read", "write:customers"])

    assert "No change" in await other_role.refusal("undo_change", change_id=held["change_id"])
    assert "Unknown tool" in await other_grant.refusal("undo_change", change_id=held["change_id"])
    await (await server.assistant(resources=HOLD)).undo(held)


async def test_an_undo_is_no_way_round_a_rule_on_its_inverse(server, assistant, number):
    held = await assistant.apply("hold_order", order=number)
    server.configure(approval_rules=[{"tools": ["unhold_order"]}])
    undoing = await assistant.confirm(await assistant.preview("undo_change", change_id=held["change_id"]))
    assert undoing["status"] == "awaiting_approval"


async def test_each_caller_sees_the_changes_of_the_tools_that_are_theirs(server, assistant, number):
    held = (await assistant.apply("hold_order", order=number))["change_id"]
    released = (await assistant.apply("unhold_order", order=number))["change_id"]
    previewed = (await assistant.preview("hold_order", order=number))["plan_id"]
    reader = await server.assistant(grants=["read"], resources=HOLD)

    assert await ids_found(assistant) == [released, held]
    assert await ids_found(assistant, status="preview") == [previewed]
    assert await ids_found(reader) == [held]
    assert await ids_found(reader, status="preview") == []
    assert (await reader.call("get_change", change_id=held))["client"] == "a test"
    for hidden in (released, previewed):
        assert "No change" in await reader.refusal("get_change", change_id=hidden)


async def test_changes_are_found_by_record_tool_admin_and_day(assistant, shop, number):
    first = (await assistant.apply("hold_order", order=number))["change_id"]
    other = (await shop.order())["increment_id"]
    await assistant.apply("hold_order", order=other)
    last = await assistant.call(
        "get_change", change_id=(await assistant.apply("unhold_order", order=other))["change_id"]
    )

    assert (
        await ids_found(assistant, about=f"#{int(number)}")
        == await ids_found(assistant, about=f"Order {number}")
        == [first]
    )
    assert await ids_found(assistant, tool="unhold_order", admin=last["admin"].upper()) == [last["change_id"]]
    assert await ids_found(assistant, created_from=last["created_at"][:10], page_size=1) == [
        last["change_id"]
    ]
    assert (
        await ids_found(assistant, created_to="2001-01-01")
        == await ids_found(assistant, admin="nobody")
        == []
    )


async def test_only_its_admin_or_an_approver_cancels_a_change(server, assistant, number):
    server.configure(approval_rules=[{"tools": ["hold_order"]}])
    change_id = (await assistant.confirm(await assistant.preview("hold_order", order=number)))["change_id"]
    assert "can cancel" in await (await server.assistant(resources=HOLD)).refusal(
        "cancel_change", change_id=change_id
    )
    assert (await (await server.assistant()).call("cancel_change", change_id=change_id))[
        "status"
    ] == "cancelled"


async def test_what_was_applied_cannot_be_cancelled(assistant, number):
    held = await assistant.apply("hold_order", order=number)
    assert "it is applied" in await assistant.refusal("cancel_change", change_id=held["change_id"])


async def test_retention_forgets_plans_and_audit_entries(server, assistant, number, db):
    async def clean_up_after(days):
        older = "- make_interval(days => $1)"
        await db.execute(
            f"UPDATE changes SET expires_at = expires_at {older}, finished_at = finished_at {older}", days
        )
        await db.execute(f"UPDATE audit_log SET at = at {older}", days)
        async with open_links(server.runtime) as links:
            await clean_up(links)
        return dict(await db.fetch("SELECT id, status FROM changes"))

    server.configure(retention_days=30, approval_rules=[{"tools": ["unhold_order"]}])
    held = (await assistant.apply("hold_order", order=number))["change_id"]
    await assistant.preview("unhold_order", order=number)
    waiting = (await assistant.confirm(await assistant.preview("unhold_order", order=number)))["change_id"]

    assert await clean_up_after(29) == {held: "applied", waiting: "expired"}
    assert await clean_up_after(2) == {waiting: "expired"}
    assert await events(db, held) == []
    assert await events(db, waiting) == ["change_expired"]
