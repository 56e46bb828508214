"""The database: that it answers, has room for every worker, and that a keeper works on it."""

from collections.abc import AsyncIterator

from server.db.connection import Connection, DatabaseUnavailable
from server.db.migrate import pending
from server.db.presence import keeper_is_present
from server.doctor.finding import Finding, fault, fine, note
from server.errors import OperatorError
from server.mirror import state
from server.settings import Settings
from server.startup import check_connection_budget, operator_connection, running_database


async def examine_database(settings: Settings) -> AsyncIterator[Finding]:
    try:
        with running_database(settings) as url:
            async with operator_connection(url) as db:
                findings = [each async for each in _examine(db, settings)]
    except (OperatorError, DatabaseUnavailable) as error:
        findings = [fault("Database", str(error))]
    for finding in findings:
        yield finding


async def _examine(db: Connection, settings: Settings) -> AsyncIterator[Finding]:
    yield fine("Database", f"PostgreSQL {db.get_server_version().major} answers.")
    try:
        await check_connection_budget(settings, db)
    except OperatorError as error:
        yield fault("Database", str(error))
    if is_behind := bool(await pending(db)):
        yield note("Database", "It is not up to date. The next start, or `storehand migrate`, sees to that.")
    elif not await db.fetchval("SELECT EXISTS (SELECT FROM admins WHERE active)"):
        yield note("Admins", "There is none yet to approve a client. Add one with `storehand admin add`.")
    if settings.mirror and not is_behind and (mirror := await _mirror(db)):
        yield mirror
    if await keeper_is_present(db):
        yield fine("Keeper", "It is running.")
    else:
        yield fault("Keeper", "None works on this database, so no job or schedule runs. Start the daemon.")


async def _mirror(db: Connection) -> Finding | None:
    if (mirror := await state.current(db)) is None:
        return None
    if mirror.trouble:
        return fault("Mirror", f"It has stopped: {mirror.trouble}")
    if not mirror.backfilled:
        return note("Mirror", f"The backfill is under way: {mirror.progress}.")
    return fine("Mirror", f"It holds the store's orders as of {mirror.followed_to:%Y-%m-%d %H:%M} UTC.")
