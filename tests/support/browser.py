"""Real Chromium, and what an admin does with it in the console. It reaches nothing but loopback."""

import shutil

import pytest
from playwright.async_api import async_playwright, expect

DEADLINE = 60_000  # milliseconds; generous, since it only matters when a test is failing


@pytest.fixture
async def browser():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(
            executable_path=shutil.which("chromium-headless-shell") or shutil.which("chromium"),
            args=[
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
                "--no-proxy-server",
            ],
        )
        expect.set_options(timeout=DEADLINE)
        yield browser
        await browser.close()


async def new_context(browser, **options):
    """A browser profile of its own, which accepts the tests' certificates."""
    context = await browser.new_context(ignore_https_errors=True, **options)
    context.set_default_timeout(DEADLINE)
    return context


def complaints_of(page):
    """A list that fills with script errors, and with whatever the page's policy blocks."""
    found = []
    # Chromium's notes of lower levels depend on timing, as when a key is pressed before autofocus.
    page.on("console", lambda message: message.type == "error" and found.append(message.text))
    page.on("pageerror", found.append)
    return found


async def sign_in(page, console_url, admin, password):
    """Leaves the page where a pairing code is entered."""
    await page.goto(console_url)
    await page.get_by_label("Name").fill(admin)
    await page.get_by_label("Password").fill(password)
    await page.get_by_role("button", name="Sign in").click()
    await page.get_by_label("Pairing code").wait_for()


async def enter_code(page, code):
    """Leaves the page on the review screen."""
    await page.get_by_label("Pairing code").fill(code)
    await page.get_by_role("button", name="Review").click()
    await page.get_by_role("button", name="Approve").wait_for()


async def approve(page, grants=(), profile=None):
    """`read` is always granted; `grants` are ticked on top of it."""
    if profile:
        await page.get_by_label("Profile").select_option(profile)
    for grant in grants:
        await page.locator(f'input[name="grant"][value="{grant}"]').check()
    await page.get_by_role("button", name="Approve").click()
    await page.get_by_role("heading", name="Approved").wait_for()


async def pair(browser, console_url, admin, password, code, grants=(), profile=None):
    """The admin's whole part, in a profile of their own: sign in, enter the code and approve."""
    async with await new_context(browser) as context:
        page = await context.new_page()
        await sign_in(page, console_url, admin, password)
        await enter_code(page, code)
        await approve(page, grants, profile)
