from playwright.async_api import expect

from tests.server.console.harness import HOSTILE, PASSWORD
from tests.support.browser import complaints_of, new_context, sign_in
from tests.support.layouts import CHEAP, node


async def waiting(server, assistant, tool, **arguments):
    server.configure(approval_rules=[{}])
    return (await assistant.confirm(await assistant.preview(tool, **arguments)))["change_id"]


async def test_both_sides_are_drawn_and_nothing_runs_or_loads(server, browser, alice, assistant):
    away = f"{server.url}/away"
    added = (
        f'<style>@import "{away}";'
        f" #html-body h2 {{ color: rgb(1, 2, 3); background: u\\72l({away}) }}</style>"
        f'<link rel="prefetch" href="{away}"><meta http-equiv="refresh" content="0;{away}"><![if x]>'
        f'<p style="background: url({away})"><a href="{away}">Away</a></p><iframe src="{away}"></iframe>'
        f'<div data-content-type="html">&lt;b&gt;Decoded&lt;/b&gt;</div>{HOSTILE}'
        """<div data-background-images='{"desktop_image":"{{media url=sky.jpg}}"}'></div><ul>"""
    )
    replace = [{"find": "<ul>", "replace_with": added}, {"find": "$75", "replace_with": "$50"}]
    change_id = await waiting(server, assistant, "update_cms_page", page="about-us", replace=replace)
    async with await new_context(browser, viewport={"width": 390, "height": 800}) as context:
        page, asked = await context.new_page(), []
        await sign_in(page, server.console_url, "alice", PASSWORD)
        complaints = complaints_of(page)
        page.on("request", lambda request: asked.append(request.url))
        await page.goto(url := f"{server.console_url}/approvals?id={change_id}")

        before, after = (page.frame_locator(f'[title^="{side}"]') for side in ("Before", "After"))
        await expect(before.locator("mark")).to_have_text("Delivery is free on orders over $75.")
        await expect(after.locator("mark").last).to_have_text("Delivery is free on orders over $50.")
        await expect(after.locator("b")).to_have_text("Decoded")
        await expect(after.locator("h2")).to_have_css("color", "rgb(1, 2, 3)")
        await expect(after.get_by_text("Background: sky.jpg")).to_be_visible()
        await expect(after.get_by_text("Script, not run")).to_be_visible()
        await expect(after.locator("script, img, link, meta, iframe, [href], [onerror]")).to_have_count(0)
        await expect(page.locator('iframe[sandbox=""]')).to_have_count(2)
        await expect(page.locator("pre ins").last).to_contain_text("over $50")
        assert await page.evaluate("document.documentElement.scrollWidth <= 390")
        assert (asked, complaints) == ([url], [])


async def test_any_change_of_html_is_drawn_and_only_then_are_styles_let_in(server, assistant, owner):
    async def screen_of(**arguments):
        change_id = await waiting(server, assistant, "update_category", category="Gear", **arguments)
        return await owner.open("/approvals", id=change_id)

    drawn, plain = await screen_of(description="<p>All of it</p>"), await screen_of(name="Kit")

    assert "All of it" in drawn.all("iframe")[-1].attributes["srcdoc"]
    assert not plain.all("iframe")
    assert "unsafe" not in plain.response.headers["content-security-policy"]
    assert "script-src 'sha256-" in drawn.response.headers["content-security-policy"]


async def test_a_product_list_is_labelled_with_its_whole_conditions(assistant, owner):
    lists = [node("products", conditions=[CHEAP]), node("products", skus=["PK-100", "PK-110"])]
    change = await assistant.apply(
        "pagebuilder_write_layout", source="page", record="about-us", layout=[node("row", *lists)]
    )

    drawn = (await owner.open("/history", id=change["change_id"])).all("iframe")[-1].attributes["srcdoc"]

    assert f"Products: price &lt; {CHEAP['value']}<" in drawn
    assert "Products: sku in PK-100,PK-110<" in drawn


async def test_history_draws_an_applied_change_whatever_its_entities(assistant, owner):
    content = f"<p>&#{'0' * 5000}78;ew</p>"
    change = await assistant.apply("update_cms_page", page="about-us", content=content)

    before, after = (await owner.open("/history", id=change["change_id"])).all("iframe")

    assert "over $75" in before.attributes["srcdoc"]
    assert ">New</mark>" in after.attributes["srcdoc"]
