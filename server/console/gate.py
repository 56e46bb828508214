"""What stands before every page: the session, the form's origin, the right, and errors turned into pages."""

from collections.abc import Sequence
from functools import partial

import structlog

import oauth
from server.access import policy, standing
from server.changes import switch
from server.console import from_magento, rendering, sessions, sign_in
from server.console.cookie import Cookie
from server.console.forms import posted_fields
from server.console.page import Fields, Page, View, Visit, redirect
from server.db.connection import OUTAGES
from server.runtime import Links
from server.web import Endpoint, Site, by_method
from workers.messages import Refusal, Request, Response

log = structlog.get_logger()


def site(pages: Sequence[Page]) -> Site:
    rendering.compile_templates()
    endpoints: dict[str, dict[str, Endpoint]] = {
        sign_in.PATH: {"GET": sign_in.show, "POST": sign_in.submit},
        from_magento.PATH: {"POST": from_magento.submit},
    }
    for page in (Page(path="/", right=None, get=_home), *pages):
        views = {"GET": page.get, "POST": page.post}
        endpoints[page.path] = {
            method: partial(_visit, pages, page, view) for method, view in views.items() if view
        }
    return {path: partial(_answer, by_method(methods)) for path, methods in endpoints.items()}


async def _answer(endpoint: Endpoint, request: Request, links: Links) -> Response:
    try:
        response = await endpoint(request, links)
    except Refusal as refusal:
        response = _problem(refusal.status, refusal.reason)
    except standing.StandingUnknown as unknown:
        response = _problem(503, f"{unknown} Local admins can still sign in, at {sign_in.PATH}.")
    except OUTAGES as error:
        log.error("database unavailable", cause=str(error) or type(error).__name__)
        response = _problem(503, "The database cannot be reached. Try again in a moment.")
        response.headers.append(("Retry-After", "5"))
    response.headers += rendering.headers_for(response)
    return response


async def _visit(pages: Sequence[Page], page: Page, view: View, request: Request, links: Links) -> Response:
    cookie = Cookie.sent(links.runtime, request)
    if cookie is None:
        return sign_in.ask(request)
    db = await links.database.connection()
    admin = await sessions.resume(db, cookie)
    admin = await standing.confirmed(links, admin) if admin else None
    if admin is None:
        return sign_in.ask(request)
    if request.method == "POST":
        fields = await posted_fields(links.runtime, request, cookie, page.upload_megabytes)
    else:
        fields = Fields(request.query)
    menu = [each for each in pages if each.menu and each.admits(admin)]
    visit = Visit(
        request=request,
        links=links,
        db=db,
        cookie=cookie,
        admin=admin,
        menu=menu,
        fields=fields,
        stop=await switch.current(db),
        policy=await policy.current(db),
    )
    try:
        if not page.admits(admin):
            await visit.audit("console_refused", path=page.path, right=page.right)
            raise Refusal(403, f"Your role, {admin.role.name}, lacks the right {page.right}. Ask an owner.")
        return await view(visit)
    except Refusal as refusal:
        return _problem(refusal.status, refusal.reason, visit)
    except oauth.AdminError as error:
        return _problem(404 if isinstance(error, oauth.NotFound) else 400, str(error), visit)


async def _home(visit: Visit) -> Response:
    return redirect(visit.menu[0].path)


def _problem(status: int, explanation: str, visit: Visit | None = None) -> Response:
    titles = {403: "Not allowed", 404: "No longer there", 503: "Back in a moment"}
    render = visit.render if visit else rendering.render
    return render("problem.html", status, title=titles.get(status, "That did not work"), text=explanation)
