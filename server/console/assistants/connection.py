"""One connection: narrow it, or mark it for scripts."""

import oauth
from server.access.admins import Admin, admin_by_id
from server.access.delegation import why_beyond
from server.access.grants import READ
from server.access.roles import MANAGE_CONNECTIONS, PAIR_CLIENTS
from server.console.assistants.areas import areas_among, ticked_areas
from server.console.assistants.connections import managed_connection
from server.console.page import Page, Visit, redirect
from workers.messages import Refusal, Response


async def _show(visit: Visit, error: str = "") -> Response:
    connection = await managed_connection(visit, visit.fields.uuid("id"))
    owner = await admin_by_id(visit.db, connection.subject)
    return visit.render(
        "connection.html",
        400 if error else 200,
        connection=connection,
        owner=owner,
        areas=areas_among(visit.runtime, connection.approved_areas),
        why_not_for_scripts=_why_not_for_scripts(visit, owner),
        done=visit.fields.one("done"),
        error=error,
    )


async def _change(visit: Visit) -> Response:
    connection = await managed_connection(visit, visit.fields.uuid("id"))
    editor = oauth.ConnectionEditor(
        visit.db, visit.runtime.oauth, connection.id, visit.admin.id, visit.address
    )
    match action := visit.fields.one("action"):
        case "narrow":
            try:
                areas = ticked_areas(visit, connection.approved_areas)
                await editor.narrow(scopes=[READ, *visit.fields.all("grant")], areas=areas)
            except oauth.InvalidValue as error:
                return await _show(visit, str(error))
        case "mark":
            if why := _why_not_for_scripts(visit, await admin_by_id(visit.db, connection.subject)):
                await visit.audit("console_refused", path=PAGE.path, reason=why)
                raise Refusal(403, why)
            await editor.mark_for_scripts(True)
        case "unmark":
            await editor.mark_for_scripts(False)
        case _:
            raise Refusal(400, "Choose one of the page's buttons.")
    return redirect(PAGE.path, id=connection.id, done=action)


def _why_not_for_scripts(visit: Visit, owner: Admin | None) -> str | None:
    """The mark is the one change here that gives a connection more than it had."""
    role = visit.admin.role
    if not role.holds(PAIR_CLIENTS) and not role.holds(MANAGE_CONNECTIONS):
        return f"Marking a connection for scripts needs the right {PAIR_CLIENTS}."
    if owner is None:
        return "Its admin has been removed."
    if beyond := why_beyond(role, owner.role, visit.runtime.abilities):
        return f"You cannot mark it for scripts, since it acts in a role that {beyond}."
    return None


PAGE = Page(path="/connections/one", right=None, get=_show, post=_change)
