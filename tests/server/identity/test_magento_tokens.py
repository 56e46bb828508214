"""A Magento token as the Bearer token."""

import asyncio
import secrets

import pytest

import oauth
from tests.server.identity.scene import EVERYTHING, PAIR, VIEW, senders, status_of
from tests.support.mcp import Assistant

pytestmark = pytest.mark.companion


@pytest.fixture
def bearing(server):
    server.configure(accept_magento_tokens=True)
    return lambda token: Assistant(server.http, server.mcp_url, token)


async def test_a_token_has_the_role_of_its_holder_and_only_while_it_is_switched_on(server, db, demo, bearing):
    accounts = [demo.add_account("ada", [PAIR, VIEW], kind) for kind in ("admin", "integration")]
    for account in accounts:
        script = bearing(account["token"])
        assert await asyncio.gather(status_of(script), status_of(script)) == [200, 200]
        assert "search_products" not in await script.tools()
        senders(demo)
        assert (await script.call("search_orders"))["items"]
        assert not [each for each in demo.requests if "/identity/" in each.path]
        assert senders(demo) == {account["id"]}
    assert [each.ends_at is None for each in await oauth.list_connections(db)] == [True, False]
    tables = await db.fetchval("SELECT database_to_xml(true, false, '')::text")
    assert "integration:ada" in tables
    assert not [each for each in accounts if each["token"] in tables]

    server.configure(accept_magento_tokens=False)
    assert [await status_of(bearing(each["token"])) for each in accounts] == [401, 401]
    assert not demo.requests


async def test_a_token_needs_the_right_to_pair_and_stays_revoked(server, db, demo, bearing, wait):
    assert await status_of(bearing(demo.add_account("eve", ["Storehand_Companion::ops"])["token"])) == 401
    ada, bob = (demo.add_account(name, EVERYTHING) for name in ("ada", "bob"))
    assert [await status_of(bearing(each["token"])) for each in (ada, bob)] == [200, 200]

    ada["endings"] += 1
    await oauth.revoke_connection(db, server.runtime.oauth, (await oauth.list_connections(db))[0].id)
    await wait()
    for _ in range(2):
        assert [await status_of(bearing(each["token"])) for each in (ada, bob)] == [401, 401]
        await oauth.clean_up(db)

    demo.maintenance = True
    assert await status_of(bearing(demo.add_account("cy", EVERYTHING)["token"])) == 503


async def test_strangers_reach_the_store_only_so_often(db, demo, bearing):
    known = bearing(demo.add_account("ada", EVERYTHING)["token"])
    await known.tools()
    demo.requests.clear()
    for token in ("garbage", f"sha_{secrets.token_urlsafe(32)}", f"eyJ{'a' * 5000}.b.c"):
        assert await status_of(bearing(token)) == 401
    assert not demo.requests

    statuses = [await status_of(bearing(secrets.token_hex(16))) for _ in range(22)]
    assert (statuses, len(demo.requests)) == ([401] * 19 + [429] * 3, 19)
    # As if many addresses had tried.
    await db.execute(
        "UPDATE oauth_throttles SET attempts = CASE name WHEN 'magento_tokens' THEN 60 ELSE 0 END"
    )
    assert [await status_of(each) for each in (bearing(secrets.token_hex(16)), known)] == [429, 200]
    assert len([each for each in demo.requests if each.method == "POST"]) == 19


async def test_a_token_from_an_address_that_is_not_allowed_is_not_put_to_magento(server, db, demo, bearing):
    script = bearing(demo.add_account("ada", EVERYTHING)["token"])
    await oauth.SafeguardEditor(db, server.runtime.oauth).allow_addresses(["192.0.2.0/24"])
    demo.requests.clear()
    assert (await status_of(script), await oauth.list_connections(db)) == (403, [])
    assert not demo.requests


async def test_another_spelling_of_a_token_is_not_put_to_magento(demo, bearing):
    """Magento would accept it, and so give a revoked token a new connection."""
    integration, admin = secrets.token_hex(15) + "ab", f"eyJraWQiOiIxIn0.e30.{'A' * 43}"
    for token in (integration.upper(), f"{admin[:-1]}B"):
        assert await status_of(bearing(token)) == 401
    assert not demo.requests
    for token in (integration, admin):
        assert await status_of(bearing(token)) == 401
    assert len(demo.requests) == 2
