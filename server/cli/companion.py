"""`storehand companion`."""

from pathlib import Path
from typing import Annotated

import typer

from server.cli import new_cli
from server.companion.export import export, shipped_version
from server.magento.companion import MODULE

cli = new_cli()


@cli.callback()
def companion() -> None:
    """The optional Magento module."""


@cli.command("export")
def export_module(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Such as app/code/Storehand/Companion.")],
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier copy.")] = False,
) -> None:
    """Write out the module that fits this Storehand."""
    export(folder, overwrite=overwrite)
    print(f"Wrote {MODULE} {shipped_version()} to {folder}.")
    print(
        "Once it is in Magento's app/code/Storehand/Companion, or Composer has it, run there:\n"
        f"  bin/magento module:enable {MODULE}\n"
        "  bin/magento setup:upgrade\n"
        "  bin/magento setup:di:compile\n"
        "Then tick its permissions for the integration, and check with `storehand doctor`.\n"
        "For the entry in Magento's menu, set storehand/console/url to the console's address."
    )
