"""What holds for every client: the pairing window, the connector key and the allow-lists."""

import oauth
from server.access.roles import MANAGE_CLIENTS
from server.console.assistants.client import entries, lines
from server.console.assistants.window import window_of
from server.console.page import Page, Visit, redirect
from workers.messages import Refusal, Response


async def _show(visit: Visit, key: str = "", error: str = "") -> Response:
    safeguards = await oauth.get_safeguards(visit.db)
    return visit.render(
        "safeguards.html",
        400 if error else 200,
        safeguards=safeguards,
        addresses=visit.fields.one("addresses") if error else lines(safeguards.addresses),
        window=await window_of(visit),
        key=key,
        done=visit.fields.one("done"),
        error=error,
    )


async def _change(visit: Visit) -> Response:
    editor = oauth.SafeguardEditor(visit.db, visit.runtime.oauth, visit.admin.id, visit.address)
    match action := visit.fields.one("action"):
        case "require_window" | "waive_window":
            await editor.require_window(action == "require_window")
        case "new_key":
            return await _show(visit, key=await editor.new_key())
        case "remove_key":
            await editor.remove_key()
        case "addresses":
            try:
                await editor.allow_addresses(entries(visit.fields.one("addresses")))
            except oauth.InvalidValue as error:
                return await _show(visit, error=str(error))
        case _:
            raise Refusal(400, "Choose one of the page's buttons.")
    return redirect(PAGE.path, done=action)


PAGE = Page(path="/clients/safeguards", right=MANAGE_CLIENTS, get=_show, post=_change)
