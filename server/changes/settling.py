"""The keeper's look at outcomes that are unknown, once Magento has had time to commit whatever it had."""

from datetime import timedelta

from server.changes import ledger, locks, records
from server.changes.applying import settling_time, with_read_back
from server.changes.records import ChangeRecord
from server.changes.standing import agent_of
from server.changes.verdict import Attempt, Status
from server.db.connection import Connection
from server.runtime import Links

_MOST_IN_A_ROUND = 100
_STORE_DOWN_PAUSE = timedelta(seconds=30)


async def settle_due(links: Links) -> None:
    db = await links.database.connection()
    abandonable = (
        "status = 'applying' OR id IN (SELECT change_id FROM entity_locks) AND status <> 'outcome_unknown'"
    )
    for change in await records.select(db, abandonable):
        await ledger.recover_if_abandoned(db, change)
    due = "status = 'outcome_unknown' AND settle_at <= now()"
    for change in await records.select(db, f"{due} ORDER BY settle_at LIMIT {_MOST_IN_A_ROUND}"):
        async with locks.owning(db, change.id) as owned:
            # Another machine's keeper may have been here since the list was read.
            for still_due in await records.select(db, f"{due} AND id = $1", change.id) if owned else ():
                await _settle(db, links, still_due)


async def _settle(db: Connection, links: Links, change: ChangeRecord) -> None:
    store = (await agent_of(links, change)).reader()
    attempt = await with_read_back(links.runtime, store, change, change.attempt or Attempt())
    pause = min(settling_time(links.runtime), _STORE_DOWN_PAUSE)
    change = await ledger.conclude(db, change, attempt, waited=True, settle_in=pause)
    if change.status is Status.UNKNOWN and (attempt.observed is not None or attempt.unreadable):
        await _leave_to_a_person(db, change, attempt)


async def _leave_to_a_person(db: Connection, change: ChangeRecord, attempt: Attempt) -> None:
    """The store answers and does not tell: a gateway's doings, an e-mail, or a record that it won't show."""
    async with db.transaction():
        await records.update(db, change, settle_at=None, announce_at=records.FromNow())
        # Where money may have moved, the order stays locked, so that nobody refunds it a second time.
        if not attempt.unreadable and not any(step.gateway for step in change.plan.steps):
            await locks.release(db, change.id)
        await ledger.note(db, change, "change_left_to_a_person")
