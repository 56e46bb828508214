"""The Jobs page: changes of many rows, and changes with a time to apply or revert."""

from collections import Counter
from dataclasses import dataclass

from server.access.roles import SEE_JOBS
from server.changes import jobs, records
from server.changes.batches import table
from server.changes.records import ChangeRecord
from server.changes.verdict import Status
from server.console.page import Page, Visit
from server.console.paging import Paging
from server.console.records import change
from server.session import Session
from server.tools.kit.tool import BatchTool
from workers.messages import Response

# Not by the plan itself: PostgreSQL cannot look into JSON that holds a NUL.
_JOBS = """
    job_id IS NULL AND authority = ANY($1) AND status NOT IN ('previewing', 'preview') AND replaced_by IS NULL
    AND (apply_at IS NOT NULL OR revert_at IS NOT NULL OR tool = ANY($2)
         OR id IN (SELECT DISTINCT job_id FROM changes WHERE job_id IS NOT NULL))"""
_OPEN_FIRST = """
    status IN ('queued', 'running') DESC,
    (due_at IS NOT NULL OR alert IS NOT NULL OR status = 'awaiting_approval') DESC, created_at DESC, id"""
_NOT_TRIED = (Status.REJECTED, Status.QUEUED, Status.APPLYING, Status.CANCELLED)


@dataclass(frozen=True)
class _Job:
    change: ChangeRecord
    rows: Counter[Status]
    may_cancel: bool

    @property
    def total(self) -> int:
        return self.change.plan.row_count

    @property
    def done(self) -> int:
        return self.rows.total() - sum(self.rows[each] for each in _NOT_TRIED)

    @property
    def problems(self) -> int:
        return self.done - self.rows[Status.APPLIED] - self.rows[Status.UNCHANGED]


async def _show(visit: Visit) -> Response:
    if visit.fields.one("id"):
        return await change.show(visit)
    db, session = visit.db, change.session_of(visit)
    abilities = visit.runtime.abilities.items()
    tools = (
        [name for name, tool in abilities if session.access.shows_changes_of(tool)],
        [name for name, tool in abilities if isinstance(tool, BatchTool)],
    )
    paging = Paging(visit, await db.fetchval(f"SELECT count(*) FROM changes WHERE {_JOBS}", *tools))
    found = await records.select(
        db, f"{_JOBS} ORDER BY {_OPEN_FIRST} OFFSET $3 LIMIT $4", *tools, paging.offset, paging.size
    )
    return visit.render(
        "jobs.html",
        jobs=[await _job(session, each) for each in found],
        paging=paging,
    )


async def _job(session: Session, job: ChangeRecord) -> _Job:
    tally = table.tally if job.plan.batch else jobs.tally
    return _Job(job, await tally(await session.db(), job.id), change.may_cancel(session, job))


PAGE = Page(path="/jobs", menu="Jobs", right=SEE_JOBS, get=_show, post=change.act)
