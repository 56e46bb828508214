import asyncio

import pytest

import oauth
from tests.oauth.harness import ADMIN, CALLBACK, query_of, shown_error


async def test_an_approval_redirects_once_with_the_code_the_state_and_the_issuer(server):
    flow, state = server.flow(), "a b+c&d=%20é\r\n#"
    await flow.begin(state=state)
    assert (await flow.visit(accept="application/json")).json() == {"status": "pending"}
    assert flow.pairing_code in (await flow.visit()).text

    await server.approve(flow.pairing_code)
    assert (await flow.visit(accept="application/json")).json() == {"status": "approved"}
    assert "location" not in (await flow.visit("HEAD")).headers
    visits = await asyncio.gather(*(flow.visit() for _ in range(4)))

    assert sorted(visit.status_code for visit in visits) == [303, 410, 410, 410]
    [location] = [visit.headers["location"] for visit in visits if visit.status_code == 303]
    assert location.startswith(f"{CALLBACK}?code=")
    assert (query_of(location)["state"], query_of(location)["iss"]) == (state, server.url)


async def test_a_denial_redirects_once(server):
    flow = server.flow()
    await flow.begin(state=None)
    await oauth.deny(server.db, server.config, (await server.find(flow.pairing_code)).id, **ADMIN)

    answer = query_of((await flow.visit()).headers["location"])
    assert answer.keys() == {"error", "error_description", "iss"}
    assert answer["error"] == "access_denied"
    assert (await flow.visit()).status_code == 410
    assert [event["subject"] for event in await server.events("pairing_denied")] == ["alice"]


async def test_only_the_browser_that_began_gets_the_redirect(server):
    flow, other = server.flow(), server.flow()
    name = (await flow.begin()).headers["set-cookie"].partition("=")[0]
    other_key = (await other.begin()).headers["set-cookie"].partition("=")[2].partition(";")[0]
    await server.approve(flow.pairing_code)

    for cookie in ("", f"{name}={other_key}", f"{name}={flow.pairing_code}"):
        assert (await flow.visit(cookie=cookie)).status_code == 410
        assert (await flow.visit(cookie=cookie, accept="application/json")).json() == {"status": "gone"}
    assert (await flow.visit()).status_code == 303


@pytest.mark.parametrize("scheme", ["http", "https"])
async def test_the_cookie_is_secure_when_the_public_url_is(server, scheme):
    server.configure(public_url=f"{scheme}://mcp.example.com")
    page = await server.flow().begin()
    attributes = page.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Lax"} <= set(attributes)
    assert ("Secure" in attributes) == (scheme == "https")
    assert page.headers["cache-control"] == "no-store"


async def test_a_late_approval_leaves_the_browser_five_minutes(server):
    prompt, slow = server.flow(), server.flow()
    for flow in (prompt, slow):
        await flow.begin()
    await server.let_pass(minutes=9)
    for flow in (prompt, slow):
        await server.approve(flow.pairing_code)
    await server.let_pass(minutes=4)
    assert (await prompt.visit()).status_code == 303
    await server.let_pass(minutes=1)
    assert (await slow.visit()).status_code == 410


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"client_id": None}, "client_id parameter is missing"),
        ({"client_id": "nobody"}, "does not know the client"),
        ({"client_id": ["a", "b"]}, "client_id parameter is repeated"),
        ({"redirect_uri": None}, "redirect_uri parameter is missing"),
        ({"redirect_uri": "https://elsewhere.test/callback"}, "allow-list"),
        ({"redirect_uri": "http://localhost:1/callback"}, "not one of this client's"),
        ({"state": "é" * 400}, "state is longer"),
    ],
)
async def test_an_unverified_callback_gets_a_page(server, change, complaint):
    server.configure(allow_loopback_redirects=True)
    assert complaint in shown_error(await server.flow().begin(**change))


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"response_type": None}, "invalid_request"),
        ({"code_challenge": None}, "invalid_request"),
        ({"code_challenge": "short"}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge_method": None}, "invalid_request"),
        ({"scope": ["read", "read"]}, "invalid_request"),
        ({"resource": "https://elsewhere.test/mcp"}, "invalid_target"),
    ],
)
async def test_other_errors_go_to_the_callback(server, change, error):
    answer = query_of((await server.flow().begin(**change)).headers["location"])
    assert (answer["error"], answer["state"], answer["iss"]) == (error, "xyz", server.url)
    assert await server.db.fetchval("SELECT count(*) FROM oauth_requests") == 0


async def test_a_callback_keeps_its_own_query(server):
    uri = "https://app.test/callback?tenant=7"
    server.configure(redirect_uris=[uri])
    answer = await server.flow(await server.registered(redirect_uris=[uri]), uri).authorized()
    assert answer.keys() == {"tenant", "code", "state", "iss"}


async def test_a_callback_taken_off_the_allow_list_stops_working(server):
    flow = server.flow(await server.registered())
    server.configure(redirect_uris=[])
    assert "allow-list" in shown_error(await flow.begin())


async def test_attempts_are_throttled_by_address(server):
    async def begin(address):
        return await server.flow().begin({"x-test-address": address})

    assert {(await begin(f"2001:db8::{n}")).status_code for n in range(30)} == {200}
    refused = await begin("2001:db8::ffff")
    assert refused.status_code == 429
    assert 0 < int(refused.headers["retry-after"]) <= 600
    assert (await begin("2001:db8:0:1::1")).status_code == 200
    await server.let_pass(minutes=10)
    assert (await begin("2001:db8::1")).status_code == 200
