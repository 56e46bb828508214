"""Redirects, gallery images and reviews, made past Storehand on the demo store or a real one."""

import httpx2

from server.demo.companion.reviews import add_review as add_demo_review
from server.magento.request import GRAPHQL, StoreRequest, graphql_query
from server.magento.routes.companion import media, urls
from tests.support.components import encoded, png
from tests.support.shop import unique

_RATINGS = "query { productReviewRatingsMetadata { items { id values { value_id value } } } }"
_REVIEW = "mutation($it: CreateProductReviewInput!) { createProductReview(input: $it) { review { text } } }"


async def visit(store, path):
    """A real store's answer to a shopper."""
    async with httpx2.AsyncClient(timeout=120, trust_env=False) as browser:
        return await browser.get(f"{store.url.rstrip('/')}/{path}")


async def add_redirect(store, path, target="about-us", **more):
    redirect = {"store_id": 1, "request_path": path, "target_path": target, "redirect_type": 301}
    return await store.send(urls.CREATE_REDIRECT(body=redirect | more))


async def add_image(store, path=None, **more):
    upload = {
        "path": path or f"wysiwyg/{unique('zt-')}.png",
        "mime_type": "image/png",
        "content": encoded(png()),
    }
    return await store.send(media.UPLOAD(body=upload | more))


async def add_review(shop, sku, stars, nickname="Quillon", title="A title", text="A text"):
    """The id of a guest's review, which is pending."""
    store = shop.store
    if store.demo:
        return add_demo_review(store.demo.shop, sku, stars, nickname=nickname, title=title, detail=text)["id"]
    rating, *_ = (await store.send(graphql_query(_RATINGS, {}, "default")))["productReviewRatingsMetadata"][
        "items"
    ]
    vote = next(each["value_id"] for each in rating["values"] if each["value"] == str(stars))
    review = {"sku": sku, "nickname": nickname, "summary": title, "text": text}
    body = {
        "query": _REVIEW,
        "variables": {"it": review | {"ratings": [{"id": rating["id"], "value_id": vote}]}},
    }
    await store.send(StoreRequest(method="POST", path=GRAPHQL, body=body, scope="default", only_reads=False))
    return max(each["id"] for each in await shop.search("storehand/reviews", sku=sku))
