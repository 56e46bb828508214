from playwright.async_api import expect

import oauth
from server.access.roles import MANAGE_TOKENS
from tests.server.console.harness import HOSTILE, PASSWORD, events
from tests.support.browser import complaints_of, new_context, sign_in
from tests.support.mcp import Assistant


async def test_in_a_browser_a_token_is_made_shown_once_used_and_revoked(server, browser, alice, db):
    page = await (await new_context(browser)).new_page()
    complaints = complaints_of(page)
    await sign_in(page, server.console_url, "alice", PASSWORD)
    await page.get_by_role("link", name="Tokens").click()
    await page.locator("#name").fill(HOSTILE)
    await page.get_by_label("Expires").select_option("30")
    await page.get_by_role("checkbox", name="Sales").check()
    await page.get_by_role("button", name="Make the token").click()
    token = await page.locator("#token").text_content()
    await expect(page.locator("tbody td")).to_contain_text(["Changes: Sales", "never", "in 30 days"])

    script = Assistant(server.http, server.mcp_url, token)
    assert (await script.request("tools/list")).status_code == 200
    await page.reload()
    await expect(page.locator("#error")).to_have_count(0)
    await expect(page.locator("[data-label='Last used']")).not_to_have_text("never")
    await expect(page.locator("tbody th bdi").first).to_have_text(HOSTILE)
    assert token not in await page.content()
    assert [each["address"] for each in await events(db, "static_token_created")] == ["127.0.0.1"]
    assert token not in str(await db.fetch("SELECT detail::text FROM audit_log"))

    await page.get_by_role("button", name="Revoke…").click()
    await page.get_by_role("button", name="Revoke", exact=True).click()
    await expect(page.get_by_role("heading", name="No tokens")).to_be_visible()
    assert (await script.request("tools/list")).status_code == 401
    assert complaints == []


async def test_a_token_holds_no_more_than_its_admin_and_only_their_own_are_theirs(
    owner, add_admin, signed_in, db
):
    await owner.post("/tokens", name="alice's script", days="never")
    [hers] = await oauth.list_connections(db)
    admin = await add_admin("bob", MANAGE_TOKENS, "Magento_Catalog::categories")
    bob = await signed_in(admin)
    assert "alice's script" not in (await bob.open("/tokens")).text()
    assert (await bob.post("/tokens", revoke=str(hers.id))).status == 404

    form = {"name": "feed", "days": "7", "grant": "write:categories"}
    for slip, status in [
        ({"grant": "write:sales"}, 403),
        ({"grant": "all"}, 403),
        ({"days": "-1"}, 400),
        ({"name": " "}, 400),
        ({}, 200),
        ({}, 400),  # as when the page is reloaded
    ]:
        screen = await bob.post("/tokens", **form | slip)
        assert (screen.status, len(screen.all(id="token"))) == (status, status == 200)
    [his] = await oauth.list_connections(db, subject=admin.id)
    assert (his.scopes, his.for_scripts) == (["read", "write:categories"], False)
    assert "acts as bob" in (await owner.open("/tokens")).text()
