"""`storehand check`: the access decision, with the reasons that a client is never told."""

from typing import Annotated
from uuid import UUID

import typer

from server.access.caller import Caller, caller_now
from server.access.decision import Access
from server.cli import new_cli
from server.cli.acting import AdminOption, acting_admin
from server.cli.database import Installation, on_database
from server.cli.output import note, print_table
from server.cli.tools import chosen_tools, kind
from server.db.snapshots import load_model
from server.errors import OperatorError
from server.magento.model import StoreModel
from server.tools.kit.tool import Tool

cli = new_cli()


@cli.command()
def check(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME]...", help="Only these tools or areas.")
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
    tools = sorted(chosen_tools(names or []), key=lambda tool: tool.area)

    async def decide(at: Installation) -> Access:
        caller = await (
            _connected(at, connection) if connection else acting_admin(at, admin, scope or ["all"])
        )
        model = await load_model(at.db, at.settings.store_url or "")
        if model is None:
            note("The store has not been read yet, so the integration's permissions are not checked.")
        return Access(caller, model or StoreModel(), at.settings.allow_writes)

    access = on_database(decide)
    allowed = sum(map(access.allows, tools))
    print_table(
        ("Tool", "Area", "Kind", "Verdict"), ((t.name, t.area, kind(t), _verdict(access, t)) for t in tools)
    )
    note(f"{access.caller.admin} ({access.caller.role.name}) may use {allowed} of {len(tools)}.")
    if names and allowed < len(tools):
        raise typer.Exit(1)


async def _connected(at: Installation, connection: UUID) -> Caller:
    caller = await caller_now(at.db, connection, at.config.scopes)
    if caller is None:
        raise OperatorError(f"There is no live connection {connection}. See `storehand token list`.")
    return caller


def _verdict(access: Access, tool: Tool) -> str:
    if reason := access.why_withheld(tool):
        return f"withheld: {reason}"
    lacking = sorted({str(route.resource) for route in tool.may_use if not access.model.offers(route)})
    return f"allowed, in part: the Magento integration lacks {', '.join(lacking)}" if lacking else "allowed"
