"""The invented shop: it has one of everything, and its books add up."""

from collections import Counter
from datetime import date
from urllib.parse import quote

import pytest

from server.demo import DemoStore
from tests.server.demo.calling import calling, where

STATES = {
    "new",
    "pending_payment",
    "payment_review",
    "processing",
    "holded",
    "complete",
    "closed",
    "canceled",
}


def everything(api, url):
    return api.get(url, {"searchCriteria": ""})["items"]


def test_the_same_day_gives_the_same_shop():
    first, second, later = (
        DemoStore("http://shop.test", today=date(2026, 3, day), orders=40) for day in (1, 1, 2)
    )
    assert first.fingerprint() == second.fingerprint() != later.fingerprint()
    stamps = [
        order[name] for order in first.state()["orders"].values() for name in ("created_at", "updated_at")
    ]
    assert "2025-02-28" <= min(stamps) < max(stamps) < "2026-03-01"


def test_it_has_every_product_type_and_order_state(year):
    types = {product["type_id"] for product in everything(year, "products")}
    assert types == {"simple", "virtual", "downloadable", "configurable", "bundle", "grouped"}
    newest = year.get("orders", where(("entity_id", "gt", 985)))["items"]
    assert {order["state"] for order in newest} == STATES


def test_orders_agree_with_their_lines_and_documents(year):
    paid, refunded = Counter(), Counter()
    for invoice in everything(year, "invoices"):
        paid[invoice["order_id"]] += invoice["grand_total"] * (invoice["state"] == 2)
    for memo in everything(year, "creditmemos"):
        refunded[memo["order_id"]] += memo["grand_total"]
    orders = everything(year, "orders")
    assert len(orders) == 1000
    assert {order["order_currency_code"] for order in orders} == {"USD", "EUR"}
    for order in orders:
        priced = [line for line in order["items"] if line["product_type"] != "bundle"]
        for currency in ("", "base_"):
            goods = sum(line[f"{currency}row_total_incl_tax"] for line in priced)
            assert order[f"{currency}grand_total"] == pytest.approx(
                goods + order[f"{currency}shipping_amount"]
            )
        assert order.get("total_paid", 0) == pytest.approx(paid[order["entity_id"]])
        assert order.get("total_refunded", 0) == pytest.approx(refunded[order["entity_id"]])
        if order["state"] in ("complete", "closed"):
            assert order["total_due"] == 0


def test_reading_changes_nothing(year):
    before = year.store.fingerprint()
    for url in ("products", "customers/search", "carts/search", "categories/list", "inventory/source-items"):
        assert everything(year, url)
    for url in ("products/JK-10", "orders/1000", "categories", "stockStatuses/PK-100", "carts/1001/totals"):
        assert year.get(url)
    assert year.store.fingerprint() == before


@pytest.mark.parametrize("sku", ["A/B 1", "A+B", "Ä%20é"])
def test_awkward_skus_are_found_only_when_fully_encoded(year, sku):
    assert year.get(f"products/{quote(sku, safe='')}")["sku"] == sku
    assert year.send("GET", f"/rest/all/V1/products/{quote(sku, safe='/+%')}").status_code == 404


def test_a_view_overrides_names_and_labels(year):
    assert year.get("products/KT-330")["name"] == "Enamel Mug"
    assert year.get("products/KT-330", scope="de")["name"] == "Emaillebecher"
    assert year.get("products", where(("name", "like", "%löffel")), scope="de")["total_count"] == 1
    assert year.get("products/attributes/color/options", scope="de")[1]["label"] == "Schwarz"
    assert year.get("categories", scope="de")["children_data"][0]["name"] == "Bekleidung"


@pytest.mark.parametrize(
    ("condition", "skus"),
    [
        (("sku", "eq", "kt-330"), ["KT-330"]),
        (("sku", "unheard_of", "KT-330"), ["KT-330"]),
        (("sku", "in", "KT-330,nope,KT-340"), ["KT-330", "KT-340"]),
        (("sku", "like", "%\\%%"), ["Ä%20é"]),
        (("sku", "like", "a_b"), ["A+B"]),
        (("name", "like", "cafe%"), ["Ä%20é"]),
        (("name", "like", "mug"), []),
        (("name", "like", "%e" * 40 + "%!"), []),
        (("price", "gt", "185"), ["PK-110", "SH-200"]),
        (("special_price", "notnull", ""), ["PK-120", "SH-210", "TL-420"]),
        (("status", "neq", "1"), ["TL-450"]),
        (("color", "eq", "Black"), []),
        (("category_id", "eq", "9"), []),  # "Gear" has products only in its subcategories
        (("category_id", "in", "9,15"), ["A/B 1", "A+B", "Ä%20é"]),
    ],
)
def test_filters(year, condition, skus):
    assert [product["sku"] for product in year.get("products", where(condition))["items"]] == skus


def test_a_multiselect_is_searched_with_finset(year):
    options = {each["label"]: each["value"] for each in year.get("products/attributes/material/options")}
    found = year.get("products", where(("material", "finset", options["Titanium"])))["items"]
    assert [product["sku"] for product in found] == ["SH-240", "KT-320", "KT-340", "TL-420"]


def test_sorting_and_paging(year):
    by_price = {
        "searchCriteria[sortOrders][0][field]": "price",
        "searchCriteria[sortOrders][0][direction]": "DESC",
    }
    pages = [year.get("products", where(pageSize=1, currentPage=page) | by_price) for page in (0, 1, 2, 999)]
    assert [[item["sku"] for item in page["items"]] for page in pages] == [
        ["SH-200"],
        ["SH-200"],
        ["PK-110"],
        [],
    ]
    assert len({page["total_count"] for page in pages}) == 1


def test_without_multi_source_inventory_an_order_lowers_the_stock_item():
    with calling(orders=20, multi_source=False) as api:
        assert not [name for name in api.get("modules") if name.startswith("Magento_Inventory")]
        assert not [
            path for path in api.send("GET", "/rest/all/schema").json()["paths"] if "inventory" in path
        ]
        assert api.refusal("GET", "inventory/sources") == "Request does not match any route."
        before = api.get("stockItems/KT-330")["qty"]
        order = api.order(("KT-330", 2))
        assert api.get("stockItems/KT-330")["qty"] == before - 2
        api.post(f"orders/{order['entity_id']}/cancel")
        assert api.get("stockItems/KT-330")["qty"] == before
