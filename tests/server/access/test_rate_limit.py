import re

import pytest

from tests.server.mcp.client import rpc

CALL = rpc("tools/call", {"name": "about"})


@pytest.fixture(autouse=True)
def three_a_minute(server, connect, catalogue):
    server.configure(catalogue=catalogue, rate_limit=3)


async def served(assistant, calls):
    answers = [(await assistant.post({}, CALL)).json() for _ in range(calls)]
    return [not answer["result"]["isError"] for answer in answers]


async def audited(db):
    return [row["detail"]["reason"] for row in await db.fetch("SELECT detail FROM audit_log")]


async def test_calls_past_the_limit_are_told_how_long_to_wait_and_logged_once_a_minute(connect, db):
    assistant = await connect()
    assert await served(assistant, 5) == [True, True, True, False, False]
    assert await audited(db) == ["over the limit of 3 calls a minute"]
    await db.execute("UPDATE rate_counters SET resets_at = now() + interval '30 seconds'")
    [seconds] = re.findall(r"at most 3 calls a minute\. Wait (\d+) s", await assistant.refusal("about"))
    assert 0 < int(seconds) <= 30
    await db.execute("UPDATE rate_counters SET resets_at = now()")
    assert await served(assistant, 4) == [True, True, True, False]
    assert len(await audited(db)) == 2


async def test_only_tool_calls_count_and_only_they_are_refused(connect):
    assistant = await connect()
    for calls in ([True, True, True], [False]):
        for method in ("server/discover", "tools/list"):
            assert (await assistant.request(method)).status_code == 200
        assert await served(assistant, len(calls)) == calls


async def test_each_call_in_a_batch_counts(connect):
    assistant = await connect()
    await served(assistant, 1)
    answers = (await assistant.post({}, [CALL, rpc("ping"), CALL, CALL])).json()
    assert [answer["result"].get("isError") for answer in answers] == [False, None, False, True]


async def test_guessing_at_names_counts_so_that_it_cannot_flood_the_audit_log(connect, db):
    await (await connect()).post({}, [rpc("tools/call", {"name": "a guess"})] * 20)
    assert sorted(await audited(db)) == ["over the limit of 3 calls a minute", *["there is no such tool"] * 3]


async def test_the_log_has_its_entry_even_if_a_malformed_call_crossed_the_limit(connect, db):
    assistant = await connect()
    await served(assistant, 3)
    await assistant.post({}, CALL | {"id": None})
    assert await served(assistant, 1) == [False]
    assert len(await audited(db)) == 1


async def test_pairing_again_earns_no_more_but_other_admins_and_static_tokens_have_their_own(connect):
    first = await connect()
    await served(first, 3)
    assert await served(await connect(first.admin_id), 1) == [False]
    assert await served(await connect(), 1) == [True]
    for _ in range(2):
        assert await served(await connect(first.admin_id, static=True), 3) == [True] * 3


async def test_zero_means_no_limit_and_no_counting(server, connect, catalogue, db):
    server.configure(catalogue=catalogue, rate_limit=0)
    assert await served(await connect(), 4) == [True] * 4
    assert await db.fetchval("SELECT count(*) FROM rate_counters") == 0
