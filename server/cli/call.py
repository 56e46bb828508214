"""`storehand call`."""

from typing import Annotated

import typer

from server.cli import new_cli
from server.cli.arguments import parse_arguments
from server.cli.output import print_json
from server.errors import OperatorError, ToolError

cli = new_cli()


@cli.command()
def call(
    tool: Annotated[str, typer.Argument(help="From `storehand tools`.")],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[JSON | KEY=VALUE...]", help="Give - to read the JSON from standard input."),
    ] = None,
    admin: Annotated[
        str | None, typer.Option(help="Act with this admin's role. Default: all rights.")
    ] = None,
    scope: Annotated[
        list[str] | None, typer.Option(help="Act with just these grants; repeat, or use commas.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="Call the daemon at this MCP endpoint instead.")] = None,
    token: Annotated[str | None, typer.Option(envvar="STOREHAND_TOKEN", help="The token for --url.")] = None,
    *,
    context: typer.Context,
) -> None:
    """Call a tool and print its result as JSON. If the tool fails, say why and exit with status 1."""
    words = arguments or []
    # Imported late: a call to a daemon needs neither the tools nor the database, and starts sooner for it.
    if url is None:
        from server.cli.call_here import call_here, schema_of

        source = context.get_parameter_source("token")
        if source and source.name == "COMMANDLINE":
            raise OperatorError("--token goes with --url.")
        schema = schema_of(tool)
        result, failed = call_here(tool, parse_arguments(words, lambda: schema), admin, scope or ["all"])
    else:
        from server.cli.call_daemon import Daemon

        if admin or scope:
            raise OperatorError("With --url the token decides who calls: leave out --admin and --scope.")
        daemon = Daemon(url, token)
        result, failed = daemon.call(tool, parse_arguments(words, lambda: daemon.schema_of(tool)))
    print_json(result)
    if failed:
        raise ToolError(f"The change did not go as planned: it is {result['status']}.")
