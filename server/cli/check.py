"""`storehand check`: the access decision, with the reasons that a client is never told."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated
from uuid import UUID

import typer

from server.access.caller import Caller, caller_now
from server.access.decision import Access, why_confirmed
from server.cli import new_cli
from server.cli.acting import AdminOption, acting_admin, as_magento_has_it
from server.cli.database import Installation, on_database
from server.cli.known import known_abilities
from server.cli.output import note, print_table
from server.cli.tools import chosen_tools, kind
from server.errors import OperatorError
from server.magento.model import StoreModel
from server.tools.kit.catalogue import Catalogue
from server.tools.kit.tool import Tool

cli = new_cli()


@cli.command()
def check(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Only these tools, abilities or areas.")
    ] = None,
    admin: AdminOption = None,
    scope: Annotated[
        list[str] | None, typer.Option(metavar="GRANT", help="The grants to suppose. Default: all.")
    ] = None,
    connection: Annotated[
        UUID | None, typer.Option(metavar="ID", help="A real connection, from `storehand token list`.")
    ] = None,
) -> None:
    """Say which tools an admin or a connection may use, and why not. Fails if a NAME is withheld."""
    if connection and (admin or scope):
        raise OperatorError("A connection has its own admin and grants: give --connection alone.")

    async def decide(at: Installation) -> tuple[Access, Catalogue]:
        caller = await (
            _connected(at, connection) if connection else acting_admin(at, admin, scope or ["all"])
        )
        abilities, model = await known_abilities(at)
        if model is None:
            note("The store has not been read yet, so the integration's permissions are not checked.")
        return Access(caller, model or StoreModel(), at.settings.allow_writes), abilities

    access, abilities = on_database(decide)
    chosen = chosen_tools(names or [], abilities)
    # Raw abilities are many, so one that is closed is shown only if it was asked for by name.
    listed = (
        each for each in chosen if "." not in each.name or each.name in (names or ()) or access.opens(each)
    )
    tools = sorted(listed, key=lambda tool: tool.area)
    allowed = sum(map(access.allows, tools))
    print_table(
        ("Tool", "Area", "Kind", "Verdict"), ((t.name, t.area, kind(t), _verdict(access, t)) for t in tools)
    )
    _show_what_rest_asks(access, tools)
    note(f"{access.caller.admin} ({access.caller.role.name}) may use {allowed} of {len(tools)}.")
    if names and allowed < len(tools):
        raise typer.Exit(1)


async def _connected(at: Installation, connection: UUID) -> Caller:
    caller = await caller_now(at.db, connection, at.config.scopes)
    if caller and await as_magento_has_it(at, caller):
        caller = await caller_now(at.db, connection, at.config.scopes)
    if caller is None:
        raise OperatorError(f"There is no live connection {connection}. See `storehand token list`.")
    return caller


def _verdict(access: Access, tool: Tool) -> str:
    if reason := access.why_withheld(tool):
        return f"withheld: {reason}"
    if tool.only_points:
        return "never run raw: it names the tool to use"
    # Where the companion only improves a tool, the tool is whole without it.
    wanted = (each for each in tool.may_use if not (each.is_companions and access.model.why_no_companion))
    closed = set(map(access.model.why_closed, wanted))
    closed.add(access.caller.role.why_magento_refuses(filter(access.model.offers, tool.may_use)))
    reasons = sorted(filter(None, closed))
    verdict = f"allowed, in part: {'; '.join(reasons)}" if reasons else "allowed"
    held = why_confirmed(tool, access.policy)
    return f"{verdict}; {held}" if held else verdict


def _show_what_rest_asks(access: Access, tools: Sequence[Tool]) -> None:
    """For the tools that a Magento role may use by the admin panel's rules, and REST then refuses."""
    needed_by: defaultdict[str, list[str]] = defaultdict(list)
    for tool in filter(access.shows_changes_of, tools):
        for routes, label in ((tool.routes, tool.name), (tool.may_use, f"part of {tool.name}")):
            for resource in access.caller.role.lacks_for(filter(access.model.offers, routes)):
                needed_by[resource].append(label)
    if needed_by:
        print("\nREST asks for more than the admin panel. Tick these in the Magento role, or go without:")
        print_table(
            ("", ""), ((f"  {each}", ", ".join(sorted(needed_by[each]))) for each in sorted(needed_by))
        )
