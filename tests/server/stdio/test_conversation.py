"""Lines in and out: both eras, bad input, and what may and may not be cut short."""

import json

from server.demo import Fault
from server.mcp.exchange import MAX_BODY_BYTES
from tests.server.changes.scene import is_write, sent, until
from tests.server.mcp.client import HANDSHAKE, LIST_STORES, request_in, rpc
from tests.server.mcp.schemas import check, check_response
from tests.support.mcp import MODERN


def call(request_id, tool, **arguments):
    return rpc("tools/call", {"name": tool, "arguments": arguments}, request_id)


def cancellation(request_id):
    return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": request_id}}


async def test_each_revision_gets_the_answers_that_it_gets_over_http(stdio, assistant):
    peer = await stdio()
    for revision in (*HANDSHAKE, MODERN):
        if revision == MODERN:
            discovered = await peer.request("server/discover")
            assert "`storehand approve` in a terminal" in discovered["result"]["instructions"]
        else:
            opened = await peer.request("initialize", {"protocolVersion": revision}, revision)
            assert opened["result"]["protocolVersion"] == revision
            peer.send({"jsonrpc": "2.0", "method": "notifications/initialized"})
        for method, params in (
            ("tools/list", None),
            ("tools/call", LIST_STORES),
            ("tools/call", {"name": "no_such_tool"}),
            ("resources/read", {"uri": "store://settings"}),
            ("prompts/list", None),
        ):
            over_stdio = await peer.request(method, params, revision)
            over_http = await assistant.post(*request_in(revision, method, params, over_stdio["id"]))
            assert over_stdio == over_http.json()

    peer.send(request_in(MODERN, "subscriptions/listen", {"notifications": {}})[1])
    check(await peer.receive(), "SubscriptionsAcknowledgedNotification", MODERN)
    check_response(await peer.receive(), "subscriptions/listen", MODERN)


async def test_a_bad_line_is_refused_and_the_next_is_served(stdio):
    peer = await stdio()
    ping = json.dumps(rpc("ping")).encode()
    for line, code in (
        (b"{not json", -32700),
        (b'"\xff"', -32700),
        (b"[" * 70 + b"]" * 70, -32700),
        (b"7", -32600),
        (b"[]", -32600),
        (ping.ljust(MAX_BODY_BYTES + 1), -32600),
        (b" " * 2 * MAX_BODY_BYTES + ping, -32600),
    ):
        peer.send(line + b"\n")
        assert (await peer.receive())["error"]["code"] == code

    peer.send(b"\n \r\n", ping.ljust(MAX_BODY_BYTES) + b"\n")
    assert (await peer.receive())["result"] == {}
    peer.send([rpc("ping", request_id=1), cancellation([]), rpc("ping", request_id=2)])
    assert [each["id"] for each in await peer.receive()] == [1, 2]
    peer.send(*(rpc("ping", request_id=number) for number in range(100)), ping)  # the last has no newline
    peer.end_input()
    assert sorted(each["id"] for each in await peer.last_words()) == sorted([*range(100), 1])


async def test_a_ping_passes_slow_reads_and_a_cancelled_read_is_never_answered(stdio, demo):
    peer = await stdio()
    demo.inject(Fault(hang=True), lambda request: request.path.endswith("/orders"), times=4)
    peer.send(*(call(number, "search_orders") for number in range(4)))
    await until(lambda: sum(request.path.endswith("/orders") for request in demo.requests) == 4)
    assert (await peer.request("ping", revision="2025-03-26"))["result"] == {}

    peer.send(*map(cancellation, range(3)))
    assert (await peer.call("search_orders"))["items"]
    peer.end_input()
    demo.release()
    assert [each["id"] for each in await peer.last_words()] == [3]


async def test_a_write_outlasts_its_cancellation_and_the_end_of_input(stdio, shop, demo, db):
    peer, orders = await stdio(), [await shop.order(), await shop.order()]
    plans = [(await peer.call("hold_order", order=each["increment_id"]))["plan_id"] for each in orders]
    demo.inject(Fault(hang=True), is_write, times=2)
    peer.send(call("dropped", "apply_change", plan_id=plans[0]), cancellation("dropped"))
    peer.send(call("awaited", "apply_change", plan_id=plans[1]))
    peer.end_input()
    await until(lambda: sent(demo, "/hold") == 2)
    demo.release()

    [answer] = await peer.last_words()
    assert (answer["id"], answer["result"]["isError"]) == ("awaited", False)
    assert [(await shop.again(order))["state"] for order in orders] == ["holded", "holded"]
    assert [row["status"] for row in await db.fetch("SELECT status FROM changes")] == ["applied", "applied"]
