"""What Page Builder's editor allows. Only what a call changes is judged, so an odd page stays editable."""

from collections.abc import Iterator

from server.errors import ToolError
from server.layouts import limits
from server.layouts.nodes import TOP, Node
from server.layouts.types import KINDS, UNKNOWN
from server.layouts.types.structure import LARGEST_GRID, USUAL_GRID

AT_THE_TOP = ("row", "columns", "tabs", "html", "block")
_GRIDS = (USUAL_GRID, 10, *range(LARGEST_GRID, 8, -1))
_ROUNDING = 0.5  # percent: 33 is a third


def parents_of(name: str) -> list[str]:
    holders = [kind.name for kind in KINDS.values() if name in kind.holds]
    return ["the top level", *holders] if name in AT_THE_TOP else holders


def settle(root: Node) -> None:
    """Checks the tree, and gives each column its width."""
    count = 0
    waiting = [(root, 1)]
    while waiting:
        parent, level = waiting.pop()
        _check_children(parent)
        for child in parent.children:
            count += 1
            limits.check_nodes(count, level)
            _check_values(child)
        if parent.type == "columns":
            lines = [parent, *(each for each in parent.children if each.type == "column_line")]
            _choose_grid(parent, lines)
            for line in lines:
                _fit_columns(line, parent)
        waiting += [(child, level + 1) for child in reversed(parent.children)]


def doubts(root: Node) -> Iterator[str]:
    for node in root.walk():
        if (
            node.is_edited
            and (kind := KINDS.get(node.type))
            and (doubt := kind.doubt(kind.complete(node.values)))
        ):
            yield f"{node} {doubt}."


def _check_children(parent: Node) -> None:
    if not parent.is_rearranged:
        return
    kind = KINDS.get(parent.type)
    allowed = AT_THE_TOP if parent.type == TOP else kind.holds if kind else ()
    before = set(parent.stored.children) if parent.stored else set()
    for child in parent.children:
        if child.stored in before or child.type in allowed or (child.type == UNKNOWN and allowed):
            continue
        fitting = ", ".join(parents_of(child.type)) or "a container"
        raise ToolError(f"{child} cannot be in {parent}. It belongs in: {fitting}.")
    if kind and kind.needs_children and not parent.children:
        raise ToolError(f"{parent} needs at least one {kind.holds[0]}. Add one, or remove it too.")
    if {"column", "column_line"} <= {each.type for each in parent.children}:
        raise ToolError(f"{parent} holds either columns or lines of them, not both.")


def _check_values(node: Node) -> None:
    kind = KINDS.get(node.type)
    if node.type == UNKNOWN and not node.values:
        raise ToolError(f"{node} needs `markup`.")
    if not kind or not node.is_edited:
        return
    for name, field in kind.fields.items():
        if field.required and name not in node.values and (not node.stored or name in node.stored.values):
            raise ToolError(f"{node} needs `{name}`: {field.form.description}.")
    problem = kind.check(kind.complete(node.values))
    if problem and not (node.stored and problem == kind.check(kind.complete(node.stored.values))):
        raise ToolError(f"{node} {problem}.")


def _choose_grid(group: Node, lines: list[Node]) -> None:
    """The usual grid can hold neither 60 and 40, nor five equal columns."""

    def suits(grid: int, columns: list[Node]) -> bool:
        cells = _shared_out(columns, [each for each in columns if "width" in each.values], grid)
        shares = {
            count for each, count in zip(columns, cells or (), strict=False) if "width" not in each.values
        }
        return bool(cells) and len(shares) <= 1

    if not group.stored and "grid_size" not in group.values:
        filled = [columns for columns in map(_columns_of, lines) if columns]
        grid = next((grid for grid in _GRIDS if all(suits(grid, each) for each in filled)), USUAL_GRID)
        group.values |= {"grid_size": grid} if grid != USUAL_GRID else {}


def _columns_of(line: Node) -> list[Node]:
    return [each for each in line.children if each.type == "column"]


def _fit_columns(line: Node, group: Node) -> None:
    columns = _columns_of(line)
    grid = group.values.get("grid_size", USUAL_GRID)
    asked = [each for each in columns if "width" in each.values and _has_new(each, "width")]
    if not columns or not (
        line.is_rearranged or asked or _has_new(group, "grid_size") or _lose_width(columns)
    ):
        return
    if len(columns) > grid:
        raise ToolError(f"{group} has more columns than its `grid_size`, which is {grid}.")
    # Keep every width if they fit, and else only those that the call gave.
    given = [each for each in columns if "width" in each.values]
    cells = _shared_out(columns, given, grid) or _shared_out(columns, asked, grid)
    if not cells:
        widths = ", ".join(str(each.values.get("width", "the rest")) for each in columns)
        raise ToolError(
            f"The widths in {line} ({widths}) must add up to 100 in whole cells of its grid, which has "
            f"{grid} of {100 / grid:.4g}%. Change them, or the `grid_size`."
        )
    for column, count in zip(columns, cells, strict=True):
        width = round(100 * count / grid, 2)
        column.values["width"] = int(width) if width.is_integer() else width


def _has_new(node: Node, name: str) -> bool:
    return not node.stored or node.values.get(name) != node.stored.values.get(name)


def _lose_width(columns: list[Node]) -> bool:
    return any(_has_new(each, "width") for each in columns)


def _shared_out(columns: list[Node], fixed: list[Node], grid: int) -> list[int] | None:
    cells = {each: round(each.values["width"] * grid / 100) for each in fixed}
    if any(abs(100 * cells[each] / grid - each.values["width"]) > _ROUNDING for each in fixed):
        return None
    free = [each for each in columns if each not in cells]
    share, spare = divmod(grid - sum(cells.values()), len(free) or 1)
    cells |= {each: share + (at < spare) for at, each in enumerate(free)}
    fits = sum(cells.values()) == grid and min(cells.values()) > 0
    return [cells[each] for each in columns] if fits else None
