"""Who a stdio process is, and what it does in place of a daemon."""

from dataclasses import replace

import pytest

from server.changes import approvals, records
from server.changes.standing import session_of
from server.db.connection import connected
from server.db.presence import announce_keeper, keeper_is_present
from server.demo import Fault
from server.errors import OperatorError
from server.keeper.stand_in import stand_in_chores
from server.magento.model import StoreModel
from server.runtime import open_links
from tests.server.changes.scene import as_person, goodwill, is_write, memos, reaches, until
from tests.support.server import add_admin


async def test_the_role_and_the_admins_standing_count_from_the_next_message(server, stdio, db):
    server.configure(audit_reads="personal_data")
    peer = await stdio(["read"])
    assert (await peer.call("search_orders"))["items"][0]["customer_email"].startswith("[email:")
    await add_admin(db, "catalogue", ["Magento_Catalog::products"])
    await db.execute("UPDATE admins SET role = 'catalogue' WHERE name = 'ada'")
    assert "Unknown tool" in (await peer.request("tools/call", {"name": "search_orders"}))["error"]["message"]
    entries = await db.fetch("SELECT event, admin, client FROM audit_log ORDER BY id")
    assert [tuple(each) for each in entries] == [
        (event, "ada", "stdio") for event in ("local_connection_created", "read", "call_refused")
    ]

    await db.execute("UPDATE admins SET active = false WHERE name = 'ada'")
    assert (await peer.request("tools/list"))["error"]["code"] == 401
    with pytest.raises(OperatorError, match="has been disabled"):
        await peer.last_words()


async def test_processes_with_the_same_grants_are_one_connection(server, stdio, shop, db):
    server.configure(rate_limit=2)
    grants = ["read", "write:sales"]
    first, second, other = await stdio(grants), await stdio(grants), await stdio()
    plan_id = (await first.call("hold_order", order=(await shop.order())["increment_id"]))["plan_id"]
    assert "has no plan" in await other.call("apply_change", plan_id=plan_id)
    assert (await second.call("apply_change", plan_id=plan_id))["status"] == "applied"
    assert (await first.call("list_stores")).startswith("Rate limit: at most 2 calls")

    # Work that is done later must not get more than the process was given.
    async with open_links(server.runtime) as links:
        assert (await session_of(links, await records.find(db, plan_id))).caller.grants == {*grants}


async def test_it_runs_jobs_and_settles_outcomes(server, stdio, shop, demo):
    server.configure(settle_seconds=0.05)
    peer, orders = await stdio(), [await shop.order() for _ in range(3)]
    rows = [
        {"order": each["increment_id"], "tracking_number": f"T{each['entity_id']}"} for each in orders[1:]
    ]
    job = await peer.apply("bulk_ship_orders", rows=rows, carrier_code="ups")
    await reaches(peer, job["change_id"], "applied")

    demo.inject(Fault(drop=True), is_write)
    lost = await peer.apply("hold_order", order=orders[0]["increment_id"])
    assert lost["status"] == "outcome_unknown"
    await reaches(peer, lost["change_id"], "not_applied")


def test_with_writes_off_it_leaves_other_processes_jobs_alone(server):
    settings = server.runtime.settings
    assert "jobs" in stand_in_chores(settings)
    assert "jobs" not in stand_in_chores(settings.model_copy(update={"allow_writes": False}))


async def test_it_replaces_a_stale_model(server, stdio):
    fresh = server.runtime.model
    server.runtime = replace(server.runtime, model=StoreModel())
    peer = await stdio()
    await until(lambda: peer.answerer.runtime.model.views == fresh.views)
    assert fresh.zone().key in (await peer.request("server/discover"))["result"]["instructions"]


async def test_a_person_is_sent_to_the_command_and_may_decide_after_it_has_ended(server, stdio, shop, demo):
    server.configure(approval_rules=[{"tools": ["create_credit_memo"]}])
    peer, order = await stdio(), await shop.order(invoiced=True)
    waiting = await peer.apply("create_credit_memo", **goodwill(order))
    assert f"`storehand approve {waiting['change_id']}`" in waiting["next"]
    assert "console" not in waiting["next"]
    peer.end_input()
    await peer.last_words()

    assert (await as_person(server, approvals.approve, waiting["change_id"])).status == "applied"
    assert len(memos(demo, order)) == 1


async def test_scheduling_takes_a_keeper_on_the_same_database(stdio, shop, db, database_url, postgres):
    peer = await stdio()
    tomorrow = str(await db.fetchval("SELECT current_date + 2"))
    hold = {"order": (await shop.order())["increment_id"]}
    async with connected(postgres.url) as elsewhere:
        await announce_keeper(elsewhere)
        for when in ("apply_at", "revert_at"):
            assert "need the daemon" in await peer.call("hold_order", **hold, **{when: tomorrow})

    async with connected(database_url) as keeper:
        await announce_keeper(keeper)
        assert (await peer.apply("hold_order", **hold, apply_at=tomorrow))["status"] == "scheduled"
        preview = await peer.call("hold_order", **hold, revert_at=tomorrow)

    async def keeper_has_gone():
        return not await keeper_is_present(db)

    await until(keeper_has_gone)
    assert "need the daemon" in await peer.call("apply_change", plan_id=preview["plan_id"])
