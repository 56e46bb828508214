from server.db.connection import connected
from server.db.presence import keeper_is_present
from tests.server.changes.scene import until


async def test_a_real_daemon_shows_its_keeper_on_its_own_database_only(mcp_daemon, db):
    async with connected(mcp_daemon.database_url) as its_own:
        await until(lambda: keeper_is_present(its_own))
    assert not await keeper_is_present(db)
