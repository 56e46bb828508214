"""What we write, in Magento's own editor and on its storefront. It takes a real store."""

import pytest
from playwright.async_api import expect

from tests.support.admin_panel import admin_in_chromium
from tests.support.layouts import landing_page, walk, without_ids
from tests.support.shop import unique

pytestmark = [pytest.mark.live, pytest.mark.timeout(1500)]

# The editor's own tree, in which a group's single line of columns is a level too.
TYPES_ON_STAGE = """() => {
    const stage = require('ko').dataFor(document.querySelector('.pagebuilder-stage-wrapper')).stage;
    const names = each => (each.children?.() ?? []).flatMap(child => [child.config.name, ...names(child)]);
    return names(stage.rootContainer);
}"""
STORED_NAMES = {"columns": "column-group", "tab": "tab-item", "button": "button-item"}


@pytest.fixture
async def record(store, shop):
    if store.demo:
        pytest.skip("it takes a real store")
    page = {"identifier": unique("zt-"), "title": "Summer", "page_layout": "cms-full-width", "active": True}
    made = await shop.send("POST", "cmsPage", body={"page": page})
    yield made
    await shop.send("DELETE", "cmsPage/{}", made["id"])


async def open_in_editor(page, record):
    await page.goto(await page.locator("#nav .item-cms-page > a").get_attribute("href"))
    # The grid remembers its filters, and a page's address needs a secret key.
    row = page.locator("tr", has_text=record["identifier"])
    await page.goto(await row.locator("a", has_text="Edit").get_attribute("href"))
    await page.locator('[data-index="content"] .fieldset-wrapper-title').first.click()
    await page.get_by_role("button", name="Edit with Page Builder").click()
    await page.locator(".stage-full-screen .pagebuilder-content-type").first.wait_for()
    await expect(page.locator(".pagebuilder-stage-loading:visible")).to_have_count(0)


async def save_each_form(page):
    """Returns their titles. A form closes only if it accepts its values."""
    titles, form = [], page.locator(".pagebuilder_modal_form_pagebuilder_modal_form_modal._show")
    for gear in await page.locator(".pagebuilder-stage .edit-content-type").element_handles():
        await gear.dispatch_event("click")  # it shows only under the pointer, or in the tab that is open
        await form.locator('[name="css_classes"]').wait_for(state="attached")
        await expect(page.locator(".admin__form-loading-mask:visible, .loading-mask:visible")).to_have_count(
            0
        )
        titles.append((await form.locator(".modal-title").first.inner_text()).strip())
        await form.locator("button#save").click()
        await expect(page.locator(".modals-overlay")).to_have_count(0)
    return titles


async def save_page(page):
    await page.locator(".icon-pagebuilder-fullscreen-exit").click()
    await page.locator("#save-button").click()
    await page.get_by_text("You saved the page.").wait_for()


async def test_every_type_is_editable_in_page_builder_and_comes_back_the_same(
    assistant, store, shop, browser, record
):
    at, tree = {"source": "page", "record": record["identifier"]}, landing_page()
    await assistant.apply("pagebuilder_write_layout", **at, layout=tree)
    ours = (await shop.get("cmsPage/{}", record["id"]))["content"]

    async with admin_in_chromium(store, browser) as page:
        shopper = await page.context.new_page()
        await shopper.goto(f"{store.url.rstrip('/')}/{record['identifier']}")
        await expect(shopper.locator("h3.promo-title")).to_be_visible()
        await shopper.locator(".pagebuilder-slider.slick-initialized").wait_for()
        await shopper.close()

        await open_in_editor(page, record)
        on_stage = [each for each in await page.evaluate(TYPES_ON_STAGE) if each != "column-line"]
        assert on_stage == [STORED_NAMES.get(each["type"], each["type"]) for each in walk(tree)]
        assert len(await save_each_form(page)) == len(on_stage)
        await save_page(page)

    theirs = (await shop.get("cmsPage/{}", record["id"]))["content"]
    assert theirs != ours
    assert without_ids((await assistant.call("pagebuilder_read_layout", **at))["layout"]) == tree
