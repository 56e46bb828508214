"""The store under test: the demo store, or with `--live` a real one that has been declared disposable."""

import os
import subprocess
from dataclasses import asdict, dataclass
from functools import cache

import pytest

from server import app
from server.demo import KEYS, DemoStore
from server.magento.client import StoreClient
from server.magento.facts import fetch_model
from server.magento.model import StoreModel
from server.settings import parse_settings
from server.tools import returns
from tests.support.demo_store import running_demo_store
from tests.support.postgres import run

KEY_NAMES = ("consumer_key", "consumer_secret", "access_token", "access_token_secret")
_ANY_URL = "http://store.invalid"
_first_models = {}


def pytest_addoption(parser):
    parser.addoption("--live", action="store_true", help="run the tests marked `live` on a real store")


def pytest_configure(config):
    if config.getoption("live") and os.environ.get("STOREHAND_LIVE_DISPOSABLE") != "yes":
        raise pytest.UsageError(
            "These tests change the store. Set STOREHAND_LIVE_DISPOSABLE=yes if it can be thrown away."
        )


def pytest_collection_modifyitems(config, items):
    if config.getoption("live"):
        items[:] = [item for item in items if item.get_closest_marker("live")]


@cache
def _address(**settings):
    return app.store_address(parse_settings(settings))


@dataclass
class Store:
    url: str
    keys: dict
    demo: DemoStore | None = None

    @property
    def settings(self):
        return {"store_url": self.url, **{f"store_{name}": key for name, key in self.keys.items()}}

    def client(self):
        return StoreClient(_address(**self.settings))

    async def send(self, request):
        """Straight to the store, past Storehand: for set-up, and to see what really happened."""
        async with self.client() as client:
            return await client.send(request)

    async def model(self):
        async with self.client() as client:
            return await fetch_model(client)

    async def first_model(self):
        """The same, but fetched only once for all the demo stores that hold the same data."""
        if self.demo is None or self.demo.requests:
            return await self.model()
        key = (self.demo.dialect, repr(self.demo.input_limits), hash(self.demo.fingerprint()))
        if key not in _first_models:
            _first_models[key] = (await self.model()).model_dump_json().replace(self.url, _ANY_URL)
        return StoreModel.model_validate_json(_first_models[key].replace(_ANY_URL, self.url))


@cache
def _live_model():
    return run(_live_store().model())


def _live_store():
    keys = {name: os.environ[f"STOREHAND_LIVE_{name.upper()}"] for name in KEY_NAMES}
    return Store(os.environ["STOREHAND_LIVE_STORE_URL"], keys)


@cache
def live_store(companion=False):
    """Without `companion`, Storehand is not told of the module, and so keeps to stock REST."""
    store, model = _live_store(), _live_model()
    if not companion:
        model = StoreModel.model_validate(model.model_dump() | {"companion": None, "services": {}})
    elif model.why_no_companion:
        pytest.skip(model.why_no_companion)

    async def known_model():
        return model

    store.model = known_model
    return store


def sql(text):
    """Rows from the real store's database."""
    if "STOREHAND_LIVE_SQL" not in os.environ:
        pytest.skip("STOREHAND_LIVE_SQL does not reach the store's database")
    command, text = os.environ["STOREHAND_LIVE_SQL"], f"SET time_zone = '+00:00'; {text}"
    done = subprocess.run(command, shell=True, input=text, text=True, capture_output=True, check=True)
    return [line.split("\t") for line in done.stdout.splitlines()]


@pytest.fixture
def demo_options():
    """Override this in a module for another demo store."""
    return {"orders": 30}


@pytest.fixture
def store(request, demo_options):
    companion = bool(request.node.get_closest_marker("companion"))
    rma = request.node.get_closest_marker("rma")
    if request.config.getoption("live"):
        if rma and not returns.EXTENSION.module_in(_live_model()):
            pytest.skip("the store lacks the RMA extension")
        yield live_store(companion)
    else:
        options = {"companion": companion, "rma": "MageOS_RMA" if rma or companion else None} | demo_options
        with running_demo_store(**options) as demo:
            yield Store(demo.base_url, asdict(KEYS), demo)


@pytest.fixture(params=["stock", pytest.param("companion", marks=pytest.mark.companion)])
def has_companion(request):
    """Runs the test twice: without the module and with it."""
    return request.param == "companion"


@pytest.fixture
def products_only(store):
    """The same store, with the keys of an integration that holds only Catalog > Inventory > Products."""
    if store.demo:
        parents = ["Magento_Catalog::catalog", "Magento_Catalog::catalog_inventory"]
        keys = store.demo.add_integration([*parents, "Magento_Catalog::products"])
        return Store(store.url, asdict(keys), store.demo)
    keys = {name: os.environ.get(f"STOREHAND_LIVE_LIMITED_{name.upper()}") for name in KEY_NAMES}
    if not all(keys.values()):
        pytest.skip("STOREHAND_LIVE_LIMITED_* do not give the keys of a products-only integration")
    return Store(store.url, keys)


@pytest.fixture
def demo(store):
    """The demo store itself, for its faults and its log of requests."""
    return store.demo
