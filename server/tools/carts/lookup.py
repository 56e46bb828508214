"""Finding a cart. Every request about one names its own view, since Magento moves it to any other."""

from dataclasses import dataclass
from typing import Any

from server.errors import ToolError
from server.magento import names
from server.magento.model import View
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.request import Route, StoreRequest
from server.magento.routes import carts
from server.tools.kit.args import Args, Id

SEE = "Magento_Cart::cart"
MANAGE = "Magento_Cart::manage"

_NAMES = "email,firstname,middlename,lastname"
SHOPPER_FIELDS = f"customer[id,{_NAMES}],billing_address[{_NAMES}]"  # what says whose a cart is


class OneCart(Args):
    cart_id: Id


@dataclass(frozen=True)
class Cart:
    record: Record
    view: View | None  # None for one that was made in the admin scope

    @property
    def id(self) -> int:
        return int(self.record["id"])

    @property
    def scope(self) -> str:
        return names.scope_of(self.view)

    @property
    def entity(self) -> str:
        """What every change to it locks."""
        return f"cart {self.id}"

    @property
    def facts(self) -> dict[str, Any]:
        """What a read-back needs to find it."""
        return {"cart_id": self.id, "scope": self.scope}

    @property
    def is_empty(self) -> bool:
        return not self.record.get("items")

    @property
    def is_virtual(self) -> bool:
        return bool(self.record.get("is_virtual"))

    @property
    def account(self) -> Record | None:
        customer: Record = self.record.get("customer") or {}
        return customer if customer.get("id") else None

    @property
    def email(self) -> str | None:
        return (self.account or self.record.get("billing_address") or {}).get("email")

    @property
    def billing_address(self) -> Record | None:
        return _filled(self.record.get("billing_address"))

    @property
    def shipping_address(self) -> Record | None:
        return _filled(self._shipping.get("address"))

    @property
    def shipping_method(self) -> str | None:
        return self._shipping.get("method") or None

    @property
    def _shipping(self) -> Record:
        assignments = (self.record.get("extension_attributes") or {}).get("shipping_assignments")
        return assignments[0]["shipping"] if assignments else {}

    def request(self, route: Route, *values: str | int, body: Any = None) -> StoreRequest:
        return route(self.id, *values, body=body, scope=self.scope)


async def any_cart(store: StoreReader, cart_id: int) -> Cart:
    record = await store.find(carts.CART(cart_id))
    if record is None:
        raise ToolError(f"There is no cart {cart_id}. Find one with search_carts, or use create_cart.")
    if record["store_id"] and not store.model.view_by_id(record["store_id"]):
        await store.refresh("views")
    return Cart(record, store.model.view_by_id(record["store_id"]))


async def open_cart(store: StoreReader, cart_id: int) -> Cart:
    cart = await any_cart(store, cart_id)
    if not cart.record["is_active"]:
        number = cart.record.get("reserved_order_id")
        fate = f"has become order {number}" if number else "is closed"
        raise ToolError(f"Cart {cart_id} {fate}, so it cannot be used again. Start another with create_cart.")
    if cart.view is None:
        raise ToolError(
            f"Cart {cart_id} belongs to no store view, so it has no shop's prices, tax or methods. Start "
            "another with create_cart."
        )
    return cart


async def filled_cart(store: StoreReader, cart_id: int) -> Cart:
    cart = await open_cart(store, cart_id)
    if cart.is_empty:
        raise ToolError(f"Cart {cart_id} is empty. Put something in it first, with add_cart_item.")
    return cart


def _filled(address: Record | None) -> Record | None:
    """A new cart has blank addresses rather than none."""
    return address if address and address.get("country_id") else None
