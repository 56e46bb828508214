"""The connector key and the allow-lists at /mcp."""

import asyncio

import pytest

import oauth
from server.access.caller import authenticate
from tests.server.console.harness import events
from tests.support.server import add_admin
from tests.support.tokens import add_token

CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "list_stores"}}


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
async def tokens(server, db):
    """A paired client's, and a static one."""
    admin_id = await add_admin(db, "ada")
    return await add_token(db, admin_id, audience=server.mcp_url), await add_token(db, admin_id)


@pytest.fixture
def safeguards(server, db):
    return oauth.SafeguardEditor(db, server.runtime.oauth)


async def call(server, token, **headers):
    return await server.http.post(
        server.mcp_url, json=CALL, headers={"authorization": f"Bearer {token}", **headers}
    )


async def statuses(server, tokens, **headers):
    return [(await call(server, token, **headers)).status_code for token in tokens]


async def set_rules(server, db, **changes):
    [client] = await oauth.list_clients(db)
    await oauth.set_client_rules(db, server.runtime.oauth, client.id, changes)


async def test_a_paired_client_needs_the_newest_key_unless_it_is_exempt(server, db, tokens, safeguards):
    old, key = await safeguards.new_key(), await safeguards.new_key()
    for _ in range(2):
        refused = await call(server, tokens[0], **{"x-api-key": old})
        assert (refused.status_code, "www-authenticate" in refused.headers) == (403, False)
    assert "x-api-key" in refused.json()["error"]["message"]
    [event] = await events(db, "request_refused")
    assert (event["admin"], event["address"], event["detail"]["rule"]) == (
        "ada",
        "127.0.0.1",
        "connector_key",
    )
    assert await db.fetchval("SELECT count(*) FROM rate_counters") == 0
    assert await db.fetchval("SELECT count(last_used_at) FROM oauth_connections") == 0

    assert await statuses(server, [*tokens, "expired"]) == [403, 200, 401]
    assert await statuses(server, tokens, **{"x-api-key": key}) == [200, 200]
    await set_rules(server, db, needs_key=False)
    assert await statuses(server, tokens) == [200, 200]
    await set_rules(server, db, needs_key=True)
    await safeguards.remove_key()
    assert await statuses(server, tokens) == [200, 200]


async def test_addresses_and_origins(server, db, tokens, safeguards):
    await safeguards.allow_addresses(["192.0.2.0/24"])
    assert await statuses(server, tokens, **{"x-forwarded-for": "192.0.2.1"}) == [403, 403]
    await safeguards.allow_addresses(["127.0.0.0/8"])
    await set_rules(server, db, addresses=["127.0.0.2"])
    assert await statuses(server, tokens) == [403, 200]

    await set_rules(server, db, addresses=["127.0.0.1"], origins=["https://claude.ai", "https://a.example"])
    assert await statuses(server, tokens, origin="https://claude.ai") == [200, 200]
    assert await statuses(server, tokens, origin="https://claude.com") == [403, 200]
    assert await statuses(server, tokens, origin="https://a.example") == [403, 403]  # not the server's
    await set_rules(server, db, origins=[])
    assert await statuses(server, tokens, origin="https://claude.ai") == [403, 200]
    assert await statuses(server, tokens) == [200, 200]


async def test_every_rule_is_checked_in_the_one_query(server, db, tokens, safeguards):
    await safeguards.allow_addresses(["192.0.2.0/24"])
    await set_rules(server, db, addresses=["192.0.2.1"], origins=["https://claude.ai"], areas=["sales"])
    arrival = oauth.Arrival("192.0.2.1", "https://claude.ai", oauth.digest(await safeguards.new_key()))
    await authenticate(db, tokens[0], server.mcp_url, 1, arrival)  # the first in a minute notes the use
    queries = []
    with db.query_logger(queries.append):
        assert await authenticate(db, tokens[0], server.mcp_url, 1, arrival)
    await asyncio.sleep(0)  # loggers are called on the loop's next turn
    assert len(queries) == 1
