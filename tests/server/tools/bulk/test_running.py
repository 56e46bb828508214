"""A batch plan as a job: large previews, approval, trouble with the store, crashes and schedules."""

import asyncio

import httpx2
import psutil
import pytest

from server.changes import approvals
from server.changes.batches import running
from server.demo import Fault
from server.demo.faults import proxy_page
from server.demo.rest.settings import InputLimits
from tests.server.changes.scene import as_person, in_hours, reaches, sent, until
from tests.server.tools.bulk.scene import (
    TOOL,
    applied,
    finished,
    held,
    many,
    posts_to,
    quantity_of,
    set_price,
    set_quantity,
    undone,
)
from tests.support.daemon import running_daemon
from tests.support.mcp import Assistant
from tests.support.tokens import owner_token
from workers.messages import Response


def priced(skus, price=12):
    return [{"sku": sku, "price": price} for sku in skus]


def restocked(skus):
    return [{"sku": sku, "quantity_change": 3} for sku in skus]


def prices(demo, skus):
    return [float(held(demo, sku)) for sku in skus]


async def test_a_large_preview_is_a_job_and_one_approval_covers_all(server, assistant, demo, db, monkeypatch):
    skus = many(demo, 620)
    monkeypatch.setattr(running, "_PICK_UP_SECONDS", 0)
    server.configure(default_approvals=["many_rows"])
    call = {"filter": {"query": "M-0"}, "reprice": {"amount": 2}}

    started = await assistant.call(TOOL, **call)
    assert (started["status"], started["row_count"]) == ("previewing", 620)
    assert (await assistant.confirm(started))["status"] == "previewing"
    async with server.keeping():
        preview = await reaches(assistant, started["plan_id"], "preview")
        assert (preview["row_count"], len(preview["rows"])) == (620, 20)
        assert preview["batch"]["largest_price_rise_percent"] == "20.0"
        assert preview["needs_approval"] == ["more than 100 rows"]
        last = await assistant.call("get_change", change_id=preview["plan_id"], first_row=600)
        assert [row["row"] for row in last["rows"]] == skus[600:]
        assert await db.fetchval("SELECT length(plan::text) FROM changes") < 2000

        waiting = await assistant.call(TOOL, **call, confirm=True, plan_id=preview["plan_id"])
        assert (waiting["status"], set(prices(demo, skus))) == ("awaiting_approval", {10})
        await as_person(server, approvals.approve, waiting["change_id"])
        await reaches(assistant, waiting["change_id"], "applied")

    assert (set(prices(demo, skus)), sent(demo, "/base-prices"), demo.shop.stale_prices) == ({12}, 2, {})
    [found] = (await assistant.call("search_changes", about=skus[300]))["items"]
    assert found["change_id"] == waiting["change_id"]


async def test_rows_that_moved_are_skipped_and_named(assistant, shop, demo, skus, keeper):
    preview = await assistant.preview(TOOL, rows=[*priced(skus[:4]), {"sku": skus[4], "special_price": 8}])
    for sku, price in ((skus[0], 11), (skus[1], 12), (skus[4], 7)):
        await set_price(shop, sku, price)
    await shop.send("DELETE", "products/{}", skus[2])

    outcome = await finished(assistant, preview)

    assert outcome["status"] == "partly_applied"
    assert outcome["progress"] == {"applied": 1, "skipped": 3, "unchanged": 1}
    assert [(row["row"], row["reason"]) for row in outcome["rows"][:3]] == [
        (skus[0], "price is now 11.00, not 10.00."),
        (skus[2], "It no longer exists."),
        (skus[4], "price is now 7.00, not 10.00."),
    ]
    assert (await undone(assistant, outcome))["row_count"] == 1
    assert prices(demo, [skus[0], skus[1], skus[3]]) == [11, 12, 10]
    assert "already been undone" in await assistant.refusal("undo_change", change_id=outcome["change_id"])


async def test_it_keeps_to_the_stores_input_limits(assistant, shop, demo, skus, keeper):
    demo.input_limits = InputLimits(max_page_size=4, max_list_items=4)
    await applied(assistant, filter={"skus": skus}, set={"price": 12, "quantity": 9})
    assert (prices(demo, skus), await quantity_of(shop, skus[-1])) == ([12] * 6, 9)
    assert not demo.shop.stale_prices


async def test_what_magento_ignores_or_refuses_is_not_called_done(assistant, demo, skus, keeper):
    rejection = {"message": "Invalid attribute %fieldName = %fieldValue.", "parameters": ["SKU", skus[0]]}
    demo.inject(Fault(answer=Response.json([rejection])), posts_to("/base-prices"))
    outcome = await finished(assistant, await assistant.preview(TOOL, rows=priced(skus[:2])))
    assert (outcome["status"], [row["reason"] for row in outcome["rows"]]) == (
        "failed",
        [f"Magento refused: Invalid attribute SKU = {skus[0]}.", "The store does not show the new price."],
    )


@pytest.mark.parametrize("answer", [Response.json({"message": "No."}, 400), Response.json([])])
async def test_a_price_index_left_stale_is_said_to_be(assistant, shop, demo, skus, keeper, answer):
    demo.inject(Fault(answer=answer), posts_to("/tier-prices-delete"))
    [warning] = (await applied(assistant, rows=priced(skus)))["warnings"]
    assert warning.startswith("Still to do")
    assert "indexer:reindex" in warning


async def test_it_backs_off_and_goes_on(assistant, demo, db, skus, by_hand):
    job = await by_hand.queue(rows=priced(skus))
    demo.inject(Fault(answer=proxy_page(429)), posts_to("/base-prices"), times=3)
    await by_hand.turn(3)
    paused = await assistant.call("get_change", change_id=job)
    assert (paused["progress"], "429" in paused["reason"]) == ({"queued": 6}, True)
    assert await db.fetchval("SELECT setbacks FROM changes WHERE resume_at IS NOT NULL") == 3

    done = await by_hand.ended(job)
    assert (done["status"], done.get("reason"), prices(demo, skus)) == ("applied", None, [12] * 6)


@pytest.mark.parametrize("commit", ["first", "later", "never"])
async def test_a_lost_difference_is_applied_once(shop, demo, db, skus, by_hand, commit):
    job = await by_hand.queue(rows=restocked(skus))
    demo.inject(Fault(drop=True, commit=commit), posts_to("/source-items"))
    await by_hand.turn(3)
    if commit != "first":
        assert sent(demo, "/source-items") == 1
        assert await db.fetchval("SELECT count(*) FROM entity_locks") == 2
    demo.commit_late()
    await by_hand.let_pass(1)

    assert (await by_hand.ended(job))["progress"] == {"applied": 6}
    assert [await quantity_of(shop, sku) for sku in skus] == [8] * 6
    assert await db.fetchval("SELECT count(*) FROM entity_locks") == 0


async def test_a_lost_difference_that_cannot_be_told_is_not_sent_again(shop, demo, skus, by_hand):
    job = await by_hand.queue(rows=restocked(skus[:1]))
    demo.inject(Fault(drop=True, commit="later"), posts_to("/source-items"))
    await by_hand.turn()
    demo.commit_late()
    await set_quantity(shop, skus[0], 7)  # one was shipped
    await by_hand.let_pass(1)
    assert (await by_hand.ended(job))["progress"] == {"outcome_unknown": 1}
    assert await quantity_of(shop, skus[0]) == 7


async def test_two_undos_take_a_difference_off_once(assistant, shop, skus, by_hand):
    job = await by_hand.queue(rows=restocked(skus[:2]))
    await set_quantity(shop, skus[0], 20)
    await by_hand.ended(job)
    assert await quantity_of(shop, skus[0]) == 23
    first, second = [await by_hand.queue("undo_change", change_id=job) for _ in range(2)]
    assert [(await by_hand.ended(each))["status"] for each in (first, second)] == ["applied", "failed"]
    assert [await quantity_of(shop, sku) for sku in skus[:2]] == [20, 5]


async def test_a_cancelled_job_keeps_its_rows_and_can_be_undone(assistant, demo, skus, by_hand):
    job = await by_hand.queue(rows=priced(skus))
    await by_hand.turn()
    cancelled = await assistant.call("cancel_change", change_id=job)
    assert (cancelled["status"], cancelled["progress"]) == ("cancelled", {"applied": 2, "cancelled": 4})
    assert prices(demo, skus) == [12] * 2 + [10] * 4
    await by_hand.ended(await by_hand.queue("undo_change", change_id=job))
    assert prices(demo, skus) == [10] * 6


async def test_it_waits_for_a_locked_product_and_stops_without_the_right(assistant, demo, db, skus, by_hand):
    other = await by_hand.queue(rows=priced(skus[2:3], 11), apply_at=in_hours(5))
    job = await by_hand.queue(rows=priced(skus))
    await db.execute("UPDATE changes SET status = 'outcome_unknown' WHERE id = $1", other)
    await db.execute("INSERT INTO entity_locks VALUES ($1, $2)", f"product {skus[2].lower()}", other)
    await by_hand.turn(3)
    assert other in (await assistant.call("get_change", change_id=job))["reason"]

    await db.execute("UPDATE oauth_connections SET scopes = array_remove(scopes, 'write:prices')")
    stopped = await by_hand.ended(job)
    assert (stopped["status"], "write:prices" in stopped["reason"]) == ("cancelled", True)
    assert prices(demo, skus) == [12] * 2 + [10] * 4


async def test_it_keeps_to_a_schedule_and_a_blocked_revert_raises_an_alert(
    server, shop, demo, db, skus, by_hand
):
    job = await by_hand.queue(rows=priced(skus), apply_at=in_hours(1), revert_at=in_hours(3))
    assert ((await by_hand.ended(job))["status"], prices(demo, skus)) == ("scheduled", [10] * 6)
    await by_hand.let_pass(1.5)
    assert ((await by_hand.ended(job))["status"], prices(demo, skus)) == ("applied", [12] * 6)

    await set_price(shop, skus[0], 15)
    await db.execute("DELETE FROM oauth_connections")  # the revert was authorised with the change
    for hours in (2, 0.01):
        await by_hand.let_pass(hours)
        await by_hand.turn(8)

    assert prices(demo, skus) == [15] + [10] * 5
    [revert] = await as_person(server, approvals.waiting)
    assert (revert.undoes, revert.status, job in revert.alert) == (job, "partly_applied", True)


async def test_a_revert_that_waits_for_the_store_raises_an_alert_and_goes_on(server, demo, skus, by_hand):
    await by_hand.ended(await by_hand.queue(rows=priced(skus), revert_at=in_hours(1)))
    demo.inject(Fault(answer=proxy_page(429)), posts_to("/base-prices"), times=None)
    for hours in (2, 0.01):
        await by_hand.let_pass(hours)
        await by_hand.turn(3)
    [revert] = await as_person(server, approvals.waiting)
    assert "429" in revert.alert

    demo.clear_faults()
    assert ((await by_hand.ended(revert.id))["status"], prices(demo, skus)) == ("applied", [10] * 6)


async def test_a_row_that_is_cancelled_half_done_is_reindexed_and_undoable(assistant, demo, skus, by_hand):
    job = await by_hand.queue(rows=[{"sku": skus[0], "price": 12, "quantity": 9}])
    demo.inject(Fault(answer=proxy_page(429)), posts_to("/source-items"))
    await by_hand.turn()
    cancelled = await assistant.call("cancel_change", change_id=job)
    assert (cancelled["progress"], demo.shop.stale_prices) == ({"partly_applied": 1}, {})
    undo = await assistant.preview("undo_change", change_id=job)
    assert undo["batch"]["rows_by_field"] == {"price": 1}


async def test_a_scheduled_batch_needs_its_rights_when_its_time_comes(server, demo, db, skus, by_hand):
    await by_hand.queue(rows=priced(skus), apply_at=in_hours(1))
    await db.execute("UPDATE oauth_connections SET scopes = array_remove(scopes, 'write:prices')")
    for hours in (2, 0.01):
        await by_hand.let_pass(hours)
        await by_hand.turn(2)
    [blocked] = await as_person(server, approvals.waiting)
    assert (blocked.status, prices(demo, skus)) == ("cancelled", [10] * 6)


async def test_a_script_applies_it_in_one_step_and_once(server, shop, skus, keeper):
    script = await server.assistant(for_scripts=True)
    call = {"rows": restocked(skus[:1]), "confirm": True, "idempotency_key": "delivery 7"}
    first = await script.call(TOOL, **call)
    await reaches(script, first["change_id"], "applied")
    assert (await script.call(TOOL, **call))["change_id"] == first["change_id"]
    assert await quantity_of(shop, skus[0]) == 8


async def test_it_resumes_after_its_keeper_is_killed(store, shop, demo, database_url, skus):
    demo.inject(Fault(hang=True), posts_to("/source-items"))
    rows = [row | {"price": 12} for row in restocked(skus)]
    with running_daemon(database_url, store, allow_writes=True, rate_limit=10**6) as daemon:
        async with httpx2.AsyncClient(timeout=90, trust_env=False, verify=False) as http:
            assistant = Assistant(http, daemon.mcp_url, owner_token(database_url))
            preview = await assistant.preview(TOOL, rows=rows)
            confirming = asyncio.create_task(assistant.confirm(preview))
            await until(lambda: sent(demo, "/source-items"))

            for child in psutil.Process(daemon.pid).children():
                child.kill()
            await asyncio.gather(confirming, return_exceptions=True)
            demo.release()  # the dead keeper's request is committed after all

            await reaches(assistant, preview["plan_id"], "applied")
    assert [await quantity_of(shop, sku) for sku in skus] == [8] * 6
    assert (sent(demo, "/source-items"), sent(demo, "/base-prices"), demo.shop.stale_prices) == (1, 1, {})


async def test_a_revert_takes_back_what_an_earlier_undo_failed_to(demo, skus, by_hand):
    job = await by_hand.queue(rows=priced(skus[:4]), revert_at=in_hours(1))
    await by_hand.ended(job)
    demo.inject(Fault(answer=Response.json({"message": "No."}, 400)), posts_to("/base-prices"))
    undo = await by_hand.ended(await by_hand.queue("undo_change", change_id=job))
    assert (undo["status"], prices(demo, skus[:4])) == ("partly_applied", [12, 12, 10, 10])
    await by_hand.let_pass(2)
    await by_hand.turn(8)
    assert prices(demo, skus) == [10] * 6
