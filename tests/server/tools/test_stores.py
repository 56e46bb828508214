import pytest

from server.magento.model import StoreModel

live = pytest.mark.live


@pytest.fixture
def demo_options():
    return {"orders": 0}


@live
async def test_views_come_from_the_model(assistant, store, sent):
    sent.clear()
    views = {each["code"]: each for each in (await assistant.call("list_stores"))["items"]}
    expected = {
        "name": "Default Store View",
        "active": True,
        "website": "base",
        "default_of_website": True,
        "url": f"{store.url}/",
        "locale": "en_US",
        "timezone": "America/Chicago",
        "base_currency": "USD",
        "display_currency": "USD",
        "weight_unit": "lbs",
        "root_category_id": 2,
    }
    assert {name: views["default"][name] for name in expected} == expected
    assert ("admin" in views, sent) == (False, [])


@live
async def test_a_daemon_that_began_without_a_model_asks_the_store(server, assistant):
    known = await assistant.call("list_stores")
    server.configure(model=StoreModel())
    assert await assistant.call("list_stores") == known


@live
async def test_views_that_the_integration_may_not_read_are_no_empty_list(server, assistant, products_only):
    server.configure(model=StoreModel(), **products_only.settings)
    assert "lacks the permission Magento_Backend::store" in await assistant.refusal("list_stores")


async def test_a_second_website(assistant):
    views = (await assistant.call("list_stores"))["items"]
    assert [(v["code"], v["website"], v["default_of_website"], v["display_currency"]) for v in views] == [
        ("default", "base", True, "USD"),
        ("de", "europe", True, "EUR"),
        ("eu_en", "europe", False, "EUR"),
    ]
