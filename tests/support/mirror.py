"""Drives the mirror's keeper by hand, so that no test waits for its pace."""

from contextlib import asynccontextmanager

import pytest

from server.mirror.keeping import keep_mirror
from server.runtime import open_links

_DUE = {
    "follow": "followed_to = least(followed_to, now() - interval '15 seconds')",
    "refollow": "refollowed_to = least(refollowed_to, now() - interval '5 minutes')",
    "sweep": "sweep_due = now()",
    "products": "products_due = now()",
}


class Mirror:
    def __init__(self, links):
        self.links = links

    async def db(self):
        return await self.links.database.connection()

    async def step(self, work):
        """One step of this kind. Returns the state afterwards."""
        db = await self.db()
        if not await db.fetchval("SELECT true FROM mirror_state"):
            await keep_mirror(self.links)
        await db.execute("UPDATE mirror_state SET sweep_due = '2999-01-01', products_due = '2999-01-01'")
        await db.execute(f"UPDATE mirror_state SET {_DUE[work]}")
        while True:
            before = await db.fetchval("SELECT followed_to FROM mirror_state")
            await keep_mirror(self.links)
            state = await db.fetchrow("SELECT * FROM mirror_state")
            # On a slow store, following has come due and gone first.
            if work == "follow" or state["followed_to"] == before:
                return state

    async def sweep(self):
        while (state := await self.step("sweep"))["sweep_at"] or not state["backfilled"]:
            assert not state["trouble"], state["trouble"]

    async def fill(self):
        await self.sweep()
        while await (await self.db()).fetchval(
            "SELECT true FROM mirror_products WHERE due_at <= now() LIMIT 1"
        ):
            await self.step("products")

    async def contents(self):
        db = await self.db()
        return {
            table: sorted(map(tuple, await db.fetch(f"SELECT * FROM mirror_{table}")), key=repr)
            for table in ("orders", "lines", "refunds", "days")
        }

    async def afresh(self):
        await (await self.db()).execute("DELETE FROM mirror_state")
        await self.sweep()
        return await self.contents()


@asynccontextmanager
async def mirror_of(runtime):
    async with open_links(runtime) as links:
        yield Mirror(links)


@pytest.fixture
async def mirror(server):
    server.configure(mirror_pace=1)
    async with mirror_of(server.runtime) as mirror:
        yield mirror
