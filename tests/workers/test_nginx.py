"""The shipped site, in real nginx, in front of real workers."""

import re
import sys
import threading
from contextlib import ExitStack

import httpx2
import pytest

from tests.support.nginx import SITE, nginx
from tests.workers.running import eventually, under_load
from workers import Limits, Options

MEGABYTE = 1024 * 1024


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
    assert min(seconds("proxy_read_timeout")) > Options().timeout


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


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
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
