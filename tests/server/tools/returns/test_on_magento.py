"""With a real admin panel, which must show what the tools did."""

import re

import pytest
from playwright.async_api import expect

from server.access import magento_admins
from server.magento.errors import MissingPermission
from server.magento.routes.companion.identity import STANDING
from server.tools.returns import EXTENSION, routes
from tests.support.admin_panel import admin_in_chromium, admin_panel
from tests.support.mcp import NoSuchTool
from tests.support.returns import NAME

pytestmark = [pytest.mark.live, pytest.mark.rma, pytest.mark.companion, pytest.mark.timeout(900)]

REPLY = 'Bitte <b>zurück</b> & "danke"'
RECEIPT = {"name": "receipt.pdf", "mimeType": "application/pdf", "buffer": b"%PDF-1.4\n%%EOF\n"}


async def test_the_admin_panel_shows_a_return_that_was_worked_through_mcp(
    store, assistant, desk, shop, browser, tmp_path
):
    async with admin_in_chromium(store, browser) as page:
        order = await desk.order()
        opened = await assistant.apply(
            "create_rma",
            order=order["increment_id"],
            reason="defective",
            resolution_type="exchange",
            items=[{"sku": shop.sku, "qty": 2, "condition": "damaged"}],
        )
        rma = {"rma": opened["result"]["rma"]}
        await assistant.apply("add_rma_comment", **rma, comment=REPLY, visible_to_customer=True)
        await assistant.apply("add_rma_comment", **rma, comment="Third this month", visible_to_customer=False)
        await assistant.apply("update_rma", **rma, status="resolved")

        await page.goto(await page.locator('#nav a[href*="/rma/rma/"]').get_attribute("href"))
        row = page.locator("tr.data-row", has_text=rma["rma"])
        await expect(row).to_contain_text("Resolved", timeout=240_000)
        await page.goto(await row.locator('a[href*="/edit/"]').first.get_attribute("href"))
        for field, label in (
            ("status", "Resolved"),
            ("reason", "Defective"),
            ("resolution_type", "Exchange"),
        ):
            chosen = page.locator(f'select[name="{field}_id"] option:checked')
            await expect(chosen).to_contain_text(label, timeout=240_000)
        for text in (order["increment_id"], order["customer_email"], NAME):
            await expect(page.locator(".rma-info-columns")).to_contain_text(text)
        await expect(page.locator(".rma-items-table tbody td")).to_contain_text([shop.sku, "2", "Damaged"])
        comments = page.locator(".rma-comment")
        await expect(comments).to_have_count(2)
        await expect(comments.filter(has_text="Internal Note")).to_contain_text("Third this month")
        await expect(comments.filter(has_not_text="Internal Note")).to_contain_text(REPLY)

        # And the other way round, with a file that is really on the disk.
        await page.wait_for_function("require.defined('MageOS_RMA/js/rma-file-upload')")
        await page.locator(".rma-upload-input").set_input_files(RECEIPT)
        await expect(page.locator(".rma-upload-data")).to_have_value(re.compile("receipt"))
        await page.locator("#rma-comment-text").fill("Receipt attached")
        await page.locator("#rma-comment-submit").click()
        await expect(comments).to_have_count(3)
        await page.screenshot(path=tmp_path / "return.png", full_page=True)
        latest = (await assistant.call("list_rma_comments", **rma))["items"][0]
        (file,) = (await assistant.call("list_rma_attachments", **rma))["items"]
        assert latest["comment"] == {"untrusted_text": "Receipt attached"}
        assert (file["name"], file["type"], file["bytes"], file["comment_id"]) == (
            {"untrusted_text": RECEIPT["name"]},
            RECEIPT["mimeType"],
            len(RECEIPT["buffer"]),
            latest["comment_id"],
        )
        await assistant.apply("delete_rma_attachment", **rma, attachment_id=file["attachment_id"])
        await page.reload()
        await expect(page.locator("#rma-all-attachments")).to_contain_text("No attachments")


async def test_a_magento_admin_needs_the_extensions_own_resource(store, server, desk, db):
    module = EXTENSION.module_in(server.runtime.model)
    orders = [f"Magento_Sales::{each}" for each in ("sales", "sales_operation", "sales_order", "actions")]
    rights = [*orders, "Magento_Sales::actions_view", f"{module}::rma", "Storehand_Companion::storehand"]
    async with admin_panel(store) as panel:
        admin = await panel.add_admin([*rights, f"{module}::rma_manage"])
        standing = magento_admins.Standing(**await store.send(STANDING(f"admin-{admin.id}")))
        known = await magento_admins.admit(db, server.runtime.oauth, standing, await magento_admins.clock(db))
        clerk, order = await server.assistant(admin_id=known.id), await desk.order()
        opened = await clerk.apply(
            "create_rma", order=order["increment_id"], reason="Defective", resolution_type="repair"
        )
        await clerk.apply("update_rma", rma=opened["result"]["rma"], status="approved")
        with pytest.raises(NoSuchTool):
            await clerk.call("list_rma_statuses")

        # The companion's routes are open to any admin, so its services must refuse.
        await panel.set_rights(admin, [*rights, f"{module}::rma_reason"])
        (rma,) = await desk.of_order(order["entity_id"])
        heading = {key: rma[key] for key in ("order_id", "status_id", "reason_id", "resolution_type_id")}
        async with store.client() as client:
            for request in (
                routes.OPEN(body=heading | {"items": []}),
                routes.ATTACHMENTS(rma["entity_id"]),
                routes.DELETE_ATTACHMENT(rma["entity_id"], 1),
            ):
                with pytest.raises(MissingPermission, match="rma_manage"):
                    await client.send(request, known.actor)
            setup = await client.send(routes.SETUP(), known.actor)
        assert ({each["table"] for each in setup["choices"]}, setup["policies"]) == ({"reason"}, [])
