import pytest

from tests.support.cms import add, stored
from tests.support.content import visit
from tests.support.shop import unique

live = pytest.mark.live
WRITER = ["Magento_Cms::page", "Magento_Cms::save"]


@live
async def test_an_edit_keeps_what_it_did_not_name(assistant, shop, has_companion):
    lines = "".join(f"<p>Line {number}</p>\r\n" for number in range(300))
    fields = {"meta_title": " Kept ", "page_layout": "2columns-left", "custom_theme_to": "2031-01-02"}
    page = await add(shop, "page", "default", content=lines, active=False, **fields)
    [before] = await stored(shop, "page", page["identifier"])

    retitled = await assistant.apply("update_cms_page", page=page["identifier"], title="Quite another")
    assert await stored(shop, "page", page["identifier"]) == [before | {"title": "Quite another"}]

    replace = [{"find": "Line 150</p>\n<p>", "replace_with": "Sun \N{SUN WITH FACE}</p>\n<p>"}]
    edited = await assistant.apply("update_cms_page", page=page["id"], replace=replace, meta_title="")
    assert edited["effects"] == ["content, line 151:\n- <p>Line 150</p>\n+ <p>Sun &#127774;</p>"]
    shown = await assistant.call("get_cms_page", page=page["id"])
    assert shown["content"] == lines.replace("Line 150", "Sun &#127774;")
    assert shown["details"] == {"page_layout": "2columns-left", "custom_theme_to": "2031-01-02"}
    assert (shown["stores"], shown["active"]) == (["default"], False)

    await assistant.undo(edited)
    await assistant.undo(retitled)
    assert await stored(shop, "page", page["identifier"]) == [before]


@live
async def test_a_page_is_published_moved_and_brought_back(assistant, shop, store, has_companion):
    title, moved = unique("Zt "), unique("zt-")
    first = title.lower().replace(" ", "-")
    made = await assistant.apply("create_cms_page", title=title, content="<p>Open on Sundays</p>")
    [url] = [each for each in (await assistant.call("get_cms_page", page=first))["urls"] if store.url in each]
    assert (await assistant.call("get_cms_page", page=f"{url}?a=b"))["id"] == made["result"]["page_id"]
    assert "already has the identifier" in await assistant.refusal(
        "create_cms_page", title=title, store="default"
    )

    renamed = await assistant.apply("update_cms_page", page=first, identifier=moved)
    assert f"/{first} will answer 404" in renamed["warnings"][0]
    assert "cannot be undone without" in await assistant.refusal("undo_change", change_id=made["change_id"])

    deleted = await assistant.apply("delete_cms_page", page=moved)
    assert await stored(shop, "page", moved) == []
    await assistant.undo(deleted)
    assert [each["store_ids"] for each in await stored(shop, "page", moved)] == [[0]]
    if not store.demo:
        assert "Open on Sundays" in (await visit(store, moved)).text
        assert (await visit(store, first)).status_code == 404


@live
async def test_the_view_chooses_among_blocks_of_one_identifier(assistant, shop, has_companion):
    general = await add(shop, "block")
    name = general["identifier"]
    local = await assistant.apply("create_cms_block", identifier=name, title="Local", store="default")
    assert "the view's own does" in local["warnings"][0]

    refusal = await assistant.refusal("update_cms_block", block=name, title="Which?")
    assert f"id {general['id']} in all; id {local['result']['block_id']} in default" in refusal
    await assistant.apply("update_cms_block", block=name, store="default", content="<p>Here</p>")
    await assistant.apply("update_cms_block", block=general["id"], active=False)

    blocks = sorted(await stored(shop, "block", name), key=lambda each: each["id"])
    assert [(each["store_ids"], each["content"], each["active"]) for each in blocks] == [
        ([0], "<p>A text</p>", False),
        ([1], "<p>Here</p>", True),
    ]
    listed = await assistant.call("list_cms_blocks", text=name, store="default")
    assert [each["stores"] for each in listed["items"]] == [["all"], ["default"]]
    assert (await assistant.call("list_cms_blocks", text=name, active=False))["total_count"] == 1
    itself = '{{widget type="Magento\\Cms\\Block\\Widget\\Block" block_id="ID"}}'.replace(
        "ID", str(general["id"])
    )
    assert "cannot show itself" in await assistant.refusal(
        "update_cms_block", block=general["id"], content=itself
    )


@live
@pytest.mark.companion
@pytest.mark.parametrize("kind", ["page", "block"])
async def test_views_are_set_and_come_back_with_an_undo(assistant, shop, kind):
    views = (await assistant.call("list_stores"))["items"][:2]
    codes, name = [each["code"] for each in views], unique("zt-")
    await assistant.apply(f"create_cms_{kind}", identifier=name, title="Some", stores=codes)
    [before] = await stored(shop, kind, name)
    assert len(before["store_ids"]) == len(codes)

    widened = await assistant.apply(f"update_cms_{kind}", **{kind: name}, stores=["all"], title="All")
    assert (await stored(shop, kind, name))[0]["store_ids"] == [0]
    await assistant.undo(widened)
    await assistant.undo(await assistant.apply(f"delete_cms_{kind}", **{kind: name}))

    [after] = await stored(shop, kind, name)
    assert after | {"id": before["id"], "creation_time": before["creation_time"]} == before


@live
async def test_without_the_companion_an_undo_restores_one_view_and_the_design(assistant, shop):
    page = await add(shop, "page", "default", page_layout="1column")
    [before] = await stored(shop, "page", page["identifier"])
    design = {"page_layout": "3columns", "custom_theme": "Magento/blank", "custom_theme_from": "2031-01-02"}

    redesigned = await assistant.apply("update_cms_page_design", page=page["id"], **design)
    assert await stored(shop, "page", page["identifier"]) == [before | design]
    await assistant.undo(redesigned)
    assert await stored(shop, "page", page["identifier"]) == [before]

    assert "companion" in await assistant.refusal("update_cms_page", page=page["id"], stores=["all"])
    await assistant.undo(await assistant.apply("delete_cms_page", page=page["id"]))
    [after] = await stored(shop, "page", page["identifier"])
    assert after | {"id": before["id"], "creation_time": before["creation_time"]} == before


async def test_without_the_companion_several_views_are_read_but_not_set(assistant):
    [page] = (await assistant.call("search_cms_pages", text="repairs"))["items"]
    assert len(page["stores"]) == 2
    assert "companion" in await assistant.refusal("update_cms_page", page="returns", stores=["all"])
    assert "companion" in await assistant.refusal("create_cms_page", title="New", stores=page["stores"])
    preview = await assistant.preview("delete_cms_page", page="returns")
    assert "could not be put back in its views" in preview["why_not_undoable"]
    assert preview["warnings"] == ["It is used by the block 'footer-links'."]
    assert "has no CMS page" in await assistant.refusal("get_cms_page", page="impressum", store="default")


@live
async def test_the_shop_keeps_its_home_page_and_its_404_page(assistant):
    assert "is the home page of the view" in await assistant.refusal("delete_cms_page", page="home")
    for edit in ({"active": False}, {"identifier": "zt-lost"}):
        assert "is the 404 page" in await assistant.refusal("update_cms_page", page="no-route", **edit)


async def test_bad_input_is_refused_with_its_cause(assistant):
    page = {"page": "about-us"}
    for tool, arguments, words in (
        ("get_cms_page", {"page": "about"}, "about-us"),
        ("get_cms_page", page | {"offset": 10**6}, "only"),
        ("update_cms_page", page, "give what to change"),
        ("update_cms_page", page | {"identifier": "About Us"}, "small letters"),
        ("update_cms_page", page | {"identifier": "returns"}, "already has the identifier"),
        ("update_cms_page", page | {"custom_theme": "3"}, "Unknown argument"),
        ("update_cms_page", page | {"restoring": {"custom_theme": "3"}}, "only an undo"),
        ("update_cms_page", page | {"stores": ["all", "default"]}, "not both"),
        ("create_cms_page", {"title": "2031"}, "No identifier can be made"),
        ("update_cms_page_design", page | {"layout_update_xml": "<a/>"}, "no new layout XML"),
        (
            "update_cms_page_design",
            page | {"custom_theme_from": "2031-02-01", "custom_theme_to": "2031-01-01"},
            "before it begins",
        ),
    ):
        assert words in await assistant.refusal(tool, **arguments)


async def test_a_long_page_is_read_in_parts(assistant, shop):
    content = '<p class="a">Gr\N{LATIN SMALL LETTER U WITH DIAERESIS}n</p>\n' * 5000
    page, parts, offset = await add(shop, "page", content=content), [], 0
    while offset is not None:
        shown = await assistant.call("get_cms_page", page=page["id"], offset=offset)
        parts.append(shown["content"])
        offset = shown.get("next_offset")
    assert "".join(parts) == content
    assert len(parts) > 2


async def test_neither_design_nor_deletion_comes_with_the_right_to_save(server, assistant, demo):
    writer = await server.assistant(resources=WRITER)
    offered = {name for name in await writer.at("profile=all").tools() if "cms" in name}
    assert offered == {"search_cms_pages", "get_cms_page", "create_cms_page", "update_cms_page"}

    raw = {"name": "cms.page_repository.save", "arguments": {"page": {"id": 3, "custom_theme": "1"}}}
    assert "Use update_cms_page" in await assistant.refusal("execute_ability", **raw)
    assert "never run raw" not in await writer.refusal("execute_ability", **raw)
    assert "custom_theme" not in demo.shop.cms["page"][3]


@pytest.mark.companion
async def test_no_raw_ability_writes_a_page_or_block(assistant):
    found = await assistant.call("discover_abilities", area="cms", source="rest", page_size=100)
    infos = [await assistant.call("get_ability_info", name=each["name"]) for each in found["items"]]
    assert {each.get("run_with") for each in infos} - {None} == {"read_ability"}
    for kind in ("page", "block"):
        for verb, arguments in (
            ("save", {kind: {"id": 1, "title": "T"}}),
            ("delete_by_id", {f"{kind}Id": 1}),
        ):
            refusal = await assistant.refusal(f"cms.{kind}_repository.{verb}", **arguments)
            assert f"_cms_{kind}" in refusal


async def test_layout_xml_can_only_go_and_does_not_come_back(assistant, demo):
    demo.shop.cms["page"][3]["layout_update_xml"] = '<referenceBlock name="a" remove="true"/>'
    await assistant.apply("update_cms_page", page="about-us", title="Us")
    assert "layout XML" in (await assistant.preview("delete_cms_page", page="about-us"))["warnings"][-1]

    removed = await assistant.apply("update_cms_page_design", page="about-us", layout_update_xml="")
    assert not removed["undoable"]
