"""`storehand doctor`."""

import asyncio

import typer

from server.cli import new_cli
from server.cli.output import counted, print_table
from server.doctor.console import examine_console
from server.doctor.database import examine_database
from server.doctor.entrance import examine_entrance
from server.doctor.finding import Finding, State, note
from server.doctor.store import examine_store
from server.settings import Settings, load_settings, unknown_variables

cli = new_cli()


@cli.command()
def doctor() -> None:
    """Check the store, the database and the public URL, and name the fix for each fault.

    It changes nothing. The exit status is 1 if there is a fault; a note is none.
    """
    findings = [note("Settings", f"{name} is no setting.") for name in unknown_variables()]
    findings += asyncio.run(_examine(load_settings()))
    print_table(("", "", ""), ((each.state, each.subject, each.text) for each in findings))
    faults = sum(each.state is State.FAULT for each in findings)
    print(f"\n{counted(faults, 'fault') if faults else 'No fault'}.")
    raise typer.Exit(1 if faults else 0)


async def _examine(settings: Settings) -> list[Finding]:
    parts = (examine_store, examine_database, examine_entrance, examine_console)
    return [finding for examine in parts async for finding in examine(settings)]
