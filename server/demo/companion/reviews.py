"""Product reviews and the log of search terms, all invented."""

from datetime import datetime, timedelta
from decimal import Decimal

from server.demo.companion.table_search import search_table
from server.demo.rest.errors import MagentoError, no_such_entity
from server.demo.rest.routes import Call, route
from server.demo.shop import ADMIN_STORE, DEFAULT_STORE, Row, Shop
from server.demo.subjects.scoped import value_in

APPROVED, PENDING, NOT_APPROVED = 1, 2, 3

_ALL_REVIEWS = "Magento_Review::reviews_all"
_MOST_AT_ONCE = 100
# days ago, SKU, status, stars, nickname, title, text
_REVIEWS = (
    (
        90,
        "PK-100",
        APPROVED,
        5,
        "Alma",
        "Carries well",
        "A whole summer of day hikes, and no sore shoulders.",
    ),
    (61, "PK-100", APPROVED, 4, "Bruno", "Good, but small", "The side pockets only take a slim bottle."),
    (48, "SH-200", APPROVED, 5, "Carys", "Dry all night", "It stood through two days of rain."),
    (30, "KT-300", APPROVED, 2, "Dario", "Hard to light", "The igniter gave up after a week."),
    (22, "TL-400", NOT_APPROVED, 5, "deals4u", "Cheap watches", "Visit watches.example for the best prices."),
    (4, "PK-100", PENDING, 1, "Edith", "Zip broke", "Second outing. Write to me at edith@example.com."),
    (2, "KT-330", PENDING, 5, "Farid", "My camp mug", "Chipped a little, and all the better for it."),
    (1, "SH-220", PENDING, 3, "Greta", "Cold feet", "Fine in autumn, but not as warm as it is rated."),
)
# days ago, view, term, searches, results
_TERMS = (
    (0, 1, "tent", 412, 2),
    (0, 1, "stove", 268, 2),
    (1, 1, "hammock", 143, 0),
    (2, 1, "hiking boots", 97, 0),
    (1, 2, "rucksack", 88, 2),
    (9, 1, "head torch", 31, 0),
    (5, 2, "hängematte", 19, 0),
)


def add_to(shop: Shop) -> None:
    shop.companion["reviews"] = {}
    for days, sku, status, stars, nickname, title, detail in _REVIEWS:
        review = add_review(shop, sku, stars, nickname=nickname, title=title, detail=detail)
        review.update(status_id=status, created_at=_days_ago(shop, days))
    shop.companion["search_terms"] = [
        {
            "text": text,
            "store_id": view,
            "popularity": searches,
            "result_count": results,
            "updated_at": _days_ago(shop, days),
        }
        for days, view, text, searches, results in _TERMS
    ]


def add_review(shop: Shop, sku: str, stars: int, **texts: str) -> Row:
    """As a guest of the default view would leave it."""
    review: Row = {
        "id": shop.next_id("review"),
        "status_id": PENDING,
        "created_at": shop.now,
        "store_ids": [DEFAULT_STORE],
        "votes": [{"rating": "Rating", "stars": stars}],
        "_product_id": shop.product_ids[sku.lower()],
        **texts,
    }
    shop.companion["reviews"][review["id"]] = review
    return review


@route("GET", "storehand/reviews", _ALL_REVIEWS)
def search_reviews(call: Call) -> Row:
    fields = "id status_id created_at sku store_id customer_id title detail stars"
    return search_table(call, [_joined(call.shop, each) for each in _existing(call.shop).values()], fields)


@route("PUT", "storehand/reviews/status", _ALL_REVIEWS)
def set_status(call: Call) -> bool:
    ids, status, reviews = call.arg("reviewIds", [int]), call.arg("statusId", int), _existing(call.shop)
    if status not in (APPROVED, PENDING, NOT_APPROVED):
        raise MagentoError("The status is 1 (approved), 2 (pending) or 3 (not approved).")
    if not 0 < len(ids) <= _MOST_AT_ONCE:
        raise MagentoError("Give 1 to %1 reviews.", _MOST_AT_ONCE)
    if missing := [each for each in ids if each not in reviews]:
        raise no_such_entity("id", missing[0])
    for each in ids:
        reviews[each]["status_id"] = status
    return True


@route("GET", "storehand/search-terms", "Magento_Search::search")
def search_terms(call: Call) -> Row:
    fields = "text store_id popularity result_count updated_at"
    return search_table(call, call.shop.companion["search_terms"], fields)


def _existing(shop: Shop) -> dict[int, Row]:
    """A product takes its reviews with it."""
    return {
        key: each for key, each in shop.companion["reviews"].items() if each["_product_id"] in shop.products
    }


def _joined(shop: Shop, review: Row) -> Row:
    product = shop.products[review["_product_id"]]
    counted = [
        each
        for each in shop.companion["reviews"].values()
        if (each["_product_id"], each["status_id"]) == (product["id"], APPROVED)
        and {*review["store_ids"][:1]} & {*each["store_ids"]}
    ]
    return review | {
        "sku": product["sku"],
        "product_name": value_in(product, ADMIN_STORE, "name"),
        "product_review_count": len(counted),
        "product_rating_percent": round(20 * (_mean_stars(counted) or 0)),
        "_store_id": review["store_ids"],
        "_stars": _mean_stars([review]),
    }


def _mean_stars(reviews: list[Row]) -> Decimal | None:
    stars = [vote["stars"] for each in reviews for vote in each["votes"]]
    return Decimal(sum(stars)) / len(stars) if stars else None


def _days_ago(shop: Shop, days: int) -> str:
    return str(datetime.fromisoformat(shop.now) - timedelta(days=days))
