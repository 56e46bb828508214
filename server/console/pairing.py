"""The page on which an admin enters a pairing code."""

import oauth
from server.access.roles import PAIR_CLIENTS
from server.console import review
from server.console.page import Page, Visit
from workers.messages import Response


async def _show(visit: Visit) -> Response:
    return visit.render("pairing.html", done=visit.fields.one("done"), code="", error="")


async def _enter(visit: Visit) -> Response:
    code = visit.fields.one("code")
    try:
        request = await oauth.find_request(
            visit.db, visit.runtime.oauth, code, subject=visit.admin.id, address=visit.address
        )
    except oauth.WrongCode as error:
        return visit.render("pairing.html", 400, done="", code=code, error=error)
    except oauth.LockedOut as error:
        response = visit.render("pairing.html", 429, done="", code=code, error=error)
        response.headers.append(("Retry-After", str(error.retry_after)))
        return response
    return review.begin(visit, request)


PAGE = Page(path="/pair", menu="Pair", section="Assistants", right=PAIR_CLIENTS, get=_show, post=_enter)
