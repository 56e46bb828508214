"""The pairing page in Chromium."""

import re

from playwright.async_api import expect

import oauth
from tests.oauth.harness import ADMIN, query_of
from tests.support.browser import DEADLINE


async def open_page(server, context, name="Example"):
    server.configure(allow_loopback_redirects=True)
    uri = f"{server.url}/callback"
    flow = server.flow(await server.registered(client_name=name, redirect_uris=[uri]), uri)
    page = await context.new_page()
    await page.goto(flow.authorize_url(), timeout=DEADLINE)
    return page, await page.locator("#pairing-code").text_content()


async def arrival(page):
    await expect(page).to_have_url(re.compile(r"/callback\?"), timeout=DEADLINE)
    return query_of(page.url)


async def test_three_tabs_each_reach_their_own_end(server, browser):
    context = await browser.new_context()
    (approved, first), (denied, second), (expired, _) = [await open_page(server, context) for _ in range(3)]
    await approved.reload()
    assert await approved.locator("#pairing-code").text_content() == first

    await server.approve(first)
    assert "code" in await arrival(approved)
    await oauth.deny(server.db, server.config, (await server.find(second)).id, **ADMIN)
    assert (await arrival(denied))["error"] == "access_denied"
    await server.let_pass(minutes=10)
    await expect(expired.locator("h1")).to_have_text("This request is over", timeout=DEADLINE)


async def test_on_a_phone_the_page_fits_counts_down_and_outlasts_an_outage(server, browser):
    context = await browser.new_context(viewport={"width": 320, "height": 640})
    complaints = []
    context.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    name = "<img src=x onerror=alert(1)>" + "W" * 60
    page, code = await open_page(server, context, name)

    assert re.fullmatch("[2-9A-HJ-NP-Z]{8}", code)
    assert await page.locator("h1 bdi").text_content() == name
    assert await page.locator("a, img, form").count() == 0
    assert await page.evaluate(
        "[...document.querySelectorAll('html, main, p')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    await expect(page.locator("#countdown")).to_have_text(re.compile(r"^9:\d\d$"), timeout=DEADLINE)
    assert complaints == []  # a style or script that the policy blocked would be reported here

    async with page.expect_event("requestfailed", timeout=DEADLINE):
        await context.set_offline(True)
    await context.set_offline(False)
    await server.approve(code)
    assert "code" in await arrival(page)


async def test_the_page_works_without_javascript(server, browser):
    page, code = await open_page(server, await browser.new_context(java_script_enabled=False))
    await server.approve(code)
    assert "code" in await arrival(page)
