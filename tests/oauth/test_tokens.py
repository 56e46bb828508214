import asyncio
from datetime import timedelta

import pytest

import oauth
from tests.oauth.harness import CLAUDE, error_of, query_of

INVALID_GRANT = (400, "invalid_grant")
INVALID_CLIENT = (401, "invalid_client")


async def test_a_code_buys_what_the_admin_chose(server):
    flow = server.flow()
    await flow.begin(scope="personal_data")
    await flow.authorized(scopes=["write:prices", "read"], profile="catalog", for_scripts=True)
    response = await flow.redeem()

    tokens = response.json()
    assert response.headers["cache-control"] == "no-store"
    assert (tokens["token_type"], tokens["expires_in"], tokens["scope"]) == (
        "Bearer",
        3600,
        "read write:prices",
    )
    live = dict(await server.live(tokens["access_token"]))
    del live["token_hash"], live["connection_id"]
    assert live == {
        "subject": "alice",
        "client_id": CLAUDE,
        "client_name": "Claude",
        "scopes": ["read", "write:prices"],
        "areas": None,
        "profile": "catalog",
        "for_scripts": True,
        "resource": f"{server.url}/mcp",
        "last_used_at": None,
    }
    assert not await server.live(tokens["refresh_token"])


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"code": "unknown"}, INVALID_GRANT),
        ({"code_verifier": "x" * 43}, INVALID_GRANT),
        ({"code_verifier": None}, (400, "invalid_request")),
        ({"code_verifier": ["x" * 43, "y" * 43]}, (400, "invalid_request")),
        ({"redirect_uri": "https://claude.com/api/mcp/auth_callback"}, INVALID_GRANT),
        ({"resource": "https://elsewhere.test/mcp"}, (400, "invalid_target")),
        ({"grant_type": "client_credentials"}, (400, "unsupported_grant_type")),
        ({"client_id": "nobody"}, INVALID_CLIENT),
        ({"client_id": None}, INVALID_CLIENT),
    ],
)
async def test_a_refused_redemption_does_not_use_the_code_up(server, change, error):
    flow = server.flow()
    assert error_of(await flow.redeem(**change)) == error
    assert await flow.tokens()


async def test_a_weak_verifier_is_refused_even_if_it_matches(server):
    flow = server.flow()
    flow.verifier = "short"
    assert error_of(await flow.redeem()) == INVALID_GRANT


async def test_a_code_lasts_five_minutes(server):
    flow = server.flow()
    await flow.authorized()
    await server.let_pass(minutes=5)
    assert error_of(await flow.redeem()) == INVALID_GRANT


async def test_a_replayed_code_revokes_only_with_its_verifier_and_client(server):
    flow = server.flow()
    tokens = await flow.tokens()
    await server.let_pass(minutes=30)
    await oauth.clean_up(server.db)
    for change in ({"code_verifier": "x" * 43}, {"client_id": await server.registered()}):
        assert error_of(await flow.redeem(**change)) == INVALID_GRANT
    connection_id = (await server.live(tokens["access_token"]))["connection_id"]

    assert error_of(await flow.redeem()) == INVALID_GRANT
    assert not await server.live(tokens["access_token"])
    assert error_of(await flow.refresh(tokens)) == INVALID_GRANT
    for name in ("code_replayed", "connection_revoked"):
        assert [event["connection_id"] for event in await server.events(name)] == [str(connection_id)]


async def test_parallel_redemptions_make_one_connection(server):
    flow = server.flow()
    await flow.authorized()
    responses = await asyncio.gather(*(flow.redeem() for _ in range(4)))
    assert sorted(response.status_code for response in responses) == [200, 400, 400, 400]
    assert await server.db.fetchval("SELECT count(*) FROM oauth_connections") == 1


async def test_reuse_of_a_refresh_token_after_the_grace_revokes(server):
    flow = server.flow()
    first = await flow.tokens()
    second = (await flow.refresh(first)).json()
    assert second["refresh_token"] != first["refresh_token"]
    await server.let_pass(seconds=80)
    assert (await flow.refresh(first)).status_code == 200  # which does not extend the grace
    await server.let_pass(seconds=40)
    await oauth.clean_up(server.db)

    assert error_of(await flow.refresh(first)) == INVALID_GRANT
    assert not await server.live(second["access_token"])
    assert error_of(await flow.refresh(second)) == INVALID_GRANT
    assert len(await server.events("refresh_token_replayed")) == 1


async def test_a_straggler_is_given_the_newest_refresh_token(server):
    flow = server.flow()
    first = await flow.tokens()
    await flow.refresh((await flow.refresh(first)).json())
    late = (await flow.refresh(first)).json()
    await server.let_pass(hours=1)
    assert (await flow.refresh(late)).status_code == 200


async def test_a_copy_used_within_the_grace_is_noticed_at_the_next_refresh(server):
    flow = server.flow()
    first = await flow.tokens()
    ours, copied = (await flow.refresh(first)).json(), (await flow.refresh(first)).json()
    copied = (await flow.refresh(copied)).json()
    await server.let_pass(minutes=55)
    assert error_of(await flow.refresh(ours)) == INVALID_GRANT
    assert not await server.live(copied["access_token"])


async def test_a_new_secret_key_costs_no_connection(server):
    flow = server.flow()
    first = await flow.tokens()
    before = (await flow.refresh(first)).json()
    server.configure(secret_key=b"n" * 32)
    after = (await flow.refresh(first)).json()
    await server.let_pass(hours=1)
    assert [(await flow.refresh(kept)).status_code for kept in (before, after)] == [200, 200]


async def test_use_does_not_extend_a_connection(server):
    server.configure(access_token_lifetime=timedelta(hours=2), connection_lifetime=timedelta(hours=3))
    flow = server.flow()
    first = await flow.tokens()
    await server.let_pass(hours=2)
    assert not await server.live(first["access_token"])
    second = (await flow.refresh(first)).json()
    assert 0 < second["expires_in"] <= 3600 < first["expires_in"]
    await server.let_pass(hours=1)
    assert not await server.live(second["access_token"])
    assert error_of(await flow.refresh(second)) == INVALID_GRANT


async def test_a_suspended_admin_gets_no_tokens_and_loses_none(server):
    connected, pending = server.flow(), server.flow()
    tokens = await connected.tokens()
    server.suspended.add("alice")
    assert error_of(await pending.redeem()) == error_of(await connected.refresh(tokens)) == INVALID_GRANT
    server.suspended.clear()
    await server.let_pass(hours=1)
    assert (await connected.refresh(tokens)).status_code == 200


async def test_a_refresh_token_is_bound_to_its_client_and_audience(server):
    flow = server.flow()
    tokens = await flow.tokens()
    assert error_of(await flow.refresh(tokens, client_id=await server.registered())) == INVALID_GRANT
    server.configure(public_url="https://moved.example.com")
    assert error_of(await flow.refresh(tokens)) == INVALID_GRANT


async def test_a_client_revokes_only_its_own_tokens(server):
    flow, stranger = server.flow(), server.flow(await server.registered())
    first = await flow.tokens()
    second = (await flow.refresh(first)).json()
    for token in ("unknown", first["access_token"], second["refresh_token"]):
        assert (await stranger.post("/revoke", {"token": token})).status_code == 200
    assert await server.live(first["access_token"])

    await flow.post("/revoke", {"token": first["access_token"], "token_type_hint": "refresh_token"})
    assert not await server.live(first["access_token"])
    assert await server.live(second["access_token"])
    await flow.post("/revoke", {"token": second["refresh_token"]})
    assert not await server.live(second["access_token"])
    assert len(await server.events("access_token_revoked")) == 1
    assert [event["detail"]["reason"] for event in await server.events("connection_revoked")] == ["by_client"]


async def test_no_secret_is_stored_in_the_clear(server):
    client, secret = await oauth.create_client(server.db, server.config, name="Team")
    flow, pending = server.flow(client.id, secret=secret), server.flow()
    first = await flow.tokens()
    second = (await flow.refresh(first)).json()
    cookie = (await pending.begin()).headers["set-cookie"].partition(";")[0].partition("=")[2]
    static = await oauth.create_static_token(server.db, server.config, subject="a", name="b", scopes=["read"])

    tables = await server.db.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    dump = str([await server.db.fetch(f"SELECT t::text FROM {name} t") for (name,) in tables])
    tokens = [each[kind] for each in (first, second) for kind in ("access_token", "refresh_token")]
    code = query_of(flow.redirect.headers["location"])["code"]
    assert oauth.digest(static).hex() in dump
    for value in (secret, cookie, pending.pairing_code, static, code, *tokens):
        assert value not in dump
        assert value.encode().hex() not in dump
