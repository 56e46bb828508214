"""Ends the changes that nobody decided, and forgets old ones, whose plans hold personal data."""

from datetime import timedelta

from server.changes import ledger, records, switch
from server.changes.verdict import Status
from server.db.connection import Connection

# Long enough that a late confirmation is told that its plan has expired.
_PREVIEWS_KEPT = timedelta(hours=12)


async def forget_old_changes(db: Connection, kept_for: timedelta) -> None:
    await switch.keep_approvals_open(db)
    await db.execute("DELETE FROM read_confirmations WHERE expires_at < now()")
    for change in await records.select(db, "status = 'awaiting_approval' AND expires_at < now()"):
        await ledger.move(db, change, Status.EXPIRED, only_if=[Status.AWAITING_APPROVAL])
    await db.execute(
        "DELETE FROM changes WHERE status IN ('preview', 'previewing') AND expires_at < now() - $1::interval",
        _PREVIEWS_KEPT,
    )
    # A job's rows go with it. A change that still holds a lock stays until a person has settled it.
    await db.execute(
        """DELETE FROM changes c
           WHERE job_id IS NULL AND status NOT IN ('queued', 'running', 'applying') AND due_at IS NULL
             AND coalesce(finished_at, settle_at, started_at, expires_at) < now() - $1::interval
             AND NOT EXISTS (SELECT FROM entity_locks JOIN changes holder ON holder.id = change_id
                             WHERE c.id IN (holder.id, holder.job_id))""",
        kept_for,
    )
