from server.magento.criteria import Criteria, containing
from server.magento.paging import search_all
from server.magento.routes.companion import media
from tests.server.sweep.examples import Example, example
from tests.support.buyers import account_now, add_account
from tests.support.components import encoded, png
from tests.support.content import add_image, add_redirect, add_review
from tests.support.shop import unique


def about_path(shop, path, renumbered=(), **arguments):
    return Example(
        {"old_url": path, "store": "default", **arguments},
        lambda: shop.search("storehand/url-rewrites", request_path=path),
        renumbered,
    )


def images_named(store, name):
    return search_all(store.send, media.ASSETS, Criteria().where_any([containing("path", name)]))


@example()
async def create_redirect(shop):
    return about_path(shop, unique("zt-"), new_url="about-us")


@example()
async def delete_redirect(store, shop):
    path = unique("zt-")
    await add_redirect(store, path, redirect_type=302, description="From a leaflet")
    return about_path(shop, path, renumbered=("id",))


@example()
async def upload_media_gallery_asset(store):
    name = unique("zt-")
    return Example({"base64": encoded(png()), "name": name}, lambda: images_named(store, name))


@example()
async def delete_media_gallery_asset(store):
    path = (await add_image(store))["path"]
    return Example({"path": path}, lambda: images_named(store, path))


@example()
async def set_review_status(shop, shelves):
    sku = await shelves.product()
    ids = [await add_review(shop, sku, stars) for stars in (2, 5)]
    return Example(
        {"review_ids": ids, "status": "approved"}, lambda: shop.search("storehand/reviews", sku=sku)
    )


@example()
async def invalidate_customer_tokens(shop):
    account = await add_account(shop)
    return Example({"customer": account["email"]}, lambda: account_now(shop, account))
