"""One real PostgreSQL for the run, and a fresh, migrated database for each test that asks."""

import asyncio
import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest

from server.db.cluster import private_cluster
from server.db.connection import DatabaseUnavailable, connected
from server.db.migrate import migrate


def run(coroutine):
    """Run a coroutine from sync code, whether or not this thread has a loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


# Any change to the schema or its permissions writes to one of these.
_SCHEMA_VERSION = """
    SELECT md5(string_agg(xmin::text, ' ' ORDER BY xmin::text)) FROM (
        SELECT xmin FROM pg_class UNION ALL SELECT xmin FROM pg_attribute
        UNION ALL SELECT xmin FROM pg_trigger UNION ALL SELECT xmin FROM pg_constraint
        UNION ALL SELECT xmin FROM pg_namespace
        UNION ALL SELECT xmin FROM pg_database WHERE datname = current_database()) catalogues"""
_DISCONNECT = """
    SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid()"""


class Postgres:
    def __init__(self, url):
        self.url = url
        self._numbers = itertools.count()
        self.execute("ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()", "CREATE DATABASE migrated")
        self._reset = run(self._migrate())
        self._spares = []

    def url_of(self, name):
        return self.url.replace("/postgres?", f"/{name}?")

    def execute(self, *statements):
        async def execute():
            async with connected(self.url) as db:
                for statement in statements:
                    await db.execute(statement)

        run(execute())

    @contextmanager
    def database(self, template="migrated"):
        """Emptying a database takes a fraction of the time of making one, so they are used again."""
        if template == "migrated" and self._spares:
            name, version = self._spares.pop()
        else:
            name, version = run(self._create(template))
        try:
            yield self.url_of(name)
        finally:
            if template == "migrated" and run(self._is_reset(name, version)):
                self._spares.append((name, version))
            else:
                self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    async def _create(self, template):
        name = f"test_{next(self._numbers)}"
        async with connected(self.url) as db:
            await db.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        async with connected(self.url_of(name)) as db:
            return name, await db.fetchval(_SCHEMA_VERSION)

    async def _is_reset(self, name, version):
        with suppress(DatabaseUnavailable):
            async with connected(self.url_of(name)) as db:
                while await db.fetchval(_DISCONNECT):
                    await asyncio.sleep(0.002)
                if await db.fetchval(_SCHEMA_VERSION) == version:
                    await db.execute(self._reset)
                    return True
        return False

    async def _migrate(self):
        """Returns the SQL that gives every table the rows that it has now."""
        statements = [
            "SET session_replication_role = replica",  # no foreign keys in the way
            "SELECT setval(oid, 1, false) FROM pg_class WHERE relkind = 'S'",
        ]
        async with connected(self.url_of("migrated")) as db:
            await migrate(db)
            for (table,) in await db.fetch("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
                statements.append(f"DELETE FROM {table}")
                if rows := await db.fetchval(f"SELECT quote_literal(json_agg(t)) FROM {table} t"):
                    statements.append(
                        f"INSERT INTO {table} SELECT * FROM json_populate_recordset(NULL::{table}, {rows})"
                    )
        return ";".join(statements)


@pytest.fixture(scope="session")
def postgres(tmp_path_factory):
    with private_cluster(tmp_path_factory.mktemp("pg")) as url:
        yield Postgres(url)


@pytest.fixture
def database_url(postgres):
    with postgres.database() as url:
        yield url


@pytest.fixture
async def db(database_url):
    async with connected(database_url) as connection:
        yield connection
