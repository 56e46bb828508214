"""Authentication, switches and faults, over a real socket."""

import time
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from server.demo import Fault, InputLimits, proxy_page
from tests.server.demo.calling import where

WEBSITES = "/rest/all/V1/store/websites"
GROUP = {"group": {"code": "Guides"}}


def is_write(request):
    return request.method != "GET"


def groups(api):
    return api.get("customerGroups/search", where(("code", "eq", "Guides")))["total_count"]


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize("spoken", ["2.4.6", "2.4.8"])
@pytest.mark.parametrize("signed", ["2.4.6", "2.4.8"])
def test_the_dialects_differ_on_escapes_and_long_lists(api, spoken, signed):
    api.store.dialect = spoken
    expected = 200 if spoken == signed else 401
    eleven = where(*(("entity_id", "neq", number) for number in range(11)))
    assert api.send("GET", WEBSITES, dialect=signed).status_code == 200
    assert api.send("GET", "/rest/all/V1/products/A%2BB", dialect=signed).status_code == expected
    assert api.send("GET", "/rest/all/V1/orders", eleven, dialect=signed).status_code == expected


def test_an_integration_gets_only_its_routes(api):
    keys = api.store.add_integration(["Magento_Catalog::products"])
    refused = api.send("GET", WEBSITES, keys=keys)
    assert (refused.status_code, refused.json()["parameters"]) == (
        401,
        {"resources": "Magento_Backend::store"},
    )
    paths = api.send("GET", "/rest/all/schema", {"services": "all"}, keys=keys).json()["paths"]
    assert {"/V1/products/{sku}", "/V1/directory/currency"} <= paths.keys()
    assert "/V1/orders" not in paths


def test_switches(api):
    api.store.input_limits = InputLimits()
    assert api.send("GET", "/rest/all/V1/products", where(pageSize=301)).json()["parameters"] == {"max": 300}
    api.store.sees_port = False
    assert "signature is invalid" in api.refusal("GET", "modules")
    api.store.clock_offset = -11 * 60
    assert "nonce" in api.refusal("GET", "modules")
    api.store.maintenance = True
    answer = api.send("GET", WEBSITES)
    assert (answer.status_code, answer.headers["content-type"][:9]) == (503, "text/html")


def test_bad_bodies(api):
    assert api.refusal("POST", "customerGroups", "{") == "Decoding error."
    assert api.refusal("POST", "customerGroups", {}).startswith('"%fieldName" is required')
    assert api.refusal("POST", "customerGroups", {"group": {"nope": 1}}).startswith("Internal Error")
    wrong = api.refusal("POST", "customerGroups", {"group": {"code": "x", "tax_class_id": "three"}})
    assert wrong.startswith('Error occurred during "tax_class_id" processing. The "three" value')


def test_a_query_on_a_put_makes_a_second_record(api):
    answer = api.send("PUT", "/rest/all/V1/customerGroups/2", {"fields": "id"}, GROUP)
    assert answer.json() == {"id": 4}
    assert api.get("customerGroups/2")["code"] == "Wholesale"


@pytest.mark.parametrize(
    ("commit", "at_once", "in_the_end"), [("never", 0, 0), ("first", 1, 1), ("later", 0, 1)]
)
@pytest.mark.parametrize("drop", [False, True])
def test_a_lost_answer(api, drop, commit, at_once, in_the_end):
    api.store.inject(Fault(drop=drop, answer=None if drop else proxy_page(504), commit=commit), when=is_write)
    assert groups(api) == 0
    if drop:
        with pytest.raises(httpx2.TransportError):
            api.post("customerGroups", GROUP)
    else:
        assert api.send("POST", "/rest/all/V1/customerGroups", None, GROUP).status_code == 504
    assert groups(api) == at_once
    assert api.store.commit_late() == in_the_end - at_once
    assert groups(api) == in_the_end
    assert [request.json() for request in api.store.requests if is_write(request)] == [GROUP]


def test_a_late_commit_can_come_by_itself(api):
    api.store.inject(Fault(answer=proxy_page(504), commit="later", commit_after=0.01))
    api.send("POST", "/rest/all/V1/customerGroups", None, GROUP)
    wait_for(lambda: groups(api) == 1)


def test_faults_queue_and_run_out(api):
    api.store.inject(Fault(answer=proxy_page(502)), times=2)
    api.store.inject(Fault(delay=0.01))
    assert [api.send("GET", WEBSITES).status_code for _ in range(4)] == [502, 502, 200, 200]


def test_a_hanging_request_holds_up_no_other(api):
    api.store.inject(Fault(hang=True), when=is_write, times=None)
    with ThreadPoolExecutor() as threads:
        hanging = threads.submit(api.post, "customerGroups", GROUP)
        wait_for(lambda: api.store.requests)
        assert groups(api) == 0
        api.store.clear_faults()
        assert hanging.result()["code"] == "Guides"
