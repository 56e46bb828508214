"""`storehand pair`: the console's review screen, in a terminal."""

from dataclasses import dataclass, replace
from typing import Annotated

import typer

import oauth
from server.access.caller import Caller
from server.access.decision import Access
from server.access.narrowing import PROFILES
from server.access.roles import PAIR_CLIENTS
from server.cli import new_cli
from server.cli.acting import AdminOption, ForScripts, ScopeOption, acting_admin
from server.cli.client import parse_areas
from server.cli.database import Installation, on_database
from server.cli.known import known_abilities, with_known_grants
from server.cli.output import counted, moment, note, print_table
from server.cli.prompts import at_terminal, confirm
from server.errors import OperatorError
from server.magento.model import StoreModel
from server.magento.names import suggest
from server.tools.kit.tool import Tool

cli = new_cli()

_WARNING = (
    "Anyone can begin a request and send you its code. Approve only one that you began, "
    "or that someone you trust began just now."
)
_LOOPBACK_WARNING = "It returns to the requester's own computer, where any program could use this name."


@dataclass(frozen=True)
class _Choices:
    admin: str | None
    scopes: list[str]
    profile: str | None
    areas: list[str] | None
    for_scripts: bool


@dataclass(frozen=True)
class _Review:
    request: oauth.PendingRequest
    caller: Caller
    tools: list[Tool]
    obstacle: str | None
    replaces: int


@cli.command()
def pair(
    code: Annotated[str, typer.Argument(help="The 8 characters on the client's sign-in page.")],
    admin: AdminOption = None,
    scope: ScopeOption = None,
    profile: Annotated[
        str | None, typer.Option(metavar="NAME", help=f"Limit the tools to one of: {', '.join(PROFILES)}.")
    ] = None,
    area: Annotated[
        list[str] | None, typer.Option(help="Keep it to this area of tools; repeat, or use commas.")
    ] = None,
    for_scripts: ForScripts = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Approve without asking.")] = False,
    deny: Annotated[bool, typer.Option("--deny", help="Refuse the request.")] = False,
) -> None:
    """Show who is asking with this code and what they would get, and approve or deny it."""
    if yes and deny:
        raise OperatorError("Give --yes or --deny, not both.")
    if profile is not None and profile not in PROFILES:
        raise OperatorError(f"There is no profile {profile!r}. {suggest(profile, PROFILES)}")
    choices = _Choices(admin, scope or [], profile, parse_areas(area) if area else None, for_scripts)
    review = on_database(lambda at: _review(at, code, choices))
    _show(review)
    if deny:
        on_database(lambda at: _deny(at, review))
        print("Denied.")
    elif review.obstacle:
        raise OperatorError(review.obstacle)
    elif yes or (at_terminal() and confirm("Approve?")):
        on_database(lambda at: _approve(at, review))
        print("Approved. The sign-in page goes on by itself.")
    else:
        raise OperatorError("The request is still waiting: approve it with --yes, or refuse it with --deny.")


async def _review(at: Installation, code: str, choices: _Choices) -> _Review:
    caller = await acting_admin(await with_known_grants(at), choices.admin, choices.scopes)
    if not caller.role.holds(PAIR_CLIENTS):
        raise OperatorError(f"{caller.admin} may not pair clients: their role lacks {PAIR_CLIENTS}.")
    request = await oauth.find_request(at.db, at.config, code, subject=caller.admin_id, address=None)
    kept_to = oauth.areas_to_approve(request.client, choices.areas)
    areas = None if kept_to is None else frozenset(kept_to)
    caller = replace(caller, areas=areas, profile=choices.profile, for_scripts=choices.for_scripts)
    abilities, model = await known_abilities(at)
    # The grants outlast the switch, which the daemon may anyway have set otherwise than this shell.
    access = Access(caller, model or StoreModel(), allow_writes=True)
    obstacle = await oauth.why_not_approvable(at.db, request.client, caller.admin_id)
    replaces = await oauth.would_replace(at.db, request.client, caller.admin_id)
    return _Review(request, caller, list(filter(access.opens, abilities.values())), obstacle, replaces)


def _show(review: _Review) -> None:
    request, caller = review.request, review.caller
    raw = [each for each in review.tools if "." in each.name]
    tools = [each for each in review.tools if "." not in each.name]
    writes, raw_writes = (sorted(each.name for each in some if each.writes) for some in (tools, raw))
    rows = {
        "Client": _who(request.client),
        "Returns to": request.redirect_host,
        "Began": f"{moment(request.created_at)} at {request.address}",
        "Browser": request.user_agent,
        "Acts as": f"{caller.admin} ({caller.role.name})",
        "Grants": ", ".join(sorted(caller.grants)) + (" (for scripts)" if caller.for_scripts else ""),
        "Profile": caller.profile,
        "Areas": ", ".join(sorted(caller.areas or ())),
        "Replaces": counted(review.replaces, "earlier connection") if review.replaces else None,
        "Reads": f"{len(tools) - len(writes)} tools, personal data "
        + ("shown" if caller.sees_people else "masked"),
        "Writes": _while_allowed(writes) or (None if raw_writes else "none"),
        "Raw reads": counted(len(raw) - len(raw_writes), "operation") if raw else None,
        "Raw writes": _while_allowed(raw_writes),
    }
    print_table(("", ""), ((label, text) for label, text in rows.items() if text))
    note(f"{_WARNING} {_LOOPBACK_WARNING}" if request.redirects_to_loopback else _WARNING, "yellow")


def _while_allowed(writes: list[str]) -> str | None:
    return f"{', '.join(writes)} (while the daemon allows writes)" if writes else None


def _who(client: oauth.Client) -> str:
    standing = {
        oauth.ClientKind.CREATED: "created by an admin",
        oauth.ClientKind.DOCUMENT: f"published by {client.host}",
        oauth.ClientKind.REGISTERED: "it registered itself, so the name is only its claim",
    }
    return f"{client.name} ({standing[client.kind]})"


async def _approve(at: Installation, review: _Review) -> None:
    caller = review.caller
    await oauth.approve(
        at.db,
        at.config,
        review.request.id,
        subject=caller.admin_id,
        scopes=caller.grants,
        profile=caller.profile,
        areas=caller.areas,
        for_scripts=caller.for_scripts,
        address=None,
    )


async def _deny(at: Installation, review: _Review) -> None:
    await oauth.deny(at.db, at.config, review.request.id, subject=review.caller.admin_id, address=None)
