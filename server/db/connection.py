"""Connections to PostgreSQL, and how to tell an outage from a fault of ours."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import asyncpg
import orjson
from asyncpg import Connection as Connection

from server.errors import OperatorError

CONNECT_SECONDS = 5
STATEMENT_SECONDS = 20

_EVERY_COLUMN = re.compile(r"(?:SELECT|RETURNING|,|\.)\s*\*")


class DatabaseUnavailable(OperatorError):
    pass


OUTAGES = (
    DatabaseUnavailable,
    OSError,  # a reset socket, or TimeoutError from the statement deadline
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,  # between a server's last words on an idle connection and its close
)


class _UpgradeProof(Connection):
    """Goes on working when a newer release adds a column.

    PostgreSQL then refuses a cached `SELECT *`. asyncpg prepares it again, but cannot within a transaction,
    which the refusal has aborted. So there, such statements are not taken from the cache.
    """

    async def fetch(self, query: str, *args: Any, **options: Any) -> Any:
        if self.is_in_transaction() and _EVERY_COLUMN.search(query):
            return await (await self.prepare(query, **options)).fetch(*args, **options)
        return await super().fetch(query, *args, **options)

    async def fetchrow(self, query: str, *args: Any, **options: Any) -> Any:
        if self.is_in_transaction() and _EVERY_COLUMN.search(query):
            return await (await self.prepare(query, **options)).fetchrow(*args, **options)
        return await super().fetchrow(query, *args, **options)


async def connect(url: str) -> Connection:
    try:
        db = await asyncpg.connect(
            url,
            connection_class=_UpgradeProof,
            timeout=CONNECT_SECONDS,
            command_timeout=STATEMENT_SECONDS,
            server_settings={"application_name": "storehand"},
        )
    except (*OUTAGES, asyncpg.PostgresError) as error:
        cause = str(error).partition("\n")[0] or f"no answer in {CONNECT_SECONDS} s"
        raise DatabaseUnavailable(f"Cannot reach the database: {cause}") from None
    # A wrong estimate would have a quick query compiled for a second. PgBouncer refuses this at start-up.
    await db.execute("SET jit = off")
    await db.set_type_codec("jsonb", schema="pg_catalog", format="binary", encoder=_encode, decoder=_decode)
    return db


@asynccontextmanager
async def connected(url: str) -> AsyncIterator[Connection]:
    db = await connect(url)
    try:
        yield db
    finally:
        await db.close()


class Database:
    """A process's one connection, opened again after the server has gone away."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._db: Connection | None = None

    async def connection(self) -> Connection:
        if self._db is None or self._db.is_closed():
            self._db = await connect(self._url)
        return self._db

    async def warm_up(self) -> None:
        """Without a database a worker still boots: it answers 503, and recovers by itself."""
        with suppress(*OUTAGES):
            await self.connection()

    def close(self) -> None:
        if self._db is not None:
            self._db.terminate()


# Binary jsonb is a version byte and then the JSON text.
def _encode(value: Any) -> bytes:
    return b"\x01" + orjson.dumps(value)


def _decode(data: bytes) -> Any:
    return orjson.loads(data[1:])
