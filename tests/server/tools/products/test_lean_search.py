"""Through the companion, a search gives just what stock REST gives."""

import pytest

from server.magento.criteria import Criteria
from server.magento.errors import Refused
from server.magento.model import StoreModel
from server.magento.routes.companion.products import SEARCH
from server.tools.products import search
from tests.server.tools.bulk.scene import set_quantity
from tests.support.goods import CAPS, ODD_SKUS, TOP

pytestmark = pytest.mark.companion

OWN = ["name", "type", "status", "visibility", "price", "special_price", "quantity", "in_stock", "categories"]
MORE = ["websites", "attribute_set", "weight", "created_at", "updated_at", "currency"]
CODES = ["size", "material", "color", "description", "url_key", "has_options", "price_type", "tax_class_id"]


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def both_ways(server, assistant, goods):
    """The first two pages of each search, with the companion and then without it."""

    async def pages(arguments):
        first = await assistant.call("search_products", **arguments)
        cursor = first.get("next_cursor")
        return [first, cursor and await assistant.call("search_products", **arguments, cursor=cursor)]

    async def compare(searches):
        model = server.runtime.model
        lean = [await pages(each) for each in searches]
        server.configure(model=StoreModel.model_validate(model.model_dump() | {"companion": None}))
        for arguments, found in zip(searches, lean, strict=True):
            assert found[0]["items"], arguments
            assert found == await pages(arguments), arguments

    return compare


@pytest.mark.live
async def test_filters_sorts_columns_and_pages_agree_with_stock_rest(both_ways, goods, demo):
    everything, ours = {"columns": [*OWN, *MORE, *CODES, goods.flag]}, {"query": "zqshelf"}
    parents = [goods.configurable, goods.bundle, goods.grouped, goods.downloadable]
    sorts = ("name", "price_low", "price_high", "newest", "recently_updated")
    await both_ways(
        [
            {"page_size": 30},
            {"page_size": 12, **everything},
            {"skus": [*parents, *ODD_SKUS, "zq-b"], **everything},
            {"skus": [*parents, "ZQ-B"], "store": "default", **everything},
            *({"sort": sort, "page_size": 5} for sort in sorts),
            *({"sort": sort, "page_size": 5, "store": "default"} for sort in sorts[:3]),
            *({**ours, "columns": [name]} for name in ("special_from", "currency", "in_stock", "sku")),
            {"query": "100% wool"},
            {"query": "anorak", "store": "default"},
            {"category": TOP, "columns": ["categories"]},
            {"category": CAPS, "sort": "name"},
            {"type": "configurable", "page_size": 3, "columns": ["price", "quantity", "websites"]},
            {"status": "disabled", "visibility": "not_visible", **ours},
            {"min_price": 30, "max_price": 45, "sort": "price_high", "page_size": 4},
            {"attributes": {"size": ["S", "M"], "material": "Nylon"}, **ours},
            {"attributes": {goods.flag: False, "special_price": None}, **ours},
            {"attributes": {"special_to_date": {"max": "2020-02-01"}, "name": {"contains": "zq"}}},
            {"in_stock": False, **ours},
            {"in_stock": True, "page_size": 2, "sort": "name", **ours},
            {"min_quantity": 1, "max_quantity": 5000, "category": TOP},
            {"max_quantity": 0, "store": "default", **ours},
            *([{"store": "de", "page_size": 40, **everything}, {"in_stock": False}] if demo else ()),
        ]
    )


@pytest.mark.live
async def test_backorders_and_unmanaged_stock_count_as_in_stock(both_ways, shop, merchandise):
    for item in (
        {"qty": 0, "is_in_stock": True, "backorders": 1, "use_config_backorders": False},
        {"qty": 0, "is_in_stock": False, "manage_stock": False, "use_config_manage_stock": False},
    ):
        await merchandise.product(more={"stock_item": item})
    await set_quantity(shop, await merchandise.product(), 3, in_stock=False)
    await both_ways([{"query": merchandise.prefix, "in_stock": each} for each in (True, False)])


@pytest.mark.parametrize("demo_options", [{"orders": 0, "multi_source": False}])
async def test_stock_agrees_on_a_store_without_sources(both_ways):
    await both_ways([{"in_stock": False}, {"min_quantity": 10, "max_quantity": 40}])


@pytest.mark.live
async def test_it_takes_one_request_and_stock_filters_have_no_limit(assistant, goods, sent, monkeypatch):
    monkeypatch.setattr(search, "_MOST_CHECKED_FOR_STOCK", 1)
    sent.clear()
    page = await assistant.call("search_products", in_stock=True, columns=[*OWN, *MORE])
    assert (len(page["items"]), sent) == (20, ["storehand/products"])


@pytest.mark.live
async def test_the_module_bounds_a_page_and_knows_its_parts(store):
    with pytest.raises(Refused, match="pageSize is 500"):
        await store.send(SEARCH(query=Criteria().query(501)))
    with pytest.raises(Refused, match="can include only categories"):
        await store.send(SEARCH(query=Criteria().query(1) | {"include": "prices"}))
