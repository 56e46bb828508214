"""The figures of docs/history.md. Run with `-s` to see them."""

import statistics
import time
import tracemalloc

import pytest

from server.audit import export, reading
from server.db import migrate

pytestmark = [pytest.mark.long, pytest.mark.timeout(900)]

ENTRIES, CHANGES = 1_000_000, 100_000


async def measure(visitor, path, runs=5, **query):
    seconds = []
    for _ in range(runs):
        began = time.perf_counter()
        response = await visitor.http.get(path, params=query)
        seconds.append(time.perf_counter() - began)
    print(f"{statistics.median(seconds) * 1000:7.0f} ms  {path} {query}")
    return response


async def test_an_audit_log_of_a_million_entries(owner, db):
    [upgrade] = [each.sql for each in migrate.migrations() if (each.series, each.number) == ("server", 10)]
    for name in ("event", "admin", "client", "tool", "change", "job"):
        await db.execute(f"DROP INDEX audit_log_{name}")
    await db.execute(
        """INSERT INTO audit_log (at, event, admin, client, address, detail)
           SELECT now() - ($1 - n) * interval '7 seconds',
                  CASE WHEN n <= 60 THEN 'role_changed' ELSE 'change_' || n % 9 END,
                  CASE WHEN n <= 60 THEN 'gone' ELSE 'admin' || n % 20 END, 'client' || n % 7, '192.0.2.1',
                  jsonb_build_object('tool', 'tool' || n % 90,
                                     'change_id', 'ch_' || left(md5((n / 3)::text), 16))
           FROM generate_series(1, $1) n""",
        ENTRIES,
        timeout=600,
    )
    began = time.perf_counter()
    await db.execute(upgrade, timeout=600)
    print(f"\n{time.perf_counter() - began:7.1f} s   indexing")
    await db.execute("ANALYZE audit_log", timeout=600)
    [deep] = await reading.entries(db, reading.Filter(), 1, skipping=ENTRIES - 1000)

    for query, rows in [
        ({}, 50),
        ({"start": str(reading.Position.of(deep))}, 50),
        ({"admin": "gone"}, 50),
        ({"event": "role_"}, 50),
        ({"event": "change_"}, 50),
        ({"tool": "tool7", "admin": "admin7", "client": "client3"}, 50),
        ({"change_id": deep["detail"]["change_id"]}, 3),
        ({"tool": "tool7", "admin": "admin8"}, 0),  # each is common, but they never meet
    ]:
        assert (await measure(owner, "/audit", **query)).text.count('<th scope="row">') == rows
    for suffix, headings in (("csv", 1), ("jsonl", 0)):
        file = await measure(owner, "/audit/export", 1, format=suffix, part=1)
        assert file.content.count(b"\n") == export.MOST_ENTRIES + headings

    tracemalloc.start()
    part = await export.part_of(db, reading.Filter(), export.FORMATS["jsonl"])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    print(f"{peak / 2**20:7.1f} MB  to export {len(part.content) / 2**20:.1f} MB")
    assert peak < 2 * export.MOST_MEGABYTES * 2**20


async def test_a_history_of_many_changes(owner, assistant, shop, db):
    await assistant.apply("update_product", sku=shop.sku, attributes={"price": "31.00"})
    await db.execute(
        f"""CREATE TEMPORARY TABLE copies AS SELECT c.*, n FROM changes c, generate_series(2, {CHANGES}) n;
            UPDATE copies SET id = 'ch_' || n, created_at = now() - n * interval '1 minute',
                              entities = ARRAY['product s' || n],
                              revert_at = CASE n % 100 WHEN 0 THEN now() END;
            ALTER TABLE copies DROP n; INSERT INTO changes SELECT * FROM copies; ANALYZE changes""",
        timeout=600,
    )
    for path, query, rows in [
        ("/history", {}, 25),
        ("/history", {"page": CHANGES // 25}, 25),
        ("/history", {"about": "s77"}, 1),
        ("/jobs", {}, 25),
    ]:
        assert (await measure(owner, path, **query)).text.count('<th scope="row">') == rows
