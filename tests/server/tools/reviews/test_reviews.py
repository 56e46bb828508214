import json

import pytest

from server.magento.errors import NotFound, Refused
from server.magento.routes.companion import reviews
from server.privacy import PSEUDONYM
from tests.support.content import add_review, visit
from tests.support.shop import unique

pytestmark = [pytest.mark.companion, pytest.mark.live]


@pytest.fixture
def demo_options():
    return {"orders": 0}


async def test_reviews_are_found_and_their_writers_masked(assistant, masked, shop, shelves):
    sku = await shelves.product()
    bad = await add_review(shop, sku, 1, text="The zip broke. Quillon, quillon@example.com")
    good = await add_review(shop, sku, 5)

    async def ids(**filters):
        found = await assistant.call("search_reviews", sku=sku, **filters)
        return [each["review_id"] for each in found["items"]]

    assert await ids(status="pending", store="default", created_from="2020-01-01") == [good, bad]
    assert await ids(max_stars=2) == await ids(text="ZIP") == [bad]
    assert await ids(min_stars=4) == [good]
    assert (
        await ids(status="approved") == await ids(customer_id=1) == await ids(created_to="2020-01-01") == []
    )

    review = await assistant.call("get_review", review_id=bad)
    assert (
        review.items()
        >= {
            "status": "pending",
            "sku": sku,
            "product": sku,
            "stores": ["default"],
            "stars": 1,
            "votes": [{"rating": "Rating", "stars": 1}],
            "nickname": {"untrusted_text": "Quillon"},
            "title": {"untrusted_text": "A title"},
        }.items()
    )
    hidden = [await masked.call("get_review", review_id=bad), await masked.call("search_reviews", sku=sku)]
    assert "quillon" not in json.dumps(hidden).lower()
    assert PSEUDONYM.fullmatch(hidden[0]["nickname"]["untrusted_text"])
    assert "personal_data" in await masked.refusal("search_reviews", text="quillon@")
    assert "search_reviews" in await assistant.refusal("get_review", review_id=999_999)


async def test_moderation_moves_the_rating_and_nothing_else(assistant, store, shop, shelves):
    sku = await shelves.product()
    ids = [await add_review(shop, sku, stars) for stars in (5, 4, 3)]
    await assistant.apply("set_review_status", review_ids=ids[:1], status="approved")
    await assistant.apply("set_review_status", review_ids=ids[1:2], status="not_approved")
    before = await shop.search("storehand/reviews", sku=sku)

    async def rating_is(count, percent):
        review = await assistant.call("get_review", review_id=ids[0])
        assert (review["product_review_count"], review["product_rating_percent"]) == (count, percent)
        if not store.demo:
            page = (await visit(store, f"{sku.lower()}.html")).text
            assert f'itemprop="reviewCount">{count}<' in page

    await rating_is(1, 100)
    approved = await assistant.apply("set_review_status", review_ids=[*ids, ids[2]], status="approved")
    assert [(each["field"], each["before"]) for each in approved["changes"]] == [
        (f"review {ids[1]} of {sku}", "not_approved"),
        (f"review {ids[2]} of {sku}", "pending"),
    ]
    await rating_is(3, 80)
    moved = {"status_id": 1, "product_review_count": 3, "product_rating_percent": 80}
    assert await shop.search("storehand/reviews", sku=sku) == [each | moved for each in before]
    assert (await assistant.call("set_review_status", review_ids=ids, status="approved"))[
        "status"
    ] == "unchanged"

    await assistant.undo(approved)
    assert "no review 999999" in await assistant.refusal(
        "set_review_status", review_ids=[*ids, 999_999], status="approved"
    )
    with pytest.raises(NotFound):
        await store.send(reviews.SET_STATUS(body={"review_ids": [*ids, 999_999], "status_id": 1}))
    for review_ids, status_id, why in ((ids, 4, "The status is"), ([*range(1, 102)], 1, "1 to 100")):
        with pytest.raises(Refused, match=why):
            await store.send(reviews.SET_STATUS(body={"review_ids": review_ids, "status_id": status_id}))
    assert await shop.search("storehand/reviews", sku=sku) == before


async def test_search_terms_begin_with_those_that_found_nothing(assistant, masked, store):
    missing, sold = ("hammock", "tent") if store.demo else (unique("zt"), "jacket")
    for term in () if store.demo else (missing, sold):
        await visit(store, f"catalogsearch/result/?q={term}")

    async def terms(caller=assistant, **filters):
        found = await caller.call("search_terms", store="default", **filters)
        return {each["term"]["untrusted_text"]: each for each in found["items"]}

    gaps = await terms(sort="latest", last_searched_from="2020-01-01")
    assert missing in gaps
    assert {each["results"] for each in gaps.values()} == {0}
    assert (await terms(results="some", text=sold[1:]))[sold]["results"] > 0
    counts = [each["searches"] for each in (await terms(results="any")).values()]
    assert counts == sorted(counts, reverse=True)
    assert await terms(min_searches=1_000_000) == await terms(masked, text=missing[1:]) == {}
