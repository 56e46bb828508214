"""The Roles page: the list, and one form to create, read or change a role."""

from collections import Counter, defaultdict
from dataclasses import replace

import oauth
from server.access import admins, delegation, role_editing
from server.access.rights import OUR_RIGHTS, rights_of_tools
from server.access.roles import EVERYTHING, MANAGE_ROLES, PAIR_CLIENTS, RESOURCE, Role
from server.changes.planning import digest
from server.console.page import Page, Visit, redirect
from server.console.paging import Paging
from server.console.permissions import forms
from server.errors import OperatorError
from server.tools.extensions import dormant, in_every_fork
from server.tools.kit.tool import Tool
from workers.messages import Response

_NOTHING = Role("", frozenset())
_MOST_TYPED = 1000
_LONGEST_TYPED = 200


async def _get(visit: Visit) -> Response:
    if stored := await _stored(visit, "role"):
        return await _form(visit, stored, stored)
    if like := await _stored(visit, "like"):
        return await _form(visit, None, replace(like, name=""))
    if visit.fields.one("new"):
        own = visit.admin.role
        return await _form(
            visit, None, Role("", frozenset({PAIR_CLIENTS}), own.withheld_tools, own.read_only)
        )
    roles = await role_editing.list_roles(visit.db)
    paging = Paging(visit, len(roles))
    return visit.render(
        "roles.html",
        roles=[_awake(visit, each) for each in paging.of(roles)],
        paging=paging,
        holders=Counter(admin.role.name for admin in await admins.list_admins(visit.db)),
        everything=EVERYTHING,
        done=visit.fields.one("done"),
    )


async def _post(visit: Visit) -> Response:
    try:
        async with delegation.in_turn(visit.db, visit.admin, MANAGE_ROLES) as actor:
            return await _change(visit, actor.role, await _stored(visit, "role"))
    except OperatorError as error:
        status, stored = await forms.status_of(visit, error), await _stored(visit, "role")
        # What was typed is kept, unless it was typed over a role that has since changed.
        is_moot = stored and (visit.fields.one("delete") or visit.fields.one("version") != _version(stored))
        return await _form(visit, stored, stored if stored and is_moot else None, status, str(error))


async def _change(visit: Visit, own: Role, stored: Role | None) -> Response:
    db, abilities, by = visit.db, visit.runtime.abilities, forms.author(visit)
    if stored and (obstacle := delegation.why_not_edit(own, stored, abilities)):
        raise delegation.Overreach(obstacle)
    if stored and visit.fields.one("version") != _version(stored):
        raise OperatorError("Someone has changed this role since you opened it. This is how it is now.")
    if stored and visit.fields.one("delete"):
        await role_editing.remove_role(db, stored, by)
        return redirect(PAGE.path, done="deleted")
    role = _checked(visit, stored or _NOTHING, _typed(visit, stored))
    role = replace(role, resources=role.resources | _unseen(visit, stored or _NOTHING, role))
    delegation.check_saving(own, stored or _NOTHING, role, abilities)
    await (role_editing.save_role if stored else role_editing.add_role)(db, role, by)
    return redirect(PAGE.path, role=role.name, done="saved")


def _typed(visit: Visit, stored: Role | None) -> Role:
    """Ticked boxes and typed lists share their fields' names."""
    rights, withheld = (
        frozenset(" ".join(visit.fields.all(name)).replace(",", " ").split())
        for name in ("right", "withhold")
    )
    name = stored.name if stored else visit.fields.one("name").strip()
    return Role(name, rights, withheld, read_only=bool(visit.fields.one("read_only")))


def _awake(visit: Visit, role: Role) -> Role:
    return replace(role, resources=role.resources - dormant(role.resources, visit.runtime.model.modules))


def _unseen(visit: Visit, before: Role, typed: Role) -> set[str]:
    """The dormant rights, which the form left out, except where their fork's box has been unticked."""
    shown = _awake(visit, before).resources
    unticked = shown - typed.resources
    return {each for each in before.resources - shown if unticked.isdisjoint(in_every_fork(each))}


def _checked(visit: Visit, before: Role, typed: Role) -> Role:
    words = [*typed.resources, *typed.withheld_tools]
    if len(words) > _MOST_TYPED or any(len(word) > _LONGEST_TYPED for word in words):
        raise OperatorError(f"Name at most {_MOST_TYPED} rights and tools, of {_LONGEST_TYPED} characters.")
    for right in sorted(typed.resources - before.resources):
        if not RESOURCE.fullmatch(right):
            raise OperatorError(f"{right!r} is no ACL resource. They look like Magento_Sales::emails.")
    role_editing.with_tools(before, typed.withheld_tools, (), visit.runtime.abilities)
    limit = role_editing.refund_limit(visit.fields.one("refund_limit").strip() or "none")
    return replace(typed, daily_refund_limit=limit)


async def _form(
    visit: Visit, stored: Role | None, role: Role | None, status: int = 200, error: str | None = None
) -> Response:
    """With no `role` to show, it shows the form as it was sent."""
    limit = visit.fields.one("refund_limit") if role is None else role.daily_refund_limit
    role, catalogue = _awake(visit, role) if role else _typed(visit, stored), visit.runtime.catalogue
    rights = rights_of_tools(catalogue)
    with_a_box = {EVERYTHING, *OUR_RIGHTS, *(right for area in rights.values() for right in area)}
    tools: dict[str, list[Tool]] = defaultdict(list)
    for tool in sorted(catalogue.values(), key=lambda tool: (tool.area, not tool.writes, tool.title)):
        tools[tool.area].append(tool)
    everyone = await admins.list_admins(visit.db)
    return visit.render(
        "role.html",
        status,
        stored=stored,
        version=stored and _version(stored),
        role=role,
        refund_limit="" if limit is None else limit,
        obstacle=stored and delegation.why_not_edit(visit.admin.role, stored, visit.runtime.abilities),
        holders=[admin.name for admin in everyone if stored and admin.role.name == stored.name],
        everything=EVERYTHING,
        our_rights=OUR_RIGHTS,
        rights=rights,
        other_rights=sorted(role.resources - with_a_box),
        tools=tools,
        other_tools=sorted(role.withheld_tools - catalogue.keys()),
        done=visit.fields.one("done"),
        error=error,
    )


async def _stored(visit: Visit, field: str) -> Role | None:
    name = visit.fields.one(field)
    try:
        return await role_editing.find_role(visit.db, name) if name else None
    except OperatorError as error:
        raise oauth.NotFound(str(error)) from None


def _version(role: Role) -> str:
    return digest(
        [sorted(role.resources), sorted(role.withheld_tools), role.read_only, role.daily_refund_limit]
    )


PAGE = Page(path="/roles", menu="Roles", section="Permissions", right=MANAGE_ROLES, get=_get, post=_post)
