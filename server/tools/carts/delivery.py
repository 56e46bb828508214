"""A cart's addresses and shipping method, which go together: a rate depends on the destination."""

from typing import Any

from server.changes.plan import Change, Observed, Plan, Sent, Step, differences
from server.errors import ToolError
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import StoreRequest
from server.magento.routes import carts
from server.tools.addresses import (
    ADDRESS_ROUTES,
    WholeAddress,
    address_changes,
    address_values,
    find_country,
    flat_address,
    resolve_address,
)
from server.tools.carts.lookup import MANAGE, Cart, OneCart, any_cart, filled_cart
from server.tools.carts.rates import available_rate, nothing_to_ship
from server.tools.carts.totals import current_totals, method_fields, total_values, totals_with
from server.tools.customers import book
from server.tools.customers.profile import EmailAddress
from server.tools.kit.args import Id, Text
from server.tools.kit.tool import Toolset

tools = Toolset("carts")

_BOOK_FIELDS = ("customer_address_id", "save_in_address_book")
_ALWAYS_NEEDED = ("firstname", "lastname", "street", "city")


class Delivery(OneCart):
    shipping_address: WholeAddress | None = None
    billing_address: WholeAddress | None = None
    shipping_address_id: Id | None = None
    """Instead, one of the customer's saved addresses."""
    billing_address_id: Id | None = None
    shipping_method: Text | None = None
    """From estimate_cart_shipping. Default: the cart's own, or the only one."""
    email: EmailAddress | None = None
    """A guest's, for the order's e-mails."""


async def _delivery_now(store: StoreReader, sent: Sent) -> Observed:
    cart = await any_cart(store, sent.facts["cart_id"])
    if cart.is_empty:
        return Observed()
    return Observed(
        values={
            **address_values(cart.shipping_address, "shipping "),
            **address_values(cart.billing_address, "billing "),
            "email": cart.email,
            "shipping_method": cart.shipping_method,
            **total_values(await current_totals(store, cart)),
        }
    )


@tools.write(
    "Set a cart's addresses and shipping",
    right=MANAGE,
    read_back=_delivery_now,
    routes=[
        carts.CART,
        carts.CALCULATE_TOTALS,
        carts.ESTIMATE_SHIPPING,
        carts.SET_SHIPPING,
        carts.SET_BILLING,
        *ADDRESS_ROUTES,
    ],
    shows_people=True,
    destructive=True,
    idempotent=True,
)
async def set_cart_delivery(store: StoreReader, args: Delivery) -> Plan:
    """Set a filled cart's addresses, shipping method and a guest's e-mail address. An address that is left
    out stays; if there is none, it is the account's default, or else the other address. A cart of only
    virtual products takes a billing address alone."""
    cart = await filled_cart(store, args.cart_id)
    if cart.is_virtual and (args.shipping_address or args.shipping_address_id or args.shipping_method):
        raise nothing_to_ship(cart)
    email = _email(cart, args.email)
    billing, shipping = await _addresses(store, cart, args)
    method = None
    if shipping:
        rate = await available_rate(store, cart, shipping, args.shipping_method or cart.shipping_method)
        method = rate.shipping_method
    changes = [
        *address_changes(cart.shipping_address, shipping, "shipping "),
        *address_changes(cart.billing_address, billing, "billing "),
        *differences(
            {"email": cart.email, "shipping_method": cart.shipping_method},
            {"email": email, "shipping_method": method},
            {"email": "email"},
        ),
    ]
    if not changes:
        return Plan(summary=f"Cart {cart.id} already has this delivery", entities=[cart.entity])
    before = total_values(await current_totals(store, cart))
    after = total_values(await totals_with(store, cart, shipping or billing, method))
    amounts = [Change(**dict(each) | {"estimate": True}) for each in differences(before, after)]
    request = _request(cart, {"email": email}, billing, shipping, method)
    return Plan(
        summary=f"Set the delivery of cart {cart.id}",
        entities=[cart.entity],
        changes=[*changes, *amounts],
        steps=[Step(does="set the delivery", request=request)],
        final_because="Magento cannot clear a cart's addresses. Set others instead.",
        facts=cart.facts,
    )


def missing_parts(address: Record | None) -> list[str]:
    """A storefront's shipping estimate leaves a cart with just a country and a postcode."""
    flat = flat_address(address or {})
    return [part for part in _ALWAYS_NEEDED if not flat[part]]


def _email(cart: Cart, given: str | None) -> str:
    if cart.account and given and given.casefold() != (cart.email or "").casefold():
        raise ToolError("A customer's order goes to the account's own e-mail address. Leave `email` out.")
    if email := cart.email if cart.account else given or cart.email:
        return email
    raise ToolError("A guest's cart needs `email`, to which Magento sends the order.")


async def _addresses(store: StoreReader, cart: Cart, args: Delivery) -> tuple[Record, Record | None]:
    billing = await _address(store, cart, "billing", args.billing_address, args.billing_address_id)
    shipping = await _address(store, cart, "shipping", args.shipping_address, args.shipping_address_id)
    either = billing or shipping
    if either is None:
        raise ToolError(
            f"Give `{'billing' if cart.is_virtual else 'shipping'}_address`. The cart has none yet."
        )
    return either, None if cart.is_virtual else shipping or either


async def _address(
    store: StoreReader, cart: Cart, kind: str, given: WholeAddress | None, saved_id: int | None
) -> Record | None:
    if given and saved_id:
        raise ToolError(f"Give {kind}_address or {kind}_address_id, not both.")
    if given:
        return await resolve_address(store, given, scope=cart.scope)
    current = cart.billing_address if kind == "billing" else cart.shipping_address
    if current and not saved_id and not missing_parts(current):
        return flat_address(current) | {name: current[name] for name in _BOOK_FIELDS if current.get(name)}
    account = cart.account or {}
    saved = book.address_with(account, saved_id or book.defaults_of(account)[f"default_{kind}"])
    if saved is None and saved_id:
        raise ToolError(f"The cart's buyer has no saved address {saved_id}. get_customer lists an account's.")
    if saved is None:
        return None
    await find_country(store, saved["country_id"], cart.scope)
    return flat_address(saved) | {"customer_address_id": saved["id"]}


def _request(
    cart: Cart, contact: Record, billing: Record, shipping: Record | None, method: str | None
) -> StoreRequest:
    # Magento merges an address into the one before, whose wish to be saved in the account would remain.
    common: dict[str, Any] = contact | {"save_in_address_book": 0}
    if shipping is None:
        return cart.request(carts.SET_BILLING, body={"address": common | billing})
    information = {"billing_address": common | billing, "shipping_address": common | shipping}
    return cart.request(carts.SET_SHIPPING, body={"addressInformation": information | method_fields(method)})
