"""`role`, `check` and `approve`."""

import json
import re

import pytest

from server import app
from server.tools.extensions import extension_of


def add_admin(storehand, name, role):
    storehand("admin", "add", name, "--role", role, "--password-stdin", stdin="a long enough password")


def verdicts(storehand, *arguments):
    lines = storehand.run("check", *arguments).out.splitlines()[1:]
    return {name: verdict for name, _, _, verdict in (line.split(maxsplit=3) for line in lines)}


@pytest.mark.parametrize(
    ("preset", "allowed", "withheld"),
    [
        ("analyst", "search_orders", "update_customer"),
        ("catalog", "get_product", "get_order"),
        ("content", "list_stores", "search_customers"),
        ("support", "create_credit_memo", "delete_customer"),
        ("ops", "read_audit_log", "get_order"),
    ],
)
def test_a_preset_fits_its_job(storehand, preset, allowed, withheld):
    storehand.set(allow_writes=True)
    add_admin(storehand, "ada", preset)
    found = verdicts(storehand)
    assert found.keys() == {name for name, tool in app.catalogue().items() if not extension_of(tool)}
    assert found[allowed] == "allowed"
    assert found[withheld].startswith(f"withheld: the role {preset} ")


def test_a_role_is_made_changed_and_removed(storehand):
    storehand.set(allow_writes=True)
    storehand(
        "role",
        "add",
        "desk",
        "--like",
        "support",
        "--deny",
        "carts",
        "--withhold",
        "cancel_order",
        "--refund-limit",
        "250",
    )
    add_admin(storehand, "ada", "desk")
    assert storehand.row("role", "list", having="desk").split()[-3:] == ["yes", "250.00", "ada"]
    assert verdicts(storehand, "cancel_order", "get_cart", "hold_order") == {
        "cancel_order": "withheld: the role desk withholds it",
        "get_cart": "withheld: the role desk lacks Magento_Cart::cart",
        "hold_order": "allowed",
    }

    storehand(
        "role",
        "set",
        "desk",
        "--offer",
        "cancel_order",
        "--allow",
        "Magento_Cart::cart,get_stock",
        "--refund-limit",
        "none",
    )

    assert storehand.run("check", "cancel_order", "get_cart", "get_stock").status == 0
    assert "no limit" in storehand("role", "show", "desk")
    assert "Give another role to ada" in storehand.refusal("role", "remove", "desk")
    storehand("admin", "role", "ada", "owner")
    storehand("role", "remove", "desk")
    assert "no role 'desk'" in storehand.refusal("role", "show", "desk")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "support"], "already a role"),
        (["add", "Two Words"], "small letters"),
        (["add", "x", "--allow", "sale"], "sales"),
        (["add", "x", "--withhold", "hold_ordr"], "hold_order"),
        (["add", "x", "--refund-limit", "1,000"], "such as 500"),
        (["add", "x", "--like", "owner", "--deny", "sales"], "covers every right"),
        (["set", "support", "--deny", "Magento_Sales::creditmemos"], "Magento_Sales::creditmemo"),
        (["set", "owner", "--read-only"], "keeps every right"),
        (["remove", "owner"], "cannot be removed"),
    ],
)
def test_a_wrong_edit_is_refused_and_changes_nothing(storehand, arguments, cause):
    before = storehand("role", "list")
    assert cause in storehand.refusal("role", *arguments)
    assert storehand("role", "list") == before


def test_check_explains_a_real_connection(storehand):
    add_admin(storehand, "ada", "owner")
    storehand("token", "create")
    connection = storehand.row("token", "list", having="script").split()[0]

    assert "switched off" in verdicts(storehand, "hold_order", "--connection", connection)["hold_order"]
    storehand.set(allow_writes=True)
    assert "lacks the grant write:sales" in verdicts(storehand, "--connection", connection)["hold_order"]
    assert storehand.run("check", "hold_order", "--connection", connection).status == 1


def test_a_waiting_change_is_listed_shown_and_decided(storehand, store, demo):
    def call(tool, *arguments):
        return json.loads(storehand("call", tool, *arguments, "--scope", "all"))

    def ask(tool, *arguments):
        plan_id = call(tool, f"order={order['increment_id']}", *arguments)["plan_id"]
        return call("apply_change", f"plan_id={plan_id}")["change_id"]

    storehand.set(allow_writes=True, approval_rules='[{"areas": ["sales"]}]', **store.settings)
    add_admin(storehand, "ada", "owner")
    order = next(each for each in demo.shop.orders.values() if each["state"] == "new")
    hold, comment = ask("hold_order"), ask("add_order_comment", "comment=\x1b[2Jharmless\u202e")

    assert [line.split()[0] for line in storehand("approve").splitlines()[1:]] == [hold, comment]
    undecided = storehand.run("approve", hold)
    assert 'state: "new" -> "holded"' in undecided.out
    assert (undecided.status, order["state"]) == (1, "new")

    rejected = storehand("approve", comment, "--reject", "--note", "No.")
    assert "harmless" in rejected
    assert all(line.isprintable() for line in rejected.splitlines())
    assert call("get_change", f"change_id={comment}")["reason"] == "No."
    assert f"{hold} is now applied." in storehand("approve", hold, "--yes")
    assert order["state"] == "holded"
    assert "not awaiting approval" in storehand.refusal("approve", hold, "--yes")


def test_commands_find_a_demos_store_by_its_state_folder(beside_demo, demo_daemon):
    beside_demo.set(state_dir=re.search(r"STOREHAND_STATE_DIR=(\S+)", demo_daemon.log)[1])
    assert beside_demo("approve", "--admin", demo_daemon.admin) == "Nothing waits for you.\n"
    assert json.loads(beside_demo("call", "get_product", "sku=PK-100"))["sku"] == "PK-100"
