"""A client's rules and the safeguards for all clients, at /authorize, at the approval and at /token."""

import asyncio
from ipaddress import ip_network

import pytest

import oauth
from tests.oauth.harness import CALLBACK, CLAUDE, error_of


@pytest.fixture
def set_rules(server):
    async def change(client_id=CLAUDE, **changes):
        await oauth.know_built_in(server.db, client_id)
        return await oauth.set_client_rules(server.db, server.config, client_id, changes, actor="root")

    return change


@pytest.fixture
def safeguards(server):
    return oauth.SafeguardEditor(server.db, server.config, "root")


async def connect(server, **choices):
    flow = server.flow()
    await flow.authorized(**choices)
    return await flow.tokens()


async def alive(server, *tokens):
    return [bool(await server.live(each["access_token"])) for each in tokens]


async def test_choosing_approvers_ends_the_others_connections_and_approvals(server, set_rules):
    alices, bobs = await connect(server), await connect(server, subject="bob")
    approved = server.flow()
    await approved.authorized(subject="bob")

    assert await set_rules(approvers=["alice"]) == 1
    assert await alive(server, alices, bobs) == [True, False]
    assert error_of(await approved.redeem()) == (400, "invalid_grant")
    [revoked], [changed] = [
        await server.events(name) for name in ("connection_revoked", "client_rules_changed")
    ]
    assert (revoked["subject"], revoked["detail"]["reason"]) == ("root", "not_an_approver")
    assert (changed["detail"]["before"], changed["detail"]["after"]) == (
        {"approvers": None},
        {"approvers": ["alice"]},
    )

    flow = server.flow()
    with pytest.raises(oauth.NotApprovable, match="not one of them"):
        await flow.authorized(subject="bob")
    assert await flow.tokens()  # the request went on waiting, for alice


@pytest.mark.parametrize(("rule", "first_stays"), [("add", True), ("replace", False)])
async def test_a_second_approval_acts_when_redeemed_and_spares_other_admins(
    server, set_rules, rule, first_stays
):
    await set_rules(second_approval=oauth.SecondApproval(rule))
    first, bobs, again = await connect(server), await connect(server, subject="bob"), server.flow()
    await again.authorized()
    assert await alive(server, first) == [True]
    assert await alive(server, await again.tokens(), first, bobs) == [True, first_stays, True]


@pytest.mark.parametrize(("rule", "statuses"), [("refuse", [200, 400, 400]), ("replace", [200, 200, 200])])
async def test_approvals_that_are_redeemed_together_leave_one_connection(server, set_rules, rule, statuses):
    await set_rules(second_approval=oauth.SecondApproval(rule))
    flows = [server.flow() for _ in statuses]
    for flow in flows:
        await flow.authorized()
    responses = await asyncio.gather(*(flow.redeem() for flow in flows))
    assert sorted(each.status_code for each in responses) == statuses
    assert len(await oauth.list_connections(server.db)) == 1


async def test_a_refused_second_approval_works_once_the_first_has_ended(server, set_rules):
    await set_rules(second_approval=oauth.SecondApproval.REFUSE)
    await connect(server)
    again = server.flow()
    with pytest.raises(oauth.NotApprovable, match="Revoke it first"):
        await again.authorized()
    await connect(server, subject="bob")
    await oauth.revoke_subject(server.db, server.config, "alice")
    assert await again.tokens()


async def test_a_connection_has_the_areas_that_it_was_approved_with_and_the_client_still_allows(
    server, set_rules
):
    async def areas():
        return [(await server.live(each["access_token"]))["areas"] for each in (early, whole, part)]

    early = await connect(server)
    await set_rules(areas=["sales", "stock"])
    whole, part = await connect(server), await connect(server, areas=["stock"])
    with pytest.raises(oauth.InvalidValue, match="may not use the area 'cms'"):
        await connect(server, areas=["cms"])

    await set_rules(areas=["cms", "sales"])
    assert await areas() == [["cms", "sales"], ["sales"], []]
    await set_rules(areas=None)
    assert await areas() == [None, ["sales", "stock"], ["stock"]]


async def test_narrowing_holds_for_old_tokens_and_new_ones_and_never_widens(server):
    tokens = await connect(server, scopes=["read", "personal_data", "write:prices"])
    [connection] = await oauth.list_connections(server.db)
    editor = oauth.ConnectionEditor(server.db, server.config, connection.id, "root")
    await editor.narrow(scopes=["read", "write:prices"], areas=["prices"])

    refreshed = (await server.flow().refresh(tokens, scope="read personal_data")).json()
    assert refreshed["scope"] == "read write:prices"
    for each in (tokens, refreshed):
        live = await server.live(each["access_token"])
        assert (live["scopes"], live["areas"]) == (["read", "write:prices"], ["prices"])
    for scopes, areas in [(["read", "personal_data"], None), (["read"], ["cms"]), ([], None), (["read"], [])]:
        with pytest.raises(oauth.InvalidValue):
            await editor.narrow(scopes=scopes, areas=areas)
    await editor.narrow(scopes=["read", "write:prices"], areas=None)
    assert len(await server.events("connection_narrowed")) == 1


async def test_a_refresh_from_elsewhere_is_refused_and_spends_nothing(server, set_rules, safeguards):
    async def refresh(**headers):
        form = {"client_id": CLAUDE, "grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
        return await server.http.post("/token", data=form, headers=headers)

    tokens = await connect(server)
    await safeguards.new_key()  # which no client sends here
    await safeguards.allow_addresses(["192.0.2.0/24", "2001:db8::/32"])
    await set_rules(addresses=["192.0.2.7", "2001:db8::/32", "198.51.100.1"], origins=["https://claude.ai"])
    for headers, words in [
        ({"x-test-address": "198.51.100.1"}, "198.51.100.1 is not on the server's"),
        ({"x-test-address": "192.0.2.8"}, "192.0.2.8 is not on the client's"),
        ({"x-test-address": "192.0.2.7", "origin": "null"}, "Origin is not on the client's"),
    ]:
        response = await refresh(**headers)
        assert error_of(response) == (403, "access_denied")
        assert words in response.json()["error_description"]
    [event] = await server.events("request_refused")
    assert (event["address"], event["detail"]["rule"]) == ("198.51.100.1", "server_addresses")

    await server.let_pass(minutes=3)
    assert (await refresh(**{"x-test-address": "2001:db8::1", "origin": "https://claude.ai"})).is_success


@pytest.mark.parametrize(
    "changes",
    [
        *(
            {"addresses": [text]}
            for text in ("", "\0", "a.test", "10.0.0.1/8", "fe80::1%x", "::ffff:1.2.3.4")
        ),
        *({"origins": [text]} for text in ("a.test", "https://a.test/b", "https://*.a.test", "null", "\0")),
        {"addresses": ["192.0.2.1"] * 501},
        {"areas": []},
        {"approvers": []},
        {"redirect_uris": [CALLBACK]},
    ],
    ids=lambda changes: str(changes)[:50],
)
async def test_a_rule_that_cannot_work_is_refused_whole(server, set_rules, changes):
    with pytest.raises(oauth.InvalidValue):
        await set_rules(needs_key=False, **changes)
    assert (await oauth.get_client(server.db, CLAUDE)).needs_key


async def test_rules_are_stored_as_they_will_be_matched_and_outlast_the_cleanup(server, set_rules):
    await set_rules(addresses=["192.0.2.7", "192.0.2.7/32"], origins=["HTTPS://Claude.ai:443/"])
    await server.let_pass(days=400)
    await oauth.clean_up(server.db)
    await server.flow().begin()
    client = await oauth.get_client(server.db, CLAUDE)
    assert (client.addresses, client.origins) == ([ip_network("192.0.2.7/32")], ["https://claude.ai"])


async def test_only_a_client_with_a_secret_begins_outside_the_window(server, safeguards):
    async def statuses():
        return [(await server.flow(each).begin()).status_code for each in (CLAUDE, registered, created.id)]

    registered = await server.registered()
    created, _ = await oauth.create_client(server.db, server.config, name="Ours")
    with pytest.raises(oauth.InvalidValue, match="needs no window"):
        await safeguards.open_window()
    await safeguards.require_window(True)
    assert await statuses() == [403, 403, 200]
    page = await server.flow("https://client.test/client.json").begin()
    assert (page.status_code, "open a pairing window" in page.text) == (403, True)

    await safeguards.open_window()
    await server.let_pass(minutes=8)
    assert await statuses() == [200, 200, 200]
    begun = server.flow()
    await begun.begin()
    await server.let_pass(minutes=2)
    assert await statuses() == [403, 403, 200]
    assert (await begun.refresh(await begun.tokens())).is_success

    await safeguards.open_window()
    await safeguards.close_window()
    assert await statuses() == [403, 403, 200]
    await safeguards.require_window(False)
    assert await statuses() == [200, 200, 200]
