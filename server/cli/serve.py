"""`storehand serve`."""

from functools import partial
from typing import Annotated

import typer

from server import daemon
from server.cli import new_cli
from server.settings import load_settings

cli = new_cli()

Host = Annotated[str | None, typer.Option(help="The address to listen on. Default: 127.0.0.1.")]
Port = Annotated[int | None, typer.Option(help="The public port; 0 picks a free one. Default: 7361.")]
ConsolePort = Annotated[int | None, typer.Option(help="The console's port. Default: 7362.")]
Timeout = Annotated[float | None, typer.Option(help="Seconds that a request may take. Default: 120.")]
MaxWorkers = Annotated[int | None, typer.Option(help="The most workers at once. Default: 32.")]


@cli.command()
def serve(
    host: Host = None,
    port: Port = None,
    console_port: ConsolePort = None,
    timeout: Timeout = None,
    max_workers: MaxWorkers = None,
) -> None:
    """Run the daemon until SIGTERM or Ctrl-C. SIGHUP reloads the settings."""
    daemon.serve(
        partial(
            load_settings,
            host=host,
            port=port,
            console_port=console_port,
            timeout=timeout,
            max_workers=max_workers,
        )
    )
