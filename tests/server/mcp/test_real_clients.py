"""What particular clients need of /mcp. Their needs of OAuth are in tests/oauth/test_real_clients.py."""

import json
import re

import pytest
from jsonschema import Draft202012Validator

from server import app, session
from server.demo.faults import Fault
from server.tools.kit.results import MAX_RESULT_BYTES
from tests.server.mcp.client import LIST_STORES, REVISIONS, refusal_of, request_in, rpc
from tests.support.mcp import MODERN, NoSuchTool, modern_request


@pytest.fixture(scope="module")
def every_tool(client):
    listed = client.post(*modern_request("tools/list"), url=f"{client.url}?profile=all").json()["result"]
    assert len(listed["tools"]) == len(app.catalogue())
    return listed


def schemas_of(listed):
    return [(tool["name"], tool[key]) for tool in listed["tools"] for key in ("inputSchema", "outputSchema")]


def subschemas(schema):
    if isinstance(schema, dict):
        yield schema
        parts = [*schema.get("properties", {}).values(), *schema.get("anyOf", ()), *schema.get("oneOf", ())]
        for part in [*parts, schema.get("items"), schema.get("additionalProperties")]:
            yield from subschemas(part)


def test_claude_follows_a_real_401_to_the_metadata_and_gets_404_for_what_we_lack(client, mcp_daemon):
    challenge = client.post({"Authorization": None}, modern_request("server/discover")[1])
    assert challenge.status_code == 401
    [metadata_url] = re.findall('resource_metadata="([^"]+)"', challenge.headers["www-authenticate"])
    assert client.http.get(metadata_url).json()["resource"] == client.url
    assert client.http.get(f"{mcp_daemon.url}/.well-known/openid-configuration").status_code == 404


def test_claude_may_add_a_slash_and_would_lose_its_token_on_a_redirect(client):
    assert client.post({}, rpc("ping"), f"{client.url}/").json()["result"] == {}
    assert client.post({"Authorization": None}, rpc("ping"), f"{client.url}/").status_code == 401


def test_claude_code_drops_a_tool_list_without_cache_hints(every_tool):
    assert every_tool["ttlMs"] >= 0
    assert every_tool["cacheScope"] == "private"


def test_claude_ignores_the_cursor_and_cowork_keeps_256_tools(client, every_tool):
    assert "nextCursor" not in every_tool
    assert len(every_tool["tools"]) <= 256
    assert client.result(MODERN, "tools/list") == client.result(MODERN, "tools/list")


def test_cursor_and_vs_code_need_a_small_default_list(client):
    response = client.request(MODERN, "tools/list")
    assert 0 < len(response.json()["result"]["tools"]) <= 40
    assert len(response.content) <= 40_000


def test_one_odd_name_hides_every_tool_and_cursor_counts_the_servers_name_too(every_tool):
    for tool in every_tool["tools"]:
        assert re.fullmatch("[a-z][a-z0-9_]*", tool["name"])
        assert len(f"storehand_{tool['name']}") < 60


def test_claude_needs_plain_object_roots_and_no_references(every_tool):
    for name, schema in schemas_of(every_tool):
        Draft202012Validator.check_schema(schema)
        assert schema["type"] == "object", name
        assert not schema.keys() & {"anyOf", "oneOf", "allOf"}, name
        assert not any(part.keys() & {"$ref", "$defs", "x-mcp-header"} for part in subschemas(schema)), name


def test_vs_code_refuses_an_array_without_items(every_tool):
    for name, schema in schemas_of(every_tool):
        for part in subschemas(schema):
            assert part.get("type") != "array" or isinstance(part.get("items"), dict), name
            assert "prefixItems" not in part, name


def test_claude_code_cuts_instructions_and_descriptions_at_2048_characters(client, every_tool):
    assert 0 < len(client.result(MODERN, "server/discover")["instructions"]) <= 2048
    assert [tool["name"] for tool in every_tool["tools"] if not 0 < len(tool["description"]) <= 2048] == []


def test_claude_code_sees_only_the_structured_form_and_claude_takes_150000_characters(client):
    call = {"name": "search_products", "arguments": {"page_size": 100}}
    result = client.result(MODERN, "tools/call", call)
    [block] = result["content"]
    assert result["structuredContent"]["items"]
    assert json.loads(block["text"]) == result["structuredContent"]
    assert len(block["text"]) <= MAX_RESULT_BYTES < 150_000 / 2


async def test_clients_give_up_after_a_minute_so_a_slow_read_ends_first(assistant, demo, monkeypatch):
    assert session._READ_SECONDS < 60
    monkeypatch.setattr(session, "_READ_SECONDS", 0.05)
    demo.inject(Fault(hang=True))
    assert "try again" in await assistant.refusal("search_orders")
    demo.release()


async def test_step_up_barely_works_so_a_missing_grant_is_explained_and_never_a_403(masked):
    writer = next(name for name, tool in app.catalogue().items() if tool.writes)
    with pytest.raises(NoSuchTool, match="an admin chooses"):
        await masked.call(writer)
    instructions = (await masked.request("server/discover")).json()["result"]["instructions"]
    assert "cannot change anything" in instructions
    assert "personal_data" in instructions


@pytest.mark.parametrize(
    "capabilities",
    [
        {},
        {"elicitation": {}},
        {"extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html;profile=mcp-app"]}}},
        {"extensions": {"io.modelcontextprotocol/tasks": {}}},
    ],
)
def test_no_capability_is_needed_and_none_gets_in_the_way(client, capabilities):
    answer = client.post(*modern_request("tools/call", LIST_STORES, capabilities=capabilities)).json()
    assert (answer["result"]["resultType"], answer["result"]["isError"]) == ("complete", False)


def test_mcp_remote_would_take_a_404_for_the_old_transport(client):
    assert refusal_of(client.post({}, rpc("resources/subscribe", {"uri": "a:b"}))) == (200, -32601)
    assert client.post({"Mcp-Session-Id": "long gone"}, rpc("ping")).status_code == 200


@pytest.mark.parametrize("revision", REVISIONS)
def test_sdks_would_hold_a_stream_open_if_we_offered_notifications(client, revision):
    opening = "server/discover" if revision == MODERN else "initialize"
    offered = client.post(*request_in(revision, opening)).json()["result"]["capabilities"]
    assert not any(each.get("listChanged") or each.get("subscribe") for each in offered.values())
