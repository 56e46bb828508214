"""The soak's own PostgreSQL, with stock settings, and what Storehand has recorded in it."""

import asyncio
import re
from collections import Counter
from contextlib import contextmanager
from decimal import Decimal

import orjson
import psutil

from server.db.cluster import private_cluster
from server.db.connection import connected
from tests.soak.waiting import until

_AUDITED = """(id, 'change_' || status) IN (SELECT detail->>'change_id', event FROM audit_log)"""


class Postgres:
    def __init__(self, folder, url):
        self._folder, self.url = folder, url

    async def stop(self, number):
        """SIGINT is PostgreSQL's fast shutdown. SIGQUIT is like a crash: it starts again from its log."""
        pid_file = self._folder / "postgres" / "data" / "postmaster.pid"
        psutil.Process(int(pid_file.read_text().split()[0])).send_signal(number)

        async def stopped():
            return not pid_file.exists()

        await until(stopped)

    async def start(self):
        def visit():  # which starts it, and leaves it to the user who came first
            with private_cluster(self._folder):
                pass

        await asyncio.to_thread(visit)

    async def fetch(self, query, *values):
        async with connected(self.url) as db:
            return await db.fetch(query, *values)

    async def count(self, rows):
        [(count,)] = await self.fetch(f"SELECT count(*) FROM {rows}")
        return count

    async def logged_effects(self):
        effects = Counter()
        singles = f"""SELECT tool, arguments::text, plan::text FROM changes
                      WHERE status = 'applied' AND tool NOT LIKE 'bulk%' AND {_AUDITED}"""
        for tool, arguments, plan in await self.fetch(singles):
            if tool == "update_stock":
                [count] = [each for each in orjson.loads(plan)["changes"] if each["field"] == "quantity"]
                effects[orjson.loads(arguments)["sku"]] += _rise(count["before"], count["after"])
            else:
                effects.update(re.findall(r"(?:note|refund|parcel)-\d+", arguments))
        rows = f"""SELECT key, fields::text FROM batch_rows
                   WHERE status = 'applied' AND change_id IN (SELECT id FROM changes WHERE {_AUDITED})"""
        for sku, text in await self.fetch(rows):
            fields = orjson.loads(text)
            [name] = [name for name in fields["done"] if name.startswith("quantity")]
            effects[sku] += _rise(fields["before"][name], fields["done"][name])
        return effects

    async def unsettled(self):
        rows = await self.fetch(
            """SELECT format('%s (%s) is %s', id, tool, status) FROM changes
               WHERE status IN ('queued', 'running', 'applying', 'outcome_unknown')
               UNION ALL SELECT format('%s of %s is %s', key, change_id, status) FROM batch_rows
               WHERE status IN ('applying', 'outcome_unknown')
               UNION ALL SELECT format('%s is still locked by %s', entity, change_id) FROM entity_locks"""
        )
        return [text for (text,) in rows]


def _rise(before, after):
    return int(Decimal(str(after)) - Decimal(str(before)))


@contextmanager
def running_postgres(folder):
    with private_cluster(folder) as url:
        yield Postgres(folder, url)
