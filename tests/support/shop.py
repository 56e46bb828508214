"""Sets a scene in the store, past Storehand, in the same way on the demo store and on Luma's sample data."""

import secrets

import pytest

from server.magento.criteria import Criteria
from server.magento.paging import search_all
from server.magento.request import Route

ADDRESS = {
    "firstname": "Demo",
    "lastname": "Buyer",
    "street": ["1 Sample Street"],
    "city": "Chicago",
    "region_id": 23,
    "postcode": "60607",
    "country_id": "US",
    "telephone": "312-555-0100",
}
_PLENTY = 100_000


def unique(prefix=""):
    """Letters only, so that it can be part of a person's name."""
    return prefix + "".join(secrets.choice("bcdfghjklmnpqrstvwxz") for _ in range(10))


class Shop:
    def __init__(self, store):
        self.store, self._stocked = store, False
        # Two simple products that never run out.
        self.sku, self.other_sku = ("PK-100", "AC-500") if store.demo else ("24-UG06", "24-UG04")

    async def send(self, method, path, *values, body=None, scope="all"):
        """`await shop.send("POST", "orders/{}/hold", 7)`"""
        return await self.store.send(Route(method, path, None)(*values, body=body, scope=scope))

    async def get(self, path, *values):
        return await self.send("GET", path, *values)

    async def search(self, path, **equal):
        criteria = Criteria()
        for field, value in equal.items():
            criteria = criteria.where(field, value)
        return await search_all(self.store.send, Route("GET", path, None), criteria)

    async def cart(self, *items):
        """A guest's cart with (SKU, quantity) or (SKU, quantity, options); by default two lines."""
        await self._stock_up()
        cart = await self.send("POST", "carts", scope="default")
        for sku, qty, *options in items or [(self.sku, 3), (self.other_sku, 2)]:
            chosen = {"product_option": {"extension_attributes": options[0]}} if options else {}
            item = {"cartItem": {"quote_id": cart, "sku": sku, "qty": qty, **chosen}}
            await self.send("POST", "carts/{}/items", cart, body=item, scope="default")
        return cart

    async def order(self, *items, method="checkmo", invoiced=False, shipped=False):
        """A new order from such a cart, as Magento shows it."""
        cart, address = await self.cart(*items), ADDRESS | {"email": f"{unique()}@example.com"}
        delivery = {"shipping_carrier_code": "flatrate", "shipping_method_code": "flatrate"}
        information = {
            "addressInformation": delivery | {"shipping_address": address, "billing_address": address}
        }
        await self.send("POST", "carts/{}/shipping-information", cart, body=information, scope="default")
        payment = {"paymentMethod": {"method": method}}
        order_id = await self.send("PUT", "carts/{}/order", cart, body=payment, scope="default")
        if invoiced:
            await self.send("POST", "order/{}/invoice", order_id, body={"capture": True})
        if shipped:
            await self.send("POST", "order/{}/ship", order_id, body={})
        return await self.get("orders/{}", order_id)

    async def again(self, order):
        return await self.get("orders/{}", order["entity_id"])

    async def _stock_up(self):
        if not self._stocked and (not self.store.demo or self.store.demo.shop.multi_source):
            plenty = {"source_code": "default", "quantity": _PLENTY, "status": 1}
            items = [{"sku": sku, **plenty} for sku in (self.sku, self.other_sku)]
            await self.send("POST", "inventory/source-items", body={"sourceItems": items})
        self._stocked = True


@pytest.fixture
def shop(store):
    return Shop(store)
