import pytest

from server.demo.subjects.categories import add_category
from server.errors import ToolError
from server.magento import names
from server.magento.reader import StoreReader, together
from server.magento.request import Route


@pytest.fixture
async def reader(store, client):
    reader = StoreReader(client.send, await store.model())
    store.demo.requests.clear()
    return reader


async def test_a_view_by_code_domain_or_url(reader, demo):
    expected = {
        "DE": "de",
        "de.fernhollow.example": "de",
        "http://www.eu.fernhollow.example/gear/packs.html?a=1": "eu_en",
        demo.base_url: "default",
        "all": "all",
        None: "all",
    }
    assert {name: names.scope_of(await names.view(reader, name)) for name in expected} == expected
    assert not demo.requests
    for name in ("admin", "fernhollow.example", "de.fernhollow.example.org", "http://["):
        with pytest.raises(ToolError, match="No store view"):
            await names.view(reader, name)


async def test_views_on_one_host_are_told_apart_by_path(reader, demo):
    demo.shop.views[2]["_base_url"] = "https://shop.example/de/"
    demo.shop.views[3]["_base_url"] = "https://shop.example/en/"
    assert (await names.view(reader, "shop.example/de/zelte")).code == "de"
    with pytest.raises(ToolError, match=r"ambiguous\. Name one of: de, eu_en\."):
        await names.view(reader, "shop.example")


async def test_a_category_by_id_name_or_path(reader):
    tops = await names.category(reader, "Tops")
    for name in (
        str(tops),
        "clothing/TOPS",
        "Clothing > Tops",
        "/Clothing / Tops/",
        "Default Category/Clothing/Tops",
    ):
        assert await names.category(reader, name) == tops
    paths = [reader.model.category_path(each) for each in reader.model.subtree(tops)]
    assert paths == ["Clothing/Tops", "Clothing/Tops/Jackets", "Clothing/Tops/Shirts"]
    with pytest.raises(ToolError, match=r"Clothing/Accessories \(id \d+\), Gear/Accessories \(id \d+\)"):
        await names.category(reader, "Accessories")
    with pytest.raises(ToolError, match="No category 'ops'"):
        await names.category(reader, "ops")


async def test_new_names_are_looked_up_and_the_shared_model_is_left_alone(reader, demo):
    shared, shop = reader.model, demo.shop
    before = shared.model_dump_json()
    category = add_category(shop, 2, {"name": "Hats / Caps"})["id"]
    shop.customer_groups[9] = {"id": 9, "code": "Club", "tax_class_id": 3}
    shop.attributes["color"]["_options"] |= {"900": {0: "Teal"}, "901": {0: "teal "}}
    shop.attributes["EAN"] = shop.attributes["name"] | {"attribute_id": 500, "attribute_code": "EAN"}
    assert await names.category(reader, "Hats / Caps") == category
    assert await names.customer_group(reader, "club") == await names.customer_group(reader, "9") == 9
    assert await names.option_values(reader, "Color", "Teal") == ["900", "901"]
    assert (await names.attribute(reader, "ean")).code == "EAN"
    assert reader.model.attribute_by_id(500).code == "EAN"
    assert (len(demo.requests), shared.model_dump_json()) == (4, before)


async def test_a_fresh_look_up_misses_what_has_been_deleted(reader, demo):
    shop = demo.shop
    del shop.categories[await names.category(reader, "Shirts")], shop.attributes["size"]
    del shop.attributes["color"]["_options"][(await names.option_values(reader, "color", "Moss"))[0]]
    with pytest.raises(ToolError, match="No category 'Shirts'"):
        await names.category(reader, "Shirts", fresh=True)
    with pytest.raises(ToolError, match="No product attribute 'Size'"):
        await names.attribute(reader, "Size", fresh=True)
    with pytest.raises(ToolError, match="no option 'Moss'"):
        await names.option_values(reader, "color", "Moss", fresh=True)


async def test_reads_in_one_round_share_one_look_up(reader, demo):
    added = [add_category(demo.shop, 2, {"name": name})["id"] for name in ("One", "Two")]
    assert await together(names.category(reader, "One"), names.category(reader, "Two")) == added
    assert len(demo.requests) == 1
    for code in ("color", "size"):
        demo.shop.attributes[code]["_options"]["900"] = {0: "New"}
    found = await together(*(names.option_values(reader, code, "New") for code in ("color", "size")))
    assert found == [["900"], ["900"]]


async def test_an_unknown_name_costs_one_look_up_a_call(reader, demo):
    for _ in range(2):
        with pytest.raises(ToolError, match=r"no option '11'\. There are: Black, Moss, Rust, Navy, Sand\."):
            await names.option_values(reader, "color", "11")  # an option's id is not its label
        with pytest.raises(ToolError, match=r"No customer group 'Wholesal'\. Did you mean 'Wholesale'"):
            await names.customer_group(reader, "Wholesal")
    assert len(demo.requests) == 2


def test_a_long_list_of_suggestions_is_cut():
    assert names.suggest("zzz", map(str, range(100))).endswith("10, 11 and 88 more.")
    assert names.suggest("zzz", []) == "There are none."


async def test_a_reader_cannot_write(reader, demo):
    with pytest.raises(TypeError, match="belongs in a plan"):
        await reader.get(Route("DELETE", "customers/{id}", None)(1))
    assert not demo.requests
