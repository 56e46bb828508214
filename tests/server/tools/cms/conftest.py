import pytest


@pytest.fixture
def demo_options():
    return {"orders": 0}
