from tests.server.sweep.examples import Example, example
from tests.support.buyers import HOME, OFFICE, account_now, add_account, add_group
from tests.support.shop import ADDRESS, unique


def about(shop, account, renumbered=(), **arguments):
    return Example(
        {"customer": account["email"], **arguments}, lambda: account_now(shop, account), renumbered
    )


async def groups_named(shop, *names):
    return [group for name in names for group in await shop.search("customerGroups/search", code=name)]


@example()
async def create_customer_group(shop):
    name = unique("Club ")
    return Example({"name": name, "tax_class": "Retail Customer"}, lambda: groups_named(shop, name))


@example()
async def update_customer_group(shop):
    old, new = (await add_group(shop))["code"], unique("Club ")
    return Example({"group": old, "name": new}, lambda: groups_named(shop, old, new))


@example()
async def delete_customer_group(shop):
    group = await add_group(shop)
    member = await add_account(shop, group_id=group["id"])

    async def look():
        group_id = (await account_now(shop, member))["group_id"]
        return await groups_named(shop, group["code"]), await shop.get("customerGroups/{}", group_id)

    return Example({"group": group["code"], "move_members": True}, look, renumbered=("id",))


@example()
async def create_customer(shop):
    person = {"email": f"{unique()}@example.com", "firstname": "Demo", "lastname": ADDRESS["lastname"]}
    return Example(person, lambda: shop.search("customers/search", email=person["email"]))


@example()
async def update_customer(shop):
    edits = {"email": f"{unique()}@example.com", "lastname": "Other", "birth_date": "1985-03-31"}
    return about(shop, await add_account(shop, HOME), group="Wholesale", **edits)


@example()
async def delete_customer(shop):
    account = await add_account(shop, HOME)
    return Example(
        {"customer": account["id"]}, lambda: shop.search("customers/search", email=account["email"])
    )


@example()
async def create_customer_address(shop):
    address = {name: ADDRESS[name] for name in ("firstname", "lastname", "street", "city", "postcode")}
    address |= {"region": "IL", "country": "US", "phone": ADDRESS["telephone"]}
    account = await add_account(shop, OFFICE | {"default_billing": True})
    return about(shop, account, address=address, default_billing=True)


@example()
async def update_customer_address(shop):
    account = await add_account(shop, OFFICE | {"default_shipping": True}, ADDRESS)
    edit = {"street": ["9 Example Road"], "region": "Texas", "company": "Sample Works"}
    return about(shop, account, address_id=account["addresses"][1]["id"], address=edit, default_shipping=True)


@example()
async def delete_customer_address(shop):
    account = await add_account(shop, OFFICE, HOME)

    async def look():
        return (await account_now(shop, account))["addresses"]

    return Example({"customer": account["id"], "address_id": account["addresses"][1]["id"]}, look, ("id",))


@example()
async def initiate_password_reset(shop):
    return about(shop, await add_account(shop))


@example()
async def set_newsletter_subscription(shop):
    return about(shop, await add_account(shop, HOME), subscribed=True)
