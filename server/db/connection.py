"""Connections to PostgreSQL, and how to tell an outage from a fault of ours."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

import asyncpg
import orjson
from asyncpg import Connection as Connection

from server.errors import OperatorError

CONNECT_SECONDS = 5
STATEMENT_SECONDS = 20


class DatabaseUnavailable(OperatorError):
    pass


OUTAGES = (
    DatabaseUnavailable,
    OSError,  # a reset socket, or TimeoutError from the statement deadline
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.InterfaceError,
)


async def connect(url: str) -> Connection:
    try:
        db = await asyncpg.connect(
            url,
            timeout=CONNECT_SECONDS,
            command_timeout=STATEMENT_SECONDS,
            server_settings={"application_name": "storehand"},
        )
    except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        cause = str(error).partition("\n")[0] or f"no answer in {CONNECT_SECONDS} s"
        raise DatabaseUnavailable(f"Cannot reach the database: {cause}") from None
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
        with suppress(DatabaseUnavailable):
            await self.connection()

    def close(self) -> None:
        if self._db is not None:
            self._db.terminate()


# Binary jsonb is a version byte and then the JSON text.
def _encode(value: Any) -> bytes:
    return b"\x01" + orjson.dumps(value)


def _decode(data: bytes) -> Any:
    return orjson.loads(data[1:])
