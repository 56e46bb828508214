"""A year of orders, made by the same functions that serve the API, and a few carts still open."""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from functools import partial
from random import Random

from server.demo.seed import goods, people
from server.demo.shop import ADMIN_STORE, Row, Shop
from server.demo.subjects import carts, order_lines, orders
from server.demo.subjects.addresses import default_address
from server.demo.subjects.cart_items import add_line
from server.demo.subjects.creditmemos import refund
from server.demo.subjects.invoices import INVOICE, invoice
from server.demo.subjects.order_placing import place_order
from server.demo.subjects.order_states import add_history, can_ship, set_state
from server.demo.subjects.payments import CARD
from server.demo.subjects.pricing import collect_totals
from server.demo.subjects.products import variants_of
from server.demo.subjects.shipments import ship

YEAR = timedelta(days=365)
GUESTS = range(people.CUSTOMERS, 320)
_NOTES = (
    "Customer rang to ask for delivery to the side door.",
    "A gift: no prices on the packing slip, please.",
    "Address confirmed with {email} on {telephone}.",
)
# How the newest orders stand, so that every state is there to be seen. The last entry is the newest.
_LATEST = (
    ("canceled", "checkmo"),
    ("closed", CARD),
    ("partly refunded", "checkmo"),
    ("complete", CARD),
    ("complete", "checkmo"),
    ("holded", "checkmo"),
    ("payment_review", CARD),
    ("pending_payment", "banktransfer"),
    ("partly shipped", CARD),
    ("uncaptured", CARD),
    ("paid", CARD),
    ("paid", "banktransfer"),
    ("placed", CARD),
    ("placed", "banktransfer"),
    ("placed", "checkmo"),
)
_OLDER = {"complete": 84, "canceled": 5, "closed": 4, "partly refunded": 5, "goodwill": 2}
Step = Callable[[Shop, Row], object]


def add_to(shop: Shop, today: date, count: int, random: Random) -> None:
    """Everything happens before `today` begins, and in order, so that ids rise with time."""
    end = datetime.combine(today, time(), UTC)
    shopper = _Shopper(shop, random)
    events: list[tuple[datetime, int, Step]] = []
    for number in range(count):
        story, method = _story(count - number, random)
        placed = end - timedelta(hours=1) - YEAR * (count - number - random.random()) / count
        shop.now = _stamp(placed)
        cart = shopper.fill_cart(shipped_in_two=story in ("partly shipped", "partly refunded"))
        order = place_order(shop, cart, shop.payment_methods[method])
        del shop.carts[cart["id"]]  # Magento clears old carts out
        steps: list[Step] = [
            *([partial(_note, random.choice(_NOTES))] if random.random() < 0.08 else []),
            *_STEPS[story],
        ]
        gap = min(timedelta(hours=random.randint(5, 40)), (end - placed) / (len(steps) + 1))
        events += [(placed + gap * place, order["entity_id"], step) for place, step in enumerate(steps, 1)]
    for when, order_id, step in sorted(events, key=lambda event: event[:2]):
        shop.now = _stamp(when)
        step(shop, shop.orders[order_id])
    for days, customer in zip((9, 2, 1), list(shop.customers.values())[2:5], strict=True):
        shop.now = _stamp(end - timedelta(days=days))
        shopper.add_something(carts.add_cart(shop, customer["store_id"], customer["id"]))


def _story(from_the_end: int, random: Random) -> tuple[str, str]:
    if from_the_end <= len(_LATEST):
        return _LATEST[-from_the_end]
    story = random.choices(list(_OLDER), list(_OLDER.values()))[0]
    return story, random.choices((CARD, "checkmo", "banktransfer"), (6, 2, 2))[0]


def _stamp(moment: datetime) -> str:
    return moment.isoformat(" ")[:19]


class _Shopper:
    def __init__(self, shop: Shop, random: Random) -> None:
        self.shop, self.random = shop, random
        unsold = (goods.DISABLED, goods.SOLD_OUT, goods.US_ONLY)
        self.products = [
            product
            for product in shop.products.values()
            if product["_values"][ADMIN_STORE]["visibility"] == "4"
            and product["type_id"] != "grouped"
            and product["sku"] not in unsold
        ]
        self.weights = [3 if product["type_id"] == "configurable" else 1 for product in self.products]

    def fill_cart(self, *, shipped_in_two: bool) -> Row:
        shop, random = self.shop, self.random
        cart, address = self._guest_cart() if random.random() < 0.25 else self._customer_cart()
        for kind in ("billing", "shipping"):
            carts.set_address(shop, cart, kind, carts.cart_address(shop, cart, address))
        if shipped_in_two:
            add_line(shop, cart, random.choice(("KT-330", "KT-360", "AC-510")), Decimal(3), {})
        for _ in range(random.choices((1, 2, 3), (6, 3, 1))[0] - shipped_in_two):
            self.add_something(cart)
        cart["_coupon"] = random.choices((None, *shop.coupons), (86, 10, 4))[0]
        totals, free = collect_totals(shop, cart), shop.carriers["freeshipping"]
        is_free = (totals.subtotal - totals.discount).base >= free["minimum_subtotal"]
        cart["_carrier"] = "freeshipping" if is_free else "flatrate"
        return cart

    def add_something(self, cart: Row) -> None:
        product = self.random.choices(self.products, self.weights)[0]
        qty = Decimal(self.random.choices((1, 2, 3), (16, 3, 1))[0])
        add_line(self.shop, cart, product["sku"], qty, self._options(product))

    def _guest_cart(self) -> tuple[Row, Row]:
        number = self.random.choice(GUESTS)
        person, store_id = people.invent_person(number), people.view_of(number)
        return carts.add_cart(self.shop, store_id, None), people.invent_address(
            person, store_id, self.random
        ) | person

    def _customer_cart(self) -> tuple[Row, Row]:
        customer = self.random.choice(
            [each for each in self.shop.customers.values() if each["created_at"] < self.shop.now]
        )
        home = default_address(customer, "default_shipping") or {}
        return carts.add_cart(self.shop, customer["store_id"], customer["id"]), {
            "customer_address_id": home["id"]
        }

    def _options(self, product: Row) -> Row:
        if product["type_id"] == "configurable":
            values = self.random.choice(variants_of(self.shop, product))["_values"][ADMIN_STORE]
            chosen = [
                {
                    "option_id": str(self.shop.attributes[code]["attribute_id"]),
                    "option_value": int(values[code]),
                }
                for code in ("color", "size")
            ]
            return {"configurable_item_options": chosen}
        links = [
            self.random.choice(option["product_links"])
            for option in product["_type_data"].get("bundle_product_options", ())
        ]
        return {
            "bundle_options": [
                {
                    "option_id": link["option_id"],
                    "option_qty": link["qty"],
                    "option_selections": [int(link["id"])],
                }
                for link in links
            ]
        }


def _note(text: str, shop: Shop, order: Row) -> None:
    add_history(
        shop, order, text.format_map(order["billing_address"]), entity_name="order", is_customer_notified=0
    )


def _pay(shop: Shop, order: Row) -> None:
    invoice(shop, order, {}, capture=True)


def _ship(shop: Shop, order: Row, *, first_only: bool = False) -> None:
    carrier, title = (
        ("dhl", "DHL") if order["order_currency_code"] == "EUR" else ("ups", "United Parcel Service")
    )
    track = {"carrier_code": carrier, "title": title, "track_number": f"DEMO{order['entity_id'] * 7919:010}"}
    if can_ship(order):
        ship(shop, order, {order["items"][0]["item_id"]: Decimal(1)} if first_only else {}, [track])


def _refund(shop: Shop, order: Row, *, qty: int | None, goodwill: int | None = None) -> None:
    """All of the order, or `qty` of its first line."""
    line = next(line for line in order["items"] if order_lines.to_refund(line))
    wanted = {} if qty is None else {line["item_id"]: Decimal(qty)}
    arguments: Row = {} if qty is None else {"shipping_amount": Decimal(0)}
    if goodwill:
        arguments["adjustment_positive"] = order["grand_total"].part(goodwill, 100).base
    paid = INVOICE.of(shop, order)[0]
    refund(shop, order, wanted, arguments, invoice=paid if paid.get("transaction_id") else None, online=True)


def _await(state: str, shop: Shop, order: Row) -> None:
    """Only a payment module puts an order in these states."""
    set_state(order, state)
    order["updated_at"] = shop.now


_STEPS: dict[str, tuple[Step, ...]] = {
    "placed": (),
    "holded": (orders.hold,),
    "canceled": (orders.cancel,),
    "payment_review": (partial(_await, "payment_review"),),
    "pending_payment": (partial(_await, "pending_payment"),),
    "uncaptured": (partial(invoice, wanted={}, capture=False, paid=False),),
    "paid": (_pay,),
    "partly shipped": (_pay, partial(_ship, first_only=True)),
    "complete": (_pay, _ship),
    "goodwill": (_pay, _ship, partial(_refund, qty=0, goodwill=10)),
    "partly refunded": (_pay, _ship, partial(_refund, qty=1)),
    "closed": (_pay, _ship, partial(_refund, qty=None)),
}
