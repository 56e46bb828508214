import pytest


def afters(outcome):
    return {each["field"]: each.get("after") for each in outcome["changes"]}


@pytest.mark.live
async def test_a_product_is_created_as_previewed(assistant, merchandise):
    sku = merchandise.sku("Ä/1 +")
    outcome = await assistant.apply(
        "create_product",
        sku=sku,
        name=f"Café Mütze {merchandise.prefix}",
        attribute_set=merchandise.set_name.lower(),
        price="19.90",
        special_price=15,
        quantity=7,
        categories=[merchandise.category],
        websites=["base"],
        attributes={"size": "M", "description": "<p>Warm</p>"},
    )
    assert afters(outcome) == {
        "sku": sku,
        "product_type": "simple",
        "attribute_set": merchandise.set_name,
        "websites": ["base"],
        "categories": [merchandise.category],
        "name": f"Café Mütze {merchandise.prefix}",
        "price": "19.90",
        "special_price": "15.00",
        "status": "enabled",
        "visibility": "catalog_and_search",
        "url_key": f"cafe-mutze-{merchandise.prefix}",
        "size": "M",
        "description": "<p>Warm</p>",
        "quantity": 7,
    }
    shown = await assistant.call("get_product", sku=sku)
    assert (shown["id"], shown["in_stock"], shown["quantity"]) == (outcome["result"]["id"], True, 7)
    assert shown["attributes"]["tax_class_id"] == "Taxable Goods"
    assert "color" not in shown["attributes"]
    assert "is in use" in await assistant.refusal("create_product", sku=sku.upper(), name="Other", price=1)

    edit = await assistant.apply("update_product", sku=sku, store="default", attributes={"meta_title": "Hat"})
    assert "edited since" in await assistant.refusal("undo_change", change_id=outcome["change_id"])
    await assistant.undo(edit)
    await assistant.undo(outcome)
    assert (await merchandise.own("products"), await merchandise.own("inventory/source-items")) == ([], [])


@pytest.mark.live
async def test_every_type_can_be_created(assistant, merchandise):
    for kind, next_step in [
        ("virtual", "update_stock"),
        ("downloadable", "save_downloadable_link"),
        ("bundle", "save_bundle_option"),
        ("grouped", "set_product_links"),
    ]:
        sku, price = merchandise.sku(kind), {} if kind in ("bundle", "grouped") else {"price": 5}
        outcome = await assistant.apply("create_product", sku=sku, name=sku, type=kind, **price)
        assert next_step in outcome["warnings"][0]
        shown = await assistant.call("get_product", sku=sku)
        assert shown["type"] == kind
        assert kind != "virtual" or not shown["in_stock"]


@pytest.mark.parametrize("demo_options", [{"orders": 3}, {"orders": 3, "multi_source": False}])
async def test_any_later_edit_stops_the_undo(assistant, merchandise, demo):
    link = {"link_type": "related", "linked_product_sku": "PK-100"}
    for edit, cause in [
        ({"price": 6}, "price is now '6.00'"),
        ({"extension_attributes": {"stock_item": {"qty": 9}}}, "edited since"),
        ({"custom_attributes": [{"attribute_code": "description", "value": "Text"}]}, "edited since"),
        ({"product_links": [link]}, "edited since"),
        ({"scope": "de", "name": "Mütze"}, "edited since"),
    ]:
        sku = merchandise.sku()
        outcome = await assistant.apply("create_product", sku=sku, name=sku, price=5)
        await merchandise.save(sku, **edit)
        assert cause in await assistant.refusal("undo_change", change_id=outcome["change_id"]), edit
    await assistant.undo(await assistant.apply("create_product", sku="N-1", name="New", price=5, quantity=2))
    assert await merchandise.read("N-1") is None


async def test_what_is_refused(server, assistant, demo):
    before, taken = demo.fingerprint(), (await assistant.call("get_product", sku="PK-100"))["name"]
    usual = {"sku": "N-1", "name": "New", "price": 5}
    for arguments, cause in [
        ({"sku": "pk-100"}, "The SKU 'PK-100' is in use"),
        ({"sku": "a/../b"}, "between slashes"),
        ({"name": taken}, "in use by PK-100"),
        ({"price": None}, "needs price"),
        ({"attribute_set": "Clothes"}, "Did you mean 'Clothing'"),
        ({"attributes": {"color": "Moss"}}, "not in the attribute set 'Default'"),
        ({"categories": ["Kitchn"]}, "Did you mean 'Kitchen'"),
        ({"websites": ["asia"]}, "No website 'asia'"),
        ({"type": "configurable"}, "from its children"),
        ({"type": "grouped", "price": None, "quantity": 1}, "leave out quantity"),
        ({"special_price": 5}, "must be below 5.00"),
    ]:
        assert cause in await assistant.refusal("create_product", **usual | arguments), arguments
    writer = await server.assistant(grants=["read", "write:products", "write:prices"])
    assert "also changes stock" in await writer.refusal("create_product", **usual, quantity=1)
    assert "also changes categories" in await writer.refusal(
        "create_product", **usual, categories=["Kitchen"]
    )
    assert demo.fingerprint() == before

    warnings = (await assistant.preview("create_product", **usual, quantity=1))["warnings"]
    assert ["no category" in warnings[0], "europe sells from other sources" in warnings[1]] == [True, True]


async def test_a_deletion_says_what_goes_with_it(assistant, merchandise, demo):
    parent = await assistant.preview("delete_product", sku="jk-10")
    assert parent["effects"][0] == "Also deleted: images (1), category assignments (1)."
    assert "variants are not deleted" in parent["warnings"][0]

    child = (await assistant.call("list_configurable_children", sku="JK-10"))["items"][0]["sku"]
    outcome = await assistant.apply("delete_product", sku=child)
    assert "The sources still hold" in outcome["warnings"][0]
    assert await merchandise.read(child) is None
    assert child.lower() not in demo.shop.source_items
    assert child not in str(await assistant.call("list_configurable_children", sku="JK-10"))
    assert "No product has the SKU" in await assistant.refusal("delete_product", sku=child)
