"""The Admins page: everyone who may sign in, and for each local admin a page to manage them."""

import oauth
from server.access import admins, delegation, passwords, role_editing
from server.access.admins import Admin
from server.access.roles import MANAGE_ADMINS, Role
from server.console.page import Page, Visit, redirect
from server.console.paging import Paging
from server.console.permissions import forms
from server.errors import OperatorError
from workers.messages import Refusal, Response


async def _show(visit: Visit, status: int = 200, error: str | None = None) -> Response:
    common = {
        "roles": await _assignable(visit),
        "shortest_password": passwords.SHORTEST,
        "done": visit.fields.one("done"),
        "error": error,
    }
    if visit.fields.one("id"):
        admin = await _chosen(visit)
        return visit.render(
            "admin.html",
            status,
            admin=admin,
            obstacle=delegation.why_not_manage(visit.admin, admin, visit.runtime.abilities),
            connections=len(await oauth.list_connections(visit.db, subject=admin.id)),
            **common,
        )
    everyone = await admins.list_admins(visit.db)
    paging = Paging(visit, len(everyone))
    return visit.render("admins.html", status, admins=paging.of(everyone), paging=paging, **common)


async def _post(visit: Visit) -> Response:
    try:
        async with delegation.in_turn(visit.db, visit.admin, MANAGE_ADMINS) as actor:
            return await (_manage if visit.fields.one("id") else _add)(visit, actor)
    except OperatorError as error:
        return await _show(visit, await forms.status_of(visit, error), str(error))


async def _add(visit: Visit, actor: Admin) -> Response:
    name, password, role = visit.fields.one("name"), forms.new_password(visit), await _role(visit, actor)
    added = await admins.add_admin(visit.db, visit.runtime.oauth, name, password, role, forms.author(visit))
    return redirect(PAGE.path, id=added.id, done="add")


async def _manage(visit: Visit, actor: Admin) -> Response:
    db, config, by, admin = visit.db, visit.runtime.oauth, forms.author(visit), await _chosen(visit)
    if obstacle := delegation.why_not_manage(actor, admin, visit.runtime.abilities):
        raise delegation.Overreach(obstacle)
    match action := visit.fields.one("action"):
        case "role":
            await admins.set_role(db, config, admin, await _role(visit, actor), by)
        case "password":
            await admins.set_password(db, config, admin, forms.new_password(visit), by)
        case "clear_totp":
            await admins.disable_totp(db, config, admin, by)
        case "enable" | "disable":
            await admins.set_active(db, config, admin, action == "enable", by)
        case "remove":
            await admins.remove_admin(db, config, admin, by)
            return redirect(PAGE.path, done=action)
        case _:
            raise Refusal(400, "The form holds no action. Reload the page and try again.")
    return redirect(PAGE.path, id=admin.id, done=action)


async def _chosen(visit: Visit) -> Admin:
    if admin := await admins.admin_by_id(visit.db, visit.fields.one("id")):
        return admin
    raise oauth.NotFound("That admin has been removed.")


async def _role(visit: Visit, actor: Admin) -> str:
    role = await role_editing.find_role(visit.db, visit.fields.one("role"))
    delegation.check_assigning(actor.role, role, visit.runtime.abilities)
    return role.name


async def _assignable(visit: Visit) -> list[Role]:
    return [
        role
        for role in await role_editing.list_roles(visit.db)
        if not role.is_magentos and not delegation.why_beyond(visit.admin.role, role, visit.runtime.abilities)
    ]


PAGE = Page(path="/admins", menu="Admins", section="Permissions", right=MANAGE_ADMINS, get=_show, post=_post)
