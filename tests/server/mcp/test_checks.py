"""What a request must get right before a method runs, and the order in which that is checked."""

import base64
import json
import socket

import pytest

from tests.server.mcp.client import LIST_STORES, REVISIONS, refusal_of, request_in, rpc
from tests.server.mcp.schemas import check, check_response
from tests.support.mcp import META, MODERN, modern_request

VERSION, CAPABILITIES = META
MEGABYTE = 1024 * 1024


def test_faults_are_reported_in_order(client):
    """The request begins with every fault, and each step mends the one just reported."""
    meta = {VERSION: "2031-01-01"}
    message = rpc("no/such", {"name": "no_such_tool", "_meta": meta}, "seven") | {"jsonrpc": "1.0"}
    headers = {"Origin": "https://elsewhere.example", "Authorization": "Bearer wrong"}

    def refused():
        response = client.post(headers, message)
        check_response(response.json(), message["method"], MODERN)
        assert response.json()["id"] == "seven"
        return refusal_of(response)

    assert client.post(headers, b"{").status_code == 403
    del headers["Origin"]
    assert client.post(headers, b"{").status_code == 401
    del headers["Authorization"]
    assert refusal_of(client.post(headers, b"{")) == (400, -32700)
    assert refused() == (400, -32600)
    message["jsonrpc"] = "2.0"
    assert refused() == (400, -32602)
    meta[CAPABILITIES] = {}
    assert refused() == (400, -32020)
    headers |= {"MCP-Protocol-Version": "2031-01-01", "Mcp-Method": "no/such", "Mcp-Name": "no_such_tool"}
    assert refused() == (400, -32022)
    headers["MCP-Protocol-Version"] = meta[VERSION] = MODERN
    assert refused() == (404, -32601)
    headers["Mcp-Method"] = message["method"] = "tools/call"
    assert refused() == (400, -32602)
    headers["Mcp-Name"] = message["params"]["name"] = "list_stores"
    assert client.post(headers, message).json()["result"]["isError"] is False


@pytest.mark.parametrize("method", ["POST", "GET", "DELETE"])
@pytest.mark.parametrize(
    ("authorization", "invalid"),
    [(None, False), ("Basic YTpi", False), ("Bearer", False), ("Bearer x", True)],
)
def test_without_a_good_token_the_answer_is_a_challenge(client, method, authorization, invalid):
    headers = {"Authorization": authorization} if authorization else {}
    response = client.http.request(method, client.url, headers=headers, json=rpc("ping"))
    assert response.status_code == 401
    assert response.headers["www-authenticate"].startswith("Bearer resource_metadata=")
    assert ('error="invalid_token"' in response.headers["www-authenticate"]) == invalid


def test_a_token_counts_only_in_its_header(client):
    in_url = f"{client.url}?access_token={client.token}"
    assert client.post({"Authorization": None}, rpc("ping"), in_url).status_code == 401
    assert client.post({"Authorization": f"bearer {client.token}"}, rpc("ping")).status_code == 200


@pytest.mark.parametrize("method", ["GET", "HEAD", "DELETE", "PUT"])
def test_only_post_is_served(client, method):
    response = client.http.request(method, client.url, headers={"Authorization": f"Bearer {client.token}"})
    assert (response.status_code, response.headers["allow"]) == (405, "POST")


@pytest.mark.parametrize("body", [b"", b"{", b"{}{}", b'"\xff"', b'"\\ud800"', b"NaN", b"\xff\xfe{\0}\0"])
def test_what_is_not_json(client, body):
    response = client.post({}, body)
    assert refusal_of(response) == (400, -32700)
    check_response(response.json(), None, MODERN)


@pytest.mark.parametrize("revision", REVISIONS)
@pytest.mark.parametrize(
    ("message", "echoed"),
    [
        (None, None),
        ("ping", None),
        ({}, None),
        ({"id": 1, "method": "ping"}, 1),
        ({"jsonrpc": "2.0", "id": 1}, 1),
        (rpc("ping") | {"jsonrpc": 2.0}, 1),
        (rpc(7), 1),
        (rpc("ping", []), 1),
        *((rpc("ping", None, unusable), None) for unusable in (None, True, 1.5, [1], {})),
    ],
)
def test_what_is_not_one_message(client, revision, message, echoed):
    response = client.post({"MCP-Protocol-Version": revision}, message)
    assert refusal_of(response) == (400, -32600)
    assert response.json().get("id") == echoed
    # Before 2025-11-25 the schemas have no form for an error whose id could not be read.
    check_response(response.json(), None, revision if echoed else MODERN)


@pytest.mark.parametrize(
    "meta",
    [None, [], {}, {VERSION: MODERN}, {CAPABILITIES: {}}, META | {VERSION: 1}, META | {CAPABILITIES: None}],
)
def test_a_modern_request_needs_its_meta(client, meta):
    headers, _ = modern_request("tools/list")
    assert refusal_of(client.post(headers, rpc("tools/list", {"_meta": meta}))) == (400, -32602)


def encoded(name):
    return f"=?base64?{base64.b64encode(name).decode()}?="


@pytest.mark.parametrize(
    ("header", "value"),
    [
        ("MCP-Protocol-Version", None),
        ("MCP-Protocol-Version", "2025-11-25"),
        ("Mcp-Method", None),
        ("Mcp-Method", "tools/list"),
        ("Mcp-Method", "Tools/Call"),
        ("Mcp-Method", encoded(b"tools/call")),
        ("Mcp-Name", None),
        ("Mcp-Name", "get_order"),
        ("Mcp-Name", "LIST_STORES"),
        ("Mcp-Name", encoded(b"get_order")),
        ("Mcp-Name", encoded(b"\xff")),
        ("Mcp-Name", "=?base64?bGlzdF9z dG9yZXM=?="),
        ("Mcp-Name", "=?base64?bGlzdF9zdG9yZXM?="),
        ("Mcp-Name", "=?BASE64?bGlzdF9zdG9yZXM=?="),
    ],
)
def test_headers_must_say_what_the_body_says(client, header, value):
    headers, body = modern_request("tools/call", LIST_STORES)
    response = client.post(headers | {header: value}, body)
    assert refusal_of(response) == (400, -32020)
    assert header in response.json()["error"]["message"]


def test_a_repeated_header_matches_nothing(client):
    headers, body = modern_request("tools/call", LIST_STORES)
    assert refusal_of(client.post(headers | {"mcp-name": "get_order"}, body)) == (400, -32020)


def test_a_name_may_be_encoded_and_beyond_ascii_must_be(client):
    def call(name, header):
        headers, body = modern_request("tools/call", {"name": name})
        return client.post(headers | {"Mcp-Name": header}, body)

    assert call("list_stores", encoded(b"list_stores")).status_code == 200
    assert refusal_of(call("größe", encoded("größe".encode()))) == (400, -32602)
    assert refusal_of(call("größe", "größe".encode("latin-1"))) == (400, -32020)


@pytest.mark.parametrize(("method", "key"), [("prompts/get", "name"), ("resources/read", "uri")])
def test_prompts_and_resources_are_named_in_a_header_too(client, method, key):
    headers, body = modern_request(method, {key: "a"})
    for name in (None, "b"):
        assert refusal_of(client.post(headers | {"Mcp-Name": name}, body)) == (400, -32020)


def test_an_unserved_version_is_told_which_are_served(client):
    body = rpc("tools/list", {"_meta": META | {VERSION: "2031-01-01"}})
    response = client.post({"MCP-Protocol-Version": "2031-01-01", "Mcp-Method": "tools/list"}, body)
    supported = client.result(MODERN, "server/discover")["supportedVersions"]
    assert response.json()["error"]["data"] == {"supported": supported, "requested": "2031-01-01"}


def test_an_unknown_version_header_alone_is_refused(client):
    assert client.post({"MCP-Protocol-Version": "2025-01-01"}, rpc("tools/list")).status_code == 400


@pytest.mark.parametrize("revision", REVISIONS)
def test_sessions_and_unknown_extras_are_ignored(client, revision):
    headers, body = request_in(revision, "tools/call", LIST_STORES | {"later": 1})
    body["params"].setdefault("_meta", {}).update({"progressToken": 1, "example.com/key": [None]})
    response = client.post(headers | {"Mcp-Session-Id": "a", "Last-Event-ID": "1", "Mcp-Param-A": "b"}, body)
    assert response.json()["result"]["isError"] is False
    assert "mcp-session-id" not in response.headers
    assert response.headers["cache-control"] == "no-store"


@pytest.mark.parametrize("header", [None, "2025-03-26"])
def test_a_batch_is_answered_in_order_and_one_fault_spoils_no_other(client, header):
    notification = {"jsonrpc": "2.0", "method": "notifications/initialized"}
    batch = [rpc("ping", None, 0), notification, rpc("no/such"), rpc("initialize", {}, 2)]
    batch += [rpc("tools/call", LIST_STORES, 3)]
    answers = client.post({"MCP-Protocol-Version": header}, batch).json()
    check(answers, "JSONRPCBatchResponse", "2025-03-26")
    check_response(answers[-1], "tools/call", "2025-03-26")
    codes = [(answer["id"], answer.get("error", {}).get("code")) for answer in answers]
    assert codes == [(0, None), (1, -32601), (2, -32600), (3, None)]
    assert client.post({}, [notification, notification]).status_code == 202
    assert [each["error"]["code"] for each in client.post({}, [7, [rpc("ping")]]).json()] == [-32600] * 2


def test_a_batch_holds_1_to_20_messages(client):
    assert len(client.post({}, [rpc("ping")] * 20).json()) == 20
    assert refusal_of(client.post({}, [rpc("ping")] * 21)) == (400, -32600)
    assert refusal_of(client.post({}, [])) == (400, -32600)


@pytest.mark.parametrize("revision", [each for each in REVISIONS if each != "2025-03-26"])
def test_no_other_revision_has_batches(client, revision):
    headers, body = request_in(revision, "tools/list")
    assert refusal_of(client.post(headers, [body])) == (400, -32600)


def test_a_batch_cannot_carry_a_modern_request_past_the_header_checks(client):
    assert refusal_of(client.post({}, [rpc("ping"), modern_request("tools/list")[1]])) == (400, -32600)


def test_json_may_nest_64_deep(client):
    def nested(depth):
        inner = b"[" * (depth - 2) + b"]" * (depth - 2)
        return b'{"jsonrpc": "2.0", "id": 1, "method": "ping", "params": {"a": %b}}' % inner

    assert client.post({}, nested(64)).json()["result"] == {}
    assert "64 levels" in client.post({}, nested(65)).json()["error"]["message"]
    assert refusal_of(client.post({}, nested(100_000))) == (400, -32700)


def test_a_good_token_may_send_8_megabytes(client):
    assert client.post({}, json.dumps(rpc("ping")).encode().ljust(8 * MEGABYTE)).json()["result"] == {}


def first_status(daemon, token, framing, body=b""):
    """Of the first answer, which must come without any more of the body."""
    head = f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n{framing}\r\n\r\n"
    with socket.create_connection(("127.0.0.1", daemon.port), timeout=20) as sock:
        sock.sendall(head.encode() + body)
        with sock.makefile("rb") as answer:
            return int(answer.readline().split()[1])


@pytest.mark.parametrize(
    "framing",
    [
        f"Content-Length: {MEGABYTE}",
        f"Content-Length: {9 * MEGABYTE}",
        "Content-Length: 2\r\nExpect: 100-continue",
        "Transfer-Encoding: chunked",
    ],
)
def test_a_bad_token_is_refused_before_a_large_body_is_read(mcp_daemon, framing):
    assert first_status(mcp_daemon, "wrong", framing) == 401


def test_a_body_past_8_megabytes_is_refused_as_soon_as_that_is_known(mcp_daemon):
    token, too_many = mcp_daemon.token, 8 * MEGABYTE + 1
    assert first_status(mcp_daemon, token, f"Content-Length: {too_many}") == 413
    assert first_status(mcp_daemon, token, f"Content-Length: {too_many}\r\nExpect: 100-continue") == 413
    assert first_status(mcp_daemon, token, f"Content-Length: {too_many - 1}\r\nExpect: 100-continue") == 100
    chunk = b"%x\r\n%b" % (too_many, b" " * too_many)
    assert first_status(mcp_daemon, token, "Transfer-Encoding: chunked", chunk) == 413
