"""Turning a cart into an order, after the checks that Magento would make."""

from decimal import Decimal
from typing import Any

from server.changes.plan import Change, Observed, Plan, Sent, Step, Sum, differences
from server.errors import ToolError
from server.magento.criteria import Criteria
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import carts, sales
from server.tools.addresses import ADDRESS_ROUTES, address_changes, address_values, find_country
from server.tools.carts.availability import STOCK_ROUTES, check_stock
from server.tools.carts.delivery import missing_parts
from server.tools.carts.lines import lines_of
from server.tools.carts.lookup import Cart, OneCart, filled_cart
from server.tools.carts.payment import (
    PAYMENT_ROUTES,
    payment_values,
    po_number_of,
    selected_payment,
    usable_payment,
)
from server.tools.carts.rates import available_rate
from server.tools.carts.totals import current_totals, total_values
from server.tools.kit.results import money, quantity
from server.tools.kit.tool import Toolset

tools = Toolset("carts")


async def _order_made(store: StoreReader, sent: Sent) -> Observed:
    orders = await _orders_from(store, sent.facts["cart_id"])
    order = next((each for each in orders if each["entity_id"] not in sent.facts["earlier_orders"]), None)
    if order is None:
        return Observed(happened=False)
    assignments = (order.get("extension_attributes") or {}).get("shipping_assignments") or [{}]
    shipping = assignments[0].get("shipping") or {}
    values = {
        **_quantities([each for each in order["items"] if not each.get("parent_item_id")], "qty_ordered"),
        **address_values(shipping.get("address"), "shipping "),
        **address_values(order.get("billing_address"), "billing "),
        **payment_values(order["payment"]),
        **total_values(order),
        "email": order.get("customer_email"),
        "shipping_method": shipping.get("method"),
        "coupon": order.get("coupon_code"),
    }
    result = {
        "order": order["increment_id"],
        "status": order.get("status"),
        "grand_total": money(order["grand_total"]),
        "currency": order["order_currency_code"],
    }
    return Observed(happened=True, values=values, result=result)


@tools.write(
    "Place an order",
    right="Magento_Sales::create",
    read_back=_order_made,
    routes=[
        *PAYMENT_ROUTES,
        *ADDRESS_ROUTES,
        carts.CARTS,
        carts.ITEMS,
        carts.ESTIMATE_SHIPPING,
        carts.PLACE_ORDER,
        sales.ORDERS,
    ],
    may_use=STOCK_ROUTES,
    shows_people=True,
    destructive=True,
)
async def place_order(store: StoreReader, args: OneCart) -> Plan:
    """Turn a cart into an order, once it has items, delivery and a payment method. It commits the buyer to
    pay, e-mails them and reserves stock."""
    cart = await filled_cart(store, args.cart_id)
    earlier = await _earlier_orders(store, cart)
    selected = await selected_payment(store, cart)
    _check_complete(cart, selected)
    await _check_delivery(store, cart)
    lines, totals = await lines_of(store, cart), await current_totals(store, cart)
    warnings = await check_stock(store, cart, lines)
    payment = await usable_payment(store, cart, totals, selected["method"], po_number_of(selected))
    amounts = total_values(totals)
    terms = {"shipping_method": cart.shipping_method, "coupon": totals.get("coupon_code") or None}
    buyer = f"customer {cart.account['id']}" if cart.account else "a guest"
    # Named again, so that a shopper who picks a gateway at this moment is not charged through it.
    request = cart.request(carts.PLACE_ORDER, body={"paymentMethod": payment})
    return Plan(
        summary=f"Place an order of {amounts['grand_total']} for {buyer}, from cart {cart.id}",
        entities=[cart.entity],
        changes=[
            *differences({}, _quantities(lines, "qty") | terms | payment_values(payment)),
            *(Change(field=name, after=amount, estimate=True) for name, amount in amounts.items()),
            Change(field="email", after=cart.email, personal="email"),
            *address_changes(None, cart.shipping_address, "shipping "),
            *address_changes(None, cart.billing_address, "billing "),
        ],
        effects=[
            f"Commits the buyer to pay {amounts['grand_total']} by {payment['method']}. No money moves now.",
            "E-mails the buyer an order confirmation, unless the store has switched those off.",
            "Reserves the stock, and closes the cart.",
        ],
        warnings=warnings + _address_warnings(cart),
        steps=[Step(does="place the order", request=request)],
        final_because="An order cannot be deleted, nor its e-mail recalled. cancel_order can cancel it.",
        facts=cart.facts | {"earlier_orders": earlier},
        value=Sum(amount=Decimal(str(totals["base_grand_total"])), currency=totals["base_currency_code"]),
    )


async def _orders_from(store: StoreReader, cart_id: int) -> list[Record]:
    return await store.search_all(sales.ORDERS, Criteria().where("quote_id", cart_id).sorted_by("entity_id"))


async def _earlier_orders(store: StoreReader, cart: Cart) -> list[int]:
    """A cart is open again after a failed payment, and stays open if Magento broke off after the order."""
    orders = await _orders_from(store, cart.id)
    if standing := [each["increment_id"] for each in orders if each.get("state") != "canceled"]:
        raise ToolError(
            f"Cart {cart.id} has already become order {standing[0]}, although it is still open. To order "
            "the same again, use a new cart."
        )
    return [each["entity_id"] for each in orders]


def _check_complete(cart: Cart, payment: Record) -> None:
    delivery = {
        "a whole shipping address": not cart.is_virtual and missing_parts(cart.shipping_address),
        "a shipping method": not cart.is_virtual and not cart.shipping_method,
        "a whole billing address": missing_parts(cart.billing_address),
        "an e-mail address": not cart.email,
    }
    lacking = ", ".join(what for what, lacks in delivery.items() if lacks)
    needs = [f"{lacking} (set_cart_delivery)"] if lacking else []
    needs += [] if payment.get("method") else ["a payment method (set_cart_payment_method)"]
    if needs:
        raise ToolError(f"Cart {cart.id} still needs {' and '.join(needs)}.")


async def _check_delivery(store: StoreReader, cart: Cart) -> None:
    addresses = filter(None, (cart.shipping_address, cart.billing_address))
    for country in sorted({each["country_id"] for each in addresses}):
        await find_country(store, country, cart.scope)
    if cart.shipping_address:
        await available_rate(store, cart, cart.shipping_address, cart.shipping_method)
    # A guest's cart can hold a second e-mail address, which wins, and which only a search can reveal.
    other = Criteria(fields="id").where("entity_id", cart.id).where("customer_email", cart.email, "neq")
    if not cart.account and (await store.search(carts.CARTS, other, 1)).total:
        raise ToolError(
            f"Magento would send the order to an e-mail address from an earlier checkout of cart {cart.id}, "
            "which its API can neither show nor change. Use a new cart."
        )


def _address_warnings(cart: Cart) -> list[str]:
    """REST does not say which of these the store requires."""
    return [
        f"The {kind} address has no {part}. Magento will refuse the order if the store requires one."
        for kind, address in (("shipping", cart.shipping_address), ("billing", cart.billing_address))
        for part in ("phone", "postcode")
        if address and not address_values(address)[part]
    ]


def _quantities(lines: list[Record], counter: str) -> dict[str, Any]:
    return {
        f"quantity of {sku}": quantity(
            sum(Decimal(str(each[counter])) for each in lines if each["sku"] == sku)
        )
        for sku in (line["sku"] for line in lines)
    }
