"""The list of clients, and creating one."""

import oauth
from server.access.roles import MANAGE_CLIENTS
from server.console.assistants import client
from server.console.assistants.recipes import RECIPES
from server.console.page import Page, Visit
from server.console.paging import Paging
from workers.messages import Response


async def _show(visit: Visit) -> Response:
    search = visit.fields.one("search")
    paging = Paging(visit, await oauth.count_clients(visit.db, search))
    clients = await oauth.list_clients(visit.db, search, limit=paging.size, offset=paging.offset)
    return visit.render(
        "clients.html",
        clients=clients,
        connections=await oauth.count_by_client(visit.db, [each.id for each in clients]),
        unseen={
            client_id: document.client_name
            for client_id, document in oauth.BUILT_IN.items()
            if not await oauth.get_client(visit.db, client_id)
        },
        paging=paging,
        search=search,
        safeguards=await oauth.get_safeguards(visit.db),
        done=visit.fields.one("done"),
    )


async def _show_form(visit: Visit) -> Response:
    allowed = oauth.default_redirects(visit.runtime.oauth)
    if recipe := RECIPES.get(visit.fields.one("assistant")):
        later = [uri for uri in recipe.later_callbacks if uri in allowed]
        return _form(visit, recipe.name, client.lines([*recipe.callbacks, *later]))
    return _form(visit, "", client.lines(allowed))


async def _create(visit: Visit) -> Response:
    name, callbacks = visit.fields.one("name"), visit.fields.one("callbacks")
    try:
        created, secret = await oauth.create_client(
            visit.db,
            visit.runtime.oauth,
            name=name,
            redirect_uris=client.entries(callbacks),
            actor=visit.admin.id,
            address=visit.address,
        )
    except oauth.InvalidValue as error:
        return _form(visit, name, callbacks, str(error))
    return await client.screen(visit, created, secret=secret)


def _form(visit: Visit, name: str, callbacks: str, error: str = "") -> Response:
    return visit.render("client_new.html", 400 if error else 200, name=name, callbacks=callbacks, error=error)


PAGE = Page(path="/clients", menu="Clients", section="Assistants", right=MANAGE_CLIENTS, get=_show)
NEW = Page(path="/clients/new", right=MANAGE_CLIENTS, get=_show_form, post=_create)
