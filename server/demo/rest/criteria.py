"""Search criteria: filters, sorting and paging, with comparisons as MySQL makes them."""

import operator
import re
import unicodedata
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any

from server.demo.rest.errors import InternalError, MagentoError
from server.demo.rest.inputs import NUMBER, ListOf, texts
from server.demo.rest.routes import Call
from server.demo.shop import Row, column, visible

_FILTERS = ListOf("Framework\\Api\\Filter", texts("field value condition_type"))
CRITERIA = {
    "filter_groups": ListOf("Framework\\Api\\Search\\FilterGroup", {"filters": _FILTERS}),
    "sort_orders": ListOf("Framework\\Api\\SortOrder", texts("field direction")),
    "page_size": int,
    "current_page": int,
}
_COMPARISONS = {
    "neq": operator.ne,
    "gt": operator.gt,
    "gteq": operator.ge,
    "from": operator.ge,
    "lt": operator.lt,
    "lteq": operator.le,
    "to": operator.le,
}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, slots=True)
class Columns:
    """What a search can filter and sort on. A column may hold a list, of which any member can match."""

    names: Container[str]
    read: Callable[[Row, str], Any] = column
    # Flat tables let the database fail. Attribute-based entities name the field and ignore it in a sort.
    refuse: Callable[[str], MagentoError] | None = None


def columns(plain: str, amounts: str = "") -> Columns:
    return Columns({*plain.split(), *amounts.split(), *(f"base_{name}" for name in amounts.split())})


def search(
    call: Call,
    rows: Iterable[Row],
    known: Columns,
    show: Callable[[Row], Row] = visible,
    *,
    criteria_optional: bool = False,
) -> Row:
    criteria = (
        call.optional("searchCriteria", CRITERIA, {})
        if criteria_optional
        else call.arg("searchCriteria", CRITERIA)
    )
    criteria = _normalised(criteria, call)
    found = list(rows)
    for group in criteria["filter_groups"]:
        if tests := [_test(condition, known) for condition in group["filters"]]:
            found = [row for row in found if any(test(row) for test in tests)]
    for order in reversed(criteria.get("sort_orders", ())):
        if order["field"] in known.names:
            found.sort(key=partial(_sort_key, known, order["field"]), reverse=order["direction"] == "DESC")
        elif known.refuse is None:
            raise InternalError
    size = max(criteria.get("page_size", 0), 0) or len(found)
    start = (max(criteria.get("current_page", 1), 1) - 1) * size if criteria.get("page_size") else 0
    items = [show(row) for row in found[start : start + size]]
    return {"items": items, "search_criteria": criteria, "total_count": len(found)}


def children_of(parent_id: int, rows: list[Row]) -> Row:
    """The answer of a route that searches by parent on the caller's behalf."""
    condition = {"field": "parent_id", "value": str(parent_id), "condition_type": "eq"}
    return {
        "items": [visible(row) for row in rows],
        "search_criteria": {"filter_groups": [{"filters": [condition]}]},
        "total_count": len(rows),
    }


def _normalised(criteria: Row, call: Call) -> Row:
    criteria = visible(criteria)
    criteria["filter_groups"] = [
        {"filters": [{"condition_type": "eq", **condition} for condition in group.get("filters") or ()]}
        for group in criteria.get("filter_groups", ())
    ]
    for order in criteria.get("sort_orders", ()):
        # With no direction, Magento sorts downwards.
        order.update(field=order.get("field"), direction=(order.get("direction") or "DESC").upper())
        if order["direction"] not in ("ASC", "DESC"):
            raise MagentoError(
                "The sort order has to be specified as %1 for ascending order or %2 for descending order.",
                "ASC",
                "DESC",
            )
    if limits := call.settings.input_limits:
        if criteria.get("page_size", 0) > limits.max_page_size:
            raise MagentoError("Maximum SearchCriteria pageSize is %max", max=limits.max_page_size)
        criteria.setdefault("page_size", limits.default_page_size)
    return criteria


def _test(condition: Row, known: Columns) -> Callable[[Row], bool]:
    field, kind = condition.get("field", ""), condition["condition_type"]
    if field not in known.names:
        raise known.refuse(field) if known.refuse else InternalError()
    matches = _matcher(kind, condition.get("value") or "")

    def test(row: Row) -> bool:
        value = known.read(row, field)
        if value is None:
            return bool(kind == "null")
        if isinstance(value, list):
            return (all if kind in ("neq", "nin") else any)(matches(member) for member in value)
        return matches(value)

    return test


def _matcher(kind: str, wanted: str) -> Callable[[Any], bool]:
    """A test for a value that is not null. An unknown condition acts as `eq`."""
    if kind in ("null", "notnull"):
        return lambda _: kind == "notnull"
    if kind in ("like", "nlike"):
        pattern = _like_pattern(wanted)
        return lambda value: bool(pattern.fullmatch(_folded(str(value)))) == (kind == "like")
    if kind in ("finset", "nfinset"):
        return lambda value: (_folded(wanted) in _folded(str(value)).split(",")) == (kind == "finset")
    if kind in ("in", "nin", "moreq"):
        # Magento does not know `moreq`: it matches the value itself, or zero.
        members = [wanted, "moreq"] if kind == "moreq" else wanted.split(",")
        keys = {*map(_text_key, members), *map(_number, members)}
        return lambda value: (_key(value) in keys) == (kind != "nin")
    compare = _COMPARISONS.get(kind, operator.eq)
    text, number = _text_key(wanted), _number(wanted)
    return lambda value: bool(compare(_key(value), text if isinstance(value, str) else number))


def _like_pattern(wanted: str) -> re.Pattern[str]:
    pieces = [""]
    for token in re.findall(r"\\.|.", _folded(wanted), re.DOTALL):
        if token == "%":
            pieces.append("")
        else:
            pieces[-1] += "." if token == "_" else re.escape(token[-1])
    # Atomic groups take the first place where each piece fits, so many wildcards stay cheap.
    middle = "".join(f"(?>.*?{piece})" for piece in pieces[1:-1])
    return re.compile(pieces[0] + (f"{middle}.*{pieces[-1]}" if len(pieces) > 1 else ""), re.DOTALL)


def _sort_key(known: Columns, field: str, row: Row) -> tuple[bool, Any]:
    value = known.read(row, field)
    return (False, 0) if value is None else (True, _key(value))


def _key(value: Any) -> Any:
    return _text_key(value) if isinstance(value, str) else value


@lru_cache(maxsize=20_000)
def _text_key(text: str) -> str:
    """Trailing spaces do not count, and a bare date is its midnight."""
    return f"{text} 00:00:00" if _DATE.fullmatch(text) else _folded(text).rstrip(" ")


def _folded(text: str) -> str:
    """Magento's collation ignores case and accents."""
    if text.isascii():
        return text.lower()
    return "".join(c for c in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(c))


def _number(text: str) -> Decimal:
    """Against a numeric column, text counts as the number that it starts with, or else as zero."""
    start = NUMBER.match(text)
    return Decimal(start[0]) if start else Decimal(0)
