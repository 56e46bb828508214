import pytest

from tests.server.console.harness import PASSWORD
from tests.support.browser import complaints_of, new_context, sign_in


@pytest.fixture
async def page(server, browser, alice):
    """Of an owner who has signed in, on a phone. No page may complain, or be wider than its screen."""
    page = await (await new_context(browser, viewport={"width": 360, "height": 800})).new_page()
    complaints = complaints_of(page)
    await page.add_init_script(
        """addEventListener("load", () => {
            const {scrollWidth, clientWidth} = document.documentElement;
            if (scrollWidth > clientWidth) console.error(`${location} overflows`);
        })"""
    )
    await sign_in(page, server.console_url, "alice", PASSWORD)
    yield page
    assert complaints == []


@pytest.fixture
async def number(shop):
    return (await shop.order())["increment_id"]


@pytest.fixture
def press(page):
    """Enter on a button, once the dialog or the fields that come after it in the page are there too."""

    async def press(name):
        button = page.get_by_role("button", name=name)
        await button.wait_for()
        await page.wait_for_load_state()
        await button.press("Enter")

    return press
