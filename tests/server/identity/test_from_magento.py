"""From the entry in Magento's menu into the console."""

import pytest

from server.access import admins
from server.demo import DemoStore
from tests.server.console.harness import HOSTILE, PASSWORD, events
from tests.server.identity.scene import EVERYTHING, PAIR, VIEW, post_assertion, status_of
from tests.support.mcp import Assistant

pytestmark = pytest.mark.companion


async def test_an_admin_pairs_a_client_with_the_rights_of_their_role(
    server, db, demo, from_menu, new_applicant
):
    browser = await from_menu(demo.add_account(HOSTILE, [PAIR, VIEW]))
    assert browser.screen.path == "/pair"
    assert browser.screen.menu & {"Pair", "Approvals", "Overview", "Admins"} == {"Pair"}
    assert not browser.screen.all("img")

    claude = await (await new_applicant()).begin()
    await browser.enter(claude.code)
    assert (await browser.post("/review", decision="approve")).path == "/pair"
    tools = await Assistant(server.http, server.mcp_url, (await claude.tokens())["access_token"]).tools()
    assert {"search_orders", "list_stores"} <= tools.keys()
    assert "search_products" not in tools
    assert [each["admin"] for each in await events(db, "signed_in")] == [f"magento:{HOSTILE}"]


async def test_approving_and_managing_connections_are_rights_of_their_own(demo, connect):
    approver = await connect(demo.add_account("ada", ["Storehand_Companion::approve"]))
    manager = await connect(demo.add_account("bob", ["Storehand_Companion::connections"]))
    assert [(await each.browser.open("/approvals")).status for each in (approver, manager)] == [200, 403]
    assert "magento:bob" not in (await approver.browser.open("/connections")).text()
    assert "magento:ada" in (await manager.browser.open("/connections")).text()


async def test_an_assertion_works_once_soon_here_and_from_the_admin_panel(server, db, demo, new_visitor):
    ada = demo.add_account("ada", EVERYTHING)

    async def refusal(assertion, origin=demo.base_url):
        browser = await post_assertion(new_visitor(), assertion, origin)
        assert not await browser.is_signed_in()
        return browser.screen.text("error")

    good = demo.sign_in_assertion(ada, server.console_url)
    for origin in ("null", "https://elsewhere.example", server.console_url):
        assert "not sent from Magento's admin panel" in await refusal(good, origin)
    assert await (await post_assertion(new_visitor(), good, demo.base_url)).is_signed_in()
    assert "has been used" in await refusal(good)

    assert "another address" in await refusal(demo.sign_in_assertion(ada, "https://other.example"))
    other_store = DemoStore(demo.base_url, orders=0, companion=True)
    namesake = other_store.add_account("ada", EVERYTHING)
    assert "not issued by" in await refusal(other_store.sign_in_assertion(namesake, server.console_url))
    other_store.bearer_token = demo.bearer_token  # a staging copy, with the same key
    assert "a copy of the store" in await refusal(other_store.sign_in_assertion(namesake, server.console_url))
    unsigned = f"eyJhbGciOiJub25lIn0.{good.split('.')[1]}."
    assert "not issued by" in await refusal(unsigned)

    ada["barred"] = "the role is limited to some websites"
    assert "limited to some websites" in await refusal(demo.sign_in_assertion(ada, server.console_url))
    demo.clock_offset = -100
    assert "has expired" in await refusal(demo.sign_in_assertion(ada, server.console_url))

    demo.requests.clear()
    for junk in ("", "é", "a.b.c"):
        assert "holds no sign-in" in await refusal(junk)
    assert not demo.requests
    assert len(await events(db, "signed_in")) == 1


async def test_the_page_says_what_keeps_the_two_sides_apart(server, db, demo, from_menu):
    ada, versions = demo.add_account("ada", EVERYTHING), demo.shop.companion["versions"]

    async def problem():
        return (await from_menu(ada)).screen.text("error")

    versions["oldest_protocol"] = 99
    assert "too new for Storehand" in await problem()
    versions["oldest_protocol"], demo.shop.has_companion = 1, False
    assert "lacks the companion module" in await problem()
    demo.shop.has_companion, keys = True, demo.add_integration([VIEW])
    server.configure(**{f"store_{name}": getattr(keys, name) for name in keys.__slots__})
    assert "integration lacks the permission Storehand_Companion::act" in await problem()

    await db.execute("UPDATE oauth_throttles SET attempts = 30")
    assert (await from_menu(ada)).screen.status == 429


async def test_a_name_never_joins_two_people(server, db, demo, connect, from_menu, new_visitor):
    local = await admins.add_admin(db, server.runtime.oauth, "ada", PASSWORD, "owner")
    account = demo.add_account("ada", [PAIR])
    first = await connect(account)
    account["name"] = "ada.l"
    second = await connect(demo.add_account("ada", [PAIR]))
    assert (await connect(account)).admin_id == first.admin_id
    assert len({local.id, first.admin_id, second.admin_id}) == 3

    account["created_at"] = "2999-01-01 00:00:00"  # deleted, and the id given out again
    await from_menu(account)
    assert await db.fetchval("SELECT count(*) FROM admins WHERE name = 'magento:ada.l'") == 2
    assert (await new_visitor().sign_in("magento:ada", "")).status == 403
    assert (await new_visitor().sign_in("ada")).path == "/overview"

    await admins.set_active(db, server.runtime.oauth, await admins.admin_by_id(db, second.admin_id), False)
    assert await status_of(second) == 401
    again = await from_menu(demo.shop.companion["accounts"]["admin-2"])
    assert "disabled in Storehand" in again.screen.text("error")
