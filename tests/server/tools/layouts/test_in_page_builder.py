"""What we write, in Magento's own editor and on its storefront, and what that editor writes."""

import random
import re

import pytest
from playwright.async_api import expect

from server.layouts.types import KINDS
from server.layouts.types.structure import CONTENT
from tests.support.admin_panel import admin_in_chromium
from tests.support.layouts import AWKWARD, HERO, first, landing_page, node, walk, without_ids
from tests.support.random_layouts import any_node, any_values
from tests.support.shop import unique

pytestmark = [
    pytest.mark.live,
    pytest.mark.skipif("not config.getoption('live')", reason="it takes a real store"),
    pytest.mark.timeout(1500),
]

# The editor's own tree, less the lines of columns, which have no form.
TYPES_ON_STAGE = """() => {
    const stage = require('ko').dataFor(document.querySelector('.pagebuilder-stage-wrapper')).stage;
    const names = each => (each.children?.() ?? []).flatMap(child => [child.config.name, ...names(child)]);
    return names(stage.rootContainer).filter(name => name != 'column-line');
}"""
GEARS = ".pagebuilder-stage .edit-content-type"
IN_THE_PANEL = (
    *("Heading", "Text", "Buttons", "Divider", "HTML Code", "Image", "Video", "Banner", "Slider", "Map"),
    *("Block", "Products", "Tabs", "Columns"),
)


class Editor:
    """One CMS page, as an admin has it in Page Builder and as an assistant has it."""

    def __init__(self, page, assistant, shop, record):
        self.page, self.identifier = page, record["identifier"]
        self._assistant, self._shop, self._id = assistant, shop, record["id"]
        self._at = {"source": "page", "record": self.identifier}

    async def read(self):
        return (await self._assistant.call("pagebuilder_read_layout", **self._at))["layout"]

    async def write(self, tree):
        await self._assistant.apply("pagebuilder_write_layout", **self._at, layout=tree)

    async def update(self, target, fields):
        edit = {"action": "update", "id": target["id"], "set": fields}
        await self._assistant.apply("pagebuilder_edit_layout", **self._at, edits=[edit])

    async def markup(self):
        return (await self._shop.get("cmsPage/{}", self._id)).get("content") or ""

    async def open(self, tree):
        """The stage must hold that tree: what the editor cannot read, it shows as one box of HTML."""
        page = self.page
        # A page's address needs a secret key, which the grid has.
        grid = await page.locator("#nav .item-cms-page > a").get_attribute("href")
        await page.goto(f"{grid}?filters[identifier]={self.identifier}")
        row = page.locator("tr", has_text=self.identifier)
        await page.goto(await row.locator("a", has_text="Edit").get_attribute("href"))
        await page.locator('[data-index="content"] .fieldset-wrapper-title').first.click()
        # The button shows before the stage is ready for it.
        await page.locator(".pagebuilder-root-container").wait_for(state="attached")
        await page.get_by_role("button", name="Edit with Page Builder").click()
        await page.locator(".stage-full-screen .pagebuilder-root-container").wait_for()
        await expect(page.locator(".pagebuilder-stage-loading:visible")).to_have_count(0)
        types = [KINDS[each["type"]].stored_as for each in walk(tree)]
        assert await page.evaluate(TYPES_ON_STAGE) == types
        await expect(page.locator(GEARS)).to_have_count(len(types), timeout=120_000)  # it draws them later

    async def save_each_form(self):
        """Returns how many there were. A form closes only if it accepts its values."""
        page = self.page
        form = page.locator(".pagebuilder_modal_form_pagebuilder_modal_form_modal._show")
        gears = await page.locator(GEARS).element_handles()
        for gear in gears:
            await gear.dispatch_event("click")  # it shows only under the pointer, or in the tab that is open
            await form.locator('[name="css_classes"]').wait_for(state="attached")
            loading = page.locator(".admin__form-loading-mask:visible, .loading-mask:visible")
            await expect(loading).to_have_count(0)
            await form.locator("button#save").click()
            await expect(page.locator(".modals-overlay")).to_have_count(0)
        return len(gears)

    async def drag_in(self, label, container):
        page = self.page
        count = len(await page.evaluate(TYPES_ON_STAGE))
        await page.get_by_placeholder("Find items").fill("")
        await page.get_by_placeholder("Find items").press_sequentially(label)
        await page.locator("#search-results li").filter(has=page.get_by_text(label, exact=True)).hover()
        await page.mouse.down()
        box = await page.locator(container).first.bounding_box()
        middle, bottom = box["x"] + box["width"] / 2, box["y"] + box["height"]
        await page.mouse.move(middle, bottom - 5, steps=8)
        await page.mouse.move(middle + 5, bottom - 3, steps=4)
        await page.mouse.up()
        await page.wait_for_function(f"({TYPES_ON_STAGE})().length > {count}")

    async def save(self):
        """The editor makes up new style ids as it renders, which shows that it wrote all of the markup."""
        before = style_ids(await self.markup())
        await self.page.locator(".icon-pagebuilder-fullscreen-exit").click()
        await self.page.locator("#save-button").click()
        await self.page.get_by_text("You saved the page.").wait_for()
        after = style_ids(await self.markup())
        assert after
        assert not after & before


def style_ids(markup):
    return set(re.findall(r'data-pb-style="(\w+)', markup))


def differing(found, wanted):
    """Field by field, since a difference between two whole trees is unreadable."""

    def flat(tree):
        return [each | {"children": len(each.get("children", ()))} for each in walk(without_ids(tree))]

    return [
        f"{other['type']}.{name}: {one.get(name)!r}, not {other.get(name)!r}"
        for one, other in zip(flat(found), flat(wanted), strict=True)
        for name in one | other
        if one.get(name) != other.get(name)
    ]


@pytest.fixture
async def editor(store, browser, assistant, shop):
    async with admin_in_chromium(store, browser) as page:
        fields = {"identifier": unique("zt-"), "title": "Summer", "page_layout": "cms-full-width"}
        record = await shop.send("POST", "cmsPage", body={"page": fields | {"active": True}})
        yield Editor(page, assistant, shop, record)
        await shop.send("DELETE", "cmsPage/{}", record["id"])


async def test_every_type_shows_on_the_storefront(editor, store):
    await editor.write(landing_page())
    page = editor.page
    await page.goto(f"{store.url.rstrip('/')}/{editor.identifier}")

    await page.locator(".pagebuilder-slider.slick-initialized").wait_for()
    assert (await page.locator("h3.promo-title").inner_text()).replace("\u2060", "") == AWKWARD
    await expect(page.locator(".pagebuilder-banner-wrapper")).to_have_css(
        "background-image", re.compile(HERO)
    )
    await expect(page.locator('[data-content-type="banner"] > a')).to_have_attribute(
        "href", re.compile(r"/gear\.html$")
    )
    await expect(page.locator('[data-content-type="block"] a').first).to_be_visible()
    await expect(page.locator('[data-content-type="html"] p.note')).to_have_text("Prices & VAT")
    bags, picks, cheap = await page.locator('[data-content-type="products"]').all()
    await expect(bags.locator(".product-item")).to_have_count(4)
    await expect(picks.locator(".product-item-link")).to_have_text(
        ["Joust Duffle Bag", "Strive Shoulder Pack"]
    )
    prices = await cheap.locator('[data-price-type="finalPrice"]').all()
    amounts = [float(await each.get_attribute("data-price-amount")) for each in prices]
    assert 0 < max(amounts) < 20


async def test_every_type_is_editable_and_comes_back_the_same(editor):
    tree = landing_page()
    await editor.write(tree)

    await editor.open(tree)
    assert await editor.save_each_form() == len([*walk(tree)])
    await editor.save()

    assert not differing(await editor.read(), tree)


async def test_any_values_come_back_the_same(editor):
    rng, held = random.Random(0), ("columns", "tabs", *CONTENT)
    tree = [
        node("row", *(any_node(rng, each, level=4) for each in held), **any_values(rng, KINDS["row"]))
        for _ in range(12)
    ]
    await editor.write(tree)

    await editor.open(tree)
    await editor.save()

    for each in walk(tree):  # the two things that the editor spells its own way
        if each["type"] in ("text", "banner", "slide") and "html" in each:
            each["html"] = each["html"].replace("&", "&amp;")
        if each["type"] == "products" and each.get("border_color") == "rgba(1,2,3,0.25)":
            each["border_color"] = "#010203"
    assert not differing(await editor.read(), tree)


async def test_what_an_admin_made_is_read_and_survives_our_edits(editor):
    await editor.page.set_viewport_size({"width": 1500, "height": 3400})  # so that no drag has to scroll
    await editor.open([])
    await editor.drag_in("Row", ".pagebuilder-root-container")
    for label in IN_THE_PANEL:
        await editor.drag_in(label, ".pagebuilder-row .element-children")
    await editor.page.locator(".pagebuilder-heading [contenteditable]").click()
    await editor.page.keyboard.type("Nuts & <bolts>")
    await editor.save()

    tree, theirs = await editor.read(), await editor.markup()
    assert {each["type"] for each in walk(tree)} == KINDS.keys() - {"column_line"}
    assert not any("unreadable" in each for each in walk(tree))
    assert first(tree, "heading")["text"] == "Nuts & <bolts>"

    await editor.update(first(tree, "heading"), {"text": "Screws"})
    assert await editor.markup() == theirs.replace("Nuts &amp; &lt;bolts&gt;", "Screws")

    filled = {
        "image": {"image": HERO, "caption": "Calm"},
        "banner": {"button_text": "Go", "link": "/gear.html", "min_height": 200},
        "products": {"category_id": 4},
        "tab": {"name": "First"},
    }
    for kind, fields in filled.items():
        await editor.update(first(await editor.read(), kind), fields)
        first(tree, kind).update(fields)
    first(tree, "heading")["text"] = "Screws"
    await editor.open(tree)
    await editor.save()
    assert not differing(await editor.read(), tree)
