"""`storehand stdio`."""

from typing import Annotated

import typer

from server.cli import new_cli
from server.stdio.pipes import Pipes

cli = new_cli()

Admin = Annotated[
    str | None, typer.Option(metavar="NAME", help="The admin whose role applies. Default: the only one.")
]
Scope = Annotated[
    list[str] | None,
    typer.Option(
        metavar="GRANT", help="read, personal_data, write:AREA or all; repeat, or use commas. Default: read."
    ),
]
Profile = Annotated[
    str | None, typer.Option(metavar="NAME", help="analytics, catalog, content, support, ops or all.")
]
Domains = Annotated[str | None, typer.Option(metavar="AREAS", help="Offer only these areas; use commas.")]
Tools = Annotated[str | None, typer.Option(metavar="NAMES", help="Offer only these tools; use commas.")]


@cli.command()
def stdio(
    admin: Admin = None,
    scope: Scope = None,
    profile: Profile = None,
    domains: Domains = None,
    tools: Tools = None,
) -> None:
    """Serve MCP on standard input and output, for a client on this machine, until the input ends."""
    pipes = Pipes.claim()
    # Only now, since a library or a plug-in may print while it is being imported.
    from server.cli.stdio_start import start

    flags = {"profile": profile, "domains": domains, "tools": tools}
    start(pipes, admin, scope or [], [(name, value) for name, value in flags.items() if value is not None])
