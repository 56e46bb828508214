from collections.abc import Iterable
from statistics import mean
from typing import Annotated, Any, Literal

from pydantic import Field

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria, among
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes.companion import reviews
from server.privacy import Name, ShopperText
from server.tools.kit.args import Args, Id, LocalTime, PersonalSearch, Sku, StoreName, matching, where_between
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset

tools = Toolset("reviews")

RIGHT = "Magento_Review::reviews_all"

Status = Literal["approved", "pending", "not_approved"]
STATUS_IDS: dict[Status, int] = {"approved": 1, "pending": 2, "not_approved": 3}

Stars = Annotated[int, Field(ge=1, le=5)]


class ReviewSearch(PageArgs):
    status: Status | None = None
    """`pending` is the moderation queue."""
    sku: Sku | None = None
    customer_id: Id | None = None
    text: PersonalSearch | None = None
    """Part of the title or the text."""
    min_stars: Stars | None = None
    max_stars: Stars | None = None
    created_from: LocalTime | None = None
    created_to: LocalTime | None = None
    store: StoreName = None


class OneReview(Args):
    review_id: Id


class Nickname(Result):
    """Both a person's name and a shopper's text."""

    untrusted_text: Name


class Vote(Result):
    rating: str
    stars: int


class Review(Result):
    review_id: int
    status: str
    status_id: int
    created_at: str | None
    sku: str | None
    product: str | None
    stores: list[str]
    """The views that show it once it is approved."""
    stars: float | None
    """The mean of its votes, out of 5."""
    votes: list[Vote]
    nickname: Nickname
    customer_id: int | None
    title: ShopperText
    text: ShopperText


class ReviewInFull(Review):
    product_review_count: int | None
    """The product's approved reviews, in the first of those views."""
    product_rating_percent: int | None


@tools.read("Search reviews", right=RIGHT, routes=[reviews.REVIEWS], shows_people=True)
async def search_reviews(store: StoreReader, args: ReviewSearch) -> Page[Review]:
    """Find shoppers' product reviews with their star ratings, newest first: those that await moderation, a
    product's, or the bad ones."""
    view = await names.view(store, args.store)
    criteria = (
        Criteria()
        .where("status_id", args.status and STATUS_IDS[args.status])
        .where("sku", args.sku)
        .where("customer_id", args.customer_id)
        .where("store_id", view and view.id)
        .where("stars", args.min_stars, "gteq")
        .where("stars", args.max_stars, "lteq")
    )
    zone = store.model.zone(view)
    criteria = where_between(criteria, "created_at", args.created_from, args.created_to, zone)
    if args.text:
        filters = [matching(field, args.text) for field in ("title", "detail")]
        if filters[0].condition == "eq":
            raise ToolError(
                "Searching by `text` needs the personal_data grant, since it could spell out what is masked. "
                "Filter by `sku` or by stars instead."
            )
        criteria = criteria.where_any(filters)
    newest_first = criteria.sorted_by("created_at", descending=True).sorted_by("id", descending=True)
    found = await store.search(reviews.REVIEWS, newest_first, args.page_size, args.offset)
    return Page[Review].of(args, [Review(**_shown(each, store.model)) for each in found.items], found.total)


@tools.read("Show a review", right=RIGHT, routes=[reviews.REVIEWS], shows_people=True)
async def get_review(store: StoreReader, args: OneReview) -> ReviewInFull:
    """Show one review with its votes, and its product's overall rating."""
    review = (await reviews_by_id(store, [args.review_id])).get(args.review_id)
    if review is None:
        raise ToolError(f"There is no review {args.review_id}. Find its id with search_reviews.")
    return ReviewInFull(
        **_shown(review, store.model),
        product_review_count=review.get("product_review_count"),
        product_rating_percent=review.get("product_rating_percent"),
    )


async def reviews_by_id(store: StoreReader, ids: Iterable[int | str]) -> dict[int, Record]:
    found = await store.search_all(reviews.REVIEWS, Criteria().where_any(among("id", ids)))
    return {each["id"]: each for each in found}


def status_of(review: Record) -> str:
    """An extension may have added a status."""
    known = (name for name, number in STATUS_IDS.items() if number == review["status_id"])
    return next(known, f"status {review['status_id']}")


def _shown(review: Record, model: StoreModel) -> dict[str, Any]:
    votes = review["votes"]
    return {
        "review_id": review["id"],
        "status": status_of(review),
        "status_id": review["status_id"],
        "created_at": local_time(review["created_at"], model.zone()),
        "sku": review.get("sku"),
        "product": review.get("product_name"),
        "stores": [model.view_code(each) for each in review["store_ids"]],
        "stars": round(mean(each["stars"] for each in votes), 1) if votes else None,
        "votes": votes,
        "nickname": {"untrusted_text": review["nickname"]},
        "customer_id": review.get("customer_id"),
        "title": review["title"],
        "text": review["detail"],
    }
