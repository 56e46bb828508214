"""Good requests, spoilt at random. None may get a 5xx, an internal error or a malformed answer."""

import json
import random
from urllib.parse import urlencode

import pytest

from server import app
from server.tools.kit.schemas import input_schema
from tests.server.mcp.client import REVISIONS, Client, request_in
from tests.server.mcp.schemas import check, check_response
from tests.support.mcp import MODERN
from tests.support.tokens import owner_token

METHODS = ["initialize", "ping", "server/discover", "subscriptions/listen", "tools/list", "tools/call"]
HEADERS = ["Authorization", "Origin", "Host", "MCP-Protocol-Version", "Mcp-Method", "Mcp-Name", "Accept"]
TEXTS = [
    *("", " ", "\0", "\x01", "\r\nA: b", "ü", "ß", "İ", "²", "٣", "😀", "\u202e", "a" * 300, "9" * 5000),
    *("0", "1", "-1", "1e999", "NaN", "000000001", "default", "all", "a@example.com", "[email:0123456789]"),
    *("%", "%00", "_", "\\", "'", '"', "/", "..", "a,b", "{}", "{0}", "%1", "$1", "<a>", "//[", "e30"),
    *("2026-02-30", "0001-01-01", "2999-12-31T23:59-23:59", "=?base64??=", "=?base64?=", "http://localhost"),
    *REVISIONS,
    *METHODS,
]
SCALARS = [None, True, False, 0, -1, 1, 100, 2**31, 2**63, 2**64, -(2**63), 0.5, 1e308, *TEXTS]


def junk(rng, depth=2):
    match rng.randrange(6) if depth else None:
        case 0:
            return [junk(rng, depth - 1) for _ in range(rng.randrange(3))]
        case 1:
            return {rng.choice(TEXTS): junk(rng, depth - 1) for _ in range(rng.randrange(3))}
    return rng.choice(SCALARS)


def spoil(rng, value):
    """A copy with one part, at any depth, dropped or replaced."""
    if not isinstance(value, dict) or not value or rng.random() < 0.1:
        return junk(rng)
    key = rng.choice(list(value))
    rest = {name: part for name, part in value.items() if name != key}
    return rest if rng.random() < 0.2 else rest | {key: spoil(rng, value[key])}


def fitting(rng, schema):
    """Of the right type, so that it gets past the first checks."""
    if branches := schema.get("anyOf"):
        return fitting(rng, rng.choice(branches))
    if "enum" in schema:
        return rng.choice(schema["enum"])
    if "properties" in schema:
        required = schema.get("required", ())
        parts = schema["properties"].items()
        return {name: fitting(rng, part) for name, part in parts if name in required or rng.random() < 0.2}
    if schema.get("type") == "array":
        return [fitting(rng, schema["items"]) for _ in range(rng.randrange(3))]
    kinds = {"string": [str], "integer": [int], "number": [int, float], "boolean": [bool]}
    choices = [each for each in SCALARS if type(each) in kinds.get(schema.get("type"), ())]
    return rng.choice(choices) if choices else junk(rng)


def good_request(rng):
    params = {
        "name": "list_stores",
        "arguments": {},
        "protocolVersion": rng.choice(REVISIONS),
        "notifications": {},
        **rng.choice([{}, {}, {"cursor": None, "requestState": None, "inputResponses": {}}]),
    }
    return request_in(rng.choice(REVISIONS), rng.choice(METHODS), params)


def assert_orderly(response, sent):
    assert response.status_code in (200, 202, 400, 401, 403, 404), sent
    if response.status_code != 401 and response.headers.get("content-type") == "application/json":
        body = response.json()
        for answer in body if isinstance(body, list) else [body]:
            check(answer, "JSONRPCResponse", "2025-11-25")
            assert answer.get("error", {}).get("code") != -32603, sent


def test_spoilt_messages_and_batches(client):
    rng, statuses = random.Random(1), set()
    for _ in range(1000):
        headers, body = good_request(rng)
        if rng.random() < 0.1:
            headers, body = {}, [spoil(rng, body), body]
        else:
            body = spoil(rng, body)
        response = client.post(headers, body)
        assert_orderly(response, (headers, body))
        statuses.add(response.status_code)
    assert statuses >= {200, 202, 400}


def test_spoilt_bytes(client):
    rng = random.Random(2)
    for _ in range(300):
        headers, body = good_request(rng)
        text = bytearray(json.dumps(body).encode())
        place = rng.randrange(len(text))
        text[place : place + rng.randrange(4)] = rng.randbytes(rng.randrange(3))
        assert_orderly(client.post(headers, bytes(text)), text)


def test_spoilt_headers_and_queries(client):
    rng = random.Random(3)
    sendable = [text for text in TEXTS if not {*text} & {*"\0\r\n "}]
    for _ in range(500):
        headers, body = good_request(rng)
        lead = rng.choice(["", "", "Bearer a", "http://localhost:", "=?base64?"])
        headers[rng.choice(HEADERS)] = (lead + rng.choice(sendable)).encode()
        query = urlencode({rng.choice(["profile", "domains", "tools", "other"]): rng.choice(TEXTS)})
        assert_orderly(client.post(headers, body, f"{client.url}?{query}"), (headers, query))


@pytest.mark.parametrize("grants", [None, ["read"]], ids=["every grant", "masked"])
def test_odd_arguments_to_every_tool(client, mcp_daemon, grants):
    """No confirmation has a plan, so the store stays as it is."""
    client = Client(client.http, client.url, owner_token(mcp_daemon.database_url, grants))
    before = mcp_daemon.store.demo.fingerprint()
    for name, tool in app.catalogue().items():
        rng, schema = random.Random(f"{name} {grants}"), input_schema(tool.args)
        for _ in range(2 if tool.writes and grants else 8):
            arguments = fitting(rng, schema)
            call = {"name": name, "arguments": spoil(rng, arguments) if rng.random() < 0.2 else arguments}
            response = client.post(*request_in(MODERN, "tools/call", call))
            assert_orderly(response, call)
            check_response(response.json(), "tools/call", MODERN)
    assert mcp_daemon.store.demo.fingerprint() == before
