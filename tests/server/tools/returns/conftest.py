import pytest

from tests.support.returns import Desk


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def desk(shop):
    return Desk(shop)
