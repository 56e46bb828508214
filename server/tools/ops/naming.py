"""Finds cache types and indexers by their codes, or by what the admin panel calls them."""

from collections.abc import Sequence

from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record


def chosen(names: Sequence[str], records: Sequence[Record], noun: str, code: str, label: str) -> list[Record]:
    """Each once, in Magento's order."""
    codes = {each[field].casefold(): each[code] for field in (label, code) for each in records}
    if unknown := next((name for name in names if name.casefold() not in codes), None):
        raise ToolError(f"No {noun} {unknown!r}. {suggest(unknown, (each[code] for each in records))}")
    wanted = {codes[name.casefold()] for name in names}
    return [each for each in records if each[code] in wanted]
