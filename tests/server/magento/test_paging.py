import pytest

from server.demo import InputLimits
from server.magento.criteria import Criteria, Filter
from server.magento.errors import Refused
from server.magento.paging import search, search_all
from server.magento.routes import catalog

BY_ID = Criteria(fields="id").sorted_by("entity_id")


@pytest.mark.live
async def test_stretches_join_up_whatever_their_length(client):
    first = (await search(client.send, catalog.PRODUCTS, BY_ID, 12)).items
    seen = []
    for limit in (3, 5, 4, 4):
        seen += (await search(client.send, catalog.PRODUCTS, BY_ID, limit, len(seen))).items
    assert (len(first), seen) == (12, first)


@pytest.mark.live
async def test_past_the_end_there_is_nothing(client):
    items, total = await search(client.send, catalog.PRODUCTS, BY_ID, 10, 1_000_000)
    assert (items, total > 0) == ([], True)


@pytest.mark.live
async def test_no_match_is_an_empty_list(client):
    nothing = BY_ID.where("sku", "no such SKU")
    assert await search(client.send, catalog.PRODUCTS, nothing, 10) == ([], 0)
    assert await search_all(client.send, catalog.PRODUCTS, nothing) == []


async def test_pages_shrink_to_the_stores_limit(client, demo):
    demo.input_limits = InputLimits(max_page_size=25)
    found = await search_all(client.send, catalog.PRODUCTS, BY_ID)
    assert [each["id"] for each in found] == sorted(demo.shop.products)
    sizes = [each.query["searchCriteria[pageSize]"] for each in demo.requests]
    assert (sizes[0], set(sizes[1:])) == ("300", {"25"})
    assert (await search(client.send, catalog.PRODUCTS, BY_ID, 100, 30)).items == found[30:50]


async def test_a_limit_on_filters_is_not_taken_for_one_on_pages(client, demo):
    demo.input_limits = InputLimits(max_list_items=2)
    with pytest.raises(Refused, match="Maximum items"):
        await search(client.send, catalog.PRODUCTS, BY_ID.where_any([Filter("sku", "a")] * 3), 10)
    assert len(demo.requests) == 1


async def test_reading_all_ends_when_the_count_is_too_high():
    pages = iter([[{"id": 1}, {"id": 2}], [{"id": 3}], None, None])

    async def send(request):
        return {"items": next(pages), "total_count": 9}

    assert await search_all(send, catalog.PRODUCTS, BY_ID) == [{"id": 1}, {"id": 2}, {"id": 3}]
