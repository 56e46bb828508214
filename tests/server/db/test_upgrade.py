"""During an upgrade, the workers of the release before go on working on the new schema."""

import asyncio
from uuid import UUID

import httpx2
import pytest

import oauth
from server.db import migrate as runner
from server.db.connection import connected
from server.db.migrate import Migration, migrate, migrations
from server.demo import Fault
from server.errors import OperatorError
from server.startup import make_ready
from tests.server.changes.scene import is_write, until
from tests.server.console.harness import CLAUDE, Applicant

# What was there before the rule began.
FIRST_RELEASE = {"oauth": 1, "server": 8}

# Each row is a table, a kind of thing, the column that it bears on, and its definition.
SCHEMA = """
    WITH t AS (SELECT oid, relname::text FROM pg_class
               WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'v')),
    c AS (SELECT t.oid, relname, attnum, attname::text, format_type(atttypid, atttypmod) AS type, attnotnull,
                 atthasdef OR attidentity <> '' AS has_default
          FROM t JOIN pg_attribute ON attrelid = t.oid WHERE attnum > 0 AND NOT attisdropped)
    SELECT relname, 'column', attname, type FROM c
    UNION SELECT relname, 'default', attname, '' FROM c WHERE has_default
    UNION SELECT relname, 'required', attname, '' FROM c WHERE attnotnull AND NOT has_default
    UNION SELECT relname, 'not null', attname, '' FROM c WHERE attnotnull
    UNION SELECT relname, 'constraint', attname, pg_get_constraintdef(k.oid)
          FROM c JOIN pg_constraint k ON conrelid = c.oid AND attnum = ANY(conkey) WHERE contype <> 'n'
    UNION SELECT relname, 'constraint', attname, pg_get_indexdef(indexrelid)
          FROM c JOIN pg_index ON indrelid = c.oid AND attnum = ANY(indkey) WHERE indisunique
    UNION SELECT r.relname, 'blocks deletes', '', pg_get_constraintdef(k.oid)
          FROM t r JOIN pg_constraint k ON confrelid = r.oid WHERE confdeltype IN ('a', 'r')
    UNION SELECT relname, 'trigger', '', tgname FROM t JOIN pg_trigger ON tgrelid = t.oid
          WHERE NOT tgisinternal"""


@pytest.fixture
def demo_options():
    return {"orders": 1}


async def harm_of(db, sql):
    """Runs a migration, and returns whatever in it could break a statement of the release before."""
    before = set(map(tuple, await db.fetch(SCHEMA)))
    await db.execute(sql)
    after = set(map(tuple, await db.fetch(SCHEMA)))
    old = {(table, column) for table, kind, column, _ in before if kind == "column"}
    old |= {(table, "") for table, _ in old}
    narrowed = {
        (table, kind, column, definition)
        for table, kind, column, definition in after - before
        if ((table, column) in old and kind != "default") or ((table, "") in old and kind == "required")
    }
    return (before - after) | narrowed


async def test_every_later_migration_only_adds(postgres):
    with postgres.database(template="template0") as url:
        async with connected(url) as db:
            later = [each for each in migrations() if each.number > FIRST_RELEASE[each.series]]
            await db.execute(";".join(each.sql for each in migrations() if each not in later))
            assert {each.name: harm for each in later if (harm := await harm_of(db, each.sql))} == {}


@pytest.mark.parametrize(
    ("sql", "is_harmful"),
    [
        ("CREATE TABLE later (admin text NOT NULL REFERENCES admins ON DELETE CASCADE)", False),
        ("ALTER TABLE admins ADD later int NOT NULL DEFAULT 0 CHECK (later >= 0)", False),
        ("CREATE INDEX ON admins (role)", False),
        ("CREATE TABLE later (admin text REFERENCES admins)", True),
        ("ALTER TABLE admins ADD later int NOT NULL", True),
        ("ALTER TABLE admins RENAME name TO later", True),
        ("ALTER TABLE admins ALTER totp_seed SET NOT NULL", True),
        ("ALTER TABLE admins ALTER active DROP DEFAULT", True),
        ("ALTER TABLE changes ALTER attempts TYPE bigint", True),
        ("ALTER TABLE changes ADD CHECK (status <> '')", True),
        ("CREATE UNIQUE INDEX ON admins (role)", True),
        ("DROP TABLE entity_locks", True),
    ],
)
async def test_the_rule_tells_what_adds_from_what_harms(db, sql, is_harmful):
    await db.execute("BEGIN")
    assert bool(await harm_of(db, sql)) == is_harmful
    await db.execute("ROLLBACK")


async def pair_and_refresh(server, db, admin_id):
    async with httpx2.AsyncClient(base_url=server.url, timeout=90, trust_env=False, verify=False) as http:
        applicant = await Applicant(http).begin()
        choices = {"scopes": ["read"], "profile": None, "for_scripts": False, "address": None}
        await oauth.approve(db, server.runtime.oauth, UUID(applicant.request_id), subject=admin_id, **choices)
        form = {"grant_type": "refresh_token", "refresh_token": (await applicant.tokens())["refresh_token"]}
        (await http.post("/token", data=form | {"client_id": CLAUDE})).raise_for_status()


async def test_a_write_in_flight_and_warm_workers_go_on_when_a_newer_release_widens_every_table(
    server, assistant, shop, demo, db
):
    order = (await shop.order())["increment_id"]
    await assistant.undo(await assistant.apply("hold_order", order=order))
    await pair_and_refresh(server, db, assistant.admin_id)
    demo.requests.clear()
    demo.inject(Fault(hang=True), is_write)
    in_flight = asyncio.create_task(assistant.apply("hold_order", order=order))
    await until(lambda: any(map(is_write, list(demo.requests))))

    for (table,) in await db.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
        await db.execute(f"ALTER TABLE {table} ADD from_a_later_release int NOT NULL DEFAULT 0")
    await db.execute("INSERT INTO migrations VALUES ('server', 9999), ('another series', 1)")

    demo.clear_faults()
    held = await in_flight
    await pair_and_refresh(server, db, assistant.admin_id)
    await assistant.undo(held)
    assert (await server.http.get(f"{server.console_url}/readyz")).status_code == 200
    assert await make_ready(db) == []  # and this release still starts


@pytest.mark.parametrize("method", ["fetch", "fetchrow"])
@pytest.mark.parametrize(
    "query", ["SELECT * FROM roles", "SELECT 1, r.* FROM roles r", "UPDATE roles SET name = name RETURNING *"]
)
async def test_a_statement_that_returns_every_column_survives_a_new_one_in_a_transaction(db, method, query):
    await db.execute("BEGIN")
    await getattr(db, method)(query)
    await db.execute("ALTER TABLE roles ADD later int")
    assert "later=None" in repr(await getattr(db, method)(query))
    await db.execute("ROLLBACK")


async def test_a_migration_gives_way_to_a_busy_table_and_then_goes_through(db, database_url, monkeypatch):
    later = Migration("server", 9999, "later", "CREATE TABLE first (); ALTER TABLE admins ADD later int")
    monkeypatch.setattr(runner, "migrations", lambda: [later])
    async with connected(database_url) as migrator, connected(database_url) as worker:
        async with db.transaction():
            await db.execute("SELECT FROM admins")  # as a dump does
            with monkeypatch.context() as impatient, pytest.raises(OperatorError, match="such as a dump"):  # noqa: PT012
                impatient.setattr(runner, "ATTEMPTS", 1)
                await migrate(migrator)
            assert await worker.fetchval("SELECT to_regclass('first')") is None
            migrating = asyncio.create_task(migrate(migrator))
            await until(lambda: worker.fetchval("SELECT count(*) FROM pg_locks WHERE NOT granted"))
            assert await worker.fetchval("SELECT count(*) FROM admins") == 0
        assert await migrating == ["later"]
