import time
from types import SimpleNamespace

import pytest

from server import app
from server.companion.gains import IMPROVEMENTS, tools_by_area
from server.demo import Fault
from server.demo.rest import auth
from server.doctor import clock
from server.doctor import store as store_checks
from tests.server.doctor.asking import findings, one
from workers.messages import Response


@pytest.fixture
def demo_options():
    return {"orders": 0}


async def test_without_the_companion_it_says_what_that_would_add(products_only):
    lines = await findings(store_checks.examine_store, **products_only.settings)
    areas = tools_by_area(app.catalogue())
    count = sum(map(len, areas.values())) - len(areas["returns"])  # the store has no such extension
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
    monkeypatch.setattr(clock, "time", SimpleNamespace(time=lambda: time.time() + ahead))
    line = one(await findings(store_checks.examine_store, **store.settings), f"{said} Clock")
    assert ("behind" in line) == (ahead < 0)


@pytest.mark.live
@pytest.mark.parametrize(
    ("key", "fix"),
    [
        ("consumer_key", "Run `storehand init`"),
        ("access_token", "Run `storehand init`"),
        ("access_token_secret", "Check the consumer secret and the access token secret"),
    ],
)
async def test_each_wrong_key_has_its_fix(store, key, fix):
    wrong = store.settings | {f"store_{key}": "x" * 32}
    assert fix in one(await findings(store_checks.examine_store, **wrong), "FAULT Store")


@pytest.mark.parametrize(
    ("seen", "fix"), [("https://127.0.0.1", "fastcgi_param HTTPS"), ("http://www.127.0.0.1", "the host on")]
)
async def test_a_proxy_that_changes_the_scheme_or_the_host_is_found_out(store, monkeypatch, seen, fix):
    def behind_the_proxy(method, origin, *rest):
        return signed(method, origin.replace("http://127.0.0.1", seen), *rest)

    signed = auth.base_string
    monkeypatch.setattr(auth, "base_string", behind_the_proxy)
    line = one(await findings(store_checks.examine_store, **store.settings), "FAULT")
    assert f"Magento takes itself for {seen}:" in line
    assert fix in line


async def test_a_store_url_that_redirects_is_named(store, demo):
    moved = Response(301, b"", [("Location", "https://www.shop.test/rest/all/V1/modules")])
    demo.inject(Fault(answer=moved), times=None)
    line = one(await findings(store_checks.examine_store, **store.settings), "FAULT")
    assert "redirects to https://www.shop.test. Set the store URL" in line


async def test_a_companion_that_is_enabled_but_not_set_up_is_a_fault(store, demo):
    modules = Fault(answer=Response.json(["Magento_Store", "Storehand_Companion"]))
    demo.inject(modules, lambda seen: seen.path.endswith("/V1/modules"), times=None)
    assert "setup:upgrade" in one(await findings(store_checks.examine_store, **store.settings), "FAULT")
