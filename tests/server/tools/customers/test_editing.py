import pytest

from tests.support.buyers import (
    HOME,
    OFFICE,
    account_now,
    add_account,
    add_group,
    edit_account,
    fill_cart,
    place_order,
)
from tests.support.shop import unique

MANAGE = "Magento_Customer::manage"


def person(**more):
    return {"email": f"{unique()}@example.com", "firstname": "Zoë", "lastname": "O'Rowan-Lee"} | more


def moves(outcome):
    return {each["field"]: (each.get("before"), each.get("after")) for each in outcome["changes"]}


def emails(demo, since=0):
    return [(each["template"], each["to"]) for each in demo.outbox[since:]]


@pytest.mark.live
async def test_an_account_is_created_and_a_role_that_cannot_delete_may_undo_that(server, shop, demo):
    clerk = await server.assistant(resources=[MANAGE])
    given = person(group="wholesale", birth_date="1985-03-31", gender="female", tax_id="DEMO-1")

    outcome = await clerk.apply("create_customer", **given)

    [account] = await shop.search("customers/search", email=given["email"])
    assert outcome["result"] == {"customer_id": account["id"]}
    stored = {"lastname": "O'Rowan-Lee", "group_id": 2, "dob": "1985-03-31", "gender": 2, "store_id": 1}
    assert account.items() >= stored.items()
    assert "link to set a password" in outcome["effects"][0]
    assert not demo or emails(demo)[-1] == ("new_account", given["email"])
    again = given | {"email": given["email"].upper()}
    assert f"Customer {account['id']} already has" in await clerk.refusal("create_customer", **again)

    await clerk.undo(outcome)
    assert await shop.search("customers/search", email=given["email"]) == []


@pytest.mark.live
async def test_undoing_a_creation_spares_an_account_that_is_in_use(assistant, shop):
    outcome = await assistant.apply("create_customer", **person())
    account = await shop.get("customers/{}", outcome["result"]["customer_id"])

    async def refusal():
        return await assistant.refusal("undo_change", change_id=outcome["change_id"])

    await edit_account(shop, account, addresses=[HOME], extension_attributes={"is_subscribed": True})
    assert "now has saved addresses and a newsletter subscription" in await refusal()
    await edit_account(shop, account, addresses=[], extension_attributes={"is_subscribed": False})
    await fill_cart(shop, account)
    assert "now has a cart, so" in await refusal()
    await place_order(shop, account)
    assert "now has orders, so" in await refusal()


async def test_an_account_is_made_on_the_website_that_is_named(assistant, shop):
    given = person()
    first = await assistant.apply("create_customer", **given)
    second = await assistant.apply("create_customer", **given, store="eu_en")

    assert "several websites" in first["warnings"][0]
    assert f"Customer {first['result']['customer_id']} has the same" in second["warnings"][0]
    account = await shop.get("customers/{}", second["result"]["customer_id"])
    assert (account["website_id"], account["store_id"]) == (2, 3)


@pytest.mark.live
async def test_an_edit_touches_nothing_else_and_is_undone_exactly(server, shop):
    assistant = await server.assistant(grants=["read", "write:customers"])
    account = await add_account(shop, HOME, OFFICE, group_id=2, middlename="May", taxvat="DEMO-1", gender=1)
    before = await edit_account(shop, account, extension_attributes={"is_subscribed": True})
    edits = {"lastname": "Other", "middlename": None, "tax_id": "", "birth_date": "1985-03-31", "gender": ""}

    outcome = await assistant.apply("update_customer", customer=account["id"], firstname="Demo", **edits)

    assert moves(outcome).keys() == edits.keys()
    kept = {name: value for name, value in before.items() if name not in ("middlename", "taxvat")}
    assert await account_now(shop, account) == kept | {"lastname": "Other", "dob": "1985-03-31", "gender": 0}
    assert (await assistant.call("update_customer", customer=account["id"], **edits))["status"] == "unchanged"

    await assistant.undo(outcome)
    assert await account_now(shop, account) == before


async def test_an_edit_keeps_custom_attributes_and_an_undo_restores_an_odd_value(assistant, shop):
    custom = [{"attribute_code": "loyalty_tier", "value": "3"}]
    before = await add_account(shop, custom_attributes=custom, dob="2090-01-01", gender=7)

    outcome = await assistant.apply("update_customer", customer=before["id"], birth_date="", gender="male")

    assert (await account_now(shop, before))["custom_attributes"] == custom
    await assistant.undo(outcome)
    assert await account_now(shop, before) == before


@pytest.mark.live
async def test_a_group_change_is_undone_even_if_the_group_was_renamed(assistant, shop):
    account, group = await add_account(shop), await add_group(shop)

    outcome = await assistant.apply("update_customer", customer=account["id"], group=group["code"])

    assert moves(outcome) == {"group": ("General", group["code"])}
    assert "prices, discounts and tax" in outcome["effects"][0]
    renamed = {"group": {"code": unique("Club "), "tax_class_id": group["tax_class_id"]}}
    await shop.send("PUT", "customerGroups/{}", group["id"], body=renamed)
    await assistant.undo(outcome)
    assert await account_now(shop, account) == account


@pytest.mark.live
async def test_a_new_email_address_needs_approval_and_reaches_past_orders(server, assistant, shop, demo):
    account, other, new = await add_account(shop), await add_account(shop), f"{unique()}@example.com"
    order, sent = await place_order(shop, account), demo and len(demo.outbox)
    call = {"customer": account["id"], "email": new}

    server.configure(default_approvals=["email_change"])
    assert (await assistant.preview("update_customer", **call))["needs_approval"]
    assert "needs_approval" not in await assistant.preview(
        "update_customer", customer=account["id"], suffix="Jr"
    )
    server.configure(default_approvals=[])
    outcome = await assistant.apply("update_customer", **call)

    assert "sends no notice of this change" in " ".join(outcome["effects"])
    assert (await shop.again(order))["customer_email"] == new
    assert not demo or emails(demo, sent) == []
    taken = await assistant.refusal("update_customer", customer=account["id"], email=other["email"])
    assert f"Customer {other['id']} already has that e-mail address" in taken
    await assistant.undo(outcome)
    assert (await shop.again(order))["customer_email"] == account["email"]


async def test_an_undo_does_not_overwrite_a_later_edit(assistant, shop):
    account = await add_account(shop)
    outcome = await assistant.apply("update_customer", customer=account["id"], lastname="Other")
    await edit_account(shop, account, lastname="Later")

    refusal = await assistant.refusal("undo_change", change_id=outcome["change_id"])

    assert "lastname has been changed since" in refusal
    assert "Later" not in refusal


async def test_bad_details_are_refused_before_anything_is_sent(assistant, demo):
    demo.requests.clear()
    for edit, sentence in [
        ({}, "Give at least one field"),
        ({"lastname": ""}, "cannot be without lastname"),
        ({"email": None, "group": None}, "cannot be without email, group"),
        ({"email": "two..dots@example.com"}, "not an e-mail address"),
        ({"email": "nobody@localhost"}, "not an e-mail address"),
        ({"firstname": "<b>Ada</b>"}, "a name cannot contain '<'"),
        ({"prefix": "Dr\nBcc"}, "must be one line"),
        ({"birth_date": "31/03/1985"}, "give a past date"),
        ({"birth_date": "2990-01-01"}, "give a past date"),
        ({"group": "NOT LOGGED IN"}, "is for guests"),
        ({"group": "Platinum"}, "No customer group 'Platinum'"),
        ({"password": "secret"}, "Unknown argument password"),
        ({"as_it_was": {"website_id": 2}}, "only an undo gives this argument"),
    ]:
        assert sentence in await assistant.refusal("update_customer", customer=1, **edit)
    assert {each.method for each in demo.requests} == {"GET"}


async def test_an_incomplete_old_address_is_named_since_it_blocks_every_save(assistant, shop, demo):
    account = await add_account(shop, HOME)
    address_id = account["addresses"][0]["id"]
    demo.shop.customers[account["id"]]["_addresses"][address_id]["telephone"] = None

    refusal = await assistant.refusal("update_customer", customer=account["id"], lastname="Other")

    assert f"its address {address_id} is as it is: an address needs phone" in refusal
    repair = {"address_id": address_id, "address": {"phone": "312-555-0101"}}
    await assistant.apply("update_customer_address", customer=account["id"], **repair)
    await assistant.apply("update_customer", customer=account["id"], lastname="Other")


async def test_a_group_that_magento_reassigns_is_reported(assistant, shop, demo):
    account = await add_account(shop, HOME, group_id=2)
    demo.shop.views[1]["_groups_by_vat"] = True

    outcome = await assistant.apply("update_customer", customer=account["id"], lastname="Other")

    assert "now in the group 'General'" in outcome["warnings"][0]
    await assistant.apply("update_customer", customer=account["id"], group=2, disable_auto_group_change=True)
    assert (await account_now(shop, account))["group_id"] == 2


@pytest.mark.live
async def test_a_deleted_account_leaves_its_orders(assistant, shop):
    account = await add_account(shop, HOME, OFFICE)
    order = await place_order(shop, account)

    outcome = await assistant.apply("delete_customer", customer=account["email"])

    assert moves(outcome)["saved addresses"] == (2, 0)
    assert "not an erasure" in outcome["effects"][1]
    assert await shop.search("customers/search", email=account["email"]) == []
    left = await shop.again(order)
    assert (left.get("customer_id"), left["customer_email"]) == (None, account["email"])


async def test_the_key_that_activates_an_account_is_not_stored_with_a_change(assistant, shop, demo, db):
    account = await add_account(shop, HOME)
    demo.shop.customers[account["id"]]["confirmation"] = "k3y-that-activates"

    await assistant.apply("update_customer", customer=account["id"], firstname="Renamed")

    stored = await db.fetchval("SELECT string_agg(changes::text, ' ') FROM changes")
    assert "Renamed" in stored
    assert "k3y-that-activates" not in stored
    assert demo.shop.customers[account["id"]]["confirmation"] == "k3y-that-activates"
