"""Resources and completion. The client holds each answer to its revision's schema."""

import json
from urllib.parse import quote

import pytest

from server.demo import Fault
from server.demo.faults import proxy_page
from tests.server.mcp.client import HANDSHAKE, REVISIONS, refusal_of
from tests.support.mcp import MODERN

PRODUCTS, ORDERS = "store://products/{sku}", "store://orders/{number}"


def completing(uri, typed):
    argument = {"name": uri.partition("{")[2][:-1], "value": typed}
    return {"ref": {"type": "ref/resource", "uri": uri}, "argument": argument}


async def answer(assistant, method, params=None):
    body = (await assistant.request(method, params)).json()
    return body.get("result") or body["error"]


async def read(assistant, uri):
    return await answer(assistant, "resources/read", {"uri": uri})


async def completions(assistant, uri, typed):
    return (await answer(assistant, "completion/complete", completing(uri, typed)))["completion"]["values"]


def test_capabilities_are_declared_as_each_revision_knows_them(client):
    offered = {"tools": {}, "resources": {}, "prompts": {}}
    newest = offered | {"completions": {}, "extensions": {"io.modelcontextprotocol/ui": {}}}
    assert client.result(MODERN, "server/discover")["capabilities"] == newest
    for revision in HANDSHAKE:
        declared = client.result(revision, "initialize", {"protocolVersion": revision})["capabilities"]
        assert declared == offered | ({} if revision == "2024-11-05" else {"completions": {}})


@pytest.mark.parametrize("revision", REVISIONS)
def test_listing_reading_and_completing(client, revision):
    [settings] = client.result(revision, "resources/list")["resources"]
    templates = client.result(revision, "resources/templates/list")["resourceTemplates"]
    assert [each["uriTemplate"] for each in templates] == [PRODUCTS, ORDERS]
    assert ("title" in settings) == (revision >= "2025-06-18")
    [contents] = client.result(revision, "resources/read", {"uri": settings["uri"]})["contents"]
    assert (contents["uri"], contents["mimeType"]) == ("store://settings", "application/json")
    assert "default" in [view["code"] for view in json.loads(contents["text"])["items"]]
    completed = client.result(revision, "completion/complete", completing(PRODUCTS, "pk-10"))
    assert completed["completion"]["values"][0] == "PK-100"

    missing = client.request(revision, "resources/read", {"uri": "store://products/NO-SUCH"})
    assert refusal_of(missing) == ((400, -32602) if revision == MODERN else (200, -32002))
    assert missing.json()["error"]["data"] == {"uri": "store://products/NO-SUCH"}


def test_bad_requests_are_refused(client):
    for uri in ("store://products/", "store://products/%00", "store://products/..", "store://settings/x", ""):
        assert refusal_of(client.request("2025-11-25", "resources/read", {"uri": uri})) == (200, -32002)
    for method, params in (
        ("resources/read", {}),
        ("resources/read", {"uri": "store://products/" + "x" * 2000}),
        ("resources/list", {"cursor": "2"}),
        ("completion/complete", {}),
        ("completion/complete", completing(PRODUCTS, 7)),
        ("completion/complete", completing("store://nothing/{sku}", "")),
        ("completion/complete", completing(PRODUCTS, "") | {"ref": []}),
        ("completion/complete", completing(PRODUCTS, "") | {"argument": {"name": "number", "value": ""}}),
    ):
        assert refusal_of(client.request("2025-11-25", method, params)) == (200, -32602)


@pytest.mark.live
async def test_a_resource_is_what_its_tool_returns(server, assistant, masked, shop, db):
    server.configure(audit_reads="personal_data")
    order = await shop.order()
    number, encoded_sku = order["increment_id"], quote(shop.sku).replace("-", "%2D")
    for reader in (assistant, masked):
        for uri, tool, arguments in (
            ("store://settings", "list_stores", {}),
            (f"store://products/{encoded_sku}", "get_product", {"sku": shop.sku}),
            (f"store://orders/{number}", "get_order", {"order": number}),
        ):
            [contents] = (await read(reader, uri))["contents"]
            assert json.loads(contents["text"]) == await reader.call(tool, **arguments)
        assert (order["customer_email"] in contents["text"]) == (reader is assistant)
    entries = [row["detail"] for row in await db.fetch("SELECT detail FROM audit_log WHERE event = 'read'")]
    assert entries.count({"tool": "get_order", "records": [f"order {number}"], "masked": True}) == 2

    assert (await read(masked, "store://orders/404404404"))["code"] == -32602
    assert (await read(masked, "store://products/no%2Fsuch"))["code"] == -32602
    assert number in await completions(masked, ORDERS, f"#{number[-4:]}")
    assert (await completions(masked, PRODUCTS, shop.sku.lower()))[0] == shop.sku
    assert await completions(masked, PRODUCTS, "\0") == []


async def test_a_withheld_resource_answers_like_one_that_does_not_exist(server, assistant, shop, db):
    uri = f"store://orders/{(await shop.order())['increment_id']}"
    by_role = await server.assistant(resources=["Magento_Catalog::products"])
    for reader in (by_role, assistant.at("domains=products")):
        listed = (await answer(reader, "resources/templates/list"))["resourceTemplates"]
        assert [each["uriTemplate"] for each in listed] == [PRODUCTS]
        assert await read(reader, uri) == await read(reader, "store://no/such") | {"data": {"uri": uri}}
        assert (await answer(reader, "completion/complete", completing(ORDERS, "")))["code"] == -32602
    assert await db.fetchval("SELECT count(*) FROM audit_log WHERE event = 'call_refused'") == 2
    assert await completions(assistant.at("tools=get_order"), ORDERS, "") == []


async def test_an_outage_and_the_rate_limit_are_not_a_missing_record(server, assistant, demo):
    server.configure(rate_limit=2)
    demo.inject(Fault(answer=proxy_page(500)), times=None)
    assert (await read(assistant, "store://products/PK-100"))["code"] == 502
    assert (await answer(assistant, "completion/complete", completing(PRODUCTS, "")))["code"] == 502
    assert (await read(assistant, "store://settings"))["code"] == 429
    assert (await answer(assistant, "completion/complete", completing(PRODUCTS, "")))["code"] == 429
    assert "Rate limit" in await assistant.refusal("list_stores")
