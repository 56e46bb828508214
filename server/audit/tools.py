from typing import Any

from server.access.roles import OPERATIONS
from server.privacy import IpAddress
from server.session import Session
from server.tools.kit.args import ChangeId, LocalTime, Text, period
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("ops")

_MATCHING = """
    FROM audit_log
    WHERE ($1::text IS NULL OR starts_with(event, $1)) AND ($2::text IS NULL OR lower(admin) = lower($2))
      AND ($3::text IS NULL OR lower(client) = lower($3)) AND ($4::text IS NULL OR detail->>'tool' = $4)
      AND ($5::text IS NULL OR $5 IN (detail->>'change_id', detail->>'job'))
      AND at >= coalesce($6::timestamptz, '-infinity') AND at < coalesce($7::timestamptz, 'infinity')"""


class AuditSearch(PageArgs):
    event: Text | None = None
    """An event or its beginning: `change_`, `change_applied`, `call_refused`, `read`, `pairing_`."""
    admin: Text | None = None
    client: Text | None = None
    tool: Text | None = None
    change_id: ChangeId | None = None
    created_from: LocalTime | None = None
    created_to: LocalTime | None = None


class AuditEntry(Result):
    at: str
    event: str
    admin: str | None
    client: str | None
    """A client chooses its own name."""
    address: IpAddress | None
    detail: dict[str, Any]


@tools.service("Read the audit log", right=OPERATIONS)
async def read_audit_log(session: Session, args: AuditSearch) -> Page[AuditEntry]:
    """Search Storehand's audit log, newest first: who changed or tried what, through which client, and the
    verdict; also refusals, approvals, sign-ins and pairings."""
    db, model = await session.db(), session.runtime.model
    created = period(args.created_from, args.created_to, model.zone())
    filters = (args.event, args.admin, args.client, args.tool, args.change_id, *created)
    total = await db.fetchval(f"SELECT count(*) {_MATCHING}", *filters)
    rows = await db.fetch(
        f"SELECT at, event, admin, client, address, detail {_MATCHING} ORDER BY id DESC OFFSET $8 LIMIT $9",
        *(*filters, args.offset, args.page_size),
    )
    entries = [AuditEntry(**dict(row) | {"at": model.local_time(row["at"])}) for row in rows]
    return Page[AuditEntry].of(args, entries, total)
