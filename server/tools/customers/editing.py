"""Creating, editing and deleting accounts."""

import zlib

from server.changes.plan import Change, Observed, Plan, Sent, Step, ToolCall
from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria
from server.magento.model import View
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import carts, customers, sales
from server.tools.customers import profile
from server.tools.customers.lookup import (
    LOOKUP_ROUTES,
    MANAGE,
    OneCustomer,
    account_by_id,
    accounts_with_email,
    customer_entity,
    find_customer,
)
from server.tools.customers.mailing import is_subscribed
from server.tools.customers.profile import EmailAddress, PersonName, Profile
from server.tools.customers.saving import SAVE_ROUTES, check_addresses, cleared, save_step, side_effects
from server.tools.kit.args import StoreName, UndoOnly
from server.tools.kit.tool import Toolset

tools = Toolset("customers")

_NEW_GROUP = "From now on the new group's prices, discounts and tax apply, to an open cart too."
_NEW_EMAIL = (
    "The customer signs in with the new address from now on, and an unused password link stops working.",
    "The account's past orders and open cart take the new address.",
    "Magento sends no notice of this change, to the old address or the new.",
)
_UNCONFIRMED = "The store wants the e-mail address confirmed before the customer can sign in."


class NewCustomer(Profile):
    email: EmailAddress
    firstname: PersonName
    lastname: PersonName
    store: StoreName = None


class CustomerEdit(Profile, OneCustomer):
    as_it_was: UndoOnly[Record | None] = None  # Magento's own fields and values


class CustomerRemoval(OneCustomer):
    only_if_unused: UndoOnly[bool] = False


async def _created(store: StoreReader, sent: Sent) -> Observed:
    view = store.model.view_by_id(sent.facts["store_id"])
    # The website had no account with this address when the plan was made.
    found = sent.answers or await accounts_with_email(store, sent.facts["email"], view)
    account = await account_by_id(store, found[0]["id"]) if found else None
    return Observed(
        values=profile.profile_values(account, sent.facts["groups"]),
        happened=None if account else False,
        result={"customer_id": account["id"]} if account else {},
        notes=[_UNCONFIRMED] if account and account.get("confirmation") else [],
    )


@tools.write(
    "Create a customer",
    right=MANAGE,
    read_back=_created,
    routes=[*LOOKUP_ROUTES, customers.ACCOUNT_FORM, customers.CREATE],
    shows_people=True,
)
async def create_customer(store: StoreReader, args: NewCustomer) -> Plan:
    """Open a customer account on the website of `store`. Magento e-mails the customer a link to choose a
    password. Add addresses with create_customer_address."""
    view = await names.view(store, args.store) or store.model.default_view
    if view is None:
        raise ToolError(f"The store's views are not known. {store.model.refused.get('views', '')}".strip())
    fields = profile.stored_fields(await profile.given_fields(store, args))
    await profile.check_required(store, {name: each for name, each in fields.items() if name != "group_id"})
    warnings = await _check_email_is_free(store, args.email, view.website.id)
    body = {name: value for name, value in fields.items() if value}
    body |= {"website_id": view.website.id, "store_id": view.id}
    groups = profile.group_names(store)
    return Plan(
        summary=f"Create a customer account on the website {view.website.code}",
        # Too short to identify the address, and enough to keep two creations of it apart.
        entities=[f"new customer {zlib.crc32(args.email.casefold().encode()) % 10_000}"],
        changes=profile.profile_changes(None, fields, groups),
        effects=[
            f"E-mails the customer a welcome from the store view {view.code}, with a link to set a password.",
            *([] if args.group else ["The account joins the store's default customer group."]),
        ],
        warnings=[*warnings, *_website_warning(store, view, args)],
        steps=[
            Step(
                does="create the account", request=customers.CREATE(body={"customer": body}, scope=view.code)
            )
        ],
        inverse=ToolCall(
            tool="delete_customer",
            arguments={"only_if_unused": True},
            from_result={"customer": "customer_id"},
        ),
        facts={"email": args.email, "store_id": view.id, "groups": dict(groups)},
    )


async def _edited(store: StoreReader, sent: Sent) -> Observed:
    account = await account_by_id(store, sent.facts["customer_id"])
    values = profile.profile_values(account, sent.facts["groups"])
    if account is None:
        return Observed(values=values)
    notes = await side_effects(store, account, sent.facts["group_id"])
    locked_out = account.get("confirmation") and not sent.facts["unconfirmed"]
    return Observed(values=values, notes=[*notes, *([_UNCONFIRMED] if locked_out else [])])


@tools.write(
    "Edit a customer",
    right=MANAGE,
    read_back=_edited,
    routes=[*SAVE_ROUTES, customers.ACCOUNT_FORM],
    destructive=True,
    idempotent=True,
    shows_people=True,
)
async def update_customer(store: StoreReader, args: CustomerEdit) -> Plan:
    """Change a customer's name, e-mail address, group or other details. What is left out stays; "" clears
    a field. Addresses and the newsletter have their own tools."""
    given = args.as_it_was or await profile.given_fields(store, args)
    if not given:
        raise ToolError("Give at least one field to change, such as `lastname` or `group`.")
    account = await find_customer(store, args)
    entity, before = customer_entity(account["id"]), profile.stored_fields(account)
    edits = {name: value for name, value in given.items() if value != before[name]}
    if not edits:
        return Plan(summary=f"Customer {account['id']} already has those details", entities=[entity])
    await profile.check_required(store, edits)
    await check_addresses(store, account.get("addresses") or ())
    effects, warnings = [], []
    if "group_id" in edits:
        await _check_group_exists(store, edits["group_id"])
        effects.append(_NEW_GROUP)
    if "email" in edits:
        warnings = await _check_email_is_free(store, edits["email"], account.get("website_id"), account["id"])
        effects += [*_NEW_EMAIL, _newsletter_effect(account)]
    groups = profile.group_names(store)
    return Plan(
        summary=f"Edit customer {account['id']}",
        entities=[entity],
        changes=profile.profile_changes(before, before | edits, groups),
        effects=effects,
        warnings=warnings,
        steps=[save_step(store, account, "save the account", cleared(edits))],
        inverse=ToolCall(
            tool="update_customer",
            arguments={"customer": account["id"], "as_it_was": {name: before[name] for name in edits}},
        ),
        facts={
            "customer_id": account["id"],
            "group_id": edits.get("group_id", account["group_id"]),
            "groups": dict(groups),
            "unconfirmed": bool(account.get("confirmation")),
        },
        concerns=["email_change"] if "email" in edits else [],
    )


async def _deleted(store: StoreReader, sent: Sent) -> Observed:
    return Observed(happened=await account_by_id(store, sent.facts["customer_id"]) is None)


@tools.write(
    "Delete a customer",
    right="Magento_Customer::delete",
    read_back=_deleted,
    routes=[*LOOKUP_ROUTES, customers.DELETE],
    may_use=[sales.ORDERS, carts.CARTS],
    destructive=True,
    idempotent=True,
    shows_people=True,
)
async def delete_customer(store: StoreReader, args: CustomerRemoval) -> Plan:
    """Delete a customer's account and addresses for good. Past orders stay with the personal data on them,
    so this alone does not meet an erasure request."""
    account = await find_customer(store, args)
    if args.only_if_unused and (uses := await _uses(store, account)):
        raise ToolError(
            f"Customer {account['id']} now has {' and '.join(uses)}, so the account is not deleted by an "
            "undo. If it must go all the same, use delete_customer."
        )
    addresses = len(account.get("addresses") or ())
    return Plan(
        summary=f"Delete customer {account['id']}",
        entities=[customer_entity(account["id"])],
        changes=[
            *profile.profile_changes(account, None, profile.group_names(store)),
            *([Change(field="saved addresses", before=addresses, after=0)] if addresses else []),
        ],
        effects=[
            "Any newsletter subscription, wish list, saved cards and product alerts go with the account, "
            "and the customer loses access to past orders and downloads. No e-mail is sent.",
            "Orders, carts and reviews stay, with the personal data on them: this alone is not an erasure.",
        ],
        steps=[Step(does="delete the account", request=customers.DELETE(account["id"]))],
        final_because="A new account would have neither the password nor the order history.",
        facts={"customer_id": account["id"]},
    )


async def _check_email_is_free(
    store: StoreReader, email: str, website_id: int | None, owner: int | None = None
) -> list[str]:
    """Returns warnings. REST does not say whether the websites share their accounts."""
    others = [each for each in await accounts_with_email(store, email) if each["id"] != owner]
    if holder := next((each for each in others if each.get("website_id") == website_id), None):
        raise ToolError(f"Customer {holder['id']} already has that e-mail address. See it with get_customer.")
    return [
        f"Customer {each['id']} has the same e-mail address on the website "
        f"{store.model.website_code(each.get('website_id', 0))}. If websites share accounts, Magento refuses."
        for each in others
    ]


async def _check_group_exists(store: StoreReader, group_id: int) -> None:
    await store.refresh("customer_groups")
    if store.model.customer_groups and group_id not in store.model.customer_groups:
        raise ToolError(f"Customer group {group_id} no longer exists. Choose one with update_customer.")


def _website_warning(store: StoreReader, view: View, args: NewCustomer) -> list[str]:
    if args.store or all(each.website == view.website for each in store.model.views):
        return []
    return [
        "The store has several websites, and the account may work on this one alone. Choose with `store`."
    ]


def _newsletter_effect(account: Record) -> str:
    if is_subscribed(account):
        return "The newsletter subscription moves too, and Magento confirms that to the new address."
    return "If the customer once left the newsletter, Magento repeats that notice to the new address."


async def _uses(store: StoreReader, account: Record) -> list[str]:
    """What has come to depend on an account, as far as REST shows it."""
    owned = Criteria(fields="store_id").where("customer_id", account["id"])
    filled = owned.where("is_active", 1).where("items_count", 0, "gt")
    found = {
        "orders": (await store.search(sales.ORDERS, owned, 1)).total,
        "a cart": store.model.offers(carts.CARTS) and (await store.search(carts.CARTS, filled, 1)).total,
        "saved addresses": account.get("addresses"),
        "a newsletter subscription": is_subscribed(account),
    }
    return [what for what, present in found.items() if present]
