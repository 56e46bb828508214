import pytest

from server.keeper import changes
from tests.support.merchandise import merchandise  # noqa: F401


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
async def keeper(server, monkeypatch):
    monkeypatch.setattr(changes, "_JOB_POLL_SECONDS", 0.03)
    server.configure(settle_seconds=0.05)
    async with server.keeping():
        yield
