from datetime import timedelta

import pytest

import oauth
from tests.oauth.harness import CLAUDE, error_of


async def static_token(server, **changes):
    fields = {"subject": "alice", "name": "Nightly export", "scopes": ["read"], **changes}
    return await oauth.create_static_token(server.db, server.config, **fields)


async def test_a_static_token_has_no_audience_and_ends_only_if_asked_to(server):
    lasting = await static_token(server, for_scripts=True)
    brief = await static_token(server, lifetime=timedelta(days=1))
    assert await server.live(brief)
    await server.let_pass(days=1000)
    assert not await server.live(brief)
    await oauth.clean_up(server.db)

    row = await server.live(lasting)
    assert (row["client_id"], row["client_name"], row["resource"]) == (None, "Nightly export", None)
    assert row["for_scripts"]


@pytest.mark.parametrize(
    "change", [{"name": ""}, {"scopes": ["all"]}, {"lifetime": timedelta(0)}, {"lifetime": timedelta.max}]
)
async def test_a_bad_static_token_is_not_created(server, change):
    with pytest.raises(oauth.InvalidValue):
        await static_token(server, **change)


async def test_connections_are_listed_with_their_last_use_until_revoked(server):
    tokens = await server.flow().tokens()
    await static_token(server, subject="bob")
    await oauth.touch(server.db, (await server.live(tokens["access_token"]))["connection_id"])

    static, paired = await oauth.list_connections(server.db)
    assert (static.is_static, static.client_name, static.last_used_at) == (True, "Nightly export", None)
    assert (paired.is_static, paired.client_name) == (False, "Claude")
    assert paired.last_used_at > paired.created_at == paired.ends_at - timedelta(days=30)
    assert await oauth.list_connections(server.db, subject="alice") == [paired]

    await oauth.revoke_connection(server.db, server.config, paired.id, actor="bob")
    assert not await server.live(tokens["access_token"])
    assert await oauth.list_connections(server.db) == [static]
    [event] = await server.events("connection_revoked")
    assert (event["subject"], event["detail"]["owner"]) == ("bob", "alice")
    with pytest.raises(oauth.NotFound):
        await oauth.revoke_connection(server.db, server.config, paired.id)


async def test_revoking_an_admin_covers_approvals_not_yet_redeemed(server):
    await server.flow().tokens()
    await static_token(server)
    await static_token(server, subject="bob")
    unredeemed = server.flow()
    await unredeemed.authorized()

    assert await oauth.revoke_subject(server.db, server.config, "alice") == 2
    assert error_of(await unredeemed.redeem()) == (400, "invalid_grant")
    assert [each.subject for each in await oauth.list_connections(server.db)] == ["bob"]


async def test_cleaning_up_removes_only_what_is_of_no_more_use(server):
    async def left_after(**duration):
        await server.let_pass(**duration)
        await oauth.clean_up(server.db)
        tables = ("requests", "access_tokens", "refresh_tokens", "connections", "throttles")
        rows = [await server.db.fetchval(f"SELECT count(*) FROM oauth_{table}") for table in tables]
        return rows, {client.id for client in await oauth.list_clients(server.db)}

    created, _ = await oauth.create_client(server.db, server.config, name="Team")
    unused = await server.registered()
    await server.flow().tokens()
    await server.flow(unused).begin()

    assert await left_after(minutes=1) == ([2, 1, 1, 1, 2], {created.id, CLAUDE, unused})
    assert await left_after(days=1) == ([1, 0, 1, 1, 0], {created.id, CLAUDE})
    assert await left_after(days=30) == ([0, 0, 0, 0, 0], {created.id, CLAUDE})
    assert await left_after(days=150) == ([0, 0, 0, 0, 0], {created.id})
