"""In whose name, and with what rights, a change is worked on after its own request has ended."""

from server.access import policy
from server.access.admins import admin_by_id
from server.access.agent import Agent
from server.access.caller import Caller, caller_now
from server.access.roles import EVERYTHING, Role
from server.access.standing import confirmed
from server.changes.planning import Intent, why_any_is_denied
from server.changes.records import ChangeRecord
from server.runtime import Links
from server.session import Session


async def session_of(links: Links, change: ChangeRecord, address: str | None = None) -> Session | None:
    """With its connection's rights as they are at this moment; None if that has ended.

    Raises `StandingUnknown`.
    """
    if change.authorised:
        return await standing_session(links, change)
    db = await links.database.connection()
    caller = await caller_now(db, change.connection_id, links.runtime.oauth.scopes)
    caller = await confirmed(links, caller) if caller else None
    return Session(links, caller, address=address) if caller else None


def why_no_longer(session: Session, change: ChangeRecord) -> str | None:
    """Why a change that has waited may not go ahead now."""
    return session.why_withheld(change.authority) or why_any_is_denied(
        session, Intent.of(change), change.plan
    )


async def standing_session(links: Links, change: ChangeRecord) -> Session:
    """For a revert, which was agreed to with its change. It outlasts its connection, and its admin."""
    caller = Caller(
        admin_id=change.admin_id,
        admin=change.admin,
        role=Role(change.role, frozenset({EVERYTHING})),
        connection_id=change.connection_id,
        client=change.client,
        grants=frozenset(links.runtime.oauth.scopes),
        policy=await policy.current(await links.database.connection()),
    )
    session = Session(links, caller)
    session.agent = await agent_of(links, change)
    return session


async def agent_of(links: Links, change: ChangeRecord) -> Agent:
    """As its admin. Once Magento has barred them, the integration finds out what happened, and reverts."""
    admin = await admin_by_id(await links.database.connection(), change.admin_id)
    return Agent(
        links.client, links.runtime.model, admin, lambda request: request.only_reads or change.authorised
    )
