"""What only a person decides, in the console or by command: approvals, and outcomes that nobody can see."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from server.access.caller import Caller
from server.access.decision import Access, as_if_in
from server.access.roles import APPROVE_CHANGES
from server.access.standing import StandingUnknown
from server.changes import ledger, locks, records, switch
from server.changes.applying import EntityBusy, Moved
from server.changes.limits import OverCeiling
from server.changes.pipeline import proceed
from server.changes.planning import write_tool
from server.changes.records import ChangeRecord
from server.changes.standing import session_of, why_no_longer
from server.changes.verdict import Status
from server.db.connection import Connection
from server.errors import OperatorError, ToolError
from server.magento.errors import is_passing
from server.plugins import listening
from server.runtime import Links, Runtime
from server.session import Forbidden, Session

LONGEST_NOTE = 500
_OWNER_WAIT_SECONDS = 10


class NotDecided(OperatorError):
    """The change is as it was."""


async def waiting(links: Links, person: Caller) -> list[ChangeRecord]:
    """What this person could decide: changes that await approval, outcomes left to a person, and alerts."""
    _check_right(person)
    changes = await records.select(
        await links.database.connection(),
        """status = 'awaiting_approval' AND expires_at > now()
           OR status = 'outcome_unknown' AND settle_at IS NULL OR alert IS NOT NULL ORDER BY created_at""",
    )
    return [change for change in changes if _concerns(links.runtime, person, change)]


async def find(links: Links, person: Caller, change_id: str) -> ChangeRecord:
    _check_right(person)
    change = (
        await records.find(await links.database.connection(), change_id) if change_id.isprintable() else None
    )
    if (
        change is None
        or not (change.approval or change.attempt or change.apply_at or change.revert_at or change.plan.batch)
        or not _concerns(links.runtime, person, change)
    ):
        raise NotDecided(f"There is no change {change_id[:64]!r} that {person.admin} may decide.")
    return change


def why_not_approvable(person: Caller, change: ChangeRecord) -> str | None:
    if change.status is not Status.AWAITING_APPROVAL:
        return f"{change.id} is not awaiting approval: it is {change.status}."
    if change.approval and change.approval.by_another_admin and person.admin_id == change.admin_id:
        return f"Someone other than {change.admin}, whose connection asked for it, must approve this change."
    return None


async def approve(links: Links, person: Caller, change_id: str, address: str | None = None) -> ChangeRecord:
    """Check the change again, against the store and its connection's rights as they are now, and apply it."""
    async with _deciding(links, person, change_id) as (db, change):
        if why := why_not_approvable(person, change):
            raise NotDecided(why)
        if stop := await switch.current(db):
            raise NotDecided(f"{stop} The change is still waiting: approve it once writes are resumed.")
        await _check_argument_rights(links, person, change)
        try:
            session = await session_of(links, change, address)
        except StandingUnknown as error:
            raise NotDecided(f"{error} The change is still waiting.") from None
        if session is None:
            why = "The connection that asked for it has ended."
            return await _end(db, change, Status.CANCELLED, why, person, address)
        if why := why_no_longer(session, change):
            raise NotDecided(f"The connection that asked for it may no longer do so: {why}.")
        change = await records.update(db, change, decided_by=person.admin) or change
        await ledger.note(db, change, "change_approved", by=person.admin_id, address=address)
        try:
            return await listening.to_change(proceed, session, change)
        except Moved as moved:
            return await _end(db, change, Status.SUPERSEDED, str(moved), person, address)
        except ToolError as error:
            if not isinstance(error, EntityBusy | OverCeiling) and not is_passing(error):
                return await _end(db, change, Status.FAILED, str(error), person, address)
            await records.update(db, change, decided_by=None)
            raise NotDecided(f"{error} The change is still waiting.") from None


async def reject(
    links: Links, person: Caller, change_id: str, note: str = "", address: str | None = None
) -> ChangeRecord:
    if len(note) > LONGEST_NOTE or "\0" in note:
        raise NotDecided(f"Give a reason of at most {LONGEST_NOTE} characters of plain text.")
    async with _deciding(links, person, change_id) as (db, change):
        if change.status is not Status.AWAITING_APPROVAL:
            raise NotDecided(f"{change.id} is not awaiting approval: it is {change.status}.")
        return await _end(db, change, Status.REJECTED, note or None, person, address)


async def settle(
    links: Links, person: Caller, change_id: str, *, applied: bool, address: str | None = None
) -> ChangeRecord:
    """Record what a person has found out. It sends nothing, and it frees the entity for other changes."""
    async with _deciding(links, person, change_id) as (db, change):
        if change.status is not Status.UNKNOWN:
            raise NotDecided(f"The outcome of {change.id} is not unknown: it is {change.status}.")
        if change.settle_at is not None:
            raise NotDecided(f"Magento may still be at work on {change.id}. It is checked first, shortly.")
        found = f"{person.admin} found that it {'was' if applied else 'was not'} carried out."
        return await _end(db, change, Status.APPLIED if applied else Status.FAILED, found, person, address)


async def dismiss(links: Links, person: Caller, change_id: str, address: str | None = None) -> ChangeRecord:
    """A person has seen the alert. Whatever is still being tried goes on."""
    async with _deciding(links, person, change_id) as (db, change), db.transaction():
        if change.alert is None:
            raise NotDecided(f"{change.id} has no alert.")
        await ledger.note(db, change, "change_alert_dismissed", by=person.admin_id, address=address)
        return await records.update(db, change, alert=None) or change


@asynccontextmanager
async def _deciding(
    links: Links, person: Caller, change_id: str
) -> AsyncIterator[tuple[Connection, ChangeRecord]]:
    db, change = await links.database.connection(), await find(links, person, change_id)
    async with locks.owning(db, change.id, _OWNER_WAIT_SECONDS) as owned:
        if not owned:
            raise NotDecided(f"Someone else is deciding {change.id} at this moment.")
        yield db, await ledger.recover(db, change)


async def _end(
    db: Connection, change: ChangeRecord, status: Status, why: str | None, person: Caller, address: str | None
) -> ChangeRecord:
    ended = await ledger.move(
        db, change, status, by=person.admin_id, address=address, decided_by=person.admin, reason=why
    )
    return ended or await records.again(db, change)


def _check_right(person: Caller) -> None:
    if not person.role.holds(APPROVE_CHANGES):
        raise NotDecided(f"The role {person.role.name} lacks {APPROVE_CHANGES}.")


async def _check_argument_rights(links: Links, person: Caller, change: ChangeRecord) -> None:
    # Any other fault in the arguments is found, and recorded, when the change is planned again.
    with suppress(ToolError):
        model = write_tool(links.runtime, change.tool).plan_args
        try:
            await Session(links, person).arguments(model, change.arguments, undoing=bool(change.undoes))
        except Forbidden as forbidden:
            raise NotDecided(f"{person.admin} may not approve {change.id}. {forbidden}") from None


def _concerns(runtime: Runtime, person: Caller, change: ChangeRecord) -> bool:
    """Nobody approves what their own role could not do."""
    tool = runtime.abilities.get(change.authority)
    access = Access(person, runtime.model, runtime.settings.allow_writes)
    if tool is None or person.role.read_only:
        return False
    of_rows = (runtime.abilities.get(name, tool) for name in {row.call.tool for row in change.plan.rows})
    of_fields = (as_if_in(area, tool) for area in change.plan.further_areas)
    return all(map(access.shows_changes_of, [tool, *of_rows, *of_fields]))
