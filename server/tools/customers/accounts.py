"""Finding and showing accounts."""

from typing import Literal

from server.magento import names
from server.magento.criteria import Criteria
from server.magento.model import StoreModel
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import customers
from server.privacy import BirthDate, Email, Name, TaxId
from server.tools.customers.lookup import (
    LOOKUP_ROUTES,
    MANAGE,
    OneCustomer,
    find_customer,
    group_id,
    group_name,
    home_view,
)
from server.tools.customers.mailing import is_subscribed
from server.tools.customers.profile import GENDERS
from server.tools.kit.args import (
    LocalTime,
    PersonalSearch,
    StoreName,
    Text,
    matching,
    where_between,
    where_named,
)
from server.tools.kit.pages import Page, PageArgs
from server.tools.kit.results import Result, local_time
from server.tools.kit.tool import Toolset
from server.tools.people import Address, address_fields, full_name

tools = Toolset("customers")

_ROW_FIELDS = "id,email,firstname,middlename,lastname,group_id,website_id,store_id,created_at"


class CustomerSearch(PageArgs):
    email: PersonalSearch | None = None
    name: PersonalSearch | None = None
    group: Text | None = None
    created_from: LocalTime | None = None
    """A date or time in the store's time zone."""
    created_to: LocalTime | None = None
    """Included."""
    store: StoreName = None
    sort: Literal["newest", "oldest"] = "newest"


class CustomerRow(Result):
    id: int
    name: Name | None
    email: Email
    group: str
    website: str
    created_at: str | None


class SavedAddress(Address):
    id: int
    default_billing: bool
    default_shipping: bool


class Customer(CustomerRow):
    store: str | None
    prefix: Name | None
    suffix: Name | None
    birth_date: BirthDate | None
    gender: str | None
    tax_id: TaxId | None
    newsletter: bool
    awaiting_confirmation: bool | None
    disable_auto_group_change: bool | None
    updated_at: str | None
    addresses: list[SavedAddress]


@tools.read(
    "Search customers",
    right=MANAGE,
    routes=[customers.CUSTOMERS],
    everyday=True,
    shows_people=True,
    savable=True,
)
async def search_customers(store: StoreReader, args: CustomerSearch) -> Page[CustomerRow]:
    """Find customer accounts by e-mail address, name, group, website (`store`) or sign-up date. Guests have
    no account: find them with search_orders."""
    view = await names.view(store, args.store)
    criteria = Criteria(fields=_ROW_FIELDS).where("website_id", view and view.website.id)
    criteria = where_between(
        criteria, "created_at", args.created_from, args.created_to, store.model.zone(view)
    )
    if args.email:
        criteria = criteria.where_any([matching("email", args.email)])
    if args.name:
        criteria = where_named(criteria, args.name, "firstname", "middlename", "lastname")
    if args.group:
        criteria = criteria.where("group_id", await group_id(store, args.group))
    newest = args.sort == "newest"
    criteria = criteria.sorted_by("created_at", descending=newest).sorted_by("entity_id", descending=newest)
    found = await store.search(customers.CUSTOMERS, criteria, args.page_size, args.offset)
    await _learn_groups(store, found.items)
    rows = [CustomerRow(**_row_fields(each, store.model)) for each in found.items]
    return Page[CustomerRow].of(args, rows, found.total)


@tools.read("Get a customer", right=MANAGE, routes=LOOKUP_ROUTES, everyday=True, shows_people=True)
async def get_customer(store: StoreReader, args: OneCustomer) -> Customer:
    """Show one customer's account with its saved addresses."""
    return await show_customer(store, await find_customer(store, args))


async def show_customer(store: StoreReader, account: Record) -> Customer:
    await _learn_groups(store, [account])
    view = home_view(account, store.model)
    return Customer(
        **_row_fields(account, store.model),
        store=view.code if view else None,
        prefix=account.get("prefix") or None,
        suffix=account.get("suffix") or None,
        birth_date=account.get("dob"),
        gender=GENDERS.get(account.get("gender", 0)),
        tax_id=account.get("taxvat") or None,
        newsletter=is_subscribed(account),
        awaiting_confirmation=bool(account.get("confirmation")) or None,
        disable_auto_group_change=bool(account.get("disable_auto_group_change")) or None,
        updated_at=_time(account, "updated_at", store.model),
        addresses=[
            SavedAddress(
                **address_fields(each),
                id=each["id"],
                default_billing=bool(each.get("default_billing")),
                default_shipping=bool(each.get("default_shipping")),
            )
            for each in account.get("addresses") or ()
        ],
    )


async def _learn_groups(store: StoreReader, accounts: list[Record]) -> None:
    if any(account["group_id"] not in store.model.customer_groups for account in accounts):
        await store.refresh("customer_groups")


def _row_fields(account: Record, model: StoreModel) -> Record:
    return {
        "id": account["id"],
        "name": full_name(account),
        "email": account["email"],
        "group": group_name(model, account["group_id"]),
        "website": model.website_code(account.get("website_id", 0)),
        "created_at": _time(account, "created_at", model),
    }


def _time(account: Record, field: str, model: StoreModel) -> str | None:
    return local_time(account.get(field), model.zone(home_view(account, model)))
