"""bulk_update_products: how it grows with its rows, and on a real store how it compares with PUTs."""

import asyncio
import os
import tempfile
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from statistics import median
from threading import Event, Thread
from time import perf_counter

import httpx2
import psutil

from server.db.cluster import private_cluster
from server.demo import KEYS
from server.magento.criteria import Criteria
from server.magento.paging import search
from server.magento.routes import catalog, products
from tests.bench.rows import Row
from tests.support.daemon import running_daemon
from tests.support.demo_store import running_demo_store
from tests.support.mcp import Assistant
from tests.support.stores import Store, live_store
from tests.support.tokens import owner_token

ROWS = 5_000
LIVE_ROWS = 1_000
PUTS = 10
_UNDER_WAY = ("previewing", "queued", "running")


def measure_bulk(front, rounds):
    with (
        tempfile.TemporaryDirectory(prefix="bench-") as folder,
        private_cluster(Path(folder)) as database_url,
    ):
        yield from asyncio.run(_growth(front, database_url, min(rounds, 3)))
        if has_live_store():
            yield asyncio.run(_against_puts(front, database_url, live_store()))


def has_live_store():
    return os.environ.get("STOREHAND_LIVE_STORE_URL") and os.environ.get("STOREHAND_LIVE_DISPOSABLE") == "yes"


async def _growth(front, database_url, rounds):
    with running_demo_store(orders=0, extra_products=10 * ROWS) as demo:
        skus = [each["sku"] for each in demo.shop.products.values()][-10 * ROWS :]
        async with _serving(front, database_url, Store(demo.base_url, asdict(KEYS))) as (daemon, assistant):
            seconds, price = {ROWS: [], 10 * ROWS: []}, 20
            with weighing(daemon.pid) as peaks:
                for size in [*seconds] * rounds:
                    price += 1
                    taken, _ = await _reprice(assistant, dict.fromkeys(skus[:size], price))
                    seconds[size].append(taken)
    few, many, peak = *map(median, seconds.values()), max(peaks) / 1e6
    work, ratio = f"Repricing {10 * ROWS:,} products, demo store", many / few
    return [
        Row(work, f"{many:.1f} s", f"{ROWS:,}: {few:.1f} s", f"{ratio:.1f} times", "12 times", ratio <= 12),
        Row("Largest process meanwhile", f"{peak:.0f} MB", "", "", "200 MB", peak <= 200),
    ]


async def _against_puts(front, database_url, store):
    prices = await simple_prices(store, LIVE_ROWS)
    async with _serving(front, database_url, store) as (_, assistant):
        ours, change = await _reprice(assistant, {sku: price + 1 for sku, price in prices.items()})
        try:
            # These put some of the prices back, and the undo does the others.
            puts = [await _put(store, sku, prices[sku]) for sku in list(prices)[:: len(prices) // PUTS]]
        finally:
            await carried_out(assistant, "undo_change", change_id=change["change_id"])
    assert await simple_prices(store, LIVE_ROWS) == prices
    theirs = median(puts) * len(prices)
    work = f"Repricing {len(prices):,} products, real store"
    beside = f"a PUT for each: {theirs:,.0f} s, from a sample of {len(puts)}"
    return Row(work, f"{ours:.1f} s", beside, f"{theirs / ours:.0f} times", "50 times", theirs / ours >= 50)


async def simple_prices(store, count):
    """Variants, which the tests that share the store leave alone."""
    variants = Criteria(fields="sku,price").where("type_id", "simple").where("visibility", 1)
    found, total = [], count
    while len(found) < min(total, count):
        page, total = await search(
            store.send, catalog.PRODUCTS, variants.sorted_by("entity_id"), 250, len(found)
        )
        found += page
    assert len(found) >= count, f"The store needs {count} variants, as Luma's sample data has."
    return {each["sku"]: each["price"] for each in found[:count]}


async def _put(store, sku, price):
    start = perf_counter()
    await store.send(products.SAVE(sku, body={"product": {"price": price}}))
    return perf_counter() - start


async def _reprice(assistant, prices):
    text = "sku,price\n" + "".join(f"{sku},{price:.2f}\n" for sku, price in prices.items())
    start = perf_counter()
    outcome = await carried_out(assistant, "bulk_update_products", csv=text)
    assert outcome["progress"] == {"applied": len(prices)}, outcome["progress"]
    return perf_counter() - start, outcome


async def followed(assistant, outcome):
    while outcome["status"] in _UNDER_WAY:
        await asyncio.sleep(0.25)
        outcome = await assistant.call("get_change", change_id=outcome.get("change_id") or outcome["plan_id"])
    return outcome


async def carried_out(assistant, tool, /, **arguments):
    preview = await followed(assistant, await assistant.call(tool, **arguments))
    outcome = await followed(assistant, await assistant.confirm(preview))
    assert outcome["status"] == "applied", outcome
    return outcome


@asynccontextmanager
async def _serving(front, database_url, store):
    settings = {"allow_writes": True, "default_approvals": "none", "rate_limit": 10**9}
    with (
        running_daemon(database_url, store, model_refresh_seconds=3600, **settings) as daemon,
        front(daemon.port) as door,
    ):
        token = await asyncio.to_thread(owner_token, database_url)
        async with httpx2.AsyncClient(timeout=120, trust_env=False, verify=door.tls or True) as http:
            yield daemon, Assistant(http, door.mcp_url, token)


@contextmanager
def weighing(master_pid):
    """Samples the resident size of every process of the daemon, shared pages included."""
    peaks, stop = [], Event()

    def sample():
        master = psutil.Process(master_pid)
        while not stop.is_set():
            with suppress(psutil.Error):
                peaks.append(max(each.memory_info().rss for each in (master, *master.children())))
            stop.wait(0.1)

    (thread := Thread(target=sample)).start()
    try:
        yield peaks
    finally:
        stop.set()
        thread.join()
