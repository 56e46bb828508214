"""The switch that stops all writes, in every process that shares the database.

Nothing is cached. A change looks at it in the transaction that records its intent, and a batch before each
request. Whatever it holds back stays as it was, just as when the store is away.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

import oauth
from server import audit
from server.access.caller import Caller
from server.access.roles import STOP_WRITES
from server.db.connection import Connection
from server.errors import OperatorError
from server.magento.errors import Unreachable

LONGEST_REASON = 200
TIME_LEFT_TO_APPROVE = timedelta(hours=24)

_LOCK = 7361_0009


@dataclass(frozen=True, slots=True)
class Stop:
    admin: str
    reason: str  # may be empty
    since: datetime

    def __str__(self) -> str:
        why = f" ({self.reason})" if self.reason else ""
        return f"An admin has stopped all changes to the store{why}."


class WritesStopped(Unreachable):
    def __init__(self, stop: Stop) -> None:
        super().__init__(
            f"{stop} Nothing was sent, and no other tool can do it either. Only a person can resume writes, "
            "in the console or with `storehand writes resume`."
        )
        self.stop = stop


class Backlog(NamedTuple):
    under_way: int  # changes and batches whose requests may be at the store
    jobs: int
    overdue: int  # scheduled changes and reverts whose time has come
    scheduled: int  # those whose time has not
    awaiting_approval: int


async def current(db: Connection) -> Stop | None:
    """None while writes flow."""
    row = await db.fetchrow("SELECT admin, reason, since FROM write_stop")
    return Stop(*row) if row else None


async def check(db: Connection) -> None:
    if stop := await current(db):
        raise WritesStopped(stop)


async def check_until_commit(db: Connection) -> None:
    """`stop` waits for this transaction, so that what it lets through is counted as under way."""
    await db.execute("SELECT pg_advisory_xact_lock_shared($1)", _LOCK)
    await check(db)


async def stop(db: Connection, person: Caller, reason: str = "", address: str | None = None) -> bool:
    """False if writes were stopped already: the first stop's name and reason then stand."""
    _check_right(person)
    # A reason that is too long or oddly spelt is tidied, never refused: this is an emergency brake.
    reason = " ".join("".join(each if each.isprintable() else " " for each in reason).split())
    reason = reason[:LONGEST_REASON]
    async with db.transaction():
        await db.execute("SELECT pg_advisory_xact_lock($1)", _LOCK)
        stopped = await db.fetchval(
            "INSERT INTO write_stop (admin, reason) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING true",
            *(person.admin, reason),
        )
        if stopped:
            await _audit(db, person, address, "writes_stopped", reason=reason)
    await keep_approvals_open(db)
    return bool(stopped)


async def resume(db: Connection, person: Caller, address: str | None = None) -> bool:
    """False if writes were not stopped."""
    _check_right(person)
    async with db.transaction():
        ended = await db.fetchrow("DELETE FROM write_stop RETURNING admin, now() - since AS lasted")
        if ended is None:
            return False
        # What fell due meanwhile goes at once, and in the order that was meant.
        await db.execute(
            """UPDATE changes SET due_at = apply_at
               WHERE due_at IS NOT NULL AND status = 'scheduled' AND apply_at <= now()"""
        )
        seconds = round(ended["lasted"].total_seconds())
        await _audit(db, person, address, "writes_resumed", stopped_by=ended["admin"], seconds=seconds)
    return True


async def keep_approvals_open(db: Connection) -> None:
    """Nobody can approve while writes are stopped, so nothing may expire for want of it."""
    await db.execute(
        """UPDATE changes SET expires_at = now() + $1::interval
           WHERE status = 'awaiting_approval' AND expires_at BETWEEN now() AND now() + $1::interval
             AND EXISTS (SELECT FROM write_stop)""",
        TIME_LEFT_TO_APPROVE,
    )


async def backlog(db: Connection) -> Backlog:
    [counts] = await db.fetch(
        """SELECT count(*) FILTER (WHERE status = 'applying' OR status = 'running' AND settle_at IS NOT NULL),
                  count(*) FILTER (WHERE status IN ('queued', 'running') AND job_id IS NULL),
                  count(*) FILTER (WHERE status = 'scheduled' AND apply_at <= now()),
                  count(*) FILTER (WHERE status = 'scheduled' AND apply_at > now()
                                   OR status IN ('applied', 'partly_applied') AND revert_at > now()
                                      AND undone_by IS NULL),
                  count(*) FILTER (WHERE status = 'awaiting_approval' AND expires_at > now())
           FROM changes
           WHERE status IN ('awaiting_approval', 'queued', 'running', 'applying') OR due_at IS NOT NULL"""
    )
    return Backlog(*counts)


def _check_right(person: Caller) -> None:
    if not person.role.holds(STOP_WRITES):
        raise OperatorError(f"The role {person.role.name} lacks {STOP_WRITES}.")


async def _audit(db: Connection, person: Caller, address: str | None, event: str, **detail: object) -> None:
    await audit.record(db, oauth.Event(event, person.admin_id, address=address, detail=detail))
