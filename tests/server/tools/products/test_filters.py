import pytest

from server.tools.products import search
from tests.support.goods import CAPS, TOP

live = pytest.mark.live


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def found(assistant, goods):
    async def letters(**arguments):
        page = await assistant.call("search_products", query="zqshelf", **arguments)
        return "".join(each["sku"].removeprefix("ZQ-") for each in page["items"])

    return letters


@live
async def test_alternatives_ranges_and_empty_values(found):
    for attributes, letters in (
        ({"size": ["s", "M"]}, "ABD"),
        ({"material": ["Wool", "Nylon"], "size": "S"}, "D"),
        ({"special_price": None}, "ACD"),
        ({"special_price": {"min": 90, "max": 99}}, "B"),
        ({"special_to_date": {"max": "2020-02-01"}}, "B"),
        ({"special_to_date": {"min": "2020-02-02"}}, ""),
        ({"name": {"contains": "100%"}}, "B"),
    ):
        assert await found(attributes=attributes) == letters, attributes


@live
async def test_stock(assistant, goods, found):
    assert await found(in_stock=False) == "C"
    assert await found(min_quantity=1, sort="price_high", max_price=50) == "AD"
    arguments = {"query": "zqshelf", "in_stock": True, "page_size": 2}
    first = await assistant.call("search_products", **arguments)
    second = await assistant.call("search_products", **arguments, cursor=first["next_cursor"])
    assert (first["total_count"], [each["sku"] for each in second["items"]]) == (3, ["ZQ-D"])
    unmanaged = await assistant.call(
        "search_products", skus=[goods.downloadable, goods.bundle], in_stock=True
    )
    assert [each["sku"] for each in unmanaged["items"]] == [goods.downloadable]


@live
async def test_chosen_columns(assistant, goods):
    columns = ["price", "quantity", "in_stock", "categories", "websites", "Size", "material", goods.flag]
    page = await assistant.call("search_products", skus=["ZQ-D"], columns=columns)
    assert page["items"] == [
        {
            "sku": "ZQ-D",
            "price": "9.00",
            "currency": "USD",
            "quantity": 5000,
            "in_stock": True,
            "categories": [f"{TOP}/{CAPS}"],
            "websites": ["base"],
            "attributes": {"size": "S", "material": ["Nylon"], goods.flag: False},
        }
    ]
    [row] = (await assistant.call("search_products", skus=["ZQ-D"], columns=["attribute_set", "created_at"]))[
        "items"
    ]
    assert (row.keys(), row["attribute_set"] in ("Top", "Clothing")) == (
        {"sku", "attribute_set", "created_at"},
        True,
    )


async def test_a_file_goes_through_the_products_once(assistant, demo, monkeypatch):
    monkeypatch.setattr("server.files.searches.LARGEST_PAGE", 5)
    demo.requests.clear()
    page = await assistant.call("search_products", in_stock=True, save_as_csv=True)
    assert page["file"]["rows"] == page["total_count"] > 5
    assert len([each for each in demo.requests if each.path.endswith("/V1/products")]) == 2


async def test_refusals(assistant, monkeypatch):
    monkeypatch.setattr(search, "_MOST_CHECKED_FOR_STOCK", 3)
    for arguments, words in (
        ({"columns": ["quantty"]}, "Did you mean 'quantity'"),
        ({"columns": ["category_ids"]}, "Use the column `categories`"),
        ({"attributes": {"color": {"min": "A"}}}, "give a label"),
        ({"attributes": {"cost": {"min": "cheap"}}}, "holds numbers"),
        ({"attributes": {"special_to_date": "31/12/2026"}}, "holds dates"),
        ({"attributes": {"cost": {}}}, "Give `min`, `max` or `contains`"),
        ({"attributes": {"cost": {"above": 3}}}, "`min`, `max` or `contains`"),
        ({"min_quantity": 3, "max_quantity": 2}, "min_quantity (3) is above max_quantity (2)"),
        ({"in_stock": True}, "the limit is 3. Narrow the filter"),
    ):
        assert words in await assistant.refusal("search_products", **arguments)
