from datetime import timedelta

import pytest

from server.changes import jobs
from server.changes.batches import applying, running
from server.changes.schedules import run_due
from server.changes.settling import settle_due
from server.keeper import changes
from server.runtime import open_links
from tests.server.tools.bulk.scene import TOOL, many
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


@pytest.fixture
def skus(demo):
    return many(demo, 6)


@pytest.fixture
def by_hand(server, assistant, db, monkeypatch):
    """With no keeper, and two rows to a batch. `queue` confirms a change, and `turn` works on it."""
    monkeypatch.setattr(applying, "_MOST_ROWS", 2)
    monkeypatch.setattr(running, "_PICK_UP_SECONDS", 0)

    class ByHand:
        async def queue(self, tool=TOOL, /, **arguments):
            return (await assistant.confirm(await assistant.preview(tool, **arguments)))["change_id"]

        async def turn(self, times=1):
            async with open_links(server.runtime) as links:
                for _ in range(times):
                    await db.execute("UPDATE changes SET resume_at = NULL")
                    await settle_due(links)
                    await run_due(links)
                    await jobs.run_jobs(links)

        async def ended(self, change_id):
            await self.turn(8)
            return await assistant.call("get_change", change_id=change_id)

        async def let_pass(self, hours):
            times = ("apply_at", "revert_at", "due_at", "settle_at")
            shifted = ", ".join(f"{name} = {name} - $1::interval" for name in times)
            await db.execute(f"UPDATE changes SET {shifted}", timedelta(hours=hours))

    return ByHand()
