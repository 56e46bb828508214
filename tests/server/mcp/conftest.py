from dataclasses import asdict

import httpx2
import pytest

from server.demo import KEYS
from tests.server.mcp.client import Client
from tests.support.daemon import running_daemon
from tests.support.demo_store import running_demo_store
from tests.support.stores import Store
from tests.support.tokens import owner_token


@pytest.fixture(scope="session")
def mcp_daemon(postgres):
    """One real daemon for all the tests that change nothing. Its log must end up with no traceback."""
    settings = {"allow_writes": True, "rate_limit": 0, "mirror": True}
    settings |= {"allow_dynamic_registration": True, "allow_loopback_redirects": True}
    with (
        postgres.database() as database_url,
        running_demo_store(orders=30, companion=True, rma="MageOS_RMA") as demo,
        running_daemon(database_url, store := Store(demo.base_url, asdict(KEYS), demo), **settings) as daemon,
    ):
        daemon.store, daemon.database_url, daemon.token = store, database_url, owner_token(database_url)
        yield daemon


@pytest.fixture(scope="module")
def client(mcp_daemon):
    with httpx2.Client(timeout=60, trust_env=False, verify=False) as http:
        yield Client(http, mcp_daemon.mcp_url, mcp_daemon.token)
