import asyncio

import pytest

from server.db.cluster import private_cluster
from server.db.connection import OUTAGES, Database, DatabaseUnavailable, connect, connected
from server.db.migrate import migrate, migrations


@pytest.mark.parametrize("folder", ["state", "a long, odd name " * 6])
async def test_the_last_user_stops_the_private_cluster_and_its_data_stays(tmp_path, folder):
    state = tmp_path / folder
    with private_cluster(state) as url:
        with private_cluster(state) as same:
            async with connected(same) as db:
                await db.execute("CREATE TABLE kept AS SELECT 'Käse' AS word")
        async with connected(url) as db:
            assert await db.fetchval("SHOW listen_addresses") == ""
    assert not (state / "postgres/data/postmaster.pid").exists()
    with private_cluster(state) as url:
        async with connected(url) as db:
            assert await db.fetchval("SELECT word FROM kept") == "Käse"


async def test_no_query_is_compiled(db):
    plan = await db.fetch(
        "EXPLAIN SELECT sum(a * b) FROM generate_series(1, 9999) a, generate_series(1, 9999) b"
    )
    assert not any("JIT" in line for (line,) in plan)


async def test_machines_that_migrate_at_once_apply_each_step_once(postgres):
    async def migrate_alone(url):
        async with connected(url) as db:
            return await migrate(db)

    with postgres.database(template="template0") as url:
        applied = await asyncio.gather(*(migrate_alone(url) for _ in range(3)))
    assert sorted(applied) == [[], [], [migration.name for migration in migrations()]]


def test_migrations_of_a_series_share_no_number():
    for series in {migration.series for migration in migrations()}:
        numbers = [migration.number for migration in migrations() if migration.series == series]
        assert numbers == sorted(set(numbers))


async def test_a_lost_connection_is_opened_again(database_url, db):
    database = Database(database_url)
    first = await database.connection()
    lost = asyncio.Event()
    first.add_termination_listener(lambda _: lost.set())
    await db.execute("SELECT pg_terminate_backend($1)", first.get_server_pid())
    await lost.wait()
    assert await (await database.connection()).fetchval("SELECT $1::jsonb", {"a": [1]}) == {"a": [1]}
    database.close()


async def test_an_unreachable_database_is_one_line_without_the_password(tmp_path):
    with pytest.raises(DatabaseUnavailable, match=r"^Cannot reach the database: [^\n]+$") as caught:
        await connect(f"postgresql://someone:hunter2@/none?host={tmp_path}")
    assert "hunter2" not in str(caught.value)


async def test_a_server_that_has_said_goodbye_but_not_yet_closed_is_an_outage(database_url):
    db = await connect(database_url)
    fields = b"SFATAL\0C57P01\0Mterminating connection due to administrator command\0\0"
    db._protocol.data_received(b"E" + (len(fields) + 4).to_bytes(4) + fields)
    with pytest.raises(OUTAGES, match="cannot switch"):
        await db.execute("SELECT 1")
    db.terminate()
