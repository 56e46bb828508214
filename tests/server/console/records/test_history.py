import asyncio

import pytest
from playwright.async_api import expect

from server.access import admins
from server.access.roles import SEE_HISTORY
from tests.server.changes.scene import sent
from tests.server.console.harness import HOSTILE, PASSWORD, events
from tests.server.tools.bulk.scene import set_price
from tests.support.browser import complaints_of, new_context, sign_in

HOLD, UNHOLD = "Magento_Sales::hold", "Magento_Sales::unhold"


@pytest.fixture
async def order(shop):
    return await shop.order()


@pytest.fixture
async def hold(assistant, order):
    return (await assistant.apply("hold_order", order=order["increment_id"]))["change_id"]


async def preview_undo(visitor, change_id):
    await visitor.open("/history", id=change_id)
    visitor.screen = await visitor.post("/history", id=change_id, action="undo")
    return visitor.screen


def summaries(screen):
    return [each.text for each in screen.all("a") if each.attributes["href"].startswith("/history?id=")]


@pytest.mark.live
async def test_in_a_browser_a_change_is_found_read_and_undone(
    server, browser, alice, assistant, hold, shop, order, db
):
    await assistant.apply("add_order_comment", order=order["increment_id"], comment=HOSTILE)
    page = await (await new_context(browser, viewport={"width": 390, "height": 800})).new_page()
    complaints = complaints_of(page)
    await sign_in(page, server.console_url, "alice", PASSWORD)
    await page.goto(f"{server.console_url}/history")
    await page.locator("tbody a").first.click()
    await expect(page.locator("ins").first).to_have_text(HOSTILE)
    await expect(page.get_by_role("button", name="Undo…")).to_have_count(0)

    await page.get_by_role("link", name="All changes").click()
    await page.get_by_label("Tool").select_option("hold_order")
    await page.get_by_label("Record").fill(order["increment_id"])
    await page.get_by_label("Record").press("Enter")
    await expect(page.locator("tbody tr")).to_have_count(1)
    await page.locator("tbody a").click()
    await expect(page.locator("ins").first).to_have_text("holded")
    await page.get_by_role("button", name="Undo…").click()
    await expect(page.get_by_role("status")).to_contain_text("Preview of the undo")
    assert (await shop.again(order))["state"] == "holded"
    await page.get_by_role("button", name="Apply the undo").click()
    await expect(page.get_by_role("status")).to_have_text("Applied")
    await page.get_by_role("link", name=hold).click()
    await expect(page.locator("#undone")).to_be_visible()

    assert (await shop.again(order))["state"] == "new"
    undo = (await events(db, "change_applied"))[-1]
    assert (undo["admin"], undo["client"], undo["detail"]["undoes"]) == ("alice", "console", hold)
    assert complaints == []


async def test_an_undo_is_applied_once_and_only_by_whoever_previewed_it(
    owner, add_admin, signed_in, hold, demo
):
    plan_id = (await preview_undo(owner, hold)).hidden["id"]
    bob = await signed_in(await add_admin("bob", owner=True))
    assert (await bob.post("/history", id=plan_id, action="confirm")).status == 404

    screens = await asyncio.gather(*(owner.post("/history", action="confirm") for _ in range(2)))
    assert [screen.text("status") for screen in screens] == ["Applied", "Applied"]
    assert sent(demo, "/unhold") == 1
    assert "already been undone" in (await preview_undo(bob, hold)).text("error")


async def test_an_undo_never_overwrites_a_later_edit(owner, assistant, shop):
    change = await assistant.apply("update_product", sku=shop.sku, attributes={"price": "31.00"})
    await preview_undo(owner, change["change_id"])
    await set_price(shop, shop.sku, 44)

    confirmed = await owner.post("/history", action="confirm")
    for screen in (confirmed, await preview_undo(owner, change["change_id"])):
        assert (screen.status, "overwriting a later edit" in screen.text("error")) == (409, True)
    assert (await shop.get("products/{}", shop.sku))["price"] == 44


@pytest.mark.live
async def test_an_undo_waits_for_approval_where_a_rule_covers_it(server, owner, hold, shop, order):
    server.configure(approval_rules=[{"areas": ["sales"]}])
    preview = await preview_undo(owner, hold)
    assert preview.all("button", value="confirm")[0].text == "Ask for approval"
    assert "Waiting for approval" in (await owner.post("/history", action="confirm")).text("status")
    assert (await shop.again(order))["state"] == "holded"

    assert (await owner.post("/approvals", decision="approve")).text("status") == "Applied"
    assert (await shop.again(order))["state"] == "new"


async def test_no_undo_goes_out_while_writes_are_stopped_or_off(server, owner, hold, db, demo):
    await preview_undo(owner, hold)
    server.configure(allow_writes=False)
    assert "writes are switched off" in (await owner.post("/history", action="confirm")).text("error")
    assert not (await owner.open("/history", id=hold)).all("button", value="undo")
    assert sent(demo, "/unhold") == 0


async def test_a_role_sees_and_undoes_only_what_it_could_have_done(server, add_admin, signed_in, hold, db):
    admin = await add_admin("bob", SEE_HISTORY)
    bob = await signed_in(admin)
    assert summaries(await bob.open("/history")) == []
    assert (await bob.open("/history", id=hold)).status == 404
    assert (await preview_undo(bob, hold)).status == 404

    await db.execute(
        "INSERT INTO roles (name, resources, read_only) VALUES ('reader', $1, true)",
        [SEE_HISTORY, HOLD, UNHOLD],
    )
    await admins.set_role(db, server.runtime.oauth, admin, "reader")
    assert len(summaries(await bob.open("/history"))) == 1
    assert "only reads" in (await preview_undo(bob, hold)).text("error")


@pytest.mark.live
async def test_personal_data_needs_a_role_that_could_look_it_up(
    owner, assistant, add_admin, signed_in, order
):
    edit = {
        "order": order["increment_id"],
        "address_type": "shipping",
        "address": {"lastname": "Quillfeather"},
    }
    change_id = (await assistant.apply("update_order_address", **edit))["change_id"]
    assert "Quillfeather" in (await owner.open("/history", id=change_id)).text()

    bob = await signed_in(await add_admin("bob", SEE_HISTORY, "Magento_Sales::actions_edit"))
    for screen in (await bob.open("/history", id=change_id), await preview_undo(bob, change_id)):
        assert (screen.status, "[name:" in screen.text()) == (200, True)
        assert "Quillfeather" not in screen.response.text


async def test_the_list_is_filtered_and_paged(owner, hold, db):
    await db.execute(
        """CREATE TEMPORARY TABLE copies AS SELECT c.*, n FROM changes c, generate_series(1, 30) n;
           UPDATE copies SET id = 'ch_' || n, admin = 'zoe', created_at = '2001-02-03 12:00Z';
           ALTER TABLE copies DROP n; INSERT INTO changes SELECT * FROM copies"""
    )
    first = await owner.open("/history", admin="ZOE")
    [onward] = [each.attributes["href"] for each in first.all("a") if each.text == "Next"]
    assert (len(summaries(first)), len(summaries(await owner.open(onward)))) == (25, 5)
    for query, count in [
        ({"page": "99"}, 6),
        ({"page": "x"}, 25),
        ({"created_from": "2001-02-04"}, 1),
        ({"created_to": "2001-02-02"}, 0),
        ({"status": "failed"}, 0),
        ({"about": HOSTILE}, 0),
    ]:
        screen = await owner.open("/history", **query)
        assert (screen.status, len(summaries(screen)), screen.all("img")) == (200, count, []), query
    for query in ({"status": "odd"}, {"created_to": "soon"}, {"admin": "x" * 300}):
        screen = await owner.open("/history", **query)
        assert (screen.status, next(iter(query)) in screen.text("error")) == (400, True)
