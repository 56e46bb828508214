"""The tools follow the module: there with its own ACL ids, or not there at all."""

import json
import re
from dataclasses import asdict

import pytest

from server import app
from server.access.roles import EVERYTHING
from server.doctor.fit import examine_companion
from server.magento.errors import Refused
from server.magento.introspection import GraphqlSchema, RootField
from server.magento.model import StoreModel
from server.permissions import missing_permissions
from server.settings import parse_settings
from server.tools.returns import EXTENSION, routes
from tests.support.mcp import NoSuchTool
from tests.support.stores import Store

TOOLS = {name for name, tool in app.catalogue().items() if tool.area == "returns"}
TRACE = re.compile(r"(\b|_)rma(\b|_)|write:returns|\"returns\"|, returns[,.]", re.IGNORECASE)


def each_module(test):
    cases = [(each, {"orders": 0, "rma": each, "companion": True}) for each in EXTENSION.modules]
    return pytest.mark.parametrize(("module", "demo_options"), cases, ids=EXTENSION.modules)(test)


async def lacking(demo, *resources):
    store = Store(demo.base_url, asdict(demo.add_integration(resources)), demo)
    async with store.client() as client:
        return await missing_permissions(client, await store.model(), app.catalogue())


async def told(server, assistant):
    """All that a client can learn of the server."""
    return json.dumps(
        [
            [*await assistant.at("profile=support").tools()],
            (await assistant.request("server/discover")).json()["result"]["instructions"],
            await assistant.call("discover_abilities", query="open a return request, RMA"),
            (await server.http.get(f"{server.url}/.well-known/oauth-authorization-server")).json(),
        ]
    ).replace("return request, RMA", "")


@pytest.mark.parametrize("demo_options", [{"orders": 0, "companion": True}])
async def test_a_store_without_the_extension_shows_no_trace_of_it(server, assistant, demo):
    assert not TRACE.search(await told(server, assistant))
    assert not TRACE.search(json.dumps(await lacking(demo, "Magento_Sales::actions_view")))
    assert not TOOLS & server.runtime.abilities.keys()
    for modules in ([], ["MageOS_RMA"]):
        advice = str([*examine_companion(StoreModel(modules=modules), app.catalogue())])
        assert ("returns" in advice) == bool(modules)
    with pytest.raises(NoSuchTool):
        await assistant.call("search_rma")


@pytest.mark.live
@pytest.mark.companion
@pytest.mark.parametrize("demo_options", [{"orders": 0, "rma": None}])
async def test_the_companion_says_which_module_its_routes_for_returns_need(store):
    if EXTENSION.module_in(await store.first_model()):
        pytest.skip("the store has the RMA extension")
    for request in (routes.SETUP(), routes.ATTACHMENTS(1)):
        with pytest.raises(Refused, match="needs the module Magenx_Rma or MageOS_RMA"):
            await store.send(request)


@each_module
async def test_each_module_is_asked_for_by_its_own_resources(module, server, assistant, demo, desk, db):
    assert len(TOOLS) == 23
    assert (await assistant.at("profile=support").tools()).keys() >= TOOLS
    assert {"write:returns", "create_rma"} <= {*re.findall(r"[\w:]+", await told(server, assistant))}
    missing = await lacking(demo, f"{module}::rma_manage")
    assert {each for each in missing if "rma" in each.lower()} == {
        f"{module}::rma_{each}" for each in ("status", "reason", "resolution_type", "item_condition")
    }

    (other,) = {*EXTENSION.modules} - {module}
    stranger = await server.assistant(resources=[f"{other}::rma_manage"])
    assert not TOOLS & (await stranger.at("profile=all").tools()).keys()

    support = await server.assistant(
        resources=await db.fetchval("SELECT resources FROM roles WHERE name = 'support'")
    )
    offered = TOOLS & (await support.at("profile=all").tools()).keys()
    assert offered == {name for name in TOOLS if app.catalogue()[name].right.endswith("::rma_manage")}
    await support.apply("update_rma", rma=(await desk.open())["increment_id"], status="approved")


def test_the_tools_are_exactly_those_that_the_extension_owns():
    assert {name for name, tool in app.catalogue().items() if EXTENSION.owns(tool)} == TOOLS


@pytest.mark.rma
@pytest.mark.live
async def test_raw_abilities_are_no_way_round(server, assistant, has_companion):
    raw = {
        route.key: each
        for each in server.runtime.unlisted.values()
        for route in each.routes
        if EXTENSION.serves(route.key)
    }
    assert len(raw) == 31
    assert all(
        each.area == "returns" and each.stands_for and each.needs_personal_data for each in raw.values()
    )
    assert {key for key, each in raw.items() if each.writes and not each.only_points} == {
        "DELETE rma/{}/items/{}"
    }
    refusal = await assistant.refusal(
        "execute_ability", name=raw["DELETE rma/status/{}"].name, arguments={"entityId": 7}
    )
    assert "Use delete_rma_status" in refusal

    without_the_grant = await server.assistant(grants={*server.runtime.oauth.scopes} - {"write:returns"})
    withheld = await server.assistant(resources=[EVERYTHING], withheld_tools=["update_rma_item", "get_rma"])
    for caller, key in (
        (without_the_grant, "DELETE rma/{}/items/{}"),
        (withheld, "DELETE rma/{}/items/{}"),
        (withheld, "GET rma/{}"),
    ):
        await assistant.call("get_ability_info", name=raw[key].name)
        with pytest.raises(AssertionError, match=r"^Unknown"):
            await caller.call("get_ability_info", name=raw[key].name)


def test_nor_are_the_storefronts_fields(monkeypatch):
    monkeypatch.setattr("server.abilities.graphql.source._is_built", lambda storefront: True)
    fields = [
        RootField(kind=kind, name=name, description="", deprecation=None, arguments=[])
        for kind, name in (("query", "guestReturn"), ("mutation", "createGuestReturn"))
    ]
    model = StoreModel(modules=["MageOS_RMA"], graphql_schema=GraphqlSchema(fields=fields))
    raw = app.abilities(parse_settings({"expose_anonymous": True, "graphql_mutations": True}), model)[1]
    query, mutation = raw["graphql.query.guest_return"], raw["graphql.mutation.create_guest_return"]
    assert (query.area, query.right, query.needs_personal_data) == ("returns", "MageOS_RMA::rma_manage", True)
    assert mutation.only_points
    assert "Use create_rma" in mutation.description
