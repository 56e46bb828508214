"""Elicitation before a change that cannot be undone."""

import httpx2
import pytest
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client

from tests.server.changes.scene import sent
from tests.server.mcp.schemas import check_response
from tests.support.mcp import MODERN

FORMS = {"elicitation": {}}


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
async def confirming(assistant, shop):
    """The parameters of a call that confirms a cancellation."""
    arguments = {"order": (await shop.order())["increment_id"]}
    plan_id = (await assistant.preview("cancel_order", **arguments))["plan_id"]
    return {"name": "cancel_order", "arguments": arguments | {"confirm": True, "plan_id": plan_id}}


async def call(assistant, params, capabilities=FORMS):
    body = (await assistant.request("tools/call", params, capabilities)).json()
    check_response(body, "tools/call", MODERN)
    return body.get("result") or body["error"]


def answering(question, action):
    [key] = question["inputRequests"]
    return {"requestState": question["requestState"], "inputResponses": {key: {"action": action}}}


@pytest.mark.parametrize(
    ("action", "status", "writes"),
    [("accept", "applied", 1), ("decline", "cancelled", 0), ("cancel", "cancelled", 0)],
)
async def test_the_users_answer_decides(assistant, confirming, demo, action, status, writes):
    question = await call(assistant, confirming)
    assert question["resultType"] == "input_required"
    assert sent(demo, "/cancel") == 0

    answered = await call(assistant, confirming | answering(question, action))

    assert answered["structuredContent"]["status"] == status
    # The answer stands: a repeat is not asked again, and cannot get round a refusal.
    for repeat in (confirming, confirming | answering(question, "accept")):
        assert await call(assistant, repeat) == answered
    assert sent(demo, "/cancel") == writes


async def test_a_missing_answer_is_asked_for_again(assistant, confirming):
    state = (await call(assistant, confirming))["requestState"]
    for more in ({"requestState": state}, {"inputResponses": {"consent": {"action": "accept"}}}):
        assert (await call(assistant, confirming | more))["resultType"] == "input_required"


async def test_the_state_is_bound_to_its_call_and_connection(server, assistant, confirming, demo):
    accepted = answering(await call(assistant, confirming), "accept")
    another_call = {"name": "apply_change", "arguments": {"plan_id": confirming["arguments"]["plan_id"]}}

    assert (await call(assistant, another_call | accepted))["code"] == -32602
    assert (await call(await server.assistant(), confirming | accepted))["code"] == -32602
    for forged in (accepted["requestState"][:-4] + "AAAA", "", 7, {}):
        assert (await call(assistant, confirming | accepted | {"requestState": forged}))["code"] == -32602
    assert sent(demo, "/cancel") == 0


@pytest.mark.parametrize("capabilities", [{}, {"elicitation": {"url": {}}}])
async def test_a_client_without_forms_is_not_asked(assistant, confirming, capabilities):
    assert (await call(assistant, confirming, capabilities))["structuredContent"]["status"] == "applied"


async def test_what_can_be_undone_is_not_asked_about(assistant, shop):
    preview = await assistant.preview("hold_order", order=(await shop.order())["increment_id"])
    applied = await call(assistant, {"name": "apply_change", "arguments": {"plan_id": preview["plan_id"]}})
    assert applied["structuredContent"]["status"] == "applied"


async def test_the_official_client_puts_the_question_to_its_user(assistant, confirming):
    questions = []

    async def user(context, params):
        questions.append(params.message)
        return types.ElicitResult(action="accept", content={})

    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {assistant.token}"}, trust_env=False) as http,
        Client(streamable_http_client(assistant.url, http_client=http), elicitation_callback=user) as client,
    ):
        result = await client.call_tool(**confirming)

    assert result.structured_content["status"] == "applied"
    [question] = questions
    assert confirming["arguments"]["order"] in question
    assert question.endswith("This cannot be undone. Go ahead?")
