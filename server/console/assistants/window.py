"""Opening and closing the pairing window, from any page that shows it."""

from dataclasses import dataclass
from datetime import datetime

import oauth
from server.access.roles import PAIR_CLIENTS
from server.console.page import Page, Visit, redirect
from workers.messages import Refusal, Response

_SHOWN_ON = ("/pair", "/connections", "/clients/safeguards")


@dataclass(frozen=True)
class Window:
    ends_at: datetime | None  # None: it is closed


async def window_of(visit: Visit) -> Window | None:
    """None if this server needs none, or this admin cannot open it."""
    if not PAGE.admits(visit.admin):
        return None
    safeguards = await oauth.get_safeguards(visit.db)
    return Window(safeguards.window_ends_at) if safeguards.needs_window else None


async def _change(visit: Visit) -> Response:
    editor = oauth.SafeguardEditor(visit.db, visit.runtime.oauth, visit.admin.id, visit.address)
    match visit.fields.one("window"):
        case "open":
            await editor.open_window()
        case "close":
            await editor.close_window()
        case _:
            raise Refusal(400, "Choose one of the page's buttons.")
    back, assistant = visit.fields.one("back"), visit.fields.one("assistant")
    if assistant:
        return redirect("/set-up", assistant=assistant)
    return redirect(back if back in _SHOWN_ON else _SHOWN_ON[0])


PAGE = Page(path="/pair/window", right=PAIR_CLIENTS, post=_change)
