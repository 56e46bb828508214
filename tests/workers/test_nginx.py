"""The shipped site, in real nginx, in front of real workers."""

import re
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack

import httpx2
import pytest

from server.app import built_in_paths
from tests.support.nginx import SITE, free_ports, local_site, nginx, prepare
from tests.workers.running import eventually, under_load
from workers import Limits, Options, listen

MEGABYTE = 1024 * 1024
# So slow that no test earns another request while it runs.
NO_REFILL = [("rate=50r/s", "rate=1r/m"), ("rate=10r/s", "rate=1r/m"), ("burst=200", "burst=3")]
BEHIND_A_CDN = [
    ("# set_real_ip_from 192.0.2.0/24;", "set_real_ip_from 127.0.0.1;"),
    ("# real_ip_header", "real_ip_header"),
]

second_address = pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")


@pytest.fixture
def daemon(start):
    return start(proxies=["127.0.0.1"], options={"max_workers": 12, "requests_per_connection": 50})


@pytest.fixture
def proxy(daemon):
    with nginx(daemon.ports["public"], daemon.ports["console"]) as proxy:
        yield proxy


def browser(proxy, address="127.0.0.1"):
    transport = httpx2.HTTPTransport(verify=proxy.tls, local_address=address)
    return httpx2.Client(transport=transport, base_url=proxy.public_url, timeout=30, trust_env=False)


def test_the_site_outlasts_our_requests_and_gives_up_idle_connections_first():
    def seconds(directive):
        return [int(value) for value in re.findall(directive + r" (\d+)s;", SITE.read_text())]

    assert max(seconds("keepalive_timeout")) + 2 <= Limits().idle_seconds
    for_sign_in, *others = sorted(seconds("proxy_read_timeout"))
    assert min(others) > Options().timeout
    assert for_sign_in + max(seconds("proxy_connect_timeout")) < 10


def test_a_worker_is_kept_across_requests_and_a_401(proxy):
    with browser(proxy) as client:
        answers = [client.post(path, content=b"x" * 3000) for path in ("/", "/unread", "/")]
    assert [answer.status_code for answer in answers] == [200, 401, 200]
    assert len({answer.json()["pid"] for answer in answers}) == 1


def test_bodies_of_8_megabytes(proxy):
    with browser(proxy) as client:
        assert client.post("/", content=bytes(8 * MEGABYTE)).json()["bytes"] == 8 * MEGABYTE
        assert client.post("/unread", content=bytes(8 * MEGABYTE)).status_code == 401
        assert client.post("/", content=bytes(8 * MEGABYTE + 1)).status_code == 413


@second_address
def test_a_stranger_is_named_truly_and_kept_from_the_console(proxy):
    with browser(proxy, "127.0.0.2") as stranger, browser(proxy) as admin:
        claim = {"X-Forwarded-For": "127.0.0.1"}
        assert stranger.get("/", headers=claim).json()["client"] == "127.0.0.2"
        assert stranger.get(proxy.console_url, headers=claim).status_code == 403
        assert admin.get(proxy.console_url).json()["listener"] == "console"


def test_the_access_log_holds_no_query(proxy):
    with browser(proxy) as client:
        client.get("/authorize?state=secret", headers={"Referer": "https://example.com/?code=secret"})
    log = eventually(proxy.access_log.read_text)
    assert '"GET /authorize" 200' in log
    assert "secret" not in log


def test_reloads_under_load_fail_no_post_while_a_request_hangs(daemon, proxy):
    daemon.begin("store")
    clients = threading.local()

    def post():
        if not hasattr(clients, "own"):
            clients.own = stack.enter_context(browser(proxy))
        return clients.own.post("/", content=b"{}").raise_for_status().json()["version"]

    with ExitStack() as stack, under_load(post, clients=8) as versions:
        for version in range(2, 8):
            daemon.reload(version=version)
            eventually(lambda wanted=version: wanted in versions)
    # nginx would hide a failure if it retried, but would log it.
    assert "upstream" not in proxy.error_log.read_text()


@second_address
def test_a_flood_of_calls_is_refused_and_stops_neither_sign_in_nor_others(daemon):
    with (
        nginx(*daemon.ports.values(), edits=NO_REFILL) as proxy,
        browser(proxy, "127.0.0.2") as flooding,
        browser(proxy, "127.0.0.3") as another,
        browser(proxy) as local,
    ):
        answers = [flooding.post("/mcp?secret") for _ in range(5)]
        assert [answer.status_code for answer in answers] == [200, 200, 200, 200, 429]
        assert answers[-1].json()["error"] == "temporarily_unavailable"
        assert answers[-1].headers["retry-after"] == "2"
        assert flooding.post("/token").status_code == another.post("/mcp").status_code == 200
        assert {local.post("/mcp").status_code for _ in range(6)} == {200}
        assert "secret" not in proxy.error_log.read_text()


def test_behind_a_cdn_its_clients_are_named_limited_by_network_and_kept_from_the_console(daemon):
    with nginx(*daemon.ports.values(), edits=NO_REFILL + BEHIND_A_CDN) as proxy, browser(proxy) as cdn:

        def post(client, url="/mcp"):
            return cdn.post(url, headers={"X-Forwarded-For": client})

        assert post("198.51.100.10").json()["client"] == "198.51.100.10"
        assert post("198.51.100.10", proxy.console_url).status_code == 403
        assert [post(f"2001:db8:0:a::{host}").status_code for host in range(5)] == [200, 200, 200, 200, 429]
        assert post("2001:db8:0:b::1").status_code == 200


@second_address
def test_bodies_that_trickle_take_no_worker_and_are_bounded_for_each_address(daemon):
    patient = [("client_body_timeout 10s", "client_body_timeout 170s")]
    with nginx(*daemon.ports.values(), edits=patient) as proxy, ExitStack() as stack:
        tls, address = proxy.tls, ("127.0.0.1", httpx2.URL(proxy.public_url).port)
        for _ in range(64):
            plain = socket.create_connection(address, source_address=("127.0.0.2", 0))
            slow = stack.enter_context(tls.wrap_socket(plain, server_hostname="localhost"))
            slow.sendall(
                b"POST /mcp HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"
            )
            assert b" 100 " in slow.recv(100)
        with browser(proxy, "127.0.0.2") as same, browser(proxy, "127.0.0.3") as another:
            assert (same.post("/mcp").status_code, another.post("/mcp").status_code) == (429, 200)


def test_a_post_goes_to_the_next_daemon_when_one_is_down(daemon):
    with socket.socket() as down:
        down.bind(("127.0.0.1", 0))
        port = down.getsockname()[1]
        with nginx(port, port, tuple(daemon.ports.values())) as proxy, browser(proxy) as client:
            for url in ("/mcp", proxy.console_url) * 3:
                assert client.post(url, content=b"{}").json()["bytes"] == 2
            assert f"127.0.0.1:{port}" in proxy.error_log.read_text()


def test_sign_in_does_not_wait_for_a_daemon_that_is_down_behind_its_socket():
    with listen("127.0.0.1", 0) as unserved:
        port, sooner = unserved.getsockname()[1], [("proxy_read_timeout 7s", "proxy_read_timeout 10ms")]
        with nginx(port, port, edits=sooner) as proxy, browser(proxy) as client:
            for path in built_in_paths()["public"] - {"/mcp", "/mcp/"}:
                assert client.post(path).status_code == 504, path


def test_a_second_store_takes_a_renamed_copy_of_the_site(tmp_path):
    first, second = (local_site(SITE.read_text(), tmp_path, free_ports(2), [(1, 2)]) for _ in range(2))
    renamed = second.replace(str(tmp_path), "@@").replace("storehand", "acme").replace("@@", str(tmp_path))
    checked = subprocess.run([*prepare(tmp_path, [first, renamed]), "-t"], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stderr
    assert "[warn]" not in checked.stderr
