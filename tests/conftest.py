import gc
from functools import cache
from unittest.mock import patch

import pytest
from hypothesis import settings

from server.abilities.search.vocabulary import vocabulary
from server.logs import configure_logs

pytest_plugins = [
    "tests.support.postgres",
    "tests.support.stores",
    "tests.support.server",
    "tests.support.shop",
    "tests.support.goods",
    "tests.support.merchandise",
    "tests.support.shelves",
    "tests.support.till",
    "tests.support.mirror",
    "tests.support.browser",
    "tests.support.figures",
]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _plain_logs():
    """structlog's default traceback prints every local variable, which takes seconds."""
    configure_logs()


@pytest.fixture(autouse=True, scope="session")
def _remembered_terms():
    """Each test's server indexes the same texts anew."""
    with patch.object(vocabulary(), "terms_of", cache(vocabulary().terms_of)):
        yield


def pytest_collection_finish():
    """What is imported lives for the whole run, so the collector need not walk it again and again."""
    gc.freeze()
    gc.set_threshold(20_000)
