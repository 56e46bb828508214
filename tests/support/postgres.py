"""One real PostgreSQL for the run, and a fresh, migrated database for each test that asks."""

import asyncio
import itertools
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from server.db.cluster import private_cluster
from server.db.connection import connected
from server.db.migrate import migrate


def run(coroutine):
    """Run a coroutine from sync code, whether or not this thread has a loop."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


class Postgres:
    def __init__(self, url):
        self.url = url
        self._numbers = itertools.count()
        self.execute("ALTER SYSTEM SET fsync = off", "SELECT pg_reload_conf()", "CREATE DATABASE migrated")
        run(self._migrate())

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
        name = f"test_{next(self._numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        try:
            yield self.url_of(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    async def _migrate(self):
        async with connected(self.url_of("migrated")) as db:
            await migrate(db)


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
