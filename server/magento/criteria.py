"""Magento's search criteria: groups of filters joined by AND, the filters in a group by OR."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from decimal import Decimal
from typing import Literal, NamedTuple, Self

# Magento treats a condition that it does not know as `eq`, and `moreq` matches wrongly.
Condition = Literal["eq", "neq", "gt", "gteq", "lt", "lteq", "like", "in", "nin", "finset", "null", "notnull"]


class Filter(NamedTuple):
    field: str
    value: object
    condition: Condition = "eq"


def containing(field: str, text: str) -> Filter:
    escaped = text.replace("\\", "\\\\").replace("%", "\\%").replace("_", "\\_")
    return Filter(field, f"%{escaped}%", "like")


def among(field: str, values: Iterable[object]) -> list[Filter]:
    """Alternatives that match any of the values. `in` splits at commas, so a value with one stands alone."""
    texts = list(dict.fromkeys(map(str, values)))
    plain = [text for text in texts if "," not in text]
    alone = [Filter(field, text) for text in texts if "," in text]
    return [Filter(field, ",".join(plain), "in"), *alone] if plain else alone


@dataclass(frozen=True)
class Criteria:
    groups: tuple[tuple[Filter, ...], ...] = ()
    order: tuple[tuple[str, str], ...] = ()
    fields: str | None = None  # Magento's `fields=` syntax, for one item

    def where(self, field: str, value: object, condition: Condition = "eq") -> Self:
        """Add a filter, unless the value is None: an argument that was left out filters nothing."""
        return self if value is None else self.where_any([Filter(field, value, condition)])

    def where_any(self, alternatives: Iterable[Filter]) -> Self:
        group = tuple(alternatives)
        if not group:
            raise ValueError("An empty group would match everything, not nothing.")
        return replace(self, groups=(*self.groups, group))

    def sorted_by(self, field: str, *, descending: bool = False) -> Self:
        return replace(self, order=(*self.order, (field, "DESC" if descending else "ASC")))

    def query(self, page_size: int, page: int = 1) -> dict[str, str]:
        # A search without a page size can be cut short without a word.
        query = {"searchCriteria[pageSize]": str(page_size), "searchCriteria[currentPage]": str(page)}
        for group_index, group in enumerate(self.groups):
            for index, (field, value, condition) in enumerate(group):
                prefix = f"searchCriteria[filterGroups][{group_index}][filters][{index}]"
                query[f"{prefix}[field]"] = field
                query[f"{prefix}[value]"] = _text(value)
                query[f"{prefix}[conditionType]"] = condition
        for index, (field, direction) in enumerate(self.order):
            query[f"searchCriteria[sortOrders][{index}][field]"] = field
            query[f"searchCriteria[sortOrders][{index}][direction]"] = direction
        if self.fields:
            query["fields"] = f"items[{self.fields}],total_count"
        return query


def stored_time(moment: datetime) -> str:
    """As Magento keeps and compares it, in UTC."""
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M:%S}"


def _text(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}"
    return str(int(value) if isinstance(value, bool) else value)
