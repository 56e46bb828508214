"""Who is behind a token, and that whatever ends their standing counts from the very next request."""

from uuid import uuid4

import pytest

import oauth
from server.access.caller import authenticate, caller_now, local_caller
from server.errors import OperatorError
from tests.server.mcp.client import LIST_STORES, rpc
from tests.support.server import add_admin
from tests.support.tokens import add_token

AUDIENCE = "https://mcp.example.com/mcp"
ENDINGS = {
    "admin suspended": "UPDATE admins SET active = false",
    "admin removed": "DELETE FROM admins",
    "connection revoked": "UPDATE oauth_connections SET revoked = true",
    "connection ended": "UPDATE oauth_connections SET ends_at = now()",
    "client disabled": "UPDATE oauth_clients SET disabled = true",
    "client removed": "DELETE FROM oauth_clients",
}


async def caller_of(db, token, calls=0):
    found = await authenticate(db, token, AUDIENCE, calls)
    return found and found[0]


async def test_a_token_names_its_admin_role_client_and_limits(db):
    admin_id = await add_admin(db, "ada", ["Magento_Sales::hold"], ["get_order"])
    token = await add_token(db, admin_id, ["read"], audience=AUDIENCE, areas=["sales"], profile="support")
    caller = await caller_of(db, token)
    assert (caller.admin_id, caller.admin, caller.client) == (admin_id, "ada", "a client")
    assert (caller.role.resources, caller.role.withheld_tools) == ({"Magento_Sales::hold"}, {"get_order"})
    assert (caller.grants, caller.areas, caller.profile) == ({"read"}, {"sales"}, "support")
    assert not caller.sees_people
    assert caller == await caller_of(db, token, calls=1) == await caller_now(db, caller.connection_id, [])


@pytest.mark.parametrize("ending", ENDINGS.values(), ids=ENDINGS)
async def test_what_ends_a_caller_for_requests_and_for_work_done_later(db, ending):
    token = await add_token(db, await add_admin(db, "ada"), audience=AUDIENCE)
    caller = await caller_of(db, token)
    await db.execute(ending)
    assert await caller_of(db, token) is None
    assert await caller_of(db, token, calls=1) is None
    assert await caller_now(db, caller.connection_id, ["read"]) is None
    assert await db.fetchval("SELECT count(*) FROM rate_counters") == 0


async def test_a_token_expires_but_its_connections_work_goes_on(db):
    token = await add_token(db, await add_admin(db, "ada"), audience=AUDIENCE)
    caller = await caller_of(db, token)
    await db.execute("UPDATE oauth_access_tokens SET expires_at = now()")
    assert await caller_of(db, token) is None
    assert await caller_now(db, caller.connection_id, []) == caller


async def test_only_a_static_token_is_good_for_any_audience(db):
    admin_id = await add_admin(db, "ada")
    assert await caller_of(db, await add_token(db, admin_id, audience="https://example.org/mcp")) is None
    assert (await caller_of(db, await add_token(db, admin_id))).client == "a script"


async def test_last_use_is_noted_at_most_once_a_minute(db):
    async def last_used():
        await caller_of(db, token)
        [connection] = await oauth.list_connections(db)
        return connection.last_used_at

    token = await add_token(db, await add_admin(db, "ada"))
    first = await last_used()
    assert await last_used() == first
    await db.execute("UPDATE oauth_connections SET last_used_at = last_used_at - interval '61 seconds'")
    assert await last_used() > first


async def test_a_command_runs_as_the_operator_or_as_an_active_admin(db):
    await add_admin(db, "Ada", [])
    operator, ada = await local_caller(db, None, ["read"]), await local_caller(db, "ada", ["read"])
    assert operator.role.holds("Magento_Sales::hold")
    assert not ada.role.holds("Magento_Sales::hold")
    for caller in (operator, ada):
        assert await caller_now(db, caller.connection_id, ["read"]) == caller
    assert await caller_now(db, uuid4(), ["read"]) is None
    await db.execute("UPDATE admins SET active = false")
    assert await caller_now(db, ada.connection_id, ["read"]) is None
    with pytest.raises(OperatorError, match="no active admin 'ada'"):
        await local_caller(db, "ada", ["read"])


async def test_standing_is_checked_on_every_kind_of_request(assistant, db):
    async def statuses():
        messages = [
            rpc("ping"),
            rpc("tools/call", LIST_STORES),
            [rpc("ping")],
            {"jsonrpc": "2.0", "method": "a"},
        ]
        return [(await assistant.post({}, message)).status_code for message in messages]

    await db.execute("UPDATE admins SET active = false")
    assert await statuses() == [401] * 4
    await db.execute("UPDATE admins SET active = true")
    assert await statuses() == [200, 200, 200, 202]
