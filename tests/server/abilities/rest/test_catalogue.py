"""The abilities that come of the recorded real schema, and our table against the recorded facts."""

import csv
import json
import re

import pytest
from jsonschema import Draft202012Validator

from server import app
from server.abilities.rest.extensions import EXTENSIONS_AREA
from server.abilities.rest.facts import stock_facts
from server.abilities.rest.source import FOR_CUSTOMERS, why_left_out
from server.access.grants import SERVICE_AREAS, all_grants, write_grant
from server.demo.faults import Fault, proxy_page
from server.field_names import snake_case
from server.magento.model import StoreModel
from server.magento.request import route_key
from server.magento.routes.store import SCHEMA
from server.magento.swagger import read_swagger
from server.settings import parse_settings
from tests.support.shared import shared_file
from workers.messages import Response


def table(name):
    with shared_file(name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


def rest(model, **settings):
    _, unlisted = app.abilities(parse_settings(settings), model)
    return {name: each for name, each in unlisted.items() if each.source == "rest"}


def test_every_recorded_route_is_a_valid_ability_or_left_out_for_a_reason(recorded_model):
    abilities = rest(recorded_model)
    by_route = {route.key: each for each in abilities.values() for route in each.routes}
    operations = {each.key: each for each in recorded_model.rest_schema.operations}
    rows = table("magento/routes.tsv")
    assert len(rows) == len(operations) == 385
    for row in rows:
        key = route_key(row["method"], re.sub(r":\w+", "{}", row["url"]))
        if row["acl_resources"] == "self":
            assert (why_left_out(operations[key]), key in by_route) == (FOR_CUSTOMERS, False)
            continue
        ability, service = by_route[key], row["service_class"].rpartition("\\")[2].removesuffix("Interface")
        parts = (row["module"].removeprefix("Magento_"), service, row["service_method"])
        assert (ability.name, ability.category) == (".".join(map(snake_case, parts)), row["module"])
        assert ability.anonymous == (row["acl_resources"] == "anonymous")
        assert ability.anonymous or {*row["acl_resources"].split(",")} <= {
            ability.right,
            *ability.more_rights,
        }
        assert ability.writes == (row["method"] != "GET" and not stock_facts()[key].only_reads)
        assert ability.deletes == (row["method"] == "DELETE")
    for schema in map(json.loads, {json.dumps(each.describe_input()) for each in abilities.values()}):
        Draft202012Validator.check_schema(schema)
        assert "$ref" not in json.dumps(schema)
        assert len(json.dumps(schema)) < 20_000
        assert {*schema.get("required", ())} <= schema.get("properties", {}).keys()


def test_the_table_names_only_real_areas_tools_and_rights():
    tools = {row["tool"]: row for row in table("tools.tsv")}
    rights = {next(iter(row.values())) for row in table("magento/acl.tsv")} | {
        r["acl"] for r in tools.values()
    }
    areas = {row["area"] for row in tools.values()}
    assert EXTENSIONS_AREA in areas
    for facts in stock_facts().values():
        assert facts.area in areas
        assert {*facts.panel_rights} <= rights
        assert {*facts.stands_for, *facts.covered_by} <= tools.keys()
        assert all(tools[name]["access"] == "write" for name in facts.covered_by)


def test_every_raw_write_has_a_grant_of_its_own_area(recorded_model):
    areas = {each.area for each in rest(recorded_model).values() if each.writes} | {EXTENSIONS_AREA}
    assert not areas & SERVICE_AREAS
    assert set(map(write_grant, areas)) <= set(all_grants(app.catalogue()))


def test_no_route_that_a_named_tool_writes_with_is_open_raw(recorded_model):
    written = {route.key for tool in app.catalogue().values() for route in (*tool.routes, *tool.may_use)}
    runnable = [each for each in rest(recorded_model).values() if each.writes and not each.only_points]
    # void_invoice only leaves its stamp with this one.
    assert {route.key for each in runnable for route in each.routes} & written == {"POST invoices/comments"}


def test_what_is_denied_by_default(recorded_model):
    denied = {name: each.denied_because for name, each in rest(recorded_model, expose_anonymous=True).items()}
    assert {name.rpartition(".")[2] for name, why in denied.items() if why and "deny-list" in why} == {
        "create_admin_access_token",
        "create_customer_access_token",
        "initiate_password_reset",
        "reset_password",
        "validate_reset_password_link_token",
    }
    assert {name.partition(".")[0] for name, why in denied.items() if why and "bulk" in why} == {
        "asynchronous_operations",
        "inventory_catalog_api",
    }
    assert denied["search.search.search"] is None
    assert "EXPOSE_ANONYMOUS" in rest(recorded_model)["search.search.search"].denied_because


def test_no_override_turns_a_known_write_into_a_read(recorded_model):
    writes = [
        {name for name, each in rest(recorded_model, read_abilities=patterns).items() if each.writes}
        for patterns in ([], ["*"])
    ]
    assert writes[0] == writes[1]


def test_the_digest_ignores_the_schemas_order_and_host(recorded_model):
    document = json.loads(shared_file("magento/swagger.json").read_text())
    document |= {
        "host": "other",
        **{key: dict(reversed(document[key].items())) for key in ("paths", "definitions")},
    }
    again = StoreModel.model_validate_json(StoreModel(rest_schema=read_swagger(document)).model_dump_json())
    assert again.digest == recorded_model.digest


async def test_the_demo_store_describes_its_inputs_as_magento_does(store, recorded_model):
    real = rest(recorded_model)
    for name, ability in rest(await store.model()).items():
        ours, theirs = ability.describe_input(), real[name].describe_input()
        assert ours.get("properties", {}).keys() == theirs.get("properties", {}).keys(), name
        assert ours.get("required") == theirs.get("required"), name


@pytest.mark.live
async def test_two_fetches_give_one_digest(store):
    async with store.client() as client:
        first, second = [read_swagger(await client.send(SCHEMA(query={"services": "all"}))) for _ in range(2)]
    assert first.operations
    assert first.model_dump_json() == second.model_dump_json()


@pytest.mark.parametrize("answer", [proxy_page(403), Response(200, b'{"paths": {"/V1/x": {"get": 1}}}', [])])
async def test_a_store_without_a_usable_schema_has_only_the_named_tools(store, answer):
    store.demo.inject(Fault(answer=answer), lambda seen: seen.path.endswith("/schema"), times=None)
    model = await store.model()
    assert (bool(model.views), model.routes, rest(model)) == (True, None, {})
