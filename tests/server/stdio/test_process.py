"""Real `storehand stdio` processes."""

import asyncio
import json
import signal
import sys
from subprocess import PIPE

import pytest
from mcp import Client, StdioServerParameters

from server.db.cluster import private_cluster
from server.db.connection import connected
from server.demo import Fault
from server.startup import make_ready
from tests.server.changes.scene import is_write, sent, until
from tests.server.mcp.client import LIST_STORES, rpc
from tests.support.daemon import Installation
from tests.support.mcp import MODERN
from tests.support.server import SECRET_KEY, add_admin


@pytest.fixture
def settings(store):
    return {"secret_key": SECRET_KEY, "allow_writes": True, **store.settings}


@pytest.fixture
async def installation(tmp_path, settings, database_url, db):
    await add_admin(db, "ada")
    program = (sys.executable, "-m", "tests.server.stdio.noisy")
    return Installation(tmp_path, program, database_url=database_url, **settings)


@pytest.mark.live
async def test_two_sdk_clients_share_a_state_folder_and_the_first_leaves_first(
    tmp_path, settings, shop, monkeypatch
):
    # After 10 s the SDK falls back to the handshake, which would make this a test of the machine's speed.
    monkeypatch.setattr("mcp.client.session.DISCOVER_TIMEOUT_SECONDS", 120)
    state, number = tmp_path / "state", (await shop.order())["increment_id"]
    with private_cluster(state) as url:
        async with connected(url) as db:
            await make_ready(db)
            await add_admin(db, "ada")
    installation = Installation(tmp_path, state_dir=state, **settings)
    first_is_up, both_have_called = asyncio.Event(), asyncio.Barrier(2)

    def client(mode, *flags):
        command, *arguments = *installation.program, "stdio", "--admin", "ada", *flags
        launch = StdioServerParameters(command=command, args=arguments, env=installation.env, cwd=tmp_path)
        return Client(launch, mode=mode)

    async def first():
        async with client("legacy") as reader:
            first_is_up.set()
            assert reader.protocol_version == "2025-11-25"
            assert "apply_change" not in [tool.name for tool in (await reader.list_tools()).tools]
            [order] = (await reader.read_resource(f"store://orders/{number}")).contents
            assert json.loads(order.text)["order"] == number
            assert "[email:" in order.text
            await both_have_called.wait()

    async def second(first_has_left):
        await first_is_up.wait()
        async with client("auto", "--scope", "all") as writer:
            preview = (await writer.call_tool("hold_order", {"order": number})).structured_content
            await both_have_called.wait()
            await first_has_left
            applied = await writer.call_tool("apply_change", {"plan_id": preview["plan_id"]})
            assert (writer.protocol_version, applied.structured_content["status"]) == (MODERN, "applied")
            prompt = await writer.get_prompt("handle_refund_request", {"order": number})
            assert number in prompt.messages[0].content.text

    async with asyncio.timeout(240), asyncio.TaskGroup() as clients:
        clients.create_task(second(clients.create_task(first())))
    await until(lambda: not (state / "postgres/data/postmaster.pid").exists())


async def test_standard_output_holds_nothing_but_the_answers(installation):
    lines = "".join(
        json.dumps(each) + "\n" for each in (rpc("tools/list"), rpc("tools/call", LIST_STORES, request_id=2))
    )
    done = installation.cli("stdio", "--admin", "ada", "--tools", "list_stores,get_order", input=lines)
    answers = {each["id"]: each["result"] for each in map(json.loads, done.stdout.splitlines())}
    assert {tool["name"] for tool in answers[1]["tools"]} == {"list_stores", "get_order"}
    assert answers[2]["isError"] is False
    assert done.stderr.count("noise from") == 4


@pytest.mark.parametrize(
    ("flags", "said"),
    [(("--admin", "nobody"), "no active admin 'nobody'"), (("--profile", "suport"), "mean 'support'?")],
)
async def test_a_wrong_flag_stops_it_before_it_reads(installation, flags, said):
    done = installation.cli("stdio", *flags, input=json.dumps(rpc("ping")), check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert said in done.stderr.splitlines()[-1]


async def test_a_write_outlasts_sigterm(installation, shop, demo):
    order = await shop.order()
    command = (*installation.program, "stdio", "--scope", "write:sales")
    process = await asyncio.create_subprocess_exec(
        *command, stdin=PIPE, stdout=PIPE, env=installation.env, cwd=installation.folder
    )

    def call(tool, **arguments):
        process.stdin.write(json.dumps(rpc("tools/call", {"name": tool, "arguments": arguments})).encode())
        process.stdin.write(b"\n")

    async def outcome():
        return json.loads(json.loads(await process.stdout.readline())["result"]["content"][0]["text"])

    try:
        call("hold_order", order=order["increment_id"])
        plan_id = (await outcome())["plan_id"]
        demo.inject(Fault(hang=True), is_write)
        call("apply_change", plan_id=plan_id)
        await until(lambda: sent(demo, "/hold"))
        process.send_signal(signal.SIGTERM)
        demo.release()
        assert (await outcome())["status"] == "applied"
        assert await asyncio.wait_for(process.wait(), 60) == 0  # though its input is still open
    finally:
        process.stdin.close()
        await process.wait()
