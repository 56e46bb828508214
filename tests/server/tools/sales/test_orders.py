"""Finding and reading orders."""

import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from tests.server.tools.sales.order_scenes import bundle, comment, configurable, invoice, named, refund, ship
from tests.support.shop import ADDRESS, unique


@pytest.fixture
def demo_options():
    return {"orders": 20}


async def numbers(assistant, **filters):
    return [each["order"] for each in (await assistant.call("search_orders", **filters))["items"]]


def stored(demo, order):
    return demo.shop.orders[order["entity_id"]]


@pytest.mark.live
async def test_each_filter_takes_or_leaves_an_order(assistant, shop):
    order = await shop.order()
    number, total = order["increment_id"], order["base_grand_total"]
    placed = datetime.fromisoformat(order["created_at"]).replace(tzinfo=UTC)
    local = placed.astimezone(ZoneInfo("America/Chicago"))
    day = local.date().isoformat()

    assert (await assistant.call("search_orders", order=f"#{int(number)}"))["items"] == [
        {
            "order": number,
            "created_at": local.isoformat(),
            "status": "pending",
            "state": "new",
            "store": "default",
            "customer_name": "Demo Buyer",
            "customer_email": order["customer_email"],
            "quantity": 5,
            "grand_total": f"{total:.2f}",
            "currency": "USD",
        }
    ]
    everything = {
        "status": "On Hold, Pending",
        "state": "new",
        "customer": order["customer_email"][:8].upper(),
        "name": "buy, dem",
        "created_from": day,
        "created_to": day,
        "min_total": total,
        "max_total": str(total),
        "store": "default",
    }
    assert await numbers(assistant, order=number, **everything) == [number]
    for name, value in [
        ("status", "processing"),
        ("state", "complete"),
        ("customer", "%"),
        ("customer", 1),
        ("name", "Demo Seller"),
        ("created_from", "2999-01-01"),
        ("created_to", "2020-01-01"),
        ("min_total", round(total + 0.01, 2)),
        ("max_total", 0),
        ("coupon", "NOPE"),
    ]:
        assert await numbers(assistant, order=number, **{name: value}) == [], name


async def test_accounts_coupons_views_and_labels_filter_too(assistant, demo):
    orders = list(demo.shop.orders.values())
    orders[0]["coupon_code"], orders[1]["status"] = "TRAIL25", "on_hold"
    account = next(each["customer_id"] for each in orders if each.get("customer_id"))

    for filters, holds in [
        ({"customer": account}, lambda order: order.get("customer_id") == account),
        ({"coupon": "trail25"}, lambda order: order.get("coupon_code") == "TRAIL25"),
        ({"store": "de"}, lambda order: order["store_id"] == 2),
        ({"status": "cancelled"}, lambda order: order["status"] == "canceled"),
        ({"status": "On Hold"}, lambda order: order["status"] in ("holded", "on_hold")),
    ]:
        expected = [each["increment_id"] for each in orders if holds(each)]
        assert await numbers(assistant, **filters, sort="oldest") == expected != []


async def test_each_sort_pages_through_all_orders(assistant, demo):
    orders = demo.shop.orders.values()
    by_time = sorted(orders, key=lambda each: (each["created_at"], each["entity_id"]))
    by_total = sorted(orders, key=lambda each: (each["grand_total"].base, each["entity_id"]))

    for sort, expected in {
        "oldest": by_time,
        "newest": by_time[::-1],
        "smallest": by_total,
        "largest": by_total[::-1],
    }.items():
        first = await assistant.call("search_orders", sort=sort, page_size=12)
        rest = await numbers(assistant, sort=sort, cursor=first["next_cursor"])
        assert [each["order"] for each in first["items"]] + rest == [
            each["increment_id"] for each in expected
        ]


async def test_a_day_is_the_stores_own_even_when_the_clocks_change(assistant, demo):
    # 8 March 2020 had 23 hours in Chicago: from 06:00 UTC to 05:00 the next day.
    times = ("2020-03-08 05:59:59", "2020-03-08 06:00:00", "2020-03-09 04:59:59", "2020-03-09 05:00:00")
    for order, time in zip(demo.shop.orders.values(), times, strict=False):
        order["created_at"] = time

    day = await assistant.call("search_orders", created_from="2020-03-08", created_to="2020-03-08")

    assert [each["created_at"] for each in day["items"]] == [
        "2020-03-08T23:59:59-05:00",
        "2020-03-08T00:00:00-06:00",
    ]


async def test_a_search_that_cannot_match_is_refused(assistant):
    for filters, cause in [
        ({"status": " , "}, "names no status"),
        ({"min_total": 5, "max_total": 4}, "is above max_total"),
        ({"created_from": "2026-02-02", "created_to": "2026-02-01"}, "before it begins"),
        ({"store": "fr"}, "No store view 'fr'"),
    ]:
        assert cause in await assistant.refusal("search_orders", **filters)


@pytest.mark.live
async def test_without_personal_data_people_match_only_exactly(masked, shop):
    order = await shop.order()
    email, mine = order["customer_email"], [order["increment_id"]]

    (row,) = (await masked.call("search_orders", customer=email))["items"]

    assert (row["customer_email"][:7], row["customer_name"][:6]) == ("[email:", "[name:")
    assert await numbers(masked, **named(order), name="Demo Buyer") == mine
    for guess in ({"customer": email[:-1]}, {"customer": f"{email[:5]}%"}, {"name": "Buy"}, {"name": "B%"}):
        assert await numbers(masked, **named(order), **guess) == []
    assert "is a pseudonym" in await masked.refusal("search_orders", customer=row["customer_email"])
    assert (await masked.call("get_order", **named(order)))["customer"]["email"] == row["customer_email"]


@pytest.mark.live
async def test_an_order_is_one_request_and_its_documents_one_more_round(assistant, shop, sent):
    order = await shop.order()
    await invoice(shop, order, 2, 2)
    await ship(shop, order, 1, tracks=[{"carrier_code": "ups", "track_number": "1Z1", "title": "UPS"}])
    await refund(shop, order, 0, 1)
    order = await shop.again(order)
    sent.clear()

    shown = await assistant.call("get_order", **named(order))
    assert sent == ["orders"]
    full = await assistant.call(
        "get_order", **named(order), include=["shipments", "invoices", "credit_memos"]
    )

    assert sorted(sent[2:]) == ["creditmemos", "invoices", "shipments"]
    left = [[each[f"qty_{x}able"] for x in ("invoice", "shipp", "refund")] for each in shown["items"]]
    assert left == [[1, 2, 2], [0, 1, 1]]
    assert [shown["totals"][each] for each in ("grand_total", "paid", "refunded", "due")] == [
        f"{order[each]:.2f}" for each in ("grand_total", "total_paid", "total_refunded", "total_due")
    ]
    assert (shown["payment"]["title"], shown["shipping_address"]["region"]) == (
        "Check / Money order",
        "Illinois",
    )
    assert full["shipments"][0]["tracks"][0]["tracking_number"] == "1Z1"
    assert full["credit_memos"][0]["grand_total"] == shown["totals"]["refunded"]
    assert full["invoices"][0]["grand_total"] == shown["totals"]["paid"]


@pytest.mark.live
async def test_configurables_and_bundles_count_once(assistant, shop):
    order = await shop.order(await configurable(shop, 2), await bundle(shop, 1))

    shown = await assistant.call("get_order", **named(order))

    jacket, kit = shown["items"]
    assert (jacket["options"].keys(), jacket["qty_ordered"]) == ({"size", "color"}, 2)
    assert not any(label.isdecimal() for label in jacket["options"].values())
    assert [each["sku"] for each in kit["parts"]] == [each["sku"] for each in order["items"][3:]]
    assert sum(float(each["row_total"]) for each in shown["items"]) == pytest.approx(order["subtotal"])


async def test_nothing_personal_is_left_in_a_masked_order(assistant, masked, shop, demo):
    order = await shop.order(method="demo_card")
    stored(demo, order).update(
        customer_dob="1980-02-03 00:00:00",
        customer_taxvat="TX-4711",
        remote_ip="192.0.2.7",
        customer_note="Ring Buyer on 312 555 0100",
    )
    for _ in range(11):
        await comment(shop, order, f"Wrote to {order['customer_email']} at 1 Sample Street")

    shown, hidden = [await each.call("get_order", **named(order)) for each in (assistant, masked)]

    personal = ["Buyer", "@example.com", "1980-02-03", "TX-4711", "192.0.2.7", "0100", *ADDRESS["street"]]
    for text in (
        *personal,
        '"60607"',
        f'"{order["payment"]["cc_last4"]}"',
        order["payment"]["last_trans_id"],
    ):
        assert text in json.dumps(shown)
        assert text not in json.dumps(hidden).replace(hidden["order"], "")
    assert "tok_demo" not in json.dumps(shown)
    assert (len(shown["comments"]), shown["older_comments"]) == (10, 2)
    assert hidden["items"] == shown["items"]


async def test_documents_need_their_own_rights(server, shop):
    order, viewer = await shop.order(), await server.assistant(resources=["Magento_Sales::actions_view"])

    assert (await viewer.call("get_order", **named(order)))["status"] == "pending"
    assert "Magento_Sales::sales_invoice" in await viewer.refusal(
        "get_order", **named(order), include=["invoices"]
    )


async def test_a_number_that_two_views_share_needs_the_view(assistant, shop, demo):
    order, twin, shared = await shop.order(), await shop.order(), unique("N,")
    stored(demo, order).update(increment_id=shared)
    stored(demo, twin).update(increment_id=shared, store_id=2)

    assert "default, de. Say which" in await assistant.refusal("get_order", order=shared)
    assert "search_orders" in await assistant.refusal("get_order", order="N")
    await assistant.undo(await assistant.apply("hold_order", order=shared, store="de"))
    assert "hold_before_state" not in stored(demo, order) | stored(demo, twin)


async def test_an_order_outlives_its_store_view(assistant, shop, demo):
    order = await shop.order()
    stored(demo, order)["store_id"] = None

    await assistant.undo(await assistant.apply("hold_order", **named(order)))

    assert (await assistant.call("get_order", **named(order)))["state"] == "new"
