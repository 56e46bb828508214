"""Gives each column its width. The editor knows only whole cells of the group's grid."""

from typing import NamedTuple

from server.errors import ToolError
from server.layouts.nodes import Node
from server.layouts.types.structure import LARGEST_GRID, USUAL_GRID

_GRIDS = (USUAL_GRID, 10, *range(LARGEST_GRID, 8, -1))
_ROUNDING = 0.5  # percent: 33 is a third


class _Shares(NamedTuple):
    cells: list[int]
    are_even: bool  # among the columns that share the rest


def fit_columns(group: Node) -> None:
    lines = [group, *(each for each in group.children if each.type == "column_line")]
    lines = [each for each in lines if _columns_of(each)]
    due = [each for each in lines if _has_new(group, "grid_size") or _is_changed(each)]
    if not due:
        return
    if due == lines and not _is_asked(group, "grid_size"):
        _choose_grid(group, lines)
    for line in due:
        _fit(line, group)


def _choose_grid(group: Node, lines: list[Node]) -> None:
    """The usual one holds neither 60 and 40, nor five equal columns."""
    for grid in (group.values.get("grid_size", USUAL_GRID), *_GRIDS):
        if all((shares := _shares(line, grid)) and shares.are_even for line in lines):
            group.values["grid_size"] = grid
            if grid == USUAL_GRID:
                del group.values["grid_size"]
            return


def _fit(line: Node, group: Node) -> None:
    columns, grid = _columns_of(line), group.values.get("grid_size", USUAL_GRID)
    if len(columns) > grid:
        raise ToolError(f"{group} has more columns than its `grid_size`, which is {grid}.")
    if not (shares := _shares(line, grid)):
        widths = ", ".join(str(each.values.get("width", "the rest")) for each in columns)
        raise ToolError(
            f"The widths in {line} ({widths}) must add up to 100 in whole cells of its grid, which has "
            f"{grid} of {100 / grid:.4g}%. Change them, or the `grid_size`."
        )
    for column, count in zip(columns, shares.cells, strict=True):
        width = round(100 * count / grid, 2)
        column.values["width"] = int(width) if width.is_integer() else width


def _shares(line: Node, grid: int) -> _Shares | None:
    """Keeps every width if they fit, and else only those that the call gave."""
    columns = _columns_of(line)
    given = [each for each in columns if "width" in each.values]
    asked = [each for each in given if _has_new(each, "width")]
    return _shared_out(columns, given, grid) or _shared_out(columns, asked, grid)


def _shared_out(columns: list[Node], fixed: list[Node], grid: int) -> _Shares | None:
    cells = {each: round(each.values["width"] * grid / 100) for each in fixed}
    if any(abs(100 * cells[each] / grid - each.values["width"]) > _ROUNDING for each in fixed):
        return None
    free = [each for each in columns if each not in cells]
    share, spare = divmod(grid - sum(cells.values()), len(free) or 1)
    cells |= {each: share + (at < spare) for at, each in enumerate(free)}
    fits = sum(cells.values()) == grid and min(cells.values()) > 0
    return _Shares([cells[each] for each in columns], not spare) if fits else None


def _columns_of(line: Node) -> list[Node]:
    return [each for each in line.children if each.type == "column"]


def _is_changed(line: Node) -> bool:
    return line.is_rearranged or any(_has_new(each, "width") for each in _columns_of(line))


def _is_asked(node: Node, name: str) -> bool:
    return name in node.values and _has_new(node, name)


def _has_new(node: Node, name: str) -> bool:
    return not node.stored or node.values.get(name) != node.stored.values.get(name)
