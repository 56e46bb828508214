"""The Connections page: an admin's own, or everyone's for one who manages them."""

from dataclasses import replace
from uuid import UUID

import oauth
from server.access.admins import list_admins
from server.access.grants import PERSONAL_DATA, write_grant
from server.access.roles import MANAGE_CONNECTIONS
from server.console.assistants.areas import areas_among
from server.console.assistants.window import window_of
from server.console.page import Page, Visit, redirect
from server.console.paging import Paging
from workers.messages import Refusal, Response

_KINDS = {
    "": ("All", oauth.ConnectionFilter()),
    "paired": ("Paired assistants", oauth.ConnectionFilter(trait="paired")),
    "static": ("Static tokens", oauth.ConnectionFilter(trait="static")),
    "writes": ("Can make changes", oauth.ConnectionFilter(scope=write_grant(""))),
    "personal": ("See personal data", oauth.ConnectionFilter(scope=PERSONAL_DATA)),
    "scripts": ("For scripts", oauth.ConnectionFilter(trait="for_scripts")),
    "idle": ("Unused for a week", oauth.ConnectionFilter(trait="idle")),
}


async def _show(visit: Visit) -> Response:
    asked = {name: visit.fields.one(name) for name in ("search", "admin", "kind", "client")}
    if asked["kind"] not in _KINDS:
        raise Refusal(400, f"There is no such kind. Choose from: {', '.join(filter(None, _KINDS))}.")
    everyones = visit.admin.role.holds(MANAGE_CONNECTIONS)
    wanted = replace(
        _KINDS[asked["kind"]][1],
        subject=(asked["admin"] or None) if everyones else visit.admin.id,
        client_id=asked["client"] or None,
        search=asked["search"],
    )
    paging = Paging(visit, await wanted.count(visit.db))
    return visit.render(
        "connections.html",
        connections=await wanted.fetch(visit.db, paging.size, paging.offset),
        every_area=areas_among(visit.runtime, None),
        paging=paging,
        asked=asked,
        kinds={name: label for name, (label, _) in _KINDS.items() if name},
        everyones=everyones,
        admins={admin.id: admin.name for admin in await list_admins(visit.db)} if everyones else {},
        window=await window_of(visit),
        done=visit.fields.one("done"),
    )


async def _revoke(visit: Visit) -> Response:
    connection = await managed_connection(visit, visit.fields.uuid("revoke"))
    await oauth.revoke_connection(
        visit.db, visit.runtime.oauth, connection.id, actor=visit.admin.id, address=visit.address
    )
    return redirect(PAGE.path, done="revoked")


async def managed_connection(visit: Visit, connection_id: UUID) -> oauth.ConnectionInfo:
    found = await oauth.get_connection(visit.db, connection_id)
    if found and (found.subject == visit.admin.id or visit.admin.role.holds(MANAGE_CONNECTIONS)):
        return found
    raise oauth.NotFound("That connection has already ended, or is not yours to manage.")


PAGE = Page(
    path="/connections", menu="Connections", section="Assistants", right=None, get=_show, post=_revoke
)
