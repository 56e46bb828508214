import pytest

from server.demo import Fault, InputLimits, proxy_page
from server.magento import errors, facts
from server.magento.facts import fetch_model
from server.magento.model import StoreModel
from server.magento.routes import catalog, sales, stock
from server.magento.signing import Dialect
from tests.support.stores import Store


@pytest.mark.live
async def test_the_model_holds_the_stores_names(store):
    model = await store.model()
    assert model.refused == {}
    assert (model.default_view.code, model.base_currency(), model.zone().key) == (
        "default",
        "USD",
        "America/Chicago",
    )
    color = model.attributes["color"]
    assert (color.input, "Black" in color.options.values(), "" in color.options) == ("select", True, False)
    assert model.attribute_by_id(str(color.id)) == color
    assert (model.attribute_sets[4], model.customer_groups[1]) == ("Default", "General")
    assert (model.category_path(2), 1 in model.categories) == ("Default Category", False)
    assert (model.sources["default"], model.stocks[0].websites) == ("Default Source", ["base"])
    assert all(model.offers(route) for route in (*facts.ROUTES, catalog.PRODUCT, stock.SALABLE_QUANTITY))


@pytest.mark.live
async def test_the_digest_is_the_same_for_another_reading_and_for_the_snapshot(client):
    first, second = await fetch_model(client), await fetch_model(client)
    assert first.digest == second.digest == StoreModel.model_validate_json(first.model_dump_json()).digest


async def test_the_digest_follows_the_facts_and_not_the_order_of_answers(client, demo):
    digest = (await fetch_model(client)).digest
    shop, demo.input_limits = demo.shop, InputLimits(max_page_size=7)
    for table in (
        "views",
        "attributes",
        "attribute_sets",
        "categories",
        "customer_groups",
        "sources",
        "stocks",
    ):
        setattr(shop, table, dict(reversed(getattr(shop, table).items())))
    shop.products.popitem()
    assert (await fetch_model(client)).digest == digest
    shop.attributes["color"]["_options"]["900"] = {0: "Teal"}
    assert (await fetch_model(client)).digest != digest


@pytest.mark.live
async def test_a_narrow_integration_gives_a_model_that_says_what_was_refused(products_only):
    model = await products_only.model()
    assert model.refused.keys() == facts.SECTIONS.keys()
    assert "Magento_Backend::store" in model.refused["views"]
    assert (model.offers(catalog.PRODUCT), model.offers(sales.ORDERS)) == (True, False)
    assert (model.zone().key, model.base_currency()) == ("UTC", None)


@pytest.mark.live
async def test_wrong_keys_give_no_model(store):
    with pytest.raises(errors.BadSignature):
        await Store(store.url, store.keys | {"consumer_secret": "x"}).model()


@pytest.mark.parametrize(
    ("version", "dialect"), [("2.4.6", Dialect.UP_TO_2_4_7), ("2.4.8", Dialect.FROM_2_4_8)]
)
async def test_the_model_knows_the_dialect(client, demo, version, dialect):
    demo.dialect, client.dialect = version, dialect.other
    assert (await fetch_model(client)).dialect is dialect


@pytest.mark.parametrize("status", [403, 500, 504])
async def test_without_the_schema_every_route_is_offered(client, demo, status):
    demo.inject(Fault(answer=proxy_page(status)), when=lambda request: "schema" in request.path, times=None)
    model = await fetch_model(client)
    assert (model.routes, model.offers(sales.ORDERS)) == (None, True)


async def test_an_outage_halfway_gives_no_half_model(client, demo):
    demo.inject(Fault(answer=proxy_page(502)), when=lambda request: "categories" in request.path, times=None)
    with pytest.raises(errors.NoAnswer):
        await fetch_model(client)
