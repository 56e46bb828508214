from typing import Any
from zoneinfo import ZoneInfo

from server.access.roles import OPERATIONS
from server.audit import reading
from server.privacy import IpAddress
from server.session import Session
from server.tools.kit.args import ChangeId, LocalTime, Text, period
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("ops")


class AuditSearch(PageArgs):
    event: Text | None = None
    """An event or its beginning: `change_`, `change_applied`, `call_refused`, `read`, `pairing_`."""
    admin: Text | None = None
    client: Text | None = None
    tool: Text | None = None
    change_id: ChangeId | None = None
    created_from: LocalTime | None = None
    created_to: LocalTime | None = None

    def in_zone(self, zone: ZoneInfo) -> reading.Filter:
        created = period(self.created_from, self.created_to, zone)
        return reading.Filter(self.event, self.admin, self.client, self.tool, self.change_id, *created)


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
    wanted = args.in_zone(model.zone())
    rows = await reading.entries(db, wanted, args.page_size, skipping=args.offset)
    entries = [AuditEntry(**dict(row) | {"at": model.local_time(row["at"])}) for row in rows]
    return Page[AuditEntry].of(args, entries, await reading.count(db, wanted))
