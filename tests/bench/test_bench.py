"""That the benchmark runs, and counts no failure. Its figures are not judged here."""

from contextlib import closing
from dataclasses import replace

import pytest

from tests.bench import abilities, bulk, busy_store, companion, reports, rows
from tests.bench.fronts import Door, direct, through_nginx
from tests.bench.load import Connection, WrongAnswer, per_second, tool_call
from tests.bench.stage import set_stage

pytestmark = pytest.mark.long


@pytest.fixture(scope="module", params=[through_nginx, direct])
def stage(request):
    with set_stage(request.param) as stage:
        yield stage


def test_every_row_is_measured_and_each_read_is_one_round(stage, monkeypatch):
    monkeypatch.setattr(rows, "CALLS_BEFORE_WEIGHING", 3)
    measured = {row.work: row for row in rows.measure(stage, rounds=1, seconds=0.01)}
    assert len(measured) == 6  # kinds of work
    assert measured["`get_order`"].result.startswith("1 round")
    assert measured["`get_product`"].result.startswith("1 round")


def test_the_bare_loop_tells_a_proxy_that_asks_to_close_that_it_does(stage):
    with closing(Connection(Door(stage.bare_port))) as connection:
        for header, closes in ((b"", False), (b"Connection: close\r\n", True)):
            connection.ask(replace(stage.bare_anew, request=b"POST /mcp HTTP/1.1\r\n" + header + b"\r\n"))
            assert connection.closing is closes


def test_the_bulk_rows_are_measured(monkeypatch):
    monkeypatch.setattr(bulk, "ROWS", 3)
    monkeypatch.delenv("STOREHAND_LIVE_STORE_URL", raising=False)
    growth, memory = bulk.measure_bulk(through_nginx, rounds=1)
    assert (growth.work, memory.target) == ("Repricing 30 products, demo store", "200 MB")


@pytest.mark.companion
async def test_the_companions_rows_are_measured(database_url, store, monkeypatch):
    for name in ("PAGE", "ROWS", "SEARCHES_A_ROUND"):
        monkeypatch.setattr(companion, name, 2)
    search, update = await companion.compare(database_url, store, rounds=1)
    assert (search.work[:20], update.beside[:10]) == ("`search_products`, 2", "stock REST")


def test_the_rows_of_abilities_are_measured(monkeypatch):
    monkeypatch.setattr(abilities, "requests", lambda: [("refund an order", [])])
    monkeypatch.setattr(abilities, "cores", lambda: 1)
    monkeypatch.setattr(abilities, "CONNECTIONS", 1)
    monkeypatch.setattr(abilities, "has_recordings", lambda: False)
    targets = [row.target for row in abilities.measure_abilities(through_nginx, rounds=1, seconds=0.01)]
    assert targets == ["2 times", "2 times", "5 ms", "6 times"]


def test_a_refusal_or_another_answer_stops_the_run(stage):
    with pytest.raises(WrongAnswer, match="401"):
        tool_call(stage.door, "wrong", "list_stores")
    with pytest.raises(WrongAnswer, match='"isError":true'):
        tool_call(stage.door, stage.tokens[0], "get_order", order="404404")
    with pytest.raises(WrongAnswer, match="401"):
        tool_call(stage.baseline[1][0].door, "wrong", "list_stores")
    with pytest.raises(WrongAnswer):
        per_second([replace(stage.ours[1][0], answer=b"{}")], 0.01)


def test_the_rows_of_reports_are_measured(monkeypatch):
    monkeypatch.setattr(reports, "ORDERS", 600)
    monkeypatch.setattr(busy_store, "PRODUCTS", 40)
    monkeypatch.delenv("STOREHAND_LIVE_STORE_URL", raising=False)
    targets = [row.target for row in reports.measure_reports(through_nginx, rounds=1)]
    assert targets == ["200 MB", "2 times", "30 s", "10 times", "30 s", "3 times, or 50 ms"]
