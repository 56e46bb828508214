import uuid

import oauth
from server.access.roles import MANAGE_CONNECTIONS
from tests.server.console.harness import events, filled
from tests.support.tokens import add_token


def rows(screen):
    return [row.text.partition(" Revoke")[0] for row in screen.all("tr")[1:]]


def ids(screen):
    return [button.attributes["value"] for button in screen.all(name="revoke")]


async def works(assistant):
    return (await assistant.request("tools/list")).status_code == 200


async def test_the_list_tells_each_connections_story(server, alice, owner, claude):
    assert "Nothing is connected" in (await owner.open("/connections")).text()
    await owner.enter(claude.code)
    await owner.post("/review", decision="approve", grant="personal_data", profile="support")
    await claude.tokens()
    assert await works(await server.assistant(["read"], admin_id=alice.id, for_scripts=True))

    assert rows(await owner.open("/connections")) == [
        "a test Static token, made just now alice read for scripts just now when revoked",
        "Claude Paired just now alice read personal data profile: support never in 30 days",
    ]


async def test_an_admin_sees_and_revokes_only_their_own(server, db, alice, owner, add_admin, signed_in):
    alices = await server.assistant(admin_id=alice.id)
    [alices_id] = ids(await owner.open("/connections"))
    bob = await add_admin("bob")
    bobs, visitor = await server.assistant(admin_id=bob.id), await signed_in(bob)
    [bobs_id] = ids(await visitor.open("/connections"))
    assert "alice" not in visitor.screen.text()

    refusals = [await visitor.post("/connections", revoke=each) for each in (alices_id, str(uuid.uuid4()))]
    assert len({(screen.status, screen.text()) for screen in refusals}) == 1
    assert refusals[0].status == 404
    assert (await visitor.post("/connections", revoke="everything")).status == 400

    screen = await visitor.post("/connections", revoke=bobs_id)
    assert ("is revoked" in screen.text(), ids(screen)) == (True, [])
    assert (await works(alices), await works(bobs)) == (True, False)
    assert (await visitor.post("/connections", revoke=bobs_id)).status == 404


async def test_the_right_to_manage_connections_covers_everyones(server, db, alice, add_admin, signed_in):
    alices = await server.assistant(admin_id=alice.id)
    manager = await signed_in(await add_admin("bob", MANAGE_CONNECTIONS))
    [connection_id] = ids(await manager.open("/connections"))
    await manager.post("/connections", revoke=connection_id)

    assert not await works(alices)
    [event] = await events(db, "connection_revoked")
    assert (event["admin"], event["address"], event["detail"]["owner"]) == ("bob", "127.0.0.1", alice.id)


async def test_filters_and_pages(server, db, alice, owner, add_admin, signed_in):
    bob = await add_admin("bob")
    for _ in range(26):
        await add_token(db, alice.id, ["read"])
    await add_token(db, bob.id, ["read", "write:sales"], audience=server.mcp_url)
    [client] = await oauth.list_clients(db)
    await db.execute("UPDATE oauth_connections SET last_used_at = '2020-01-01' WHERE subject = $1", bob.id)

    assert len({*ids(await owner.open("/connections")), *ids(await owner.open("/connections", page=2))}) == 27
    kinds = ({"kind": kind} for kind in ("paired", "writes", "idle"))
    for query in (*kinds, {"admin": bob.id}, {"search": "CLIENT"}, {"client": client.id}):
        assert [row.split()[:2] for row in rows(await owner.open("/connections", **query))] == [
            ["a", "client"]
        ]
    for query in (
        {"kind": "personal"},
        {"kind": "scripts"},
        {"search": "%"},
        {"admin": "other"},
        {"client": "other"},
    ):
        assert "No connection matches" in (await owner.open("/connections", **query)).text()
    assert (await owner.open("/connections", kind="other")).status == 400
    assert len(ids(await (await signed_in(bob)).open("/connections", admin=alice.id))) == 1


async def test_narrowing_holds_from_the_next_call_and_never_widens(server, db, alice, owner):
    async def offered():
        listed = (await assistant.request("tools/list")).json()["result"]["tools"]
        return {"get_order", "hold_order", "get_product"} & {tool["name"] for tool in listed}

    assistant = await server.assistant(["read", "write:sales"], admin_id=alice.id)
    [connection_id] = ids(await owner.open("/connections"))
    form = filled(await owner.open("/connections/one", id=connection_id))
    await owner.post("/connections/one", **form, action="narrow")
    assert await events(db, "connection_narrowed") == []
    assert await offered() == {"get_order", "hold_order", "get_product"}

    await owner.post("/connections/one", area="sales", action="narrow")
    for wider in (form, {"area": "sales", "grant": "write:sales"}, {"area": ["sales", "products"]}):
        assert (await owner.post("/connections/one", **wider, action="narrow")).status == 400
    assert await offered() == {"get_order"}


async def test_only_one_who_holds_as_much_marks_a_connection_for_scripts(
    db, alice, owner, add_admin, signed_in
):
    async def act(visitor, action, of):
        [connection] = await oauth.list_connections(db, subject=of.id)
        screen = await visitor.post("/connections/one", id=str(connection.id), action=action)
        return screen.status, (await oauth.get_connection(db, connection.id)).for_scripts

    clerk = await add_admin("carl")
    for admin in (alice, clerk):
        await add_token(db, admin.id)
    manager, clerks = await signed_in(await add_admin("bob", MANAGE_CONNECTIONS)), await signed_in(clerk)

    assert await act(manager, "mark", alice) == (403, False)
    assert await act(clerks, "mark", alice) == (404, False)
    assert await act(clerks, "mark", clerk) == (403, False)
    assert await act(manager, "mark", clerk) == (200, True)
    assert await act(owner, "mark", alice) == (200, True)
    assert await act(manager, "unmark", alice) == (200, False)
    assert [each["admin"] for each in await events(db, "connection_marked")] == ["bob", "alice", "bob"]
