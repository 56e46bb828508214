from tests.server.sweep.examples import Example, example
from tests.support.merchandise import Merchandise


@example()
async def bulk_update_products(shop):
    made = Merchandise(shop)
    first, second = await made.product(), await made.product()
    rows = [
        {"sku": first, "price": "25", "special_price": "19.99", "special_to": "2999-01-01", "cost": "9"},
        {"sku": second, "quantity": 7},
    ]

    async def look():
        return [await made.read(sku) for sku in (first, second)]

    return Example({"rows": rows}, look)
