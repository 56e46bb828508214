"""In whose name, and with what rights, a change is worked on after its own request has ended."""

from server.access.caller import Caller, caller_now
from server.access.roles import EVERYTHING, Role
from server.changes.records import ChangeRecord
from server.runtime import Links
from server.session import Session


async def session_of(links: Links, change: ChangeRecord, address: str | None = None) -> Session | None:
    """With its connection's rights as they are at this moment; None if that has ended."""
    if change.authorised:
        return standing_session(links, change)
    db = await links.database.connection()
    caller = await caller_now(db, change.connection_id, links.runtime.oauth.scopes)
    return Session(links, caller, address=address) if caller else None


def standing_session(links: Links, change: ChangeRecord) -> Session:
    """For a revert, which was agreed to with its change. Only the server's own switches can stop it."""
    caller = Caller(
        admin_id=change.admin_id,
        admin=change.admin,
        role=Role(change.role, frozenset({EVERYTHING})),
        connection_id=change.connection_id,
        client=change.client,
        grants=frozenset(links.runtime.oauth.scopes),
    )
    return Session(links, caller)
