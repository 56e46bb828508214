import pytest

from tests.support.shop import ADDRESS, unique


@pytest.fixture
def demo_options():
    return {"orders": 3}


class Basket:
    """One cart, worked on through the tools."""

    def __init__(self, assistant, cart_id):
        self.assistant, self.id = assistant, int(cart_id)

    async def apply(self, tool, /, **arguments):
        return await self.assistant.apply(tool, cart_id=self.id, **arguments)

    async def call(self, tool, /, **arguments):
        return await self.assistant.call(tool, cart_id=self.id, **arguments)

    async def refusal(self, tool, /, **arguments):
        return await self.assistant.refusal(tool, cart_id=self.id, **arguments)

    async def add(self, sku, **arguments):
        return await self.apply("add_cart_item", sku=sku, **arguments)

    async def lines(self):
        return [(each["sku"], each["quantity"]) for each in (await self.call("get_cart"))["items"]]

    async def make_ready(self, postal, **delivery):
        delivery = {"shipping_address": postal, "shipping_method": "flatrate"} | delivery
        await self.apply("set_cart_delivery", email=f"{unique()}@example.com", **delivery)
        await self.apply("set_cart_payment_method", method="checkmo")


@pytest.fixture
def basket_of(assistant):
    return lambda cart_id: Basket(assistant, cart_id)


@pytest.fixture
async def basket(basket_of, shop):
    """A guest's, and empty."""
    return basket_of(await shop.send("POST", "carts", scope="default"))


@pytest.fixture
async def filled(basket_of, shop):
    """A guest's, with two of `shop.sku`."""
    return basket_of(await shop.cart((shop.sku, 2)))


@pytest.fixture
def postal():
    parts = {name: ADDRESS[name] for name in ("firstname", "lastname", "street", "city", "postcode")}
    return parts | {"region": "IL", "country": "US", "phone": ADDRESS["telephone"]}
