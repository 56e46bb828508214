"""What the daemon and the commands need before they begin: a migrated database and the store model."""

import re
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager

import asyncpg

from server import app
from server.db.connection import OUTAGES, Connection, connect
from server.db.migrate import migrate, migrations
from server.db.room import room
from server.db.snapshots import save_model
from server.doctor.capacity import why_over_budget
from server.errors import OperatorError
from server.interrupts import never_halfway
from server.magento.client import StoreClient
from server.magento.facts import fetch_model
from server.magento.model import StoreModel
from server.settings import Settings

_CREATED = re.compile(r"^CREATE (?:UNLOGGED )?(?:TABLE|VIEW) (\w+)", re.MULTILINE)


def running_database(settings: Settings) -> AbstractContextManager[str]:
    """The database's URL. An interrupt leaves no private PostgreSQL behind."""
    return never_halfway(app.database_url(settings))


@asynccontextmanager
async def operator_connection(url: str) -> AsyncIterator[Connection]:
    """A connection whose refusals and outages are the operator's to put right, and so come as one line."""
    try:
        db = await connect(url)
    except (ValueError, IndexError, OverflowError):
        # The parser's own words could quote a piece of the password.
        raise OperatorError(
            "STOREHAND_DATABASE_URL is malformed. Check its host and port, and percent-encode the password."
        ) from None
    try:
        with _explained():
            yield db
    finally:
        await db.close()


async def make_ready(db: Connection) -> list[str]:
    """Migrate, and check that we may use every table. Returns the names of the migrations applied."""
    applied = await migrate(db)
    await check_privileges(db)
    return applied


async def check_privileges(db: Connection) -> None:
    lacking = await db.fetchrow(
        """SELECT current_user, privilege, name
           FROM unnest($1::text[]) name, unnest('{SELECT,INSERT,UPDATE,DELETE}'::text[]) privilege
           WHERE NOT has_table_privilege(to_regclass(name), privilege) LIMIT 1""",
        [name for each in migrations() for name in _CREATED.findall(each.sql)],
    )
    if lacking:
        user, privilege, table = lacking
        raise OperatorError(
            f"The database user {user} lacks {privilege} on {table}: grant it, or connect as the owner."
        )


async def check_connection_budget(settings: Settings, db: Connection) -> None:
    if reason := why_over_budget(settings, await room(db)):
        raise OperatorError(reason)


async def refresh_model(settings: Settings, db: Connection) -> StoreModel:
    """Ask the store, and keep the snapshot. Raises `StoreError` if the store cannot be read."""
    address = app.store_address(settings)
    async with StoreClient(address) as client:
        model = await fetch_model(client, graphql=settings.graphql)
    await save_model(db, address.url, model)
    return model


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # our own output, cut short by `head` or its like
    except OUTAGES as error:
        raise OperatorError(f"Lost the database: {str(error) or 'it did not answer in time'}.") from None
    except asyncpg.PostgresError as error:
        raise OperatorError(f"The database refused: {error.args[0]}.") from None
