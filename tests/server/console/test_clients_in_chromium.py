"""The pages about clients and connections, from an empty console to a narrowed connection and back."""

import pytest
from playwright.async_api import expect

from tests.server.console.harness import HOSTILE, NOTHING_OVERFLOWS, PASSWORD, Applicant, events, tools
from tests.support.browser import approve, complaints_of, enter_code, new_context, sign_in

NAME = HOSTILE + "W" * 20


@pytest.fixture(autouse=True)
def few_tools(use_tools):
    use_tools(
        {"name": "read_sales", "area": "sales"},
        {"name": "write_sales", "area": "sales", "writes": True},
        {"name": "read_products", "area": "products"},
    )


async def press(page, name, role="button"):
    async with page.expect_navigation():
        await page.get_by_role(role, name=name, exact=True).press("Enter")
    assert await page.evaluate(NOTHING_OVERFLOWS), page.url


async def confirm(page, name):
    await page.get_by_role("button", name=f"{name}…").press("Enter")
    await expect(page.locator(":popover-open [autofocus]")).to_be_focused()
    await press(page, name)


async def enter_sends_nothing(box):
    await box.evaluate("box => (box.form.onsubmit = (event) => { window.by = event.submitter.formMethod })")
    await box.press("Enter")
    assert await box.page.evaluate("window.by") == "dialog"
    await expect(box).to_be_focused()


async def test_a_clients_whole_life_by_keyboard(server, db, alice, add_admin, browser, new_http):
    await add_admin("bob", owner=True)
    page = await (await new_context(browser)).new_page()
    complaints = complaints_of(page)
    await sign_in(page, server.console_url, "alice", PASSWORD)
    await press(page, "Clients", "link")
    await press(page, "Create a client", "link")
    await page.get_by_label("Name").fill(NAME)
    await press(page, "Create")
    await expect(page.locator("h1")).to_have_text(NAME)
    secret = await page.locator("#secret").text_content()
    await expect(page.get_by_role("status").get_by_role("button")).to_have_attribute("data-copy", secret)
    await page.reload()
    await expect(page.locator("#secret")).to_have_count(0)
    assert len(await events(db, "client_created")) == 1

    await page.get_by_role("checkbox", name="alice").press("Space")
    await page.get_by_label("Replace").press("Space")
    await page.get_by_label("Addresses that").fill("127.0.0.1\n192.0.2.0/24")
    await press(page, "Save the rules")
    await expect(page.get_by_label("Addresses that")).to_have_value("127.0.0.1/32\n192.0.2.0/24")
    await confirm(page, "Rotate")
    client_page, client_id = page.url, await page.locator("#client-id").text_content()
    applicant = await Applicant(new_http(server.url, "127.0.0.1"), client_id).begin()
    applicant.identity["client_secret"] = await page.locator("#secret").text_content()

    await press(page, "Pair", "link")
    await enter_code(page, applicant.code)
    await page.locator("#shut summary").press("Enter")
    await page.locator("#shut").get_by_label("Products").press("Space")
    await expect(page.locator("#summary")).to_contain_text("1 tool,")
    await approve(page, ["write:sales"])
    token = (await applicant.tokens())["access_token"]
    assert await tools(server, token) == {"read_sales", "write_sales"}

    await page.goto(client_page)
    await press(page, "1 connection", "link")
    await press(page, NAME, "link")
    await confirm(page, "Mark for scripts")
    sales = page.get_by_role("group", name="Making changes").get_by_label("Sales")
    await sales.press("Space")
    await enter_sends_nothing(sales)
    await confirm(page, "Narrow")
    assert await tools(server, token) == {"read_sales"}
    await press(page, "Preview again")

    await page.goto(client_page)
    await confirm(page, "Disable")
    assert await tools(server, token) == 401
    await press(page, "Enable")
    assert await tools(server, token) == {"read_sales"}
    for admin in ("alice", "bob"):
        await page.get_by_role("checkbox", name=admin).press("Space")
    await press(page, "Save the rules")
    await expect(page.locator("#ending")).to_contain_text("would end 1 connection")
    await enter_sends_nothing(page.get_by_role("checkbox", name="bob"))
    assert await tools(server, token) == {"read_sales"}
    await press(page, "End and save")
    assert await tools(server, token) == 401
    await confirm(page, "Delete")
    await expect(page.get_by_role("heading", name="No clients yet")).to_be_visible()
    assert complaints == []


async def test_safeguards_and_set_up_on_a_phone_without_script(server, alice, browser, new_applicant):
    applicant = await new_applicant(NAME)
    context = await new_context(browser, viewport={"width": 320, "height": 640}, java_script_enabled=False)
    page, waiting = await context.new_page(), await context.new_page()
    await sign_in(page, server.console_url, "alice", PASSWORD)
    await page.goto(f"{server.console_url}/clients")
    await press(page, NAME, "link")
    await press(page, "All clients", "link")
    await press(page, "Safeguards for every client", "link")
    await press(page, "Require a window")
    await waiting.goto(str(applicant.http.build_request("GET", "/authorize", params=applicant.query).url))
    await expect(waiting.get_by_role("heading")).to_have_text("Pairing is closed")

    await page.goto(f"{server.console_url}/set-up?assistant=claude-code")
    await expect(page.locator("#steps")).to_contain_text("window is closed")
    await press(page, "Open for 10 minutes")
    await expect(page.locator(".assistants [aria-current]")).to_have_text("Claude Code ready")
    await waiting.reload()
    await expect(waiting.locator("#pairing-code")).to_be_visible()
    await waiting.close()

    await press(page, "Enter it here", "link")
    await enter_code(page, (await applicant.begin()).code)
    await approve(page)
    await press(page, "Close it now")
    token = (await applicant.tokens())["access_token"]

    await page.goto(f"{server.console_url}/clients/safeguards")
    await confirm(page, "Make a key")
    await expect(page.locator("#key")).to_contain_text("shk_")
    assert await tools(server, token) == 403
    await confirm(page, "Remove the key")
    for addresses, expected in [("192.0.2.0/24", 403), ("", {"read_sales", "read_products"})]:
        await page.get_by_label("Where any token").fill(addresses)
        await press(page, "Save the addresses")
        assert await tools(server, token) == expected
    await confirm(page, "Stop requiring it")

    await page.goto(f"{server.console_url}/connections")
    await page.get_by_label("Kind").select_option("paired")
    await press(page, "Filter")
    await press(page, NAME, "link")
    await confirm(page, "Revoke")
    assert await tools(server, token) == 401
