from tests.server.sweep.examples import Example, example
from tests.support.merchandise import Merchandise


def looking_at(made, *skus):
    async def look():
        return [await made.read(sku) for sku in skus]

    return look


@example()
async def create_product(shop):
    made = Merchandise(shop)
    sku = made.sku()
    arguments = {"sku": sku, "name": sku, "price": 20, "quantity": 3, "categories": [made.category]}
    return Example(arguments, looking_at(made, sku))


@example()
async def update_product(shop):
    made = Merchandise(shop)
    sku = await made.product()
    arguments = {"sku": sku, "price": "35.50", "special_price": 30, "attributes": {"size": "M"}}
    return Example(arguments, looking_at(made, sku))


@example()
async def delete_product(shop):
    made = Merchandise(shop)
    sku = await made.product()
    return Example({"sku": sku}, looking_at(made, sku))


@example()
async def assign_product_to_website(shop):
    made = Merchandise(shop)
    sku = await made.product()
    return Example({"sku": sku, "website": "base", "remove": True}, looking_at(made, sku))


@example()
async def create_product_variants(shop):
    made = Merchandise(shop)
    sku = made.sku()
    arguments = {"sku": sku, "name": sku, "attribute_set": made.set_name, "price": 20, "quantity": 3}
    return Example(
        arguments | {"options": {"size": ["S", "M"]}}, looking_at(made, sku, f"{sku}-S", f"{sku}-M")
    )


@example()
async def add_configurable_child(shop):
    made = Merchandise(shop)
    parent, _ = await made.family("S")
    child = await made.product(size=await made.option("size", "M"))
    return Example({"sku": parent, "child_sku": child}, looking_at(made, parent, child))


@example()
async def remove_configurable_child(shop):
    made = Merchandise(shop)
    parent, (child, _) = await made.family("S", "M")
    return Example({"sku": parent, "child_sku": child}, looking_at(made, parent, child))
