import pytest
from playwright.async_api import expect

from server.access.roles import PAIR_CLIENTS, SEE_HEALTH
from server.console.health import report
from server.db.presence import announce_keeper
from server.demo import Fault
from server.magento.model import StoreModel
from server.mirror import state
from tests.server.console.harness import HOSTILE, PASSWORD
from tests.support.browser import complaints_of, new_context, sign_in
from workers.board import CRASHED, RELOAD_FAILED, Board
from workers.messages import Response
from workers.pool import Phase


@pytest.fixture
def demo_options():
    return {"orders": 1}


async def test_in_chromium_faults_come_first_with_their_fixes_and_go_once_mended(
    server, alice, assistant, shop, demo, db, browser
):
    server.configure(approval_rules=[{"tools": ["hold_order"]}])
    for _ in range(2):
        order = (await shop.order())["increment_id"]
        held = await assistant.confirm(await assistant.preview("hold_order", order=order))
    await db.execute("UPDATE changes SET status = 'outcome_unknown' WHERE id = $1", held["change_id"])
    await state.begin(db, server.runtime)
    await state.save(db, trouble=HOSTILE)
    page = await (await new_context(browser)).new_page()
    complaints = complaints_of(page)
    await sign_in(page, server.console_url, "alice", PASSWORD)
    demo.inject(Fault(answer=Response.json({"message": HOSTILE}, 400)), times=None)

    await page.get_by_role("link", name="Health").press("Enter")
    await expect(page.get_by_role("status")).to_contain_text("4 faults to mend.")
    await expect(page.locator(".checkup h2")).to_have_text(
        ["Store", "Keeper", "Mirror", "Changes", "Companion", "Permissions", "Database", "Workers"]
    )
    for subject, said in [
        ("store", HOSTILE),
        ("mirror", HOSTILE),
        ("keeper", "Start the daemon"),
        ("changes", "Only a person can tell the outcome of 1 change"),
        ("changes", "Approval is wanted for 1 change"),
        ("companion", "storehand companion export"),
    ]:
        await expect(page.locator(f"#health-{subject}")).to_contain_text(said)
    await expect(page.get_by_role("link", name="Open Approvals")).to_have_attribute("href", "/approvals")
    await page.set_viewport_size({"width": 390, "height": 800})
    assert await page.evaluate("document.documentElement.scrollWidth <= 390")

    demo.clear_faults()
    await announce_keeper(db)
    await db.execute("DELETE FROM changes")
    await state.save(db, trouble=None, backfilled=True)
    await page.get_by_role("button", name="Check again").press("Enter")
    await expect(page.get_by_role("status")).to_contain_text("No fault.")
    assert not complaints


async def test_it_has_its_own_right_and_links_only_to_what_the_admin_may_open(add_admin, signed_in):
    without = await signed_in(await add_admin("pat", PAIR_CLIENTS))
    assert (await without.open("/health")).status == 403
    screen = await (await signed_in(await add_admin("olga", SEE_HEALTH))).open("/health")
    assert "It is not installed" in screen.text("health-companion")
    assert not screen.all("a", href="/companion")


async def test_a_store_that_hangs_and_was_never_read_does_not_hold_the_page(server, owner, demo, monkeypatch):
    monkeypatch.setattr(report, "STORE_SECONDS", 0.05)
    server.configure(StoreModel())
    demo.inject(Fault(hang=True), times=None)
    said = (await owner.open("/health")).text("health-store")
    assert "did not answer within" in said
    assert "not been read yet" in said


async def test_missing_permissions_are_listed(server, owner, products_only):
    server.configure(await products_only.model())
    said = (await owner.open("/health")).text("health-permissions")
    assert "lacks Magento_Sales::actions_view" in said
    assert "cache:clean config_webservice" in said


async def test_crowded_and_lost_workers_and_failed_reloads_are_noted(server, owner, monkeypatch):
    board = Board()
    monkeypatch.setattr("server.doctor.capacity.BOARD", board)
    server.configure(max_workers=2)
    for _ in range(2):
        board.post(board.claim(0), Phase.SERVING)
    board.tally.add(CRASHED, 3)
    board.tally.add(RELOAD_FAILED)
    said = (await owner.open("/health")).text("health-workers")
    for words in ("2 serving", "Raise max_workers", "3 crashed or killed", "Reloads that failed"):
        assert words in said
