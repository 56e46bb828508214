from tests.server.sweep.examples import Example, example
from tests.support.merchandise import Merchandise

_TIER = {"customer_group": "all groups", "website_id": 0, "price_type": "fixed"}


async def _product(shop):
    merchandise = Merchandise(shop)
    merchandise.prefix = "sweep-stock"
    return await merchandise.product()


async def _with_a_tier(shop):
    sku = await _product(shop)
    tier = {"sku": sku, "quantity": 5, "price": 35, **_TIER}
    await shop.send("POST", "products/tier-prices", body={"prices": [tier]})
    return sku, lambda: shop.send("POST", "products/tier-prices-information", body={"skus": [sku]})


@example()
async def update_stock(shop):
    sku = await _product(shop)
    return Example({"sku": sku, "adjust_by": -5}, lambda: shop.search("inventory/source-items", sku=sku))


@example()
async def set_tier_prices(shop):
    sku, look = await _with_a_tier(shop)
    tiers = [{"from_quantity": 5, "price": "34.5"}, {"from_quantity": 10, "percent_off": 20}]
    return Example({"sku": sku, "tiers": tiers}, look)


@example()
async def delete_tier_prices(shop):
    sku, look = await _with_a_tier(shop)
    return Example({"sku": sku, "tiers": [{"from_quantity": 5}]}, look)
