import asyncio

import httpx2
import psutil
import pytest

from server.changes import approvals
from server.demo import Fault
from tests.server.changes.scene import (
    OUTAGES,
    as_person,
    reaches,
    sent,
    shipments,
    shipping,
    take_turn,
    until,
)
from tests.support.daemon import running_daemon
from tests.support.mcp import Assistant
from tests.support.tokens import owner_token
from workers.messages import Response

pytestmark = pytest.mark.usefixtures("impatient")


async def test_two_keepers_apply_each_row_once(server, assistant, job, orders, demo):
    await asyncio.gather(take_turn(server), take_turn(server))

    done = await assistant.call("get_change", change_id=job)
    assert (done["status"], done["progress"]) == ("applied", {"applied": 5})
    assert len({row["result"]["shipment"] for row in done["rows"]}) == sent(demo, "/ship") == 5
    found = await assistant.call("search_changes", about=orders[2]["increment_id"])
    assert [each["change_id"] for each in found["items"]] == [job]


async def test_each_row_has_its_own_outcome_problems_first(server, assistant, job, orders, shop, demo):
    one = {"items": [{"order_item_id": orders[1]["items"][0]["item_id"], "qty": 1}]}
    await shop.send("POST", "order/{}/ship", orders[1]["entity_id"], body=one)
    demo.inject(Fault(answer=Response.json({"message": "No van."}, 400)), shipping(orders[3]))

    await take_turn(server)

    done = await assistant.call("get_change", change_id=job)
    assert (done["status"], done["progress"]) == ("partly_applied", {"applied": 3, "failed": 1, "skipped": 1})
    skipped, failed, *_ = done["rows"]
    assert (skipped["row"], skipped["status"]) == (f"order {orders[1]['increment_id']}", "skipped")
    assert failed["reason"] == "Magento refused: No van."


async def test_a_running_job_shows_progress_and_stops_after_its_row(server, assistant, job, orders, demo):
    demo.inject(Fault(hang=True), shipping(orders[2]))
    running = asyncio.create_task(take_turn(server))
    await until(lambda: sent(demo, "/ship") == 3)

    cancelled = await assistant.call("cancel_change", change_id=job)
    assert (cancelled["status"], cancelled["progress"]) == (
        "running",
        {"applied": 2, "applying": 1, "queued": 2},
    )
    demo.release()
    await running

    done = await assistant.call("get_change", change_id=job)
    assert (done["status"], done["progress"]) == ("cancelled", {"applied": 3, "cancelled": 2})
    assert shipments(demo, orders) == [1, 1, 1, 0, 0]


async def test_a_queued_job_is_cancelled_at_once(server, assistant, job, demo):
    assert (await assistant.call("cancel_change", change_id=job))["status"] == "cancelled"
    await take_turn(server)
    assert sent(demo, "/ship") == 0


@pytest.mark.parametrize(
    "since",
    [
        "UPDATE admins SET active = false",
        "UPDATE oauth_connections SET scopes = '{read}'",
        "UPDATE roles SET withheld_tools = '{create_shipment}'",
    ],
)
async def test_a_job_stops_when_its_rights_end(server, job, demo, db, since):
    await db.execute(since)
    await take_turn(server)
    assert await db.fetchval("SELECT status FROM changes WHERE id = $1", job) == "cancelled"
    assert sent(demo, "/ship") == 0


async def test_a_job_is_no_way_round_a_withheld_tool_or_a_rule(server, assistant, parcels, demo):
    limited = await server.assistant(resources=["Magento_Sales::ship"], withheld_tools=["create_shipment"])
    assert "may not use" in await limited.refusal("bulk_ship_orders", **parcels)

    server.configure(approval_rules=[{"tools": ["create_shipment"]}])
    waiting = await assistant.confirm(await assistant.preview("bulk_ship_orders", **parcels))
    await take_turn(server)
    assert (waiting["status"], sent(demo, "/ship")) == ("awaiting_approval", 0)

    await as_person(server, approvals.approve, waiting["change_id"])
    await take_turn(server)
    assert sent(demo, "/ship") == 5


@pytest.mark.parametrize("answer", OUTAGES.values(), ids=OUTAGES)
async def test_a_job_waits_while_the_store_is_down(server, assistant, job, demo, answer):
    demo.inject(Fault(answer=answer), times=None)
    await take_turn(server)
    assert (await assistant.call("get_change", change_id=job))["progress"] == {"queued": 5}
    demo.clear_faults()
    await take_turn(server)
    assert (await assistant.call("get_change", change_id=job))["status"] == "applied"


async def test_lost_rows_are_settled_and_sent_again_only_if_absent(server, assistant, job, orders, demo):
    demo.inject(Fault(drop=True), shipping(orders[0]))
    demo.inject(Fault(drop=True, commit="first"), shipping(orders[1]))
    server.configure(settle_seconds=0.05)
    async with server.keeping():
        await reaches(assistant, job, "applied")
    assert (shipments(demo, orders), sent(demo, "/ship")) == ([1] * 5, 6)


async def test_a_job_resumes_after_its_keeper_is_killed(store, demo, database_url, orders, parcels):
    demo.inject(Fault(hang=True), shipping(orders[2]))
    settings = {"allow_writes": True, "settle_seconds": 1, "store_timeout": 3, "rate_limit": 0}
    with running_daemon(database_url, store, **settings) as daemon:
        async with httpx2.AsyncClient(timeout=90, trust_env=False, verify=False) as http:
            assistant = Assistant(http, daemon.mcp_url, owner_token(database_url))
            preview = await assistant.preview("bulk_ship_orders", **parcels)
            confirming = asyncio.create_task(assistant.confirm(preview))
            await until(lambda: sent(demo, "/ship") == 3)

            for child in psutil.Process(daemon.pid).children():
                child.kill()
            await asyncio.gather(confirming, return_exceptions=True)
            demo.release()  # the dead keeper's request is committed after all

            done = await reaches(assistant, preview["plan_id"], "applied")
    assert done["progress"] == {"applied": 5}
    assert (shipments(demo, orders), sent(demo, "/ship")) == ([1] * 5, 5)
