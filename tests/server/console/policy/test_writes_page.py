import pytest
from playwright.async_api import expect

from server.access.roles import STOP_WRITES
from server.changes import switch
from server.console import PAGES
from tests.server.changes.scene import in_hours, resume_writes, sent, stop_writes
from tests.server.console.harness import HOSTILE, events


@pytest.mark.live
async def test_by_keyboard_writes_are_stopped_and_resumed(server, page, press, assistant, number):
    preview = await assistant.preview("hold_order", order=number)
    await press("Menu")
    await page.get_by_role("link", name="Stop writes").press("Enter")
    await press("Stop all writes…")
    await expect(page.get_by_label("Reason")).to_be_focused()
    await page.keyboard.type(f"{HOSTILE}\n")
    await expect(page.locator("#state q")).to_have_text(HOSTILE)
    assert HOSTILE in await assistant.refusal("apply_change", plan_id=preview["plan_id"])

    await page.goto(f"{server.console_url}/connections")
    await expect(page.locator("#writes-stopped")).to_contain_text("alice stopped them")
    await expect(page.locator("#writes-stopped q")).to_have_text(HOSTILE)
    await page.locator("#writes-stopped a").press("Enter")
    await press("Resume writes…")
    await expect(page.get_by_role("button", name="Keep them stopped")).to_be_focused()
    await page.keyboard.press("Tab")
    await page.keyboard.press("Enter")
    await expect(page.get_by_role("heading", name="Writes are on")).to_be_visible()
    await expect(page.locator("#history tbody th")).to_contain_text(["Resumed", "Stopped"])
    assert (await assistant.confirm(preview))["status"] == "applied"


async def test_every_page_tells_every_admin_and_only_some_may_resume(owner, add_admin, signed_in, db):
    clerk, ops = [await signed_in(await add_admin(*each)) for each in (["clerk"], ["oz", STOP_WRITES])]
    await stop_writes(db)
    for path in {each.path for each in PAGES if each.get and each.menu} - {"/writes"} | {"/catalogue/tool"}:
        assert "stocktaking" in (await owner.open(path)).text("writes-stopped")
    assert not (await clerk.open("/connections")).text("writes-stopped").endswith("Resume")
    assert (await clerk.post("/writes", writes="resume")).status == 403
    assert (await ops.post("/writes", writes="perhaps")).status == 400
    assert await switch.current(db)

    assert "Writes are on" in (await ops.post("/writes", writes="resume")).text("state")
    assert not (await clerk.open("/connections")).all(id="writes-stopped")
    [entry] = await events(db, "writes_resumed")
    assert (entry["admin"], entry["detail"]["stopped_by"]) == ("oz", "operator")


async def test_it_counts_what_waits(server, owner, assistant, shop, number, db):
    await assistant.confirm(await assistant.preview("hold_order", order=number, apply_at=in_hours(1)))
    server.configure(approval_rules=[{"tools": ["cancel_order"]}])
    await assistant.confirm(await assistant.preview("cancel_order", order=number))
    await stop_writes(db)
    assert (await owner.open("/writes")).text("backlog") == (
        "0 jobs paused 0 schedules due 1 schedule for later 1 change to approve"
    )


async def test_an_undo_from_the_console_waits_too(owner, assistant, number, db, demo):
    held = await assistant.apply("hold_order", order=number)
    await stop_writes(db)
    await owner.open("/history", id=held["change_id"])
    owner.screen = await owner.post("/history", id=held["change_id"], action="undo")
    assert "stopped all changes" in (await owner.post("/history", action="confirm")).text("error")
    assert sent(demo, "/unhold") == 0
    await resume_writes(db)
    assert (await owner.post("/history", action="confirm")).text("status") == "Applied"
    assert sent(demo, "/unhold") == 1
