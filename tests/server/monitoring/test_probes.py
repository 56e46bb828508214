import re
from contextlib import suppress

import pytest

from server.db.snapshots import save_model
from server.demo import Fault, proxy_page
from server.magento.model import StoreModel
from server.mirror import state
from server.monitoring import probes
from tests.support.daemon import ROOT
from tests.support.mcp import NoSuchTool
from tests.support.metrics import Metrics


@pytest.fixture
def demo_options():
    return {"orders": 1}


@pytest.fixture
def get(server):
    return lambda path: server.http.get(server.console_url + path)


@pytest.fixture
def scrape(get):
    async def scrape():
        return Metrics(await get("/metrics"))

    return scrape


async def test_only_the_consoles_listener_has_them(server, get):
    for path in probes.SITE:
        assert (await get(path)).status_code == 200
        assert (await server.http.head(server.console_url + path)).status_code == 200
        assert (await server.http.post(server.console_url + path)).status_code == 405
        assert (await server.http.get(server.url + path)).status_code == 404


async def test_calls_requests_and_the_stores_answers_are_counted(server, assistant, demo, get, scrape):
    before = await scrape()
    await assistant.call("list_stores")
    await assistant.refusal("get_product", sku="there is none")
    demo.inject(Fault(answer=proxy_page(403)), times=None)
    await assistant.refusal("get_product", sku="any")
    await server.http.post(server.mcp_url, json={})
    await server.http.get(f"{server.url}/.well-known/oauth-authorization-server")
    assert (await get("/readyz")).text == "ready\n"  # although the store is away
    added = (await scrape()).since(before)
    assert added("tool_calls_total", tool="list_stores", outcome="ok") == 1
    assert added("tool_calls_total", tool="get_product", outcome="refused") == 2
    assert added("tool_seconds_total", tool="get_product") > 0
    assert added("store_requests_total", outcome="refused") >= 1
    assert added("store_requests_total", outcome="unreachable") >= 1
    assert added("store_request_seconds_count") == added("store_requests_total")
    assert added("http_requests_total", endpoint="mcp", status="2xx") == 3
    assert added("http_requests_total", endpoint="mcp", status="401") == 1
    assert added("http_requests_total", endpoint="oauth") == 1
    assert added("http_request_seconds_bucket", endpoint="mcp", le="+Inf") == 4


async def test_calls_that_are_turned_away_are_counted_by_cause(server, assistant, shop, db, scrape):
    server.configure(rate_limit=5, write_rate_limit=1, store_concurrency=1)
    before, number = await scrape(), (await shop.order())["increment_id"]
    await db.execute(  # a minute that does not end, however slow the machine
        """INSERT INTO rate_counters SELECT connection_id, kind, 0, now() + interval '1 hour'
           FROM oauth_usable_connections, unnest(ARRAY['calls', 'writes']) kind"""
    )
    with server.runtime.store_slots.take(1):
        assert "busy" in await assistant.refusal("get_order", order=number)
    await assistant.apply("hold_order", order=number)
    preview = await assistant.preview("unhold_order", order=number)
    assert "writes a minute" in await assistant.refusal("apply_change", plan_id=preview["plan_id"])
    for tool in ("get_order", "invented"):
        assert "calls a minute" in await assistant.refusal(tool)
    await assistant.request("resources/read", {"uri": "store://settings"})
    added = (await scrape()).since(before)
    assert added("tool_calls_total", tool="get_order", outcome="busy") == 1
    for tool, calls in {"apply_change": 1, "get_order": 1, "other": 2}.items():
        assert added("tool_calls_total", tool=tool, outcome="over_limit") == calls
    assert added("tool_calls_total") == 8


async def test_nothing_that_a_caller_sends_becomes_a_label(server, assistant, scrape):
    before = await scrape()
    for number in range(3):
        await server.http.get(f"{server.url}/invented{number}")
        with suppress(NoSuchTool):
            await assistant.call(f"invented{number}")
    after = await scrape()
    assert "invented" not in after.text
    assert after.since(before)("tool_calls_total", tool="other", outcome="refused") == 3
    assert after.since(before)("http_requests_total", endpoint="other", status="4xx") == 3


async def test_changes_that_wait_and_a_stop_are_shown_and_leave_it_ready(
    server, assistant, shop, db, get, scrape
):
    server.configure(approval_rules=[{"tools": ["hold_order"]}])
    preview = await assistant.preview("hold_order", order=(await shop.order())["increment_id"])
    await assistant.confirm(preview)
    assert (await scrape())("open_changes", state="awaiting_approval") == 1
    await db.execute("UPDATE changes SET status = 'outcome_unknown'")
    await db.execute("INSERT INTO write_stop (admin, reason) VALUES ('ada', '')")
    metrics = await scrape()
    assert metrics("open_changes") == metrics("open_changes", state="left_to_a_person") == 1
    assert (metrics("writes_stopped"), metrics("keeper_up"), metrics("database_up")) == (1, 0, 1)
    assert (await get("/readyz")).status_code == 200


async def test_without_its_database_it_is_alive_and_counting_but_not_ready(server, get, scrape, tmp_path):
    server.database_url = f"postgresql:///none?host={tmp_path}"
    server.configure()
    assert [(await get(path)).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    metrics = await scrape()
    assert metrics.has("database_up")
    assert metrics("database_up") == 0
    assert not metrics.has("keeper_up")
    assert metrics("http_requests_total", endpoint="probe", status="503") >= 1


async def test_a_database_that_hangs_is_given_up_on_and_then_used_again(db, get, monkeypatch):
    async with db.transaction():
        await db.execute("LOCK migrations")
        with monkeypatch.context() as impatient:
            impatient.setattr(probes, "DATABASE_SECONDS", 0.05)
            assert (await get("/readyz")).text == "The database cannot be reached.\n"
    assert (await get("/readyz")).status_code == 200


async def test_a_database_from_an_older_dump_is_not_ready(db, get):
    await db.execute("DELETE FROM migrations WHERE number = 8")
    answer = await get("/readyz")
    assert answer.status_code == 503
    assert "storehand migrate" in answer.text


async def test_the_alerts_and_the_manual_name_the_metrics_that_there_are(server, db, scrape):
    await state.begin(db, server.runtime)
    await save_model(db, server.runtime.store.url, StoreModel())
    families = (await scrape()).families
    served = {each.name + ("_total" if each.type == "counter" else "") for each in families}
    alerts, manual = (
        (ROOT / name).read_text() for name in ("deploy/prometheus/alerts.yml", "docs/monitoring.md")
    )
    assert set(re.findall(r"storehand_\w+", alerts)) <= served
    assert set(re.findall(r"storehand_\w+", manual)) == served
