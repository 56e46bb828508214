"""`storehand import`."""  # noqa: N999 - a command is the module of its name

from pathlib import Path
from typing import Annotated

import typer

from server.cli import new_cli
from server.errors import OperatorError

cli = new_cli()


@cli.command("import")
def import_file(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV or XLSX, with a column `sku`.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Apply it without asking.")] = False,
    approve: Annotated[
        bool, typer.Option("--approve", help="Approve it too, if an approval rule covers it.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the preview.")] = False,
    admin: Annotated[
        str | None, typer.Option(metavar="NAME", help="Act with this admin's role. Default: all rights.")
    ] = None,
    store: Annotated[
        str | None, typer.Option(metavar="VIEW", help="Set this store view's own values.")
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="HEADING=FIELD", help="What a heading means; the field may be `ignore`. Repeat it."
        ),
    ] = None,
    sheet: Annotated[str | None, typer.Option(metavar="NAME", help="Of a workbook with several.")] = None,
    encoding: Annotated[str | None, typer.Option(metavar="NAME", help="Of a file that is not UTF-8.")] = None,
    decimal_mark: Annotated[str | None, typer.Option(metavar=".|,", help="If the file leaves doubt.")] = None,
    date_order: Annotated[
        str | None, typer.Option(metavar="dmy|mdy", help="If the file leaves doubt.")
    ] = None,
    apply_at: Annotated[str | None, typer.Option(metavar="TIME", help="Later, by the store's clock.")] = None,
    revert_at: Annotated[str | None, typer.Option(metavar="TIME", help="Undo it then.")] = None,
) -> None:
    """Update products from a price or stock list: preview it, ask, and apply it as one change."""
    if dry_run and (yes or approve):
        raise OperatorError("--dry-run changes nothing, so leave out --yes and --approve.")
    meanings = [each.rpartition("=") for each in column or ()]
    if not all(heading and field for heading, _, field in meanings):
        raise OperatorError("Give --column as HEADING=FIELD, such as --column 'Net price=cost'.")
    given = {
        "store": store,
        "columns": {heading: field for heading, _, field in meanings},
        "sheet": sheet,
        "encoding": encoding,
        "decimal_mark": decimal_mark,
        "date_order": date_order,
        "apply_at": apply_at,
        "revert_at": revert_at,
    }
    # Imported late, so that the help does not wait for the tools.
    from server.cli.importing import Answers, run_import

    arguments = {name: value for name, value in given.items() if value}
    run_import(
        file, arguments, admin, Answers(apply=False if dry_run else yes or None, approve=approve or None)
    )
