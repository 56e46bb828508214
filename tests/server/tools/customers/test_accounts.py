import json
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from server.privacy import PSEUDONYM
from tests.support.buyers import HOME, OFFICE, add_account, add_group, edit_account
from tests.support.shop import unique

ZONE = ZoneInfo("America/Chicago")


async def ids(assistant, **filters):
    return [each["id"] for each in (await assistant.call("search_customers", **filters))["items"]]


def created(account):
    return datetime.fromisoformat(account["created_at"]).replace(tzinfo=UTC).astimezone(ZONE)


@pytest.mark.live
async def test_each_filter_finds_its_accounts(assistant, shop):
    family, group = unique("F"), await add_group(shop)
    ada = await add_account(shop, firstname="Ada", middlename="May", lastname=family, group_id=group["id"])
    ben = await add_account(shop, firstname="Ben", lastname=family)
    both = [ben["id"], ada["id"]]

    assert await ids(assistant, name=family[:-2].lower()) == both
    assert await ids(assistant, name=family, sort="oldest") == both[::-1]
    assert await ids(assistant, name=f"{family}, may") == [ada["id"]]
    assert await ids(assistant, email=ben["email"][1:12].upper()) == [ben["id"]]
    assert await ids(assistant, email=ben["email"].replace("@", "_")) == []
    assert await ids(assistant, group=group["code"].upper()) == [ada["id"]]
    assert await ids(assistant, name=family, store="default") == both

    first, last = created(ada).date(), created(ben).date()
    assert await ids(assistant, name=family, created_from=str(first), created_to=str(last)) == both
    assert await ids(assistant, name=family, created_to=str(first - timedelta(days=1))) == []
    assert await ids(assistant, name=family, created_from=str(last + timedelta(days=1))) == []

    page = await assistant.call("search_customers", name=family, page_size=1)
    rest = await assistant.call("search_customers", name=family, page_size=1, cursor=page["next_cursor"])
    assert (page["total_count"], "next_cursor" in rest) == (2, False)
    assert rest["items"] == [
        {
            "id": ada["id"],
            "name": f"Ada May {family}",
            "email": ada["email"],
            "group": group["code"],
            "website": "base",
            "created_at": created(ada).isoformat(),
        }
    ]
    assert "Did you mean 'Wholesale'?" in await assistant.refusal("search_customers", group="Wholesael")


@pytest.mark.live
async def test_an_account_is_shown_with_its_addresses(assistant, shop):
    details = {"prefix": "Dr", "dob": "1985-03-31", "gender": 2, "taxvat": "DEMO-1", "group_id": 2}
    account = await add_account(shop, HOME, OFFICE, **details)
    await edit_account(shop, account, extension_attributes={"is_subscribed": True})

    shown = await assistant.call("get_customer", customer=account["email"].upper())

    assert shown == await assistant.call("get_customer", customer=account["id"])
    expected = {"prefix": "Dr", "birth_date": "1985-03-31", "gender": "female", "tax_id": "DEMO-1"}
    assert (
        shown.items() >= (expected | {"group": "Wholesale", "store": "default", "newsletter": True}).items()
    )
    assert [each["default_billing"] for each in shown["addresses"]] == [True, False]
    assert shown["addresses"][1] == {
        "id": account["addresses"][1]["id"],
        "name": "Demo Buyer",
        "company": "Sample Works",
        "street": ["2 Specimen Lane", "Floor 3"],
        "city": "Chicago",
        "region": "Illinois",
        "postcode": "60607",
        "country": "US",
        "phone": "312-555-0100",
        "default_billing": False,
        "default_shipping": False,
    }


@pytest.mark.live
async def test_without_personal_data_people_are_masked_and_match_only_exactly(masked, shop):
    family = f"van der {unique()}"
    details = {"lastname": family, "prefix": "Prof", "dob": "1985-03-31", "taxvat": "DEMO-1"}
    account = await add_account(shop, OFFICE | {"vat_id": "DEMO-2"}, **details)

    assert await ids(masked, email=account["email"]) == [account["id"]]
    assert await ids(masked, name=f"demo {family}") == [account["id"]]
    assert await ids(masked, email=account["email"][:10]) == []
    assert await ids(masked, email=f"{account['email'][:10]}%") == []
    assert await ids(masked, name=family[:-1]) == []

    [row] = (await masked.call("search_customers", email=account["email"]))["items"]
    shown = await masked.call("get_customer", customer=account["id"])
    assert PSEUDONYM.fullmatch(row["email"])
    assert (shown["email"], shown["name"]) == (row["email"], row["name"])
    text = PSEUDONYM.sub("", json.dumps([row, shown]))
    for personal in (*details.values(), "@", "Buyer", "Specimen", "Works", "60607", "555-", "DEMO-2"):
        assert personal not in text
    assert "is a pseudonym" in await masked.refusal("get_customer", customer=row["email"])


@pytest.mark.live
async def test_an_account_that_is_not_found_has_a_next_step(assistant):
    for customer, sentence in [
        ("4294967295", "There is no customer 4294967295."),
        (f"{unique()}@example.com", "get_customer_overview finds their orders"),
        ("Demo Buyer", "search_customers finds a name"),
    ]:
        assert sentence in await assistant.refusal("get_customer", customer=customer)


async def test_one_address_on_two_websites(assistant, shop):
    here = await add_account(shop)
    there = await add_account(shop, email=here["email"], website_id=2)
    await edit_account(shop, there, extension_attributes={"is_subscribed": True})

    refusal = await assistant.refusal("get_customer", customer=here["email"])
    assert f"id {here['id']} on base, id {there['id']} on " in refusal
    assert await ids(assistant, email=here["email"]) == [there["id"], here["id"]]
    assert await ids(assistant, email=here["email"], store="eu_en") == [there["id"]]
    for view, account, subscribed in (("default", here, False), ("de", there, True)):
        shown = await assistant.call("get_customer", customer=here["email"], store=view)
        assert (shown["id"], shown["newsletter"]) == (account["id"], subscribed)


async def test_an_account_without_a_view_is_read_through_its_website(assistant, shop, demo):
    account = await add_account(shop, website_id=2)
    demo.shop.customers[account["id"]]["store_id"] = 0

    assert (await assistant.call("get_customer", customer=account["id"]))["store"] == "de"
    assert demo.requests[-1].path.startswith("/rest/de/")
