import json
import re

import pytest

from server import app
from server.access.narrowing import PROFILES
from server.errors import OperatorError
from server.settings import parse_settings
from tests.support.mcp import NoSuchTool

RATES, NEW_CLASS = "tax.tax_rate_repository.get_list", "tax.tax_class_repository.save"
FINDERS = {"discover_abilities", "get_ability_info"}
FOLLOWERS = {"apply_change", "get_change", "cancel_change"}


@pytest.fixture
def demo_options():
    return {"orders": 0}


async def told(assistant):
    return (await assistant.request("server/discover")).json()["result"]["instructions"]


async def discovered(assistant, **arguments):
    return (await assistant.call("discover_abilities", page_size=100, **arguments))["items"]


@pytest.mark.companion
async def test_the_size_of_each_list(assistant, masked, report_figure):
    callers = {"default": assistant, "default, read only": masked}
    callers |= {f"?profile={name}": assistant.at(f"profile={name}") for name in PROFILES}
    sizes = {}
    for name, caller in callers.items():
        response, instructions = await caller.request("tools/list"), await told(caller)
        tools = response.json()["result"]["tools"]
        sizes[name] = len(tools), len(response.content)
        report_figure(
            f"tools/list {name:20} {len(tools):4} tools {len(response.content):8,} bytes, "
            f"instructions {len(instructions):5,} characters"
        )
        assert not any("." in tool["name"] for tool in tools)
    assert sizes["default"][0] <= 40
    assert sizes["default"][1] <= 39_800  # of 40,000


async def test_no_definition_has_what_a_model_provider_rejects(assistant):
    for name, tool in (await assistant.at("profile=all").tools()).items():
        schema = tool["inputSchema"]
        assert all(re.fullmatch(r"[a-zA-Z0-9_.-]{1,64}", each) for each in schema["properties"]), name
        assert set(schema.get("required", ())) <= schema["properties"].keys(), name
        assert not re.search(r'"(enum|anyOf)": \[\]|"type": \[', json.dumps(schema)), name
        assert tool["annotations"]["readOnlyHint"] != app.catalogue()[name].writes, name


async def test_discovery_filters_and_pages(assistant):
    taxes = await discovered(assistant, category="Magento_Tax")
    assert {(each["source"], each["area"]) for each in taxes} == {("rest", "config")}
    deleting, writing = [
        {each["name"] for each in await discovered(assistant, area="customers", source="tool", access=kind)}
        for kind in ("delete", "write")
    ]
    assert deleting == {"delete_customer", "delete_customer_address", "delete_customer_group"} < writing
    assert "'Magento_Tax'" in await assistant.refusal("discover_abilities", category="magento_taxes")
    assert await discovered(assistant, query="xyzzy", area="sales") == []

    first = await assistant.call("discover_abilities", query="tax", page_size=2)
    rest = await discovered(assistant, query="tax", cursor=first["next_cursor"])
    assert [*first["items"], *rest] == await discovered(assistant, query="tax")
    assert first["total_count"] == 2 + len(rest)


async def test_information_tells_rights_confirmation_and_the_tool_to_prefer(assistant):
    read, write, pointer = [
        await assistant.call("get_ability_info", name=name)
        for name in (RATES, NEW_CLASS, "sales.order_management.hold")
    ]
    assert (read["exposure"], read["acl_resources"]) == ("exposed", ["Magento_Tax::manage_tax"])
    assert (write["exposure"], write["run_with"]) == ("needs_confirmation", "execute_ability")
    assert (pointer["exposure"], pointer["related_tools"]) == ("refused", ["hold_order"])
    assert "run_with" not in pointer


async def test_a_slice_holds_raw_abilities_and_the_tools_that_its_own_need(assistant):
    config = assistant.at("domains=config")
    assert "items" in json.dumps(await config.call("read_ability", name=RATES))
    assert "reads: config." in await told(config)
    assert "Unknown tool" in await assistant.at("profile=support").refusal("read_ability", name=RATES)

    assert (await assistant.at("tools=get_order").tools()).keys() == {"get_order"}
    assert (await assistant.at("tools=hold_order").tools()).keys() == {"hold_order", *FOLLOWERS}
    raw = assistant.at(f"tools={RATES}")
    assert (await raw.tools()).keys() == {"read_ability", *FINDERS}
    assert [each["name"] for each in await discovered(raw, source="rest")] == [RATES]
    assert "Unknown tool" in await raw.refusal("read_ability", name="search_orders")
    assert (await assistant.at(f"tools={NEW_CLASS}").tools()).keys() == {
        "execute_ability",
        *FINDERS,
        *FOLLOWERS,
    }
    refused = await assistant.at("tools=discover_abilities,read_ability").request("tools/list")
    assert "nothing to reach" in refused.json()["error"]["message"]


async def test_instructions_fit_and_name_only_what_is_offered(server, assistant):
    longest = await told(await server.assistant(grants={*server.runtime.oauth.scopes} - {"personal_data"}))
    assert len(longest) <= 2048
    assert all(words in longest for words in ("plan_id", "discover_abilities", "undo_change", "pseudonyms"))
    for query in ("tools=get_order", "tools=hold_order", f"tools={RATES}", "profile=content"):
        sliced = assistant.at(query)
        named = set(re.findall(r"\w+", await told(sliced))) & app.catalogue().keys()
        assert named <= (await sliced.tools()).keys(), query


async def test_what_the_operator_switches_off_is_gone_by_every_way(server, assistant):
    server.configure(enabled_areas=["sales", "products"], disabled_tools=["get_order"])
    listed = await assistant.at("profile=all").tools()
    assert {app.catalogue()[name].area for name in listed} == {"sales", "products", "store", "changes"}
    assert "reads: products, sales." in await told(assistant)
    found = {each["name"] for each in await discovered(assistant, query="get an order")}
    for name in ("get_order", "sales.order_repository.get", "search_customers", RATES):
        assert name not in found | listed.keys()
        with pytest.raises(NoSuchTool):
            await assistant.call(name)
    sku = (await assistant.call("search_products", type="simple"))["items"][0]["sku"]
    await assistant.preview("update_product", sku=sku, name="Another name")
    assert "prices" in await assistant.refusal("update_product", sku=sku, price="1.23")


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"enabled_areas": "sales,custmers"}, "ENABLED_AREAS.*'customers'"),
        ({"disabled_tools": "cancel_ordr"}, "DISABLED_TOOLS.*'cancel_order'"),
        ({"disabled_tools": RATES}, "go in STOREHAND_DENIED_ABILITIES"),
    ],
)
def test_a_typo_in_the_settings_stops_the_start(settings, said):
    with pytest.raises(OperatorError, match=said):
        app.declared_tools(parse_settings(settings))
