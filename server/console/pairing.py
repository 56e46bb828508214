"""The page on which an admin enters a pairing code."""

import oauth
from server.access.roles import PAIR_CLIENTS
from server.console import review
from server.console.assistants.window import window_of
from server.console.page import Page, Visit
from workers.messages import Response


async def _show(visit: Visit) -> Response:
    return await _screen(visit, done=visit.fields.one("done"))


async def _enter(visit: Visit) -> Response:
    code = visit.fields.one("code")
    try:
        request = await oauth.find_request(
            visit.db, visit.runtime.oauth, code, subject=visit.admin.id, address=visit.address
        )
    except oauth.WrongCode as error:
        return await _screen(visit, 400, code=code, error=str(error))
    except oauth.LockedOut as error:
        response = await _screen(visit, 429, code=code, error=str(error))
        response.headers.append(("Retry-After", str(error.retry_after)))
        return response
    return review.begin(visit, request)


async def _screen(
    visit: Visit, status: int = 200, done: str = "", code: str = "", error: str = ""
) -> Response:
    return visit.render(
        "pairing.html", status, done=done, code=code, error=error, window=await window_of(visit)
    )


PAGE = Page(path="/pair", menu="Pair", section="Assistants", right=PAIR_CLIENTS, get=_show, post=_enter)
