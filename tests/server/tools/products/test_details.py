from datetime import UTC, datetime

import orjson
import pytest

from server.demo import Fault, proxy_page
from server.demo.shop import ADMIN_STORE
from server.demo.subjects.products import product_by_sku
from server.magento.model import StoreModel
from server.magento.routes import catalog
from server.tools.kit.results import MAX_RESULT_BYTES
from tests.support.goods import CAPS, ODD_SKUS, TOP

live = pytest.mark.live


@pytest.fixture
def demo_options():
    return {"orders": 0}


@live
async def test_a_simple_product_with_its_labels_resolved(assistant, store, goods):
    product = await assistant.call("get_product", sku="zq-b")
    expected = {
        "sku": "ZQ-B",
        "name": "Zqshelf Parka 100% Wool",
        "type": "simple",
        "status": "enabled",
        "visibility": "catalog_and_search",
        "store": "all",
        "currency": "USD",
        "price": "120.50",
        "special_price": "99.00",
        "special_from": "2020-01-01",
        "special_to": "2020-02-01",
        "in_stock": True,
        "quantity": 5000,
        "websites": ["base"],
    }
    assert {name: product[name] for name in expected} == expected
    assert product["attribute_set"] in ("Clothing", "Top")
    assert [each["path"] for each in product["categories"]] == [TOP]
    attributes = product["attributes"]
    assert (attributes["size"], attributes["material"], attributes[goods.flag]) == (
        "M",
        ["Wool", "Nylon"],
        True,
    )
    created = datetime.fromisoformat(product["created_at"])
    stored = (await store.send(catalog.PRODUCT("ZQ-B")))["created_at"]
    assert f"{created.astimezone(UTC):%Y-%m-%d %H:%M:%S}" == stored
    assert product["created_at"].endswith(("-05:00", "-06:00"))


@live
async def test_a_view_shows_its_own_values(assistant, goods):
    product = await assistant.call("get_product", sku="ZQ-B", store="default")
    assert (product["store"], product["name"]) == ("default", "Zqshelf Anorak")


@live
async def test_odd_skus(assistant, goods):
    for sku in ODD_SKUS:
        assert (await assistant.call("get_product", sku=sku))["sku"] == sku
    for sku in ("A B", "Ä é", "attributes", ".."):
        refusal = await assistant.refusal("get_product", sku=sku)
        assert refusal == f"No product has the SKU {sku!r}. Find it with search_products."


@live
async def test_any_type_takes_one_request(assistant, goods, sent):
    sent.clear()
    skus = ["ZQ-A", "ZQ-B", "ZQ-C", goods.configurable, goods.bundle, goods.grouped, goods.downloadable]
    for sku in skus:
        await assistant.call("get_product", sku=sku)
    # A view's overrides take a second one.
    await assistant.call("get_product", sku="ZQ-B", store="default")
    assert sent == [f"products/{sku}" for sku in (*skus, "ZQ-B", "ZQ-B")]


@live
async def test_a_configurable_product_and_its_variants(assistant, goods):
    product = await assistant.call("get_product", sku=goods.configurable)
    assert not product.keys() & {"price", "quantity", "variants"}
    offered = {each["attribute"]: each["values"] for each in product["varies_by"]}
    variants = (await assistant.call("get_product", sku=goods.configurable, include=["variants"]))["variants"]
    assert {(each["attributes"]["size"], each["attributes"]["color"]) for each in variants} == {
        (size, color) for size in offered["size"] for color in offered["color"]
    }
    assert {"M", "Black"} <= {*offered["size"], *offered["color"]}
    assert all(each["status"] == "enabled" and float(each["price"]) > 0 for each in variants)


@live
async def test_bundles_groups_and_downloads(assistant, goods):
    bundle = await assistant.call("get_product", sku=goods.bundle)
    assert ("price" in bundle, bundle["attributes"]["price_type"]) == (False, "Dynamic")
    option = bundle["bundle_options"][0]
    assert (option["type"], option["required"]) == ("radio", True)
    assert (await assistant.call("get_product", sku=option["values"][0]))["type"] == "simple"

    assert len((await assistant.call("get_product", sku=goods.grouped))["links"]["associated"]) == 3

    download = await assistant.call("get_product", sku=goods.downloadable)
    assert download["downloads"][0].keys() == {"title", "price"}
    assert "/media/catalog/product/" in download["images"][0]["url"]
    assert download["images"][0]["roles"] == ["image", "small_image", "thumbnail"]


@live
async def test_what_the_model_lacks_is_looked_up(server, assistant, goods):
    skus = ("ZQ-D", goods.configurable)
    before = [await assistant.call("get_product", sku=sku) for sku in skus]
    assert before[0]["categories"][0]["path"] == f"{TOP}/{CAPS}"
    model = server.runtime.model
    without_options = {
        code: each.model_copy(update={"options": {}}) for code, each in model.attributes.items()
    }
    for stale in (
        StoreModel(),
        StoreModel(views=model.views, modules=model.modules, attributes=without_options),
    ):
        server.configure(model=stale)
        assert [await assistant.call("get_product", sku=sku) for sku in skus] == before


@live
async def test_a_products_only_integration_gets_ids_for_labels(server, assistant, goods, products_only):
    server.configure(model=await products_only.model(), **products_only.settings)
    product = await assistant.call("get_product", sku="ZQ-B")
    assert (product["price"], product["attribute_set"]) == ("120.50", "9")
    assert product["attributes"]["size"].isdecimal()
    assert "Magento_Backend::store" in await assistant.refusal("get_product", sku="ZQ-B", store="default")
    assert not {"list_stores", "get_category_tree"} & (await assistant.tools()).keys()


async def test_tier_prices_name_even_a_new_customer_group(server, assistant):
    server.configure(model=StoreModel(**dict(server.runtime.model) | {"customer_groups": {}}))
    assert (await assistant.call("get_product", sku="AC-510"))["tier_prices"] == [
        {"customer_group": "all", "from_quantity": 3, "price": "14.00"},
        {"customer_group": "Wholesale", "from_quantity": 10, "percent_off": 25},
    ]


async def test_another_websites_view_by_its_domain(assistant):
    product = await assistant.call("get_product", sku="PK-100", store="de.fernhollow.example")
    assert (product["store"], product["name"], product["currency"]) == ("de", "Ridgeway Tagesrucksack", "USD")
    assert product["images"][0]["url"].startswith("https://de.fernhollow.example/media/catalog/product/")
    assert product["links"] == {"upsell": ["PK-110"], "crosssell": ["KT-360", "A/B 1"]}


async def test_values_that_magento_stores_unchecked_are_shown_as_they_are(assistant, demo):
    product_by_sku(demo.shop, "KIT-800")["_values"][ADMIN_STORE].update(
        status="7", color="99999", special_price="80"
    )
    product = await assistant.call("get_product", sku="KIT-800")
    assert (product["status"], product["attributes"]["color"]) == ("7", "99999")
    assert (product["special_percent_of_price"], "special_price" in product) == (80, False)


async def test_a_huge_description_is_cut_and_the_rest_kept(assistant, demo):
    product_by_sku(demo.shop, "PK-100")["_values"][ADMIN_STORE]["description"] = "word " * 100_000
    product = await assistant.call("get_product", sku="PK-100")
    assert len(orjson.dumps(product)) <= MAX_RESULT_BYTES
    assert product["cut"] == ["attributes.description: only the first 31250 of 500000 characters fit"]
    assert product["attributes"]["material"] == ["Nylon"]


async def test_a_failing_store_is_not_taken_for_a_missing_product(assistant, demo):
    demo.inject(Fault(answer=proxy_page(500)))
    assert "server error" in await assistant.refusal("get_product", sku="PK-100")
