"""Each figure against SQL on Magento's own tables. STOREHAND_LIVE_SQL is a command that runs the SQL on its
input, and prints rows with tabs between the columns and no heading."""

import os
import random
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal

import pytest

from tests.server.reports.plain import same
from tests.support.stores import sql

ORDERS, BACKDATED = 260, 120  # at least; other tests' orders count among the first
KEPT = "o.state <> 'canceled'"
TOTALS = {
    "orders": f"sum({KEPT})",
    "subtotal": f"sum(if({KEPT}, base_subtotal, 0))",
    "discount": f"sum(if({KEPT}, base_discount_amount, 0))",
    "tax": f"sum(if({KEPT}, base_tax_amount, 0))",
    "shipping": f"sum(if({KEPT}, base_shipping_amount, 0))",
    "ordered": f"sum(if({KEPT}, base_grand_total, 0))",
    "invoiced": f"sum(if({KEPT}, base_total_invoiced, 0))",
    "refunded": f"sum(if({KEPT}, base_total_refunded, 0))",
    "canceled_orders": f"sum(NOT {KEPT})",
    "canceled_value": f"sum(if({KEPT}, 0, base_grand_total))",
}
VALUE = {"orders": "count(*)", "ordered": "sum(base_grand_total)"}
# Magento's admin panel shows a line's discount on its parts, if it has parts with any.
LINES = """sales_order o JOIN sales_order_item i ON i.order_id = o.entity_id AND i.parent_item_id IS NULL
    JOIN catalog_product_entity p ON p.entity_id = i.product_id
    LEFT JOIN (SELECT parent_item_id, sum(base_discount_amount) AS discount
               FROM sales_order_item GROUP BY 1) parts ON parts.parent_item_id = i.item_id"""
REVENUE = "(i.base_row_total - coalesce(nullif(parts.discount, 0), i.base_discount_amount))"
GOODS = {
    "orders": "count(DISTINCT o.entity_id)",
    "quantity": "sum(i.qty_ordered)",
    "revenue": f"sum({REVENUE})",
}

pytestmark = [
    pytest.mark.live,
    pytest.mark.timeout(1800),
    pytest.mark.skipif("STOREHAND_LIVE_SQL" not in os.environ, reason="it needs a real store's database"),
]


async def place_varied_orders(till, shop, zone):
    today = datetime.now(zone).date()
    goods = [
        (till.spork, 3),
        (till.mug, 1),
        await till.jacket(2),
        await till.kit(1),
        await till.kit(2, fixed_price=True),
    ]
    [counts] = sql("SELECT count(*), sum(created_at < now() - interval 2 day) FROM sales_order")
    held, placed = map(int, counts)
    for number in range(placed, max(BACKDATED, placed + ORDERS - held)):
        chance = random.Random(number)
        story = ("placed", "canceled", "paid", "partly refunded", "refunded", "goodwill")[number % 6]
        then = [] if story in ("placed", "canceled") else ["invoice"]
        abroad = {"country_id": "DE", "region_id": 82, "postcode": "10115"} if number % 5 == 0 else None
        order = await till.order(
            *chance.sample(goods, chance.randint(1, 3)),
            coupon=chance.random() < 0.4,
            then=then,
            address=abroad,
        )
        order_id, last = order["entity_id"], order["items"][-1]
        if story == "canceled":
            await shop.send("POST", "orders/{}/cancel", order_id)
        if story in ("partly refunded", "goodwill"):
            line = last if Decimal(str(last["base_price"])) else last["parent_item"]
            items = [{"order_item_id": line["item_id"], "qty": int(story == "partly refunded")}]
            extra = {"shipping_amount": 0, "adjustment_positive": 1.11 * (story == "goodwill")}
            await shop.send("POST", "order/{}/refund", order_id, body={"items": items, "arguments": extra})
        if story == "refunded":
            await shop.send("POST", "order/{}/refund", order_id, body={})
        midnight = datetime.combine(today - timedelta(days=chance.randint(4, 330)), time(), zone).astimezone(
            UTC
        )
        at = f"{midnight + timedelta(seconds=chance.choice((-1, 0, -1800, 1800, 40_000))):%Y-%m-%d %H:%M:%S}"
        email = f"{chance.choice('Bb')}{number % 70}@example.com"
        sql(
            f"""UPDATE sales_order SET created_at = '{at}', customer_email = '{email}'
                WHERE entity_id = {order_id};
                UPDATE sales_creditmemo SET created_at = '{at}' + interval 2 day
                WHERE order_id = {order_id}"""
        )


async def test_each_figure_equals_magentos_own(server, mirror, assistant, till, shop, has_companion):
    zone = server.runtime.model.zone()
    await place_varied_orders(till, shop, zone)
    held = {"sku": till.mug, "source_code": "default", "status": 1}
    await shop.send("POST", "inventory/source-items", body={"sourceItems": [held | {"quantity": 7}]})
    try:
        await mirror.fill()
    finally:
        await shop.send("POST", "inventory/source-items", body={"sourceItems": [held | {"quantity": 10**5}]})
    today = datetime.now(zone).date()

    def midnight(day):
        return int(datetime.combine(day, time(), zone).timestamp())

    for first, last in (
        (today - timedelta(days=400), today),
        (today - timedelta(days=200), today - timedelta(days=40)),
    ):
        dates = {"date_from": str(first), "date_to": str(last)}
        days = [first + timedelta(days=each) for each in range((last - first).days + 1)]
        last_second = midnight(last + timedelta(days=1)) - 1
        within = f"unix_timestamp(o.created_at) BETWEEN {midnight(first)} AND {last_second}"

        async def agrees(
            tool,
            field,
            key,
            measures,
            /,
            tables="sales_order o",
            where="1",
            part="items",
            within=within,
            dates=dates,
            **arguments,
        ):
            result = await assistant.call(tool, **dates, **arguments)
            assert result["complete"]
            assert "cut" not in result
            ours = {str(row.get(field)).lower(): row for row in result[part]}
            columns = ", ".join(f"coalesce({each}, 0)" for each in measures.values())
            theirs = sql(f"SELECT {key}, {columns} FROM {tables} WHERE {within} AND {where} GROUP BY 1")
            assert theirs, tool
            for name, *values in theirs:
                expected = dict(zip(measures, map(Decimal, values), strict=True))
                assert same(ours.pop(name.lower()), expected), (tool, name, expected)
            assert not [row for row in ours.values() if row.get("orders") and tool != "top_products"]

        await agrees("sales_summary", "currency", "base_currency_code", TOTALS)
        memos = {"refunded": "sum(base_grand_total)"}
        await agrees(
            "sales_summary",
            "currency",
            "base_currency_code",
            memos,
            "sales_creditmemo o",
            "state <> 3",
            refund_basis="refund_date",
        )
        starts, names = (
            ", ".join(str(midnight(each)) for each in days),
            ", ".join(f"'{each}'" for each in days),
        )
        day = f"elt(interval(unix_timestamp(o.created_at), {starts}), {names})"
        brief = {
            name: TOTALS[name] for name in ("orders", "ordered", "invoiced", "refunded", "canceled_orders")
        }
        if len(days) < 200:
            await agrees("sales_by_period", "period", day, brief, interval="day")
        await agrees("sales_by_period", "period", f"left({day}, 7)", brief, interval="month")
        await agrees("order_status_breakdown", "status", "status", VALUE)
        billed = "sales_order o JOIN sales_order_address a ON a.entity_id = o.billing_address_id"
        await agrees("sales_by_country", "country", "country_id", TOTALS, billed)
        await agrees(
            "coupon_performance",
            "coupon",
            "coupon_code",
            VALUE,
            where=f"{KEPT} AND coupon_code <> ''",
            limit=100,
        )
        await agrees("top_products", "product", "p.sku", GOODS, LINES, KEPT, limit=100)
        linked = f"""{LINES} JOIN catalog_category_product c ON c.product_id = i.product_id
            JOIN catalog_category_entity_varchar n
            ON n.entity_id = c.category_id AND n.value = 'men/tops-men/tees-men'"""
        tees = {"category": ["Men/Tops/Tees"]}
        await agrees(
            "query_sales",
            "currency",
            "o.base_currency_code",
            GOODS,
            linked,
            KEPT,
            measures=list(GOODS),
            filters=tees,
        )
        people = VALUE | {"buyers": "count(DISTINCT lower(customer_email))"}
        await agrees("customer_summary", "currency", "base_currency_code", people, where=KEPT, part="totals")
        before = f"""SELECT 1 FROM sales_order b WHERE b.customer_email = o.customer_email
            AND b.state <> 'canceled' AND unix_timestamp(b.created_at) < {midnight(first)}"""
        await agrees(
            "buyer_segments", "segment", f"if(EXISTS ({before}), 'returning', 'new')", people, where=KEPT
        )

        # The lines account for all of the orders' goods, whatever their kind.
        kept = f"FROM sales_order o WHERE {within} AND {KEPT}"
        discount = "base_discount_amount + base_shipping_discount_amount"
        [summary] = (await assistant.call("sales_summary", **dates))["items"]
        [[goods]] = sql(f"SELECT sum(base_subtotal + {discount}) {kept}")
        split = (await assistant.call("category_sales", **dates, limit=100))["items"]
        assert Decimal(summary["revenue"]) == Decimal(goods) == sum(Decimal(row["revenue"]) for row in split)
        by_product = (await assistant.call("top_products", **dates, limit=100))["items"]
        # An order's refunded discount includes that on its shipping.
        on_shipping = (
            "coalesce(base_shipping_discount_amount * base_shipping_refunded / base_shipping_amount, 0)"
        )
        [[back]] = sql(f"SELECT sum(base_subtotal_refunded + base_discount_refunded + {on_shipping}) {kept}")
        assert sum(Decimal(row["refunded"]) for row in by_product) == Decimal(back)

    assert (await assistant.call("store_briefing"))["stuck_orders"]
    risks = (await assistant.call("inventory_risk", velocity_days=365, threshold_days=365))["items"]
    [[sold]] = sql(
        f"""SELECT sum(qty_ordered) FROM sales_order o JOIN sales_order_item i ON i.order_id = o.entity_id
            WHERE {KEPT} AND sku = '{till.mug}' AND product_type = 'simple'
            AND unix_timestamp(o.created_at) BETWEEN {midnight(today - timedelta(days=365))}
                                                 AND {midnight(today) - 1}"""
    )
    [mug] = [row for row in risks if row["sku"] == till.mug]  # sold alone, and as a part of both bundles
    assert same(mug, {"sold": Decimal(sold), "on_hand": 7})


async def test_abandoned_carts_equal_magentos_own(assistant, shop, till):
    for items in ([(shop.sku, 2)], [await till.jacket(3), await till.kit(2)]):
        cart = await shop.cart(*items)
        sql(f"UPDATE quote SET updated_at = now() - interval 50 hour WHERE entity_id = {cart}")
    [totals] = (await assistant.call("abandoned_carts"))["totals"]
    [theirs] = sql(
        """SELECT count(*), sum(base_subtotal), sum(items_qty) FROM quote
           WHERE is_active AND items_count > 0
           AND updated_at BETWEEN now() - interval 30 day AND now() - interval 24 hour"""
    )
    assert same(totals, dict(zip(("carts", "subtotal", "quantity"), map(Decimal, theirs), strict=True)))
