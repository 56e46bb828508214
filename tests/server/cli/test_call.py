"""`storehand tools`, and `storehand call` both in its own process and through a daemon."""

import json
import socket

import pytest

from server import app
from server.cli.arguments import parse_arguments
from server.demo import Fault
from server.errors import OperatorError
from tests.server.changes.scene import is_write
from workers.messages import Response

SCHEMA = {
    "properties": {
        "order": {"type": "string"},
        "count": {"type": "integer"},
        "notify": {"type": "boolean"},
        "price": {"anyOf": [{"type": "string"}, {"type": "number"}]},
        "skus": {"type": "array", "items": {"type": "string"}},
        "attributes": {"type": "object"},
    }
}


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        (["order=000000042", "count=3", "notify=true"], {"order": "000000042", "count": 3, "notify": True}),
        (["order=42", "price=1.10"], {"order": "42", "price": "1.10"}),
        (["order=a=b", "count=many"], {"order": "a=b", "count": "many"}),
        (["skus=1", "skus=A,B"], {"skus": ["1", "A,B"]}),
        (['skus=["A", "B"]', 'attributes={"size": "M"}'], {"skus": ["A", "B"], "attributes": {"size": "M"}}),
        ([' {"order": 42}'], {"order": 42}),
    ],
)
def test_words_take_the_types_of_the_schema(words, arguments):
    assert parse_arguments(words, lambda: SCHEMA) == arguments


@pytest.mark.parametrize(
    ("words", "said"),
    [(["42"], "KEY=VALUE"), (["{"], "not valid JSON"), (["[]"], "object"), (["count=1", "count=2"], "once")],
)
def test_words_that_make_no_arguments_are_refused(words, said):
    with pytest.raises(OperatorError, match=said):
        parse_arguments(words, lambda: SCHEMA)


def test_tools_are_listed_with_no_settings_store_or_database(shell, tmp_path):
    every = app.catalogue().keys()
    assert {line.split()[0] for line in shell("tools").splitlines()[1:]} == every
    assert {each["name"] for each in json.loads(shell("tools", "--json"))} == every
    assert shell("tools", "--details").count("The role needs") == len(every)
    assert not list(tmp_path.iterdir())


def test_tools_can_be_chosen_by_name_or_area(shell):
    assert "search_orders" in shell("tools", "sales")
    assert "get_product" not in shell("tools", "sales")
    assert "string, required" in shell.row("tools", "--details", "get_product", having="  sku ")
    assert "Did you mean 'get_order'" in shell.refusal("tools", "get_ordr")


@pytest.mark.live
def test_a_call_needs_no_daemon(storehand, store):
    storehand.set(**store.settings)
    [found] = json.loads(storehand("call", "search_orders", "-", stdin='{"page_size": 1}'))["items"]
    order = ("call", "get_order", f"order={found['order']}")
    assert found["customer_email"] in storehand(*order)
    assert found["customer_email"] not in storehand(*order, "--scope", "read")
    assert "none-such" in storehand.refusal("call", "get_product", "sku=none-such")


def test_the_operator_is_told_why_a_call_cannot_be_made(storehand, store, demo):
    assert "storehand init" in storehand.refusal("call", "list_stores")
    storehand.set(**store.settings)
    assert "Did you mean" in storehand.refusal("call", "list_store")
    assert "no active admin" in storehand.refusal("call", "list_stores", "--admin", "nobody")
    demo.maintenance = True
    assert "maintenance" in storehand.refusal("call", "list_stores")
    demo.maintenance = False
    keys = demo.add_integration(["Magento_Backend::admin"])
    storehand.set(**{f"store_{name}": getattr(keys, name) for name in store.keys})
    assert "withheld: the Magento integration lacks" in storehand.refusal("call", "search_orders")


def test_a_change_that_goes_wrong_is_printed_and_fails_the_command(storehand, store, demo):
    storehand.set(**store.settings, allow_writes=True)
    preview = json.loads(
        storehand("call", "create_customer_group", "name=Trade", "tax_class=Retail Customer")
    )
    demo.inject(Fault(answer=Response.json({"message": "Not today."}, 400)), is_write)

    done = storehand.run("call", "apply_change", f"plan_id={preview['plan_id']}")

    assert (done.status, json.loads(done.out)["status"]) == (1, "failed")


def test_a_call_through_a_daemon(shell, demo_daemon):
    shell.set(token=demo_daemon.token)
    there = ("--url", demo_daemon.url)
    assert json.loads(shell("call", "get_product", "sku=A/B 1", *there))["sku"] == "A/B 1"
    assert len(json.loads(shell("call", "search_orders", "page_size=2", *there))["items"]) == 2
    assert "page_size" in shell.refusal("call", "search_orders", "page_size=many", *there)
    assert "Unknown tool" in shell.refusal("call", "get_nothing", "a=1", *there)


def test_a_daemon_that_cannot_be_called_is_one_line(shell, demo_daemon):
    def refusal(url, *flags):
        return shell.refusal("call", "list_stores", "--url", url, *flags)

    assert "STOREHAND_TOKEN" in refusal(demo_daemon.mcp_url)
    assert "--token goes with --url" in shell.refusal("call", "list_stores", "--token", "t")
    shell.set(token=demo_daemon.token)
    assert "must be an MCP endpoint" in refusal("mcp.example.com")
    assert "HTTP 404" in refusal(f"{demo_daemon.url}/elsewhere")
    assert "the token decides" in refusal(demo_daemon.mcp_url, "--scope", "read")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert "No answer from" in refusal(f"http://127.0.0.1:{closed.getsockname()[1]}")
