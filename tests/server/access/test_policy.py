"""What the catalogue's restrictions mean, at each door."""

import asyncio
import re

import pytest

from server.access import policy
from server.access.caller import authenticate
from server.db.connection import connected
from tests.server.changes.scene import lift, restrict
from tests.support.mcp import NoSuchTool, ToolFailed

RAW_ORDER = "sales.order_repository.get"
ORDERS = "store://orders/{number}"


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
async def order(shop):
    return await shop.order()


async def result(assistant, method, **params):
    body = (await assistant.request(method, params)).json()
    return body.get("result") or body["error"]


async def templates(assistant):
    listed = await result(assistant, "resources/templates/list")
    return [each["uriTemplate"] for each in listed["resourceTemplates"]]


async def succeeds(call):
    try:
        return bool(await call)
    except (NoSuchTool, ToolFailed) as refusal:
        if "Unknown tool" not in str(refusal):
            raise
        return False


async def doors(assistant, order):
    number = order["increment_id"]
    found = await assistant.call("discover_abilities", query="get an order", page_size=100)
    names = [each["name"] for each in found["items"]]
    read = await result(assistant, "resources/read", uri=f"store://orders/{number}")
    by_name = {"name": "get_order", "arguments": {"order": number}}
    return {
        "listed": "get_order" in await assistant.tools(),
        "found": "get_order" in names,
        "its twin found": RAW_ORDER in names,
        "described": await succeeds(assistant.call("get_ability_info", name="get_order")),
        "called": await succeeds(assistant.call("get_order", order=number)),
        "read by name": await succeeds(assistant.call("read_ability", **by_name)),
        "executed by name": await succeeds(assistant.call("execute_ability", **by_name)),
        "its twin called": await succeeds(assistant.call(RAW_ORDER, id=order["entity_id"])),
        "a template": ORDERS in await templates(assistant),
        "a resource": "contents" in read,
    }


async def test_a_denial_closes_every_door_on_the_next_request_and_lifting_it_opens_them(assistant, order, db):
    await restrict(db, "denied", "get_order")
    closed = await doors(assistant, order)
    assert closed == dict.fromkeys(closed, False)
    reasons = await db.fetch("SELECT DISTINCT detail->>'reason' FROM audit_log WHERE event = 'call_refused'")
    assert {reason for (reason,) in reasons} == {
        "ada has denied it in the catalogue",
        "it stands for get_order, and ada has denied it in the catalogue",
    }
    await lift(db, "denied", "get_order")
    assert await doors(assistant, order) == dict.fromkeys(closed, True)


async def test_denying_a_raw_twin_leaves_its_named_tool(assistant, order, db):
    await restrict(db, "denied", RAW_ORDER)
    with pytest.raises(NoSuchTool):
        await assistant.call(RAW_ORDER, id=order["entity_id"])
    assert (await assistant.call("get_order", order=order["increment_id"]))["order"] == order["increment_id"]


def plan_id(refusal):
    return re.search(r'"plan_id": "(\w+)"', refusal)[1]


async def test_a_confirmed_read_runs_once_for_its_connection_and_arguments(
    server, assistant, order, db, demo
):
    await restrict(db, "confirmed", "get_order")
    other, call = await server.assistant(), {"order": order["increment_id"]}
    assert (await assistant.call("get_ability_info", name=RAW_ORDER))["exposure"] == "needs_confirmation"
    demo.requests.clear()
    assert "plan_id" not in await assistant.refusal("get_order")
    agreed, stale = [{"plan_id": plan_id(await assistant.refusal("get_order", **call))} for _ in range(2)]
    await db.execute("UPDATE read_confirmations SET expires_at = now() WHERE id = $1", stale["plan_id"])
    for who, arguments in (
        (other, call | agreed),
        (assistant, {"order": "1"} | agreed),
        (assistant, call | agreed | {"confirm": False}),
        (assistant, call | {"confirm": True}),
        (assistant, call | stale),
        (assistant, call | {"plan_id": [1]}),
    ):
        assert "Nothing was read" in await who.refusal("get_order", **arguments)
    assert "Nothing was read" in await assistant.refusal(RAW_ORDER, id=order["entity_id"])
    assert not demo.requests

    repeat = {"name": "get_order", "arguments": call | agreed}
    assert (await assistant.call("read_ability", **repeat))["order"] == call["order"]
    assert "Nothing was read" in await assistant.refusal("read_ability", **repeat)


async def test_resources_and_completion_leave_out_what_must_be_confirmed(assistant, order, db):
    """Neither has a way to confirm."""
    asked = {"ref": {"type": "ref/resource", "uri": ORDERS}, "argument": {"name": "number", "value": ""}}
    assert (await result(assistant, "completion/complete", **asked))["completion"]["values"]
    await restrict(db, "confirmed", "search_orders")
    assert (await result(assistant, "completion/complete", **asked))["completion"]["values"] == []
    assert not await db.fetchval("SELECT count(*) FROM read_confirmations")

    await restrict(db, "confirmed", "get_order")
    assert ORDERS not in await templates(assistant)
    refusal = await result(assistant, "resources/read", uri=f"store://orders/{order['increment_id']}")
    assert "Nothing was read" in refusal["message"]


async def test_a_request_costs_one_query_whether_or_not_the_policy_has_changed(server, assistant, db):
    await authenticate(db, assistant.token, server.mcp_url, 1)  # the first in a minute notes the use
    await restrict(db, "denied", "get_order")
    queries = []
    with db.query_logger(queries.append):
        changed, same = [(await authenticate(db, assistant.token, server.mcp_url, 1))[0] for _ in range(2)]
    await asyncio.sleep(0)  # loggers are called on the loop's next turn
    assert (len(queries), changed.policy.denied) == (2, {"get_order": "ada"})
    assert same.policy is changed.policy  # not sent again


async def test_admins_who_restrict_at_once_lose_nothing(database_url, db):
    async def one(restriction, name):
        async with connected(database_url) as own:
            await restrict(own, restriction, name)

    await asyncio.gather(*(one(kind, name) for kind in ("denied", "confirmed") for name in "abc"))
    in_force = await policy.current(db)
    assert in_force.denied == in_force.confirmed == dict.fromkeys("abc", "ada")
