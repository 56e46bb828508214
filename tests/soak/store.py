"""The demo store, on a port that can be closed, with orders to write to and a count of what was written."""

import asyncio
import re
import socket
from collections import Counter
from contextlib import asynccontextmanager
from decimal import Decimal

import workers
from server.demo import DemoStore
from server.demo.subjects import carts, stock
from server.demo.subjects.cart_items import add_line
from server.demo.subjects.invoices import invoice
from server.demo.subjects.order_placing import place_order
from server.demo.subjects.shipments import ship
from tests.support.demo_store import LIKE_NGINX
from tests.support.shop import ADDRESS

SKUS = [f"PEG-{number:05}" for number in range(1, 41)]
_SOLD = "KT-340"


def is_write(request):
    return request.method != "GET" and "/rest/" in request.path


def is_of_a_job(request):
    """A write that only the keeper sends here."""
    is_stock = is_write(request) and request.path.endswith("/source-items")
    return request.path.endswith("/ship") or (is_stock and len(request.json()["sourceItems"]) > 1)


class SoakStore(DemoStore):
    def __init__(self, port):
        super().__init__(f"http://127.0.0.1:{port}", orders=30, extra_products=len(SKUS))
        stock.set_quantity(self.shop, _SOLD, stock.DEFAULT_SOURCE, Decimal(10**7), in_stock=True)
        self._port = port
        self._stocked = self._quantities()

    def open(self):
        self._listener = workers.listen("127.0.0.1", self._port)
        self._serving = asyncio.create_task(workers.serve_many(self._listener, self.handle, LIKE_NGINX))

    async def close(self):
        """Open connections are cut, and new ones refused."""
        self._serving.cancel()
        await asyncio.wait([self._serving])
        self._listener.close()

    def new_order(self, *, shipped):
        """The number of a paid order."""
        shop = self.shop
        cart = carts.add_cart(shop, 1, None)
        for kind in ("billing", "shipping"):
            address = carts.cart_address(shop, cart, ADDRESS | {"email": "buyer@example.com"})
            carts.set_address(shop, cart, kind, address)
        add_line(shop, cart, _SOLD, Decimal(3), {})
        cart["_carrier"] = "flatrate"
        order = place_order(shop, cart, shop.payment_methods["checkmo"])
        del shop.carts[cart["id"]]
        invoice(shop, order, {}, capture=True)
        if shipped:
            ship(shop, order, {}, [])
        return order["increment_id"]

    def effects(self):
        """From its own tables."""
        shop = self.shop

        def labels(kind, table, column, field):
            texts = (entry[field] or "" for row in table.values() for entry in row[column])
            return Counter(found[0] for text in texts if (found := re.match(rf"{kind}-\d+", text)))

        effects = labels("note", shop.orders, "status_histories", "comment")
        effects += labels("refund", shop.creditmemos, "comments", "comment")
        effects += labels("parcel", shop.shipments, "tracks", "track_number")
        added = {sku: now - self._stocked[sku] for sku, now in self._quantities().items()}
        effects.update({sku: units for sku, units in added.items() if units})
        return effects

    def _quantities(self):
        items = self.shop.source_items
        return {sku: int(items[sku.lower()][stock.DEFAULT_SOURCE]["quantity"]) for sku in SKUS}


@asynccontextmanager
async def running_store():
    # Bound but not listening, this keeps the port ours while the store is away.
    with socket.socket() as reservation:
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("127.0.0.1", 0))
        store = SoakStore(reservation.getsockname()[1])
        store.open()
        try:
            yield store
        finally:
            await store.close()
