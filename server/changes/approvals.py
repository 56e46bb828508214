"""What only a person decides, in the console or by command: approvals, and outcomes that nobody can see."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from server.access.caller import Caller, caller_now
from server.access.decision import Access
from server.access.roles import APPROVE_CHANGES
from server.changes import ledger, locks, records
from server.changes.applying import EntityBusy, Moved
from server.changes.pipeline import proceed
from server.changes.records import ChangeRecord
from server.changes.verdict import Status
from server.db.connection import Connection
from server.errors import OperatorError, ToolError
from server.magento.errors import is_passing
from server.runtime import Links, Runtime
from server.session import Session

_OWNER_WAIT_SECONDS = 10
_LONGEST_NOTE = 500


class NotDecided(OperatorError):
    """The change is as it was."""


async def waiting(db: Connection, runtime: Runtime, person: Caller) -> list[ChangeRecord]:
    """What this person could decide: changes that await approval, and outcomes left to a person."""
    changes = await records.select(
        db,
        """status = 'awaiting_approval' AND expires_at > now()
           OR status = 'outcome_unknown' AND settle_at IS NULL ORDER BY created_at""",
    )
    return [change for change in changes if _concerns(runtime, person, change)]


async def find(db: Connection, runtime: Runtime, person: Caller, change_id: str) -> ChangeRecord:
    if not person.role.holds(APPROVE_CHANGES):
        raise NotDecided(f"The role {person.role.name} lacks {APPROVE_CHANGES}.")
    change = await records.find(db, change_id)
    if change is None or change.status is Status.PREVIEW or not _concerns(runtime, person, change):
        raise NotDecided(f"There is no change {change_id!r} that {person.admin} may decide.")
    return change


def why_not_approvable(person: Caller, change: ChangeRecord) -> str | None:
    if change.status is not Status.AWAITING_APPROVAL:
        return f"{change.id} is not awaiting approval: it is {change.status}."
    if change.approval and change.approval.by_another_admin and person.admin_id == change.admin_id:
        return f"Someone other than {change.admin}, whose connection asked for it, must approve this change."
    return None


async def approve(links: Links, person: Caller, change_id: str, address: str | None = None) -> ChangeRecord:
    """Check the change again, against the store and its connection's rights as they are now, and apply it."""
    db, runtime = await links.database.connection(), links.runtime
    async with _deciding(db, runtime, person, change_id) as change:
        if why := why_not_approvable(person, change):
            raise NotDecided(why)
        caller = await caller_now(db, change.connection_id, runtime.oauth.scopes)
        if caller is None:
            return await _end(
                db, change, Status.CANCELLED, "The connection that asked for it has ended.", person
            )
        session = Session(links, caller, address=address)
        if why := session.access.why_withheld(runtime.catalogue[change.authority]):
            raise NotDecided(f"The connection that asked for it may no longer do so: {why}.")
        change = await records.update(db, change, decided_by=person.admin) or change
        await ledger.note(db, change, "change_approved", by=person.admin_id, address=address)
        try:
            return await proceed(session, change)
        except Moved as moved:
            return await _end(db, change, Status.SUPERSEDED, str(moved), person)
        except ToolError as error:
            if not isinstance(error, EntityBusy) and not is_passing(error):
                return await _end(db, change, Status.FAILED, str(error), person)
            await records.update(db, change, decided_by=None)
            raise NotDecided(f"{error} The change is still waiting.") from None


async def reject(
    db: Connection,
    runtime: Runtime,
    person: Caller,
    change_id: str,
    note: str = "",
    address: str | None = None,
) -> ChangeRecord:
    async with _deciding(db, runtime, person, change_id) as change:
        if change.status is not Status.AWAITING_APPROVAL:
            raise NotDecided(f"{change.id} is not awaiting approval: it is {change.status}.")
        return await _end(db, change, Status.REJECTED, note[:_LONGEST_NOTE] or None, person, address)


async def settle(
    db: Connection,
    runtime: Runtime,
    person: Caller,
    change_id: str,
    *,
    applied: bool,
    address: str | None = None,
) -> ChangeRecord:
    """Record what a person has found out. It sends nothing, and it frees the entity for other changes."""
    async with _deciding(db, runtime, person, change_id) as change:
        if change.status is not Status.UNKNOWN:
            raise NotDecided(f"The outcome of {change.id} is not unknown: it is {change.status}.")
        if change.settle_at is not None:
            raise NotDecided(f"Magento may still be at work on {change.id}. It is checked first, shortly.")
        found = f"{person.admin} found that it {'was' if applied else 'was not'} carried out."
        return await _end(db, change, Status.APPLIED if applied else Status.FAILED, found, person, address)


@asynccontextmanager
async def _deciding(
    db: Connection, runtime: Runtime, person: Caller, change_id: str
) -> AsyncIterator[ChangeRecord]:
    change = await find(db, runtime, person, change_id)
    async with locks.owning(db, change.id, _OWNER_WAIT_SECONDS) as owned:
        if not owned:
            raise NotDecided(f"Someone else is deciding {change.id} at this moment.")
        yield await ledger.recover(db, change)


async def _end(
    db: Connection,
    change: ChangeRecord,
    status: Status,
    why: str | None,
    person: Caller,
    address: str | None = None,
) -> ChangeRecord:
    ended = await ledger.move(
        db, change, status, by=person.admin_id, address=address, decided_by=person.admin, reason=why
    )
    return ended or await records.again(db, change)


def _concerns(runtime: Runtime, person: Caller, change: ChangeRecord) -> bool:
    """Nobody approves what their own role could not do."""
    tool = runtime.catalogue.get(change.authority)
    access = Access(person, runtime.model, runtime.settings.allow_writes)
    return person.role.holds(APPROVE_CHANGES) and tool is not None and access.shows_changes_of(tool)
