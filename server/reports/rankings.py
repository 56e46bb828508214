"""What sold: products, categories and coupons."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from server.errors import ToolError
from server.magento import names
from server.magento.batches import for_each, search_among
from server.magento.criteria import Criteria
from server.magento.errors import StoreError
from server.magento.routes import carts
from server.reports.desk import Desk, report
from server.reports.labels import categories_below, figures, labelled
from server.reports.query import Query, run
from server.reports.shapes import Chart, Figures, RankingArgs, Report, per
from server.tools.kit.args import Text
from server.tools.kit.pages import LARGEST_PAGE
from server.tools.kit.tool import Toolset

tools = Toolset("reports")

_OF_GOODS = ("orders", "quantity", "revenue", "discount", "refunded", "margin")
_OF_COUPONS = ("orders", "buyers", "discount", "ordered", "refunded", "average_order")
_BASELINE = """
    SELECT currency, CASE WHEN coupon IS NULL THEN 'without a coupon' ELSE 'with a coupon' END AS segment,
           count(*) AS orders, sum(discount) AS discount, sum(ordered) AS ordered
    FROM mirror_orders
    WHERE created_at >= $1 AND created_at < $2 AND NOT canceled AND ($3::int IS NULL OR view_id = $3)
    GROUP BY 1, 2 ORDER BY 1, 2"""


class ProductArgs(RankingArgs):
    rank_by: Literal["revenue", "quantity", "orders", "margin", "refunded"] = "revenue"
    variants: bool = False
    """A row for each variant, not for each configurable."""
    category: Text | None = None
    lowest_first: bool = False


class CategoryArgs(RankingArgs):
    attribution: Literal["split", "full"] = "split"
    """For a product in several categories: shared among them, or counted whole in each."""
    parent_category: Text | None = None
    """Only the categories below this one."""


class Categories(Report[Figures]):
    line_totals: list[Figures]
    sums_exceed_total: bool | None = None


class Coupons(Report[Figures]):
    baseline: list[Figures]


@report(tools, "Rank products by sales", everyday=True, has_chart=True)
async def top_products(desk: Desk, args: ProductArgs) -> Report[Figures]:
    """Best sellers, or the worst, in a period. Revenue is after discounts and before tax."""
    level = "variant" if args.variants else "product"
    filters = {}
    if args.category:
        filters["category"] = desk.store.model.subtree(await names.category(desk.store, args.category))
    query = Query(
        period=await desk.period(args),
        dimensions=[level],
        measures=_OF_GOODS,
        filters=filters,
        rank_by=args.rank_by,
        lowest_first=args.lowest_first,
        limit=args.most,
    )
    chart = Chart(kind="ranking", title=f"Products, by {args.rank_by}", label="name", value=args.rank_by)
    return Report[Figures](items=await figures(desk, query), chart=chart)


@report(tools, "Show sales by category", has_chart=True)
async def category_sales(desk: Desk, args: CategoryArgs) -> Categories:
    """Which categories sell? Revenue, units and orders for each, by the categories that products are in
    today. `line_totals` is all that was sold; the row (none) has the products that are in none of them."""
    parent = await names.category(desk.store, args.parent_category) if args.parent_category else None
    categories = categories_below(desk.store.model, parent)
    if parent and not categories:
        raise ToolError(
            f"{desk.store.model.category_path(parent)} has no categories below it. For its own sales, use "
            "query_sales with the filter `category`."
        )
    whole = Query(
        period=await desk.period(args),
        measures=_OF_GOODS,
        filters={"category": categories} if parent else {},
    )
    query = replace(
        whole,
        dimensions=["category"],
        categories=categories,
        split=args.attribution == "split",
        rank_by="revenue",
    )
    # All of them, so that shares are rounded against the whole.
    rows = await run(desk, query)
    desk.note_limit(args.most, max((row["groups"] for row in rows), default=0))
    items = await labelled(desk, query, [row for row in rows if row["place"] <= args.most])
    for item in items:
        item.average_order = per(item.revenue or 0, item.orders or 0)
    line_totals = replace(whole, measures=("orders", "quantity", "revenue", "margin"))
    return Categories(
        items=items,
        line_totals=await figures(desk, line_totals),
        sums_exceed_total=args.attribution == "full" or None,
        chart=Chart(kind="ranking", title="Revenue, by category", label="category", value="revenue"),
    )


@report(tools, "Show how coupons perform", has_chart=True)
async def coupon_performance(desk: Desk, args: RankingArgs) -> Coupons:
    """Which coupon codes were used in a period, what they brought in and what they cost, beside the orders
    without one. Discounts are negative, and include those of automatic rules on the same orders."""
    period = await desk.period(args)
    query = Query(
        period=period,
        dimensions=["coupon"],
        measures=_OF_COUPONS,
        known=["coupon"],
        rank_by="ordered",
        limit=args.most,
    )
    items = await figures(desk, query)
    await _name_the_rules(desk, items[:LARGEST_PAGE])
    baseline = await desk.fetch(_BASELINE, period.start, period.end, desk.view_id)
    return Coupons(
        items=items,
        baseline=[Figures(**row, average_order=per(row["ordered"], row["orders"])) for row in baseline],
        chart=Chart(kind="ranking", title="Ordered, by coupon", label="coupon", value="ordered"),
    )


async def _name_the_rules(desk: Desk, items: Sequence[Figures]) -> None:
    """Live, for a caller who may see rules. The figures stand without them."""
    if desk.session.why_withheld("search_coupons"):
        return
    with suppress(StoreError), desk.asking_the_store():
        codes = [item.coupon for item in items]
        coupons = await search_among(
            desk.store, carts.COUPONS, "code", codes, Criteria(fields="code,rule_id")
        )
        ids = sorted({each["rule_id"] for each in coupons})
        rules = await for_each(
            ids, lambda each: desk.store.get(carts.PRICE_RULE(each, query={"fields": "name"}))
        )
        rule_names = {each: rule.get("name") for each, rule in zip(ids, rules, strict=True)}
        by_code = {each["code"].upper(): rule_names[each["rule_id"]] for each in coupons}
        for item in items:
            item.rule = by_code.get(item.coupon or "")
