"""What each client is documented or reported to do when it signs in, played against the server."""

import asyncio

import pytest

import oauth
from server.db.connection import connected
from tests.oauth.harness import CALLBACK, CLAUDE, CLAUDE_CODE, SCOPES, error_of, shown_error

SERVER_METADATA = "/.well-known/oauth-authorization-server"


@pytest.mark.parametrize("host", ["claude.ai", "claude.com"])
async def test_claude_is_sent_to_either_callback_with_a_303(server, host):
    flow = server.flow(CLAUDE, f"https://{host}/api/mcp/auth_callback")
    assert await flow.tokens()
    assert flow.redirect.status_code == 303


async def test_claude_finds_the_metadata_by_the_challenge_the_path_or_the_root(server):
    named = (await server.http.post("/mcp")).headers["www-authenticate"].split('"')[1]
    root = "/.well-known/oauth-protected-resource"
    for url in (named, f"{root}/mcp", f"{root}/mcp/", root):
        document = (await server.http.get(url)).json()
        assert (document["resource"], document["authorization_servers"]) == (
            f"{server.url}/mcp",
            [server.url],
        )
    assert (await server.http.get("/.well-known/openid-configuration")).status_code == 404


@pytest.mark.parametrize("path", ["/mcp", "/mcp/", "/mcp?profile=catalog", None])
async def test_claude_sends_the_resource_as_it_was_typed(server, path):
    flow, resource = server.flow(), path and server.url + path
    await flow.begin(resource=resource)
    tokens = (await flow.redeem(resource=resource)).json()
    assert (await server.live(tokens["access_token"]))["resource"] == f"{server.url}/mcp"


async def test_claude_uses_its_document_only_if_that_and_none_are_advertised(server):
    metadata = (await server.http.get(SERVER_METADATA)).json()
    assert metadata["client_id_metadata_document_supported"] is True
    assert "none" in metadata["token_endpoint_auth_methods_supported"]


async def test_claude_lists_a_jwt_bearer_grant(server, publisher):
    publisher.publish(grant_types=["authorization_code", "urn:ietf:params:oauth:grant-type:jwt-bearer"])
    assert await server.flow(publisher.url).tokens()


async def test_claude_registers_with_a_secret_and_accepts_none(server):
    client = (await server.register(token_endpoint_auth_method="client_secret_post")).json()
    assert client["token_endpoint_auth_method"] == "none"
    assert "client_secret" not in client
    assert await server.flow(client["client_id"]).tokens()


async def test_claudes_documents_need_no_network(server, dns):
    assert dns == {}
    server.configure(allow_registration=False, allow_loopback_redirects=True)
    assert await server.flow(CLAUDE).tokens()
    assert await server.flow(CLAUDE_CODE, "http://127.0.0.1/callback").tokens()


@pytest.mark.parametrize("status", [403, 503, 200])
async def test_a_document_behind_a_bot_challenge_falls_back_on_the_last_good_copy(server, publisher, status):
    await server.flow(publisher.url).tokens()
    await server.let_pass(days=2)
    await oauth.clean_up(server.db)
    publisher.answer(status, "<html>One moment</html>")
    assert await server.flow(publisher.url).tokens()
    assert len(publisher.requests) == 2


async def test_claude_gets_a_refresh_token_with_or_without_offline_access_and_refreshes_early(server):
    for scope in ("read", "read offline_access"):
        flow = server.flow()
        await flow.begin(scope=scope)
        tokens = await flow.tokens()
        await server.let_pass(minutes=55)
        assert (await flow.refresh(tokens, scope=scope)).json()["expires_in"] == 3600
        assert await server.live(tokens["access_token"])


@pytest.mark.parametrize("kept", [0, 3, -1])
async def test_claude_and_codex_refresh_in_parallel_bursts_and_keep_any_answer(server, kept):
    flow = server.flow()
    first = await flow.tokens()
    burst = list(await asyncio.gather(*(flow.refresh(first) for _ in range(5))))
    await server.let_pass(seconds=76)
    burst.append(await flow.refresh(first))

    for tokens in (first, *(response.json() for response in burst)):
        assert await server.live(tokens["access_token"])
    await server.let_pass(hours=1)
    assert (await flow.refresh(burst[kept].json())).status_code == 200


async def test_a_refresh_that_meets_a_database_outage_can_be_sent_again(server):
    async def lose_the_database(db, subject):
        async with connected(server.database_url) as other:
            await other.execute("SELECT pg_terminate_backend($1, 10000)", db.get_server_pid())
        return True

    flow, healthy = server.flow(), server.config
    tokens = await flow.tokens()
    server.configure(in_good_standing=lose_the_database)
    assert (await flow.refresh(tokens)).status_code >= 500  # invalid_grant would make it discard the token
    server.config = healthy
    await server.let_pass(minutes=10)
    assert (await flow.refresh(tokens)).status_code == 200


async def test_claude_asks_for_its_old_scopes_again_and_the_admin_can_grant_more(server):
    flow = server.flow()
    await flow.begin(scope="read")
    await flow.authorized(scopes=SCOPES)
    tokens = await flow.tokens()
    assert tokens["scope"] == (await flow.refresh(tokens, scope="read")).json()["scope"] == " ".join(SCOPES)


async def test_claude_code_picks_a_random_port(server):
    flow = server.flow(CLAUDE_CODE, "http://localhost:53124/callback")
    assert "allow-list" in shown_error(await flow.begin())
    server.configure(allow_loopback_redirects=True)
    assert "not one of this client's" in shown_error(
        await flow.begin(redirect_uri="http://localhost:53124/x")
    )

    await flow.begin()
    assert (await server.find(flow.pairing_code)).redirects_to_loopback
    assert error_of(await flow.redeem(redirect_uri="http://localhost/callback")) == (400, "invalid_grant")
    assert await flow.tokens()


@pytest.mark.parametrize("path", ["connector_platform_oauth_redirect", "connector/oauth/Ab3_x-9"])
async def test_chatgpt_has_two_callbacks_and_offers_none_only_in_the_plural_field(server, publisher, path):
    site = "https://chatgpt.com"
    server.configure(redirect_uris=[f"{site}/connector_platform_oauth_redirect", f"{site}/connector/oauth/*"])
    publisher.publish(
        redirect_uris=[f"{site}/{path}"],
        token_endpoint_auth_method="private_key_jwt",
        token_endpoint_auth_methods_supported=["none", "private_key_jwt"],
    )
    assert await server.flow(publisher.url, f"{site}/{path}").tokens()


async def test_chatgpt_adds_ui_locales_has_a_null_origin_and_needs_its_opener(server):
    flow = server.flow()
    page = await flow.begin({"origin": "null"}, ui_locales="en-US")
    await server.approve(flow.pairing_code)
    redirect = await flow.visit(origin="null")
    assert redirect.headers["location"].startswith(CALLBACK)
    assert "cross-origin-opener-policy" not in {*page.headers, *redirect.headers}


async def test_chromium_applies_form_action_to_every_later_redirect(server):
    page = await server.flow().begin()
    assert "<form" not in page.text
    assert "form-action" not in page.headers["content-security-policy"]


async def test_cursor_registers_three_callbacks_and_gets_those_allowed(server):
    private = "cursor://anysphere.cursor-mcp/oauth/callback"
    uris = [private, "https://www.cursor.com/agents/mcp/oauth/callback", "http://localhost:8787/callback"]
    server.configure(allow_loopback_redirects=True)
    assert (await server.register(redirect_uris=uris)).json()["redirect_uris"] == uris[2:]

    server.configure(redirect_uris=uris[:2])
    client_id = await server.registered(redirect_uris=uris)
    for uri in uris:
        assert await server.flow(client_id, uri).tokens()


async def test_vs_code_asks_for_the_device_grant_and_then_uses_any_port(server):
    web = ["https://vscode.dev/redirect", "https://insiders.vscode.dev/redirect"]
    server.configure(redirect_uris=web, allow_loopback_redirects=True)
    response = await server.register(
        redirect_uris=[*web, "http://127.0.0.1/", "http://127.0.0.1:33418/"],
        grant_types=["authorization_code", "refresh_token", "urn:ietf:params:oauth:grant-type:device_code"],
    )
    assert response.json()["grant_types"] == ["authorization_code", "refresh_token"]
    for uri in (web[0], "http://127.0.0.1:59656/"):
        assert await server.flow(response.json()["client_id"], uri).tokens()


async def test_mcp_remote_may_ask_for_openid_scopes(server):
    server.configure(allow_loopback_redirects=True)
    assert (await server.http.get(SERVER_METADATA)).json()["scopes_supported"] == list(SCOPES)
    uri, scope = "http://localhost:3334/oauth/callback", "openid email profile"
    flow = server.flow(await server.registered(redirect_uris=[uri], scope=scope), uri)
    await flow.begin(scope=scope)
    assert (await server.find(flow.pairing_code)).requested_scopes == []
    assert (await flow.tokens())["scope"] == "read"
