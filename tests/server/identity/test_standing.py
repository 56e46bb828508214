"""What we answer follows Magento."""

import pytest

import oauth
from server.access import magento_admins
from server.access.narrowing import WHOLE
from server.keeper.cleanup import clean_up
from server.magento.routes.companion.identity import STANDING
from server.runtime import open_links
from server.stdio.answering import AccessEnded, Answerer
from tests.server.console.harness import events
from tests.server.identity.scene import EVERYTHING, HOLD, PAIR, VIEW, status_of
from tests.support.mcp import modern_request

pytestmark = pytest.mark.companion


async def test_a_role_change_holds_within_ten_seconds(server, demo, connect, wait):
    account = demo.add_account("ada", [PAIR, VIEW])
    ada, local = await connect(account), await server.assistant()
    await wait()
    demo.requests.clear()
    await local.tools()
    assert not demo.requests
    assert "search_orders" in await ada.tools()
    assert (await ada.browser.open("/pair")).status == 200
    assert len(demo.requests) == 1

    account["role"]["resources"].remove(VIEW)
    account["role"]["resources"].remove(PAIR)
    # Magento does not wait for us.
    assert f"Magento role, Role of ada, lacks the permission {VIEW}" in await ada.refusal("search_orders")
    await wait()
    assert (await ada.browser.open("/pair")).status == 403
    assert "search_orders" not in await ada.tools()

    account["role"] = demo.add_account("bob", [PAIR, VIEW, HOLD])["role"]
    await wait()
    assert "hold_order" in await ada.at("profile=all").tools()


async def test_a_slow_answer_does_not_replace_a_later_one(server, store, db, demo, connect):
    account = demo.add_account("ada", EVERYTHING)
    asked_at, slow = await magento_admins.clock(db), await store.send(STANDING(account["id"]))
    account["endings"] += 1
    account["role"]["resources"] = ["Storehand_Companion::storehand", PAIR]
    ada = await connect(account)
    standing = magento_admins.Standing(**slow)
    await magento_admins.follow(db, server.runtime.oauth, ada.admin_id, standing, asked_at)
    assert await magento_admins.admit(db, server.runtime.oauth, standing, asked_at) is None
    assert "search_orders" not in await ada.tools()


async def test_connections_and_sessions_end_for_good(db, demo, connect, wait):
    accounts = demo.shop.companion["accounts"]
    for reason, end in {
        "the account is locked": lambda account: account.update(barred="the account is locked"),
        "Magento has changed the password": lambda account: account.update(endings=1),
        "the account does not exist": lambda account: accounts.pop(account["id"]),
        "the role lacks": lambda account: account["role"].update(resources=[VIEW]),
    }.items():
        account = demo.add_account("ada", EVERYTHING)
        ada = await connect(account)
        end(account)
        assert "no longer accepts this connection's admin" in await ada.refusal("search_orders")
        await wait()
        assert await status_of(ada) == 401
        assert (await events(db, "admin_ended_by_magento"))[-1]["detail"]["reason"].startswith(reason)

        account["role"]["resources"], account["barred"], accounts[account["id"]] = EVERYTHING, None, account
        assert await status_of(await connect(account)) == 200
        assert await status_of(ada) == 401
        assert not await ada.browser.is_signed_in()


async def test_an_ending_that_nobody_has_noticed_yet(server, db, demo, connect, wait):
    account = demo.add_account("ada", EVERYTHING)
    before = await connect(account)
    account["endings"] += 1
    after = await connect(account)
    assert [await status_of(before), await status_of(after)] == [401, 200]

    account["endings"] += 1
    await wait(600)
    async with open_links(server.runtime) as links:
        await clean_up(links)
    assert await oauth.list_connections(db) == []


async def test_while_magento_is_away_the_last_answer_stands_for_a_minute(demo, connect, wait):
    ada = await connect(demo.add_account("ada", EVERYTHING))
    demo.shop.has_companion = False
    await wait(30)
    demo.requests.clear()
    assert [await status_of(ada), await status_of(ada), len(demo.requests)] == [200, 200, 1]
    assert "companion module may be disabled" in await ada.refusal("search_orders")

    await wait(31)
    assert await status_of(ada) == 503
    assert "cannot confirm the admin's role" in (await ada.browser.open("/pair")).text("error")
    assert (await ada.browser.open("/sign-in")).status == 200

    demo.shop.has_companion = True
    await wait()
    assert await status_of(ada) == 200


async def test_stdio_follows_with_no_keeper(server, db, demo, connect, wait):
    account = demo.add_account("ada", [PAIR, VIEW])
    subject, config = (await connect(account)).admin_id, server.runtime.oauth
    connection = await oauth.local_connection(db, config, subject=subject, name="stdio", scopes=["read"])
    answerer = Answerer(server.runtime, connection, WHOLE)

    async def answer():
        await wait(100)
        call = modern_request("tools/call", {"name": "search_orders", "arguments": {}})[1]
        return (await answerer.reply(call, None)).body

    assert not (await answer())["result"]["isError"]
    account["role"]["resources"].remove(VIEW)
    assert "Unknown tool" in (await answer())["error"]["message"]
    demo.maintenance = True
    assert "cannot confirm" in (await answer())["error"]["message"]
    demo.maintenance, account["barred"] = False, "the account has expired"
    with pytest.raises(AccessEnded):
        await answer()
    await answerer.aclose()
