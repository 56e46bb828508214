"""Finding a customer's account by e-mail address or id."""

from typing import Annotated

from pydantic import Field

from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import customers
from server.tools.kit.args import Args, StoreName, Text

LOOKUP_ROUTES = (customers.CUSTOMER, customers.CUSTOMERS)

_MOST_WEBSITES = 20


class OneCustomer(Args):
    customer: Text
    """An e-mail address or an id."""
    store: Annotated[StoreName, Field(description="Only if the address has accounts on two websites.")] = None


async def find_customer(store: StoreReader, args: OneCustomer) -> Record:
    account = await find_account(store, args)
    if account is None:
        raise ToolError(
            f"No customer account matches {args.customer!r}. Look with search_customers; a guest has no "
            "account, but search_orders finds their orders."
        )
    return account


async def find_account(store: StoreReader, args: OneCustomer) -> Record | None:
    if args.customer.isascii() and args.customer.isdecimal():
        account: Record | None = await store.find(customers.CUSTOMER(args.customer))
        return account
    view = await names.view(store, args.store)
    criteria = Criteria().where("email", args.customer).where("website_id", view and view.website.id)
    found = (await store.search(customers.CUSTOMERS, criteria, _MOST_WEBSITES)).items
    if len(found) > 1:
        choices = ", ".join(
            f"id {each['id']} on {store.model.website_code(each['website_id'])}" for each in found
        )
        raise ToolError(f"That address has an account on several websites: {choices}. Give the id.")
    return found[0] if found else None
