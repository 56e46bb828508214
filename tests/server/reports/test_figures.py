"""Seeded periods, views and time zones: every report against a plain computation."""

import csv
import io
import random
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from zoneinfo import ZoneInfo

import pytest

from server.reports import desk
from tests.server.reports import plain
from tests.server.reports.plain import base, day_of, grouped, same

ZONES = {"default": "America/Chicago", "de": "Europe/Berlin", "eu_en": "Asia/Kathmandu"}

pytestmark = pytest.mark.companion


@pytest.fixture
def demo_options():
    return {"orders": 160}


class Scene:
    def __init__(self, shop, view, first, last):
        self.shop, self.zone, self.first, self.last = shop, ZONES[view or "default"], first, last
        self.arguments = {"date_from": str(first), "date_to": str(last), **({"store": view} if view else {})}
        self.ever = [
            each for each in shop.orders.values() if view in (None, shop.views[each["store_id"]]["code"])
        ]
        self.orders = [each for each in self.ever if self.holds(each)]
        self.kept = [each for each in self.orders if each["state"] != "canceled"]

    def holds(self, row):
        return self.first <= day_of(row, self.zone) <= self.last

    def by_currency(self):
        return grouped(self.orders, lambda order: order["base_currency_code"])


@pytest.fixture
async def scenes(server, demo, request):
    """Half of the orders are within a second of some zone's midnight, and one view has its own currency."""
    chance, shop = random.Random(7), demo.shop
    for view in (each for each in shop.views.values() if each["id"]):
        view["_timezone"] = ZONES[view["code"]]
    for order in shop.orders.values():
        if shop.views[order["store_id"]]["code"] == "eu_en":
            order["base_currency_code"] = "EUR"
        if chance.random() < 0.5:
            zone = ZoneInfo(chance.choice([*ZONES.values(), "UTC"]))
            midnight = datetime.combine(date.fromisoformat(order["created_at"][:10]), time(), zone)
            moment = midnight.astimezone(UTC) - timedelta(seconds=chance.randint(0, 1))
            order["created_at"] = f"{moment:%Y-%m-%d %H:%M:%S}"
    server.configure(await server.store.model())
    days = sorted({day_of(order, "UTC") for order in shop.orders.values()})[:-2]
    spans = [(days[0], days[-1]), *(sorted(chance.choices(days, k=2)) for _ in range(6)), (days[9], days[9])]
    return [Scene(shop, view, *span) for view, span in zip([None, *ZONES] * 2, spans, strict=True)]


@pytest.fixture
async def ask(scenes, mirror, assistant):
    await mirror.fill()

    async def ask(tool, scene, **arguments):
        result = await assistant.call(tool, **scene.arguments, **arguments)
        assert result["complete"], result["notes"]
        return result

    return ask


def keyed(rows, *fields):
    by_key = {tuple(row[field] for field in ("currency", *fields)): row for row in rows}
    assert len(by_key) == len(rows)
    return by_key


def agree(rows, fields, groups, figures):
    found = {
        key: row
        for key, row in keyed(rows, *fields).items()
        if row.get("orders") or row.get("canceled_orders")
    }
    assert found.keys() == groups.keys()
    for key, group in groups.items():
        assert same(found[key], figures(group)), (key, found[key], figures(group))


def with_currency(key):
    return lambda order: (order["base_currency_code"], *key(order))


async def test_totals_series_statuses_countries_and_coupons(scenes, ask):
    assert len(scenes[0].by_currency()) == 2
    for scene in scenes:
        rows = (await ask("sales_summary", scene))["items"]
        groups = grouped(scene.orders, with_currency(lambda order: ()))
        agree(rows, (), groups, plain.totals)
        for row in (each for each in rows if each["orders"]):
            goods = plain.goods(list(plain.sold(groups[row["currency"],])))
            assert same(row, {name: goods[name] for name in goods.keys() - {"refunded"}})

        for interval, length in (("day", 10), ("month", 7)):
            if interval == "day" and (scene.last - scene.first).days > 120:
                continue
            rows = (await ask("sales_by_period", scene, interval=interval))["items"]
            groups = grouped(
                scene.orders, with_currency(lambda order: [str(day_of(order, scene.zone))[:length]])
            )
            agree(rows, ["period"], groups, plain.totals)

        rows = (await ask("sales_by_country", scene, address="shipping"))["items"]
        country = with_currency(
            lambda order: [order.get("_shipping_address", {}).get("country_id", "(none)")]
        )
        agree(rows, ["country"], grouped(scene.orders, country), plain.totals)

        def value(orders):
            return {"orders": len(orders), "ordered": sum(base(each, "grand_total") for each in orders)}

        rows = (await ask("order_status_breakdown", scene))["items"]
        agree(rows, ["status"], grouped(scene.orders, with_currency(lambda order: [order["status"]])), value)

        coupons = await ask("coupon_performance", scene)
        groups = grouped(scene.kept, with_currency(lambda order: [order["coupon_code"]]))
        agree(coupons["items"], ["coupon"], {key: each for key, each in groups.items() if key[1]}, value)
        assert all(row["rule"] and Decimal(row["discount"]) < 0 for row in coupons["items"])
        assert sum(row["orders"] for row in coupons["baseline"]) == len(scene.kept)

        by_date = keyed((await ask("sales_summary", scene, refund_basis="refund_date"))["items"])
        for (currency,), row in by_date.items():
            own = {each["entity_id"] for each in scene.ever if each["base_currency_code"] == currency}
            memos = [each for each in scene.shop.creditmemos.values() if each["order_id"] in own]
            refunded = sum(base(memo, "grand_total") for memo in memos if scene.holds(memo))
            assert same(row, {"refunded": refunded, "net": Decimal(row["invoiced"]) - refunded})


async def test_products_categories_and_free_queries(scenes, ask, server):
    shop, model = scenes[0].shop, server.runtime.model
    sold = [(line["order"]["entity_id"], line["product_id"]) for line in plain.sold(scenes[0].orders)]
    assert len(set(sold)) < len(sold)  # some order has a product twice
    for scene in scenes:
        lines = list(plain.sold(scene.orders))

        def by(key, lines=lines):
            return grouped(lines, lambda line: (line["order"]["base_currency_code"], *key(line)))

        for level in ("product", "variant"):
            rows = (await ask("top_products", scene, limit=100, variants=level == "variant"))["items"]
            agree(rows, [level], by(lambda line: [shop.products[line[f"{level}_id"]]["sku"]]), plain.goods)
            for own in grouped(rows, lambda row: row["currency"]).values():
                assert own == sorted(own, key=lambda row: -Decimal(row["revenue"]))

        shares, whole = Counter(), Counter()
        for line in lines:
            ids = [
                each
                for each, row in shop.categories.items()
                if row["level"] > 1 and each in shop.products[line["product_id"]]["_categories"]
            ]
            for name in [model.category_path(each) for each in ids] or ["(none)"]:
                key = (line["order"]["base_currency_code"], name)
                shares[key] += Fraction(line["revenue"]) / max(len(ids), 1)
                whole[key] += line["revenue"]
        split = await ask("category_sales", scene, limit=100)
        for key, row in keyed(split["items"], "category").items():
            assert abs(Fraction(Decimal(row["revenue"])) - shares[key]) < Fraction(1, 100)
        for total in split["line_totals"]:
            own = [Decimal(row["revenue"]) for row in split["items"] if row["currency"] == total["currency"]]
            assert (
                sum(own)
                == Decimal(total["revenue"])
                == plain.goods(by(lambda _: ())[total["currency"],])["revenue"]
            )
        full = (await ask("category_sales", scene, limit=100, attribution="full"))["items"]
        assert {key: Decimal(row["revenue"]) for key, row in keyed(full, "category").items()} == whole

        def size(line):
            stored = shop.products[line["variant_id"]]["_values"][0].get("size")
            return model.attributes["size"].options.get(stored, "(none)")

        measures = ["orders", "quantity", "revenue", "refunded", "margin"]
        asked = {"dimensions": ["attribute", "payment_method"], "attribute": "Size", "measures": measures}
        rows = (await ask("query_sales", scene, **asked, filters={"country": ["us", "DE"]}))["items"]
        there = [line for line in lines if line["order"]["billing_address"]["country_id"] in ("US", "DE")]
        groups = by(lambda line: [size(line), line["order"]["payment"]["method"]], there)
        agree(rows, ["attribute", "payment_method"], groups, plain.goods)
        rows = (await ask("query_sales", scene, measures=measures, filters={"attributes": {"size": ["m"]}}))[
            "items"
        ]
        agree(rows, (), by(lambda _: (), [line for line in lines if size(line) == "M"]), plain.goods)


async def test_buyers_cohorts_and_the_explanation(scenes, ask):
    for scene in scenes:
        ever = grouped(
            (each for each in scene.ever if each["state"] != "canceled"), lambda o: o["customer_email"]
        )
        first_day = {email: min(day_of(each, scene.zone) for each in own) for email, own in ever.items()}

        def segment(order, first_day=first_day, scene=scene):
            return ["new" if first_day[order["customer_email"]] >= scene.first else "returning"]

        def people(orders):
            return {"buyers": len({each["customer_email"] for each in orders}), "orders": len(orders)}

        segments = await ask("buyer_segments", scene, inactive_days=60)
        agree(segments["items"], ["segment"], grouped(scene.kept, with_currency(segment)), people)
        last_days = [
            max((d for o in own if (d := day_of(o, scene.zone)) <= scene.last), default=None)
            for own in ever.values()
        ]
        assert segments["inactive_buyers"] == sum(
            bool(day) and (scene.last - day).days >= 60 for day in last_days
        )

        summary = await ask("customer_summary", scene, limit=3)
        agree(summary["totals"], (), grouped(scene.kept, with_currency(lambda _: ())), people)
        for best in summary["items"]:
            own = [
                each
                for each in ever[best["email"]]
                if each in scene.kept and each["base_currency_code"] == best["currency"]
            ]
            assert same(best, {"orders": len(own), "ordered": plain.totals(own)["ordered"]})

        bought = Counter()
        new = [each for each in scene.kept if segment(each) == ["new"]]
        for (currency, _), own in grouped(
            new, with_currency(lambda order: [order["customer_email"]])
        ).items():
            months = {(day := day_of(each, scene.zone)).year * 12 + day.month - 1 for each in own}
            cohort = f"{min(months) // 12}-{min(months) % 12 + 1:02}"
            bought.update((currency, cohort, month - min(months)) for month in months)
        cohorts = (await ask("customer_cohorts", scene))["items"]
        counted = {
            (row["currency"], row["cohort"], later): count
            for row in cohorts
            for later, count in enumerate([row["buyers"], *row["returned"]])
            if count
        }
        assert counted == bought

        explained = await ask("explain_sales_change", scene, limit=3)
        moved = keyed(
            [
                each
                for each in (await ask("sales_summary", scene, compare_to="previous_period"))["changes"]
                if each["measure"] == "ordered"
            ]
        )
        for whole in explained["differences"]:
            assert whole["change"] == moved[whole["currency"],]["change"]
            parts = Decimal(whole["from_number_of_orders"]) + Decimal(whole["from_size_of_orders"])
            for by in ("product", "category", "country", "coupon"):
                own = [
                    row
                    for row in explained["items"]
                    if (row["currency"], row["by"]) == (whole["currency"], by)
                ]
                assert sum(Decimal(row["change"]) for row in own) == Decimal(whole["change"]) == parts


async def test_stock_the_briefing_and_abandoned_carts(ask, demo, assistant):
    shop, today = demo.shop, datetime.now(ZoneInfo(ZONES["default"])).date()
    scene, taken = Scene(shop, None, today - timedelta(days=300), today - timedelta(days=1)), Counter()
    for line in plain.sold(scene.orders):
        taken.update({shop.products[each]["sku"]: count for each, count in line["taken"].items()})
    risks = (await assistant.call("inventory_risk", velocity_days=300, threshold_days=3650, limit=100))[
        "items"
    ]
    assert len(risks) > 1
    assert risks == sorted(risks, key=lambda row: row["days_left"])
    for row in risks:
        on_hand = sum(each["quantity"] for each in shop.source_items[row["sku"].lower()].values())
        assert same(row, {"sold": taken[row["sku"]], "on_hand": on_hand})
        assert abs(row["days_left"] - float(max(on_hand, 0) * 300 / taken[row["sku"]])) < 0.051

    briefing = await assistant.call("store_briefing")
    yesterday = Scene(shop, None, scene.last, scene.last)
    assert sum(row["orders"] for row in briefing["yesterday"]) == len(yesterday.kept)
    stuck = {number for row in briefing["stuck_orders"] for number in row["oldest"]}
    by_number = {order["increment_id"]: order for order in shop.orders.values()}
    assert {by_number[each]["state"] for each in stuck} >= {"holded", "payment_review"}
    assert all((today - day_of(by_number[each], "UTC")).days >= 2 for each in stuck)
    assert briefing["changes_awaiting_approval"] == 0

    carts = await assistant.call("abandoned_carts", max_age_days=7)
    assert [(each["carts"], each["with_email"]) for each in carts["totals"]] == [(2, 2)]
    for cart in carts["items"]:
        totals = (await assistant.call("get_cart", cart_id=cart["cart_id"]))["totals"]
        assert cart["subtotal"] == totals["subtotal"] or totals["currency"] != cart["currency"]


async def test_rights_files_and_refusals(ask, scenes, server, assistant, masked, db, monkeypatch):
    analyst = await server.assistant(resources=["Storehand_Companion::reports"])
    for caller in (masked, analyst):
        best = (await caller.call("customer_summary", period="all_time"))["items"]
        assert best
        assert not [row for row in best if "name" in row or "email" in row]
    assert not [row for row in (await analyst.call("store_briefing"))["stuck_orders"] if "oldest" in row]
    assert "@" not in str(await masked.call("abandoned_carts"))

    await db.execute("UPDATE mirror_products SET name = '=HYPERLINK(1)'")
    saved = await ask("top_products", scenes[0], limit=1, save_as_csv=True)
    content = await db.fetchval("SELECT content FROM files WHERE id = $1", saved["file"]["file_id"])
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))
    assert (saved["items"], len(rows) > 20, rows[0]["name"]) == ([], True, "'=HYPERLINK(1)")
    assert (
        sum(Decimal(row["revenue"]) for row in rows)
        == plain.goods(list(plain.sold(scenes[0].orders)))["revenue"]
    )
    for name, tool in server.runtime.catalogue.items():
        if tool.area == "reports":
            wide = {"measures": ["orders"], "period": "ytd", "threshold_days": 3650, "save_as_csv": True}
            result = await assistant.call(
                name, **{key: wide[key] for key in wide.keys() & tool.args.model_fields}
            )
            assert result["file"]["rows"], name

    for arguments, said in (
        ({"measures": ["tax"], "dimensions": ["product"]}, "belongs to whole orders"),
        ({"measures": ["orders; DROP TABLE mirror_orders"]}, "measures"),
        ({"measures": ["orders"], "dimensions": ["attribute"], "attribute": "price"}, "with options"),
        ({"measures": ["orders"], "filters": {"country": ["Germany"]}}, "two-letter code"),
        ({"measures": ["orders"], "filters": {"sku": ["none'"]}}, "No order has the SKU"),
        ({"measures": ["orders"], "date_from": "2199-01-01"}, "has not begun"),
        ({"measures": ["orders"], "period": "ytd", "date_from": "2026-01-01"}, "either period or dates"),
    ):
        assert said in await assistant.refusal("query_sales", **arguments)

    monkeypatch.setattr(desk, "DEADLINE_SECONDS", 0.2)
    async with db.transaction():
        await db.execute("LOCK mirror_lines")
        assert "Ask for a shorter period" in await assistant.refusal("top_products")
    monkeypatch.undo()
    assert (await assistant.call("top_products"))["items"]
