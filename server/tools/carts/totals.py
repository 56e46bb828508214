"""What a cart costs now. Its stored totals are as old as its last change, so Magento is asked to add up."""

from decimal import Decimal

from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import carts
from server.tools.addresses import flat_address
from server.tools.carts.lookup import Cart
from server.tools.kit.results import Money, Result, money


class Totals(Result):
    currency: str
    subtotal: Money
    discount: Money
    shipping: Money
    tax: Money
    grand_total: Money


async def current_totals(store: StoreReader, cart: Cart) -> Record:
    address = cart.billing_address if cart.is_virtual else cart.shipping_address
    return await totals_with(store, cart, address, cart.shipping_method)


async def totals_with(store: StoreReader, cart: Cart, address: Record | None, method: str | None) -> Record:
    """As they would be with this address and shipping method. Magento saves neither."""
    information = {"address": flat_address(address) if address else {}, **method_fields(method)}
    request = cart.request(carts.CALCULATE_TOTALS, body={"addressInformation": information})
    totals: Record = await store.get(request)
    return totals


def method_fields(method: str | None) -> Record:
    """Magento itself takes the carrier's code to end at the first underscore."""
    carrier, _, own = (method or "").partition("_")
    return {"shipping_carrier_code": carrier, "shipping_method_code": own} if method else {}


def grand_total(totals: Record) -> Decimal:
    """Some releases leave the tax out of the field of that name, but none out of its segment."""
    segments = (each["value"] for each in totals.get("total_segments") or () if each["code"] == "grand_total")
    return Decimal(str(next(segments, totals["grand_total"])))


def show_totals(record: Record) -> Totals:
    """From a cart's totals or from an order, in the currency that the buyer pays in."""
    return Totals(
        currency=record.get("quote_currency_code") or record["order_currency_code"],
        subtotal=record["subtotal"],
        discount=abs(record.get("discount_amount") or 0),
        shipping=record.get("shipping_amount") or 0,
        tax=record.get("tax_amount") or 0,
        grand_total=grand_total(record),
    )


def total_values(record: Record) -> dict[str, str]:
    """By `Change.field`."""
    amounts = dict(show_totals(record))
    currency = amounts.pop("currency")
    return {name: f"{money(amount)} {currency}" for name, amount in amounts.items()}
