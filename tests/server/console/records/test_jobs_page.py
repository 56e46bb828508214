from playwright.async_api import expect

from server.access.caller import local_caller
from server.access.roles import SEE_JOBS
from server.changes import jobs, switch
from server.changes.batches import running
from tests.server.console.harness import PASSWORD
from tests.server.tools.bulk.scene import TOOL, day, held, many
from tests.support.browser import complaints_of, new_context, sign_in


async def queue(assistant, skus, **timing):
    preview = await assistant.preview(TOOL, rows=[{"sku": sku, "price": "7.00"} for sku in skus], **timing)
    return (await assistant.confirm(preview))["change_id"]


async def test_in_a_browser_one_job_is_cancelled_and_another_followed_and_undone(
    server, browser, alice, assistant, demo, monkeypatch
):
    monkeypatch.setattr(running, "_PICK_UP_SECONDS", 0)
    skus = many(demo, 5)
    await queue(assistant, skus[:3])
    await queue(assistant, skus[3:], apply_at=day(server, 2))
    page = await (await new_context(browser)).new_page()
    complaints = complaints_of(page)
    await sign_in(page, server.console_url, "alice", PASSWORD)
    await page.get_by_role("link", name="Jobs").click()
    await expect(page.locator("tbody tr")).to_contain_text(["0 of 3 rows", "0 of 2 rows"])

    await page.get_by_role("button", name="Cancel…").last.click()
    await page.get_by_role("button", name="Cancel the change").click()
    await expect(page.get_by_role("status")).to_contain_text("Cancelled by alice")
    await page.get_by_role("link", name="All jobs").click()
    async with server.keeping():
        await page.get_by_role("row", name="applied").get_by_role("link").click()  # with no reload
        assert [float(held(demo, sku)) for sku in skus] == [7, 7, 7, 10, 10]
        await page.get_by_role("button", name="Undo…").click()
        await page.get_by_role("button", name="Apply the undo").click()
        await expect(page.get_by_role("status")).to_contain_text("3 applied")
    assert {float(held(demo, sku)) for sku in skus} == {10}
    assert complaints == []


async def test_who_sees_a_job_and_who_may_cancel_it(
    owner, add_admin, signed_in, assistant, shop, db, monkeypatch
):
    monkeypatch.setattr(jobs, "_PATIENCE_SECONDS", 0.001)
    order = (await shop.order())["increment_id"]
    comment = await assistant.apply("add_order_comment", order=order, comment="No job")
    parcels = {"rows": [{"order": order, "tracking_number": "T1"}], "carrier_code": "ups"}
    job = (await assistant.confirm(await assistant.preview("bulk_ship_orders", **parcels)))["change_id"]

    stranger = await signed_in(await add_admin("bob", SEE_JOBS))
    assert "No jobs" in (await stranger.open("/jobs")).text()
    assert (await stranger.post("/jobs", id=job, action="cancel")).status == 404
    packer = await signed_in(await add_admin("cy", SEE_JOBS, "Magento_Sales::ship", "Magento_Sales::comment"))
    screen = await packer.open("/jobs")
    assert (len(screen.all("progress")), screen.all("button", value="cancel")) == (1, [])
    assert "can cancel" in (await packer.post("/jobs", id=job, action="cancel")).text("error")
    # The right to see jobs is no way to the rest of the history, nor to its undo.
    assert (await packer.open("/jobs", id=comment["change_id"])).status == 404
    assert (await packer.post("/jobs", id=job, action="undo")).status == 400

    await switch.stop(db, await local_caller(db, None, ()))
    assert "Waits until writes resume" in (await owner.open("/jobs")).text()
    assert "1 cancelled" in (await owner.post("/jobs", action="cancel")).text("status")
    assert "0 of 1 row" in (await owner.open("/jobs")).text()
