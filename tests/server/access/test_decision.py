"""Each factor of the access decision, seen from outside: in the list, in a call and in the audit log."""

from functools import partial

import pytest

from server.magento.model import StoreModel
from server.magento.routes import store as routes
from tests.server.access.conftest import TOOLS
from tests.server.mcp.client import REVISIONS, request_in

WRITERS = {"carry_out", "hold", "reprice"}


@pytest.fixture
def assert_withholds(db):
    async def assert_withholds(assistant, withheld, why, query="profile=all"):
        assistant = assistant.at(query)
        assert set(await assistant.tools()) == TOOLS.keys() - withheld
        missing = await assistant.request("tools/call", {"name": "NAME"})
        await db.execute("DELETE FROM audit_log")
        for name in TOOLS:
            answer = await assistant.request("tools/call", {"name": name})
            if name in withheld:
                assert answer.status_code == missing.status_code
                assert str(answer.json()["error"]) == str(missing.json()["error"]).replace("NAME", name)
            else:
                assert answer.json()["result"]["isError"] is False
        refusals = await db.fetch("SELECT detail FROM audit_log WHERE event = 'call_refused'")
        assert {row["detail"]["tool"] for row in refusals} == withheld
        assert all(why in row["detail"]["reason"] for row in refusals), refusals

    return assert_withholds


async def test_with_every_factor_in_favour_nothing_is_withheld(connect, assert_withholds):
    await assert_withholds(await connect(), set(), "")


async def test_the_servers_switch(server, connect, catalogue, assert_withholds):
    assistant = await connect()
    server.configure(catalogue=catalogue, allow_writes=False)
    await assert_withholds(assistant, WRITERS, "STOREHAND_ALLOW_WRITES")


async def test_the_role_as_it_is_now(connect, db, assert_withholds):
    assistant = await connect()
    await assert_withholds(assistant, set(), "")
    rights = ["Magento_Sales::actions_view", "Magento_Catalog::products"]
    await db.execute("UPDATE roles SET resources = $1 WHERE name = 'ada'", rights)
    await assert_withholds(assistant, {"hold"}, "the role ada lacks Magento_Sales::hold")
    await db.execute("UPDATE roles SET resources = '{Magento_Sales::sales}' WHERE name = 'ada'")
    await assert_withholds(assistant, {"hold", "see_order", "see_product"}, "the role ada lacks")
    await db.execute("UPDATE admins SET role = 'owner'")
    await assert_withholds(assistant, set(), "")


async def test_a_role_with_every_right_may_still_withhold_tools(connect, db, assert_withholds):
    assistant = await connect()
    await db.execute("UPDATE roles SET withheld_tools = '{about, reprice}' WHERE name = 'ada'")
    await assert_withholds(assistant, {"about", "reprice"}, "the role ada withholds it")


async def test_the_clients_areas_as_they_are_now(connect, db, assert_withholds):
    assistant = await connect(areas=["sales", "prices"])
    await assert_withholds(assistant, {"see_product", "rarely"}, "may not use the area products")
    await db.execute("UPDATE oauth_clients SET areas = '{}'")
    await assert_withholds(assistant, TOOLS.keys() - {"about", "carry_out"}, "may not use the area")


async def test_the_connections_profile_which_no_url_widens(connect, assert_withholds):
    await assert_withholds(await connect(profile="catalog"), {"see_order", "hold"}, "profile, catalog")
    await assert_withholds(await connect(profile="gone"), TOOLS.keys() - {"about", "carry_out"}, "profile")
    assert "rarely" in await (await connect(profile="catalog")).tools()


async def test_the_connections_grants(connect, assert_withholds):
    await assert_withholds(await connect(grants=["read", "personal_data"]), WRITERS, "lacks the grant write:")
    await assert_withholds(await connect(grants=["read", "write:sales"]), {"reprice"}, "grant write:prices")
    await assert_withholds(await connect(grants=["write:sales"]), set(TOOLS), "lacks the grant read")


async def test_the_integrations_rights(server, connect, catalogue, assert_withholds):
    assistant, model = await connect(), server.runtime.model
    open_routes = [key for key in model.routes if key != routes.VIEWS.key]
    server.configure(StoreModel(**dict(model) | {"routes": open_routes}), catalogue)
    await assert_withholds(assistant, {"hold"}, f"integration lacks {routes.VIEWS.resource}")
    server.configure(StoreModel(**dict(model) | {"routes": None}), catalogue)
    await assert_withholds(assistant, set(), "")


async def test_the_url(connect, assert_withholds):
    narrows = partial(assert_withholds, await connect(), why="the URL narrows it out")
    await narrows({"see_order", "hold"}, query="profile=catalog")
    await narrows({"see_product", "rarely", "reprice"}, query="domains=sales")
    await narrows(TOOLS.keys() - {"rarely", "hold"}, query="tools=rarely,hold")


async def test_a_url_never_reaches_what_is_withheld(connect):
    assistant = await connect(grants=["read"])
    assert list(await assistant.at("tools=hold,see_order").tools()) == ["see_order"]


async def test_a_tool_outside_the_everyday_list_can_still_be_called(connect):
    assistant = await connect()
    assert set(await assistant.tools()) == TOOLS.keys() - {"rarely"}
    assert (await assistant.request("tools/call", {"name": "rarely"})).json()["result"]["isError"] is False


async def test_withheld_is_like_missing_in_every_revision_and_whatever_the_arguments(
    server, connect, catalogue
):
    assistant = await connect(grants=["read"])

    async def answers():
        call = {"name": "hold", "arguments": {"wrong": "\0"}}
        responses = [await assistant.post(*request_in(each, "tools/call", call)) for each in REVISIONS]
        return [(response.status_code, response.text) for response in responses]

    withheld = await answers()
    server.configure(catalogue={"about": catalogue["about"]})
    assert withheld == await answers()


async def test_a_refusal_is_logged_with_who_asked_and_from_where(connect, db):
    assistant = await connect()
    await assistant.post(*request_in("2025-11-25", "tools/call", {"name": "a\0" + "b" * 1000}))
    [row] = await db.fetch("SELECT * FROM audit_log")
    assert (row["event"], row["admin"], row["client"]) == ("call_refused", "ada", "a client")
    assert row["address"] == "127.0.0.1"
    assert row["connection_id"] == await db.fetchval("SELECT id FROM oauth_connections")
    assert row["detail"] == {"tool": "a" + "b" * 62, "reason": "there is no such tool"}
