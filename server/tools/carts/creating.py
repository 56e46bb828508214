from typing import Annotated

from pydantic import Field

from server.changes.plan import Observed, Plan, Sent, Step
from server.errors import ToolError
from server.magento import names
from server.magento.criteria import Criteria, among
from server.magento.model import View
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import carts
from server.tools.carts.lookup import MANAGE
from server.tools.customers.lookup import (
    LOOKUP_ROUTES,
    OneCustomer,
    customer_entity,
    find_customer,
    home_view,
)
from server.tools.kit.args import Args, StoreName, Text
from server.tools.kit.tool import Toolset

tools = Toolset("carts")

_FINAL = "Magento's API cannot delete a cart. One that is left alone expires."


class NewCart(Args):
    customer: Text | None = None
    """An account's e-mail address or id. Leave it out for a guest."""
    store: Annotated[
        StoreName, Field(description="The view whose prices and currency apply. Default: the account's own.")
    ] = None


async def _cart_made(store: StoreReader, sent: Sent) -> Observed:
    if sent.answers:
        cart = await store.find(carts.CART(sent.answers[0], query={"fields": "id"}))
    elif sent.facts["customer_id"]:
        cart = await _open_cart_of(store, sent.facts["customer_id"], sent.facts["views"])
    else:
        note = "Only Magento's answer names a guest's cart. An empty one does no harm, so make another."
        return Observed(happened=False, notes=[note])
    return Observed(happened=cart is not None, result={"cart_id": cart["id"]} if cart else {})


@tools.write(
    "Create a cart",
    right=MANAGE,
    read_back=_cart_made,
    routes=[carts.CREATE_FOR_GUEST, carts.CREATE_FOR_CUSTOMER, carts.CART, carts.CARTS],
    may_use=LOOKUP_ROUTES,
)
async def create_cart(store: StoreReader, args: NewCart) -> Plan:
    """Start an empty cart for a guest or a customer, to make an order from. Go on with add_cart_item,
    set_cart_delivery, set_cart_payment_method and place_order."""
    if args.customer:
        account = await find_customer(store, OneCustomer(customer=args.customer, store=args.store))
        return await _for_customer(store, account, await _view(store, args, home_view(account, store.model)))
    active = [each for each in store.model.views if each.active]
    view = await _view(store, args, active[0] if len(active) == 1 else None)
    return Plan(
        summary=f"Create a guest's cart in {view.code}",
        entities=[],
        effects=[_prices(view)],
        steps=[Step(does="create the cart", request=carts.CREATE_FOR_GUEST(scope=view.code))],
        final_because=_FINAL,
        facts={"customer_id": None},
    )


async def _for_customer(store: StoreReader, account: Record, view: View) -> Plan:
    number, entities = account["id"], [customer_entity(account["id"])]
    views = [each.id for each in store.model.views if each.website == view.website]
    if cart := await _open_cart_of(store, number, views):
        return Plan(
            summary=f"Customer {number} has cart {cart['id']} open, and can have only one on a website",
            entities=entities,
            warnings=[
                f"Use cart_id {cart['id']}, in {store.model.view_code(cart['store_id'])}. Its "
                f"{cart.get('items_count') or 0} line(s) would be ordered too, so look with get_cart."
            ],
        )
    elsewhere = account.get("website_id") != view.website.id
    return Plan(
        summary=f"Create a cart for customer {number} in {view.code}",
        entities=entities,
        effects=[_prices(view), "It is the cart that the customer sees when they sign in."],
        warnings=["The account is of another website. Go on only if the store shares accounts."] * elsewhere,
        steps=[Step(does="create the cart", request=carts.CREATE_FOR_CUSTOMER(number, scope=view.code))],
        final_because=_FINAL,
        facts={"customer_id": number, "views": [*views]},
    )


async def _view(store: StoreReader, args: NewCart, usual: View | None) -> View:
    """Never `all`: a cart made there belongs to the admin scope, which has no shop's prices."""
    view = await names.view(store, args.store) if args.store else usual
    if view is None or not view.active:
        codes = ", ".join(each.code for each in store.model.views if each.active)
        raise ToolError(
            f"Give `store`, which decides the currency, prices and methods. Active views: {codes}."
        )
    return view


async def _open_cart_of(store: StoreReader, customer_id: int, views: list[int]) -> Record | None:
    criteria = (
        Criteria(fields="id,store_id,items_count")
        .where("customer_id", customer_id)
        .where("is_active", 1)
        .where_any(among("store_id", views))
        .sorted_by("updated_at", descending=True)
    )
    return next(iter((await store.search(carts.CARTS, criteria, 1)).items), None)


def _prices(view: View) -> str:
    return f"The cart has the prices, tax and methods of {view.code}, in {view.display_currency}."
