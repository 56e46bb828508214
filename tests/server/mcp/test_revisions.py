"""Every kind of answer in every revision. The client checks each against that revision's schema."""

import json

import pytest
from jsonschema import Draft202012Validator, ValidationError

from server import __version__, app
from tests.server.mcp.client import HANDSHAKE, LIST_STORES, REVISIONS, refusal_of, request_in, rpc
from tests.server.mcp.schemas import check, check_response
from tests.support.mcp import MODERN

SERVER_INFO = {"name": "storehand", "version": __version__}
every_revision = pytest.mark.parametrize("revision", REVISIONS)


def opening(version):
    return {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "a test", "version": "1"}}


def test_discovery_names_every_revision(client):
    result = client.result(MODERN, "server/discover")
    assert result["supportedVersions"] == sorted(REVISIONS, reverse=True)
    assert result["resultType"] == "complete"
    assert result["cacheScope"] == "private"
    assert result["_meta"] == {"io.modelcontextprotocol/serverInfo": SERVER_INFO}
    assert "tools" in result["capabilities"]


@pytest.mark.parametrize("revision", HANDSHAKE)
def test_a_handshake_agrees_on_the_clients_revision_and_opens_no_session(client, revision):
    response = client.post({}, rpc("initialize", opening(revision)))
    check_response(response.json(), "initialize", revision)
    assert response.json()["result"]["protocolVersion"] == revision
    assert response.json()["result"]["serverInfo"] == SERVER_INFO
    assert "mcp-session-id" not in response.headers
    assert client.result(revision, "ping") == {}


@pytest.mark.parametrize("asked", [MODERN, "2023-01-01", "", None, 7, ["2025-06-18"], {}])
@pytest.mark.parametrize("header", [None, MODERN, "nonsense"])
def test_a_handshake_never_fails_over_the_version(client, asked, header):
    response = client.post({"MCP-Protocol-Version": header}, rpc("initialize", opening(asked)))
    check_response(response.json(), "initialize", "2025-11-25")
    assert response.json()["result"]["protocolVersion"] == "2025-11-25"


@every_revision
def test_every_tool_is_defined_with_what_the_revision_knows(client, revision):
    listed = client.post(*request_in(revision, "tools/list"), url=f"{client.url}?profile=all").json()
    check_response(listed, "tools/list", revision)
    assert [tool["name"] for tool in listed["result"]["tools"]] == list(app.catalogue())
    for tool in listed["result"]["tools"]:
        declared = app.catalogue()[tool["name"]]
        assert tool["description"] == declared.description
        assert ("outputSchema" in tool) == (revision >= "2025-06-18")
        if revision >= "2025-03-26":
            assert (tool.get("title") or tool["annotations"]["title"]) == declared.title
            assert tool["annotations"]["readOnlyHint"] == (not declared.writes)
            assert tool["annotations"].get("destructiveHint", False) == declared.destructive


def test_a_request_with_no_version_header_counts_as_2025_03_26(client):
    assert client.post({}, rpc("tools/list")).json()["result"] == client.result("2025-03-26", "tools/list")


@every_revision
def test_a_result_is_text_and_from_2025_06_18_also_structured(client, revision):
    result = client.result(revision, "tools/call", LIST_STORES)
    data = json.loads(result["content"][0]["text"])
    assert result["isError"] is False
    assert "default" in [view["code"] for view in data["items"]]
    if revision >= "2025-06-18":
        [tool] = [t for t in client.result(revision, "tools/list")["tools"] if t["name"] == "list_stores"]
        assert result["structuredContent"] == data
        Draft202012Validator(tool["outputSchema"]).validate(data)


@every_revision
@pytest.mark.parametrize(("arguments", "said"), [({}, "order is required"), ({"order": "404404"}, "404404")])
def test_a_bad_argument_or_a_missing_record_is_a_result(client, revision, arguments, said):
    result = client.result(revision, "tools/call", {"name": "get_order", "arguments": arguments})
    assert result["isError"] is True
    assert said in result["content"][0]["text"]
    assert "structuredContent" not in result


@every_revision
@pytest.mark.parametrize(
    ("method", "params", "code", "modern_status"),
    [
        ("no/such", None, -32601, 404),
        ("logging/setLevel", {"level": "info"}, -32601, 404),
        ("tools/call", {"name": "no_such_tool"}, -32602, 400),
        ("tools/call", {"name": "list_stores", "arguments": []}, -32602, 400),
        ("tools/list", {"cursor": "2"}, -32602, 400),
    ],
)
def test_an_error_has_its_own_status_only_in_the_modern_era(
    client, revision, method, params, code, modern_status
):
    status = modern_status if revision == MODERN else 200
    assert refusal_of(client.request(revision, method, params)) == (status, code)


@pytest.mark.parametrize("method", ["initialize", "ping", "resources/subscribe"])
def test_the_modern_era_has_lost_these_methods(client, method):
    assert refusal_of(client.request(MODERN, method)) == (404, -32601)


@pytest.mark.parametrize("revision", HANDSHAKE)
@pytest.mark.parametrize("method", ["server/discover", "subscriptions/listen"])
def test_the_handshake_era_lacks_these_methods(client, revision, method):
    assert refusal_of(client.request(revision, method)) == (200, -32601)


@every_revision
@pytest.mark.parametrize("request_id", [0, -1, 2**53, "", "1", "ü\n"])
def test_an_id_comes_back_as_it_was_sent(client, revision, request_id):
    assert client.request(revision, "tools/call", LIST_STORES, request_id).json()["id"] == request_id


@every_revision
@pytest.mark.parametrize(
    "message",
    [
        {"method": "notifications/initialized"},
        {"method": "notifications/cancelled", "params": {"requestId": 1}},
        {"id": 1, "result": {}},
        {"id": 1, "error": {"code": -1, "message": "no"}},
    ],
)
def test_notifications_and_responses_are_accepted_in_silence(client, revision, message):
    response = client.post({"MCP-Protocol-Version": revision}, {"jsonrpc": "2.0", **message})
    assert (response.status_code, response.headers["content-length"]) == (202, "0")


def test_a_subscription_is_acknowledged_as_empty_and_ended(client):
    wanted = {"notifications": {"toolsListChanged": True}}
    response = client.post(*request_in(MODERN, "subscriptions/listen", wanted, "s"))
    assert response.headers["content-type"] == "text/event-stream"
    assert response.headers["x-accel-buffering"] == "no"
    first, last = (json.loads(event.removeprefix("data: ")) for event in response.text.split("\n\n")[:-1])
    check(first, "SubscriptionsAcknowledgedNotification", MODERN)
    check_response(last, "subscriptions/listen", MODERN)
    subscription = {"io.modelcontextprotocol/subscriptionId": "s"}
    assert first["params"] == {"notifications": {}, "_meta": subscription}
    assert last["id"] == "s"
    assert last["result"]["_meta"] == subscription | {"io.modelcontextprotocol/serverInfo": SERVER_INFO}


@pytest.mark.parametrize(
    ("answered_in", "held_to"),
    [
        ("2025-03-26", "2024-11-05"),
        ("2025-06-18", "2025-03-26"),
        (MODERN, "2025-11-25"),
        ("2025-11-25", MODERN),
    ],
)
def test_the_schemas_tell_the_revisions_apart(client, answered_in, held_to):
    with pytest.raises(ValidationError):
        check(client.result(answered_in, "tools/list"), "ListToolsResult", held_to)
