"""Taxed and discounted orders of every kind of product, on the demo store and on Luma's sample data.

A real store gets its products and its coupon through REST, and keeps them for the next run.
"""

import pytest

from server.demo.subjects.invoices import invoice
from server.magento.errors import NotFound
from tests.support.shop import ADDRESS, unique

_MICHIGAN = {"city": "Detroit", "region_id": 33, "postcode": "48226"}
_PLENTY = {"qty": 100_000, "is_in_stock": True}
# Luma's own rules start at 50.00 (free shipping) and 200.00 (a discount).
_LIVE_GOODS = {"TILL-SPORK": ("simple", 8.99), "TILL-MUG": ("simple", 3.35), "TILL-COURSE": ("virtual", 4.45)}
_made = set()


class Till:
    def __init__(self, shop):
        self.shop, self.demo = shop, shop.store.demo
        self.spork, self.mug, self.course = ("KT-340", "KT-330", "CR-600") if self.demo else _LIVE_GOODS

    async def order(self, *items, coupon=False, method="checkmo", view="default", address=None, then=()):
        """Of (SKU, quantity) or (SKU, quantity, options). `then` may hold "invoice" and "ship"."""
        send = self.shop.send
        await self._make_goods()
        cart = await send("POST", "carts", scope=view)
        for sku, qty, *options in items or [(self.spork, 3), (self.mug, 2)]:
            chosen = {"product_option": {"extension_attributes": options[0]}} if options else {}
            item = {"cartItem": {"quote_id": cart, "sku": sku, "qty": qty, **chosen}}
            await send("POST", "carts/{}/items", cart, body=item, scope=view)
        address = (
            ADDRESS | (address or ({} if self.demo else _MICHIGAN)) | {"email": f"{unique()}@example.com"}
        )
        delivery = {"shipping_carrier_code": "flatrate", "shipping_method_code": "flatrate"}
        information = delivery | {"shipping_address": address, "billing_address": address}
        await send(
            "POST",
            "carts/{}/shipping-information",
            cart,
            body={"addressInformation": information},
            scope=view,
        )
        if coupon:
            code = await self.coupon() if coupon is True else coupon
            await send("PUT", "carts/{}/coupons/{}", cart, code, scope=view)
        payment = {"paymentMethod": {"method": method}}
        order_id = await send("PUT", "carts/{}/order", cart, body=payment, scope=view)
        for action in then:
            await send(
                "POST",
                f"order/{{}}/{action}",
                order_id,
                body={"capture": True} if action == "invoice" else {},
            )
        return await self.shop.get("orders/{}", order_id)

    async def open_invoice(self):
        """On the demo store, a card order and its open invoice, which only the admin panel can make."""
        order = await self.order(method="demo_card")
        made = invoice(
            self.demo.shop, self.demo.shop.orders[order["entity_id"]], {}, capture=False, paid=False
        )
        return order, await self.shop.get("invoices/{}", made["entity_id"])

    async def coupon(self, code="TILL10", **rule):
        """10% off."""
        if self.demo:
            return "WELCOME10"
        if not await self.shop.search("coupons/search", code=code):
            rule |= {
                "name": code,
                "website_ids": [1],
                "customer_group_ids": [0],
                "is_active": True,
                "simple_action": "by_percent",
                "discount_amount": 10,
                "coupon_type": "SPECIFIC_COUPON",
            }
            rule_id = (await self.shop.send("POST", "salesRules", body={"rule": rule}))["rule_id"]
            coupon = {"rule_id": rule_id, "code": code, "is_primary": True}
            await self.shop.send("POST", "coupons", body={"coupon": coupon})
        return code

    async def jacket(self, qty):
        """A configurable, in its first variant."""
        sku = "ST-10" if self.demo else "MS05"
        if not self.demo and sku not in _made:
            variants = await self.shop.get("configurable-products/{}/children", sku)
            plenty = {"source_code": "default", "quantity": _PLENTY["qty"], "status": 1}
            items = [{"sku": each["sku"], **plenty} for each in variants]
            await self.shop.send("POST", "inventory/source-items", body={"sourceItems": items})
            _made.add(sku)
        options = (await self.shop.get("products/{}", sku))["extension_attributes"][
            "configurable_product_options"
        ]
        chosen = [
            {"option_id": each["attribute_id"], "option_value": each["values"][0]["value_index"]}
            for each in options
        ]
        return sku, qty, {"configurable_item_options": chosen}

    async def kit(self, qty, *, fixed_price=False, ships_separately=False):
        """A bundle with two of `mug` in it. The demo store's is priced by its parts and ships together."""
        if self.demo:
            picks = ((1, [1]), (2, [3]), (3, [4]))
            return "KIT-800", qty, {"bundle_options": [_picked(*each) for each in picks]}
        sku, parts = f"TILL-KIT{fixed_price:d}{ships_separately:d}", {self.spork: 1, self.mug: 2}
        links = [
            {"sku": part, "qty": count, "is_default": True, "price": 0, "price_type": 0}
            for part, count in parts.items()
        ]
        option = {"title": "Parts", "required": True, "type": "checkbox", "sku": sku, "product_links": links}
        await self._make_goods()
        await self._make(
            sku,
            "bundle",
            13.33,
            {"stock_item": {"is_in_stock": True}, "bundle_product_options": [option]},
            price_type=int(fixed_price),
            shipment_type=int(ships_separately),
            price_view=0,
        )
        [option] = await self.shop.get("bundle-products/{}/options/all", sku)
        selections = [int(link["id"]) for link in option["product_links"]]
        return sku, qty, {"bundle_options": [_picked(option["option_id"], selections)]}

    async def rope(self):
        """The SKU of something sold by the metre. Only on a real store."""
        stock = _PLENTY | {"is_qty_decimal": True}
        await self._make("TILL-ROPE", "simple", 1.99, {"stock_item": stock})
        return "TILL-ROPE"

    async def stock(self, sku):
        """On hand, and salable."""
        [held] = await self.shop.search("inventory/source-items", sku=sku, source_code="default")
        return held["quantity"], await self.shop.get("inventory/get-product-salable-quantity/{}/1", sku)

    async def documents(self, order, kind):
        return await self.shop.search(kind, order_id=order["entity_id"])

    def gateway(self):
        """What the demo store's gateway has done since it authorised."""
        return [
            (each["action"], str(each["amount"]))
            for each in self.demo.gateway
            if each["action"] != "authorize"
        ]

    async def _make_goods(self):
        for sku, (kind, price) in {} if self.demo else _LIVE_GOODS.items():
            await self._make(sku, kind, price, {"stock_item": _PLENTY})

    async def _make(self, sku, kind, price, more, **attributes):
        if sku in _made:
            return
        try:
            await self.shop.get("products/{}", sku)
        except NotFound:
            product = {"sku": sku, "name": sku, "type_id": kind, "price": price, "attribute_set_id": 4}
            product["extension_attributes"] = {"website_ids": [1], **more}
            product["custom_attributes"] = [
                {"attribute_code": code, "value": value}
                for code, value in (attributes | {"tax_class_id": 2}).items()
            ]
            await self.shop.send("POST", "products", body={"product": product})
        _made.add(sku)


def _picked(option, selections):
    return {"option_id": option, "option_qty": 1, "option_selections": selections}


def changed(outcome):
    return {each["field"]: each["after"] for each in outcome["changes"]}


@pytest.fixture
def real_store(store):
    if store.demo:
        pytest.skip("the demo store has no such product or rule")


@pytest.fixture
def till(shop):
    return Till(shop)
