"""The tools of area `changes`. Each shows only the changes of tools that its caller's role could use."""

from typing import Annotated

from pydantic import Field

from server.access.roles import APPROVE_CHANGES
from server.changes import jobs, ledger, pipeline, records
from server.changes.outcome import Outcome
from server.changes.planning import digest, inverse_of
from server.changes.records import ChangeRecord
from server.changes.showing import outcome_of
from server.changes.verdict import Status
from server.errors import ToolError
from server.privacy import FreeText
from server.session import Session
from server.tools.kit.args import Args, ChangeId, Confirmation, LocalTime, Text, period
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("changes")

_UNCONFIRMED = (Status.PREVIEWING, Status.PREVIEW, Status.EXPIRED, Status.SUPERSEDED)


class PlanArgs(Args):
    plan_id: ChangeId
    confirm: bool = True
    """Implied."""


class OneChange(Args):
    change_id: ChangeId


class ChangeArgs(OneChange):
    first_row: Annotated[int, Field(ge=0, le=10**6)] | None = None
    """A job's rows come 100 at a time, problems first."""


class UndoArgs(Confirmation, OneChange):
    pass


class ChangeSearch(PageArgs):
    about: Text | None = None
    """An order number, a SKU, or a record such as `customer 12`."""
    tool: Text | None = None
    status: Status | None = None
    admin: Text | None = None
    created_from: LocalTime | None = None
    created_to: LocalTime | None = None


class ChangeDetails(Outcome):
    admin: str
    client: str
    created_at: str

    @property
    def failed(self) -> bool:
        return False  # it is the change that failed, not the question about it


class ChangeRow(Result):
    change_id: str
    status: Status
    tool: str
    summary: FreeText
    admin: str
    client: str
    created_at: str
    undoable: bool
    undone_by: str | None


@tools.service("Apply a previewed change", writes=True, destructive=True, idempotent=True, everyday=True)
async def apply_change(session: Session, args: PlanArgs) -> Outcome:
    """Apply a previewed plan by its plan_id, once the user has agreed to it. The same as repeating the call
    with `confirm`. It is applied once, however often this is called."""
    if not args.confirm:
        raise ToolError("apply_change always applies. To look at the plan again, use get_change.")
    return await pipeline.confirm(session, await pipeline.own_change(session, args.plan_id))


@tools.service("Undo a change", writes=True, destructive=True, idempotent=True, everyday=True)
async def undo_change(session: Session, args: UndoArgs) -> Outcome:
    """Undo an applied change, previewed and confirmed like any write. It never overwrites a later edit."""
    change = await _visible(session, args.change_id)
    await session.permitted(change.authority)
    return await pipeline.submit(session, inverse_of(change), digest(["undo_change", change.id]), args)


@tools.service("Cancel a waiting change", writes=True, idempotent=True, everyday=True)
async def cancel_change(session: Session, args: OneChange) -> Outcome:
    """Withdraw a change that awaits approval or its time, or stop a job after its current row. It acts at
    once, changes nothing in the store, and cannot be undone; rows already applied stay."""
    db, caller, change = await session.db(), session.caller, await _visible(session, args.change_id)
    # What waits for a tool that has been denied since must still be open to withdrawal.
    if not session.access.unrestricted.allows(session.runtime.abilities[change.authority]):
        await session.permitted(change.authority)
    if change.admin_id != caller.admin_id and not caller.role.holds(APPROVE_CHANGES):
        raise ToolError(f"Only {change.admin}, or an admin who approves changes, can cancel {change.id}.")
    if change.authorised:
        raise ToolError(
            f"{change.id} is the agreed end of {change.undoes}. To keep that, make the change anew."
        )
    if change.status in (Status.PREVIEWING, Status.QUEUED, Status.RUNNING) and not change.job_id:
        change = await jobs.cancel(session, change)
    elif change.status in (Status.PREVIEW, Status.AWAITING_APPROVAL, Status.SCHEDULED, Status.NOT_APPLIED):
        why = f"Cancelled by {caller.admin}."
        moved = await ledger.move(
            db, change, Status.CANCELLED, by=caller.admin_id, address=session.address, reason=why, due_at=None
        )
        change = moved or await records.again(db, change)
    if change.status is not Status.CANCELLED and not change.cancel_requested:
        raise ToolError(f"{change.id} cannot be cancelled: it is {change.status}. See get_change.")
    return await outcome_of(session, change)


@tools.service("Get a change", everyday=True, shows_people=True)
async def get_change(session: Session, args: ChangeArgs) -> ChangeDetails:
    """Show a change: its status, before and after, who asked for it, and for a job its progress and rows."""
    change = await _visible(session, args.change_id)
    if change.status is Status.APPLYING:
        change = await ledger.recover_if_abandoned(await session.db(), change)
    outcome = await outcome_of(session, change, args.first_row)
    if not session.caller.sees_people and change.connection_id != session.caller.connection_id:
        # No pattern finds a name, and here no record is at hand from which to learn one.
        for prose in (each for each in outcome.changes if each.personal == "text"):
            prose.before, prose.after, prose.actual = (
                each and "[needs personal_data]" for each in (prose.before, prose.after, prose.actual)
            )
    return ChangeDetails(
        **dict(outcome), admin=change.admin, client=change.client, created_at=_when(session, change)
    )


@tools.service("Search changes", everyday=True)
async def search_changes(session: Session, args: ChangeSearch) -> Page[ChangeRow]:
    """List the changes made or asked for through Storehand, newest first. Edits made in Magento's admin panel
    are not here."""
    db, catalogue = await session.db(), session.runtime.abilities
    condition = """
        job_id IS NULL AND authority = ANY($1)
        AND (status NOT IN ('previewing', 'preview', 'superseded') OR approval IS NOT NULL
             OR $3 = status AND connection_id = $2 OR status = 'superseded' AND replaced_by IS NULL)
        AND ($3::text IS NULL OR $3 = CASE WHEN status IN ('preview', 'awaiting_approval')
                                            AND expires_at < now() THEN 'expired' ELSE status END)
        AND ($4::text IS NULL OR $4 IN (tool, authority)) AND ($5::text IS NULL OR lower(admin) = lower($5))
        AND ($6::text[] IS NULL OR EXISTS (SELECT FROM unnest(entities) e
                                           WHERE e = ANY($6) OR substr(e, strpos(e, ' ') + 1) = ANY($6))
             OR id IN (SELECT change_id FROM batch_rows WHERE lower(key) = ANY($6) AND status <> 'rejected'))
        AND created_at >= coalesce($7::timestamptz, '-infinity')
        AND created_at < coalesce($8::timestamptz, 'infinity')"""
    about = (args.about or "").casefold().replace("#", "")
    values = (
        [name for name, tool in catalogue.items() if session.access.shows_changes_of(tool)],
        *(session.caller.connection_id, args.status, args.tool, args.admin),
        [about, about.zfill(9)] if about else None,
        *period(args.created_from, args.created_to, session.runtime.model.zone()),
    )
    total = await db.fetchval(f"SELECT count(*) FROM changes WHERE {condition}", *values)
    page = f"{condition} ORDER BY created_at DESC, id OFFSET $9 LIMIT $10"
    found = await records.select(db, page, *values, args.offset, args.page_size)
    return Page[ChangeRow].of(args, [_row(session, each) for each in found], total)


async def _visible(session: Session, change_id: str) -> ChangeRecord:
    change = await records.find(await session.db(), change_id)
    tool = session.runtime.abilities.get(change.authority) if change else None
    if change and tool and session.access.shows_changes_of(tool):
        # What was only previewed is its own connection's business.
        overtaken = change.status is Status.SUPERSEDED and not change.replaced_by  # while it waited
        private = change.status in _UNCONFIRMED and not (change.approval or change.job_id or overtaken)
        if not private or change.connection_id == session.caller.connection_id:
            return change
    raise ToolError(f"No change {change_id!r}. Find it with search_changes.")


def _row(session: Session, change: ChangeRecord) -> ChangeRow:
    return ChangeRow(
        change_id=change.id,
        status=change.status,
        tool=change.tool,
        summary=change.plan.summary,
        admin=change.admin,
        client=change.client,
        created_at=_when(session, change),
        undoable=change.plan.inverse is not None,
        undone_by=change.undone_by,
    )


def _when(session: Session, change: ChangeRecord) -> str:
    return session.runtime.model.local_time(change.created_at)
