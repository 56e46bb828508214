import json
import logging
import os
import stat

import pytest
import structlog

from scripts.generate_docs import pages
from server.errors import OperatorError
from server.keyring import Keyring
from server.logs import configure_logs
from server.magento.signing import BearerToken
from server.settings import Settings, load_settings, parse_settings, unknown_variables

STORE = {"store_url": "https://shop.example.com"}


@pytest.fixture(autouse=True)
def _clean_slate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("STOREHAND_")]:
        monkeypatch.delenv(name)


def refusal(action, *arguments):
    with pytest.raises(OperatorError) as error:
        action(*arguments)
    return str(error.value)


def test_flags_beat_variables_which_beat_credentials_which_beat_the_file(tmp_path, monkeypatch):
    (tmp_path / "storehand.toml").write_text("port = 1\nconsole_port = 1\nrate_limit = 1\ntimeout = 1")
    (tmp_path / "storehand.credentials.toml").write_text("port = 2\nconsole_port = 2\nrate_limit = 2")
    monkeypatch.setenv("STOREHAND_PORT", "3")
    monkeypatch.setenv("STOREHAND_CONSOLE_PORT", "3")
    monkeypatch.setenv("STOREHAND_TIMEOUT", "")
    settings = load_settings(port=4, console_port=None)
    assert (settings.port, settings.console_port, settings.rate_limit, settings.timeout) == (4, 3, 2, 1)


def test_values_are_tidied(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("STOREHAND_STATE_DIR", "~/state")
    monkeypatch.setenv("STOREHAND_TRUSTED_PROXIES", "127.0.0.1, 10.0.0.0/8")
    monkeypatch.setenv("STOREHAND_PUBLIC_URL", "https://MCP.example.com:443/mcp/")
    monkeypatch.setenv("STOREHAND_LOG_LEVEL", "DEBUG")
    settings = load_settings()
    assert settings.state_dir == tmp_path / "state"
    assert list(map(str, settings.trusted_proxies)) == ["127.0.0.1/32", "10.0.0.0/8"]
    assert (settings.public_url, settings.log_level) == ("https://mcp.example.com", "debug")


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("port", "http", "STOREHAND_PORT"),
        ("port", 70_000, "65535"),
        ("host", "no such host", "STOREHAND_HOST"),
        ("timeout", "inf", "STOREHAND_TIMEOUT"),
        ("timeout", "nan", "STOREHAND_TIMEOUT"),
        ("max_workers", 5000, "1024"),
        ("spare_workers", 40, "more than max_workers"),
        ("log_level", 3, "'debug'"),
        ("public_url", "http://mcp.example.com", "must be https"),
        ("public_url", "https://example.com/storehand", "just the scheme and host"),
        ("store_url", "shop.example.com", "https://"),
        ("store_url", "https://me:hunter2@shop.example.com", "no user name"),
        ("store_ca_file", "absent.pem", "STOREHAND_STORE_CA_FILE"),
        ("database_url", "mysql://me:hunter2@db", "postgresql://"),
        ("database_url", "postgresql://me:[hunter2]@db", "percent-encode"),
        ("secret_key", "hunter2", "32 characters"),
        ("prot", 1, "Did you mean 'port'"),
        ("_env_file", ".env", "no setting"),
    ],
)
def test_a_wrong_setting_is_one_line_that_quotes_no_secret(name, value, said):
    line = refusal(parse_settings, {name: value})
    assert said in line
    assert "\n" not in line
    assert "hunter2" not in line


def test_a_file_that_cannot_be_read_is_named(tmp_path, monkeypatch):
    (tmp_path / "storehand.toml").write_text("port = ")
    assert "Cannot read storehand.toml" in refusal(load_settings)
    monkeypatch.setenv("STOREHAND_CONFIG", "absent.toml")
    assert refusal(load_settings) == "Cannot read absent.toml: No such file or directory."


def test_a_misspelt_variable_is_noticed(monkeypatch):
    for name in ("ALLOW_WRITE", "ALLOW_WRITES", "TOKEN"):
        monkeypatch.setenv(f"STOREHAND_{name}", "1")
    assert unknown_variables() == ["STOREHAND_ALLOW_WRITE"]


def test_the_store_needs_four_keys_or_a_bearer_token():
    assert "storehand init" in refusal(parse_settings({}).store)
    assert parse_settings(STORE | {"store_access_token": "t"}).store()[1] == BearerToken("t")
    partly = parse_settings(STORE | {"store_access_token": "t", "store_consumer_key": "k"})
    assert "STOREHAND_STORE_CONSUMER_SECRET, STOREHAND_STORE_ACCESS_TOKEN_SECRET" in refusal(partly.store)


def test_a_key_kept_in_the_state_folder_is_private_and_lasts(tmp_path):
    settings = parse_settings({"state_dir": tmp_path / "state"})
    assert Keyring.of(settings).unseal(Keyring.of(settings).seal("seed")) == "seed"
    kept = settings.state_dir / "secret.key"
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600
    kept.write_text("")
    assert "too short" in refusal(Keyring.of, settings)


def test_an_earlier_key_still_unseals():
    sealed = Keyring("old").seal("seed")
    assert Keyring("new", ["old"]).unseal(sealed) == "seed"
    assert "STOREHAND_PREVIOUS_SECRET_KEYS" in refusal(Keyring("new").unseal, sealed)


def test_the_log_strikes_out_secrets_whoever_writes_them(capsys, monkeypatch):
    monkeypatch.setattr(logging, "lastResort", logging.lastResort)
    monkeypatch.setattr(logging.root, "handlers", [])
    key = 'a "quoted" kéy'
    settings = parse_settings({"store_access_token": key, "database_url": "postgres://me:long%40password@db"})
    before = structlog.get_config()
    try:
        configure_logs("info", settings.secrets())
        structlog.get_logger().info("ours", key=key, password="long@password")
        logging.getLogger("asyncio").error("theirs %s", key, exc_info=ValueError(key))
    finally:
        structlog.configure(**before)
    ours, theirs = map(json.loads, capsys.readouterr().err.splitlines())
    assert (ours["key"], ours["password"]) == ("[secret]", "[secret]")
    assert (theirs["event"], theirs["exception"]) == ("theirs [secret]", "ValueError: [secret]")


def test_the_generated_pages_are_up_to_date():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert not stale, "run `make docs`"


def test_every_setting_is_described():
    page = next(text for path, text in pages().items() if path.name == "settings.md")
    for name, field in Settings.model_fields.items():
        assert field.description, f"{name} needs a docstring"
        assert f"| `{name}` |" in page
