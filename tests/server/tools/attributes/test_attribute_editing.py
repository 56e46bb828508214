import pytest

from server.demo.subjects.products import add_product
from server.tools.attributes.usage import MOST_CONFIGURABLES
from tests.support.shelves import DEFAULT_SET, custom

live = pytest.mark.live
SLIM = {"label": "Slim", "is_default": True, "store_labels": [{"store_id": 1, "label": "Schmal"}]}


@live
async def test_a_new_attribute_is_usable_at_once_and_not_undone_while_in_use(assistant, shelves, shop):
    code, sku = shelves.code(), await shelves.product()
    new = {"code": code, "label": "Fit", "input": "select", "options": ["Slim", "Loose"]}

    made = await assistant.apply(
        "create_product_attribute", **new, labels={"default": "Form"}, comparable=True
    )
    assert "already exists" in await assistant.refusal("create_product_attribute", **new)
    placed = await assistant.apply("assign_product_attribute_to_set", attribute=code, attribute_set="default")
    added = await assistant.apply("add_product_attribute_option", attribute=code, label="Tall")
    used = await assistant.apply("update_product", sku=sku, attributes={code: "Tall"})

    assert custom(await shop.get("products/{}", sku))[code] == added["result"]["option_id"]
    shown = await assistant.call("get_product_attribute", attribute=code)
    assert [each["label"] for each in shown["options"]] == ["Slim", "Loose", "Tall"]
    assert (shown["labels"], shown["switched_on"]) == ({"default": "Form"}, ["comparable"])
    assert (shown["attribute_sets"], shown["scope"], shown["system"]) == (["Default"], "global", False)
    for outcome in (added, placed):
        assert f"1 product ({sku})" in await assistant.refusal("undo_change", change_id=outcome["change_id"])

    await assistant.undo(used)
    await assistant.undo(added)
    assert "no option 'Tall'" in await assistant.refusal("update_product", sku=sku, attributes={code: "Tall"})
    assert "sets by now (Default)" in await assistant.refusal("undo_change", change_id=made["change_id"])
    await assistant.undo(placed)
    edited = await assistant.apply("update_product_attribute", attribute=code, in_listings=True)
    assert "edited since (in_listings)" in await assistant.refusal("undo_change", change_id=made["change_id"])
    await assistant.undo(edited)
    await assistant.undo(made)
    assert await shop.search("products/attributes", attribute_code=code) == []


@live
@pytest.mark.parametrize("kind", ["text", "textarea", "multiselect", "boolean", "date", "datetime", "price"])
async def test_each_input_is_made_as_previewed_and_can_be_undone(assistant, shelves, kind):
    options = {"options": ["B", "A", "C"], "default_options": ["c", "b"]} if kind == "multiselect" else {}
    code = shelves.code()

    made = await assistant.apply("create_product_attribute", code=code, label="Extra", input=kind, **options)

    assert (await shelves.attribute_now(code))["frontend_input"] == kind
    await assistant.undo(made)


@live
async def test_an_edit_changes_nothing_else(assistant, shelves):
    searched = {"is_searchable": "1", "is_visible_in_advanced_search": "1"}
    labels = [{"store_id": 1, "label": "Form"}]
    code = await shelves.attribute(SLIM, "Loose", apply_to=["simple"], frontend_labels=labels, **searched)
    before = await shelves.attribute_now(code, "default")

    await assistant.undo(await assistant.apply("update_product_attribute", attribute=code, searchable=False))
    await assistant.undo(
        await assistant.apply(
            "update_product_attribute",
            attribute=code,
            labels={"default": ""},
            default_options=["loose"],
            scope="store",
            required=True,
        )
    )
    await assistant.apply("update_product_attribute", attribute=code, label="Cut")

    assert await shelves.attribute_now(code, "default") == before | {"default_frontend_label": "Cut"}
    assert (await assistant.call("update_product_attribute", attribute=code, label="Cut"))[
        "status"
    ] == "unchanged"


async def test_one_views_label_leaves_the_others(assistant):
    await assistant.apply("update_product_attribute", attribute="name", labels={"de": "Bezeichnung"})
    await assistant.apply("update_product_attribute", attribute="name", labels={"eu_en": "Title"})
    shown = await assistant.call("get_product_attribute", attribute="name")
    assert shown["labels"] == {"de": "Bezeichnung", "eu_en": "Title"}


@live
async def test_options_come_and_go_without_harm_to_the_rest(assistant, shelves):
    code = await shelves.attribute(SLIM, "Loose", apply_to=["simple"])
    before = await shelves.attribute_now(code, "default")

    added = await assistant.apply(
        "add_product_attribute_option",
        attribute=code,
        label="Ample",
        labels={"default": "Weit"},
        swatch="#aa00ff",
    )

    shown = await assistant.call("get_product_attribute", attribute=code, store="default")
    assert [(each["label"], each.get("label_in_view"), each.get("default")) for each in shown["options"]] == [
        ("Slim", "Schmal", True),
        ("Loose", None, None),
        ("Ample", "Weit", None),
    ]
    again = await assistant.call("add_product_attribute_option", attribute=code, label="ample")
    assert again["status"] == "unchanged"
    an_id = shown["options"][0]["id"]
    assert "mistake" in await assistant.refusal("add_product_attribute_option", attribute=code, label=an_id)
    chosen = await assistant.apply("update_product_attribute", attribute=code, default_options=["Ample"])
    assert "made the default" in await assistant.refusal("undo_change", change_id=added["change_id"])
    await assistant.undo(chosen)
    await assistant.undo(added)
    assert await shelves.attribute_now(code, "default") == before


@live
async def test_each_removal_counts_the_products_that_lose_a_value(assistant, shelves, shop):
    code = await shelves.attribute("Wool", "Silk", kind="multiselect", in_set=DEFAULT_SET)
    ids = await shelves.options(code)
    blend = await shelves.product(**{code: f"{ids['Wool']},{ids['Silk']}"})
    await shelves.product(**{code: ids["Wool"]})

    whole = await assistant.preview("delete_product_attribute", attribute=code)
    assert "2 products" in whole["effects"][0]
    option = await assistant.preview("delete_product_attribute_option", attribute=code, option="wool")
    assert "2 products" in option["effects"][0]
    await assistant.confirm(option)
    assert custom(await shop.get("products/{}", blend))[code] == ids["Silk"]
    leaving = await assistant.preview("unassign_product_attribute_from_set", attribute=code, attribute_set=4)
    assert leaving["effects"] == [f"It erases the value of 1 product ({blend})."]
    await assistant.confirm(leaving)
    left = await assistant.preview("delete_product_attribute", attribute=code)
    assert left["effects"] == ["It erases the value of no product."]


async def test_what_was_just_deleted_is_not_written_though_the_model_still_has_it(assistant, shop):
    await assistant.apply("delete_product_attribute_option", attribute="material", option="Titanium")
    await assistant.apply("delete_product_attribute", attribute="waterproof")

    gone = await assistant.refusal("update_product", sku=shop.sku, attributes={"material": ["Titanium"]})
    assert "no option 'Titanium'" in gone
    gone = await assistant.refusal("update_product", sku=shop.sku, attributes={"waterproof": True})
    assert "waterproof" in gone


async def test_a_value_that_only_a_view_has_counts_too(assistant, shelves, demo):
    code = await shelves.attribute(kind="text", scope="store", in_set=DEFAULT_SET)
    sku = await shelves.product()
    demo.shop.products[demo.shop.product_ids[sku.lower()]]["_values"][2] = {code: "Nur hier"}
    preview = await assistant.preview("delete_product_attribute", attribute=code)
    assert preview["effects"] == [f"It erases the value of at least 1 product ({sku})."]


@live
async def test_what_variants_depend_on_is_refused(assistant):
    for tool, arguments in (
        ("delete_product_attribute", {}),
        ("delete_product_attribute_option", {"option": "M"}),
        ("unassign_product_attribute_from_set", {"attribute_set": 9}),
        ("update_product_attribute", {"scope": "store"}),
    ):
        assert "configurable products depend on it" in await assistant.refusal(
            tool, attribute="size", **arguments
        )


async def test_among_too_many_configurables_only_what_magento_guards_goes_ahead(assistant, shelves, demo):
    code = await shelves.attribute("Slim", "Loose", in_set=DEFAULT_SET)
    await shelves.product(**{code: (await shelves.options(code))["Slim"]})
    for number in range(MOST_CONFIGURABLES):
        add_product(demo.shop, f"P-{number}", "configurable", {"name": "Parent"})

    refusal = await assistant.refusal("delete_product_attribute_option", attribute=code, option="Slim")
    assert "cannot be ruled out" in refusal
    await assistant.apply("delete_product_attribute_option", attribute=code, option="Loose")
    preview = await assistant.preview("delete_product_attribute", attribute=code)
    assert "Only the first 300" in preview["warnings"][0]


@live
async def test_system_attributes_are_protected(assistant):
    for tool, arguments in (
        ("delete_product_attribute", {}),
        ("add_product_attribute_option", {"label": "Paused"}),
        ("delete_product_attribute_option", {"option": "Enabled"}),
        ("unassign_product_attribute_from_set", {"attribute_set": "Default"}),
        ("update_product_attribute", {"scope": "global"}),
        ("update_product_attribute", {"unique": True}),
    ):
        assert "is a system attribute" in await assistant.refusal(tool, attribute="status", **arguments)


@live
async def test_attributes_and_sets_are_listed(assistant, shelves):
    code = await shelves.attribute("Slim", "Loose", in_set=DEFAULT_SET)

    async def codes(**filters):
        page = await assistant.call("list_product_attributes", query=code[2:], **filters)
        return [(each["code"], each["option_count"]) for each in page["items"]]

    assert await codes(input="select", system=False, attribute_set="Default") == [(code, 2)]
    assert await codes(system=True) == await codes(attribute_set="Gear") == await codes(input="text") == []
    by_label = await assistant.call("list_product_attributes", query="Product Name")
    assert [each["code"] for each in by_label["items"]] == ["name"]
    assert (await assistant.call("list_attribute_sets"))["items"][0] == {"id": 4, "name": "Default"}
    [one] = (await assistant.call("list_attribute_sets", attribute_set="default"))["items"]
    assert (code in one["own_attributes"], "sku" in one["system_attributes"]) == (True, True)
    assert "Product Details" in one["groups"]
    narrowed = await assistant.call("get_product_attribute", attribute=code, options_containing="LOO")
    assert [each["label"] for each in narrowed["options"]] == ["Loose"]


async def test_what_cannot_work_is_refused_with_the_next_step(assistant, demo):
    new = {"code": "fit", "label": "Fit", "input": "select"}
    in_set = {"attribute": "size", "attribute_set": "Gear"}
    demo.shop.attributes["color"]["_options"]["900"] = {0: "sand"}
    for tool, arguments, expected in (
        ("create_product_attribute", new | {"code": "1 bad"}, "starts with a letter"),
        ("create_product_attribute", new | {"code": "position"}, "uses 'position' itself"),
        ("create_product_attribute", new | {"options": ["S", "s"]}, "given twice"),
        ("create_product_attribute", new | {"input": "text", "options": ["S"]}, "Only a select"),
        ("create_product_attribute", new | {"input": "text", "filterable": True}, "filter only by"),
        ("create_product_attribute", new | {"in_advanced_search": True}, "needs `searchable"),
        ("create_product_attribute", new | {"labels": {"fr": "Coupe"}}, "No store view 'fr'"),
        ("update_product_attribute", {"attribute": "size"}, "Give what to change"),
        ("update_product_attribute", {"attribute": "size", "default_options": ["S", "M"]}, "multiselect"),
        ("get_product_attribute", {"attribute": "colour"}, "Did you mean 'color'"),
        ("get_product_attribute", {"attribute": "Product Name"}, "has the code 'name'"),
        ("get_product_attribute", {"attribute": "73"}, "No product attribute '73'"),
        ("add_product_attribute_option", {"attribute": "waterproof", "label": "A"}, "input is boolean"),
        ("delete_product_attribute_option", {"attribute": "color", "option": "Sand"}, "one of their ids"),
        ("delete_product_attribute_option", {"attribute": "color", "option": "Nvy"}, "Did you mean 'Navy'"),
        ("assign_product_attribute_to_set", in_set | {"attribute_set": "Gaer"}, "Did you mean 'Gear'"),
        ("assign_product_attribute_to_set", in_set | {"group": "Contents"}, "Did you mean 'Content'"),
    ):
        assert expected in await assistant.refusal(tool, **arguments)
