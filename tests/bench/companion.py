"""On a real store, the same calls through MCP with the companion and without it."""

import asyncio
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

from server.db.cluster import private_cluster
from server.db.connection import connected
from server.db.migrate import migrate
from server.logs import configure_logs
from server.magento.facts import fetch_model
from server.magento.model import StoreModel
from tests.bench.bulk import carried_out, followed, has_live_store, simple_prices
from tests.bench.rows import Row
from tests.bench.serving import served
from tests.support.stores import live_store

PAGE = 100
SEARCHES_A_ROUND = 5
ROWS = 100
_CODE = "meta_title"


def measure_companion(rounds):
    if has_live_store():
        configure_logs()
        with tempfile.TemporaryDirectory(prefix="bench-") as folder, private_cluster(Path(folder)) as url:
            yield from asyncio.run(compare(url, live_store(), rounds))


async def compare(database_url, store, rounds):
    async with store.client() as client:
        model = await fetch_model(client)
    if model.why_no_companion:
        print(f"The companion's rows are left out: {model.why_no_companion}.", file=sys.stderr)
        return []
    async with connected(database_url) as db:
        await migrate(db)
    stock = StoreModel.model_validate(model.model_dump() | {"companion": None})
    async with served(store, database_url, model) as ours, served(store, database_url, stock) as theirs:
        return [await _search(ours, theirs, rounds), await _update(ours, theirs, store)]


async def _search(ours, theirs, rounds):
    sides, pages = [(await each.assistant(), []) for each in (ours, theirs)], []
    call = {"name": "search_products", "arguments": {"page_size": PAGE}}
    for number in range(rounds * SEARCHES_A_ROUND + 1):
        for assistant, seconds in sides if number % 2 else reversed(sides):
            start = perf_counter()
            answer = await assistant.request("tools/call", call)
            seconds.append(perf_counter() - start)
            pages.append(answer.json()["result"]["structuredContent"])
    assert len(pages[0]["items"]) == PAGE
    assert all(page == pages[0] for page in pages)
    lean, stock = (seconds[1:] for _, seconds in sides)  # the first pair only warms up
    ratios = sorted(their / our for our, their in zip(lean, stock, strict=True))
    figures = f"{median(lean) * 1000:,.0f} ms", f"stock REST: {median(stock) * 1000:,.0f} ms"
    result = f"{median(ratios):.1f} times ({ratios[0]:.1f} to {ratios[-1]:.1f})"
    return Row(
        f"`search_products`, {PAGE} products, real store", *figures, result, "5 times", median(ratios) >= 5
    )


async def _update(ours, theirs, store):
    skus = list(await simple_prices(store, ROWS))
    found = await (await ours.assistant()).call("search_products", skus=skus, columns=[_CODE], page_size=ROWS)
    as_before = [{"sku": each["sku"], **_giving(each.get("attributes"))} for each in found["items"]]
    try:
        mass, saves = [await _seconds(each, skus, word) for each, word in ((ours, "A"), (theirs, "B"))]
    finally:
        async with ours.keeping():
            await carried_out(await ours.assistant(), "bulk_update_products", rows=as_before)
    work, ratio = f"Setting an attribute of {ROWS} products, real store", saves / mass
    figures = f"{mass:.1f} s", f"stock REST: {saves:.1f} s"
    return Row(work, *figures, f"{ratio:.1f} times", "5 times", ratio >= 5)


def _giving(attributes):
    return {"attributes": attributes} if attributes else {"clear": [_CODE]}


async def _seconds(server, skus, word):
    rows = [{"sku": sku, "attributes": {_CODE: f"{word} {sku}"}} for sku in skus]
    async with server.keeping():
        assistant, start = await server.assistant(), perf_counter()
        outcome = await followed(assistant, await assistant.call("bulk_update_products", rows=rows))
        outcome = await followed(assistant, await assistant.confirm(outcome))
        seconds = perf_counter() - start
    # Two of Magento's saves at once can deadlock, which only shortens stock REST's time.
    assert all("deadlock" in row["reason"] for row in outcome["rows"] if row["status"] != "applied"), outcome
    return seconds
