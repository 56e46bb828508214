"""Every tool and raw ability."""

import pytest

from server.files import storage
from tests.fuzz.calling import Caller
from tests.fuzz.run import LONG


@pytest.fixture
async def caller(run, server, db, public, store, shop, shelves):
    server.configure(graphql_mutations=True, expose_anonymous=True, audit_reads="all")
    owner = await server.assistant()
    grants = [each for each in server.runtime.oauth.scopes if each != "personal_data"]
    masked = await server.assistant(grants, admin_id=owner.admin_id)
    caller = Caller(
        run, public, [owner.token, masked.token], {"store": store, "shop": shop, "shelves": shelves}
    )
    caller.lore.learn(
        {"file_id": await storage.save(db, owner.admin_id, "a.csv", b"sku,price\nPK-100,9\n", "upload")}
    )
    await caller.set_the_scene()
    async with server.keeping():
        yield caller


async def fuzz_named_tools(run, server, caller, mirror):
    await mirror.fill()
    offered = await (await server.assistant()).at("profile=all").tools()
    # Reads come first, since their results supply ids.
    for tool in sorted(map(server.runtime.catalogue.get, offered), key=lambda tool: tool.writes):
        await caller.fuzz(tool, short=2)
    assert run.outcomes["read"] > len(offered) / 10
    assert run.outcomes["applied"] > 1


async def test_every_tool(run, server, caller, mirror):
    await fuzz_named_tools(run, server, caller, mirror)


@pytest.mark.parametrize("run", [LONG], indirect=True)
@pytest.mark.parametrize("demo_options", [{"orders": 10, "multi_source": False}], ids=["bare"])
async def test_every_tool_without_the_companion(run, server, caller, mirror):
    await fuzz_named_tools(run, server, caller, mirror)


async def test_raw_abilities(run, server, caller):
    abilities = sorted(server.runtime.unlisted.values(), key=lambda tool: (tool.writes, tool.name))
    offered = [each for each in abilities if not (each.denied_because or each.only_points)]
    for ability in offered[:: 1 if run.is_long else 5]:
        await caller.fuzz(ability, short=2)
    assert run.outcomes["read"]
