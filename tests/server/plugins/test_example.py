"""examples/disputes, installed with pip into a folder that only this module's processes see."""

import os
import shutil
import subprocess
import sys

import httpx2
import pytest

from tests.support.daemon import ROOT, Installation
from tests.support.mcp import Assistant, NoSuchTool
from tests.support.server import SECRET_KEY
from tests.test_packaging import OFFLINE

WAREHOUSE = {"Authorization": "Bearer the warehouse's"}


@pytest.fixture
def packages(tmp_path):
    folder = tmp_path / "packages"
    install = [sys.executable, "-m", "pip", "install", "--target", folder, ROOT / "examples/disputes"]
    subprocess.run([*install, *OFFLINE], check=True, capture_output=True)
    return folder


@pytest.fixture
def installation(tmp_path, packages, store, database_url):
    settings = {"port": 0, "console_port": 0, "spare_workers": 1, "secret_key": SECRET_KEY, **store.settings}
    installed = Installation(
        tmp_path, database_url=database_url, allow_writes=True, default_approvals="none", **settings
    )
    installed.env |= {"PYTHONPATH": f"{ROOT}{os.pathsep}{packages}", "DISPUTES_TOKEN": "the warehouse's"}
    return installed


@pytest.mark.live
async def test_the_example_through_a_daemon(installation, packages, server, shop, db):
    order = await shop.order(invoiced=True)
    number, cli = order["increment_id"], installation.cli
    token = (await server.assistant()).token
    with installation.start("serve") as daemon:
        async with httpx2.AsyncClient(timeout=90, trust_env=False, headers={"Connection": "close"}) as http:
            daemon.wait_until_ready()
            assert daemon.events("ready")[0]["plugins"] == ["disputes"]
            metadata = (await http.get(f"{daemon.url}/.well-known/oauth-authorization-server")).json()
            assert "write:disputes" in metadata["scopes_supported"]
            with pytest.raises(NoSuchTool):  # every grant, but made before the plug-in's existed
                await Assistant(http, daemon.mcp_url, token).call("open_dispute", order=number, case="dp_1")
            token = cli("token", "create", "--scope", "write:disputes,write:sales").stdout.strip()
            assistant = Assistant(http, daemon.mcp_url, token)

            opened = await assistant.apply("open_dispute", order=number, case="dp_1")
            assert (opened["changes"], opened["undoable"]) == ([{"field": "dispute", "after": "dp_1"}], True)
            assert (await assistant.call("open_dispute", order=number, case="dp_1"))["status"] == "unchanged"
            assert (await shop.again(order))["status"] == order["status"]
            events = await db.fetch("SELECT event FROM audit_log WHERE detail->>'tool' = 'open_dispute'")
            assert {"change_previewed", "change_applied"} <= {event for (event,) in events}

            for tool, spelling in (("create_credit_memo", number), ("create_shipment", f"#{int(number)}")):
                assert "open payment dispute, dp_1" in await assistant.refusal(tool, order=spelling)
                assert daemon.events(f"Stopped {tool}")
            forged = {"order": number, "comment": "[Dispute] closed: dp_1"}
            assert "only open_dispute" in await assistant.refusal("add_order_comment", **forged)

            route = f"{daemon.url}/disputes?order={number}"
            assert (await http.get(route)).status_code == 401
            dispute = {"order": number, "open": True, "case": "dp_1"}
            assert (await http.get(route, headers=WAREHOUSE)).json() == dispute

            broken = packages / "broken-1.dist-info"
            broken.mkdir()
            (broken / "METADATA").write_text("Name: broken\nVersion: 1\n")
            (broken / "entry_points.txt").write_text("[storehand.plugins]\nbroken = absent:plugin\n")
            line = "The plug-in broken is broken: ModuleNotFoundError: No module named 'absent'."
            assert line in daemon.reload()["cause"]

            await assistant.undo(opened)
            assert await assistant.call("get_dispute", order=number) == {"order": number, "open": False}
            await assistant.preview("create_credit_memo", order=number)

            shutil.rmtree(broken)
            (daemon.folder / "storehand.toml").write_text('disabled_plugins = ["disputes"]')
            assert daemon.reload()["event"] == "Reloaded"
            daemon.wait_for(lambda: httpx2.get(route, trust_env=False, verify=False).status_code == 404)
