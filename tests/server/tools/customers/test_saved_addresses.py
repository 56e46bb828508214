import pytest

from server.demo import Fault
from tests.server.changes.scene import reaches
from tests.support.buyers import HOME, OFFICE, account_now, add_account, edit_account

BERLIN = {
    "firstname": "Demo",
    "lastname": "Buyer",
    "street": ["Musterstraße 1"],
    "city": "Berlin",
    "region": "berlin",
    "postcode": "10115",
    "country": "Germany",
    "phone": "+49 30 23125000",
}


def moves(outcome):
    return {each["field"]: (each.get("before"), each.get("after")) for each in outcome["changes"]}


def defaults(account):
    return [int(account.get(flag) or 0) for flag in ("default_billing", "default_shipping")]


def address_ids(account):
    return [each["id"] for each in account["addresses"]]


def renumbered(address):
    return {name: value for name, value in address.items() if name != "id"}


@pytest.mark.live
async def test_a_new_default_address_leaves_the_others_and_gives_its_place_back(assistant, shop):
    account = await add_account(shop, HOME, OFFICE)
    (home, _), call = address_ids(account), {"customer": account["id"], "address": BERLIN}

    outcome = await assistant.apply("create_customer_address", **call, default_shipping=True)

    now, new = await account_now(shop, account), outcome["result"]["address_id"]
    assert moves(outcome)["default_shipping"] == (f"address {home}", "the new address")
    assert defaults(now) == [home, new]
    assert now["addresses"][1] == account["addresses"][1]
    assert (now["addresses"][2]["country_id"], now["addresses"][2]["region"]["region_code"]) == ("DE", "BER")
    assert (await assistant.call("create_customer_address", **call))["status"] == "unchanged"
    assert f"as address {new}" in await assistant.refusal(
        "create_customer_address", **call, default_billing=True
    )

    undone = await assistant.undo(outcome)
    assert await account_now(shop, account) == account
    redone = await assistant.undo(undone)
    assert defaults(await account_now(shop, account)) == [home, redone["result"]["address_id"]]


async def test_undoing_an_addition_spares_an_address_that_has_become_a_default(assistant, shop):
    account = await add_account(shop)
    outcome = await assistant.apply("create_customer_address", customer=account["id"], address=BERLIN)
    await edit_account(
        shop, account, addresses=[{"id": outcome["result"]["address_id"], "default_billing": True}]
    )

    refusal = await assistant.refusal("undo_change", change_id=outcome["change_id"])

    assert "has since become the default_billing address" in refusal


async def test_an_address_added_after_the_preview_is_kept(assistant, shop):
    account = await add_account(shop)
    preview = await assistant.preview("create_customer_address", customer=account["id"], address=BERLIN)
    await edit_account(shop, account, addresses=[OFFICE])

    assert (await assistant.confirm(preview))["status"] == "applied"
    assert [each["city"] for each in (await account_now(shop, account))["addresses"]] == ["Chicago", "Berlin"]


async def test_after_a_lost_request_the_shoppers_own_address_is_not_taken_for_ours(
    server, assistant, shop, demo
):
    account = await add_account(shop)
    preview = await assistant.preview("create_customer_address", customer=account["id"], address=BERLIN)
    demo.inject(Fault(drop=True, commit="never"), lambda request: request.method == "PUT")
    server.configure(settle_seconds=0.05)
    assert (await assistant.confirm(preview))["status"] == "outcome_unknown"
    await edit_account(shop, account, addresses=[OFFICE])

    async with server.keeping():
        await reaches(assistant, preview["plan_id"], "not_applied")

    assert (await assistant.confirm(preview))["status"] == "applied"
    assert [each["city"] for each in (await account_now(shop, account))["addresses"]] == ["Chicago", "Berlin"]


@pytest.mark.live
async def test_an_edit_changes_only_its_parts_and_is_undone_exactly(server, shop):
    assistant = await server.assistant(grants=["read", "write:customers"])
    account = await add_account(shop, HOME, OFFICE | {"fax": "312-555-0199"})
    home, office = address_ids(account)
    edit = {"company": None, "fax": "", "vat_id": "DEMO-2", "street": "9 Example Road", "region": "tx"}

    outcome = await assistant.apply(
        "update_customer_address",
        customer=account["id"],
        address_id=office,
        address=edit,
        default_billing=True,
    )

    assert moves(outcome).keys() == {*edit, "default_billing"}
    assert moves(outcome)["region"] == ("Illinois", "Texas")
    now = await account_now(shop, account)
    assert defaults(now) == [office, home]
    edited = now["addresses"][1]
    assert not edited.keys() & {"company", "fax"}
    assert (edited["street"], edited["region_id"], edited["city"]) == (["9 Example Road"], 57, "Chicago")
    await assistant.undo(outcome)
    assert await account_now(shop, account) == account


@pytest.mark.live
async def test_a_move_abroad_drops_the_region_and_an_undo_restores_even_an_unlisted_one(assistant, shop):
    old = OFFICE | {"country_id": "DE", "region_id": None, "region": {"region": "Bavaria"}}
    account = await add_account(shop, old)
    call = {"customer": account["id"], "address_id": address_ids(account)[0]}

    outcome = await assistant.apply(
        "update_customer_address", **call, address={"country": "UK", "postcode": ""}
    )

    assert moves(outcome) == {
        "region": ("Bavaria", None),
        "postcode": ("60607", None),
        "country": ("DE", "GB"),
    }
    await assistant.undo(outcome)
    [restored] = (await account_now(shop, account))["addresses"]
    assert (restored["country_id"], restored["region"]["region"]) == ("DE", "Bavaria")
    await assistant.apply("update_customer_address", **call, address={"city": "München"})


@pytest.mark.live
async def test_a_default_can_be_given_up(assistant, shop):
    account = await add_account(shop, HOME)
    [home] = address_ids(account)
    call = {"customer": account["id"], "address_id": home, "default_billing": False}

    outcome = await assistant.apply("update_customer_address", **call)

    assert defaults(await account_now(shop, account)) == [0, home]
    assert (await assistant.call("update_customer_address", **call))["status"] == "unchanged"
    await assistant.undo(outcome)
    assert await account_now(shop, account) == account


@pytest.mark.live
async def test_a_deleted_address_returns_with_the_defaults_that_are_still_free(assistant, shop):
    account = await add_account(shop, OFFICE, HOME | {"prefix": "Dr", "vat_id": "DEMO-2"})
    office, home = address_ids(account)

    outcome = await assistant.apply("delete_customer_address", customer=account["id"], address_id=home)

    assert outcome["warnings"] == ["The customer is left without a default billing or shipping address."]
    assert address_ids(await account_now(shop, account)) == [office]
    await edit_account(shop, account, addresses=[{"id": office, "default_billing": True}])

    undone = await assistant.undo(outcome)

    now = await account_now(shop, account)
    assert defaults(now) == [office, undone["result"]["address_id"]]
    assert renumbered(now["addresses"][1]) | {"default_billing": True} == renumbered(account["addresses"][1])
    assert undone["effects"] == ["It comes back under a new id."]
    assert f"default_billing has been set to address {office} since" in undone["warnings"][0]


async def test_a_deleted_address_returns_with_its_custom_attributes_though_it_has_a_twin(assistant, shop):
    address = OFFICE | {"custom_attributes": [{"attribute_code": "door_code", "value": "17"}]}
    account = await add_account(shop, OFFICE, address)

    outcome = await assistant.apply(
        "delete_customer_address", customer=account["id"], address_id=address_ids(account)[1]
    )
    await assistant.undo(outcome)

    assert renumbered((await account_now(shop, account))["addresses"][1]) == renumbered(
        account["addresses"][1]
    )


@pytest.mark.live
async def test_what_magento_would_refuse_is_refused_in_the_preview(assistant, shop):
    account, other = await add_account(shop, HOME), await add_account(shop, HOME)
    call = {"customer": account["id"], "address_id": address_ids(account)[0]}

    for edit, sentence in [
        ({}, "Give what to change"),
        ({"address": {"phone": None}}, "an address needs phone"),
        ({"address": {"street": ["a", "b", "c"]}}, "at most 2 street lines"),
        ({"address": {"city": ""}}, "cannot be without city"),
        (
            {"address_id": address_ids(other)[0], "default_billing": True},
            f"addresses are {call['address_id']};",
        ),
    ]:
        assert sentence in await assistant.refusal("update_customer_address", **call | edit)
    assert "has no address" in await assistant.refusal(
        "delete_customer_address", **call | {"customer": other["id"]}
    )
