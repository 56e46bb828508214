"""Contract tests: a real Magento's recorded exchanges, replayed against the demo store."""

import csv
import json
from dataclasses import replace

import pytest

from server.demo import KEYS, InputLimits, Keys
from server.demo.rest.auth import base_string, signature
from server.demo.subjects import ROUTES
from server.demo.subjects.products import product_by_sku
from tests.server.demo.calling import ADDRESS
from tests.server.demo.recorded_shop import add_searched_products, add_stocked, recorded_shop
from tests.server.demo.replay import Script, recorded_answer, recording, replay, steps
from tests.support.shared import shared_file

NOT_SERVED = "the demo store does not serve this route, or the step reads what such a route wrote"
CART_RULES = "the recorded store has cart rules that change no amount"
WHOLE_CATALOGUE = "the answer depends on the recorded store's whole catalogue"


@pytest.fixture
def api(api):
    api.store.shop = recorded_shop()
    return api


def guest_order(api, *items):
    address = recorded_answer("orders", "SETUP")["billing_address"]
    return api.order(*items, address={name: address[name] for name in ADDRESS})


def test_store(api):
    script = Script(
        left_out={NOT_SERVED: steps(13, 14)},
        only_shape={"its own address, fewer modules, and only the states among US regions": steps(0, 5, 7)},
    )
    replay(api, "store", script)


def test_errors(api):
    store = api.store
    catalog = {"keys": store.add_integration(["Magento_Catalog::products"])}
    wrong_secret = {"keys": replace(KEYS, consumer_secret="x" * 32)}
    bearer = {"authorization": f"Bearer {store.bearer_token}"}
    script = Script(
        left_out={NOT_SERVED: steps(25, 26, 30, 38, 39, 48, 50, (53, 55), 65)},
        only_shape={WHOLE_CATALOGUE: steps(56, 59, 60, 62)},
        sent_with={
            0: {"authorization": ""},
            **dict.fromkeys(steps((1, 5)), catalog),
            **dict.fromkeys(steps(6, 16), wrong_secret),
            7: {"oauth_consumer_key": "x" * 32},
            8: {"oauth_consumer_key": "x"},
            9: {"oauth_token": "x" * 32},
            10: {"oauth_signature_method": "HMAC-SHA1"},
            11: {"oauth_nonce": "twice"},
            12: {"oauth_nonce": "twice"},
            13: {"clock": 11 * 60},
            14: {"clock": -24 * 3600},
            15: {"origin": "http://127.0.0.1"},
            18: {"space": "+"},
            20: {"dialect": "2.4.8"},
            22: {"dialect": "2.4.8"},
            23: {"authorization": f"Bearer {KEYS.access_token}"},
            24: {"authorization": "Bearer nonsense"},
            **dict.fromkeys(steps(27, 29, 31), bearer),
            28: bearer | {"space": "+"},
        },
        before={
            30: lambda: add_stocked(store.shop, recording("errors")[30]["response"]["sku"], "simple", {}),
            58: lambda: setattr(store, "input_limits", InputLimits()),
            62: lambda: setattr(store, "input_limits", InputLimits(default_page_size=20, max_list_items=20)),
            67: lambda: setattr(store, "maintenance", True),
        },
    )
    replay(api, "errors", script)


def test_orders(api):
    def place_five():
        lines = recorded_answer("orders", "SETUP")["items"]
        for _ in range(5):
            guest_order(api, *((line["sku"], line["qty_ordered"]) for line in lines))

    script = Script(
        left_out={"saving an order or shipment directly skips the rules, and is not served": steps((82, 87))},
        ignored_fields={
            CART_RULES: (steps(0, 1, 5), "applied_rule_ids"),
            "an installer made the sample orders": (
                steps(0, 1),
                "email_sent remote_ip quote_item_id is_virtual weee_tax_applied",
            ),
            "the demo store keeps no costs on orders": (steps(0, 1), "base_total_invoiced_cost"),
        },
        before={5: place_five, 88: lambda: api.store.shop.last_ids.update(shipment=7)},
    )
    replay(api, "orders", script)


def test_customers(api):
    replay(api, "customers", Script())


def test_carts(api):
    def through_admin_routes(number, step):
        """The guests' routes differ from the admin's only in how they name the cart."""
        cart = "4" if number < 45 else "7"
        if "guest-carts" not in step["path"]:
            return step
        if item := (step["body"] or {}).get("cartItem"):
            item["quote_id"] = cart
        return step | {"path": step["path"].replace("guest-carts", "carts").replace("<guest-cart-id>", cart)}

    def add_virtual_product():
        sent = recording("carts")[36]["body"]["product"]
        add_stocked(
            api.store.shop, sent["sku"], sent["type_id"], {"name": sent["name"], "price": sent["price"]}
        )

    script = Script(
        left_out={
            NOT_SERVED: steps(36),
            "a guest's cart has a masked id; one is made off the record": steps(31, 49),
        },
        ignored_fields={CART_RULES: (steps(27), "applied_rule_ids row_weight")},
        before={
            31: lambda: api.post("carts", scope="default"),
            36: add_virtual_product,
            49: lambda: api.post("carts"),
        },
        rewrite=through_admin_routes,
    )
    replay(api, "carts", script)


def add_bags(shop):
    for product_id, sku, price in ((2, "24-MB04", 32), (3, "24-MB03", 38)):
        add_stocked(shop, sku, "simple", {"price": price}, product_id=product_id)


def test_stock(api):
    add_bags(api.store.shop)
    add_searched_products(api.store.shop)
    script = Script(
        left_out={NOT_SERVED: steps(26, (43, 63)), WHOLE_CATALOGUE: steps((20, 22))},
        before={23: lambda: guest_order(api, (recorded_answer("products", "Get a simple")["sku"], 2))},
    )
    replay(api, "stock", script)


def test_prices(api):
    add_bags(api.store.shop)
    script = Script(
        left_out={"the demo store has no catalog rules": steps(29, 30)},
        ignored_fields={"keyed by their place among all attributes": (steps(9), "custom_attributes")},
    )
    replay(api, "prices", script)


def test_products(api):
    script = Script(
        left_out={
            "compared in test_product_searches": steps((2, 26), (28, 31), 33),
            NOT_SERVED: steps((48, 104)),
        },
        ignored_fields={
            WHOLE_CATALOGUE: (steps(34), "total_count"),
            "the recordings show one variant": (steps(44), "configurable_product_links"),
        },
    )
    replay(api, "products", script)


def test_product_searches(api):
    """Of the recorded catalogue we know some SKUs and prices. On those, no hit may be lost or gained."""
    add_searched_products(api.store.shop)
    field = "searchCriteria[filterGroups][0][filters][0][field]"
    searches = [step for step in recording("products")[:27] if step["query"][field] in ("sku", "price")]
    assert len(searches) == 12
    for step in searches:
        ours = api.get("products", step["query"] | {"searchCriteria[pageSize]": 300})
        assert [item for item in step["response"]["items"] if item not in ours["items"]] == [], step["note"]
        assert ours["total_count"] <= step["response"]["total_count"], step["note"]


def test_categories(api):
    shop = api.store.shop
    shop.last_ids["category"] = 40
    shop.categories[3]["_values"][0]["url_key"] = "gear"
    shop.categories[5]["_values"][0]["url_key"] = "fitness-equipment"
    add_stocked(shop, "24-MB02", "simple", {"name": "A second bag"}, _categories={3: 0, 4: 0})
    script = Script(
        left_out={"the second bag is known only from these answers": steps((30, 33), 40)},
        ignored_fields={
            WHOLE_CATALOGUE: (steps(0, 1), "product_count"),
            "`fields=` keys the list by an index that differs": (steps(16, 20), "custom_attributes"),
        },
        before={34: lambda: product_by_sku(shop, "24-MB02").update(_categories={41: 0})},
    )
    replay(api, "categories", script)


def test_attributes(api):
    api.store.shop.last_ids.update(attribute=156, option=211)
    script = Script(
        left_out={NOT_SERVED: steps(6, (20, 29), 31, (33, 40))},
        only_shape={"the demo store has its own attributes and sets": steps(0, 19)},
    )
    replay(api, "attributes", script)


def test_promotions(api):
    def delete_a_generated_code():
        del api.store.shop.coupons[next(key for key in api.store.shop.coupons if key.startswith("x-"))]

    script = Script(
        left_out={
            NOT_SERVED: steps(17, 21, 23, 24),
            "of Luma's rules, only the one with a code is rebuilt": steps(0),
            "compared with real carts in the tools' tests": steps(5),
        },
        only_shape={"codes are random": steps(20)},
        ignored_fields={"codes are random": (steps(22), "code")},
        before={21: delete_a_generated_code},
    )
    replay(api, "promotions", script)


def test_routes_need_the_resources_that_magento_asks_for():
    with shared_file("magento/routes.tsv").open() as table:
        real = {
            (row["method"], row["url"]): row["acl_resources"] for row in csv.DictReader(table, delimiter="\t")
        }
    ours = {
        (route.method, f"/V1/{route.url}"): ",".join(route.resources) or "anonymous"
        for route in ROUTES
        if not route.is_companions and not route.url.startswith("rma")
    }
    assert ours == {key: real.get(key) for key in ours}


def test_schema_names_operations_as_magento_does(api):
    real = json.loads(shared_file("magento/swagger.json").read_text())
    ours = api.send("GET", "/rest/all/schema", {"services": "all"}).json()
    assert (ours.keys() <= real.keys(), ours["basePath"]) == (True, real["basePath"])
    for path, operations in ours["paths"].items():
        for method, operation in operations.items():
            assert operation["operationId"] == real["paths"][path][method]["operationId"]


@pytest.mark.parametrize("dialect", ["2.4.6", "2.4.8"])
def test_signature_vectors(dialect):
    signing = json.loads(shared_file("magento/signing.json").read_text())
    keys = Keys(*signing["made_up_keys"].values())
    oauth = {
        "oauth_consumer_key": keys.consumer_key,
        "oauth_token": keys.access_token,
        "oauth_nonce": signing["nonce"],
        "oauth_timestamp": signing["timestamp"],
        "oauth_signature_method": "HMAC-SHA256",
        "oauth_version": "1.0",
    }
    for vector in signing["vectors"]:
        newer = vector["by_the_source_of_2.4.8"]
        expected = newer if dialect == "2.4.8" and newer != "same" else vector
        parameters = {name: str(value) for name, value in (vector["query"] | oauth).items()}
        text = base_string(vector["method"], vector["origin"], vector["path"], parameters, dialect)
        assert (text, signature(text, keys)) == (expected["base_string"], expected["signature"])
