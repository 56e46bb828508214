from playwright.async_api import expect

from tests.server.console.harness import HOSTILE, PASSWORD
from tests.server.tools.bulk.scene import TOOL, held, many
from tests.support.browser import new_context, sign_in


async def test_an_admin_pages_through_all_rows_and_approves(server, assistant, browser, alice, demo):
    skus = many(demo, 230)
    server.configure(default_approvals=["many_rows"])
    rows = [{"sku": sku, "price": f"{6 + number / 50:.2f}", "quantity": 9} for number, sku in enumerate(skus)]
    preview = await assistant.preview(TOOL, rows=[*rows, {"sku": HOSTILE[:64], "price": 1}])
    await assistant.confirm(preview)

    async with server.keeping(), await new_context(browser) as context:
        page = await context.new_page()
        await sign_in(page, server.console_url, "alice", PASSWORD)
        await page.goto(preview["batch"]["all_rows_at"])
        await expect(page.locator("#figures")).to_contain_text(
            "230 to change, 0 already as asked, 1 rejected"
        )
        await expect(page.locator("#moves tbody tr").first).to_contain_text("10.00 → 6.00")
        seen = []
        for number in (1, 2, 3):
            await expect(page.get_by_text(f"Page {number} of 3")).to_be_visible()
            seen += await page.locator("#rows tbody th").all_text_contents()
            if number < 3:
                await page.get_by_role("link", name="Next").click()
        assert seen == [HOSTILE[:64].strip(), *skus]

        await page.get_by_role("button", name="Approve and apply").click()
        while "230 applied" not in await page.get_by_role("status").inner_text():
            await expect(page.get_by_role("status")).to_contain_text("Reload this page")
            await page.reload()
    assert float(held(demo, skus[0])) == 6
