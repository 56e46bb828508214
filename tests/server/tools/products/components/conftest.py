import pytest

from tests.support.components import Workshop


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
async def workshop(shop):
    workshop = Workshop(shop)
    yield workshop
    await workshop.clear()


@pytest.fixture
async def without_prices(server):
    return await server.assistant(grants=set(server.runtime.oauth.scopes) - {"write:prices"})
