"""Calls that wait on another change hold workers, so only so many of them may."""

import asyncio

import pytest

from server.changes import applying, jobs, pipeline
from server.changes.batches import running
from server.demo import Fault
from tests.server.changes.scene import goodwill, is_write, memos, sent, until

# One worker for the store, one for sign-in, and none or one for waiting.
NO_ROOM = {"max_workers": 2, "store_concurrency": 1, "spare_workers": 1}
ROOM_FOR_ONE = NO_ROOM | {"max_workers": 3}


@pytest.fixture(autouse=True)
def _endless_patience(monkeypatch):
    """So that a call which does wait never comes back."""
    monkeypatch.setattr(pipeline, "_OWNER_WAIT_SECONDS", 1000)
    monkeypatch.setattr(applying, "_ENTITY_WAIT_SECONDS", 1000)
    for module in (jobs, running):
        monkeypatch.setattr(module, "_PATIENCE_SECONDS", 1000)
        monkeypatch.setattr(module, "_PICK_UP_SECONDS", 1000)


async def under_way(demo, call, ending):
    demo.inject(Fault(hang=True), is_write)
    task = asyncio.create_task(call)
    await until(lambda: sent(demo, ending))
    return task


async def test_a_repeat_too_many_is_told_how_things_stand(server, assistant, paid_order, demo):
    server.configure(**ROOM_FOR_ONE)
    refund = await assistant.preview("create_credit_memo", **goodwill(paid_order))
    first = await under_way(demo, assistant.confirm(refund), "/refund")

    repeats = asyncio.as_completed([assistant.confirm(refund) for _ in range(3)])

    assert [(await next(repeats))["status"] for _ in range(2)] == ["applying"] * 2
    demo.release()
    assert await next(repeats) == await first
    assert len(memos(demo, paid_order)) == 1


async def test_with_no_room_nothing_waits_for_a_record_a_script_or_a_job(server, assistant, shop, demo):
    server.configure(**NO_ROOM)
    script, order = await server.assistant(for_scripts=True), (await shop.order())["increment_id"]
    comment = await assistant.preview("add_order_comment", order=order, comment="Later")
    parcels = [{"order": order, "tracking_number": "T1"}]
    plans = [
        await assistant.preview("bulk_ship_orders", rows=parcels, carrier_code="ups"),
        await assistant.preview("bulk_update_products", rows=[{"sku": shop.sku, "cost": "1.23"}]),
    ]
    first = await under_way(demo, script.call("hold_order", order=order, confirm=True), "/hold")

    assert "still under way" in await script.refusal("hold_order", order=order, confirm=True)
    assert "is under way" in await assistant.refusal("apply_change", plan_id=comment["plan_id"])
    assert [(await assistant.confirm(plan))["status"] for plan in plans] == ["queued"] * 2
    demo.release()
    assert (await first)["status"] == "applied"
