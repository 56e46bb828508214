"""The units, the container's files and the wrapper, as far as they can be checked without running them."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from server.settings import CREDENTIALS_FILE, Settings, load_settings
from tests.support.daemon import ROOT

UNITS = ROOT / "systemd"
SERVICES = ("storehand.service", "storehand@acme.service")

needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")


@pytest.fixture
def units(tmp_path):
    for unit in UNITS.iterdir():
        text = unit.read_text().replace("/opt/storehand/bin/storehand", sys.executable)
        (tmp_path / unit.name).write_text(text.replace("/bin/kill", sys.executable))
    return tmp_path


def analyze(*arguments):
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True)


def directives(name):
    return {line for line in (UNITS / name).read_text().splitlines() if re.match(r"\w+=", line)}


@needs_systemd
def test_the_units_are_valid(units):
    result = analyze("verify", *(units / unit.name.replace("@", "@acme") for unit in UNITS.iterdir()))
    assert "storehand" not in result.stderr
    assert result.returncode == 0


@needs_systemd
@pytest.mark.parametrize("service", SERVICES)
def test_the_services_score_2_5_or_better(units, service):
    if "--offline" not in analyze("--help").stdout:
        pytest.skip("the offline review needs systemd 250")
    result = analyze("security", "--offline=true", units / service)
    [score] = re.findall(r"Overall exposure level for \S+ ([\d.]+)", result.stdout)
    assert float(score) <= 2.5


def test_the_template_differs_from_the_service_only_by_the_stores_name():
    unnamed = {re.sub("[-@]%i", "", line) for line in directives("storehand@.service")}
    assert {line.partition("=")[0] for line in unnamed ^ directives("storehand.service")} == {"Description"}
    shared = {line.partition("=")[0] for line in directives("storehand@.service") if "%i" not in line}
    assert shared.isdisjoint({"User", "Group", "StateDirectory", "Environment", "LoadCredential", "Sockets"})


def test_the_credential_that_the_unit_hands_over_is_the_one_that_is_read(tmp_path, monkeypatch):
    [name] = re.findall(r"^LoadCredential=(.+):", (UNITS / "storehand.service").read_text(), re.MULTILINE)
    (tmp_path / "handed").mkdir()
    (tmp_path / "handed" / name).write_text("store_access_token = 'handed over'")
    (tmp_path / CREDENTIALS_FILE).write_text("store_access_token = 'beside the settings'")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path / "handed"))
    assert load_settings().store_access_token.get_secret_value() == "handed over"


@pytest.mark.parametrize(
    ("options", "unit"), [([], "storehand.service"), (["--store", "%i"], "storehand@.service")]
)
def test_the_wrapper_runs_a_command_as_the_unit_would(tmp_path, options, unit):
    runuser = tmp_path / "runuser"
    runuser.write_text(
        '#!/bin/sh\necho "User=$2"; shift 3; echo "ExecStart=$*"; env | sed -n "s/^STOREHAND/Environment=&/p"'
    )
    runuser.chmod(0o755)
    command = [ROOT / "deploy/storehandctl", *options, "serve"]
    said = subprocess.check_output(command, env={"PATH": f"{tmp_path}:{os.defpath}"}, text=True)
    wanted = {line for line in directives(unit) if line.startswith(("User=", "ExecStart=", "Environment="))}
    assert set(said.splitlines()) == wanted


def test_the_containers_files_name_real_settings_and_all_that_the_package_is_built_from():
    text = "".join((ROOT / "deploy" / name).read_text() for name in ("Containerfile", "compose.yaml"))
    assert {name.lower() for name in re.findall(r"STOREHAND_(\w+)", text)} <= Settings.model_fields.keys()
    admitted = [
        ROOT / line[1:] for line in (ROOT / ".dockerignore").read_text().split("\n") if line[:1] == "!"
    ]
    assert all(path.exists() for path in admitted)
    for needed in ("workers", "oauth", "server", "server/companion/module", "pyproject.toml", "README.md"):
        assert (ROOT / needed).resolve() in [path.resolve() for path in admitted]
