"""The manual's dump and restore."""

import subprocess
from pathlib import Path

import pytest

from server.db.connection import connected
from server.startup import make_ready
from tests.support.daemon import ROOT

DUMP = "pg_dump --format=custom"
RESTORE = "pg_restore --no-owner --no-acl --single-transaction"


@pytest.fixture
def demo_options():
    return {"orders": 2}


async def contents(db):
    tables = await db.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
    rows = {
        name: sorted(await db.fetchval(f"SELECT array(SELECT t::text FROM {name} t)")) for (name,) in tables
    }
    return rows, sorted(map(tuple, await db.fetch("SELECT sequencename, last_value FROM pg_sequences")))


async def run(db, command, url, **options):
    """With the server's own programs: an older pg_dump would refuse."""
    program, *arguments = command.split()
    folder = Path(await db.fetchval("SELECT setting FROM pg_config WHERE name = 'BINDIR'"))
    return subprocess.check_output([folder / program, *arguments, "--dbname", url], **options)


async def test_a_dump_is_restored_whole_and_its_tokens_previews_and_undos_work(
    server, assistant, shop, db, database_url, postgres
):
    first, second = [(await shop.order())["increment_id"] for _ in range(2)]
    held = await assistant.apply("hold_order", order=first)
    previewed = await assistant.preview("hold_order", order=second)
    dump = await run(db, DUMP, database_url)
    with postgres.database(template="template0") as url:
        await run(db, RESTORE, url, input=dump)
        async with connected(url) as restored:
            rows, sequences = await contents(restored)
            assert (rows, sequences) == await contents(db)
            assert all(rows[table] for table in ("admins", "changes", "audit_log", "oauth_connections"))
            assert await make_ready(restored) == []
        await db.execute("DELETE FROM oauth_connections")  # so that only the copy can answer
        server.database_url = url
        server.configure()
        await assistant.undo(held)
        assert (await assistant.confirm(previewed))["status"] == "applied"


def test_these_are_the_manuals_commands():
    manual = (ROOT / "docs/backup-and-upgrade.md").read_text()
    assert DUMP in manual
    assert RESTORE in manual
