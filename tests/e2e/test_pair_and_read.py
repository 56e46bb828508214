"""The official SDK's client goes from a bare URL, through pairing in Chromium, to an order."""

import asyncio
from contextlib import asynccontextmanager
from decimal import Decimal

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

import workers
from tests.oauth.test_official_sdk import Storage
from tests.support.browser import new_context, pair
from tests.support.daemon import running_daemon
from workers.messages import Response

pytestmark = pytest.mark.live

ADMIN, PASSWORD = "ada", "a long enough password"
# A worker has one database connection of its own, so PostgreSQL can tell which worker took each step.
RECORD_STEPS = """
    CREATE TABLE steps (number serial, name text, worker integer DEFAULT pg_backend_pid());
    CREATE FUNCTION record_step() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN INSERT INTO steps (name) VALUES (to_jsonb(NEW) ->> TG_ARGV[0]); RETURN NULL; END $$;
    CREATE TRIGGER step AFTER INSERT ON oauth_clients FOR EACH ROW EXECUTE FUNCTION record_step('kind');
    CREATE TRIGGER step AFTER INSERT OR UPDATE OF stage ON oauth_requests
        FOR EACH ROW EXECUTE FUNCTION record_step('stage');
    CREATE TRIGGER step AFTER INSERT ON audit_log
        FOR EACH ROW WHEN (NEW.event = 'read') EXECUTE FUNCTION record_step('event')"""


@asynccontextmanager
async def listening_for_redirect():
    """As a desktop client does. Yields its redirect URI, and a queue of the queries that arrive there."""
    arrived = asyncio.Queue()

    async def callback(request):
        if request.path == "/callback":
            arrived.put_nowait(dict(request.query))
        return Response.text("You can close this page.")

    with workers.listen("127.0.0.1", 0) as listener:
        serving = asyncio.create_task(workers.serve_many(listener, callback))
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/callback", arrived
        finally:
            serving.cancel()
            await asyncio.wait([serving])


@asynccontextmanager
async def sdk_client(daemon, browser, mode, grants):
    """It knows only the URL. Its user and the admin each have a browser profile of their own."""
    async with listening_for_redirect() as (redirect_uri, arrived), await new_context(browser) as user:

        async def open_in_browser(url):
            page = await user.new_page()
            await page.goto(url)
            code = await page.locator("#pairing-code").text_content()
            await pair(browser, daemon.console_url, ADMIN, PASSWORD, code, grants)

        async def redirected():
            return AuthorizationCodeResult(**await asyncio.wait_for(arrived.get(), 60))

        metadata = OAuthClientMetadata(client_name="The official SDK", redirect_uris=[redirect_uri])
        auth = OAuthClientProvider(daemon.mcp_url, metadata, Storage(), open_in_browser, redirected)
        async with (
            httpx2.AsyncClient(auth=auth, timeout=90, trust_env=False) as http,
            Client(streamable_http_client(daemon.mcp_url, http_client=http), mode=mode) as client,
        ):
            yield client


@pytest.mark.parametrize(
    ("mode", "revision", "grants"), [("auto", "2026-07-28", []), ("legacy", "2025-11-25", ["personal_data"])]
)
async def test_from_a_bare_url_to_an_order(store, shop, database_url, db, browser, mode, revision, grants):
    placed = await shop.order()
    await db.execute(RECORD_STEPS)
    settings = {"allow_dynamic_registration": True, "allow_loopback_redirects": True, "audit_reads": "all"}
    with running_daemon(database_url, store, requests_per_connection=1, **settings) as daemon:
        daemon.cli("admin", "add", ADMIN, "--role", "owner", "--password-stdin", input=PASSWORD)
        async with sdk_client(daemon, browser, mode, grants) as client:
            assert client.protocol_version == revision
            assert "get_order" in [tool.name for tool in (await client.list_tools()).tools]
            result = await client.call_tool("get_order", {"order": placed["increment_id"]})

    assert not result.is_error, result.content
    order = result.structured_content
    assert (order["order"], order["status"]) == (placed["increment_id"], placed["status"])
    assert Decimal(order["totals"]["grand_total"]) == Decimal(str(placed["grand_total"]))
    assert (placed["customer_email"] in result.content[0].text) == ("personal_data" in grants)

    steps = await db.fetch("SELECT name, worker FROM steps ORDER BY number")
    names = ["registered", "pending", "approved", "delivered", "redeemed", "read"]
    assert [step["name"] for step in steps] == names
    assert len({step["worker"] for step in steps}) == len(steps)
