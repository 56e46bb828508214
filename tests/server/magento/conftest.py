import pytest

from server.magento import client as client_module


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(client_module, "_RETRY_PAUSES", (0, 0))


@pytest.fixture
async def client(store):
    async with store.client() as client:
        yield client
