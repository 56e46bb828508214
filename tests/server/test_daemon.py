"""`storehand serve` as real processes. Most tests share one daemon, steered through its settings file."""

import os
import re
import signal
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict

import httpx2
import psutil
import pytest

from server.db.connection import connected
from server.db.snapshots import save_model
from server.demo import KEYS, Fault
from tests.support import late_imports
from tests.support.daemon import Installation, authorize_url, eventually, running_daemon
from tests.support.demo_store import running_demo_store
from tests.support.mcp import modern_request
from tests.support.nginx import nginx
from tests.support.postgres import run
from tests.support.server import SECRET_KEY
from tests.support.stores import Store
from tests.workers.running import is_gone, under_load

PASSWORD = "the admin's password"
HTTP = httpx2.Client(timeout=60, trust_env=False, headers={"Connection": "close"})


def call(daemon, tool, http=HTTP, url=None, **arguments):
    headers, body = modern_request("tools/call", {"name": tool, "arguments": arguments})
    headers["Authorization"] = f"Bearer {daemon.token}"
    return http.post(url or daemon.mcp_url, json=body, headers=headers)


def text_of(response):
    assert response.status_code == 200, response.text
    return response.json()["result"]["content"][0]["text"]


def reload_with(daemon, toml):
    (daemon.folder / "storehand.toml").write_text(toml)
    return daemon.reload()


@contextmanager
def hanging_calls(daemon, demo, count):
    """Yields the futures of `count` calls, all of which have reached the store and hang there."""

    def is_hanging(request):
        return request.path.endswith("/products/hanging")

    demo.requests.clear()
    demo.inject(Fault(hang=True), is_hanging, times=None)
    with ThreadPoolExecutor(count) as threads:
        calls = [threads.submit(call, daemon, "get_product", sku="hanging") for _ in range(count)]
        try:
            eventually(lambda: sum(map(is_hanging, list(demo.requests))) == count)
            yield calls
        finally:
            demo.clear_faults()


@pytest.fixture(scope="module")
def store():
    with running_demo_store(orders=5) as demo:
        yield Store(demo.base_url, asdict(KEYS), demo)


@pytest.fixture(scope="module")
def shared_daemon(postgres, store):
    """It boots from a snapshot, so its master has never talked to the store."""

    async def prepare(url):
        async with connected(url) as db:
            await save_model(db, store.url, await store.model())

    watched = (sys.executable, "-m", late_imports.__name__)
    with postgres.database() as url:
        run(prepare(url))
        with running_daemon(
            url, store, watched, rate_limit=0, allow_writes=True, log_level="debug"
        ) as daemon:
            daemon.token = daemon.add_owner(password=PASSWORD)
            yield daemon


@pytest.fixture
def daemon(shared_daemon):
    yield shared_daemon
    assert reload_with(shared_daemon, "")["event"] == "Reloaded"
    for secret in (*asdict(KEYS).values(), SECRET_KEY, PASSWORD, shared_daemon.token):
        assert secret not in shared_daemon.log


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("timeout = -1", "STOREHAND_TIMEOUT"),
        ("timeout = ", "Cannot read storehand.toml"),
        ("host = '127.0.0.2'", "takes a restart"),
        ("max_workers = 1000", "max_connections"),
    ],
)
def test_a_reload_with_a_bad_setting_leaves_the_old_workers_serving(daemon, toml, cause):
    verdict = reload_with(daemon, toml)
    assert verdict["level"] == "error"
    assert cause in verdict["cause"]
    assert '"default"' in text_of(call(daemon, "list_stores"))


def test_reloads_fail_no_request_through_nginx_even_while_the_store_hangs(daemon, demo):
    with (
        nginx(daemon.port, daemon.console_port) as proxy,
        httpx2.Client(verify=proxy.tls, timeout=60) as http,
    ):

        def ask():
            assert '"default"' in text_of(call(daemon, "list_stores", http, f"{proxy.public_url}/mcp"))
            return http.get(f"{proxy.public_url}/.well-known/oauth-authorization-server").json()["issuer"]

        with under_load(ask, clients=3) as issuers:
            eventually(lambda: issuers)
            reload_with(daemon, "public_url = 'https://one.example.com'")
            eventually(lambda: "https://one.example.com" in issuers)
            with hanging_calls(daemon, demo, 1) as [waiting]:
                demo.inject(Fault(hang=True), times=None)
                reload_with(daemon, "public_url = 'https://two.example.com'")
                eventually(lambda: "https://two.example.com" in issuers)
                assert not waiting.done()
        assert "hanging" in text_of(waiting.result())


def test_a_request_past_the_timeout_is_ended_and_no_other_notices(daemon, demo):
    reload_with(daemon, "timeout = 2")
    eventually(lambda: len(psutil.Process(daemon.pid).children()) == 5)  # the new spares and keeper alone
    with hanging_calls(daemon, demo, 1) as [waiting]:
        assert '"default"' in text_of(call(daemon, "list_stores"))
        assert waiting.result().status_code == 504
    assert '"default"' in text_of(call(daemon, "list_stores"))


def test_one_call_too_many_is_told_busy_while_sign_in_still_answers(daemon, demo):
    reload_with(daemon, "store_concurrency = 2")
    eventually(lambda: len(psutil.Process(daemon.pid).children()) == 5)
    with hanging_calls(daemon, demo, 2) as waiting:
        assert "busy" in text_of(call(daemon, "search_orders"))
        assert HTTP.get(f"{daemon.url}/.well-known/oauth-authorization-server").status_code == 200
        form = {"grant_type": "refresh_token", "refresh_token": "unknown", "client_id": "unknown"}
        assert HTTP.post(f"{daemon.url}/token", data=form).json()["error"].startswith("invalid_")
        assert not any(each.done() for each in waiting)
    assert '"items"' in text_of(call(daemon, "search_orders"))


def test_workers_import_nothing_that_the_master_could_have(daemon):
    calls = {
        "search_orders": {},
        "search_products": {},
        "get_product": {"sku": "Ä%20é"},
        "get_order": {"order": "000000001"},
        "get_customer": {"customer": "nobody@example.com"},
        "get_stock": {"unknown": 1},
        "hold_order": {"order": "000000001"},
    }
    for tool, arguments in calls.items():
        assert text_of(call(daemon, tool, **arguments))
    assert 'id="pairing-code"' in HTTP.get(authorize_url(daemon.url)).text
    assert HTTP.post(f"{daemon.url}/token", data={"grant_type": "refresh_token"}).status_code == 401
    assert daemon.sign_in("ada", PASSWORD).url.path == "/overview"
    late = sorted(set(re.findall(rf"{late_imports.LATE}(.+)", daemon.log)))
    assert not late, f"server/preload.py should cover {late}"


def postmaster_of(folder):
    pid_file = folder / "storehand/postgres/data/postmaster.pid"
    return int(pid_file.read_text().partition("\n")[0] or 0) if pid_file.exists() else None


def test_it_boots_with_the_store_down_and_rides_out_a_database_outage(store, demo, monkeypatch):
    monkeypatch.setattr(demo, "maintenance", True)
    with running_daemon(None, store, spare_workers=1, model_refresh_seconds=0.5) as daemon:
        daemon.token = daemon.add_owner()
        assert "maintenance" in text_of(call(daemon, "list_stores"))
        demo.maintenance = False
        daemon.wait_for(lambda: daemon.events("Reloaded"))
        demo.maintenance = True
        eventually(lambda: '"default"' in text_of(call(daemon, "list_stores")))  # so it is from the model

        os.kill(stopped := postmaster_of(daemon.folder), signal.SIGINT)
        eventually(lambda: is_gone(stopped))
        for _ in range(3):  # a worker that has lost its connection, and those that boot without one
            answer = call(daemon, "list_stores")
            assert (answer.status_code, answer.headers["Retry-After"]) == (503, "5")
        assert daemon.reload()["event"] == "Reloaded"
        assert '"default"' in text_of(call(daemon, "list_stores"))
        restarted = postmaster_of(daemon.folder)
    eventually(lambda: is_gone(restarted))


def test_sigterm_during_start_up_stops_the_private_postgresql(tmp_path, store, demo):
    demo.inject(Fault(hang=True), times=None)
    try:
        with Installation(tmp_path, port=0, console_port=0, **store.settings).start("serve") as daemon:
            postmaster = daemon.wait_for(lambda: postmaster_of(tmp_path))
    finally:
        demo.clear_faults()
    assert not daemon.events("ready")
    eventually(lambda: is_gone(postmaster))


def test_what_keeps_it_from_starting_is_one_line(tmp_path, store, database_url):
    def refusal(*flags, **settings):
        defaults = {"port": 0, "console_port": 0, "database_url": database_url, **store.settings}
        return Installation(tmp_path, **defaults | settings).refusal("serve", *flags)

    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"127.0.0.1:{port}: address already in use" in refusal("--port", port)
    assert "lower STOREHAND_MAX_WORKERS or raise max_connections" in refusal("--max-workers", 500)
    assert "storehand init" in refusal(store_url=None)
    assert "Cannot reach the database" in refusal(database_url=f"postgresql:///absent?host={tmp_path}")
    malformed = refusal(database_url="postgresql://me:hunter2/more@127.0.0.1/db")
    assert "percent-encode" in malformed
    assert "hunter2" not in malformed


async def test_a_missing_table_permission_is_one_line(tmp_path, store, database_url, db):
    await db.execute(
        """CREATE ROLE restricted LOGIN;
           GRANT ALL ON SCHEMA public TO restricted;
           GRANT ALL ON ALL TABLES IN SCHEMA public TO restricted;
           REVOKE INSERT ON oauth_access_tokens FROM restricted"""
    )
    url = database_url.replace("storehand@", "restricted@")
    installation = Installation(tmp_path, port=0, console_port=0, database_url=url, **store.settings)
    assert "restricted lacks INSERT on oauth_access_tokens" in installation.refusal("serve")
    await db.execute("DROP OWNED BY restricted")
    assert "permission denied" in installation.refusal("admin", "list")
