import re
from urllib.parse import urlencode

import pytest
from playwright.async_api import expect

from tests.server.console.harness import HOSTILE, NOTHING_OVERFLOWS, PASSWORD
from tests.support.browser import approve, complaints_of, enter_code, new_context, sign_in


@pytest.fixture(autouse=True)
def many_tools(use_tools):
    """25 areas, each with 5 tools that read and 5 that write."""
    use_tools(
        *(
            {"name": f"{area}_{n}", "area": area, "writes": n >= 5, "shows_people": True}
            for area in ("sales", "products", *(f"another_area_{n}" for n in range(23)))
            for n in range(10)
        )
    )


async def test_by_keyboard_from_the_pairing_page_to_revoking(server, alice, browser, new_applicant):
    applicant = await new_applicant("Example", f"{server.url}/callback")
    waiting = await (await new_context(browser)).new_page()
    await waiting.goto(f"{server.url}/authorize?{urlencode(applicant.query)}")
    code = await waiting.locator("#pairing-code").text_content()
    page = await (await new_context(browser)).new_page()
    complaints = complaints_of(page)

    await page.goto(server.console_url)
    await expect(page.get_by_label("Name")).to_be_focused()
    await page.keyboard.type("alice")
    await page.keyboard.press("Tab")
    await page.keyboard.type(f"{PASSWORD}\n")
    await expect(page.get_by_label("Pairing code")).to_be_focused()
    await page.keyboard.type(f"{code.lower()}\n")

    sales, summary = page.get_by_role("checkbox", name="Sales"), page.locator("#summary")
    await expect(summary).to_have_text("125 tools, read-only, personal data masked")
    await page.locator("#area-sales summary").press("Enter")
    await sales.press("Space")
    await expect(summary).to_contain_text("130 tools, 5 can change the store")
    await expect(page.locator("#area-sales li .write").first).to_be_visible()
    await expect(sales).to_be_focused()
    async with page.expect_navigation():
        await sales.press("Enter")  # only a preview
    await expect(sales).to_be_checked()
    await page.get_by_role("button", name="Approve").press("Enter")

    await waiting.wait_for_url(re.compile(r"/callback\?"))
    assert (await applicant.redeem(waiting.url))["scope"] == "read write:sales"
    await page.get_by_role("navigation").get_by_role("link", name="Connections").press("Enter")
    await page.get_by_role("button", name="Revoke…").press("Enter")
    await expect(page.get_by_role("button", name="Keep it")).to_be_focused()
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", name="Nothing is connected")).to_be_visible()
    await page.get_by_role("button", name="Sign out").press("Enter")
    await expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert complaints == []  # a style or script that the policy blocked would be reported here


async def test_on_a_phone_without_javascript_long_hostile_names_fit(
    server, add_admin, browser, new_applicant
):
    name = HOSTILE + "W" * 20
    admin = await add_admin("M" * 100, owner=True)
    applicant = await (await new_applicant(name, address="127.0.0.2")).begin()
    context = await new_context(browser, viewport={"width": 320, "height": 640}, java_script_enabled=False)
    page = await context.new_page()
    await sign_in(page, server.console_url, admin.name, PASSWORD)
    assert await page.evaluate(NOTHING_OVERFLOWS)

    await enter_code(page, applicant.code)
    await expect(page.locator("h1 bdi")).to_have_text(name)
    await page.get_by_label("Profile").select_option("support")
    await page.get_by_role("button", name="Update the tools").click()
    await expect(page.locator("#summary")).to_contain_text("5 tools, read-only")
    await page.locator("#area-sales summary").click()
    assert await page.evaluate(NOTHING_OVERFLOWS)

    await approve(page, ["personal_data"])
    assert (await applicant.tokens())["scope"] == "read personal_data"
    await page.goto(f"{server.console_url}/connections")
    await expect(page.locator("th bdi")).to_have_text(name)
    for width in (320, 930, 1155):  # just past where the table and the menu change their layout
        await page.set_viewport_size({"width": width, "height": 640})
        assert await page.evaluate(NOTHING_OVERFLOWS), width

    await page.set_viewport_size({"width": 320, "height": 640})
    await expect(page.get_by_role("link", name="Files")).to_be_hidden()
    await page.get_by_role("button", name="Menu").click()
    await page.get_by_role("link", name="Files").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Files")


async def test_one_request_is_denied_and_one_that_has_expired_says_so_at_the_next_tick(
    server, db, alice, browser, claude
):
    page = await (await new_context(browser)).new_page()
    await sign_in(page, server.console_url, "alice", PASSWORD)
    await enter_code(page, claude.code)
    await page.get_by_role("button", name="Deny").press("Enter")
    await expect(page.get_by_role("heading", name="Denied")).to_be_visible()
    assert await claude.status() == "denied"

    await enter_code(page, (await claude.begin()).code)
    await db.execute("UPDATE oauth_requests SET expires_at = now()")
    await page.get_by_role("checkbox", name="Sales").click()
    await expect(page.locator("#error")).to_contain_text("This request has expired")


async def test_a_double_click_during_a_preview_decides_once(server, alice, browser, claude):
    page = await (await new_context(browser)).new_page()
    await sign_in(page, server.console_url, "alice", PASSWORD)
    await enter_code(page, claude.code)
    await page.route(
        "**/review", lambda route: route.fallback() if route.request.is_navigation_request() else None
    )
    await page.get_by_role("checkbox", name="Sales").check()

    went_ahead = await page.get_by_role("button", name="Approve").evaluate(
        """button => {
            const went = [];
            addEventListener("submit", event => went.push(!event.defaultPrevented));
            button.click();
            button.click();
            return went;
        }"""
    )
    assert went_ahead == [True, False]
    await expect(page.get_by_role("heading", name="Approved")).to_be_visible()
    assert (await claude.tokens())["scope"] == "read write:sales"
