import pytest

from server.demo import Fault
from server.tools.customers.members import MOST_MEMBERS
from tests.support.buyers import HOME, account_now, add_account, add_group, edit_account
from tests.support.shop import unique
from workers.messages import Response

GROUPS_RIGHT = "Magento_Customer::group"


async def group_of(shop, account):
    return (await shop.get("customerGroups/{}", (await account_now(shop, account))["group_id"]))["code"]


@pytest.mark.live
async def test_groups_are_listed_with_their_tax_class(assistant):
    page = await assistant.call("list_customer_groups", page_size=2)

    assert page["items"] == [
        {"id": 0, "name": "NOT LOGGED IN", "tax_class": "Retail Customer", "for_guests": True},
        {"id": 1, "name": "General", "tax_class": "Retail Customer", "default": True},
    ]
    rest = await assistant.call("list_customer_groups", page_size=2, cursor=page["next_cursor"])
    assert rest["items"][0]["name"] == "Wholesale"


@pytest.mark.live
async def test_a_new_group_can_be_used_at_once_and_is_then_not_undone(assistant, shop):
    name, account = unique("Café "), await add_account(shop)

    outcome = await assistant.apply("create_customer_group", name=name, tax_class="retail customer")
    joined = await assistant.apply("update_customer", customer=account["id"], group=name)

    assert (await account_now(shop, account))["group_id"] == outcome["result"]["group_id"]
    refusal = await assistant.refusal("undo_change", change_id=outcome["change_id"])
    assert "has 1 member, and some have joined since" in refusal
    await assistant.undo(joined)
    await assistant.undo(outcome)
    assert await shop.search("customerGroups/search", code=name) == []


@pytest.mark.live
async def test_excluded_websites_survive_a_rename_and_a_deletion(assistant, shop):
    group, name = await add_group(shop), unique("Club ")

    async def excluded():
        [now] = await shop.search("customerGroups/search", code=name)
        return now.get("extension_attributes", {}).get("exclude_website_ids")

    closed = await assistant.apply(
        "update_customer_group", group=group["id"], name=name, excluded_websites=["base"]
    )
    assert await excluded() == [1]
    await assistant.undo(await assistant.apply("update_customer_group", group=name, name=unique("Club ")))
    assert await excluded() == [1]
    await assistant.undo(closed)
    assert await shop.get("customerGroups/{}", group["id"]) == group

    await assistant.apply("update_customer_group", group=group["id"], name=name, excluded_websites=["base"])
    await assistant.undo(await assistant.apply("delete_customer_group", group=name))
    assert await excluded() == [1]
    await assistant.apply("delete_customer_group", group=name)


async def test_a_rename_keeps_the_tax_class_and_a_new_class_is_explained(assistant, shop, demo):
    demo.shop.tax_classes[9] = {"class_id": 9, "class_name": "Exempt", "class_type": "CUSTOMER"}

    taxed = await assistant.apply("update_customer_group", group="Wholesale", tax_class="Exempt")
    await assistant.apply("update_customer_group", group="Wholesale", name="Trade")

    assert "taxed by the new class" in taxed["effects"][0]
    assert (await shop.get("customerGroups/2")).items() >= {"code": "Trade", "tax_class_id": 9}.items()
    assert (await assistant.call("update_customer_group", group="Trade", tax_class=9))[
        "status"
    ] == "unchanged"
    await assistant.apply("update_customer_group", group=0, tax_class="Exempt")


@pytest.mark.live
async def test_a_deleted_group_returns_with_the_members_who_have_not_moved_on(assistant, shop):
    group = await add_group(shop)
    stays, moves, goes = [await add_account(shop, HOME, group_id=group["id"]) for _ in range(3)]
    assert "has 3 members, whose prices" in await assistant.refusal(
        "delete_customer_group", group=group["code"]
    )

    outcome = await assistant.apply("delete_customer_group", group=group["code"], move_members=True)

    assert await group_of(shop, stays) == "General"
    assert "not its tier prices" in outcome["warnings"][0]
    await edit_account(shop, moves, group_id=2)
    await shop.send("DELETE", "customers/{}", goes["id"])

    undone = await assistant.undo(outcome)

    assert "under a new id" in undone["effects"][0]
    assert f"do not rejoin: {moves['id']}, {goes['id']}." in undone["warnings"][0]
    assert await account_now(shop, stays) == stays | {"group_id": undone["result"]["group_id"]}
    assert await group_of(shop, moves) == "Wholesale"
    found = await assistant.call("search_customers", group=group["code"])
    assert [each["id"] for each in found["items"]] == [stays["id"]]
    await assistant.undo(undone)
    assert await group_of(shop, stays) == "General"


async def test_an_undo_that_stops_midway_says_who_is_back(assistant, shop, demo):
    group = await add_group(shop)
    first, second = [await add_account(shop, group_id=group["id"]) for _ in range(2)]
    outcome = await assistant.apply("delete_customer_group", group=group["code"], move_members=True)
    preview = await assistant.preview("undo_change", change_id=outcome["change_id"])
    refusal = Response.json({"message": "Last Name is not valid!"}, 400)
    demo.inject(Fault(answer=refusal), lambda each: each.path.endswith(f"customers/{second['id']}"))

    undone = await assistant.confirm(preview)

    assert undone["status"] == "partly_applied"
    assert [step["status"] for step in undone["steps"]] == ["applied", "applied", "not_applied"]
    assert [await group_of(shop, each) for each in (first, second)] == [group["code"], "General"]


async def test_moving_members_needs_the_right_to_edit_customers(server, shop):
    assistant, group = await server.assistant(resources=[GROUPS_RIGHT]), await add_group(shop)

    refusal = await assistant.refusal("delete_customer_group", group=group["id"], move_members=True)

    assert "need Magento_Customer::manage" in refusal
    await assistant.undo(await assistant.apply("delete_customer_group", group=group["id"]))


async def test_a_large_group_is_not_deleted(assistant, demo):
    for customer in demo.shop.customers.values():
        customer["group_id"] = 2

    refusal = await assistant.refusal("delete_customer_group", group="Wholesale", move_members=True)

    assert f"has 150 members, and at most {MOST_MEMBERS} can be moved" in refusal


@pytest.mark.live
async def test_what_cannot_be_done_to_a_group_is_refused(assistant):
    retail = {"tax_class": "Retail Customer"}
    for verb, arguments, sentence in [
        ("create", {"name": "general", **retail}, "'General' already exists"),
        ("create", {"name": "ü" * 17, **retail}, "1 to 32 characters"),
        ("create", {"name": unique()}, "tax_class is required"),
        ("create", {"name": unique(), "tax_class": "Taxable Goods"}, "No customer tax class"),
        ("create", {"name": unique(), "excluded_websites": ["bsae"], **retail}, "Did you mean 'base'?"),
        ("create", {"name": unique(), "former_members": [1], **retail}, "only an undo"),
        ("update", {"group": "Wholesale"}, "Give what to change"),
        ("update", {"group": "Wholesale", "name": "General"}, "already exists"),
        ("update", {"group": 0, "name": "Guests"}, "only its tax class"),
        ("delete", {"group": "General"}, "the group for new accounts"),
        ("delete", {"group": "NOT LOGGED IN"}, "the group for guests"),
    ]:
        assert sentence in await assistant.refusal(f"{verb}_customer_group", **arguments)
