"""`query_sales`: any measures by any dimensions."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import Field

from server.errors import ToolError
from server.magento import names
from server.mirror.products import WITH_OPTIONS
from server.reports.desk import Desk, report
from server.reports.labels import categories_below, figures
from server.reports.periods import Interval
from server.reports.query import Query
from server.reports.shapes import MOST_SAVED_ROWS, Chart, Figures, PeriodArgs, Report
from server.reports.vocabulary import Dimension, Measure, measured
from server.tools.kit.args import Args, Text
from server.tools.kit.tool import Toolset

tools = Toolset("reports")

_BY_CODE = ("payment_method", "shipping_method", "status")

Values = Annotated[list[Text], Field(min_length=1, max_length=100)]


class Filters(Args):
    """Each must hold, by any of its values."""

    sku: Values | None = None
    """A configurable's stands for all its variants."""
    category: Values | None = None
    """With the categories below it."""
    attributes: Annotated[dict[Text, Values], Field(max_length=5, default_factory=dict)]
    """Option labels, by attribute code."""
    country: Values | None = None
    """Two-letter codes, of the billing address."""
    shipping_country: Values | None = None
    coupon: Values | None = None
    payment_method: Values | None = None
    shipping_method: Values | None = None
    customer_group: Values | None = None
    status: Values | None = None


class FreeArgs(PeriodArgs):
    measures: Annotated[list[Measure], Field(min_length=1, max_length=14)]
    """By product, variant, category or attribute, or filtered by one: only orders, buyers, quantity,
    revenue, discount, refunded and margin."""
    dimensions: Annotated[list[Dimension], Field(max_length=3, default_factory=list)]
    filters: Filters = Field(default_factory=lambda: Filters.model_validate({}))
    interval: Interval | None = None
    """For the dimension `period`."""
    attribute: Text | None = None
    """For the dimension `attribute`: the code of one with options, such as color."""
    rank_by: Measure | None = None
    """By default the first measure, or time."""
    lowest_first: bool = False
    include_canceled: bool = False
    limit: Annotated[int, Field(ge=1, le=500)] = 100


@report(tools, "Query sales", has_chart=True)
async def query_sales(desk: Desk, args: FreeArgs) -> Report[Figures]:
    """Answer a sales question that no other report does: chosen measures by up to three dimensions, with
    filters. Such as revenue by colour and month, or orders by payment method in Germany."""
    period, dimensions = await desk.period(args), list(dict.fromkeys(args.dimensions))
    if ("attribute" in dimensions) != bool(args.attribute):
        raise ToolError("The dimension `attribute` and the argument `attribute` go together.")
    filters = await _stored(desk, args.filters)
    if "status" in filters and not args.include_canceled:
        desk.note("Cancelled orders are left out, whatever their status. include_canceled counts them.")
    if "category" in dimensions:
        desk.note("A product in several categories is shared among them. Its orders count in each.")
    query = Query(
        period=period,
        measures=[*args.measures, *filter(None, [args.rank_by])],
        dimensions=dimensions,
        filters=filters,
        attribute_filters={
            await _code(desk, code): [
                value for label in labels for value in await names.option_values(desk.store, code, label)
            ]
            for code, labels in args.filters.attributes.items()
        },
        interval=args.interval or period.natural_interval(),
        attribute=await _code(desk, args.attribute) if args.attribute else None,
        categories=sorted(
            {*categories_below(desk.store.model)} & {*filters.get("category", desk.store.model.categories)}
        ),
        canceled=None if args.include_canceled else False,
        rank_by=args.rank_by or (None if "period" in dimensions else args.measures[0]),
        lowest_first=args.lowest_first,
        limit=MOST_SAVED_ROWS if args.save_as_csv else args.limit,
    )
    items = await figures(desk, query)
    if not items:
        desk.note("No order of the period meets these filters.")
        if coded := [name for name in _BY_CODE if name in filters]:
            desk.note(f"Give {coded[0]} as its code. The dimension of that name lists them.")
    elif "period" in dimensions:
        desk.note_short_ends(period, query.interval)
        if dimensions == ["period"] and not query.rank_by:
            items = _without_gaps(desk, query, items)
    return Report[Figures](items=items, chart=_chart(query))


def _without_gaps(desk: Desk, query: Query, items: list[Figures]) -> list[Figures]:
    """A trend draws its rows side by side, so an interval without orders needs one too."""
    buckets = [each for each in query.period.buckets(query.interval) if each.first <= desk.today]
    if query.limit and len(buckets) > query.limit:
        desk.note(f"A {query.interval} without orders has no row.")
        return items
    nothing = defaultdict[str, Decimal](Decimal)
    zeros = {key: value for each in query.measures for key, value in measured(nothing, each).items()}
    empty = {
        (currency, label): Figures.model_validate({"currency": currency, "period": label, **zeros})
        for currency in {row.currency for row in items}
        for label in (each.label(query.interval) for each in buckets if desk.reaches(each))
    }
    rows = empty | {(row.currency, row.period or ""): row for row in items}
    return [rows[key] for key in sorted(rows)]


async def _stored(desk: Desk, filters: Filters) -> dict[str, Sequence[object]]:
    store = desk.store
    stored: dict[str, Sequence[object]] = {}
    for name in ("country", "shipping_country", "coupon"):
        stored[name] = [each.upper() for each in getattr(filters, name) or ()]
    for name in _BY_CODE:
        stored[name] = [spelt for each in getattr(filters, name) or () for spelt in (each, each.lower())]
    if long := [
        each for each in (*(filters.country or ()), *(filters.shipping_country or ())) if len(each) != 2
    ]:
        raise ToolError(f"Give the country {long[0]!r} as its two-letter code.")
    stored["customer_group"] = [
        await names.customer_group(store, each) for each in filters.customer_group or ()
    ]
    parents = [await names.category(store, each) for each in filters.category or ()]
    stored["category"] = [each for parent in parents for each in store.model.subtree(parent)]
    stored["product"] = await _sold(desk, filters.sku) if filters.sku else []
    return {name: values for name, values in stored.items() if values}


async def _sold(desk: Desk, skus: Sequence[str]) -> list[int]:
    rows = await desk.fetch(
        "SELECT id, lower(sku) AS sku FROM mirror_products WHERE lower(sku) = ANY($1)",
        [each.lower() for each in skus],
    )
    if unsold := [each for each in skus if each.lower() not in {row["sku"] for row in rows}]:
        # A configurable is sold under its variant's SKU, and has its own only once it has been read.
        await desk.needs_products()
        if not rows and desk.complete:
            raise ToolError(f"No order has the SKU {unsold[0]!r}. Check it with search_products.")
        if not rows:
            raise ToolError(
                f"No order that is known so far has the SKU {unsold[0]!r}. {' '.join(desk.notes)}"
            )
        desk.note(f"No order has these SKUs: {', '.join(unsold)}.")
    return [row["id"] for row in rows]


async def _code(desk: Desk, name: str) -> str:
    attribute = await names.attribute(desk.store, name)
    if attribute.input not in WITH_OPTIONS or attribute.code in ("status", "visibility"):
        raise ToolError(
            f"Reports know only attributes with options, such as color, and not {attribute.code}."
        )
    return attribute.code


def _chart(query: Query) -> Chart | None:
    if len(query.dimensions) != 1:
        return None
    [dimension], measure = query.dimensions, query.rank_by or query.measures[0]
    return Chart(
        kind="trend" if dimension == "period" and not query.rank_by else "ranking",
        title=f"{measure.capitalize()}, by {query.attribute or dimension}".replace("_", " "),
        label=dimension,
        value=measure,
    )
