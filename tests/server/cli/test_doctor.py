import socket
import time
from types import SimpleNamespace

import pytest

from server import app
from server.companion.gains import IMPROVEMENTS, tools_by_area
from server.demo import Fault, proxy_page
from server.doctor import entrance
from server.doctor import store as store_checks
from server.settings import parse_settings
from tests.support.daemon import eventually, running_daemon
from tests.support.nginx import free_ports, nginx
from tests.support.server import SECRET_KEY
from workers.messages import Response


@pytest.fixture
def demo_options():
    return {"orders": 0}


async def findings(examine, **settings):
    found = examine(parse_settings({"secret_key": SECRET_KEY, **settings}))
    return [f"{each.state} {each.subject}: {each.text}" async for each in found]


def one(lines, beginning):
    [line] = [line for line in lines if line.startswith(beginning)]
    return line


@pytest.mark.companion
def test_the_whole_path_through_nginx(storehand, store, database_url, monkeypatch):
    ports = dict(zip(("port", "console_port"), free_ports(2), strict=True))
    with nginx(*ports.values()) as proxy:
        settings = {"public_url": proxy.public_url, "trusted_proxies": "127.0.0.1", **ports}
        storehand.set(**store.settings, **settings, max_workers=1000, spare_wrokers=1)
        untrusted = storehand.run("doctor")
        assert untrusted.status == 1
        for said in ("certificate is not trusted", "raise max_connections", "Start the daemon", "3 faults."):
            assert said in untrusted.out
        assert "STOREHAND_SPARE_WROKERS is no setting" in untrusted.out

        storehand.set(max_workers=None)
        monkeypatch.setenv("SSL_CERT_FILE", str(proxy.ca_file))
        assert "The proxy cannot reach Storehand" in storehand.run("doctor").out

        with running_daemon(database_url, store, **settings):
            out = eventually(lambda: (done := storehand.run("doctor")).status == 0 and done.out)
    for said in ("finds its way to sign in", "only port 443", "a private address", "admin add", "1.0.0 fits"):
        assert said in out
    assert out.endswith("No fault.\n")


def test_with_nothing_set_up_each_part_is_still_examined(shell):
    closed = free_ports(1)[0]
    shell.set(database_url=f"postgresql://127.0.0.1:{closed}/none", port=closed, secret_key=SECRET_KEY)
    out = shell.run("doctor").out
    for said in ("STORE_URL", "Cannot reach the database", "does not answer", "3 faults."):
        assert said in out


async def test_without_the_companion_it_says_what_that_would_add(products_only):
    lines = await findings(store_checks.examine_store, **products_only.settings)
    count = sum(map(len, tools_by_area(app.catalogue()).values()))
    assert f"It would add {count} tools" in one(lines, "note Companion")
    assert IMPROVEMENTS[0] in one(lines, "note Companion")
    assert one(lines, "note Permissions: The integration lacks Magento_Sales::actions_view")
    assert not [line for line in lines if line.startswith("FAULT") or "Storehand_Companion::" in line]


@pytest.mark.companion
@pytest.mark.parametrize(("protocol", "fix"), [(0, "too old"), (2, "too new")])
async def test_a_companion_that_does_not_fit_is_a_fault_and_is_not_used(store, protocol, fix):
    store.demo.shop.companion["versions"] |= {"oldest_protocol": protocol, "newest_protocol": protocol}
    assert fix in one(await findings(store_checks.examine_store, **store.settings), "FAULT Companion")
    model = await store.model()
    needed = [route for tool in app.catalogue().values() for route in tool.routes if route.is_companions]
    assert not any(map(model.offers, needed))
    assert not model.services


async def test_a_dropped_port_is_told_from_a_wrong_secret(store):
    wrong = store.settings | {"store_consumer_secret": "x" * 32}
    assert "Check the consumer secret" in one(await findings(store_checks.examine_store, **wrong), "FAULT")
    store.demo.sees_port = False
    line = one(await findings(store_checks.examine_store, **store.settings), "FAULT")
    assert "The keys are right, but Magento takes itself for http://127.0.0.1," in line
    assert "HTTP_HOST" in line


@pytest.mark.parametrize(("ahead", "said"), [(0, "ok"), (-120, "note"), (120, "note"), (700, "FAULT")])
async def test_the_clock_is_compared_with_the_stores(store, monkeypatch, ahead, said):
    monkeypatch.setattr(store_checks, "time", SimpleNamespace(time=lambda: time.time() + ahead))
    line = one(await findings(store_checks.examine_store, **store.settings), f"{said} Clock")
    assert ("behind" in line) == (ahead < 0)


CHALLENGE = 'Bearer resource_metadata="x"'


@pytest.mark.parametrize(
    ("mcp", "document", "said"),
    [
        (Response(308, b"", [("Location", "https://www.example.com/")]), None, "Remove the redirect"),
        (proxy_page(403), None, "no bot challenge"),
        (Response(401, b"", []), None, "lacks our WWW-Authenticate"),
        (Response(401, b"", [("WWW-Authenticate", CHALLENGE)]), None, "pass the Authorization header on"),
        (None, Response(200, b"<html>", []), "is not our document"),
        (None, Response(200, b'{"resource": "https://old.example.com/mcp"}', []), "another public_url"),
    ],
)
async def test_each_thing_that_a_proxy_gets_wrong_is_named(demo, mcp, document, said):
    """The demo store's faults stand in for a proxy's answers."""
    mcp = mcp or Response(401, b"", [("WWW-Authenticate", f'{CHALLENGE}, error="invalid_token"')])
    demo.inject(Fault(answer=mcp), lambda seen: seen.path.startswith("/mcp"), times=None)
    demo.inject(Fault(answer=document), times=None)
    assert said in one(await findings(entrance.examine_entrance, public_url=demo.base_url), "FAULT")


@pytest.mark.parametrize(
    ("addresses", "said"),
    [
        (["8.8.8.8", "2001:4860::1"], "has a public IPv4"),
        (["8.8.8.8", "10.0.0.1"], "is 10.0.0.1, a private address"),
        (["2001:4860::1"], "no IPv4 address"),
    ],
)
async def test_the_names_addresses_are_judged_as_claude_does(monkeypatch, addresses, said):
    async def resolve(*_):
        return [(socket.AF_UNSPEC, 0, 0, "", (address, 0)) for address in addresses]

    monkeypatch.setattr(entrance, "anyio", SimpleNamespace(getaddrinfo=resolve))
    assert said in (await entrance._addresses("mcp.example.com")).text
