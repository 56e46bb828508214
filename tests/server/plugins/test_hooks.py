"""Guards and listeners meet a call by whichever way it comes."""

import asyncio
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from structlog.testing import capture_logs

from server.changes import approvals
from server.changes.schedules import run_due
from server.magento.errors import Unreachable
from server.plugins import listening
from server.runtime import open_links
from tests.server.changes.scene import as_person, is_write, sent
from tests.server.tools.bulk import scene as bulk
from tests.support.mcp import NoSuchTool

NO = "The plug-in acme refuses this: not today."


@pytest.fixture
def hooks(plugin, server):
    """The guard refuses the tools in `verdicts`, or raises what it finds there."""
    hooks = SimpleNamespace(verdicts={}, asked=[], started=[], finished=[])

    @plugin.guard
    async def guard(store, call):
        hooks.asked.append(call)
        if isinstance(verdict := hooks.verdicts.get(call.tool), BaseException):
            raise verdict
        return verdict

    @plugin.on_started
    async def started(call):
        hooks.started.append(call)

    @plugin.on_finished
    async def finished(finished):
        hooks.finished.append(finished)

    hooks.refuse = lambda *tools: setattr(hooks, "verdicts", dict.fromkeys(tools, "not today."))
    hooks.heard = lambda tool: [each.ending for each in hooks.finished if each.call.tool == tool]
    server.configure()
    return hooks


@pytest.fixture
async def number(shop):
    return (await shop.order())["increment_id"]


async def time_comes(server, db):
    shifted = ", ".join(
        f"{name} = {name} - interval '2 hours'" for name in ("apply_at", "revert_at", "due_at")
    )
    await db.execute(f"UPDATE changes SET {shifted}")
    async with open_links(server.runtime) as links:
        await run_due(links)


def soon():
    return (datetime.now(UTC) + timedelta(hours=1)).isoformat(timespec="seconds")


async def test_a_guard_refuses_a_call_however_it_is_made(hooks, server, assistant, number, demo, db):
    preview = await assistant.preview("hold_order", order=f" {number} ", idempotency_key="k")
    [call] = hooks.asked
    assert (call.arguments, call.area, call.writes, call.role) == ({"order": number}, "sales", True, "owner")

    raw = "catalog.product_repository.get"
    hooks.refuse("hold_order", "get_order", raw)
    script, order = await server.assistant(for_scripts=True), {"order": number}
    for caller, tool, arguments in (
        (assistant, "get_order", order),
        (assistant, "read_ability", {"name": "get_order", "arguments": order}),
        (assistant, "hold_order", order),
        (assistant, "execute_ability", {"name": "hold_order", "arguments": order}),
        (assistant, "hold_order", {**order, "confirm": True, "plan_id": preview["plan_id"]}),
        (assistant, "apply_change", {"plan_id": preview["plan_id"]}),
        (script, "hold_order", {**order, "confirm": True}),
        (assistant, "read_ability", {"name": raw, "arguments": {"sku": "PK-100"}}),
    ):
        assert await caller.refusal(tool, **arguments) == NO
    assert hooks.asked[-1].arguments == {"sku": "PK-100"}
    assert await db.fetchval("SELECT count(*) FROM audit_log WHERE detail->>'reason' = $1", NO) == 8

    for fault in (RuntimeError("a secret"), SystemExit(), False, ""):
        hooks.verdicts = {"hold_order": fault}
        assert "its guard failed, so nothing was done" in await assistant.refusal("hold_order", **order)
    assert not sent(demo, "/hold")

    hooks.refuse("unhold_order")
    applied = await assistant.confirm(preview)
    assert await assistant.refusal("undo_change", change_id=applied["change_id"]) == NO
    assert hooks.asked[-1].undoes == applied["change_id"]
    assert (sent(demo, "/hold"), sent(demo, "/unhold")) == (1, 0)


async def test_a_guard_is_asked_again_at_approval_and_on_schedule(hooks, server, assistant, number, demo, db):
    server.configure(approval_rules=[{"tools": ["hold_order"]}])
    waiting = await assistant.confirm(await assistant.preview("hold_order", order=number))
    server.configure(approval_rules=[])
    scheduled = await assistant.confirm(await assistant.preview("hold_order", order=number, apply_at=soon()))

    hooks.refuse("hold_order")
    decided = await as_person(server, approvals.approve, waiting["change_id"])
    assert (decided.status, decided.reason) == ("failed", NO)
    await time_comes(server, db)
    ended = await assistant.call("get_change", change_id=scheduled["change_id"])
    assert (ended["status"], ended["reason"], sent(demo, "/hold")) == ("failed", NO, 0)
    assert hooks.heard("hold_order") == ["answered", "answered", "refused", "refused"]

    hooks.refuse("unhold_order")
    held = await assistant.apply("hold_order", order=number, revert_at=soon())
    hooks.verdicts = {"unhold_order": Unreachable("The store is away.")}
    await time_comes(server, db)
    assert await db.fetchval("SELECT due_at FROM changes WHERE id = $1", held["change_id"])  # tried again
    hooks.refuse("unhold_order")
    await time_comes(server, db)
    assert NO in (await assistant.call("get_change", change_id=held["change_id"]))["alert"]
    assert not sent(demo, "/unhold")


async def test_a_guard_sees_a_job_and_each_of_its_rows(hooks, server, assistant, number, demo):
    rows = [{"order": number, "tracking_number": "1Z9"}]
    preview = await assistant.preview("bulk_ship_orders", rows=rows, carrier_code="ups")
    hooks.refuse("bulk_ship_orders")
    assert await assistant.refusal("apply_change", plan_id=preview["plan_id"]) == NO
    hooks.refuse("create_shipment")
    async with server.keeping():
        [row] = (await bulk.finished(assistant, preview))["rows"]
    assert (row["status"], row["reason"], sent(demo, "/ship")) == ("failed", NO, 0)
    assert hooks.heard("create_shipment") == ["refused"]


async def test_a_guard_sees_a_batch_whose_rows_have_been_listed(hooks, server, assistant, demo):
    arguments = {"rows": [{"sku": bulk.stock_demo(demo, "ONE")[0], "price": "12"}]}
    server.configure(disabled_plugins=["acme"])
    unguarded = await assistant.preview(bulk.TOOL, **arguments)
    server.configure(disabled_plugins=[])
    assert "Preview again" in await assistant.refusal("apply_change", plan_id=unguarded["plan_id"])

    preview = await assistant.preview(bulk.TOOL, **arguments)
    hooks.refuse(bulk.TOOL)
    assert await assistant.refusal("apply_change", plan_id=preview["plan_id"]) == NO
    assert hooks.asked[-1].arguments["rows"][0]["sku"] == "ONE"
    assert not [each for each in demo.requests if is_write(each) and each.path.endswith("base-prices")]
    hooks.refuse()
    async with server.keeping():
        applied = await bulk.finished(assistant, preview)
        undo = await assistant.preview("undo_change", change_id=applied["change_id"])
    hooks.refuse(bulk.TOOL)
    assert await assistant.refusal("undo_change", change_id=applied["change_id"]) == NO
    assert await assistant.refusal("apply_change", plan_id=undo["plan_id"]) == NO


async def test_listeners_hear_each_call_once_with_its_ending(hooks, assistant, masked, number):
    preview = await assistant.preview("execute_ability", name="hold_order", arguments={"order": number})
    await assistant.confirm(preview)
    await assistant.refusal("get_order", order="nine")
    with pytest.raises(NoSuchTool):
        await masked.call("unhold_order", order=number)
    await assistant.refusal("read_ability", name="no.such.thing")

    assert hooks.started == [each.call for each in hooks.finished]
    assert [(each.call.tool, each.ending, each.change and each.change.status) for each in hooks.finished] == [
        ("hold_order", "answered", "preview"),
        ("apply_change", "answered", "applied"),
        ("get_order", "failed", None),
        ("unhold_order", "refused", None),
        ("no.such.thing", "refused", None),
    ]
    change = hooks.finished[1].change
    assert (change.id, change.tool, change.summary) == (preview["plan_id"], "hold_order", preview["summary"])
    assert "No order has the number" in hooks.finished[2].reason


async def test_a_listener_that_throws_hangs_or_meddles_changes_nothing(plugin, server, number, monkeypatch):
    @plugin.on_started
    async def meddle(call):
        call.arguments["rows"][0]["order"] = "another"
        raise RuntimeError

    @plugin.on_finished
    async def hang(finished):
        await asyncio.Event().wait()

    monkeypatch.setattr(listening, "_SECONDS_EACH", 0.01)
    server.configure()
    assistant, rows = await server.assistant(), [{"order": number, "tracking_number": "1Z9"}]
    with capture_logs() as logs:
        preview = await assistant.preview("bulk_ship_orders", rows=rows, carrier_code="ups")
    assert preview["rows"][0]["row"] == f"order {number}"
    assert [each["plugin"] for each in logs if each["event"] == "a listener failed"] == ["acme", "acme"]
