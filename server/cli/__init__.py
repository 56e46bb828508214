"""The command line. Each command is the `cli` of the module with its name, imported only when it runs."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from server import __version__
from server.collector import collector_paused
from server.errors import OperatorError, ToolError
from server.interrupts import interrupt_on_sigterm

COMMANDS = {
    "demo": "Try Storehand on an invented store, with nothing to set up.",
    "init": "Ask for a store's URL and keys, test them and write the settings.",
    "serve": "Run the daemon.",
    "stdio": "Serve MCP on standard input and output, for Claude Desktop or Cursor.",
    "doctor": "Check the store, the database and the public URL, and name each fix.",
    "tools": "List the tools.",
    "call": "Call a tool and print its result.",
    "import": "Update products from a CSV or XLSX file.",
    "pair": "Review a client's pairing code, and approve or deny it.",
    "approve": "Decide a change that waits for a person.",
    "writes": "Stop all changes to the store at once, and resume them.",
    "check": "Say which tools an admin or a connection may use, and why not.",
    "role": "Manage roles.",
    "admin": "Manage the admins who sign in to the console.",
    "token": "Create static tokens for scripts; list and revoke connections.",
    "client": "Manage OAuth clients.",
    "companion": "Write out the optional Magento module.",
    "migrate": "Bring the database up to date, and finish a key rotation.",
}


class _Commands(TyperGroup):
    """The help is made from stand-ins, so that it imports none of the commands."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.commands = {name: TyperCommand(name, help=summary) for name, summary in COMMANDS.items()}

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        with collector_paused():
            return name, typer.main.get_command(import_module(f"server.cli.{name}").cli), rest


def new_cli(**options: Any) -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"max_content_width": 110},
        **options,
    )


cli = new_cli(cls=_Commands)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"storehand {__version__}")
        raise typer.Exit


@cli.callback()
def storehand(
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The settings file, instead of ./storehand.toml.")
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Lets AI assistants run a Magento 2 store over MCP."""
    if config:
        os.environ["STOREHAND_CONFIG"] = str(config)


def main() -> None:
    interrupt_on_sigterm()
    try:
        cli(prog_name="storehand")
    except (OperatorError, ToolError) as error:
        sys.exit(f"storehand: {' '.join(str(error).split())}")
