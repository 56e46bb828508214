from dataclasses import asdict
from decimal import Decimal

import pytest

from server.demo.subjects import stock
from server.demo.subjects.products import add_product, product_by_sku
from tests.support.shop import unique
from tests.support.till import changed

ENGRAVING = {"title": "Engraving", "type": "field", "is_require": True, "max_characters": 12, "sku": "ENG"}
EXTRAS = {"title": "Extras", "type": "checkbox", "is_require": False}


async def own_product(shop, quantity=50, options=(), **settings):
    sku, demo = unique("CART-"), shop.store.demo
    if demo:
        product = add_product(demo.shop, sku, "simple", {"name": sku, "price": "4"})
        product["options"] = [each | {"option_id": demo.shop.next_id("option")} for each in options]
        for value in (value for each in product["options"] for value in each.get("values", ())):
            value["option_type_id"] = demo.shop.next_id("option_value")
        stock.set_quantity(demo.shop, sku, "default", Decimal(quantity), in_stock=True)
        demo.shop.stock_items[product["id"]].update(settings)
        return sku
    own = {f"use_config_{name.replace('enable_qty_increments', 'enable_qty_inc')}": 0 for name in settings}
    item = {"qty": quantity, "is_in_stock": True} | settings | own
    product = {"sku": sku, "name": sku, "price": 4, "attribute_set_id": 4, "type_id": "simple"}
    product["options"] = [each | {"product_sku": sku, "price": 0, "price_type": "fixed"} for each in options]
    product["extension_attributes"] = {"website_ids": [1], "stock_item": item}
    await shop.send("POST", "products", body={"product": product})
    return sku


@pytest.mark.live
async def test_adding_again_grows_the_line_and_its_undo_takes_back_only_that(assistant, filled, shop):
    outcome = await filled.add(shop.sku.lower(), qty=3)
    assert outcome["changes"] == [{"field": f"quantity of {shop.sku}", "before": 2, "after": 5}]
    assert await filled.lines() == [(shop.sku, 5)]

    await assistant.undo(outcome)

    assert await filled.lines() == [(shop.sku, 2)]
    assert (await filled.call("update_cart_item", sku=shop.sku, qty=2))["status"] == "unchanged"
    assert "Unknown argument price" in await filled.refusal("add_cart_item", sku=shop.sku, price=1)
    assert f"Did you mean '{shop.sku}'" in await filled.refusal("remove_cart_item", sku=f"{shop.sku}x")
    assert "its sku or its item_id" in await filled.refusal("remove_cart_item")
    assert "no such line 999999" in await filled.refusal("update_cart_item", item_id=999_999, qty=1)


@pytest.mark.live
async def test_a_configurable_by_labels_or_by_its_variants_sku(assistant, basket, demo):
    parent, colour = ("JK-10", "Moss") if demo else ("MH01", "Gray")
    variant = f"{parent}-M-{colour}"
    assert "needs these in `options`: Size (" in await basket.refusal(
        "add_cart_item", sku=parent, options={"Color": colour}
    )
    assert f"Did you mean '{colour}'" in await basket.refusal(
        "add_cart_item", sku=parent, options={"Size": "M", "Color": f"{colour}s"}
    )
    assert "Did you mean 'Color'" in await basket.refusal(
        "add_cart_item", sku=parent, options={"Colour": colour}
    )

    await basket.add(parent, options={"size": "m", "Color": colour})
    await basket.add(variant)
    await basket.apply("update_cart_item", sku=variant, qty=3)
    await assistant.undo(await basket.apply("remove_cart_item", sku=variant))

    [line] = (await basket.call("get_cart"))["items"]
    assert (line["sku"], line["type"], line["quantity"]) == (variant, "configurable", 3)
    assert set(line["options"]["untrusted_text"].split("; ")) == {"Size: M", f"Color: {colour}"}


@pytest.mark.live
async def test_a_bundle_has_its_defaults_unless_told_otherwise(assistant, basket, demo):
    kit, option, part = (
        ("KIT-800", "Stove", "KT-310") if demo else ("24-WG080", "Sprite Yoga Strap", "24-WG086")
    )
    assert "needs these" in await basket.refusal("add_cart_item", sku=kit, options={option: []})
    assert "takes one value" in await basket.refusal("add_cart_item", sku=kit, options={option: [part, part]})
    if demo:
        assert "quantity may be set" in await basket.refusal("add_cart_item", sku=kit, part_qty={"KT-320": 2})
        first = product_by_sku(demo.shop, kit)["_type_data"]["bundle_product_options"][0]
        first["product_links"][1]["can_change_quantity"] = 1

    usual = (await basket.add(kit))["result"]
    chosen = await basket.add(kit, options={option: part}, part_qty={part: 2})
    assert f"{option}: 2 x {part}" in changed(chosen)["options"]
    assert (part in chosen["result"]["sku"], part in usual["sku"]) == (True, False)
    before = await basket.call("get_cart")

    await assistant.undo(await basket.apply("remove_cart_item", item_id=chosen["result"]["item_id"]))

    assert (await basket.call("get_cart"))["totals"] == before["totals"]
    assert await basket.lines() == [(usual["sku"], 1), (chosen["result"]["sku"], 1)]
    assert "<" not in str(before["items"])
    assert "can be sold" in await basket.refusal("update_cart_item", item_id=usual["item_id"], qty=9000)
    assert "whole numbers" in await basket.refusal("update_cart_item", item_id=usual["item_id"], qty=1.5)


@pytest.mark.live
async def test_custom_options(assistant, basket, shop):
    values = [{"title": title, "price": 0, "price_type": "fixed"} for title in ("Box", "Card", "Ribbon")]
    sku = await own_product(shop, 5, [ENGRAVING, EXTRAS | {"values": values}])
    assert "Engraving (any text)" in await basket.refusal("add_cart_item", sku=sku)
    assert "at most 12" in await basket.refusal("add_cart_item", sku=sku, options={"Engraving": "x" * 13})

    await basket.add(sku, options={"Engraving": "One"}, qty=2)
    second = await basket.add(sku, options={"Engraving": "A & B, <3", "Extras": ["ribbon", "Box"]}, qty=2)
    assert second["result"]["sku"] == f"{sku}-ENG--"
    third = await basket.add(sku, options={"Engraving": "Two"})
    assert "several lines" in await basket.refusal("remove_cart_item", sku=f"{sku}-ENG")
    await assistant.undo(third)
    assert "needs 6 of" in await basket.refusal("add_cart_item", sku=sku, options={"Engraving": "3"}, qty=2)
    await basket.apply("update_cart_item", item_id=second["result"]["item_id"], qty=1)
    await assistant.undo(await basket.apply("remove_cart_item", item_id=second["result"]["item_id"]))

    lines = (await basket.call("get_cart"))["items"]
    assert [(each["options"]["untrusted_text"], each["quantity"]) for each in lines] == [
        ("Engraving: One", 2),
        ("Engraving: A & B, <3; Extras: Box, Ribbon", 1),
    ]


@pytest.mark.live
async def test_downloads(assistant, basket, demo):
    whole, series = ("GD-700", "SERIES") if demo else ("240-LV04", "240-LV09")
    if demo:
        links = [{"id": 90 + number, "title": f"Episode {number}"} for number in (1, 2, 3)]
        values = {"name": "Series", "price": "5", "links_purchased_separately": "1"}
        add_product(
            demo.shop, series, "downloadable", values, _type_data={"downloadable_product_links": links}
        )
        stock.set_quantity(demo.shop, series, "default", Decimal(9), in_stock=True)
    assert "Downloads (Episode 1, Episode 2" in await basket.refusal("add_cart_item", sku=series)

    await basket.add(whole)
    await basket.add(series, options={"Downloads": ["Episode 3", "Episode 1"]})
    await assistant.undo(await basket.apply("remove_cart_item", sku=series))

    cart = await basket.call("get_cart")
    assert cart["needs_shipping"] is False
    assert cart["items"][1]["options"] == {"untrusted_text": "Downloads: Episode 1, Episode 3"}


@pytest.mark.live
async def test_quantities_that_magento_would_refuse_or_alter(basket, shop):
    sku = await own_product(
        shop, 10, min_sale_qty=4, max_sale_qty=8, enable_qty_increments=True, qty_increments=2
    )
    for qty, why in {
        2: "at least 4",
        10: "at most 8",
        5: "multiples of 2",
        4.5: "whole",
        12: "only 10",
    }.items():
        assert why in await basket.refusal("add_cart_item", sku=sku, qty=qty)
    await basket.add(sku, qty=4)
    assert "at most 8" in await basket.refusal("add_cart_item", sku=sku, qty=6)

    late = await basket.call("add_cart_item", sku=await own_product(shop, 1, backorders=1), qty=3)
    assert "backordered" in late["warnings"][0]


@pytest.mark.live
async def test_a_fraction_of_what_is_sold_by_the_metre(real_store, basket, till):
    await basket.add(rope := await till.rope(), qty=1.5)
    await basket.apply("update_cart_item", sku=rope, qty=2.25)
    assert await basket.lines() == [(rope, 2.25)]


async def test_what_cannot_be_sold_is_refused_with_the_reason(basket_of, shop, demo):
    basket = basket_of(await shop.send("POST", "carts", scope="de"))
    reasons = {
        "NOPE": "No product has the SKU",
        "TL-450": "is disabled",
        "TL-440": "out of stock",
        "TL-430": "not sold on the cart's website, europe",
        "SET-900": "Add each by itself: AC-500, AC-510, AC-520",
    }
    for sku, why in reasons.items():
        assert why in await basket.refusal("add_cart_item", sku=sku)
    product_by_sku(demo.shop, "PK-100")["options"] = [ENGRAVING | {"option_id": 1, "type": "file"}]
    assert "only the storefront" in await basket.refusal("add_cart_item", sku="PK-100")


async def test_a_variant_whose_sku_does_not_name_its_parent(assistant, basket, demo):
    variant = product_by_sku(demo.shop, "JK-10-M-Moss")
    variant["sku"], demo.shop.product_ids["4711"] = "4711", variant["id"]
    stock.set_quantity(demo.shop, "4711", "default", Decimal(900), in_stock=True)
    assert "add its parent instead" in (await basket.call("add_cart_item", sku="4711"))["warnings"][0]

    await basket.add("JK-10", options={"Size": "M", "Color": "Moss"})
    await assistant.undo(await basket.apply("remove_cart_item", sku="4711"))

    assert [each["type"] for each in (await basket.call("get_cart"))["items"]] == ["configurable"]


async def test_an_integration_that_may_not_read_stock_or_rules_leaves_those_to_magento(server, filled, store):
    keys = store.demo.add_integration(
        ["Magento_Cart::manage", "Magento_Catalog::products", "Magento_Backend::store"]
    )
    store.keys = asdict(keys)
    server.configure(model=await store.model(), **store.settings)

    preview = await filled.call("add_cart_item", sku="SH-200", qty=50)

    assert "only Magento will check" in preview["warnings"][0]
    assert "qty is not available" in (await filled.assistant.confirm(preview))["reason"]
    await filled.apply("set_cart_coupon", code="welcome10")
