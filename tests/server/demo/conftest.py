import pytest

from tests.server.demo.calling import calling


@pytest.fixture
def api():
    """A store of the test's own, with no orders."""
    with calling(orders=0) as caller:
        yield caller


@pytest.fixture(scope="module")
def year():
    """The whole shop, shared, for tests that only read."""
    with calling() as caller:
        yield caller
