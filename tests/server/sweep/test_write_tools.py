"""What must hold for every write tool, present and future."""

import asyncio
import csv
import inspect
import json
from contextlib import suppress

import pytest

from server import app
from server.access.grants import write_grant
from server.demo import Fault
from server.magento import facts
from server.tools import returns
from server.tools.kit.tool import WriteTool
from tests.server.sweep.examples import all_examples
from tests.support.mcp import NoSuchTool
from tests.support.shared import shared_file
from tests.support.shop import ADDRESS

EXAMPLES = all_examples()
WRITERS = {name: tool for name, tool in app.catalogue().items() if isinstance(tool, WriteTool)}
# Clocks, counters and the record of what was sent, which no undo turns back.
HISTORY = {"updated_at", "_updated_at", "update_time", "now", "last_ids", "outbox"}


def case(name, live):
    needs_companion = any(route.is_companions for route in WRITERS[name].routes)
    marks = [pytest.mark.live] * live + [pytest.mark.companion] * needs_companion
    return pytest.param(name, marks=marks + [pytest.mark.rma] * returns.EXTENSION.owns(WRITERS[name]))


TESTED = [name for name in WRITERS if name in EXAMPLES]
each_tool = pytest.mark.parametrize("name", [case(name, EXAMPLES[name].live) for name in TESTED])


@pytest.fixture
def demo_options():
    return {"orders": 3}


@pytest.fixture
async def example(name, store, shop, shelves):
    offered = {"store": store, "shop": shop, "shelves": shelves}
    return await EXAMPLES[name](*(offered[each] for each in inspect.signature(EXAMPLES[name]).parameters))


@pytest.fixture
async def keeper(server):
    server.configure(settle_seconds=0.05)
    async with server.keeping():
        yield


def without(keys, value):
    if isinstance(value, dict):
        return {
            key: without(keys, each) for key, each in value.items() if key not in keys and each is not None
        }
    return [without(keys, each) for each in value] if isinstance(value, list | tuple) else value


async def everything(example, demo):
    return await example.look(), demo and demo.fingerprint()


def writes(demo):
    return [(each.method, each.path, each.body) for each in over_rest(demo) if each.method != "GET"]


def over_rest(demo):
    """The storefront's GraphQL is only queried, and needs no permission."""
    return [each for each in demo.requests if each.path != "/graphql"]


def test_every_write_tool_has_an_example():
    assert sorted(WRITERS) == sorted(EXAMPLES)


def test_areas_and_rights_are_as_specified():
    specified = specification()
    for name, tool in app.catalogue().items():
        row = specified[name]
        assert (tool.area, tool.writes, tool.right or "-") == (
            row["area"],
            row["access"] != "read",
            row["acl"],
        )


def specification():
    with shared_file("tools.tsv").open() as file:
        return {row["tool"]: row for row in csv.DictReader(file, delimiter="\t")}


@each_tool
async def test_it_is_refused_without_the_switch_the_grant_or_the_role(name, example, server, demo, db):
    tool, owner = server.runtime.catalogue[name], await server.assistant()
    every_right = {each.right for each in server.runtime.catalogue.values() if each.right}
    before = await everything(example, demo)

    async def is_refused(assistant, plan_id):
        confirmed = {"confirm": True, "plan_id": plan_id}
        for arguments in (example.arguments, example.arguments | confirmed):
            with pytest.raises(NoSuchTool):
                await assistant.call(name, **arguments)
        # Nor by the two tools that can stand in for it.
        for other, arguments in (
            ("apply_change", {"plan_id": plan_id}),
            ("execute_ability", {"name": name, "arguments": example.arguments, **confirmed}),
        ):
            with pytest.raises(AssertionError, match=r"^Unknown tool"):
                await assistant.call(other, **arguments)

    # The plan is made while all is allowed, so only the check at confirmation stands in its way.
    plan_id = (await owner.preview(name, **example.arguments))["plan_id"]
    server.configure(allow_writes=False)
    await is_refused(owner, plan_id)
    server.configure(allow_writes=True)

    await db.execute("UPDATE oauth_connections SET scopes = array_remove(scopes, $1)", write_grant(tool.area))
    await is_refused(owner, plan_id)
    await db.execute("UPDATE oauth_connections SET scopes = scopes || $1::text", write_grant(tool.area))

    await db.execute("UPDATE roles SET resources = $1 WHERE name = 'owner'", every_right - {tool.right})
    if tool.right:  # else its arguments say which right it needs
        await is_refused(owner, plan_id)
    await db.execute(
        "UPDATE roles SET resources = $1, withheld_tools = $2 WHERE name = 'owner'", every_right, [name]
    )
    await is_refused(owner, plan_id)

    assert await everything(example, demo) == before


@each_tool
async def test_preview_replay_and_undo(name, example, assistant, demo, keeper):
    before, tables = await everything(example, demo), demo and demo.state()

    preview = await assistant.preview(name, **example.arguments)
    assert (await assistant.call(name, **example.arguments, confirm=True))["status"] == "preview"
    assert await everything(example, demo) == before
    assert preview.get("changes") or preview.get("effects") or preview.get("rows")
    assert preview["undoable"] != preview.get("why_not_undoable", "").startswith("It cannot be undone. ")
    with suppress(pytest.skip.Exception):  # the rest stands without the specification
        assert preview["undoable"] == (specification()[name]["undo"] == "yes")

    sent_before = demo and len(writes(demo))
    confirmed = example.arguments | {"confirm": True, "plan_id": preview["plan_id"]}
    first, *others = await asyncio.gather(*(assistant.call(name, **confirmed) for _ in range(3)))
    applied = await everything(example, demo)
    others.append(await assistant.confirm(preview))
    assert first["status"] == "applied"
    assert first["changes"] == preview["changes"]
    assert others == [first] * 3
    assert await everything(example, demo) == applied
    if demo:
        sent = [each for each in writes(demo)[sent_before:] if not only_reads(name, *each[:2])]
        assert sent
        assert len(sent) == len(set(sent))

    if not preview["undoable"]:
        assert "cannot be undone" in await assistant.refusal("undo_change", change_id=first["change_id"])
        return
    assert applied[0] != before[0]
    await assistant.undo(first)
    ignored = HISTORY | {*example.renumbered}
    assert without(ignored, await example.look()) == without(ignored, before[0])
    if demo and not example.renumbered:
        assert without(ignored, demo.state()) == without(ignored, tables)


def only_reads(name, method, path):
    return path == "/graphql" or any(
        route.only_reads and path.endswith(route.template.rpartition("}")[2]) for route in routes_of(name)
    )


def routes_of(name):
    return [*WRITERS[name].routes, *WRITERS[name].may_use]


@pytest.mark.parametrize("name", [case(name, live=False) for name in TESTED])
async def test_a_lost_answer_writes_once_and_leaks_nothing(name, example, server, demo, db, keeper):
    """It also uses no route that it has not declared, and needs no personal_data."""
    masked = await server.assistant(grants=set(server.runtime.oauth.scopes) - {"personal_data"})
    declared = {route.key for route in [*routes_of(name), *facts.ROUTES]}
    demo.requests.clear()
    preview = await masked.preview(name, **example.arguments)

    demo.inject(
        Fault(drop=True, commit="first"),
        lambda each: each.method != "GET" and not only_reads(name, each.method, each.path),
    )
    outcome = await masked.confirm(preview)
    await masked.confirm(preview)

    # Some writes, such as an e-mail, leave nothing to read back; and a later step is not sent blindly.
    assert outcome["status"] in ("applied", "partly_applied", "outcome_unknown"), outcome
    sent = [each for each in writes(demo) if not only_reads(name, *each[:2])]
    assert len(sent) == len(set(sent)) > 0
    for request in over_rest(demo):
        assert any(matches(key, request) for key in declared), (
            f"{request.method} {request.path} is not declared"
        )
    audit = await db.fetchval("SELECT json_agg(detail)::text FROM audit_log")
    for text in (json.dumps([preview, outcome]), audit):
        for personal in ("@example.com", ADDRESS["lastname"], ADDRESS["street"][0], ADDRESS["telephone"]):
            assert personal not in text


def matches(route_key, request):
    method, template = route_key.split()
    asked, parts = request.path.partition("/V1/")[2].split("/"), template.split("/")
    return (
        method == request.method
        and len(asked) == len(parts)
        and all(part in ("{}", segment) for part, segment in zip(parts, asked, strict=True))
    )
