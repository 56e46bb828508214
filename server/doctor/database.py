"""The database: that it answers, has room for every worker, fits the secret key, and has a keeper."""

from collections.abc import AsyncIterator

import oauth
from server.db.connection import Connection, DatabaseUnavailable
from server.db.migrate import is_from_a_newer_release, pending
from server.db.room import room
from server.doctor.background import examine_background
from server.doctor.capacity import examine_connections
from server.doctor.clock import examine_database_clock
from server.doctor.finding import Finding, fault, fine, note
from server.errors import OperatorError
from server.keyring import Keyring
from server.monitoring.vitals import read_vitals
from server.settings import Settings
from server.startup import check_privileges, operator_connection, running_database


async def examine_database(settings: Settings) -> AsyncIterator[Finding]:
    findings: list[Finding] = []
    try:
        with running_database(settings) as url:
            async with operator_connection(url) as db:
                async for finding in _examine(db, settings):
                    findings.append(finding)
    except DatabaseUnavailable as error:
        fix = "Check that PostgreSQL runs, and the host, name, user and password in database_url."
        findings.append(fault("Database", f"{str(error).rstrip('.')}. {fix}"))
    except OperatorError as error:
        findings.append(fault("Database", str(error)))
    for finding in findings:
        yield finding


async def _examine(db: Connection, settings: Settings) -> AsyncIterator[Finding]:
    yield fine("Database", f"PostgreSQL {db.get_server_version().major} answers.")
    if await db.fetchval("SELECT current_setting('transaction_read_only')::boolean"):
        yield fault("Database", "It is read-only. Point database_url at the primary, not at a standby.")
    yield examine_connections(settings, await room(db))
    if clock := await examine_database_clock(db):
        yield clock
    if await pending(db):
        yield note("Database", "It is not up to date. The next start, or `storehand migrate`, sees to that.")
        return
    await check_privileges(db)
    if await is_from_a_newer_release(db):
        yield note("Database", "A newer release has migrated it. This one still works; upgrade it too.")
    if not await db.fetchval("SELECT EXISTS (SELECT FROM admins WHERE active)"):
        yield note("Admins", "There is none yet to approve a client. Add one with `storehand admin add`.")
    if (await oauth.get_safeguards(db)).pairing_is_closed:
        yield note("Pairing", "claude.ai cannot begin it now. First run `storehand client window open`.")
    if locked_out := await _locked_out(db, settings):
        yield fault(
            "Secret key",
            f"It does not open the second factor of {', '.join(locked_out)}. Restore the key that goes with "
            "this database, or list it in previous_secret_keys.",
        )
    for finding in examine_background(await read_vitals(db, settings)):
        yield finding


async def _locked_out(db: Connection, settings: Settings) -> list[str]:
    keyring, names = Keyring.of(settings), []
    for name, seed in await db.fetch("SELECT name, totp_seed FROM admins WHERE totp_seed IS NOT NULL"):
        try:
            keyring.unseal(seed)
        except OperatorError:
            names.append(name)
    return sorted(names)
