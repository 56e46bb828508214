"""Signing in with a password, which is open to anybody, and signing out."""

import re

import oauth
from server.console import rendering, sessions
from server.console.cookie import Cookie
from server.console.forms import posted_fields
from server.console.page import Fields, Page, Visit, redirect
from server.runtime import Links, Runtime
from workers.messages import Request, Response

PATH = "/sign-in"

_REFUSED = "The name, password or authenticator code is wrong. Each authenticator code works only once."
_OUR_PAGE = re.compile(r"(/[a-z-]+)+(\?[A-Za-z0-9=&%+._~-]{0,1000})?")


def ask(request: Request) -> Response:
    """Send a visitor here, and afterwards to the page that they wanted."""
    wanted = f"{request.path}?{request.query_string}".removesuffix("?")
    comes_back = request.method == "GET" and _OUR_PAGE.fullmatch(wanted)
    return redirect(PATH, next=wanted) if comes_back else redirect(PATH)


async def show(request: Request, links: Links) -> Response:
    fields, cookie = Fields(request.query), Cookie.sent(links.runtime, request)
    admin = await sessions.resume(await links.database.connection(), cookie) if cookie else None
    # While Magento is away, its admins need this form to sign in as a local one.
    if admin and not admin.is_due:
        return redirect(_destination(fields))
    return _form(links.runtime, cookie, _destination(fields))


async def submit(request: Request, links: Links) -> Response:
    runtime = links.runtime
    earlier = Cookie.sent(runtime, request)
    fields = await posted_fields(runtime, request, earlier)
    name, password, code = map(fields.one, ("name", "password", "code"))
    destination, address = _destination(fields), request.client_address
    db = await links.database.connection()
    try:
        cookie = await sessions.begin(db, runtime, name=name, password=password, code=code, address=address)
    except oauth.Throttled as error:
        response = _form(runtime, earlier, destination, 429, name, str(error))
        response.headers.append(("Retry-After", str(error.retry_after)))
        return response
    if cookie is None:
        return _form(runtime, earlier, destination, 403, name, _REFUSED)
    return Response.see_other(destination, [cookie.header()])


async def _sign_out(visit: Visit) -> Response:
    await sessions.end(visit.db, visit.cookie)
    await visit.audit("signed_out")
    return Response.see_other(PATH, [Cookie.new(visit.runtime).header()])


def _destination(fields: Fields) -> str:
    wanted = fields.one("next")
    return wanted if _OUR_PAGE.fullmatch(wanted) else "/"


def _form(
    runtime: Runtime,
    sent: Cookie | None,
    destination: str,
    status: int = 200,
    name: str = "",
    error: str = "",
) -> Response:
    cookie = sent or Cookie.new(runtime)
    response = rendering.render(
        "sign_in.html",
        status,
        csrf=cookie.csrf,
        destination=destination,
        name=name,
        error=error,
        has_companion=runtime.model.companion is not None,
    )
    if sent is None:
        response.headers.append(cookie.header())
    return response


SIGN_OUT = Page(path="/sign-out", right=None, post=_sign_out)
