"""Every method in every revision, spoilt in its envelope, parameters, headers, query and bytes."""

from dataclasses import replace

from jsonschema import ValidationError

from server.mcp import methods
from server.mcp.resources import RESOURCES
from server.routines import ROUTINES
from tests.fuzz import odd
from tests.fuzz.messages import mcp
from tests.server.mcp.client import REVISIONS
from tests.server.mcp.schemas import check

METHODS = [
    *(methods._MODERN_METHODS | methods._HANDSHAKE_METHODS),
    *("subscriptions/listen", "notifications/initialized", "notifications/cancelled"),
]
NARROWINGS = [("profile", "all"), ("domains", "orders,products"), ("tools", "list_stores,get_*")]


def good_params(rng, method):
    routine, resource = rng.choice(list(ROUTINES.values())), rng.choice(RESOURCES)
    asked = [each.name for each in routine.arguments]
    match method:
        case "initialize":
            client = {"name": "a test", "version": "1"}
            return {"protocolVersion": rng.choice(REVISIONS), "capabilities": {}, "clientInfo": client}
        case "tools/call":
            consent = {"requestState": "e30.e30.e30", "inputResponses": {"consent": {"action": "accept"}}}
            return {"name": "get_stock", "arguments": {"sku": "PK-100"}, **rng.choice([{}, consent])}
        case "resources/read":
            return {"uri": resource.uri.format(sku="PK-100", number="000000001")}
        case "prompts/get":
            return {"name": routine.name, "arguments": dict.fromkeys(asked, "PK-100")}
        case "completion/complete":
            ref, name = rng.choice(
                [
                    ({"type": "ref/prompt", "name": routine.name}, rng.choice(asked or ["sku"])),
                    ({"type": "ref/resource", "uri": resource.uri}, resource.variable),
                ]
            )
            return {"ref": ref, "argument": {"name": name, "value": "00"}}
        case "subscriptions/listen":
            return {"notifications": {"toolsListChanged": True}}
    return {"cursor": None}


def spoilt(rng, token, revision, method):
    params = good_params(rng, method)
    good = mcp(token, revision, method, params)
    match rng.randrange(8):
        case 0:
            members = [odd.spoilt(rng, good.document) for _ in range(rng.randrange(4))]
            return replace(good, document=[*members, good.document])
        case 1:
            return replace(good, query=odd.spoilt_pairs(rng, [rng.choice(NARROWINGS)]))
        case 2 | 3 | 4:
            # With headers that agree, or the current revision would refuse it for those alone.
            key = rng.choice(list(params))
            return mcp(token, revision, method, params | {key: odd.spoilt(rng, params[key])})
    return good.spoilt(rng).spoilt(rng) if rng.random() < 0.3 else good.spoilt(rng)


async def test_every_method_in_every_revision(run, assistant, masked, public):
    for revision in REVISIONS:
        for method in METHODS:
            for rng in run.chances(f"{method} in {revision}", short=12, weight=4):
                message = spoilt(rng, rng.choice([assistant, masked]).token, revision, method)
                answer = await run.ask(public, message)
                if answer.status != 401 and answer.headers.get("content-type") == "application/json":
                    for response in body if isinstance(body := answer.json(), list) else [body]:
                        check_response(run, response)
    assert run.outcomes.keys() >= {200, 202, 400, 404}


def check_response(run, response):
    """An internal error is logged, and so is a fault already."""
    run.check_words(response.get("error", {}).get("message", ""))
    try:
        check(response, "JSONRPCResponse", "2025-11-25")
    except ValidationError as error:
        run.fault("a malformed response", str(error.instance)[:500])
