"""What one admin may hand out, and whom they may manage: never more than they hold themselves."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from server.access.admins import Admin, admin_by_id
from server.access.roles import OWNER, Role
from server.db.connection import Connection
from server.errors import OperatorError
from server.tools.extensions import dormant, module_of
from server.tools.kit.catalogue import Catalogue
from server.tools.kit.tool import Tool

_REFUND = "Magento_Sales::creditmemo"


class Overreach(OperatorError):
    pass


def why_beyond(own: Role, role: Role, abilities: Catalogue) -> str | None:
    """What `role` has that `own` lacks, to follow that role's name in a sentence. None if nothing."""
    lacking = {right for right in role.resources if not own.holds(right)}
    # Magento cannot give its admins the rights of a module that it lacks, and a preset holds some.
    if lacking and (lacking := lacking - dormant(lacking, {module_of(x.right) for x in abilities.values()})):
        return f"holds {min(lacking)}, which you do not"
    if own.read_only and not role.read_only:
        return "may write, and you may only read"
    for name in sorted(own.withheld_tools - role.withheld_tools):
        if name not in abilities or _could_use(role, abilities[name]):
            return f"may use {name}, which is withheld from you"
    if _refunds_more(role, own):
        return "may refund more in a day than you"
    # Magento asks its own admins for the resources of each route too, and a local admin for none.
    for tool in abilities.values() if own.is_magentos else ():
        if _could_use(role, tool) and not role.lacks_for(tool.routes) and own.lacks_for(tool.routes):
            return f"may use {tool.name}, which Magento refuses you"
    return None


def why_not_manage(actor: Admin, admin: Admin, abilities: Catalogue) -> str | None:
    if admin.actor:
        return f"{admin.name} is Magento's account, and is managed there."
    if admin.id == actor.id:
        return "This is you. Another admin must change your role or shut you out."
    if beyond := why_beyond(actor.role, admin.role, abilities):
        return f"You cannot manage {admin.name}, whose role {beyond}."
    return None


def why_not_edit(own: Role, role: Role, abilities: Catalogue) -> str | None:
    if role.is_magentos:
        return "This is Magento's role. Change it there, under System > Permissions > User Roles."
    if role.name == OWNER:
        return f"The role {OWNER} keeps every right."
    if role.name == own.name:
        return "This is your own role. An admin with another must change it."
    if beyond := why_beyond(own, role, abilities):
        return f"You cannot change this role, since it {beyond}."
    return None


def check_assigning(own: Role, role: Role, abilities: Catalogue) -> None:
    if beyond := why_beyond(own, role, abilities):
        raise Overreach(f"You cannot give out the role {role.name}, since it {beyond}.")


def check_saving(own: Role, before: Role, after: Role, abilities: Catalogue) -> None:
    """For a new role, `before` holds nothing."""
    if beyond := why_beyond(own, after, abilities):
        raise Overreach(f"You cannot save a role that {beyond}.")
    # A dormant right too, since its module may be installed later.
    if added := [right for right in after.resources - before.resources if not own.holds(right)]:
        raise Overreach(f"You cannot save a role that holds {min(added)}, which you do not.")
    # Each role has an allowance of its own, so more roles with the same limit would multiply it.
    if own.daily_refund_limit is not None and _refunds_more(after, before):
        raise Overreach("Your own refunds are limited, so you cannot let a role refund more than it does.")


@asynccontextmanager
async def in_turn(db: Connection, actor: Admin, right: str) -> AsyncIterator[Admin]:
    """One transaction for the checks and the change, with the actor as they are once it is their turn.

    Two owners who remove each other at the same moment would otherwise both succeed.
    """
    async with db.transaction():
        await db.execute("SELECT pg_advisory_xact_lock(hashtextextended('admins and roles', 0))")
        now = await admin_by_id(db, actor.id)
        if now is None or not now.can_act or not now.role.holds(right):
            raise Overreach("Your own account has just been changed, and may no longer do this.")
        had_owner = await _has_owner(db)
        yield now
        if had_owner and not await _has_owner(db):
            raise Overreach("That is the last owner who can sign in. Make someone else an owner first.")


async def _has_owner(db: Connection) -> bool:
    return bool(await db.fetchval("SELECT EXISTS (SELECT FROM admins WHERE role = $1 AND active)", OWNER))


def _could_use(role: Role, tool: Tool) -> bool:
    has_rights = all(role.holds(right) for right in (tool.right, *tool.more_rights) if right)
    return (
        has_rights
        and role.withheld_tools.isdisjoint((tool.name, *tool.guessed_names))
        and all(_could_use(role, named) for named in tool.stands_for)
    )


def _refunds_more(role: Role, than: Role) -> bool:
    allowance, other = (
        each.daily_refund_limit if each.holds(_REFUND) and not each.read_only else 0 for each in (role, than)
    )
    return other is not None and (allowance is None or allowance > other)
