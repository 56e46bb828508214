"""One client: its rules, its secret, and disabling or deleting it."""

from collections.abc import Collection, Iterable

import oauth
from server.access.admins import list_admins
from server.access.roles import MANAGE_CLIENTS, MANAGE_CONNECTIONS, PAIR_CLIENTS
from server.console.assistants.areas import areas_among
from server.console.page import Fields, Page, Visit, redirect
from workers.messages import Refusal, Response

_NO_BROWSER = "none"


async def _show(visit: Visit) -> Response:
    client_id = visit.fields.one("id")
    await oauth.know_built_in(visit.db, client_id)
    return await screen(visit, await oauth.existing_client(visit.db, client_id))


async def _change(visit: Visit) -> Response:
    db, config = visit.db, visit.runtime.oauth
    client = await oauth.existing_client(db, visit.fields.one("id"))
    who = {"actor": visit.admin.id, "address": visit.address}
    match action := visit.fields.one("action"):
        case "save" | "save_and_end":
            try:
                return await _save(visit, client, confirmed=action == "save_and_end")
            except oauth.InvalidValue as error:
                return await screen(visit, client, error=str(error))
        case "disable" | "enable":
            await oauth.set_client_disabled(db, config, client.id, disabled=action == "disable", **who)
            return redirect(PAGE.path, id=client.id, done=action)
        case "rotate":
            return await screen(
                visit, client, secret=await oauth.rotate_client_secret(db, config, client.id, **who)
            )
        case "delete":
            await oauth.delete_client(db, config, client.id, **who)
            return redirect("/clients", done=action)
    raise Refusal(400, "Choose one of the page's buttons.")


async def _save(visit: Visit, client: oauth.Client, *, confirmed: bool) -> Response:
    if visit.fields.one("seen") != _fingerprint(visit, client):
        raise oauth.InvalidValue(
            "The rules have been changed since you opened this page. Open the client again to see how, or "
            "save again to put yours in their place."
        )
    rules = await _rules(visit, client)
    if not confirmed and (ending := await _connections_of_others(visit, client, rules["approvers"])):
        return await screen(visit, client, ending=ending)
    ended = await oauth.set_client_rules(
        visit.db, visit.runtime.oauth, client.id, rules, actor=visit.admin.id, address=visit.address
    )
    return redirect(PAGE.path, id=client.id, done="save_and_end" if ended else "save")


async def screen(
    visit: Visit, client: oauth.Client, *, secret: str = "", error: str = "", ending: int = 0
) -> Response:
    """A secret is in the answer to the form that made it and nowhere else, least of all in a URL."""
    return visit.render(
        "client.html",
        400 if error else 200,
        client=client,
        rules=visit.fields if error or ending else _as_form(visit, client),
        seen=_fingerprint(visit, client),
        ending=ending,
        admins=await _possible_approvers(visit, client),
        areas=_possible_areas(visit, client),
        connections=await oauth.ConnectionFilter(client_id=client.id).count(visit.db),
        sees_connections=visit.admin.role.holds(MANAGE_CONNECTIONS),
        may_pair=visit.admin.role.holds(PAIR_CLIENTS),
        has_key=(await oauth.get_safeguards(visit.db)).key_made_at is not None,
        secret=secret,
        done=visit.fields.one("done"),
        error=error,
    )


def entries(text: str) -> list[str]:
    """Of a list that was typed one to a line, or with spaces after commas."""
    return [entry for word in text.split() if (entry := word.strip(","))]


def lines(values: Iterable[object] | None) -> str:
    return "\n".join(map(str, values or ()))


def _as_form(visit: Visit, client: oauth.Client) -> Fields:
    return Fields(
        [
            *(("approver", each) for each in client.approvers or ()),
            *(("area", each) for each in areas_among(visit.runtime, client.areas)),
            ("second_approval", client.second_approval),
            ("addresses", lines(client.addresses)),
            ("origins", _NO_BROWSER if client.origins == [] else lines(client.origins)),
            ("needs_key", "yes" if client.needs_key else ""),
            ("callbacks", lines(client.redirect_uris)),
        ]
    )


def _fingerprint(visit: Visit, client: oauth.Client) -> str:
    return oauth.digest(str(_as_form(visit, client).pairs)).hex()


async def _connections_of_others(
    visit: Visit, client: oauth.Client, approvers: Collection[str] | None
) -> int:
    if approvers is None:
        return 0
    connections = await oauth.ConnectionFilter(client_id=client.id).fetch(visit.db)
    return sum(each.subject not in approvers for each in connections)


async def _rules(visit: Visit, client: oauth.Client) -> oauth.RuleChanges:
    form = visit.fields
    approvers, areas, origins = set(form.all("approver")), set(form.all("area")), entries(form.one("origins"))
    possible_areas = set(_possible_areas(visit, client))
    if approvers.difference(await _possible_approvers(visit, client)) or areas - possible_areas:
        raise oauth.InvalidValue("An admin or an area that you ticked is no longer there. Check the rest.")
    if form.one("second_approval") not in list(oauth.SecondApproval):
        raise oauth.InvalidValue("Choose what a second approval does.")
    rules = oauth.RuleChanges(
        approvers=approvers or None,
        areas=None if areas == possible_areas else areas,
        second_approval=oauth.SecondApproval(form.one("second_approval")),
        addresses=entries(form.one("addresses")),
        origins=[] if origins == [_NO_BROWSER] else origins or None,
        needs_key=bool(form.one("needs_key")),
    )
    if client.kind is oauth.ClientKind.CREATED:
        rules["redirect_uris"] = entries(form.one("callbacks"))
    return rules


async def _possible_approvers(visit: Visit, client: oauth.Client) -> dict[str, str]:
    """One who is chosen stays on offer whatever became of them, or the next save would lift the limit."""
    chosen = client.approvers or ()
    names = {
        admin.id: admin.name
        for admin in await list_admins(visit.db)
        if admin.id in chosen or (admin.can_act and admin.role.holds(PAIR_CLIENTS))
    }
    return names | {admin_id: "A removed admin" for admin_id in chosen if admin_id not in names}


def _possible_areas(visit: Visit, client: oauth.Client) -> list[str]:
    return sorted({*areas_among(visit.runtime, None), *(client.areas or ())})


PAGE = Page(path="/clients/one", right=MANAGE_CLIENTS, get=_show, post=_change)
