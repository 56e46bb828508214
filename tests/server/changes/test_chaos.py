"""Refunds through a real daemon, while its workers are killed and the store's answers go missing."""

import asyncio
import random
from collections import Counter
from contextlib import suppress
from decimal import Decimal

import httpx2
import psutil
import pytest

from server.demo import Fault, proxy_page
from tests.server.changes.scene import is_write
from tests.support.daemon import running_daemon
from tests.support.mcp import Assistant, ToolFailed
from tests.support.tokens import owner_token

AMOUNTS = ("1.00", "2.00")  # two on each order, so that they also contend for it
AT_ONCE = 12
REFUNDS_PER_KILL = 4
SETTINGS = {
    "allow_writes": True,
    "default_approvals": "none",
    "rate_limit": 0,
    "write_rate_limit": 0,
    "settle_seconds": 1.5,
    "store_timeout": 4,
}
FAULTS = [
    Fault(drop=True),
    Fault(drop=True, commit="first"),
    Fault(drop=True, commit="later", commit_after=0.4),
    Fault(answer=proxy_page(504), commit="later", commit_after=0.4),
    Fault(delay=0.2),  # time to be killed in, with the request under way
]


@pytest.fixture
def demo_options(count):
    return {"orders": 2 * count}


def refundable_orders(demo):
    refunded = {memo["order_id"] for memo in demo.shop.creditmemos.values()}
    return [
        order
        for order in demo.shop.orders.values()
        if order["state"] == "complete"
        and order["payment"]["method"] != "demo_card"
        and order["entity_id"] not in refunded
    ]


async def answer(assistant, tool, **arguments):
    """As a stubborn client would: the same call again, until it gets a preview or an outcome."""
    while True:
        try:
            return await assistant.call(tool, **arguments)
        except ToolFailed as failure:
            if failure.outcome:
                return failure.outcome
            if not any(cause in str(failure) for cause in ("busy", "again", "did not answer")):
                raise
        except httpx2.TransportError:
            pass
        await asyncio.sleep(0.5)


async def refund(assistant, turns, arguments):
    async with turns:
        plan_id = (await answer(assistant, "create_credit_memo", **arguments))["plan_id"]
    while True:
        async with turns:
            outcomes = await asyncio.gather(
                *(answer(assistant, "apply_change", plan_id=plan_id) for _ in range(2))
            )
        if applied := [each for each in outcomes if each["status"] == "applied"]:
            assert applied[0] == applied[-1]
            return applied[0]
        assert {each["status"] for each in outcomes} <= {"preview", "outcome_unknown", "not_applied"}, (
            outcomes
        )
        # The other refund on the order went first, and a new preview came back.
        plan_id = outcomes[-1].get("plan_id") or outcomes[-1]["change_id"]
        if outcomes[-1]["status"] != "preview":
            await asyncio.sleep(1)


async def kill_at_random(master, memos, chance, killed):
    """Paced by progress. By the clock, a slow machine's keeper would die each time before it had settled
    anything, and then wait out its back-off."""
    first = len(memos)
    while True:
        await asyncio.sleep(chance.uniform(0.02, 0.2))
        if len(memos) - first < (len(killed) + 1) * REFUNDS_PER_KILL:
            continue
        with suppress(psutil.NoSuchProcess, IndexError):
            victim = chance.choice(master.children())
            victim.kill()
            killed.append(victim)


@pytest.mark.timeout(900)
@pytest.mark.parametrize("count", [100, pytest.param(500, marks=pytest.mark.long)])
async def test_each_refund_makes_one_credit_memo(count, store, demo, database_url, db):
    orders, earlier, killed = refundable_orders(demo), set(demo.shop.creditmemos), []
    wanted = [(order, amount) for order in orders for amount in AMOUNTS][:count]
    assert len(wanted) == count
    chance = random.Random(3)
    for fault in FAULTS:
        demo.inject(fault, lambda request: is_write(request) and chance.random() < 0.06, times=None)

    with running_daemon(database_url, store, **SETTINGS) as daemon:
        master = psutil.Process(daemon.pid)
        killing = asyncio.create_task(kill_at_random(master, demo.shop.creditmemos, random.Random(4), killed))
        async with httpx2.AsyncClient(timeout=90, trust_env=False, verify=False) as http:
            assistant, turns = (
                Assistant(http, daemon.mcp_url, owner_token(database_url)),
                asyncio.Semaphore(AT_ONCE),
            )
            try:
                outcomes = await asyncio.gather(
                    *(
                        refund(assistant, turns, {"order": order["increment_id"], "adjustment": amount})
                        for order, amount in wanted
                    )
                )
            finally:
                killing.cancel()

    made = [memo for memo_id, memo in demo.shop.creditmemos.items() if memo_id not in earlier]
    assert Counter((memo["order_id"], memo["grand_total"].base) for memo in made) == Counter(
        (order["entity_id"], Decimal(amount)) for order, amount in wanted
    )
    assert sorted(each["result"]["credit_memo"] for each in outcomes) == sorted(
        memo["increment_id"] for memo in made
    )
    assert dict(
        await db.fetch(
            "SELECT status, count(*) FROM changes WHERE attempts > 0 AND status <> 'superseded' GROUP BY 1"
        )
    ) == {"applied": count}
    assert await db.fetchval("SELECT count(*) FROM entity_locks") == 0
    # Or the test has proved nothing.
    happened = dict(await db.fetch("SELECT event, count(*) FROM audit_log GROUP BY 1"))
    print(f"{len(killed)} processes killed; {happened}")
    assert len(killed) >= count // 10
    assert happened["change_outcome_unknown"] >= count * 0.06
    assert happened["change_not_applied"] >= count // 100 * 2
