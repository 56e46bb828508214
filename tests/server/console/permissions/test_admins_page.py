import pytest
from playwright.async_api import expect

from server.access import admins
from server.access.roles import EVERYTHING, MANAGE_ADMINS, MANAGE_ROLES, PAIR_CLIENTS
from tests.server.console.harness import HOSTILE, PASSWORD, events
from tests.support.browser import complaints_of, new_context, sign_in

NEW = "a brand new password"
TWICE = {"new_password": NEW, "new_password_again": NEW}
ACTIONS = ("role", "password", "clear_totp", "disable", "enable", "remove")


@pytest.fixture
async def from_magento(db):
    await db.execute("INSERT INTO roles (name, resources, magento_id) VALUES ('magento:Clerks #2', '{}', 2)")
    return await db.fetchval(
        """INSERT INTO admins (name, role, magento_account, magento_created_at, stamp, checked_at)
           VALUES ('magento:ada', 'magento:Clerks #2', 'admin-5', '', '', 'infinity') RETURNING id"""
    )


async def stored(db):
    return await db.fetch("SELECT * FROM admins ORDER BY id")


async def test_in_a_browser_an_admin_is_added_managed_and_removed(server, browser, alice, db, new_visitor):
    page = await (await new_context(browser, viewport={"width": 390, "height": 800})).new_page()
    complaints = complaints_of(page)

    async def press(*buttons, then):
        for name in buttons:
            await page.get_by_role("button", name=name, exact=True).click()
        await expect(page.get_by_role("status")).to_contain_text(then)
        assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    async def type_password(password):
        for field in await page.locator("[type=password]").all():
            await field.fill(password)

    await sign_in(page, server.console_url, "alice", PASSWORD)
    await page.goto(f"{server.console_url}/admins")
    await page.get_by_label("Name").fill(HOSTILE)
    await page.get_by_label("Role").select_option("support")
    await type_password(PASSWORD)
    await press("Add the admin", then="is added")
    await expect(page.locator("h1")).to_have_text(HOSTILE)

    await admins.enable_totp(
        db, server.runtime.oauth, server.runtime.keyring, await admins.get_admin(db, HOSTILE)
    )
    await page.get_by_label("Role").select_option("catalog")
    await press("Change the role", then="role is changed")
    await type_password(NEW)
    await press("Reset the password", then="password is reset")
    await press("Clear the authenticator…", "Clear it", then="password alone")
    them = new_visitor()
    await them.sign_in(HOSTILE, NEW)
    assert "with the role catalog" in (await them.open("/account")).text()
    await press("Disable…", "Disable", then="are disabled")
    assert not await them.is_signed_in()
    await press("Enable", then="can sign in again")
    await press("Remove…", "Remove", then="is removed")

    await expect(page.locator("tbody tr")).to_have_count(1)
    trail = await db.fetch("SELECT * FROM audit_log WHERE detail->>'admin' = $1 ORDER BY id", HOSTILE)
    assert [entry["event"].removeprefix("admin_") for entry in trail] == [
        *("added", "role_changed", "password_changed", "totp_disabled", "deactivated", "activated", "removed")
    ]
    assert {(entry["admin"], entry["address"]) for entry in trail} == {("alice", "127.0.0.1")}
    assert complaints == []


async def test_nobody_manages_themselves_magentos_or_someone_who_holds_more(
    alice, add_admin, signed_in, from_magento, db
):
    admin = await add_admin("bob", MANAGE_ADMINS, PAIR_CLIENTS)
    sideways = await add_admin("cy", MANAGE_ROLES)
    bob, before = await signed_in(admin), await stored(db)
    assert "Managed in Magento" in (await bob.open("/admins")).text()
    for target, why in [
        (alice.id, EVERYTHING),
        (sideways.id, MANAGE_ROLES),
        (admin.id, "This is you"),
        (from_magento, "Magento's account"),
    ]:
        screen = await bob.open("/admins", id=target)
        assert (why in screen.text("obstacle"), screen.all("button", name="action")) == (True, [])
        for action in ACTIONS:
            screen = await bob.post("/admins", id=target, action=action, role=admin.role.name, **TWICE)
            assert (screen.status, why in screen.text("error")) == (403, True)
    assert await stored(db) == before
    assert len(await events(db, "console_refused")) == 4 * len(ACTIONS)


async def test_nobody_gives_out_a_role_beyond_their_own(add_admin, signed_in, from_magento, db):
    junior = await add_admin("junior", PAIR_CLIENTS)
    bob, before = await signed_in(await add_admin("bob", MANAGE_ADMINS, PAIR_CLIENTS)), await stored(db)
    offered = [each.attributes["value"] for each in (await bob.open("/admins")).all("option")]
    assert offered == ["", "role of bob", "role of junior"]
    for role, status in [("owner", 403), ("support", 403), ("magento:Clerks #2", 400), ("none such", 400)]:
        assert (await bob.post("/admins", name="new", role=role, **TWICE)).status == status
        assert (await bob.post("/admins", id=junior.id, action="role", role=role)).status == status
    assert await stored(db) == before


async def test_the_last_owner_stays_whoever_asks(alice, add_admin, signed_in, db):
    deputy, before = await signed_in(await add_admin("deputy", EVERYTHING)), await stored(db)
    for action in ("role", "disable", "remove"):
        screen = await deputy.post("/admins", id=alice.id, action=action, role="ops")
        assert "last owner" in screen.text("error")
    assert await stored(db) == before

    await add_admin("heir", owner=True)
    assert "is removed" in (await deputy.post("/admins", id=alice.id, action="remove")).text()


async def test_a_slip_is_named_and_no_password_comes_back(owner, db):
    for slip, words in [
        ({"name": "ALICE"}, "already an admin"),
        ({"name": "magento:bob"}, "kept for Magento"),
        ({"new_password_again": "another long password"}, "differ"),
        ({"new_password": "short", "new_password_again": "short"}, "12 to"),
    ]:
        screen = await owner.post("/admins", **{"name": "bob", "role": "ops", **TWICE, **slip})
        assert (screen.status, words in screen.text("error"), NEW in screen.response.text) == (
            400,
            True,
            False,
        )
    assert len(await stored(db)) == 1
