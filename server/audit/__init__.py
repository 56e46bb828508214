"""The audit log: who did or tried what, through which client, and the verdict. It holds no personal data."""

from typing import Any

import oauth
from server.access.caller import Caller
from server.db.connection import Connection


async def record(db: Connection, event: oauth.Event) -> None:
    await db.execute(
        """INSERT INTO audit_log (event, admin_id, admin, client, connection_id, address, detail)
           VALUES ($1, $2, (SELECT name FROM admins WHERE id = $2), $3, $4, $5, $6)""",
        *(event.name, event.subject, event.client, event.connection_id, event.address, dict(event.detail)),
    )


async def record_for(db: Connection, caller: Caller, address: str | None, event: str, **detail: Any) -> None:
    said = {name: value for name, value in detail.items() if value is not None}
    await record(db, oauth.Event(event, caller.admin_id, caller.client, caller.connection_id, address, said))
