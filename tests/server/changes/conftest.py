import pytest


@pytest.fixture
def demo_options():
    return {"orders": 3}


@pytest.fixture
async def order(shop):
    return await shop.order()


@pytest.fixture
async def paid_order(shop):
    return await shop.order(invoiced=True)


@pytest.fixture
def number(order):
    return order["increment_id"]
