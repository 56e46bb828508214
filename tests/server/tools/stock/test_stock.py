from dataclasses import asdict
from decimal import Decimal

import pytest

from server.demo.subjects import stock
from server.demo.subjects.products import product_by_sku
from tests.support.goods import ODD_SKUS
from tests.support.stores import Store

live = pytest.mark.live


@pytest.fixture
def demo_options():
    return {"orders": 0}


@live
async def test_quantities_and_settings(assistant, goods):
    result = await assistant.call("get_stock", sku="zq-b")
    result.pop("salable_by_stock", None)
    settings = {
        "manage_stock": True,
        "backorders": "no",
        "min_qty": 0,
        "notify_stock_qty": 1,
        "min_sale_qty": 1,
        "max_sale_qty": 10000,
    }
    assert result == {
        "sku": "ZQ-B",
        "name": "Zqshelf Parka 100% Wool",
        "type": "simple",
        "in_stock": True,
        "quantity": 5000,
        "salable_quantity": 5000,
        "reserved_quantity": 0,
        "sources": [{"source": "default", "name": "Default Source", "quantity": 5000, "in_stock": True}],
        "settings": {name: {"value": value, "uses_config_default": True} for name, value in settings.items()},
    }


@live
async def test_an_open_order_lowers_only_what_is_salable(assistant, goods, shop):
    before = await assistant.call("get_stock", sku="ZQ-D")
    order = await shop.order(("ZQ-D", 2))
    try:
        after = await assistant.call("get_stock", sku="ZQ-D")
    finally:
        await shop.send("POST", "orders/{}/cancel", order["entity_id"])
    assert after["quantity"] == before["quantity"]
    assert after["salable_quantity"] == before["salable_quantity"] - 2
    assert after["reserved_quantity"] == before["reserved_quantity"] + 2


@live
async def test_sold_out_disabled_parents_and_unmanaged_stock(assistant, goods):
    sold_out = await assistant.call("get_stock", sku="ZQ-C")
    assert (sold_out["in_stock"], sold_out["quantity"], sold_out["salable_quantity"]) == (False, 0, 0)
    disabled = await assistant.call("get_stock", sku="ZQ-A")
    assert (disabled["in_stock"], disabled["quantity"], disabled["salable_quantity"]) == (False, 5000, 0)
    assert disabled["note"] == "The product is disabled, so shoppers cannot buy it."
    assert disabled["settings"] == sold_out["settings"]
    for sku, words in (
        (goods.configurable, "no quantity of its own"),
        (goods.bundle, "no quantity of its own"),
        (goods.downloadable, "never runs out"),
    ):
        result = await assistant.call("get_stock", sku=sku)
        assert (result["in_stock"], "quantity" in result, words in result["note"]) == (True, False, True)


@live
async def test_odd_and_unknown_skus(assistant, goods):
    for sku in ODD_SKUS:
        result = await assistant.call("get_stock", sku=sku)
        assert (result["sku"], result["sources"][0]["quantity"] > 0) == (sku, True)
    for sku in ("no such SKU", "lowStock"):
        assert f"No product has the SKU {sku!r}" in await assistant.refusal("get_stock", sku=sku)


@live
async def test_without_the_right_to_read_sources_it_says_so(server, assistant, goods, products_only):
    server.configure(model=await products_only.model(), **products_only.settings)
    result = await assistant.call("get_stock", sku="ZQ-B")
    assert (result["quantity"], result["salable_quantity"], "sources" in result) == (5000, 5000, False)
    assert "Sources may not be read" in result["note"]


async def test_each_website_sells_from_its_own_stock(assistant, demo):
    stock.set_quantity(demo.shop, "PK-100", "default", Decimal(10), in_stock=True)
    stock.set_quantity(demo.shop, "PK-100", "leipzig", Decimal("2.5"), in_stock=True)
    result = await assistant.call("get_stock", sku="PK-100", store="de")
    assert (result["quantity"], result["salable_quantity"]) == (12.5, 2.5)
    assert [each["name"] for each in result["sources"]] == ["Default Source", "Leipzig Warehouse"]
    assert result["salable_by_stock"] == [
        {
            "stock": "Default Stock",
            "websites": ["base"],
            "sources": ["default"],
            "quantity": 10,
            "reserved_quantity": 0,
        },
        {
            "stock": "Europe Stock",
            "websites": ["europe"],
            "sources": ["leipzig"],
            "quantity": 2.5,
            "reserved_quantity": 0,
        },
    ]
    assert (await assistant.call("get_stock", sku="PK-100"))["salable_quantity"] == 10
    assert not (await assistant.call("get_stock", sku="TL-430", store="de"))["in_stock"]


async def test_a_setting_of_its_own_is_told_from_the_default(assistant, demo):
    item = demo.shop.stock_items[product_by_sku(demo.shop, "PK-100")["id"]]
    item.update(backorders=2, use_config_backorders=False)
    settings = (await assistant.call("get_stock", sku="PK-100"))["settings"]
    assert settings["backorders"] == {"value": "yes_and_tell_the_customer", "uses_config_default": False}


async def test_a_permission_that_was_taken_away_is_named(server, assistant, store, demo):
    server.configure(**Store(store.url, asdict(demo.add_integration(["Magento_Catalog::products"]))).settings)
    refusal = await assistant.refusal("get_stock", sku="PK-100")
    assert "lacks the permission Magento_Catalog::catalog_inventory" in refusal


@pytest.mark.parametrize("demo_options", [{"orders": 0, "multi_source": False}])
async def test_a_store_without_multi_source_inventory(assistant, demo):
    demo.requests.clear()
    result = await assistant.call("get_stock", sku="SH-200")
    assert (result["quantity"], result["salable_quantity"]) == (3, 3)
    assert not result.keys() & {"sources", "salable_by_stock", "note"}
    assert len(demo.requests) == 3
