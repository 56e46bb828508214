import itertools
import sys
from types import SimpleNamespace

import pytest

from server import api
from server.plugins import loading
from tests.server.cli.conftest import shell, storehand  # noqa: F401

_numbers = itertools.count()


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Gives this process an entry point: for a `Plugin`, or for the `plugin` of a module with that text."""
    monkeypatch.syspath_prepend(tmp_path)

    def install(plugin, name="acme"):
        module = f"made_up_{next(_numbers)}"
        if isinstance(plugin, str):
            (tmp_path / f"{module}.py").write_text(plugin)
        else:
            monkeypatch.setitem(sys.modules, module, SimpleNamespace(plugin=plugin))
        (folder := tmp_path / f"{module}-1.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Name: {module}\nVersion: 1\n")
        (folder / "entry_points.txt").write_text(f"[{loading.GROUP}]\n{name} = {module}:plugin\n")
        loading.look_again()

    yield install
    loading.look_again()


@pytest.fixture
def plugin(install):
    """Installed, and empty. What a test adds to it is served after `server.configure()`."""
    install(plugin := api.Plugin())
    return plugin
