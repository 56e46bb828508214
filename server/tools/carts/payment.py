"""How a cart is to be paid. Only offline methods: a gateway needs the buyer at its own page."""

from server.changes.plan import Observed, Plan, Sent, Step, differences
from server.errors import ToolError
from server.magento.names import suggest
from server.magento.paging import Record
from server.magento.reader import StoreReader
from server.magento.routes import carts
from server.tools.carts.lookup import MANAGE, SEE, Cart, OneCart, filled_cart
from server.tools.carts.totals import current_totals, grand_total
from server.tools.kit.args import Text
from server.tools.kit.results import Result
from server.tools.kit.tool import Toolset

tools = Toolset("carts")

PAYMENT_ROUTES = (carts.CART, carts.PAYMENT_METHODS, carts.PAYMENT, carts.CALCULATE_TOTALS)

_FREE = "free"
_PURCHASE_ORDER = "purchaseorder"
_OFFLINE = ("checkmo", "banktransfer", "cashondelivery", _PURCHASE_ORDER, _FREE)
_ONLINE = "It is not an offline method, and only the buyer can complete a payment at a gateway."


class ChosenPayment(OneCart):
    method: Text
    """Its code or title, such as checkmo."""
    po_number: Text | None = None
    """For purchaseorder."""


class PaymentMethod(Result):
    code: str
    title: str | None
    selected: bool
    usable: bool
    why_not: str | None


class PaymentMethods(Result):
    items: list[PaymentMethod]


@tools.read("List a cart's payment methods", right=SEE, routes=PAYMENT_ROUTES)
async def list_cart_payment_methods(store: StoreReader, args: OneCart) -> PaymentMethods:
    """List the ways in which the store lets this cart be paid. Only the offline ones are usable here."""
    cart = await filled_cart(store, args.cart_id)
    selected, totals = await selected_payment(store, cart), await current_totals(store, cart)
    return PaymentMethods(
        items=[
            PaymentMethod(
                code=code,
                title=title,
                selected=code == selected.get("method"),
                usable=_why_not(code, totals) is None,
                why_not=_why_not(code, totals),
            )
            for code, title in (await _offered(store, cart)).items()
        ]
    )


async def _payment_now(store: StoreReader, sent: Sent) -> Observed:
    payment = await store.get(carts.PAYMENT(sent.facts["cart_id"], scope=sent.facts["scope"]))
    return Observed(values=payment_values(payment or {}))


@tools.write(
    "Set a cart's payment method",
    right=MANAGE,
    read_back=_payment_now,
    routes=[*PAYMENT_ROUTES, carts.SET_PAYMENT],
    destructive=True,
    idempotent=True,
)
async def set_cart_payment_method(store: StoreReader, args: ChosenPayment) -> Plan:
    """Choose how a cart will be paid, after set_cart_delivery: check or money order, bank transfer, cash on
    delivery, purchase order, or `free` for a total of zero. No gateway can be used."""
    cart = await filled_cart(store, args.cart_id)
    if not cart.is_virtual and cart.shipping_address is None:
        raise ToolError(f"Cart {cart.id} has no shipping address. Use set_cart_delivery first.")
    before = await selected_payment(store, cart)
    payment = await usable_payment(
        store, cart, await current_totals(store, cart), args.method, args.po_number
    )
    changes = differences(payment_values(before), payment_values(payment))
    if not changes:
        return Plan(
            summary=f"Cart {cart.id} is already to be paid by {payment['method']}", entities=[cart.entity]
        )
    request = cart.request(carts.SET_PAYMENT, body={"method": payment})
    return Plan(
        summary=f"Set the payment method of cart {cart.id} to {payment['method']}",
        entities=[cart.entity],
        changes=changes,
        steps=[Step(does="set the payment method", request=request)],
        final_because="Magento cannot clear a cart's payment method. Set another instead.",
        facts=cart.facts,
    )


async def selected_payment(store: StoreReader, cart: Cart) -> Record:
    """Empty if there is none."""
    return await store.get(cart.request(carts.PAYMENT)) or {}


async def usable_payment(
    store: StoreReader, cart: Cart, totals: Record, name: str, po_number: str | None
) -> Record:
    """The payment as Magento takes it, if the cart can be ordered with it."""
    offered, wanted = await _offered(store, cart), name.casefold()
    code = next(
        (code for code, title in offered.items() if wanted in (code.casefold(), title.casefold())), None
    )
    usable = [each for each in offered if not _why_not(each, totals)]
    instead = f"Usable here: {', '.join(usable) or 'none'}. Choose with set_cart_payment_method."
    if code is None and wanted in _OFFLINE:
        raise ToolError(
            f"The store does not offer {wanted} for this cart. An admin can change that under Stores > "
            f"Configuration > Sales > Payment Methods. {instead}"
        )
    if code is None:
        raise ToolError(f"{name!r} is no offline payment method of this cart. {suggest(name, usable)}")
    if why := _why_not(code, totals):
        raise ToolError(f"The payment method {code} cannot be used. {why} {instead}")
    if (code == _PURCHASE_ORDER) != bool(po_number):
        raise ToolError(f"The method {_PURCHASE_ORDER} needs a po_number, and no other takes one.")
    return {"method": code} | ({"po_number": po_number} if po_number else {})


def po_number_of(payment: Record) -> str | None:
    """Magento keeps it after another method has been chosen."""
    return payment.get("po_number") if payment.get("method") == _PURCHASE_ORDER else None


def payment_values(payment: Record) -> dict[str, str | None]:
    """By `Change.field`, from a cart's payment or an order's."""
    return {"payment_method": payment.get("method"), "po_number": po_number_of(payment)}


async def _offered(store: StoreReader, cart: Cart) -> dict[str, str]:
    methods = await store.get(cart.request(carts.PAYMENT_METHODS))
    return {each["code"]: each.get("title") or each["code"] for each in methods}


def _why_not(code: str, totals: Record) -> str | None:
    if code not in _OFFLINE:
        return _ONLINE
    if grand_total(totals):
        return "It is only for a total of zero." if code == _FREE else None
    return None if code == _FREE else "The total is zero."
