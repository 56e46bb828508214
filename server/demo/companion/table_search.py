"""Searches as the companion makes them of plain tables: bounded, in the order of ids, and without an echo."""

from collections.abc import Callable, Iterable

from server.demo.rest.criteria import CRITERIA, Columns, search
from server.demo.rest.errors import MagentoError
from server.demo.rest.routes import Call
from server.demo.shop import Row, column, pick, visible

_LARGEST_PAGE = 300


def search_table(call: Call, rows: Iterable[Row], fields: str, show: Callable[[Row], Row] = visible) -> Row:
    if (call.arg("searchCriteria", CRITERIA).get("page_size") or 0) > _LARGEST_PAGE:
        raise MagentoError("Maximum SearchCriteria pageSize is %max", max=_LARGEST_PAGE)
    known = Columns(fields.split(), column, lambda name: MagentoError('There is no filter "%1".', name))
    return pick(search(call, rows, known, show), "items", "total_count")
