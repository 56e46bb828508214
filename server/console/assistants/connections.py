"""The Connections page: an admin's own, or everyone's for one who manages them."""

import oauth
from server.access.admins import list_admins
from server.access.roles import MANAGE_CONNECTIONS
from server.console.page import Page, Visit, redirect
from workers.messages import Response


async def _show(visit: Visit) -> Response:
    return visit.render(
        "connections.html",
        connections=await _visible(visit),
        everyones=visit.admin.role.holds(MANAGE_CONNECTIONS),
        admins={admin.id: admin.name for admin in await list_admins(visit.db)},
        done=visit.fields.one("done"),
    )


async def _revoke(visit: Visit) -> Response:
    connection_id = visit.fields.uuid("revoke")
    if all(connection.id != connection_id for connection in await _visible(visit)):
        raise oauth.NotFound("That connection has already ended, or is not yours to revoke.")
    await oauth.revoke_connection(
        visit.db, visit.runtime.oauth, connection_id, actor=visit.admin.id, address=visit.address
    )
    return redirect(PAGE.path, done="revoked")


async def _visible(visit: Visit) -> list[oauth.ConnectionInfo]:
    everyones = visit.admin.role.holds(MANAGE_CONNECTIONS)
    return await oauth.list_connections(visit.db, subject=None if everyones else visit.admin.id)


PAGE = Page(
    path="/connections", menu="Connections", section="Assistants", right=None, get=_show, post=_revoke
)
