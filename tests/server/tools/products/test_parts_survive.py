"""A save rewrites a product's lists as well, so each kind of list is held against every kind of save."""

import pytest

from tests.support.components import ROLES, Workshop, bundle_option, differing, image, wrapping


@pytest.fixture
async def workshop(shop):
    made = Workshop(shop)
    yield made
    await made.clear()


async def with_image_and_option(workshop):
    sku = await workshop.product(options=[wrapping()], media_gallery_entries=[image("Front", ROLES)])
    # Magento copies the labels to their attributes at the first save after an upload.
    empty = [{"attribute_code": code, "value": None} for code in ("color", "size")]
    await workshop.shop.send("PUT", "products/{}", sku, body={"product": {"custom_attributes": empty}})
    return sku


async def bundle(workshop):
    return await workshop.bundle(bundle_option("Main", await workshop.product()))


async def downloadable(workshop):
    return await workshop.downloadable(samples=["Taste"])


@pytest.mark.live
@pytest.mark.parametrize("make", [with_image_and_option, bundle, downloadable])
async def test_its_parts_stay_as_they_are(make, workshop, assistant):
    sku = await make(workshop)
    before = await workshop.look(sku)
    await assistant.apply("update_product", sku=sku, attributes={"meta_title": "Title"})
    await assistant.apply("update_product", sku=sku, store="default", name="Here")
    assert differing(before, await workshop.look(sku, "default")) == {"meta_title", "name"}
    await assistant.apply("assign_product_to_website", sku=sku, website="base", remove=True)
    assert differing(before, await workshop.look(sku)) == {"meta_title", "website_ids"}
