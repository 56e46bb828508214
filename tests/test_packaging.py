"""What is installed is whole: it runs with no checkout in sight, and declares all that it imports."""

import ast
import os
import re
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from tests.support.daemon import ROOT, Installation, running_demo

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PACKAGES = ("workers", "oauth", "server")
OFFLINE = ("--quiet", "--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check")


def pip(python, *arguments, cwd):
    subprocess.run([python, "-m", "pip", *arguments, *OFFLINE], cwd=cwd, check=True)


def wheel(folder):
    pip(sys.executable, "wheel", ROOT, cwd=folder)
    return next(folder.glob("storehand-*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_runs_the_demo_outside_the_checkout(source, tmp_path, database_url):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    # Borrows our dependencies. The .pth files among them are not read, so the checkout stays out of reach.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    pip(home / "bin/python", "install", "--ignore-installed", source(tmp_path), cwd=tmp_path)

    installed = Installation(tmp_path, program=[home / "bin/storehand"], database_url=database_url)
    with running_demo(installed) as demo:
        assert (
            '"default"'
            in demo.cli("call", "list_stores", "--url", demo.mcp_url, "--token", demo.token).stdout
        )
        assert f"{home}/bin/storehand call " in demo.log
    installed.cli("companion", "export", "module")
    assert (tmp_path / "module/etc/webapi.xml").is_file()
    if source is wheel:
        assert files_in(packages) == files_in(ROOT)


def files_in(folder):
    walked = (each for package in PACKAGES for each in os.walk(folder / package, followlinks=True))
    found = (Path(parent, name) for parent, _, names in walked for name in names)
    return {path.relative_to(folder) for path in found if path.suffix != ".pyc"}


def project_name(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def test_all_that_the_source_imports_is_a_declared_dependency():
    come_with_one = {"pydantic-core", "markupsafe"}
    declared = set(map(project_name, PROJECT["dependencies"])) | come_with_one
    providers = packages_distributions()
    imported = {name for path in files_in(ROOT) if path.suffix == ".py" for name in imports_of(ROOT / path)}
    foreign = imported - sys.stdlib_module_names - set(PACKAGES)
    assert not [name for name in foreign if declared.isdisjoint(map(project_name, providers[name]))]


def test_the_lock_pins_every_dependency_and_holds_no_address():
    lock = (ROOT / "requirements.lock").read_text().splitlines()
    assert not [line for line in lock if not re.fullmatch(r"[\w.-]+==[\w.]+( ; .*)?", line)]
    wanted = [*PROJECT["dependencies"], *PROJECT["optional-dependencies"]["dev"]]
    assert set(map(project_name, wanted)) <= set(map(project_name, lock))
