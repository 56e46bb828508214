"""The review screen: who is asking, what they would get, and the admin's decision."""

from collections.abc import Sequence

import oauth
from server.access.grants import READ
from server.access.narrowing import PROFILES
from server.access.roles import PAIR_CLIENTS
from server.console.assistants.areas import areas_among
from server.console.offer import Offer
from server.console.page import Page, Visit, redirect
from server.tools.kit.tool import Tool
from workers.messages import Refusal, Response


def begin(visit: Visit, request: oauth.PendingRequest) -> Response:
    """The requester knows the request's id, so the proof keeps them from sending a link to this screen."""
    return redirect(PAGE.path, request=request.id, proof=visit.cookie.sign(f"review {request.id}"))


async def _show(visit: Visit) -> Response:
    return await _screen(visit, await _request(visit), [READ], None)


async def _decide(visit: Visit) -> Response:
    request, decision = await _request(visit), visit.fields.one("decision")
    db, config, subject = visit.db, visit.runtime.oauth, visit.admin.id
    if decision == "deny":
        await oauth.deny(db, config, request.id, subject=subject, address=visit.address)
        return redirect("/pair", done="denied")

    grants, profile = [READ, *visit.fields.all("grant")], visit.fields.one("profile") or None
    if profile is not None and profile not in PROFILES:
        raise Refusal(400, f"There is no such profile. Choose from: {', '.join(PROFILES)}.")
    if decision != "approve":
        return await _screen(visit, request, grants, profile)
    if why := await oauth.why_not_approvable(db, request.client, subject):
        await visit.audit("console_refused", path=PAGE.path, client_id=request.client.id, reason=why)
        return await _screen(visit, request, grants, profile, "Nothing was approved.")
    if beyond := set(grants).difference(Offer.of(visit, request).grants()):
        await visit.audit(
            "console_refused", path=PAGE.path, grants=sorted(beyond.intersection(config.scopes))
        )
        error = (
            f"You cannot give this client {min(beyond)[:64]}. Nothing was approved: check the choices below."
        )
        return await _screen(visit, request, grants, profile, error)
    if (areas := _areas_kept(visit, request.client)) == []:
        return await _screen(visit, request, grants, profile, "Leave it at least one area, or deny it.")
    await oauth.approve(
        db,
        config,
        request.id,
        subject=subject,
        scopes=grants,
        profile=profile,
        areas=areas,
        for_scripts=False,
        address=visit.address,
    )
    return redirect("/pair", done="approved")


async def _request(visit: Visit) -> oauth.PendingRequest:
    request_id = visit.fields.uuid("request")
    if not visit.cookie.signed(f"review {request_id}", visit.fields.one("proof")):
        raise Refusal(
            403, "A review opens only in the session in which its code was entered. Enter the code."
        )
    return await oauth.get_request(visit.db, request_id)


def _areas_kept(visit: Visit, client: oauth.Client) -> list[str] | None:
    """None unless the admin shuts it out of some."""
    shut = visit.fields.all("shut")
    return [area for area in areas_among(visit.runtime, client.areas) if area not in shut] if shut else None


async def _screen(
    visit: Visit, request: oauth.PendingRequest, grants: Sequence[str], profile: str | None, error: str = ""
) -> Response:
    offer = Offer.of(visit, request)
    narrowed = offer.kept_to(_areas_kept(visit, request.client))
    offered, in_profile = offer.grants(), narrowed.grants(profile)
    ticked = [grant for grant in offered if grant in grants]
    tools = narrowed.tools(ticked, profile)
    return visit.render(
        "review.html",
        403 if error else 200,
        request=request,
        proof=visit.fields.one("proof"),
        profiles=PROFILES,
        profile=profile,
        offered=offered,
        ticked=ticked,
        idle=[grant for grant in ticked if grant not in in_profile],
        tools=tools,
        raw=[each for each in tools if "." in each.name],
        areas=_by_area(tools),
        possible_areas=areas_among(visit.runtime, request.client.areas),
        shut=visit.fields.all("shut"),
        obstacle=await oauth.why_not_approvable(visit.db, request.client, visit.admin.id),
        replaces=await oauth.would_replace(visit.db, request.client, visit.admin.id),
        error=error,
    )


def _by_area(tools: Sequence[Tool]) -> dict[str, list[Tool]]:
    """Writes lead their area, and areas with writes lead the list."""
    areas: dict[str, list[Tool]] = {}
    for tool in sorted(tools, key=lambda tool: (not tool.writes, tool.area, "." in tool.name)):
        areas.setdefault(tool.area, []).append(tool)
    return areas


PAGE = Page(path="/review", right=PAIR_CLIENTS, get=_show, post=_decide)
