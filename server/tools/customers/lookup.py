"""Finding a customer's account by e-mail address or id, and a group by its name."""

from typing import Annotated

from pydantic import Field

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria
from server.magento.model import StoreModel, View
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import customers
from server.tools.kit.args import Args, StoreName, Text

MANAGE = "Magento_Customer::manage"
LOOKUP_ROUTES = (customers.CUSTOMER, customers.CUSTOMERS)
GUESTS_GROUP = 0  # NOT LOGGED IN

_MOST_WEBSITES = 100


class OneCustomer(Args):
    customer: Text
    """An e-mail address or an id."""
    store: Annotated[StoreName, Field(description="Only if the address has accounts on two websites.")] = None

    @property
    def by_id(self) -> bool:
        return self.customer.isascii() and self.customer.isdecimal()


async def find_customer(store: StoreReader, args: OneCustomer) -> Record:
    account = await find_account(store, args)
    if account is None:
        raise no_such_account(args)
    return account


async def find_account(store: StoreReader, args: OneCustomer) -> Record | None:
    if args.by_id:
        return await account_by_id(store, args.customer)
    view = await names.view(store, args.store)
    found = await accounts_with_email(store, args.customer, view)
    if len(found) > 1:
        choices = ", ".join(
            f"id {each['id']} on {store.model.website_code(each.get('website_id', 0))}" for each in found
        )
        raise ToolError(f"That address has an account on several websites: {choices}. Give the id.")
    # A search takes the newsletter flag from any website's list, so the account is read by its id.
    return await account_by_id(store, found[0]["id"]) if found else None


async def account_by_id(store: StoreReader, customer_id: int | str) -> Record | None:
    account: Record | None = await store.find(customers.CUSTOMER(customer_id))
    if account and not account.get("store_id") and (view := home_view(account, store.model)):
        # Through `all`, Magento would look for its subscription on the admin panel's own website.
        account = await store.find(customers.CUSTOMER(customer_id, scope=view.code))
    return account


async def accounts_with_email(store: StoreReader, email: str, view: View | None = None) -> list[Record]:
    """Just their ids and websites."""
    criteria = (
        Criteria(fields="id,website_id").where("email", email).where("website_id", view and view.website.id)
    )
    return (await store.search(customers.CUSTOMERS, criteria.sorted_by("entity_id"), _MOST_WEBSITES)).items


def no_such_account(args: OneCustomer) -> ToolError:
    if args.by_id:
        return ToolError(f"There is no customer {args.customer}. Find the id with search_customers.")
    if "@" not in args.customer:
        return ToolError("Give `customer` as an e-mail address or an id. search_customers finds a name.")
    where = " on that website" if args.store else ""
    return ToolError(
        f"No customer account{where} has that e-mail address. Look with search_customers; a guest has no "
        "account, but get_customer_overview finds their orders."
    )


def customer_entity(customer_id: int) -> str:
    """What every change to an account or its addresses locks."""
    return f"customer {customer_id}"


def home_view(account: Record, model: StoreModel) -> View | None:
    """An account that was imported, or made in the admin panel, may have a website and no view."""
    on_website = (view for view in model.views if view.website.id == account.get("website_id"))
    default = next((view for view in on_website if view.is_default), None)
    return model.view_by_id(account.get("store_id")) or default


def home_scope(account: Record, model: StoreModel) -> str:
    return names.scope_of(home_view(account, model))


async def group_id(store: StoreReader, name: str) -> int:
    """Always looked up afresh: a group that was deleted and made again has the same name and a new id."""
    await store.refresh("customer_groups")
    return await names.customer_group(store, name)


def group_name(model: StoreModel, group: int) -> str:
    return model.customer_groups.get(group, str(group))
