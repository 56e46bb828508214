"""`storehand demo`, and the contract that scripts rely on."""

import json
import re
import stat
import subprocess

import httpx2
import psutil

from server import app
from server.access.grants import all_grants
from server.db.snapshots import save_model
from server.magento.model import StoreModel
from tests.support.daemon import Installation, authorize_url, eventually, running_demo
from tests.support.pairing_page import pairing_code
from tests.workers.running import is_gone

HTTP = httpx2.Client(trust_env=False, verify=False, headers={"Connection": "close"})


def test_the_ready_file_holds_the_contract(demo_daemon, beside_demo):
    ready = demo_daemon.ready
    assert " ".join(sorted(ready)) == "admin console_url master_pid mcp_url password read_token token"
    assert ready["master_pid"] == demo_daemon.pid
    assert stat.S_IMODE(demo_daemon.ready_file.stat().st_mode) == 0o600
    assert {httpx2.URL(ready[url]).port for url in ("mcp_url", "console_url")}.isdisjoint({0, 7361, 7362})
    assert demo_daemon.sign_in(ready["admin"], ready["password"]).url.path == "/overview"
    assert " all " in beside_demo.row("token", "list", having="demo, every grant")
    call = ("call", "search_customers", "--url", ready["mcp_url"], "--token")
    assert "alma.ashgrove@" in beside_demo(*call, ready["token"], "name=Ashgrove")
    assert "@example.com" not in beside_demo(*call, ready["read_token"])


def test_any_local_client_can_sign_in_and_write(demo_daemon):
    client = {"redirect_uris": ["http://localhost:8123/callback"], "token_endpoint_auth_method": "none"}
    assert HTTP.post(f"{demo_daemon.url}/register", json=client).status_code == 201
    metadata = HTTP.get(f"{demo_daemon.url}/.well-known/oauth-authorization-server").json()
    assert set(all_grants(app.catalogue())) <= set(metadata["scopes_supported"])
    listed = HTTP.post(
        f"{demo_daemon.mcp_url}?profile=all",
        json={"jsonrpc": "2.0", "id": 1, "method": "tools/list"},
        headers={"Authorization": f"Bearer {demo_daemon.token}"},
    )
    assert any(app.catalogue()[tool["name"]].writes for tool in listed.json()["result"]["tools"])


def test_with_no_settings_its_lines_work_when_pasted_and_sigterm_leaves_nothing(tmp_path):
    def paste(line):
        return subprocess.check_output(line, shell=True, cwd=tmp_path, env=installation.env, text=True)

    installation = Installation(tmp_path)
    with running_demo(installation) as demo:
        assert f"claude mcp add --transport http storehand {demo.mcp_url}\n" in demo.log
        assert re.search(rf"{demo.console_url}\s+Admin +{demo.admin}\s+Password +{demo.password}", demo.log)
        assert len(json.loads(paste(re.search(r".* --token .*", demo.log)[0]))["items"]) == 3
        code = pairing_code(HTTP.get(authorize_url(demo.url)).text)
        assert "Approved" in paste(re.search(r".* pair CODE.*", demo.log)[0].replace("CODE", f"{code} --yes"))

        [pid_file] = tmp_path.glob("storehand-demo-*/postgres/data/postmaster.pid")
        postmaster = psutil.Process(int(pid_file.read_text().split()[0]))
        started = [postmaster, *postmaster.children(), *psutil.Process(demo.master_pid).children()]
    eventually(lambda: all(is_gone(process.pid) for process in started))
    assert [path.name for path in tmp_path.iterdir() if not path.name.startswith("run-")] == []


async def test_it_keeps_out_of_a_real_stores_database(tmp_path, db, database_url):
    await save_model(db, "http://localhost/shop", StoreModel())
    line = Installation(tmp_path, database_url=database_url).refusal("demo", "--port", 0)
    assert "This database serves http://localhost/shop" in line
    assert await db.fetchval("SELECT count(*) FROM admins") == 0
