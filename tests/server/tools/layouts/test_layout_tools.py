import pytest

from server.layouts.types import KINDS
from tests.support import cms
from tests.support.layouts import first, landing_page, node, walk, without_ids, words, written
from tests.support.shelves import as_custom, custom

READ, WRITE, EDIT = "pagebuilder_read_layout", "pagebuilder_write_layout", "pagebuilder_edit_layout"
PLAIN = "<p>A text</p>"
SMALL = [node("row", node("heading", text="Hi 🎉"), words("There"), padding=10)]


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
def place(shop, shelves):
    """Makes a record of a source. Returns the arguments that name it, and a look at its stored markup."""

    async def place(source, content=PLAIN, **more):
        if source == "category":
            record, path = await shelves.category(**as_custom(description=content)), "categories/{}"
        elif source == "product":
            record, path = await shelves.product(description=content), "products/{}"
        else:
            record = (await cms.add(shop, source, content=content, **more))["id"]
            path = f"cms{source.title()}/{{}}"

        async def stored(scope="all"):
            found = await shop.send("GET", path, record, scope=scope)
            return found["content"] if source in ("page", "block") else custom(found)["description"]

        return {"source": source, "record": str(record)}, stored

    return place


async def test_the_types_come_with_fields_rules_and_examples(assistant):
    listed = await assistant.call("pagebuilder_list_types")
    [slide] = (await assistant.call("pagebuilder_list_types", types=["slide"]))["items"]

    assert [each["type"] for each in listed["items"]] == list(KINDS)
    assert "margin" in listed["common_fields"].keys() - slide["fields"].keys()
    assert slide["goes_in"] == ["slider"]
    assert (
        slide["fields"]["button_style"] == 'primary | secondary | link; default "primary"; with `button_text`'
    )
    assert "banner" in await assistant.refusal("pagebuilder_list_types", types=["baner"])


@pytest.mark.live
@pytest.mark.parametrize("source", ["page", "block", "category", "product"])
async def test_a_layout_is_written_read_edited_and_undone(assistant, place, source):
    at, stored = await place(source)
    plain = await assistant.call(READ, **at)
    assert without_ids(plain["layout"]) == [node("html", html=PLAIN)]
    assert "default" in plain["shown_in"]

    writing = await assistant.apply(WRITE, **at, layout=SMALL)
    tree, markup = (await assistant.call(READ, **at))["layout"], await stored()
    assert without_ids(tree) == SMALL
    for same in (tree, SMALL):
        assert (await assistant.call(WRITE, **at, layout=same))["status"] == "unchanged"

    heading, text = tree[0]["children"]
    edits = [
        {"action": "update", "id": text["id"], "replace": [{"find": "There", "replace_with": "You"}]},
        {"action": "move", "id": text["id"], "before": heading["id"]},
        {"action": "insert", "after": heading["id"], "nodes": [node("divider")]},
        {"action": "remove", "id": heading["id"]},
    ]
    editing = await assistant.apply(EDIT, **at, edits=edits)
    assert editing["effects"] == [
        f'Changes text {text["id"]}: html from "<p>There</p>" to "<p>You</p>".',
        f"Adds divider at position 2 of row {tree[0]['id']}.",
        f"Removes heading 'Hi 🎉' {heading['id']}.",
    ]
    assert "read the layout again" in await assistant.refusal(EDIT, **at, edits=edits)
    assert "overwriting a later edit" in await assistant.refusal(
        "undo_change", change_id=writing["change_id"]
    )

    await assistant.undo(editing)
    assert await stored() == markup
    await assistant.undo(writing)
    assert await stored() == PLAIN


@pytest.mark.live
@pytest.mark.parametrize("source", ["category", "product"])
async def test_a_view_gets_a_description_of_its_own(assistant, place, source, has_companion):
    at, stored = await place(source)

    outcome = await assistant.apply(WRITE, **at, store="default", layout=SMALL)

    assert await stored() == PLAIN
    assert (await assistant.call(READ, **at, store="default"))["shown_in"] == ["default"]
    assert (await assistant.call(READ, **at))["not_shown_in"]["default"] == "it has another description there"
    assert "use_default" in await assistant.refusal(WRITE, **at, store="default", layout=[])
    await assistant.undo(outcome)
    assert await stored("default") == PLAIN


async def test_reading_says_why_a_view_does_not_show_a_record(assistant, place):
    german, _ = await place("block", identifier="zt-shared", scope="de")
    shared, _ = await place("block", identifier="zt-shared")
    disabled, _ = await place("page", active=False)

    found = await assistant.call(READ, source="block", record="zt-shared", store="de")
    assert found["shown_in"] == ["de"]
    assert found["not_shown_in"]["default"] == "it is not assigned to that view"
    assert (await assistant.call(READ, **shared))["not_shown_in"] == {
        "de": f"that view has a block of its own, id {german['record']}"
    }
    assert {*(await assistant.call(READ, **disabled))["not_shown_in"].values()} == {"it is disabled"}
    [warning] = (await assistant.preview(WRITE, **shared, store="default", layout=SMALL))["warnings"]
    assert "changes in all of them" in warning


async def test_each_source_needs_its_own_right_and_grant(server, place):
    (page, _), (category, _), (product, _) = [await place(each) for each in ("page", "category", "product")]
    reader = await server.assistant(resources=["Magento_Cms::page"])
    only_cms = await server.assistant(grants=["read", "write:cms"])
    blind = await server.assistant(resources=["Magento_Catalog::products"], withheld_tools=["get_product"])

    await reader.call(READ, **page)
    assert "Magento_Cms::save" in await reader.refusal(WRITE, **page, layout=SMALL)
    assert "Magento_Catalog::categories" in await reader.refusal(READ, **category)
    assert "write:categories" in await only_cms.refusal(WRITE, **category, layout=SMALL)
    assert "write:products" in await only_cms.refusal(WRITE, **product, layout=SMALL)
    assert "needs get_product" in await blind.refusal(READ, **product)


async def test_only_code_needs_the_design_right(server, assistant, place):
    at, _ = await place("page", "<script>theirs()</script>")
    writer = await server.assistant(resources=["Magento_Cms::page", "Magento_Cms::save"])
    [theirs] = (await writer.call(READ, **at))["layout"]

    preview = await writer.preview(WRITE, **at, layout=[*landing_page(), theirs])
    assert not [each for each in preview["warnings"] if each.startswith("This adds")]

    for code in (node("html", html="<script>ours()</script>"), words('{{config path="a/b/c"}}')):
        assert "Magento_Cms::save_design" in await writer.refusal(WRITE, **at, layout=[node("row", code)])
        [warning] = (await assistant.preview(WRITE, **at, layout=[node("row", code)]))["warnings"]
        assert warning.startswith("This adds a ")


@pytest.mark.live
async def test_what_the_store_lacks_is_warned_of(assistant, place, shelves):
    at, _ = await place("page")
    row = node(
        "row",
        node("block", block_id=987654),
        node("products", skus=[await shelves.product(), "ZT-NONE"]),
        node("banner", link={"category_id": 987654}),
        node("banner", link={"page_id": int(at["record"])}),
        node("banner", link={"product_id": 987654}),
        appearance="full-bleed",
    )

    warnings = (await assistant.preview(WRITE, **at, layout=[row]))["warnings"]

    assert warnings[:-1] == [
        "There is no CMS block with the id 987654, which block at layout[0].children[0] names.",
        "There is no product with the SKU ZT-NONE, which products at layout[0].children[1] names.",
        "There is no category with the id 987654, which banner at layout[0].children[2] names.",
        "There is no product with the id 987654, which banner at layout[0].children[4] names.",
    ]
    assert "cms-full-width" in warnings[-1]


async def test_a_condition_that_cannot_hold_is_warned_of(assistant, place, shop):
    at, _ = await place("page", "")
    colour = (await shop.send("GET", "products/attributes/{}", "color"))["options"][1]

    async def warnings(*rules):
        conditions = [dict(zip(("attribute", "operator", "value"), each, strict=True)) for each in rules]
        layout = [node("row", node("products", conditions=conditions))]
        return (await assistant.preview(WRITE, **at, layout=layout))["warnings"]

    assert not await warnings(
        *(("price", "<", 49.5), ("color", "()", [colour["value"]]), ("name", "{}", "Pack")),
        *(("category_ids", "()", "3, 4"), ("attribute_set_id", "==", 4)),
    )
    category, misspelt, price, label = await warnings(
        *(("prise", "<", 50), ("price", "<", "$50"), ("color", "==", colour["label"])),
        ("category_ids", "()", [3, 987654]),
    )
    where = "products at layout[0].children[0]"
    assert category == f"There is no category with the id 987654, which {where} names."
    assert misspelt.startswith(
        f"In a condition of {where}, there is no product attribute 'prise'. Did you mean 'price'"
    )
    assert price.endswith("price is compared with '$50', which is not a plain number.")
    assert label.endswith(f"no option with the id {colour['label']!r}. Give its id, {colour['value']}.")


@pytest.mark.live
async def test_what_shoppers_would_not_see_is_warned_of(assistant, place, shop, shelves):
    at, _ = await place("page", "")
    block = int((await place("block", active=False))[0]["record"])
    category = await shelves.category(is_active=False)
    skus = [await shelves.product(), await shelves.product()]
    for sku, fields in zip(skus, ({"status": 2}, {"visibility": 1}), strict=True):
        await shop.send("PUT", "products/{}", sku, body={"product": {"sku": sku, **fields}})
    row = node(
        "row",
        node("block", block_id=block),
        node("products", skus=skus),
        node("products", category_id=category),
    )

    warnings = (await assistant.preview(WRITE, **at, layout=[row]))["warnings"]

    assert [each.rpartition(" names, ")[2] for each in warnings] == [
        *("is disabled.", "is disabled.", "is not visible on its own.", "is disabled.")
    ]
    assert "It is empty" in (await assistant.call(READ, **at))["note"]


@pytest.mark.live
async def test_a_big_layout_comes_folded_and_loses_nothing(assistant, place):
    long = "<p>" + 'Ü"x ' * 20_000 + "end</p>"
    rows = [node("row", *(words(f"{row}.{at} " + "y" * 400) for at in range(20))) for row in range(10)]
    at, stored = await place("category", written([node("row", node("text", html=long)), *rows]))
    before = await stored()

    found = await assistant.call(READ, **at)
    assert "cut" not in found
    assert "folded" in found["note"]
    assert (await assistant.call(WRITE, **at, layout=found["layout"]))["status"] == "unchanged"
    last = [*walk(found["layout"])][-1]
    assert last["folded"]
    assert without_ids((await assistant.call(READ, **at, node=last["id"]))["layout"]) == [
        rows[-1]["children"][-1]
    ]

    text, part, long_id = "", {"next_offset": 0}, first(found["layout"], "text")["id"]
    while "next_offset" in part:
        part = await assistant.call(READ, **at, node=long_id, offset=part["next_offset"])
        text += part["excerpt"]
    assert text == long

    edit = {"action": "update", "id": long_id, "replace": [{"find": "end<", "replace_with": "END<"}]}
    assert "cut" not in await assistant.apply(EDIT, **at, edits=[edit])
    assert await stored() == before.replace("end<", "END<")


async def test_bad_arguments_are_named(server, assistant, place):
    at, _ = await place("page")
    deep = node("row")
    for _ in range(21):
        deep = node("row", deep)

    for tool, arguments, said in [
        (READ, {"source": "pgae"}, "page"),
        (READ, {"record": "nowhere"}, "There is no CMS page"),
        (READ, {"node": "0123abcd"}, "has no node"),
        (READ, {"offset": 5}, "needs `node`"),
        (WRITE, {"layout": [deep]}, "20 levels"),
        (WRITE, {"layout": [], "markup": "<p>"}, "only an undo"),
        (WRITE, {"layout": [words("Loose")]}, "cannot be in the top level"),
        (EDIT, {"edits": [{"action": "remove"}]}, "remove needs `id`"),
        (EDIT, {"edits": [{"action": "remove", "id": "a", "after": "b"}]}, "takes no `after`"),
        (EDIT, {"edits": [{"action": "update", "id": "a"}]}, "needs `set` or `replace`"),
        (EDIT, {"edits": [{"action": "move", "id": "a", "after": "b", "inside": "c"}]}, "give one of"),
    ]:
        assert said in await assistant.refusal(tool, **at | arguments)

    model = server.runtime.model
    modules = [each for each in model.modules if each != "Magento_PageBuilder"]
    server.configure(model=model.model_copy(update={"modules": modules}))
    assert "does not run Magento_PageBuilder" in await assistant.refusal(WRITE, **at, layout=SMALL)
