"""A read that an admin wants confirmed. Its first call is refused with an id, which lets one repeat through.

As with a plan, this proves a second, deliberate call, and not that a person agreed to it.
"""

from collections.abc import Mapping
from typing import Any

from server.changes.ledger import PLAN_LIFETIME
from server.changes.planning import digest
from server.changes.records import new_id
from server.session import Forbidden, Session
from server.tools.kit.args import Args
from server.tools.kit.tool import Tool

_OURS = ("confirm", "plan_id")


async def confirmed_arguments(session: Session, tool: Tool, arguments: Mapping[str, Any]) -> Args:
    own = {name: value for name, value in arguments.items() if name not in _OURS}
    args = await session.arguments(tool.args, own)  # nobody is asked about a call that could not run
    db, given = await session.db(), arguments.get("plan_id")
    call = digest([session.caller.connection_id, tool.name, own])
    if arguments.get("confirm") is not False and isinstance(given, str):
        spend = "DELETE FROM read_confirmations WHERE id = $1 AND call_digest = $2 AND expires_at > now()"
        if await db.fetchval(f"{spend} RETURNING true", given, call):
            return args
    plan_id = new_id()
    await db.execute(
        "INSERT INTO read_confirmations VALUES ($1, $2, now() + $3::interval)", plan_id, call, PLAN_LIFETIME
    )
    raise Forbidden(
        f"Nothing was read: an admin wants the user to agree to each call of {tool.name}. Ask them. If they "
        f'agree, run it with read_ability, adding "plan_id": "{plan_id}" to the same arguments. That id '
        "works once, for 10 minutes."
    )
