"""From a query's sums to rows that a merchant can read."""

from collections.abc import Iterable, Sequence

from server.magento.model import StoreModel
from server.reports import vocabulary
from server.reports.desk import Desk
from server.reports.query import Query, Sums, run
from server.reports.shapes import Figures

NONE = "(none)"


async def figures(desk: Desk, query: Query) -> list[Figures]:
    rows = await run(desk, query)
    if query.limit:
        desk.note_limit(query.limit, max((row["groups"] for row in rows), default=0))
    if query.rank_by == "margin" and not all(row["cost"] for row in rows):
        desk.note("Rows without a cost have no margin, and come last.")
    return await labelled(desk, query, rows)


async def labelled(desk: Desk, query: Query, rows: Sequence[Sums]) -> list[Figures]:
    model = desk.store.model
    products = await product_names(desk, (row.get(each) for row in rows for each in ("product", "variant")))
    buckets = query.period.buckets(query.interval) if "period" in query.dimensions else []

    def labels(dimension: str, value: object) -> dict[str, str]:
        if dimension == "period" and isinstance(value, int):
            return {"period": buckets[value].label(query.interval)}
        if dimension in ("product", "variant") and isinstance(value, int):
            return {dimension: products[value][0], "name": products[value][1]}
        return {dimension: NONE if value is None else _label(model, query, dimension, value)}

    return [
        Figures.model_validate(
            {"currency": row["currency"]}
            | {key: text for each in query.dimensions for key, text in labels(each, row[each]).items()}
            | {key: value for each in query.measures for key, value in vocabulary.measured(row, each).items()}
        )
        for row in rows
    ]


async def product_names(desk: Desk, ids: Iterable[int | None]) -> dict[int, tuple[str, str]]:
    """The SKU and the name, by id."""
    wanted = {*ids} - {None}
    query = "SELECT id, sku, name FROM mirror_products WHERE id = ANY($1)"
    return {row["id"]: (row["sku"], row["name"]) for row in await desk.fetch(query, wanted)} if wanted else {}


def categories_below(model: StoreModel, parent: int | None = None) -> list[int]:
    """Without `parent`, all but the root categories, which say nothing about a product."""
    if parent is not None:
        return model.subtree(parent)[1:]
    return [each.id for each in model.categories.values() if each.parent_id in model.categories]


def _label(model: StoreModel, query: Query, dimension: str, value: object) -> str:
    match dimension, value:
        case "store", int(view_id):
            return model.view_code(view_id)
        case "customer_group", int(group_id):
            return model.customer_groups.get(group_id, str(group_id))
        case "category", int(category_id):
            return model.category_path(category_id)
        case "attribute", str(stored):
            options = model.attributes[query.attribute or ""].options
            return ", ".join(options.get(each, each) for each in stored.split(","))
    return str(value)
