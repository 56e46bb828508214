import uuid

from server.access.roles import MANAGE_CONNECTIONS
from tests.server.console.harness import events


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
