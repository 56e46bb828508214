from decimal import Decimal

from playwright.async_api import expect

from server.access import role_editing
from server.access.roles import EVERYTHING, MANAGE_ROLES, PAIR_CLIENTS, SEE_JOBS
from tests.server.console.harness import HOSTILE, PASSWORD, events
from tests.support.browser import complaints_of, new_context, sign_in

CANCEL = "Magento_Sales::cancel"


async def test_in_a_browser_a_role_is_copied_edited_and_deleted(server, browser, alice, db):
    support = await role_editing.find_role(db, "support")
    page = await (await new_context(browser)).new_page()
    complaints = complaints_of(page)
    await sign_in(page, server.console_url, "alice", PASSWORD)
    await page.get_by_role("link", name="Roles").click()
    await page.get_by_role("link", name="support").click()
    await page.get_by_role("button", name="Copy").click()
    await page.locator("#name").fill("desk")
    await page.get_by_label("Refunds a day").fill("250")
    await page.get_by_label("See jobs").uncheck()
    await page.locator("#rights-sales summary").click()
    await page.get_by_label(CANCEL).uncheck()
    await page.get_by_label("Other rights").fill("Magento_Sales::emails, Acme_Loyalty::points\n")
    await page.locator("#withheld-sales summary").click()
    await page.locator("[name=withhold][value=hold_order]").check()
    await page.get_by_role("button", name="Create the role").click()
    await expect(page.get_by_role("status")).to_contain_text("is saved")

    desk = await role_editing.find_role(db, "desk")
    assert desk.resources - support.resources == {"Magento_Sales::emails", "Acme_Loyalty::points"}
    assert {SEE_JOBS, CANCEL} <= support.resources - desk.resources
    assert (desk.withheld_tools, desk.daily_refund_limit) == ({"hold_order"}, Decimal(250))

    await page.get_by_label("Only read the store").check()
    async with page.expect_navigation():
        await page.get_by_role("button", name="Save").click()
    edited = await role_editing.find_role(db, "desk")
    assert (edited.read_only, edited.resources, edited.withheld_tools) == (
        True,
        desk.resources,
        {"hold_order"},
    )

    await page.get_by_role("button", name="Delete…").click()
    await page.get_by_role("button", name="Delete", exact=True).click()
    await expect(page.get_by_role("status")).to_have_text("The role is deleted.")
    for event in ("role_added", "role_changed", "role_removed"):
        assert [(each["admin"], each["detail"]["role"]) for each in await events(db, event)] == [
            ("alice", "desk")
        ]
    assert complaints == []


async def test_nobody_makes_or_touches_a_role_beyond_their_own(add_admin, signed_in, db):
    await add_admin("junior", PAIR_CLIENTS)
    await db.execute(
        "INSERT INTO roles (name, resources, magento_id) VALUES ($1, '{}', 2)", f"magento:{HOSTILE}"
    )
    bob = await signed_in(await add_admin("bob", MANAGE_ROLES, PAIR_CLIENTS))
    before = await role_editing.list_roles(db)

    for right in (EVERYTHING, CANCEL):
        await bob.open("/roles", new="1")
        assert "disabled" in bob.screen.all("input", value=right)[0].attributes
        assert (await bob.post("/roles", name="wider", right=right)).status == 403
        await bob.open("/roles", role="role of junior")
        assert (await bob.post("/roles", right=[PAIR_CLIENTS, right])).status == 403
    for role in ("owner", "support", "role of bob", f"magento:{HOSTILE}"):
        screen = await bob.open("/roles", role=role)
        assert (bool(screen.text("obstacle")), screen.all("img")) == (True, [])
        for form in ({"right": PAIR_CLIENTS}, {"delete": "1"}):
            assert (await bob.post("/roles", **form)).status == 403
    assert await role_editing.list_roles(db) == before


async def test_a_slip_keeps_what_was_typed_and_a_stale_form_overwrites_nothing(owner, add_admin, db):
    await add_admin("bob")
    before = await role_editing.list_roles(db)
    for slip, words in [
        ({"name": "Desk!"}, "small letters"),
        ({"name": "support"}, "already a role"),
        ({"right": [CANCEL, HOSTILE]}, "no ACL resource"),
        ({"right": [CANCEL, "A_b::" + "c" * 300]}, "at most"),
        ({"withhold": "cancel_ordre"}, "Did you mean 'cancel_order'"),
        ({"refund_limit": "1e9"}, "refund limit"),
    ]:
        screen = await owner.post("/roles", **{"name": "desk", "right": CANCEL, **slip})
        assert (screen.status, words in screen.text("error"), screen.all("img")) == (400, True, [])
        assert "checked" in screen.all("input", value=CANCEL)[0].attributes
    await owner.open("/roles", role="role of bob")
    assert "Give another role to bob" in (await owner.post("/roles", delete="1")).text("error")
    assert await role_editing.list_roles(db) == before

    await owner.post("/roles", right=PAIR_CLIENTS)
    assert "Someone has changed" in (await owner.post("/roles", right=CANCEL)).text("error")
    assert (await role_editing.find_role(db, "role of bob")).resources == {PAIR_CLIENTS}
