"""The recorded product saves, replayed against the demo store."""

import pytest

from server.demo.subjects.products import product_by_sku
from tests.server.demo.recorded_shop import add_stocked, recorded_shop
from tests.server.demo.replay import Script, recording, replay, steps

OTHER_ROUTES = "replayed with the routes of its own subject"
UNKNOWN_PRODUCT = "the recordings do not show all of the product that it saves"


@pytest.fixture
def api(api):
    shop = api.store.shop = recorded_shop()
    shop.attribute_sets[15] = shop.attribute_sets[10] | {"attribute_set_id": 15}
    return api


def add_bags(shop, *skus):
    for sku in skus:
        values = {"name": f"Bag {sku}", "url_key": f"bag-{sku}", "price": 45}
        add_stocked(shop, sku, "simple", values, attribute_set_id=15)


def statuses_agree(api, name, numbers):
    for number in numbers:
        step = recording(name)[number]
        answer = api.send(step["method"], step["path"], step["query"], step["body"])
        assert answer.status_code == step["status"], step["note"]


def test_creating_overwriting_renaming_and_deleting(api):
    shop = api.store.shop
    script = Script(
        left_out={
            OTHER_ROUTES: steps((0, 48)),
            UNKNOWN_PRODUCT: steps((68, 73), (77, 78), (90, 101), (103, 104)),
            "PHP crashes with a page of plain text; the status is compared below": steps(58),
            "the filtered list keeps the indexes of attributes that the demo store lacks": steps(60),
        },
        ignored_fields={
            "the recorded store has more attributes, and leaves out some empty lists after a save": (
                steps((49, 74)),
                "custom_attributes product_links tier_prices",
            ),
            "each store counts its own ids": (steps((49, 82)), "id item_id product_id"),
        },
        rewrite=lambda number, step: (
            step | {"body": {"product": {"id": product_by_sku(shop, "sh-new")["id"], "sku": "sh-renamed"}}}
            if number == 79
            else step
        ),
    )
    replay(api, "products", script)
    statuses_agree(api, "products", [58])


def test_every_save_fills_in_defaults(api):
    add_bags(api.store.shop, "24-WB04")
    script = Script(
        left_out={OTHER_ROUTES: steps((0, 90), (96, 104))},
        ignored_fields={
            UNKNOWN_PRODUCT: (
                steps(91, 92, 94, 95),
                "id name extension_attributes product_links media_gallery_entries custom_attributes",
            )
        },
    )
    replay(api, "products", script)
    assert product_by_sku(api.store.shop, "24-WB04")["_values"][0]["color"] == "49"


def test_a_view_keeps_the_rows_that_the_database_showed(api):
    add_bags(api.store.shop, "24-MB02")
    overrides = []
    for number in (9, *range(10, 28), 31, 32, 34):
        statuses_agree(api, "product-scopes", [number])
        if rows := recording("product-scopes")[number]["note"].partition("[rows of view 1: ")[2]:
            ours = sorted(product_by_sku(api.store.shop, "24-MB02")["_values"].get(1, ()))
            overrides.append((f"{ours or 'none'}]", rows))
    assert len(overrides) == 14
    assert [ours for ours, _ in overrides] == [real for _, real in overrides]


def test_websites(api):
    shop = api.store.shop
    add_bags(shop, "24-WB02")
    shop.websites[2] = shop.websites[1] | {"id": 2, "code": "second"}
    script = Script(
        left_out={OTHER_ROUTES: steps((0, 38))},
        ignored_fields={"each store counts its own ids": (steps(43), "parameters")},
    )
    replay(api, "product-scopes", script)


def test_configurable_children(api):
    def add_option():
        option = recording("product-parts")[43]["body"]["option"]
        sent = {"extension_attributes": {"configurable_product_options": [option]}}
        assert api.send("PUT", "/rest/all/V1/products/sh-c", {}, {"product": sent}).status_code == 200

    statuses_agree(api, "product-parts", [0])
    script = Script(
        left_out={
            OTHER_ROUTES: steps((0, 37), (57, 87)),
            "options are saved with the product": steps(43, 50, 55, 56),
        },
        ignored_fields={
            "each store counts its own ids": (steps((38, 49)), "id parameters"),
            "the recorded store has more attributes": (steps(49), "custom_attributes"),
        },
        before={43: add_option},
    )
    replay(api, "product-parts", script)
