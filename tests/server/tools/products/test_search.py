import orjson
import pytest

from server.demo import InputLimits
from server.demo.shop import ADMIN_STORE
from server.tools.kit.results import MAX_RESULT_BYTES
from tests.support.goods import CAPS, ODD_SKUS, TOP

live = pytest.mark.live


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def found(assistant, goods):
    """Which of the four test products a search gives, in order, by the last letter of their SKUs."""

    async def search(**arguments):
        page = await assistant.call("search_products", **{"query": "zqshelf"} | arguments)
        assert page["total_count"] == len(page["items"])
        return "".join(each["sku"].removeprefix("ZQ-") for each in page["items"])

    return search


async def every_page(assistant, **arguments):
    pages = [await assistant.call("search_products", **arguments)]
    while cursor := pages[-1].get("next_cursor"):
        pages.append(await assistant.call("search_products", **arguments, cursor=cursor))
    return pages


@live
async def test_a_row_says_when_its_special_price_holds(assistant, goods):
    assert await assistant.call("search_products", skus=["zq-b"]) == {
        "items": [
            {
                "sku": "ZQ-B",
                "name": "Zqshelf Parka 100% Wool",
                "type": "simple",
                "status": "enabled",
                "visibility": "catalog_and_search",
                "price": "120.50",
                "special_price": "99.00",
                "special_from": "2020-01-01",
                "special_to": "2020-02-01",
                "currency": "USD",
            }
        ],
        "total_count": 1,
    }


@live
async def test_words_match_the_name_or_the_sku_as_plain_text(found):
    expected = {
        "wool ZQSHELF": "B",
        "zq-d cap": "D",
        "zqshelf 100": "BD",
        "zqshelf 100%": "B",
        "zqshelf c_p": "",
        "zqshelf \\": "",
        "zqshelf ' OR 1=1": "",
        "zq zq zq zq zq parka 100% wool": "B",
    }
    assert {query: await found(query=query) for query in expected} == expected


@live
async def test_each_filter(found):
    cases = [
        ({}, "ABCD"),
        ({"skus": ["ZQ-D", "ZQ-A", "ZQ-none"]}, "AD"),
        ({"type": "virtual"}, "C"),
        ({"status": "disabled"}, "A"),
        ({"status": "enabled"}, "BCD"),
        ({"visibility": "not_visible"}, "A"),
        ({"min_price": "45"}, "BC"),
        ({"max_price": 30}, "AD"),
        ({"max_price": 0}, ""),
        ({"min_price": "9.01", "max_price": "120.49", "type": "simple"}, "A"),
        ({"category": TOP}, "ABD"),
        ({"category": f"{TOP} > {CAPS}", "query": None}, "D"),
    ]
    assert [(filters, await found(**filters)) for filters, _ in cases] == cases


@live
async def test_attributes_match_by_label(found, goods):
    cases = [
        ({"size": "m"}, "AB"),
        ({"material": "Nylon"}, "BD"),
        ({"Material": "Nylon", "size": "S"}, "D"),
        ({goods.flag: True}, "B"),
        ({goods.flag: 1}, "B"),
        ({goods.flag: "No"}, "ACD"),
        ({"name": "Zqshelf Mitten"}, "A"),
    ]
    assert [(wanted, await found(attributes=wanted)) for wanted, _ in cases] == cases


@live
async def test_every_filter_at_once_passes_the_signature(found, goods):
    assert (
        await found(
            query="zqshelf parka 100% wool",
            skus=["ZQ-B"],
            type="simple",
            status="enabled",
            visibility="catalog_and_search",
            category=TOP,
            min_price=1,
            max_price=999,
            attributes={"size": "M", "material": "Wool", goods.flag: True},
        )
        == "B"
    )


@live
async def test_each_sort(assistant, found):
    expected = {"sku": "ABCD", "name": "DCAB", "price_low": "DACB", "price_high": "BCAD"}
    assert {sort: await found(sort=sort) for sort in expected} == expected
    products = {letter: await assistant.call("get_product", sku=f"ZQ-{letter}") for letter in "ABCD"}
    for sort, field in (("newest", "created_at"), ("recently_updated", "updated_at")):
        times = [products[letter][field] for letter in await found(sort=sort)]
        assert times == sorted((each[field] for each in products.values()), reverse=True)


@live
async def test_a_search_by_price_says_what_it_leaves_out(assistant, goods, found):
    skus = [goods.configurable, "ZQ-D"]
    parent, _ = (await assistant.call("search_products", skus=skus))["items"]
    assert (parent["type"], parent.keys() & {"price", "currency"}) == ("configurable", set())
    for by_price in ({"sort": "price_low"}, {"min_price": 1}):
        page = await assistant.call("search_products", skus=[*skus, goods.bundle], **by_price)
        assert [each["sku"] for each in page["items"]] == ["ZQ-D"]
        assert "no price of their own are left out" in page["note"]

    assert await found(sort="price_low", store="default") == "DB"
    page = await assistant.call("search_products", skus=skus, sort="price_low", store="default")
    assert "leaves out what they cannot buy" in page["note"]


@live
async def test_a_view_is_searched_by_its_own_values(found):
    assert await found(query="zqshelf anorak", store="default") == "B"
    assert await found(query="zqshelf anorak") == ""
    assert await found(store="default") == "ABCD"


@live
async def test_odd_skus_are_found(assistant, goods):
    page = await assistant.call("search_products", skus=list(ODD_SKUS))
    assert {each["sku"] for each in page["items"]} == set(ODD_SKUS)


@live
async def test_cursors_reach_each_product_once_among_equal_values(assistant, goods):
    arguments = {"query": goods.configurable, "sort": "price_high"}
    [whole] = await every_page(assistant, **arguments, page_size=100)
    pages = await every_page(assistant, **arguments, page_size=5)
    assert len(pages) == 3
    assert [each for page in pages for each in page["items"]] == whole["items"]
    refusal = await assistant.refusal("search_products", query="other", cursor=pages[0]["next_cursor"])
    assert "not from this search" in refusal


@live
async def test_wrong_arguments_name_the_way_out(assistant, sent):
    cases = [
        ({"attributes": {"colour": "Black"}}, "No product attribute 'colour'. Did you mean 'color'"),
        ({"attributes": {"color": "Blak"}}, "no option 'Blak'. Did you mean 'Black'"),
        ({"attributes": {"category_ids": "3"}}, "Use `category`"),
        ({"category": "Geer"}, "No category 'Geer'. Did you mean 'Gear'"),
        ({"store": "defualt"}, "No store view 'defualt'. Did you mean 'default'"),
        ({"min_price": 5, "max_price": 4}, "min_price (5) is above max_price (4)"),
        ({"page_size": 101}, "page_size: input should be less than or equal to 100"),
        ({"sort": "cheap"}, "'price_low'"),
        ({"sku": "A"}, "Unknown argument sku. Did you mean 'skus'"),
    ]
    for arguments, words in cases:
        assert words in await assistant.refusal("search_products", **arguments)
    assert "products" not in sent


@live
async def test_a_request_past_the_web_servers_limit_asks_for_less(assistant):
    skus = [f"{number:02}{'é' * 62}" for number in range(100)]
    assert "Send less at once" in await assistant.refusal("search_products", skus=skus)


async def test_the_stores_page_limit_only_makes_more_pages(assistant, demo):
    demo.input_limits = InputLimits(max_page_size=30)
    pages = await every_page(assistant, page_size=100)
    assert len({each["sku"] for page in pages for each in page["items"]}) == len(demo.shop.products)


async def test_large_rows_make_short_pages_and_lose_nothing(assistant, demo):
    for product in demo.shop.products.values():
        product["_values"][ADMIN_STORE]["name"] = "😀" * 255
    pages = await every_page(assistant, page_size=100)
    assert max(len(orjson.dumps(page)) for page in pages) <= MAX_RESULT_BYTES
    skus = [each["sku"] for page in pages for each in page["items"]]
    assert sorted(skus) == sorted(each["sku"] for each in demo.shop.products.values())
