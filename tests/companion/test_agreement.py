"""The module's webapi.xml, Storehand and the demo store name the same routes and resources."""

import json
import re

import pytest

from server.demo.subjects import ROUTES
from server.magento.errors import BadCredentials, MissingPermission
from server.magento.request import Route
from tests.server.magento.test_routes import declared_routes
from tests.support.companion import MODULE_DIR, key_of, webapi_routes, xml
from tests.support.stores import Store

HELD_BY_PRODUCTS_ONLY = {
    "Magento_Backend::admin",
    "Magento_Catalog::catalog",
    "Magento_Catalog::catalog_inventory",
    "Magento_Catalog::products",
}


def test_storehand_declares_the_modules_routes():
    assert {each.key: each.resource for each in declared_routes() if each.is_companions} == webapi_routes()


def test_the_demo_store_serves_the_modules_routes():
    served = {
        key_of(each.method, each.url): ",".join(each.resources) for each in ROUTES if each.is_companions
    }
    assert served == webapi_routes()


def test_no_route_is_public_or_a_customers():
    assert not {each for needed in webapi_routes().values() for each in needed.split(",")} & {
        "",
        "anonymous",
        "self",
    }


def test_each_service_is_a_contract_with_an_implementation():
    preferred = {each.get("for"): each.get("type") for each in xml("di.xml").iter("preference")}
    for service in xml("webapi.xml").iter("service"):
        for name in (service.get("class"), preferred[service.get("class")]):
            source = MODULE_DIR.joinpath(*name.split("\\")[2:]).with_suffix(".php").read_text()
            assert f"public function {service.get('method')}(" in source, name


def test_the_constructors_of_inputs_have_one_word_for_each_parameter():
    """Magento gives `$orderItemId` nothing of `order_item_id`, and crashes. The demo store would not."""
    contracts = "".join(each.read_text() for each in (MODULE_DIR / "Api").glob("*.php"))
    inputs = re.findall(r"@param \\Storehand\\Companion\\([\w\\]+)", contracts)
    assert inputs
    for name in inputs:
        source = MODULE_DIR.joinpath(*name.split("\\")).with_suffix(".php").read_text()
        assert not re.findall(r"readonly \S+ \$([a-z]+[A-Z]\w*)", source), name


def test_the_module_has_one_version():
    version = json.loads((MODULE_DIR / "composer.json").read_text())["version"]
    assert re.search(r"VERSION = '(.*)'", (MODULE_DIR / "Model/Info.php").read_text())[1] == version


def any_request(key):
    method, template = key.split()
    return Route(method, template, None)(*[1] * template.count("{"), body={})


@pytest.mark.live
@pytest.mark.companion
async def test_every_route_refuses_a_stranger_and_an_integration_without_its_resource(store, products_only):
    stranger = Store(store.url, {"access_token": "unknown"})
    for key, needed in webapi_routes().items():
        with pytest.raises(BadCredentials):
            await stranger.send(any_request(key))
        if not {*needed.split(",")} <= HELD_BY_PRODUCTS_ONLY:
            with pytest.raises(MissingPermission):
                await products_only.send(any_request(key))
