import pytest
from playwright.async_api import expect

from tests.server.console.harness import PASSWORD
from tests.support.browser import complaints_of, new_context, sign_in

HOSTILE = "\"'><img src=x>"


@pytest.fixture
def demo_options():
    return {"orders": 400}


@pytest.mark.companion
async def test_the_home_page_draws_the_briefing_in_light_and_dark(
    server, mirror, alice, owner, assistant, db, browser, tmp_path
):
    assert "no figures yet" in (await owner.open("/")).text()
    await mirror.fill()
    [best] = (await assistant.call("top_products", limit=1))["items"]
    await db.execute("UPDATE mirror_products SET name = $1 WHERE sku = $2", HOSTILE, best["product"])
    await db.execute("UPDATE mirror_products SET on_hand = 0 WHERE on_hand > 0")

    page = await (await new_context(browser, locale="en-US")).new_page()
    problems = complaints_of(page)
    await sign_in(page, server.console_url, alice.name, PASSWORD)
    await expect(page.locator(".columns li")).to_have_count(30)
    await expect(page.locator(".ranking li").first).to_have_text(f"{HOSTILE}${float(best['revenue']):,.2f}")
    await expect(page.get_by_role("row")).to_have_count(1 + 5)  # what is running out
    for scheme, width, colour in (("light", 1200, "rgb(13, 107, 82)"), ("dark", 375, "rgb(111, 217, 181)")):
        await page.emulate_media(color_scheme=scheme)
        await page.set_viewport_size({"width": width, "height": 800})
        await expect(page.locator(".bar").first).to_have_css("background-color", colour)
        assert await page.evaluate("document.documentElement.scrollWidth") == width
        await page.screenshot(path=tmp_path / f"{scheme}.png", full_page=True)
    assert not problems
