"""The Tokens page: static tokens, which act as the admin who makes them."""

from datetime import timedelta

import oauth
from server.access import delegation
from server.access.admins import list_admins
from server.access.caller import in_person
from server.access.grants import READ
from server.access.roles import MANAGE_CONNECTIONS, MANAGE_TOKENS
from server.console.assistants.areas import areas_among
from server.console.offer import Offer
from server.console.page import Page, Visit, redirect
from server.console.paging import Paging
from server.console.permissions import forms
from server.errors import OperatorError
from server.session import Session
from workers.messages import Response

_LIFETIMES = {str(days): timedelta(days=days) for days in (7, 30, 90, 365)} | {"never": None}


async def _show(visit: Visit, status: int = 200, error: str | None = None, token: str = "") -> Response:
    tokens = await _visible(visit)
    paging = Paging(visit, len(tokens))
    return visit.render(
        "tokens.html",
        status,
        tokens=paging.of(tokens),
        every_area=areas_among(visit.runtime, None),
        paging=paging,
        everyones=visit.admin.role.holds(MANAGE_CONNECTIONS),
        admins={admin.id: admin.name for admin in await list_admins(visit.db)},
        offered=_offered(visit),
        lifetimes=_LIFETIMES,
        token=token,
        done=visit.fields.one("done"),
        error=error,
    )


async def _post(visit: Visit) -> Response:
    if visit.fields.one("revoke"):
        return await _revoke(visit)
    try:
        # In turn, or a token could be made just after its admin's tokens were all revoked.
        async with delegation.in_turn(visit.db, visit.admin, MANAGE_TOKENS):
            token = await _create(visit)
    except OperatorError as error:
        return await _show(visit, await forms.status_of(visit, error), str(error))
    except oauth.InvalidValue as error:
        return await _show(visit, 400, str(error))
    # In this answer, not after a redirect, for which it would have to be kept somewhere.
    return await _show(visit, token=token)


async def _create(visit: Visit) -> str:
    name, days = visit.fields.one("name").strip(), visit.fields.one("days")
    grants = {READ, *visit.fields.all("grant")}
    if beyond := grants.difference(_offered(visit)):
        known = beyond.intersection(visit.runtime.oauth.scopes)
        raise delegation.Overreach(f"You cannot give a token {min(known, default='that grant')}.")
    if days not in _LIFETIMES:
        raise OperatorError("Choose when the token expires.")
    # So that reloading the page which shows a token does not make another.
    if any((each.subject, each.client_name) == (visit.admin.id, name) for each in await _visible(visit)):
        raise OperatorError("You already have a token of that name. Choose another, or revoke it first.")
    return await oauth.create_static_token(
        visit.db,
        visit.runtime.oauth,
        subject=visit.admin.id,
        name=name,
        scopes=grants,
        for_scripts=bool(visit.fields.one("for_scripts")),
        lifetime=_LIFETIMES[days],
        address=visit.address,
    )


async def _revoke(visit: Visit) -> Response:
    token_id = visit.fields.uuid("revoke")
    if all(each.id != token_id for each in await _visible(visit)):
        raise oauth.NotFound("That token has already ended, or is not yours to revoke.")
    await oauth.revoke_connection(
        visit.db, visit.runtime.oauth, token_id, actor=visit.admin.id, address=visit.address
    )
    return redirect(PAGE.path, done="revoked")


async def _visible(visit: Visit) -> list[oauth.ConnectionInfo]:
    subject = None if visit.admin.role.holds(MANAGE_CONNECTIONS) else visit.admin.id
    return [each for each in await oauth.list_connections(visit.db, subject=subject) if each.is_static]


def _offered(visit: Visit) -> list[str]:
    runtime, access = visit.runtime, Session(visit.links, in_person(visit.admin, (), visit.policy)).access
    return Offer(access, list(runtime.abilities.values()), runtime.oauth.scopes).grants()


PAGE = Page(path="/tokens", menu="Tokens", section="Permissions", right=MANAGE_TOKENS, get=_show, post=_post)
