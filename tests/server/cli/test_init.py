import json
import stat
import tomllib
from dataclasses import asdict
from pathlib import Path

import pytest

from server.demo import KEYS, Fault, proxy_page
from tests.support.daemon import Installation
from tests.support.terminal import terminal

SETTINGS, CREDENTIALS = Path("storehand.toml"), Path("storehand.credentials.toml")
PASSWORD = "a long enough password"


@pytest.fixture
def demo_options():
    return {"orders": 1}


@pytest.fixture
def storehand(storehand):
    storehand.set(secret_key=None)
    return storehand


def answers(url, keys, *more):
    return "\n".join([url, *keys.values(), *more, ""])


def saved(path):
    return tomllib.loads(path.read_text())


@pytest.mark.live
def test_it_writes_all_that_the_other_commands_need(storehand, store):
    said = storehand(
        "init", stdin=answers(store.url, store.keys, "https://mcp.example.com/", "ada", PASSWORD)
    )
    assert "The store accepted the keys. Store views: default" in said
    assert "https://mcp.example.com/mcp" in said
    assert "Claude Code needs loopback redirects: set allow_loopback_redirects = true" in said
    assert saved(SETTINGS) == {"store_url": store.url, "public_url": "https://mcp.example.com"}
    assert stat.S_IMODE(CREDENTIALS.stat().st_mode) == 0o600
    assert not [secret for secret in (*saved(CREDENTIALS).values(), PASSWORD) if secret in said]

    storehand.set(database_url=None)
    assert "owner" in storehand.row("admin", "list", having="ada")
    assert json.loads(storehand("call", "search_orders", "page_size=1"))["items"]


def test_variables_and_flags_leave_nothing_to_ask(storehand, store, tmp_path):
    storehand.set(**store.settings, state_dir="state")
    config = tmp_path / "etc/shop.toml"
    said = storehand("--config", config, "init", "--admin", "ada", "--password-stdin", stdin=PASSWORD)
    assert f"--config {config} serve" in said
    assert saved(config) == {"store_url": store.url, "state_dir": str(tmp_path / "state")}
    assert saved(config.parent / CREDENTIALS)["store_access_token"] == KEYS.access_token
    assert "ada" in storehand("admin", "list")


def test_a_bearer_token_alone_is_enough(storehand, store, demo):
    storehand("init", stdin=f"{store.url}\n\n\n{demo.bearer_token}\n")
    assert [name for name in saved(CREDENTIALS) if name.startswith("store_")] == ["store_access_token"]


@pytest.mark.parametrize("shows_schema", [True, False])
def test_it_names_the_permissions_that_the_integration_lacks(storehand, store, demo, shows_schema):
    if not shows_schema:
        demo.inject(Fault(answer=proxy_page(403)), lambda request: "/schema" in request.path, times=None)
    keys = demo.add_integration(["Magento_Backend::admin", "Magento_Sales::actions_view"])
    said = storehand("init", stdin=answers(store.url, asdict(keys)))
    assert "_customer" in next(line for line in said.splitlines() if "Magento_Customer::customer " in line)
    assert "Magento_Sales::actions_view" not in said
    assert ("only the permissions to read were checked" in said) != shows_schema


def test_nothing_is_written_until_the_store_and_the_database_work(storehand, store, demo, tmp_path):
    def refusal(url=store.url, **keys):
        line = storehand.refusal("init", stdin=answers(url, store.keys | keys))
        assert not list(tmp_path.glob("*.toml"))
        return line

    assert "URL is needed" in refusal("")
    assert "https://" in refusal("shop.example.com")
    assert "rejected our signature" in refusal(consumer_secret="wrong")
    assert "STOREHAND_STORE_CONSUMER_KEY" in refusal(consumer_key="")
    storehand.set(database_url=f"postgresql:///absent?host={tmp_path}")
    assert "Cannot reach the database" in refusal()
    demo.maintenance = True
    assert "maintenance" in refusal()


def test_saved_settings_are_replaced_only_on_request_and_the_rest_is_kept(storehand, store, demo):
    SETTINGS.write_text("# Ours.\nrate_limit = 7\n")
    storehand("init", stdin=answers(store.url, store.keys))
    before = saved(CREDENTIALS)
    assert "unchanged" in storehand("init", stdin=f"{store.url}/\n")

    other = answers("", asdict(keys := demo.add_integration(["Magento_Backend::all"])))
    line = storehand.refusal("init", stdin=other)
    assert "store_access_token" in line
    assert "--overwrite" in line
    assert saved(CREDENTIALS) == before

    storehand.set(secret_key="another key, which is long enough too")
    storehand("init", "--overwrite", stdin=other)
    assert saved(CREDENTIALS) == before | {f"store_{name}": key for name, key in asdict(keys).items()}
    assert SETTINGS.read_text().startswith("# Ours.\nrate_limit = 7\n")


def test_the_key_that_is_already_in_use_is_the_one_saved(storehand, store, tmp_path):
    storehand("migrate")
    storehand("init", stdin=answers(store.url, store.keys))
    assert saved(CREDENTIALS)["secret_key"] == (tmp_path / "storehand/secret.key").read_text().strip()


def test_at_a_terminal_it_hides_secrets_and_lets_a_mistake_be_put_right(tmp_path, store, database_url):
    with terminal(Installation(tmp_path, database_url=database_url), "init") as screen:
        screen.answer("URL: ", f"{store.url}\n")
        for key in (store.keys | {"consumer_secret": "mistyped"}).values():
            screen.answer(": ", f"{key}\n")
        screen.answer("yet: ", "\n")
        screen.answer("Try again? [Y/n]: ", "\n")
        screen.answer(f"[{store.url}]: ", "\n")
        for key in ("", KEYS.consumer_secret, "", ""):
            screen.answer("[unchanged]: ", f"{key}\n")
        screen.answer("yet: ", "\n")
        screen.answer("(Enter to skip): ", "ada\n")
        screen.answer("Password: ", f"{PASSWORD}\n")
        screen.answer("Once more: ", "something else\n")
        screen.expect("differ")
        screen.interrupt("Try again? [Y/n]: ")
        assert screen.status() == 130
    assert not [secret for secret in (*store.keys.values(), PASSWORD) if secret in screen.screen]
    assert saved(tmp_path / CREDENTIALS)["store_consumer_secret"] == KEYS.consumer_secret
