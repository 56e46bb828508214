"""Throw-away cart rules, and carts to try them on. A live rule needs a code or has a product of its own."""

from contextlib import suppress
from decimal import Decimal

from server.magento.errors import NotFound
from tests.support.shop import ADDRESS, unique

DUBLIN = ADDRESS | {"country_id": "IE", "region_id": None, "city": "Dublin", "postcode": "D02 AF30"}


async def add_rule(shop, *, code=None, **fields):
    """Past Storehand: inactive, 10% off, for guests."""
    rule = {
        "name": unique("Offer "),
        "website_ids": [1],
        "customer_group_ids": [0],
        "simple_action": "by_percent",
        "discount_amount": 10,
        "coupon_type": "SPECIFIC_COUPON",
        "stop_rules_processing": False,
    }
    rule = await shop.send("POST", "salesRules", body={"rule": rule | fields})
    if code:
        coupon = {"rule_id": rule["rule_id"], "code": code, "is_primary": True}
        await shop.send("POST", "coupons", body={"coupon": coupon})
    return rule


async def stored(shop, rule_id):
    """All that the store has of a rule."""
    return {
        "rules": await shop.search("salesRules/search", rule_id=rule_id),
        "coupons": await shop.search("coupons/search", rule_id=rule_id),
    }


class Offers:
    def __init__(self, shop, assistant):
        self.shop, self.assistant, self._made, self._products = shop, assistant, [], []
        self.bag, self.trinket, self.top = (
            ("PK-130", "AC-510", "ST-10") if shop.store.demo else ("24-MB01", "24-UG04", "MH01")
        )

    async def add(self, **fields):
        self._made.append((await add_rule(self.shop, **fields))["rule_id"])
        return self._made[-1]

    async def create(self, **arguments):
        """Through the tool. Returns the rule's id, its code and the outcome."""
        code = None if arguments.get("generated_coupons") else unique("Code")
        usual = {"name": unique("Offer "), "active": True, "customer_groups": ["NOT LOGGED IN"]}
        outcome = await self.assistant.apply(
            "create_cart_price_rule", **usual | {"coupon_code": code} | arguments
        )
        self._made.append(outcome["result"]["rule_id"])
        return self._made[-1], code, outcome

    async def own_product(self):
        """For a rule that needs no code."""
        sku, stock = unique("OFFER-"), {"stock_item": {"qty": 100, "is_in_stock": True}, "website_ids": [1]}
        product = {
            "sku": sku,
            "name": sku,
            "price": 6,
            "attribute_set_id": 4,
            "type_id": "simple",
            "status": 1,
        }
        await self.shop.send("POST", "products", body={"product": product | {"extension_attributes": stock}})
        self._products.append(sku)
        return sku

    async def clear_up(self):
        for rule_id in self._made:
            with suppress(NotFound):
                await self.shop.send("DELETE", "salesRules/{}", rule_id)
        for sku in self._products:
            await self.shop.send("DELETE", "products/{}", sku)

    async def first_variant(self):
        """A cart's line for it."""
        product = await self.shop.get("products/{}", self.top)
        chosen = [
            {"option_id": each["attribute_id"], "option_value": each["values"][0]["value_index"]}
            for each in product["extension_attributes"]["configurable_product_options"]
        ]
        return self.top, 1, {"configurable_item_options": chosen}

    async def ship(self, cart, address=ADDRESS):
        delivery = {"shipping_carrier_code": "flatrate", "shipping_method_code": "flatrate"}
        address = address | {"email": f"{unique()}@example.com"}
        body = {"addressInformation": delivery | {"shipping_address": address, "billing_address": address}}
        await self.shop.send("POST", "carts/{}/shipping-information", cart, body=body, scope="default")

    async def totals(self, cart, code):
        """With the code entered afresh, whether or not Magento takes it."""
        with suppress(NotFound):
            await self.shop.send("PUT", "carts/{}/coupons/{}", cart, code, scope="default")
        return await self.shop.send("GET", "carts/{}/totals", cart, scope="default")

    async def discounts(self, cart, code):
        return [Decimal(str(each["discount_amount"])) for each in (await self.totals(cart, code))["items"]]

    async def use(self, code):
        cart = await self.shop.cart((self.trinket, 1))
        await self.ship(cart)
        assert any(await self.discounts(cart, code))
        payment = {"paymentMethod": {"method": "checkmo"}}
        await self.shop.send("PUT", "carts/{}/order", cart, body=payment, scope="default")
