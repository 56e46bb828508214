from decimal import Decimal

import pytest

from server.demo import InputLimits
from server.demo.subjects import stock
from server.tools.stock import low


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.mark.live
async def test_it_lists_only_what_can_run_out(assistant, goods):
    items = (await assistant.call("search_low_stock", threshold=0, source="default", page_size=100))["items"]
    row = {"sku": "ZQ-C", "name": "Zqshelf Course", "source": "default", "quantity": 0, "in_stock": False}
    assert row in items
    assert not {goods.configurable, goods.downloadable, "ZQ-B"} & {each["sku"] for each in items}


async def test_a_row_for_each_source_lowest_first(assistant, demo, monkeypatch):
    async def found(**arguments):
        page = await assistant.call("search_low_stock", **arguments)
        return [(each["sku"], each["source"], each["quantity"]) for each in page["items"]]

    for sku in ("TL-450", "deleted-long-ago", "PK-100"):
        stock.set_quantity(demo.shop, sku, "leipzig", Decimal(1), in_stock=True)
    demo.input_limits = InputLimits(max_page_size=2)
    in_leipzig = [("TL-440", "leipzig", 0), ("PK-100", "leipzig", 1), ("SH-200", "leipzig", 3)]
    assert await found(source="leipzig") == in_leipzig
    assert await found(threshold=0) == [("TL-440", "default", 0), in_leipzig[0]]
    assert ("TL-450", "leipzig", 1) in await found(include_disabled=True)

    monkeypatch.setattr(low, "_MOST_RECORDS", 2)
    assert (await assistant.call("search_low_stock"))["note"].startswith("Only the lowest 2 of")


@pytest.mark.parametrize("demo_options", [{"orders": 0, "multi_source": False}])
async def test_a_store_without_sources(assistant):
    await assistant.apply("update_stock", sku="PK-100", quantity=1)
    items = (await assistant.call("search_low_stock"))["items"]
    assert [(each["sku"], each["quantity"]) for each in items] == [
        ("TL-440", 0),
        ("PK-100", 1),
        ("SH-200", 3),
    ]
    items = (await assistant.call("search_products", in_stock=True, max_quantity=3))["items"]
    assert [each["sku"] for each in items if each["quantity"]] == ["PK-100", "SH-200"]
