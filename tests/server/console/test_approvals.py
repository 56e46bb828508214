import pytest
from playwright.async_api import expect

from server.access.roles import APPROVE_CHANGES
from server.changes.schedules import run_due
from server.demo import Fault
from server.runtime import open_links
from tests.server.changes.scene import in_hours, is_write
from tests.server.console.harness import HOSTILE, PASSWORD
from tests.support.browser import new_context, sign_in


@pytest.fixture
async def order(shop):
    return await shop.order()


@pytest.fixture
def ask(server, assistant, order):
    """A change to the order that then awaits approval. Returns its id."""

    async def ask(tool="hold_order", rule=None, **arguments):
        server.configure(approval_rules=[{"areas": ["sales"], **(rule or {})}])
        preview = await assistant.preview(tool, order=order["increment_id"], **arguments)
        return (await assistant.confirm(preview))["change_id"]

    return ask


async def test_in_a_browser_an_admin_rejects_one_change_and_approves_another(
    server, browser, alice, ask, shop, order
):
    unwanted = await ask("add_order_comment", comment="Unwanted")
    await ask()
    async with await new_context(browser) as context:
        page = await context.new_page()
        await sign_in(page, server.console_url, "alice", PASSWORD)
        await page.goto(f"{server.console_url}/approvals?id={unwanted}")
        await page.get_by_role("button", name="Reject…").press("Enter")
        await expect(page.get_by_label("Reason")).to_be_focused()
        await page.keyboard.type("Ask first.\n")
        await expect(page.get_by_role("status")).to_have_text("Rejected Ask first.")

        await page.get_by_role("link", name="All approvals").click()
        await page.get_by_role("link", name=f"Put order {order['increment_id']} on hold").click()
        await expect(page.locator("del").first).to_have_text("new")
        await expect(page.locator("ins").first).to_have_text("holded")

        await page.get_by_role("button", name="Approve and apply").click()

        await expect(page.get_by_role("status")).to_have_text("Applied")
    assert (await shop.again(order))["state"] == "holded"


async def test_a_rejection_carries_its_reason_and_is_final(owner, ask, assistant, shop, order):
    change_id = await ask()
    await owner.open("/approvals", id=change_id)

    assert "Rejected" in (await owner.post("/approvals", decision="reject", note="Ask first.")).text("status")
    late = await owner.post("/approvals", decision="approve")

    assert (late.status, late.text("error")) == (
        409,
        f"{change_id} is not awaiting approval: it is rejected.",
    )
    assert (await assistant.call("get_change", change_id=change_id))["reason"] == "Ask first."
    assert (await shop.again(order))["state"] == "new"
    assert "Nothing waits" in (await owner.open("/approvals")).text()


async def test_the_assistants_words_stay_text(owner, ask):
    screen = await owner.open("/approvals", id=await ask("add_order_comment", comment=HOSTILE))
    assert HOSTILE in screen.text()
    assert not screen.all("img")
    assert len(screen.all("script")) == 1


async def test_a_change_is_hidden_from_an_approver_whose_role_could_not_make_it(add_admin, signed_in, ask):
    change_id = await ask()
    junior = await signed_in(await add_admin("junior", APPROVE_CHANGES))

    assert "Nothing waits" in (await junior.open("/approvals")).text()
    assert (await junior.open("/approvals", id=change_id)).status == 404
    assert (await junior.post("/approvals", id=change_id, decision="approve")).status == 404


async def test_whoever_asked_may_not_approve_where_a_rule_says_so(server, alice, owner, ask, assistant):
    assistant.token = (await server.assistant(admin_id=alice.id)).token
    screen = await owner.open("/approvals", id=await ask(rule={"by_another_admin": True}))

    assert "Someone other than alice" in screen.text()
    assert not screen.all("button", value="approve")
    assert (await owner.post("/approvals", decision="approve")).status == 409


async def test_a_person_settles_an_unknown_outcome(server, browser, owner, assistant, order, demo, db):
    preview = await assistant.preview("hold_order", order=order["increment_id"])
    demo.inject(Fault(drop=True), is_write)
    await assistant.confirm(preview)
    assert not (await owner.open("/approvals", id=preview["plan_id"])).all("button", value="happened")
    await db.execute("UPDATE changes SET settle_at = NULL")

    assert "outcome unknown" in (await owner.open("/approvals")).text()
    page = await (await new_context(browser)).new_page()
    await sign_in(page, server.console_url, "alice", PASSWORD)
    await page.goto(f"{server.console_url}/approvals?id={preview['plan_id']}")
    await page.get_by_role("button", name="It did not happen").click()

    await expect(page.get_by_role("status")).to_contain_text("alice found that it was not carried out")


async def test_a_person_dismisses_the_alert_of_a_blocked_schedule(
    server, browser, alice, assistant, order, db
):
    number = order["increment_id"]
    await assistant.confirm(await assistant.preview("hold_order", order=number, apply_at=in_hours(1)))
    await db.execute("UPDATE changes SET due_at = now(); UPDATE oauth_connections SET scopes = '{read}'")
    async with open_links(server.runtime) as links:
        await run_due(links)

    async with await new_context(browser) as context:
        page = await context.new_page()
        await sign_in(page, server.console_url, "alice", PASSWORD)
        await page.goto(f"{server.console_url}/approvals")
        await page.get_by_role("link", name=f"Put order {number} on hold").click()
        await page.get_by_role("button", name="Dismiss the alert").click()
        await page.get_by_role("link", name="All approvals").click()

        await expect(page.get_by_text("Nothing waits")).to_be_visible()
