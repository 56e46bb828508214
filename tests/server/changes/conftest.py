from datetime import timedelta

import pytest

from server.changes import jobs
from server.changes.schedules import run_due
from server.runtime import open_links
from tests.server.changes.scene import in_hours
from tests.server.plugins.conftest import install, plugin  # noqa: F401
from tests.server.stdio.conftest import stdio  # noqa: F401


@pytest.fixture
def demo_options():
    return {"orders": 3}


@pytest.fixture
async def order(shop):
    return await shop.order()


@pytest.fixture
async def paid_order(shop):
    return await shop.order(invoiced=True)


@pytest.fixture
def number(order):
    return order["increment_id"]


@pytest.fixture
def impatient(monkeypatch):
    """A confirmation does not wait for its job."""
    monkeypatch.setattr(jobs, "_PATIENCE_SECONDS", 0.001)
    monkeypatch.setattr(jobs, "_PICK_UP_SECONDS", 0)


@pytest.fixture
async def orders(shop):
    return [await shop.order() for _ in range(5)]


@pytest.fixture
def parcels(orders):
    rows = [{"order": order["increment_id"], "tracking_number": f"T{order['entity_id']}"} for order in orders]
    return {"rows": rows, "carrier_code": "ups"}


@pytest.fixture
async def job(assistant, parcels):
    queued = await assistant.confirm(await assistant.preview("bulk_ship_orders", **parcels))
    assert (queued["status"], queued["progress"]) == ("queued", {"queued": 5})
    return queued["change_id"]


@pytest.fixture
def later(server, db):
    """Lets hours pass, and the keeper do what is then due."""

    async def later(hours):
        shifted = ", ".join(f"{name} = {name} - $1::interval" for name in ("apply_at", "revert_at", "due_at"))
        await db.execute(f"UPDATE changes SET {shifted}", timedelta(hours=hours))
        async with open_links(server.runtime) as links:
            for _ in range(2):  # a revert is made in one round, and applied in the next
                await run_due(links)

    return later


@pytest.fixture
def state(shop, order):
    async def state():
        return (await shop.again(order))["state"]

    return state


@pytest.fixture
async def scheduled(assistant, number):
    """A hold from one hour ahead to three."""
    call = {"order": number, "apply_at": in_hours(1), "revert_at": in_hours(3)}
    preview = await assistant.preview("hold_order", **call)
    assert "other arguments" in await assistant.refusal(
        "hold_order", order=number, confirm=True, plan_id=preview["plan_id"]
    )
    outcome = await assistant.call("hold_order", **call, confirm=True, plan_id=preview["plan_id"])
    assert (outcome["status"], outcome["revert_at"]) == ("scheduled", preview["revert_at"])
    return outcome["change_id"]
