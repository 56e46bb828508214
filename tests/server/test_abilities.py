import json
from datetime import UTC, datetime, timedelta

import pytest

from server import app


@pytest.fixture
def demo_options():
    return {"orders": 3}


async def names(assistant, **arguments):
    found = await assistant.call("discover_abilities", page_size=100, **arguments)
    return [each["name"] for each in found["items"]]


async def test_the_default_list_is_short_and_holds_the_ways_to_the_rest(assistant):
    listed = await assistant.tools()
    assert len(listed) <= 40
    assert len(json.dumps(list(listed.values()), separators=(",", ":"))) <= 40_000
    assert {"discover_abilities", "get_ability_info", "read_ability", "execute_ability"} <= listed.keys()
    assert listed["read_ability"]["annotations"]["readOnlyHint"]
    assert await names(assistant, source="tool", area="sales") == [
        name for name, tool in app.catalogue().items() if tool.area == "sales"
    ]


@pytest.mark.parametrize(
    ("query", "meant"),
    [
        ("refund an order", "create_credit_memo"),
        ("add a tracking number to a shipment", "add_shipment_track"),
        ("reset a customer's password", "initiate_password_reset"),
        ("apply a coupon", "set_cart_coupon"),
        ("Addresses of orders", "update_order_address"),
    ],
)
async def test_plain_words_find_a_tool(assistant, query, meant):
    assert meant in (await names(assistant, query=query))[:3]


async def test_only_what_the_caller_may_use_is_found_or_described(server):
    clerk = await server.assistant(resources=["Magento_Sales::hold", "Magento_Sales::shipment"])

    assert await names(clerk, area="sales", access="write", source="tool") == ["hold_order"]
    assert "no area" in await clerk.refusal("discover_abilities", area="customers")
    withheld, absent = [
        await clerk.refusal("get_ability_info", name=name) for name in ("unhold_order", "unhold_orders")
    ]
    assert withheld == absent.replace("unhold_orders", "unhold_order")
    assert "hold_order" in absent.partition("The nearest are:")[2]


async def test_an_ability_is_described_and_run_like_the_tool_itself(assistant, masked):
    info = await assistant.call("get_ability_info", name="get_order")
    assert (info["run_with"], info["input_schema"]["required"]) == ("read_ability", ["order"])
    for caller in (assistant, masked):
        assert await caller.call(
            "read_ability", name="get_order", arguments={"order": "1"}
        ) == await caller.call("get_order", order="1")


async def test_a_write_goes_through_the_pipeline_and_never_through_read_ability(assistant, shop):
    call = {"name": "hold_order", "arguments": {"order": (await shop.order())["increment_id"]}}

    assert "execute_ability" in await assistant.refusal("read_ability", **call)
    assert "execute_ability" in await assistant.refusal(
        "read_ability", name="execute_ability", arguments=call
    )
    assert "directly" in await assistant.refusal("execute_ability", name="execute_ability", arguments=call)
    assert (await assistant.apply("execute_ability", **call))["tool"] == "hold_order"


async def test_a_time_to_apply_is_never_dropped_on_the_way(assistant, shop):
    number, day = (await shop.order())["increment_id"], str(datetime.now(UTC).date() + timedelta(days=3))
    timed = {"order": number, "apply_at": day}
    preview = await assistant.preview("execute_ability", name="hold_order", arguments=timed, apply_at=None)
    assert preview["apply_at"].startswith(day)

    at_once = await assistant.preview("hold_order", order=number)
    assert "Unknown argument apply_at" in await assistant.refusal(
        "execute_ability", name="apply_change", plan_id=at_once["plan_id"], apply_at=day
    )


async def test_an_error_that_quotes_a_huge_argument_is_cut_in_the_middle(assistant):
    name, arguments = "inventory_api.source_item_repository.get_list", {"store": "a " * 100_000}
    refusal = await assistant.refusal("read_ability", name=name, arguments=arguments)
    assert len(refusal) < 10_000
    assert refusal.startswith("No store view 'a a")
    assert "default" in refusal[-200:]
