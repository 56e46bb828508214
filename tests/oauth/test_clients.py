import pytest

import oauth
from tests.oauth.harness import CALLBACK, CLAUDE, error_of, shown_error

INVALID_CLIENT = (401, "invalid_client")


@pytest.fixture
async def flow(server):
    client, secret = await oauth.create_client(server.db, server.config, name="Team", areas=["sales"])
    return server.flow(client.id, secret=secret)


async def test_a_created_client_needs_its_secret_in_the_body_or_the_header(server, flow):
    client_id, secret = flow.credentials.values()
    for wrong in (None, "wrong"):
        refusal = await flow.redeem(client_secret=wrong)
        assert error_of(refusal) == INVALID_CLIENT
        assert refusal.headers["www-authenticate"].startswith("Basic ")
    assert error_of(await flow.redeem((client_id, secret), client_id=CLAUDE)) == (400, "invalid_request")

    encoded = (client_id, secret.replace("_", "%5F"))
    tokens = (await flow.redeem(encoded, client_id=None, client_secret=None)).json()
    assert (await server.live(tokens["access_token"]))["areas"] == ["sales"]
    assert (await flow.refresh(tokens)).status_code == 200


async def test_a_disabled_client_looks_unknown_until_it_is_enabled(server, flow):
    client_id, tokens = flow.credentials["client_id"], await flow.tokens()
    await flow.begin()
    waiting_code = flow.pairing_code
    await oauth.set_client_disabled(server.db, server.config, client_id, disabled=True)

    assert not await server.live(tokens["access_token"])
    assert (await flow.refresh(tokens)).text == (await flow.refresh(tokens, client_id="nobody")).text
    assert "does not know" in shown_error(await flow.begin())
    with pytest.raises(oauth.WrongCode):
        await server.find(waiting_code)

    await oauth.set_client_disabled(server.db, server.config, client_id, disabled=False)
    assert await server.live(tokens["access_token"])
    assert (await flow.refresh(tokens)).status_code == 200


async def test_a_built_in_client_stays_disabled(server):
    await server.flow().begin()
    await oauth.set_client_disabled(server.db, server.config, CLAUDE, disabled=True)
    await server.let_pass(days=400)
    await oauth.clean_up(server.db)
    assert "does not know" in shown_error(await server.flow().begin())


async def test_a_new_secret_replaces_the_old_and_keeps_connections(server, flow):
    tokens = await flow.tokens()
    secret = await oauth.rotate_client_secret(server.db, server.config, flow.credentials["client_id"])
    assert error_of(await flow.refresh(tokens)) == INVALID_CLIENT
    assert (await flow.refresh(tokens, client_secret=secret)).status_code == 200
    with pytest.raises(oauth.InvalidValue):
        await oauth.rotate_client_secret(server.db, server.config, await server.registered())


async def test_deleting_a_client_ends_its_connections(server, flow):
    client_id, tokens = flow.credentials["client_id"], await flow.tokens()
    await oauth.delete_client(server.db, server.config, client_id, actor="bob")

    assert not await server.live(tokens["access_token"])
    assert await oauth.list_clients(server.db) == []
    for name in ("client_deleted", "connection_revoked"):
        assert [(event["subject"], event["client"]) for event in await server.events(name)] == [
            ("bob", "Team")
        ]
    for missing in (client_id, "\0", "\ud800"):
        with pytest.raises(oauth.NotFound):
            await oauth.delete_client(server.db, server.config, missing)


@pytest.mark.parametrize(
    "fields",
    [
        {"name": " "},
        {"name": "x" * 101},
        {"name": "a\ud800"},
        {"name": "a", "redirect_uris": ["https://a.test/"]},
    ],
)
async def test_a_bad_client_is_not_created(server, fields):
    with pytest.raises(oauth.InvalidValue):
        await oauth.create_client(server.db, server.config, **fields)


async def test_a_registration_is_narrowed_and_audited(server):
    response = await server.register(
        client_name="My\0 \u202eapp\n", redirect_uris=["https://elsewhere.test/", CALLBACK, CALLBACK]
    )
    assert response.status_code == 201
    assert (response.json()["client_name"], response.json()["redirect_uris"]) == ("My app", [CALLBACK])
    [event] = await server.events("client_registered")
    assert (event["client"], event["address"]) == ("My app", "127.0.0.1")


@pytest.mark.parametrize(
    ("metadata", "error"),
    [
        ({"redirect_uris": None}, "invalid_redirect_uri"),
        ({"redirect_uris": CALLBACK}, "invalid_redirect_uri"),
        ({"redirect_uris": ["http://localhost/callback"]}, "invalid_redirect_uri"),
        ({"client_name": 7}, "invalid_client_metadata"),
        ({"grant_types": ["client_credentials"]}, "invalid_client_metadata"),
        ({"response_types": ["token"]}, "invalid_client_metadata"),
    ],
)
async def test_a_registration_with_nothing_usable_is_refused(server, metadata, error):
    assert error_of(await server.register(**metadata)) == (400, error)


async def test_registration_is_throttled(server):
    assert [(await server.register()).status_code for _ in range(21)] == [201] * 20 + [429]


async def test_with_registration_off_registered_clients_keep_only_what_they_have(server):
    flow = server.flow(await server.registered())
    tokens = await flow.tokens()
    server.configure(allow_registration=oauth.Config.allow_registration)

    assert (await server.register()).status_code == 404
    assert "/register" not in (await server.http.get("/.well-known/oauth-authorization-server")).text
    assert "does not know" in shown_error(await flow.begin())
    assert (await flow.refresh(tokens)).status_code == 200
