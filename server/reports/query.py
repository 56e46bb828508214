"""Sums by dimensions. The SQL is put together from the vocabulary; a caller's values are only ever bound."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import ROUND_FLOOR, Decimal
from typing import Any

from server.errors import ToolError
from server.reports import vocabulary
from server.reports.desk import Desk
from server.reports.periods import Interval, Period
from server.reports.shapes import CENT
from server.reports.vocabulary import COLUMNS, OF_LINES, ONLY_OF_ORDERS

Sums = dict[str, Any]  # a row: its currency, its dimensions' stored values, and the sums

_COUNTS = ("orders", "buyers")
_FINEST = Decimal("0.0001")


@dataclass(frozen=True, kw_only=True)
class Query:
    period: Period
    measures: Sequence[str]
    dimensions: Sequence[str] = ()
    filters: Mapping[str, Sequence[object]] = field(default_factory=dict)  # stored values, by dimension
    attribute_filters: Mapping[str, Sequence[str]] = field(default_factory=dict)  # by attribute code
    known: Sequence[str] = ()  # dimensions that must have a value
    interval: Interval = "day"
    attribute: str | None = None  # the code, for that dimension
    categories: Sequence[int] = ()  # those that count, for that dimension
    split: bool = True  # a line is shared among its categories, rather than counted in each
    canceled: bool | None = False  # None for both kinds
    rank_by: str | None = None
    lowest_first: bool = False
    limit: int | None = None  # for each currency

    @property
    def of_lines(self) -> bool:
        return bool(self.attribute_filters or OF_LINES & {*self.dimensions, *self.filters})

    @property
    def sums(self) -> list[str]:
        wanted = [*self.measures, *filter(None, [self.rank_by])]
        return list(dict.fromkeys(name for each in wanted for name in vocabulary.formula(each).sums))


async def run(desk: Desk, query: Query) -> list[Sums]:
    """Each row also has `groups`: how many its currency has, before the limit."""
    if query.of_lines and (wrong := sorted(ONLY_OF_ORDERS & {*query.measures, query.rank_by or ""})):
        raise ToolError(
            f"{', '.join(wrong)} belongs to whole orders, and cannot be had by product, category or "
            "attribute. Use revenue, which is the goods' after discounts and before tax."
        )
    if query.attribute_filters or {"category", "attribute"} & {*query.dimensions, *query.filters}:
        await desk.needs_products()
    if "category" in query.dimensions:
        desk.needs_categories()
    sql = _Statement(query, desk.view_id)
    rows = [dict(row) for row in await desk.fetch(sql.text(), *sql.values)]
    if "category" in query.dimensions and query.split:
        for currency in {row["currency"] for row in rows}:
            for name in (each for each in query.sums if each not in _COUNTS):
                _round_to_their_sum([row for row in rows if row["currency"] == currency], name)
    return rows


def _round_to_their_sum(rows: Sequence[Sums], name: str) -> None:
    """Shares such as thirds become cents, and those left over go to the largest remainders."""
    exact = [row[name].quantize(Decimal("1e-9")) for row in rows]
    for row, value in zip(rows, exact, strict=True):
        row[name] = value.quantize(CENT, ROUND_FLOOR)
    left = sum(exact, Decimal()).quantize(_FINEST) - sum(row[name] for row in rows)
    for index in sorted(range(len(rows)), key=lambda each: rows[each][name] - exact[each]):
        rows[index][name] += min(left, CENT)
        left -= min(left, CENT)


class _Statement:
    def __init__(self, query: Query, view_id: int | None) -> None:
        self.values: list[object] = []
        self._query, self._view_id = query, view_id
        self._rows = "l" if query.of_lines else "o"

    def text(self) -> str:
        query = self._query
        keys = ", ".join(["currency", *query.dimensions])
        selected = [
            f"{self._rows}.currency",
            *(f"{self._dimension(each)} AS {each}" for each in query.dimensions),
            *(f"{self._sum(each)} AS {each}" for each in query.sums),
        ]
        body = f"SELECT {', '.join(selected)} FROM {{}} WHERE {' AND '.join(self._conditions())}"
        positions = ", ".join(str(each + 1) for each in range(len(query.dimensions) + 1))
        grouped = f"{body.format(' '.join(self._tables(body)))} GROUP BY {positions}"
        direction = "ASC" if query.lowest_first else "DESC"
        order = (
            f"{vocabulary.formula(query.rank_by).rank} {direction} NULLS LAST, {keys}"
            if query.rank_by
            else keys
        )
        return f"""
            SELECT * FROM (
                SELECT *, row_number() OVER (PARTITION BY currency ORDER BY {order}) AS place,
                       count(*) OVER (PARTITION BY currency) AS groups
                FROM ({grouped}) grouped) ranked
            WHERE place <= coalesce({self._bind(query.limit)}::int, place) ORDER BY currency, place"""

    def _dimension(self, name: str) -> str:
        query = self._query
        if name == "period":
            starts = [bucket.start for bucket in query.period.buckets(query.interval)]
            return f"width_bucket({self._rows}.created_at, {self._bind(starts)}::timestamptz[]) - 1"
        if name == "category":
            return "c.category"
        if name == "attribute":
            return self._attribute(query.attribute or "")
        return COLUMNS[name].format(rows=self._rows)

    def _attribute(self, code: str) -> str:
        """The variant's value, such as its size, or else its parent's."""
        key = self._bind(code)
        return f"coalesce(v.attributes->>{key}::text, p.attributes->>{key}::text)"

    def _sum(self, name: str) -> str:
        if name == "orders":
            return self._orders()
        if name == "buyers":
            return "count(DISTINCT o.buyer)"
        shared = "category" in self._query.dimensions and self._query.split
        return f"sum({self._rows}.{name}{' * coalesce(c.share, 1)' if shared else ''})"

    def _orders(self) -> str:
        query = self._query
        if not query.of_lines:
            return "count(*)"
        # DISTINCT sorts every line, and is needless where a row has all of an order's lines of one product.
        tells_lines_apart = query.attribute_filters or "product" in query.filters
        if OF_LINES & {*query.dimensions} == {"product"} and not tells_lines_apart:
            return "count(*) FILTER (WHERE NOT l.is_repeat)"
        return "count(DISTINCT l.order_id)"

    def _conditions(self) -> Iterable[str]:
        query, rows = self._query, self._rows
        yield self._in_period(rows)
        if query.of_lines:
            yield "NOT l.is_part"
        if query.canceled is not None:
            yield f"{'' if query.canceled else 'NOT '}{rows}.canceled"
        if self._view_id is not None:
            yield f"{rows}.view_id = {self._bind(self._view_id)}"
        yield from (f"{self._dimension(name)} IS NOT NULL" for name in query.known)
        for name, values in query.filters.items():
            if name == "category":
                yield f"p.categories && {self._bind(values)}::int[]"
            elif name == "product":
                yield f"ARRAY[l.product_id, l.variant_id] && {self._bind(values)}::int[]"
            else:
                yield f"{self._dimension(name)} = ANY({self._bind(values)})"
        for code, values in query.attribute_filters.items():
            yield f"string_to_array({self._attribute(code)}, ',') && {self._bind(values)}::text[]"

    def _tables(self, body: str) -> Iterable[str]:
        """Only those that the rest of the statement names."""
        if not self._query.of_lines:
            yield "mirror_orders o"
            return
        used = set(re.findall(r"\b(\w)\.", body))
        yield "mirror_lines l"
        if "o" in used:
            yield f"JOIN mirror_orders o ON o.id = l.order_id AND {self._in_period('o')}"
        if "p" in used:
            yield "JOIN mirror_products p ON p.id = l.product_id"
        if "v" in used:
            yield "JOIN mirror_products v ON v.id = l.variant_id"
        if "c" in used:
            yield f"""LEFT JOIN (SELECT id, category, 1.0 / count(*) OVER (PARTITION BY id) AS share
                                 FROM mirror_products, unnest(categories) category
                                 WHERE category = ANY({self._bind(self._query.categories)}::int[])
                                ) c ON c.id = l.product_id"""

    def _in_period(self, rows: str) -> str:
        start, end = self._bind(self._query.period.start), self._bind(self._query.period.end)
        return f"{rows}.created_at >= {start} AND {rows}.created_at < {end}"

    def _bind(self, value: object) -> str:
        self.values.append(value)
        return f"${len(self.values)}"
