"""With a real admin panel. The store must have two-factor authentication off."""

import asyncio
import re
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.async_api import expect

from server.magento.acting import Actor
from server.magento.errors import AccountBarred, MissingPermission, NotFound, RoleLacks
from server.magento.request import Route
from server.magento.routes import catalog, sales
from server.magento.routes.companion.identity import STANDING, TOKEN_HOLDER
from tests.server.identity.scene import HOLD, PAIR, VIEW, status_of
from tests.support.admin_panel import admin_panel, new_password
from tests.support.browser import approve, enter_code, new_context
from tests.support.mcp import Assistant, NoSuchTool
from tests.support.stores import Store

pytestmark = [pytest.mark.live, pytest.mark.companion, pytest.mark.timeout(900)]

STOREHAND = ["Storehand_Companion::storehand", PAIR]
ORDERS = [
    *(f"Magento_Sales::{each}" for each in ("sales", "sales_operation", "sales_order", "actions")),
    VIEW,
]
ADMIN_TOKEN = Route("POST", "integration/admin/token", None)


@pytest.fixture
async def panel(store):
    async with admin_panel(store) as panel:
        yield panel


async def token_of(store, admin):
    await asyncio.sleep(1)  # a token bears the second of its issue, and must be younger than any ending
    return await store.send(ADMIN_TOKEN(body={"username": admin.name, "password": admin.password}))


async def test_from_the_menu_entry_to_a_client_that_can_do_just_what_the_role_allows(
    panel, server, shop, browser, new_applicant, wait, tmp_path
):
    if urlsplit(panel.url).hostname not in ("127.0.0.1", "localhost"):
        pytest.skip("the tests' browser reaches nothing but loopback")
    admin = await panel.add_admin([*STOREHAND, *ORDERS, HOLD])
    order = await shop.order()
    context = await new_context(browser)
    context.set_default_timeout(400_000)  # outside production mode, Magento builds its styles on first use
    magento = await context.new_page()
    await magento.goto(panel.url)
    await magento.locator("#username").fill(admin.name)
    await magento.locator("#login").fill(admin.password)
    await magento.get_by_role("button", name="Sign in").click()

    async def choose_storehand():
        async with magento.expect_popup() as opened:
            await magento.locator("#nav").get_by_role("link", name="Storehand").click()
        return await opened.value

    await panel.set_console_url("")
    unready = await choose_storehand()
    await expect(unready.locator("#storehand-problem")).to_contain_text("Ask an administrator")
    await unready.screenshot(path=tmp_path / "not set up.png")
    # By another name than the store's, so that the browser takes it for another site.
    console_url = server.console_url.replace("127.0.0.1", "localhost")
    server.configure(console_url=console_url)
    try:
        await panel.set_console_url(f"{console_url}/")
        console = await choose_storehand()
        await expect(console.get_by_role("banner")).to_contain_text(f"magento:{admin.name}")
    finally:
        await panel.set_console_url("")

    applicant = await new_applicant("Example", f"{server.url}/callback")
    waiting = await (await new_context(browser)).new_page()
    await waiting.goto(f"{server.url}/authorize?{urlencode(applicant.query)}")
    await enter_code(console, await waiting.locator("#pairing-code").text_content())
    await console.screenshot(path=tmp_path / "review.png", full_page=True)
    await expect(console.locator('input[value="write:products"]')).to_have_count(0)
    await approve(console, ["write:sales"])
    await waiting.wait_for_url(re.compile(r"/callback\?"))
    claude = Assistant(server.http, server.mcp_url, (await applicant.redeem(waiting.url))["access_token"])

    number = order["increment_id"]
    held = await claude.apply("hold_order", order=number)
    assert (await shop.again(order))["state"] == "holded"
    for tool in ("search_products", "search_customers", "cancel_order", "unhold_order"):
        with pytest.raises(NoSuchTool):
            await claude.call(tool)
    assert "lacks Magento_Sales::unhold" in await claude.refusal("undo_change", change_id=held["change_id"])

    await panel.set_rights(admin, STOREHAND)
    await wait()
    assert "search_orders" not in await claude.tools()
    await panel.save(admin, password=new_password())
    await wait()
    assert await status_of(claude) == 401
    await console.goto(f"{console_url}/pair")
    await expect(console.get_by_role("heading", name="Sign in")).to_be_visible()


async def test_magento_holds_every_check_to_both_roles(panel, store, products_only):
    pages = ["Magento_Backend::content", "Magento_Backend::content_elements", "Magento_Cms::page"]
    admin = await panel.add_admin([*STOREHAND, *pages, "Magento_Cms::save", "Storehand_Companion::act"])
    standing = await store.send(STANDING(f"admin-{admin.id}"))
    assert {*standing["resources"]} >= {*pages, "Magento_Backend::admin"}
    assert VIEW not in standing["resources"]
    actor = Actor(standing["account"], standing["stamp"])

    # The route lets the role in. It is the service that asks about the design.
    designed = {
        "page": {"identifier": admin.name, "title": "x", "layout_update_xml": "", "page_layout": "empty"}
    }
    async with store.client() as client:
        with pytest.raises(RoleLacks, match="Magento_Cms::save_design"):
            await client.send(Route("POST", "cmsPage", None)(body=designed), actor)
        with pytest.raises(RoleLacks, match=VIEW):
            await client.send(sales.ORDER(1), actor)

    # A Bearer connection, and one with fewer rights than the admin for whom it acts.
    owner = Actor("admin-1", (await store.send(STANDING("admin-1")))["stamp"])
    async with Store(store.url, {"access_token": await token_of(store, admin)}).client() as client:
        assert (await client.send(Route("GET", "cmsPage/{id}", None)(1), owner))["id"] == 1
        with pytest.raises(MissingPermission, match="integration lacks"):
            await client.send(catalog.PRODUCT("any"), owner)

    # Its role is older than the module, and a role has now been saved: Magento would let it inherit.
    with pytest.raises(MissingPermission):
        await products_only.send(STANDING("admin-1"))


async def test_what_ends_an_admins_connections_even_if_it_is_reversed(panel, server, store, wait):
    server.configure(accept_magento_tokens=True)
    admin = await panel.add_admin([*STOREHAND, *ORDERS, "Magento_Backend::myaccount"])

    async def barred():
        return (await store.send(STANDING(f"admin-{admin.id}"))).get("barred")

    async def deactivate():
        await panel.save(admin, is_active="0")
        assert await barred() == "the account is inactive"
        await panel.save(admin)

    async def lock():
        await panel.lock(admin)
        assert await barred() == "the account is locked"
        await panel.unlock(admin)

    async def change_password():
        await panel.save(admin, password=new_password())

    for end in (deactivate, change_password, lock, lambda: panel.force_sign_in(admin)):
        script = Assistant(server.http, server.mcp_url, await token_of(store, admin))
        await panel.save(admin, lastname="Unharmed")
        await wait()
        assert (await script.call("search_orders"))["items"]
        standing = await store.send(STANDING(f"admin-{admin.id}"))
        await end()
        await wait()
        assert (await barred(), await status_of(script)) == (None, 401), end
        with pytest.raises(NotFound):
            await store.send(TOKEN_HOLDER(body={"token": script.token}))
        async with store.client() as client:
            with pytest.raises(AccountBarred):
                await client.send(sales.ORDER(1), Actor(standing["account"], standing["stamp"]))

    await panel.delete(admin)
    assert await barred() == "the account does not exist"
