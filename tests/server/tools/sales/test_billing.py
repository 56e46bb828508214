"""Searching and reading invoices and credit memos."""

import json

import pytest

live = pytest.mark.live


@pytest.fixture
def demo_options():
    return {"orders": 30}


@live
async def test_an_invoice_shows_each_priced_line_once(assistant, till):
    order = await till.order(await till.jacket(1), await till.kit(1), coupon=True, then=["invoice"])
    [row] = (await assistant.call("search_invoices", order=order["increment_id"].lstrip("0")))["items"]
    invoice = await assistant.call("get_invoice", invoice=f"#{row['invoice']}")
    jacket, _, kit, *parts = order["items"]

    assert (
        (row["order"], row["state"])
        == (invoice["order"], invoice["state"])
        == (order["increment_id"], "paid")
    )
    assert [(each["sku"], each["qty"], each.get("part_of")) for each in invoice["items"]] == [
        (jacket["sku"], 1, None),
        *((part["sku"], part["qty_ordered"], kit["sku"]) for part in parts),
    ]
    assert [float(each["row_total"]) for each in invoice["items"]] == pytest.approx(
        [line["row_total"] for line in (jacket, *parts)]
    )
    columns = {"discount": "discount_amount", "shipping": "shipping_amount", "tax": "tax_amount"}
    assert {name: float(value) for name, value in invoice["totals"].items()} == {
        name: order[columns.get(name, name)] for name in ("subtotal", *columns, "grand_total")
    }


@live
async def test_a_credit_memo_shows_its_adjustments_and_masks_its_comment(assistant, masked, till):
    order = await till.order(then=["invoice"])
    comment = f"Mr Buyer wrote from {order['customer_email']}"
    asked = {
        "items": [{"sku": till.mug, "qty": 1}],
        "shipping": 2,
        "adjustment": 3,
        "fee": 1,
        "comment": comment,
    }
    made = await assistant.apply("create_credit_memo", order=order["increment_id"], **asked)
    number = made["result"]["credit_memo"]

    memo = await assistant.call("get_credit_memo", credit_memo=number)
    assert {"shipping": "2.00", "adjustment": "3.00", "fee": "1.00"}.items() <= memo["totals"].items()
    assert (memo["state"], memo["refunded_online"], memo["emailed"]) == ("refunded", False, False)
    assert [(each["sku"], each["qty"]) for each in memo["items"]] == [(till.mug, 1)]
    assert memo["comments"][0]["text"].startswith(comment)
    hidden = json.dumps(await masked.call("get_credit_memo", credit_memo=number))
    assert "Buyer" not in hidden
    assert "@example.com" not in hidden

    total, day = memo["totals"]["grand_total"], memo["created_at"][:10]
    filters = {
        "min_total": total,
        "max_total": total,
        "created_from": day,
        "created_to": day,
        "store": "default",
    }
    rows = (await masked.call("search_credit_memos", **filters))["items"]
    assert {each["grand_total"] for each in rows} == {total}
    assert (number, order["increment_id"]) in [(each["credit_memo"], each["order"]) for each in rows]


@live
async def test_an_unknown_number_names_the_next_step(masked):
    assert "Find it with search_invoices" in await masked.refusal("get_invoice", invoice="nope")
    assert "Find it with search_credit_memos" in await masked.refusal("get_credit_memo", credit_memo="nope")
    assert "Find it with search_orders" in await masked.refusal("search_invoices", order="nope")


@live
async def test_invoices_come_in_pages_with_their_orders_numbers(masked, shop):
    first = await masked.call("search_invoices", sort="oldest", state="paid", page_size=1)
    second = await masked.call(
        "search_invoices", sort="oldest", state="paid", page_size=1, cursor=first["next_cursor"]
    )
    [older], [newer] = first["items"], second["items"]
    assert older["created_at"] <= newer["created_at"]
    assert older["invoice"] != newer["invoice"]
    [stored] = await shop.search("invoices", increment_id=newer["invoice"])
    assert newer["order"] == (await shop.get("orders/{}", stored["order_id"]))["increment_id"]


async def test_searches_by_state_and_view(masked):
    [waiting] = (await masked.call("search_invoices", state="open"))["items"]
    assert waiting["state"] == "open"
    assert await masked.call("search_invoices", state="canceled") == {"items": [], "total_count": 0}
    rows = (await masked.call("search_invoices", store="de"))["items"]
    assert {each["currency"] for each in rows} == {"EUR"}
    totals = (await masked.call("get_invoice", invoice=rows[0]["invoice"]))["totals"]
    assert totals["base_currency"] == "USD"
    assert float(totals["base_grand_total"]) > float(totals["grand_total"])


async def test_a_gateways_transaction_is_personal_data(assistant, masked, till):
    order = await till.order(method="demo_card", then=["invoice"])
    made = await assistant.apply("create_credit_memo", order=order["increment_id"], refund_online=True)
    memo = await masked.call("get_credit_memo", credit_memo=made["result"]["credit_memo"])
    assert memo["refunded_online"]
    assert memo["transaction_id"].startswith("[payment:")
