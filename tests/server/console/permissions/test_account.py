import time
from types import SimpleNamespace

import pyotp
import pytest
from playwright.async_api import expect

from server.access import admins
from server.console import sessions
from tests.server.console.harness import PASSWORD
from tests.support.browser import complaints_of, new_context, sign_in

NEW = "a brand new password"
CHANGE = {"action": "password", "new_password": NEW, "new_password_again": NEW}


@pytest.fixture
def code(monkeypatch):
    """A seed's code, so many steps from a clock that stands still."""
    now = int(time.time())
    monkeypatch.setattr(sessions, "time", SimpleNamespace(time=lambda: now))
    return lambda seed, steps=0: pyotp.TOTP(seed).at(now + 30 * steps)


async def test_in_a_browser_the_password_is_changed_and_an_authenticator_set_up_and_turned_off(
    server, browser, owner, new_visitor, code
):
    page = await (await new_context(browser)).new_page()
    complaints = complaints_of(page)
    await sign_in(page, server.console_url, "alice", PASSWORD)
    await page.goto(f"{server.console_url}/account")
    await page.get_by_label("Current password").fill(PASSWORD)
    await page.get_by_label("New password").fill(NEW)
    await page.get_by_label("The same again").fill(NEW)
    await page.get_by_role("button", name="Change the password").click()
    await expect(page.get_by_role("status")).to_contain_text("password is changed")
    assert not await owner.is_signed_in()

    await page.get_by_role("button", name="Set it up").click()
    seed = (await page.locator("#seed").text_content()).replace(" ", "")
    await page.get_by_label("Authenticator code").fill(code(seed))
    await page.get_by_label("Current password").fill(NEW)
    assert await page.get_by_alt_text("QR code").evaluate("image => image.decode().then(() => image.width)")
    await page.get_by_role("button", name="Turn it on").click()
    await expect(page.get_by_role("status")).to_contain_text("with a code too")
    assert (await new_visitor().sign_in("alice", NEW)).status == 403

    await page.locator("#authenticator").get_by_label("Current password").fill(NEW)
    await page.get_by_label("Authenticator code").fill(code(seed, 1))
    await page.get_by_role("button", name="Turn it off").click()
    await expect(page.get_by_role("status")).to_contain_text("password alone")
    assert (await new_visitor().sign_in("alice", NEW)).status == 200
    assert complaints == []


async def test_an_authenticator_needs_the_password_and_an_unspent_code(add_admin, signed_in, db, code):
    bob = await signed_in(await add_admin("bob"))
    bob.screen = await bob.post("/account", action="begin_totp")
    seed = bob.screen.hidden["seed"]
    right = {"password": PASSWORD, "code": code(seed)}

    async def has_totp_after(action, **form):
        await bob.post("/account", action=action, **right | form)
        return (await admins.get_admin(db, "bob")).has_totp

    assert (await bob.post("/account", action="enable_totp")).hidden["seed"] == seed  # no second scan
    for wrong in ({"password": NEW}, {"code": "x"}, {"seed": "A" * 32, "code": code("A" * 32)}):
        assert not await has_totp_after("enable_totp", **wrong)
    assert await has_totp_after("enable_totp")
    assert "already have" in (await bob.post("/account", action="enable_totp", **right)).text("error")
    for wrong in ({}, {"code": ""}, {"password": NEW, "code": code(seed, 1)}):
        assert await has_totp_after("disable_totp", **wrong)
    assert not await has_totp_after("disable_totp", code=code(seed, 1))


async def test_a_session_cannot_guess_the_password_without_limit(owner):
    statuses = [(await owner.post("/account", password=NEW, **CHANGE)).status for _ in range(10)]
    assert statuses == [400] * 10
    assert (await owner.post("/account", password=PASSWORD, **CHANGE)).status == 429


async def test_magentos_admins_are_sent_to_magento(owner, db):
    await db.execute(
        """UPDATE admins SET password_hash = NULL, magento_account = 'admin-5', magento_created_at = '',
                             stamp = '', checked_at = 'infinity'"""
    )
    assert "Magento manages your account" in (await owner.open("/account")).text()
    assert (await owner.post("/account", action="begin_totp")).status == 403
