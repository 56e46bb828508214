"""When the fault is ours, or the database's."""

from dataclasses import replace

from structlog.testing import capture_logs

from server import app
from tests.server.mcp.client import LIST_STORES, REVISIONS, refusal_of, request_in, rpc
from tests.server.mcp.schemas import check_response


async def test_a_crash_is_an_internal_error_whose_cause_only_the_log_learns(server, assistant):
    async def crash(store, args):
        raise KeyError("a private detail")

    server.configure(catalogue={"list_stores": replace(app.catalogue()["list_stores"], read=crash)})
    for revision in REVISIONS:
        with capture_logs() as logged:
            response = await assistant.post(*request_in(revision, "tools/call", LIST_STORES))
        check_response(response.json(), "tools/call", revision)
        assert refusal_of(response) == (200, -32603)
        assert "private" not in response.text
        assert [(each["tool"], each["exc_info"]) for each in logged] == [("list_stores", True)]
    crashed, pinged = (await assistant.post({}, [rpc("tools/call", LIST_STORES), rpc("ping")])).json()
    assert (crashed["error"]["code"], pinged["result"]) == (-32603, {})


async def test_an_outage_is_a_503_that_a_page_can_read_and_never_a_401(server, assistant, postgres, db):
    name = await db.fetchval("SELECT current_database()")
    postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    response = await assistant.post({"Origin": "https://claude.ai"}, rpc("ping"))
    assert (response.status_code, response.headers["retry-after"]) == (503, "5")
    assert response.headers["access-control-allow-origin"] == "https://claude.ai"
    postgres.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    assert (await assistant.post({}, rpc("ping"))).status_code == 200
