from tests.server.sweep.examples import Example, example
from tests.support.components import ROLES, Workshop, bundle_option, encoded, image, png, wrapping

IDS = ("id", "option_id", "option_type_id")


def about(shop, sku, renumbered=(), **arguments):
    return Example({"sku": sku, **arguments}, lambda: Workshop(shop).look(sku), renumbered)


async def with_two_images(shop):
    entries = [image("Front", ROLES), image("Back", position=2)]
    sku = await Workshop(shop).product(media_gallery_entries=entries)
    return sku, [each["id"] for each in (await Workshop(shop).look(sku))["media_gallery_entries"]]


async def with_links(shop):
    sku = await Workshop(shop).product()
    await Workshop(shop).link(sku, "related", shop.sku)
    return sku


@example()
async def add_product_media(shop):
    sku, _ = await with_two_images(shop)
    return about(shop, sku, base64=encoded(png()), roles=["image"])


@example()
async def update_product_media(shop):
    sku, (_, back) = await with_two_images(shop)
    return about(shop, sku, image_id=back, label="Rear", roles=["thumbnail"])


@example()
async def delete_product_media(shop):
    sku, (front, _) = await with_two_images(shop)
    return about(shop, sku, image_id=front)


@example()
async def set_product_links(shop):
    return about(shop, await with_links(shop), type="related", linked_skus=[shop.other_sku])


@example()
async def delete_product_link(shop):
    return about(shop, await with_links(shop), type="related", linked_sku=shop.sku)


@example()
async def save_bundle_option(shop):
    first, second = await Workshop(shop).pair()
    sku = await Workshop(shop).bundle(bundle_option("Main", first))
    return about(shop, sku, title="Extra", selections=[{"sku": second, "price": "2.50"}])


@example()
async def delete_bundle_option(shop):
    first, second = await Workshop(shop).pair()
    options = bundle_option("Main", first), bundle_option("Extra", second, position=2)
    return about(shop, await Workshop(shop).bundle(*options), IDS, option="Extra")


@example()
async def add_bundle_selection(shop):
    first, second = await Workshop(shop).pair()
    sku = await Workshop(shop).bundle(bundle_option("Main", first))
    return about(shop, sku, option="Main", selection_sku=second, price=1)


@example()
async def remove_bundle_selection(shop):
    first, second = await Workshop(shop).pair()
    sku = await Workshop(shop).bundle(bundle_option("Main", first, second))
    return about(shop, sku, IDS, option="Main", selection_sku=first)


@example()
async def save_downloadable_link(shop):
    return about(
        shop, await Workshop(shop).downloadable(), link="Guide", base64=encoded(b"new"), name="a.pdf"
    )


@example()
async def delete_downloadable_link(shop):
    return about(shop, await Workshop(shop).downloadable(links=("Guide", "Map")), link="Map")


@example()
async def save_downloadable_sample(shop):
    sku = await Workshop(shop).downloadable(samples=["Cover"])
    return about(shop, sku, title="Chapter 1", base64=encoded(b"once"), name="one.txt")


@example()
async def delete_downloadable_sample(shop):
    return about(shop, await Workshop(shop).downloadable(samples=["Cover"]), sample="Cover")


@example()
async def save_product_option(shop):
    sku = await Workshop(shop).product(options=[wrapping()])
    return about(shop, sku, title="Engraving", type="field", price=5, required=True)


@example()
async def delete_product_option(shop):
    return about(shop, await Workshop(shop).product(options=[wrapping()]), IDS, option="Wrap")
