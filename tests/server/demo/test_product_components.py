"""The recorded exchanges of the routes for links and for deleting a component, replayed on the demo store."""

from server.demo.subjects.products import product_by_sku
from tests.server.demo.recorded_shop import add_stocked, recorded_shop
from tests.server.demo.replay import Script, recording, replay

NOT_USED = "Storehand saves these with the product, so the demo store does not serve their own routes"


def test_links_and_deletions(api):
    shop, recorded = recorded_shop(), recording("product-parts")
    api.store.shop = shop
    for sku in ("24-MB02", "24-MB04"):
        if sku.lower() not in shop.product_ids:
            add_stocked(shop, sku, "simple", {"name": sku, "price": 1})
    api.send("PUT", recorded[18]["path"], {}, {"entity": recorded[18]["body"]["items"][0]})
    product_by_sku(shop, "24-WG080")["_type_data"]["bundle_product_options"].append(recorded[64]["response"])
    downloads = product_by_sku(shop, "240-LV04")["_type_data"]
    downloads["downloadable_product_links"].append(recorded[72]["response"][-1])
    downloads["downloadable_product_samples"].append(recorded[76]["response"][-1])

    served = {15, 20, 21, 23, 66, 73, 77, 78}
    replay(api, "product-parts", Script(left_out={NOT_USED: set(range(len(recorded))) - served}))

    related = [
        each for each in product_by_sku(shop, "24-MB01")["product_links"] if each["link_type"] == "related"
    ]
    assert related == recorded[22]["response"]
