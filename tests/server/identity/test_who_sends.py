"""Everything that is done for a Magento admin goes to the store in their name."""

from datetime import UTC, datetime, timedelta

import pytest

from server import api
from server.changes import approvals, jobs
from server.changes.schedules import run_due
from server.changes.settling import settle_due
from server.demo import Fault
from server.magento.routes import catalog, sales
from server.runtime import open_links
from tests.server.changes.scene import as_person, is_write, reaches
from tests.server.identity.scene import EVERYTHING, HOLD, PAIR, VIEW, senders
from tests.server.plugins.conftest import install, plugin  # noqa: F401
from tests.support.merchandise import Merchandise

pytestmark = pytest.mark.companion


@pytest.fixture
def account(demo):
    return demo.add_account("ada", EVERYTHING)


@pytest.fixture
async def ada(connect, account):
    return await connect(account)


@pytest.fixture
async def number(shop):
    return (await shop.order())["increment_id"]


@pytest.fixture
def keeper_round(server, db):
    """After these hours."""

    async def keeper_round(hours):
        times = ("apply_at", "revert_at", "due_at", "settle_at")
        shifted = ", ".join(f"{name} = {name} - $1::interval" for name in times)
        await db.execute(f"UPDATE changes SET {shifted}", timedelta(hours=hours))
        async with open_links(server.runtime) as links:
            for chore in (settle_due, run_due, run_due):
                await chore(links)

    return keeper_round


def in_hours(hours):
    return (datetime.now(UTC) + timedelta(hours=hours)).isoformat(timespec="seconds")


async def test_changes_approvals_jobs_and_batches(server, demo, shop, ada, number):
    skus = [await Merchandise(shop).product() for _ in range(2)]
    senders(demo)
    await ada.undo(await ada.apply("hold_order", order=number))
    async with server.keeping():
        rows = [{"sku": sku, "price": "25"} for sku in skus]
        batch = await ada.confirm(await ada.preview("bulk_update_products", rows=rows))
        await reaches(ada, batch["change_id"], "applied")

    server.configure(approval_rules=[{"tools": ["hold_order"]}])
    waiting = await ada.confirm(await ada.preview("hold_order", order=number))
    assert (await as_person(server, approvals.approve, waiting["change_id"])).status == "applied"
    assert senders(demo) == {"admin-1"}


async def test_a_job_goes_row_by_row_as_its_admin_and_ends_with_their_connection(
    server, db, demo, shop, account, ada, wait, monkeypatch
):
    monkeypatch.setattr(jobs, "_PATIENCE_SECONDS", 0.001)
    monkeypatch.setattr(jobs, "_ROWS_IN_A_TURN", 1)
    rows = [{"order": (await shop.order())["increment_id"], "tracking_number": f"T{n}"} for n in range(4)]
    shipped_before = len(demo.shop.shipments)
    senders(demo)
    job = await ada.confirm(await ada.preview("bulk_ship_orders", rows=rows, carrier_code="ups"))

    async def after_a_turn():
        async with open_links(server.runtime) as links:
            await jobs.run_jobs(links)
        return await jobs.tally(db, job["change_id"])

    assert await after_a_turn() == {"applied": 1, "queued": 3}
    demo.shop.has_companion = False
    await wait(100)
    assert await after_a_turn() == {"applied": 1, "queued": 3}
    demo.shop.has_companion = True
    await wait()
    assert await after_a_turn() == {"applied": 2, "queued": 2}

    # Magento refuses the next row before Storehand has heard of the new password.
    account["endings"] += 1
    assert await after_a_turn() == {"applied": 2, "failed": 1, "queued": 1}
    await wait()
    assert await after_a_turn() == {"applied": 2, "failed": 1, "cancelled": 1}
    assert (len(demo.shop.shipments) - shipped_before, senders(demo)) == (2, {"admin-1"})


async def test_a_revert_outlasts_its_admin_and_a_scheduled_change_does_not(
    demo, shop, account, ada, number, keeper_round, wait
):
    other = (await shop.order())["increment_id"]
    senders(demo)
    hold = await ada.confirm(
        await ada.preview("hold_order", order=number, apply_at=in_hours(1), revert_at=in_hours(3))
    )
    await ada.confirm(await ada.preview("hold_order", order=other, apply_at=in_hours(3)))

    def held():
        return [each["increment_id"] for each in demo.shop.orders.values() if each["state"] == "holded"]

    demo.shop.has_companion = False
    await wait(100)
    await keeper_round(2)
    assert (hold["status"], held()) == ("scheduled", [])
    demo.shop.has_companion = True
    await wait()
    await keeper_round(0.1)
    assert (held(), senders(demo)) == ([number], {"admin-1"})

    account["barred"] = "the account is inactive"
    await wait()
    await keeper_round(2)
    assert (held(), senders(demo)) == ([], {"admin-1", "the integration"})


async def test_an_unknown_outcome_is_settled_once_its_admin_is_gone(
    db, demo, account, ada, number, keeper_round
):
    preview = await ada.preview("hold_order", order=number)
    demo.inject(Fault(drop=True, commit="later"), is_write)
    assert (await ada.confirm(preview))["status"] == "outcome_unknown"
    demo.commit_late()
    account["barred"] = "the account is inactive"
    demo.requests.clear()
    await keeper_round(1)
    assert await db.fetchval("SELECT status FROM changes") == "applied"
    assert not any(map(is_write, demo.requests))


async def test_names_are_looked_up_as_the_integration(server, demo, connect):
    server.configure(server.runtime.model.model_copy(update={"views": server.runtime.model.views[:1]}))
    ada = await connect(demo.add_account("ada", [PAIR, VIEW]))
    code = list(demo.shop.views.values())[-1]["code"]
    senders(demo)
    await ada.call("search_orders", store=code)
    assert senders(demo) == {"admin-1", "the integration"}


async def test_a_tool_is_withheld_if_rest_would_refuse_the_role_midway(db, demo, connect, number):
    ada = await connect(demo.add_account("ada", [PAIR, HOLD]))
    assert "hold_order" not in await ada.at("profile=all").tools()
    await ada.request("tools/call", {"name": "hold_order", "arguments": {"order": number}})
    reason = await db.fetchval("SELECT detail->>'reason' FROM audit_log WHERE event = 'call_refused'")
    assert reason == f"the role magento:Role of ada #1 lacks {VIEW}, which REST asks for"


async def test_so_is_one_whose_service_asks_for_a_finer_right(demo, connect):
    rights = [PAIR, "Magento_Backend::cache", "Magento_Backend::refresh_cache_type", "Magento_Indexer::index"]
    offered = await (await connect(demo.add_account("ada", rights))).at("profile=all").tools()
    assert {"flush_cache", "set_cache_state", "invalidate_indexers"} & {*offered} == {"flush_cache"}


async def test_so_is_an_undo_or_a_revert_that_the_role_could_not_send(demo, connect, number):
    ada = await connect(demo.add_account("ada", [PAIR, VIEW, HOLD]))
    lacks = "lacks Magento_Sales::unhold"
    assert lacks in await ada.refusal("hold_order", order=number, revert_at=in_hours(1))
    held = await ada.apply("hold_order", order=number)
    assert lacks in await ada.refusal("undo_change", change_id=held["change_id"])


async def test_a_plug_ins_page(plugin, server, demo, from_menu):  # noqa: F811
    @plugin.page("/acme", right=PAIR)
    async def page(store, request):
        order = await store.get(sales.ORDER(1))
        return api.Response.text(f"{order['entity_id']} {store.model.offers(catalog.PRODUCTS)}")

    server.configure()
    ada, bob = [await from_menu(demo.add_account("x", [PAIR, *more])) for more in ([VIEW], [])]
    senders(demo)
    assert (await ada.http.get("/acme")).text == "1 False"
    assert senders(demo) == {"admin-1"}
    assert (await bob.http.get("/acme")).status_code == 403
