import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest

from server.changes import locks
from server.demo import Fault, InputLimits, proxy_page
from server.demo.rest.errors import MagentoError
from server.demo.subjects import orders as demo_orders
from server.demo.subjects.creditmemos import refund
from server.demo.subjects.invoices import invoice
from server.mirror import keeping, source
from server.mirror.keeping import keep_mirror
from server.mirror.rows import mirrored
from tests.support.daemon import eventually, running_daemon
from tests.support.mirror import mirror_of
from tests.support.tokens import owner_token
from workers.messages import Response


@pytest.fixture
def demo_options():
    return {"orders": 40}


@pytest.fixture(autouse=True)
def _small_pages(monkeypatch):
    monkeypatch.setattr(source, "STOCK_PAGE", 7)
    monkeypatch.setattr(source, "EXPORT_PAGE", 7)


def ago(**delta):
    return f"{datetime.now(UTC) - timedelta(**delta):%Y-%m-%d %H:%M:%S}"


def reads_orders(request):
    return request.path.endswith(("/orders", "/order-export"))


def edit_something(shop, chance):
    """As the shop's staff would, at this moment."""
    shop.now, order = ago(), chance.choice(list(shop.orders.values()))
    edits = (
        lambda: invoice(shop, order, {}, capture=True),
        lambda: demo_orders.cancel(shop, order),
        lambda: demo_orders.hold(shop, order),
        lambda: refund(
            shop, order, {0: Decimal()}, {"shipping_amount": 0, "adjustment_positive": Decimal(1)}
        ),
        lambda: order.update(coupon_code=f"c{chance.random()}", updated_at=shop.now),
    )
    with suppress(MagentoError):
        chance.choice(edits)()


@pytest.mark.parametrize("seed", [1, 2])
async def test_it_ends_equal_to_the_store_under_edits_between_any_two_requests(
    mirror, demo, till, seed, has_companion
):
    chance = random.Random(seed)
    for order in demo.shop.orders.values():  # whole pages share a second
        order["created_at"] = ago(days=9 + order["entity_id"] // 15)[:10] + " 12:00:00"
    demo.inject(Fault(), lambda seen: reads_orders(seen) and edit_something(demo.shop, chance), times=None)
    demo.inject(Fault(answer=proxy_page(500)), lambda seen: chance.random() < 0.1, times=None)
    for work in chance.choices(("sweep", "follow"), k=25):
        await mirror.step(work)
    demo.clear_faults()
    await till.order(then=["invoice"])
    if not (await mirror.step("follow"))["backfilled"]:
        await mirror.sweep()

    followed = await mirror.contents()
    assert len(followed["orders"]) == 41
    assert followed == await mirror.afresh()


@pytest.mark.companion
async def test_the_companions_export_gives_the_same_rows_as_stock_rest(server, mirror, demo):
    exported = await mirror.afresh()
    assert not [each for each in demo.requests if each.path.endswith("/creditmemos")]
    demo.shop.has_companion, demo.input_limits = False, InputLimits(max_page_size=5)
    server.configure(await server.store.model())
    async with mirror_of(server.runtime) as stock:
        assert await stock.afresh() == exported
    assert all(exported.values())


async def test_late_commits_silent_edits_and_deletions_are_found(mirror, demo, db, has_companion):
    await mirror.sweep()
    shop = demo.shop

    async def coupon_of(order_id):
        return await db.fetchval("SELECT coupon FROM mirror_orders WHERE id = $1", order_id)

    shop.orders[1].update(coupon_code="late", updated_at=ago(seconds=40))
    await mirror.step("follow")
    assert await coupon_of(1) == "LATE"

    shop.orders[2].update(coupon_code="later", updated_at=ago(minutes=12))
    shop.orders[40]["coupon_code"] = "newest"
    await mirror.step("refollow")
    assert (await coupon_of(2), await coupon_of(40)) == ("LATER", "NEWEST")

    await mirror.step("sweep")
    shop.orders[3]["billing_address"]["country_id"] = "NZ"
    shop.orders[4]["created_at"] = ago(hours=2)  # into the stretch that the sweep has passed
    for order_id in (1, 20):
        del shop.orders[order_id]
    await mirror.sweep()
    assert await db.fetchval("SELECT array_agg(id) FROM mirror_orders WHERE id IN (1, 4, 20)") == [4]
    await mirror.sweep()
    assert await mirror.contents() == await mirror.afresh()


async def test_it_holds_no_name_or_address_and_begins_again_under_another_key(server, mirror, demo, db):
    await mirror.fill()
    held = repr(await mirror.contents()).lower()
    for order in demo.shop.orders.values():
        address = order["billing_address"]
        for text in (order["customer_email"], address["lastname"], address["street"][0]):
            assert text.lower() not in held
    buyers = {order["customer_email"].lower() for order in demo.shop.orders.values()}
    before = await db.fetchval("SELECT array_agg(DISTINCT buyer) FROM mirror_orders")
    assert len(before) == len(buyers)

    server.configure(secret_key="another secret key that only this test uses")
    async with mirror_of(server.runtime) as rekeyed:
        await keep_mirror(rekeyed.links)
        await rekeyed.sweep()
    after = await db.fetchval("SELECT array_agg(DISTINCT buyer) FROM mirror_orders")
    assert (len(after), {*after} & {*before}) == (len(before), set())


async def test_no_report_is_confident_before_the_mirror_is(mirror, assistant, demo, db):
    assert "no figures yet" in await assistant.refusal("sales_summary")
    demo.inject(Fault(answer=proxy_page(403)), times=None)
    await mirror.step("sweep")
    demo.clear_faults()
    assert "It cannot begin: A proxy" in await assistant.refusal("sales_summary")

    assert (await mirror.step("follow"))["trouble"]
    await mirror.step("sweep")
    assert (await assistant.call("sales_summary", period="last_7_days"))["complete"]
    year = await assistant.call("sales_by_period", period="last_12_months")
    assert (year["complete"], "5 of about 40 orders" in year["notes"][0]) == (False, True)
    assert len(year["items"]) < 5
    long_ago = {"date_from": ago(days=300)[:10], "date_to": ago(days=290)[:10]}
    assert "no figures for" in await assistant.refusal("top_products", **long_ago)
    for tool in ("buyer_segments", "category_sales"):
        assert not (await assistant.call(tool, period="last_7_days"))["complete"]

    await mirror.fill()
    assert (await assistant.call("category_sales", period="all_time"))["complete"]
    await db.execute("UPDATE mirror_state SET followed_to = now() - interval '3 days'")
    assert "are missing. The daemon is not" in (await assistant.call("sales_summary"))["notes"][0]
    assert "no figures after" in await assistant.refusal("sales_summary", period="yesterday")
    assert (await assistant.call("sales_summary", **long_ago))["complete"]


async def test_it_rests_between_pages_and_leaves_the_work_to_one_keeper(server, demo, db):
    server.configure(mirror_pace=0.001)
    async with mirror_of(server.runtime) as mirror:
        async with locks.owning(db, "mirror"):
            demo.requests.clear()
            assert await keep_mirror(mirror.links) > 0
            assert not await db.fetchval("SELECT count(*) FROM mirror_state")
        demo.inject(Fault(delay=0.05), reads_orders)
        await mirror.step("sweep")
    assert await db.fetchval("SELECT sweep_due > now() + interval '30 seconds' FROM mirror_state")


async def test_products_are_read_again_when_they_change_or_sell(mirror, shop, demo, db):
    await shop.order()
    await mirror.fill()
    await shop.send("PUT", "products/{}", shop.sku, body={"product": {"name": "Renamed"}})
    await shop.order((shop.other_sku, 4), invoiced=True, shipped=True)
    await mirror.step("follow")
    await mirror.step("products")
    rows = {row["sku"]: row for row in await db.fetch("SELECT * FROM mirror_products")}
    held = await shop.search("inventory/source-items", sku=shop.other_sku)
    assert rows[shop.sku]["name"] == "Renamed"
    assert rows[shop.other_sku]["on_hand"] == sum(each["quantity"] for each in held)


def test_a_discount_that_includes_tax_gives_the_same_revenue_from_either_source():
    """119.00 with 19% tax in it, all discounted. Stock REST shows the row total as 0, not as -19."""
    line = {
        "item_id": 1,
        "qty_ordered": 1,
        "base_discount_amount": 119,
        "base_discount_tax_compensation_amount": 19,
    }
    for totals in (
        {"base_row_total": "100.0000"},
        {"base_row_total_incl_tax": 1.4e-14, "base_tax_amount": 0},
    ):
        times = dict.fromkeys(("created_at", "updated_at"), "0000-00-00 00:00:00")
        order = {"entity_id": 1, **times, "items": [line | totals], "credit_memos": []}
        [row] = mirrored(order, b"key").lines
        assert (row.revenue, row.discount, row.created_at.year) == (0, -100, 1970)


def test_what_is_sold_through_a_group_leaves_the_shelf():
    """Magento gives such a line the member's id and the type `grouped`."""
    line = {"item_id": 1, "product_id": 7, "product_type": "grouped", "qty_ordered": 3}
    times = dict.fromkeys(("created_at", "updated_at"), ago())
    [row] = mirrored({"entity_id": 1, **times, "items": [line], "credit_memos": []}, b"key").lines
    assert (row.product_id, row.shelf_quantity) == (7, 3)


async def test_odd_data_and_slow_following_hold_up_no_other_work(mirror, demo, db, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(source, "mirrored", lambda *_: 1 / 0)
        state = await mirror.step("sweep")
    assert "cannot read what the store sent" in state["trouble"]
    assert state["sweep_due"] > datetime.now(UTC)
    await mirror.sweep()

    broken = str(await db.fetchval("SELECT max(id) FROM mirror_products"))

    def asks_for_it(seen):
        ids = ",".join(value for name, value in seen.query.items() if name.endswith("[value]"))
        return seen.path.endswith("/products") and broken in ids.split(",")

    crash = Response.json({"message": "Internal Error. Details are available in Magento log file."}, 500)
    demo.inject(Fault(answer=crash), asks_for_it, times=None)
    monkeypatch.setattr(keeping, "_FOLLOW", keeping._FOLLOW._replace(every=timedelta()))  # always due
    await db.execute("UPDATE mirror_state SET products_due = now()")
    for _ in range(4):
        await keep_mirror(mirror.links)
    unread = await db.fetchval("SELECT array_agg(id) FROM mirror_products WHERE read_at IS NULL")
    assert unread == [int(broken)]


def test_a_daemon_fills_it_by_itself(store, database_url):
    with running_daemon(database_url, store, mirror=True, mirror_pace=1) as daemon:
        call = ["call", "--url", daemon.mcp_url, "--token", owner_token(database_url)]
        eventually(lambda: "the mirror is complete" in daemon.log)
        assert '"complete": true' in daemon.cli(*call, "sales_summary", "period=all_time").stdout
