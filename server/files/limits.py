"""How large a sheet may be."""

from server.errors import ToolError

MOST_ROWS = 50_000
MOST_CELLS = 2_000_000  # empty ones too, since they take as long to read


def too_many_rows(name: str) -> ToolError:
    return ToolError(f"{name} has more than {MOST_ROWS:,} rows. Split it into files of that many at most.")


def too_many_cells(name: str) -> ToolError:
    return ToolError(
        f"{name} has more than {MOST_CELLS:,} cells. Copy the rows and columns that matter to a new file."
    )
