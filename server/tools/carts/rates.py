"""The ways in which a cart can be shipped to a place, and what each costs."""

from typing import Annotated

from pydantic import Field

from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import carts
from server.tools.addresses import ADDRESS_ROUTES, Line, find_country, find_region, flat_address
from server.tools.carts.lookup import SEE, Cart, OneCart, filled_cart
from server.tools.kit.results import Money, Result
from server.tools.kit.tool import Toolset

tools = Toolset("carts")


class Destination(OneCart):
    country: Line | None = None
    """Code or name. Default: the cart's own shipping address."""
    region: Line | None = None
    postcode: Annotated[Line, Field(max_length=20)] | None = None
    city: Line | None = None


class Rate(Result):
    shipping_method: str
    """For set_cart_delivery."""
    title: str
    available: bool
    price: Money | None
    price_incl_tax: Money | None
    why_not: str | None


class Rates(Result):
    currency: str | None
    items: list[Rate]


@tools.read(
    "Estimate a cart's shipping", right=SEE, routes=[carts.CART, carts.ESTIMATE_SHIPPING, *ADDRESS_ROUTES]
)
async def estimate_cart_shipping(store: StoreReader, args: Destination) -> Rates:
    """List the shipping methods and their prices for a cart's contents and a destination. The cart does
    not change."""
    cart = await filled_cart(store, args.cart_id)
    if cart.is_virtual:
        raise nothing_to_ship(cart)
    if args.country:
        country = await find_country(store, args.country, cart.scope)
        place = {"country_id": country["id"], "postcode": args.postcode, "city": args.city}
        place |= find_region(country, args.region)
    elif cart.shipping_address and not (args.region or args.postcode or args.city):
        place = cart.shipping_address
    else:
        raise ToolError("Give the destination's `country`, and its region and postcode if you have them.")
    currency = (cart.record.get("currency") or {}).get("quote_currency_code")
    return Rates(currency=currency, items=await rates_to(store, cart, place))


async def rates_to(store: StoreReader, cart: Cart, place: Record) -> list[Rate]:
    quoted = await store.get(cart.request(carts.ESTIMATE_SHIPPING, body={"address": flat_address(place)}))
    return [_rate(each) for each in quoted]


async def available_rate(store: StoreReader, cart: Cart, place: Record, name: str | None) -> Rate:
    """The one with this code, carrier or title. With no name, the only one that there is."""
    rates = [each for each in await rates_to(store, cart, place) if each.available]
    if not rates:
        raise ToolError(
            f"No carrier ships cart {cart.id} to that address. estimate_cart_shipping may say why."
        )
    found = [each for each in rates if name is None or name.casefold() in _names(each)]
    if len(found) == 1:
        return found[0]
    codes = [each.shipping_method for each in found or rates]
    if found or name is None:
        raise ToolError(
            f"Give one shipping_method: {', '.join(codes)}. estimate_cart_shipping has their prices."
        )
    raise ToolError(
        f"The shipping method {name!r} is not available for this cart and address. {suggest(name, codes)} "
        "Choose with set_cart_delivery."
    )


def nothing_to_ship(cart: Cart) -> ToolError:
    return ToolError(
        f"Cart {cart.id} holds only virtual or downloadable products, so nothing is shipped. Give "
        "set_cart_delivery a billing address alone."
    )


def _names(rate: Rate) -> list[str]:
    carrier = rate.shipping_method.partition("_")[0]
    return [each.casefold() for each in (rate.shipping_method, carrier, rate.title, *rate.title.split(" - "))]


def _rate(quoted: Record) -> Rate:
    available = bool(quoted.get("available"))
    return Rate(
        shipping_method="_".join(filter(None, (quoted["carrier_code"], quoted.get("method_code")))),
        title=" - ".join(filter(None, (quoted.get("carrier_title"), quoted.get("method_title")))),
        available=available,
        price=quoted.get("price_excl_tax") if available else None,
        price_incl_tax=quoted.get("price_incl_tax") if available else None,
        why_not=quoted.get("error_message") or None,
    )
