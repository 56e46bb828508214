"""New code needs the design right, whichever tool would save it."""

import inspect
import json
from contextlib import suppress

import pytest

from server import api, app
from server.changes import records
from server.changes.content_guard import AREAS_WITHOUT_CONTENT, DESIGN_RIGHT
from server.magento.routes import cms
from server.tools.kit.schemas import input_schema
from server.tools.kit.tool import WriteTool
from server.tools.markup import code_in
from tests.server.plugins.conftest import install, plugin  # noqa: F401
from tests.server.sweep.examples import all_examples
from tests.support.cms import add
from tests.support.layouts import node
from tests.support.mcp import NoSuchTool, ToolFailed
from tests.support.merchandise import Merchandise

SCRIPT = "<script>zq()</script>"
BLOCK = '{{block class="Zq"}}'
WRITERS = {name: tool for name, tool in app.catalogue().items() if isinstance(tool, WriteTool)}
GUARDED_AREAS = sorted({tool.area for tool in WRITERS.values()} - AREAS_WITHOUT_CONTENT - {"changes"})
KNOWN_TO_WRITE_CONTENT = """
    create_cms_page update_cms_page create_cms_block update_cms_block create_product update_product
    create_product_variants create_category update_category update_design_config set_config
    update_email_template save_product_option update_product_media create_product_attribute
    update_cart_price_rule pagebuilder_write_layout
"""


@pytest.fixture
def demo_options():
    return {"orders": 0}


@pytest.fixture
async def writer(server):
    """Every right but one."""
    server.configure(default_approvals=["script"])
    rights = {each.right for each in app.catalogue().values() if each.right}
    return await server.assistant(resources=rights - {DESIGN_RIGHT})


def described(html):
    return {"attributes": {"description": html}}


def with_a_script(value):
    """The value again for each text in it, with that one replaced."""
    if isinstance(value, str):
        yield SCRIPT
    elif isinstance(value, dict):
        yield from (value | {key: new} for key, old in value.items() for new in with_a_script(old))
    elif isinstance(value, list) and value:
        yield from ([new, *value[1:]] for new in with_a_script(value[0]))


def attempts(tool, arguments):
    yield from with_a_script(arguments)
    for name, schema in input_schema(tool.plan_args)["properties"].items():
        is_free_text = schema.get("type") == "string" and not schema.keys() & {"enum", "pattern", "format"}
        if is_free_text and name not in arguments:
            yield arguments | {name: SCRIPT}


@pytest.mark.companion
@pytest.mark.parametrize("area", GUARDED_AREAS)
async def test_no_argument_of_any_tool_gets_a_script_into_a_request(writer, db, store, shop, shelves, area):
    offered, examples, stopped = {"store": store, "shop": shop, "shelves": shelves}, all_examples(), set()
    for name, tool in WRITERS.items():
        if tool.area != area or name not in examples:
            continue
        example = await examples[name](
            *(offered[each] for each in inspect.signature(examples[name]).parameters)
        )
        for arguments in attempts(tool, example.arguments):
            with suppress(NoSuchTool):
                try:
                    preview = await writer.call(name, **arguments)
                except ToolFailed as refusal:
                    stopped |= {name} if DESIGN_RIGHT in str(refusal) else set()
                    continue
                if change := await records.find(db, preview.get("plan_id", "")):
                    sent = change.plan.model_dump_json(include={"steps", "rows"})
                    assert SCRIPT not in sent, (name, arguments)
    assert {name for name in KNOWN_TO_WRITE_CONTENT.split() if WRITERS[name].area == area} <= stopped


@pytest.mark.live
async def test_it_is_the_saved_text_that_counts_however_it_comes_about(writer, shop):
    content = '<p>Old</p><a href="/sale">Sale</a><div data-content-type="html">&lt;b&gt;Bold</div>'
    page, block = [(await add(shop, kind, content=content))["id"] for kind in ("page", "block")]

    def edits(*pairs):
        return [{"find": find, "replace_with": new} for find, new in pairs]

    for replace, kind in (
        (edits(("Old", "<scrXipt>zq()</scrXipt>"), ("<scrX", "<scr")), "a script"),
        (edits(("<p", "<p onX"), ("X>", "click=zq()>")), "an event handler"),
        (edits(("/sale", "scriptX"), ('="script', '="java&#115;cript'), ("X", ":zq()")), "a script URL"),
        (edits(("&lt;b", "&lt;b onclick=zq()")), "an event handler"),
        (edits(("Old", "{X{block class=Zq}}"), ("X", "")), "a directive"),
    ):
        assert f"This adds {kind} in content" in await writer.refusal(
            "update_cms_page", page=page, replace=replace
        )
    quoted = edits(("Old", "&lt;script&gt;"))
    await writer.preview("update_cms_page", page=page, replace=quoted)
    assert DESIGN_RIGHT in await writer.refusal("update_cms_block", block=block, replace=quoted)


@pytest.mark.live
async def test_the_stores_own_content_raises_no_false_alarm(shop):
    """The privacy policy does hold a binding, and the 404 page a handler. Names with zt are tests'."""
    records = [(kind, each) for kind in ("Page", "Block") for each in await shop.search(f"cms{kind}/search")]
    found = {
        code.text.partition("=")[0]
        for kind, each in records
        if not each["identifier"].startswith("zt")
        for code in code_in(each.get("content") or "", is_block=kind == "Block")
    }
    assert len(records) > 5
    assert found <= {"data-mage-init", "onclick"}


async def test_with_the_right_it_is_called_out(assistant, writer, shop, shelves):
    sku, page = await Merchandise(shop).product(), (await add(shop, "page"))["id"]
    code = f"<p onclick='a()'>Old</p>{BLOCK}"
    for tool, field, arguments in (
        ("update_cms_page", "content", {"page": page, "content": code}),
        ("update_product", "description", {"sku": sku, **described(code)}),
        ("update_category", "description", {"category": await shelves.category(), "description": code}),
    ):
        preview = await assistant.preview(tool, **arguments)
        assert preview["needs_approval"] == ["a script in content"]
        assert preview["warnings"][:2] == [
            f'This adds an event handler in {field}: onclick="a()"',
            f"This adds a directive in {field}: {BLOCK}",
        ]


@pytest.mark.live
async def test_code_that_was_there_passes_and_only_its_remover_may_bring_it_back(
    server, assistant, writer, shop
):
    page = (await add(shop, "page", content=f"<p>Old</p>{SCRIPT}"))["id"]
    made = Merchandise(shop)
    sku = await made.product()
    server.configure(default_approvals=[])
    await assistant.apply("update_product", sku=sku, **described(f"<p>Old</p>{SCRIPT}"))

    for tool, arguments in (
        ("update_cms_page", {"page": page, "replace": [{"find": "Old", "replace_with": "New"}]}),
        ("update_product", {"sku": sku, **described(f"{SCRIPT}<p>New</p>")}),
        ("update_product", {"sku": sku, "store": "default", **described(f"<p>Neu</p>{SCRIPT}")}),
    ):
        assert "This adds" not in json.dumps(await writer.apply(tool, **arguments))
    assert DESIGN_RIGHT in await writer.refusal(
        "update_product", sku=sku, attributes={"short_description": SCRIPT}
    )

    own = await writer.apply("update_cms_page", page=page, content="Clean")
    assert "This adds a script" in (await writer.undo(own))["warnings"][0]
    anothers = await assistant.apply("update_cms_page", page=page, content="Clean")
    assert DESIGN_RIGHT in await writer.refusal("undo_change", change_id=anothers["change_id"])


async def test_a_layout_is_guarded_wherever_it_is_stored(writer, shop, shelves):
    row = node("row", node("html", html=SCRIPT))
    for source, record in (
        ("block", (await add(shop, "block"))["identifier"]),
        ("category", await shelves.category()),
        ("product", await Merchandise(shop).product()),
    ):
        at = {"source": source, "record": str(record)}
        for tool, arguments in (
            ("pagebuilder_write_layout", {"layout": [row]}),
            ("pagebuilder_edit_layout", {"edits": [{"action": "insert", "nodes": [row]}]}),
        ):
            assert "This adds a script in layout" in await writer.refusal(tool, **at, **arguments)


async def test_a_row_of_a_bulk_change_or_an_import_is_rejected(assistant, writer, shop):
    made = Merchandise(shop)
    first, second = await made.product(), await made.product()
    csv = f"sku,description\n{first},{SCRIPT}\n{second},<p>Fine</p>"

    limited, full = [await each.preview("bulk_update_products", csv=csv) for each in (writer, assistant)]

    assert (limited["row_count"], limited.get("needs_approval")) == (1, None)
    assert DESIGN_RIGHT in limited["rejected_rows"][0]
    assert (full["row_count"], full["needs_approval"]) == (2, ["a script in content"])
    assert any("Adds a script" in each and first in each for each in full["warnings"])


async def test_raw_abilities_and_plug_ins_are_guarded_without_asking(plugin, server, writer):  # noqa: F811
    class Words(api.Args):
        words: str

    async def unread(store: api.StoreReader, sent: api.Sent) -> api.Observed:
        return api.Observed()

    @plugin.tools("sales").write("Append", right=cms.BLOCK.resource, read_back=unread)
    async def append(store: api.StoreReader, args: Words) -> api.Plan:
        """Edits what it read in place, and declares no change."""
        block = await store.get(cms.BLOCK(1))
        block["content"] += args.words
        step = api.Step(does="save", request=cms.SAVE_BLOCK(1, body={"block": block}))
        return api.Plan(summary="Append", entities=["block 1"], steps=[step])

    server.configure()
    await writer.preview("append", words="Plain")
    assert DESIGN_RIGHT in await writer.refusal("append", words=BLOCK)

    taxman = await server.assistant(resources=["Magento_Tax::manage_tax"])
    raw = {"taxClass": {"class_name": SCRIPT, "class_type": "PRODUCT"}}
    assert DESIGN_RIGHT in await taxman.refusal("tax.tax_class_repository.save", **raw)
