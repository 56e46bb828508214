"""The Set-up page: what to copy into each assistant, and what is still in its way."""

from urllib.parse import urlsplit

import oauth
from server.access.roles import MANAGE_CLIENTS, PAIR_CLIENTS
from server.console.assistants.obstacles import Attempt
from server.console.assistants.recipes import RECIPES, Recipe, Target, over_stdio
from server.console.assistants.window import window_of
from server.console.page import Page, Visit
from server.settings import LOOPBACK_HOSTS
from workers.messages import Response

_MOST_CLIENTS = 200  # in the list to choose from; a client's own page links here for any


async def _show(visit: Visit) -> Response:
    chosen = visit.fields.one("assistant") or next(iter(RECIPES))
    if chosen not in RECIPES:
        raise oauth.NotFound(f"There is no set-up for that assistant. Choose from: {', '.join(RECIPES)}.")
    created = await _chosen_client(visit)
    safeguards = await oauth.get_safeguards(visit.db)
    attempts = {key: await _attempt(visit, recipe, created, safeguards) for key, recipe in RECIPES.items()}
    attempt, config = attempts[chosen], visit.runtime.oauth
    target = Target(config.resource, created.id if created else None, attempt.needs_key)
    is_local = urlsplit(config.public_url).hostname in LOOPBACK_HOSTS
    clients = {each.id: each for each in await oauth.list_clients(visit.db, limit=_MOST_CLIENTS)}
    clients |= {created.id: created} if created else {}
    return visit.render(
        "set_up.html",
        recipes=RECIPES,
        chosen=chosen,
        obstacles={key: each.obstacles() for key, each in attempts.items()},
        steps=attempt.recipe.steps(target),
        stdio_steps=over_stdio(visit.admin.name, visit.runtime.settings.state_dir) if is_local else [],
        is_local=is_local,
        created=created,
        clients=[each for each in clients.values() if _is_theirs(visit, each)],
        may_create=visit.admin.role.holds(MANAGE_CLIENTS),
        window=None if created else await window_of(visit),
    )


async def _chosen_client(visit: Visit) -> oauth.Client | None:
    if not (client_id := visit.fields.one("client")):
        return None
    client = await oauth.get_client(visit.db, client_id)
    if client is None or not _is_theirs(visit, client):
        raise oauth.NotFound("That client has been deleted, or is not one that you may approve.")
    return client


def _is_theirs(visit: Visit, client: oauth.Client) -> bool:
    """A created client's id lets anyone begin a request outside the window, so not everybody is shown it."""
    concerns_them = client.may_be_approved_by(visit.admin.id) or visit.admin.role.holds(MANAGE_CLIENTS)
    return client.kind is oauth.ClientKind.CREATED and concerns_them


async def _attempt(
    visit: Visit, recipe: Recipe, created: oauth.Client | None, safeguards: oauth.Safeguards
) -> Attempt:
    client = created or (await oauth.get_client(visit.db, recipe.document) if recipe.document else None)
    return Attempt(
        recipe=recipe,
        config=visit.runtime.oauth,
        allowed_origins=visit.runtime.settings.allowed_origins,
        safeguards=safeguards,
        client=client,
        why_not_approvable=await oauth.why_not_approvable(visit.db, client, visit.admin.id)
        if client
        else None,
    )


PAGE = Page(path="/set-up", menu="Set-up", section="Assistants", right=PAIR_CLIENTS, get=_show)
