"""Reports on a million orders, against a tenth of them, plain SQL and the store's API."""

import tempfile
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import median
from time import perf_counter

import httpx2

from server.db.cluster import private_cluster
from server.db.connection import connected
from server.demo import KEYS
from server.magento.reader import StoreReader
from server.mirror import tables
from server.mirror.rows import LineRow, OrderRow, RefundRow
from server.mirror.source import Source
from tests.bench.bulk import has_live_store, weighing
from tests.bench.busy_store import BusyStore
from tests.bench.rows import Row, in_turns
from tests.support.daemon import eventually, running_daemon
from tests.support.demo_store import running_demo_store
from tests.support.mcp import modern_request
from tests.support.postgres import run
from tests.support.stores import Store, live_store
from tests.support.tokens import owner_token

ORDERS = 100_000  # in the small history; the large one has COPIES times as many
COPIES = 10
DAYS = 183
PAGED_ORDERS = 10_000

REPORTS = {
    **{name: {} for name in ("sales_summary", "sales_by_period", "top_products", "order_status_breakdown")},
    **{name: {} for name in ("customer_summary", "sales_by_country", "category_sales", "coupon_performance")},
    **{name: {} for name in ("buyer_segments", "explain_sales_change")},
    "customer_cohorts": {"interval": "quarter"},
    "query_sales": {"measures": ["revenue", "quantity"], "dimensions": ["product", "country"]},
}
_PLAIN = """
    SELECT currency, canceled, count(*), sum(ordered), sum(invoiced), sum(refunded) FROM mirror_orders
    WHERE created_at > now() - interval '1 year' GROUP BY 1, 2"""


def measure_reports(front, rounds):
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="bench-"))
        cluster = stack.enter_context(private_cluster(Path(folder)))
        demo = stack.enter_context(running_demo_store(BusyStore, history=ORDERS, days=DAYS))
        store, small_url = Store(demo.base_url, asdict(KEYS)), _new_database(cluster, "small")
        yield _backfill(small_url, store)
        large_url = _new_database(cluster, "large", like="small")
        run(_lengthen(large_url))
        small, large = (stack.enter_context(_timing(front, url, store)) for url in (small_url, large_url))

        def both(tool, period, rounds):
            sides = [partial(each, tool, period=period, **REPORTS[tool]) for each in (large, small)]
            return [median(times) for times in in_turns(rounds, sides)]

        for work, period, most, turns in (
            ("30-day", "last_30_days", 2, rounds),
            ("all-time", "all_time", COPIES, 1),
        ):
            times = {tool: both(tool, period, turns) for tool in REPORTS}
            tool = max(times, key=lambda each: times[each][0] / times[each][1])
            ours, tenth = times[tool]
            figures = (
                f"{ours:,.0f} ms",
                f"a tenth of the history: {tenth:,.0f} ms",
                f"{ours / tenth:.1f} times",
            )
            yield Row(
                f"The {work} report that grows most: `{tool}`",
                *figures,
                f"{most} times",
                ours / tenth <= most,
            )
            tool = max(times, key=lambda each: times[each][0])
            ours = times[tool][0]
            yield Row(
                f"The slowest {work} report: `{tool}`", f"{ours:,.0f} ms", "", "", "30 s", ours < 30_000
            )

        sides = [partial(large, "sales_summary", period="last_12_months"), lambda: run(_plain(large_url))]
        ours, plain = map(median, in_turns(rounds, sides))
        figures = (f"{ours:.1f} ms", f"one aggregate: {plain:.0f} ms", f"{plain / ours:.1f} times")
        yield Row(
            "`sales_summary` over a year", *figures, "3 times, or 50 ms", plain / ours >= 3 or ours < 50
        )

        if has_live_store():
            days = round(DAYS * PAGED_ORDERS / ORDERS)
            [times] = in_turns(rounds, [partial(small, "sales_summary", period=f"last_{days}_days")])
            yield from _on_a_real_store(median(times), rounds)


def _backfill(url, store):
    with running_daemon(url, store, mirror=True, mirror_pace=1) as daemon, weighing(daemon.pid) as peaks:
        start = perf_counter()
        eventually(lambda: daemon.events("the mirror is complete"), seconds=1800)
        seconds = perf_counter() - start
        unread = "SELECT count(*) FROM mirror_products WHERE read_at IS NULL"
        eventually(lambda: not run(_value(url, unread)), seconds=600)
    run(_value(url, "UPDATE mirror_state SET (sweep_due, products_due) = ('2999-01-01', '2999-01-01')"))
    peak = max(peaks) / 1e6
    work = f"Largest process while {ORDERS:,} orders are copied, in {seconds:.0f} s"
    return Row(work, f"{peak:.0f} MB", "", "", "200 MB", peak <= 200)


async def _lengthen(url):
    """Earlier copies of the same half-year, in which half of the buyers are the same."""
    shifted = {
        **dict.fromkeys(("id", "order_id"), f"{{}} + copy * {ORDERS}"),
        "created_at": f"{{}} - copy * interval '{DAYS} days'",
        "buyer": "{0} # ({0} & 1) * 2 * copy",
    }
    async with connected(url) as db:
        for table, kind in (("orders", OrderRow), ("lines", LineRow), ("refunds", RefundRow)):
            values = ", ".join(shifted.get(each, "{}").format(each) for each in kind._fields)
            for copy in range(1, COPIES):
                await db.execute(
                    f"""INSERT INTO mirror_{table} ({", ".join(kind._fields)}) SELECT {values}
                        FROM mirror_{table}, (SELECT {copy} AS copy) c WHERE {kind._fields[0]} <= {ORDERS}""",
                    timeout=600,
                )
        days = await db.fetch("SELECT DISTINCT date_trunc('day', created_at, 'UTC') FROM mirror_orders")
        for start in range(0, len(days), 100):
            await tables.sum_days(db, [day for (day,) in days[start : start + 100]])


@contextmanager
def _timing(front, url, store):
    """Yields a function that gives the milliseconds of one call, through MCP."""
    run(_value(url, "VACUUM ANALYZE"))
    token = owner_token(url, ["read"])
    with (
        running_daemon(url, store, mirror=True, rate_limit=10**9, model_refresh_seconds=3600) as daemon,
        front(daemon.port) as door,
        httpx2.Client(timeout=120, trust_env=False, verify=door.tls or True) as http,
    ):
        http.headers["Authorization"] = f"Bearer {token}"

        def milliseconds(tool, **arguments):
            headers, body = modern_request("tools/call", {"name": tool, "arguments": arguments})
            # An idle connection has been closed, and a fork is not the report's.
            http.post(door.mcp_url, json={})
            start = perf_counter()
            result = http.post(door.mcp_url, json=body, headers=headers).json()["result"]
            assert not result["isError"], result
            assert result["structuredContent"]["items"]
            return (perf_counter() - start) * 1000

        yield milliseconds


def _on_a_real_store(summary_ms, rounds):
    async def per_order(companion):
        store = live_store(companion)
        source, start = Source(StoreReader(store.send, await store.model()), b"key"), perf_counter()
        orders, _ = await source.page("newest_first", None)
        assert len(orders) >= 100, "The store needs a few hundred orders, as the live tests leave behind."
        return (perf_counter() - start) * 1000 / len(orders)

    stock, exported = map(
        median, in_turns(rounds, [lambda: run(per_order(False)), lambda: run(per_order(True))])
    )
    paging = stock * PAGED_ORDERS
    figures = (
        f"{summary_ms:.1f} ms",
        f"paging the API: {paging / 1000:.0f} s",
        f"{paging / summary_ms:,.0f} times",
    )
    yield Row(
        f"`sales_summary` of {PAGED_ORDERS:,} orders", *figures, "100 times", paging / summary_ms >= 100
    )
    figures = (f"{exported:.2f} ms", f"stock REST: {stock:.1f} ms", f"{stock / exported:.0f} times")
    yield Row(
        "Reading an order through the companion, real store", *figures, "10 times", stock / exported >= 10
    )


def _new_database(cluster, name, like="template1"):
    run(_value(cluster, f"CREATE DATABASE {name} TEMPLATE {like}"))
    return cluster.replace("/postgres?", f"/{name}?")


async def _value(url, query):
    async with connected(url) as db:
        return await db.fetchval(query, timeout=600)


async def _plain(url):
    async with connected(url) as db:
        await db.fetch(_PLAIN)  # a new connection's first plan is not the aggregate's cost
        start = perf_counter()
        await db.fetch(_PLAIN)
        return (perf_counter() - start) * 1000
