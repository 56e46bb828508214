from decimal import Decimal

import pytest

from server.demo import Fault, InputLimits, proxy_page
from server.magento.errors import NoSuchRoute, Refused, rejections
from server.magento.reader import StoreReader
from server.magento.request import graphql_query
from server.magento.routes import prices
from server.tools.products import storefront

live = pytest.mark.live


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
async def reader(store):
    return StoreReader(store.send, await store.model())


@live
async def test_a_batch_price_is_stale_in_listings_until_it_is_refreshed(store, reader, merchandise):
    sku, view = await merchandise.product(price=40), reader.model.default_view
    rows = [{"sku": each, "price": 70, "store_id": 0} for each in (sku, "no such SKU")]
    answer = await store.send(prices.BASE_PRICES_SAVE(body={"prices": rows}))
    assert rejections(answer) == ["Invalid attribute SKU = no such SKU."]

    [product] = (await storefront.shown(reader, view, [sku, "no such SKU"])).values()
    assert (product.final_price, product.currency, product.under_catalog_rule) == (Decimal(70), "USD", False)
    assert await storefront.stale_in_listings(reader, view, [product]) == [sku]

    before = await merchandise.read(sku)
    assert await store.send(storefront.refresh([sku])) == []
    assert await storefront.stale_in_listings(reader, view, [product]) == []
    assert await merchandise.read(sku) == before


@live
async def test_a_catalog_rule_is_told_from_a_special_price(reader, demo):
    """Luma takes 20% off all trousers. The demo store has no catalog rules."""
    sku = "pk-120" if demo else "mp01-32-black"
    product = (await storefront.shown(reader, reader.model.default_view, ["PK-120", "MP01"]))[sku]
    assert product.final_price < product.regular_price
    assert product.under_catalog_rule == (not demo)


@live
async def test_errors_are_read_at_any_status(store):
    for query, view, words in (
        ("query { nope }", "default", "Cannot query field"),
        ("query { products(", "default", "Syntax Error"),
        ("query { products { total_count } }", "default", "'filter' input argument is required"),
        ("query { products { total_count } }", "nowhere", r"store is not found \(nowhere\)"),
    ):
        with pytest.raises(Refused, match=words):
            await store.send(graphql_query(query, {}, view))
    with pytest.raises(ValueError, match="Only a query"):
        graphql_query("mutation { createEmptyCart }", {}, "default")


async def test_it_asks_as_a_guest_of_the_view(reader, demo):
    german = next(view for view in reader.model.views if view.code == "de")
    shown = await storefront.shown(reader, german, ["JK-10", "TL-430", "TL-440", "TL-450"])
    assert (shown.pop("jk-10").currency, {sku[:6] for sku in shown}) == ("EUR", {"jk-10-"})
    assert (demo.requests[-1].headers["store"], "authorization" in demo.requests[-1].headers) == ("de", False)
    demo.inject(Fault(answer=proxy_page(404)))
    with pytest.raises(NoSuchRoute, match="may be disabled"):
        await storefront.shown(reader, german, ["JK-10"])


async def test_a_batch_past_the_stores_input_limit_is_refused_whole(store, demo):
    demo.input_limits, before = InputLimits(max_list_items=1), demo.fingerprint()
    rows = [{"sku": sku, "price": 1, "store_id": 0} for sku in ("PK-100", "AC-500")]
    for request in (prices.BASE_PRICES_SAVE(body={"prices": rows}), storefront.refresh(["PK-100", "AC-500"])):
        with pytest.raises(Refused, match=r"Maximum items .* is 1"):
            await store.send(request)
    assert demo.fingerprint() == before
