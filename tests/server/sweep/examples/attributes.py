from tests.server.sweep.examples import Example, example
from tests.support.shelves import DEFAULT_SET


def looking_at(shop, code, **filters):
    return lambda: shop.search("products/attributes", attribute_code=code, **filters)


@example()
async def create_product_attribute(shop, shelves):
    code = shelves.code()
    arguments = {"code": code, "label": "Fit", "input": "select", "options": ["Slim", "Loose"]}
    return Example(arguments, looking_at(shop, code))


@example()
async def update_product_attribute(shop, shelves):
    code = await shelves.attribute("Slim")
    arguments = {"attribute": code, "label": "Cut", "labels": {"default": "Schnitt"}, "comparable": True}
    return Example(arguments, looking_at(shop, code))


@example()
async def delete_product_attribute(shop, shelves):
    code = await shelves.attribute("Slim")
    return Example({"attribute": code}, looking_at(shop, code))


@example()
async def add_product_attribute_option(shop, shelves):
    code = await shelves.attribute({"label": "Slim", "is_default": True})
    return Example({"attribute": code, "label": "Tall"}, looking_at(shop, code))


@example()
async def delete_product_attribute_option(shop, shelves):
    code = await shelves.attribute("Slim", "Loose")
    return Example({"attribute": code, "option": "Slim"}, looking_at(shop, code))


@example()
async def assign_product_attribute_to_set(shop, shelves):
    code = await shelves.attribute("Slim")
    arguments = {"attribute": code, "attribute_set": "Default"}
    return Example(arguments, looking_at(shop, code, attribute_set_id=DEFAULT_SET))


@example()
async def unassign_product_attribute_from_set(shop, shelves):
    code = await shelves.attribute("Slim", in_set=DEFAULT_SET)
    arguments = {"attribute": code, "attribute_set": "Default"}
    return Example(arguments, looking_at(shop, code, attribute_set_id=DEFAULT_SET))
