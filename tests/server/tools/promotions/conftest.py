import pytest

from tests.support.offers import Offers


@pytest.fixture
def demo_options():
    return {"orders": 3}


@pytest.fixture
async def offers(shop, assistant):
    offers = Offers(shop, assistant)
    yield offers
    await offers.clear_up()
