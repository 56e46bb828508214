"""On a real daemon, where each kept-alive connection has a worker of its own."""

import asyncio
from contextlib import AsyncExitStack

import httpx2

from tests.server.changes.scene import lift, restrict
from tests.server.mcp.client import LIST_STORES
from tests.support.daemon import running_daemon
from tests.support.mcp import Assistant
from tests.support.server import add_admin
from tests.support.tokens import add_token


async def test_workers_share_one_allowance_and_all_see_a_change_at_once(store, database_url, db):
    token = await add_token(db, await add_admin(db, "ada", ["Magento_Backend::all"]))
    async with AsyncExitStack() as stack:
        daemon = stack.enter_context(running_daemon(database_url, store, rate_limit=25))
        clients = [httpx2.AsyncClient(timeout=60, trust_env=False, verify=False) for _ in range(4)]
        assistants = [Assistant(await stack.enter_async_context(c), daemon.mcp_url, token) for c in clients]

        async def on_each(method, params=None):
            return await asyncio.gather(*(each.request(method, params) for each in assistants))

        answers = [each.json() for _ in range(10) for each in await on_each("tools/call", LIST_STORES)]
        assert [each["result"]["isError"] for each in answers].count(False) == 25
        assert await db.fetchval("SELECT count(*) FROM audit_log WHERE event = 'call_refused'") == 1
        counting = (
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE $1"
        )
        assert await db.fetchval(counting, "%INSERT INTO rate_counters%") == 4

        assert all('"get_order"' in each.text for each in await on_each("tools/list"))
        await restrict(db, "denied", "get_order")
        assert not any('"get_order"' in each.text for each in await on_each("tools/list"))
        await lift(db, "denied", "get_order")
        assert all('"get_order"' in each.text for each in await on_each("tools/list"))
        await db.execute("UPDATE roles SET resources = '{}' WHERE name = 'ada'")
        assert not any('"get_order"' in each.text for each in await on_each("tools/list"))
        await db.execute("UPDATE admins SET active = false")
        assert [each.status_code for each in await on_each("tools/list")] == [401] * 4
