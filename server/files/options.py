"""What a caller can say about a sheet where the sheet itself does not."""

from typing import Annotated, Literal

from pydantic import Field

from server.tools.kit.args import Args, Text

DecimalMark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]

IGNORE = "ignore"


class SheetOptions(Args):
    """A base for a tool's arguments. Refusals name these fields, and the command line's options for them:
    `--encoding`, `--sheet`, `--decimal-mark`, `--date-order` and `--column HEADING=FIELD`."""

    encoding: Text | None = None
    """Of a CSV file that is not UTF-8."""
    sheet: Text | None = None
    decimal_mark: DecimalMark | None = None
    date_order: DateOrder | None = None
    columns: Annotated[dict[Text, Text], Field(max_length=200)] | None = None
    """What headings mean: `{"Net": "cost", "Notes": "ignore"}`."""
