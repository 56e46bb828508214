"""Throw-away products for tests that write, made past Storehand and removed again on either store."""

from contextlib import suppress

import pytest

from server.demo.subjects.product_urls import product_at
from server.demo.subjects.scoped import value_in
from server.magento.criteria import Criteria
from server.magento.errors import NotFound
from server.magento.paging import search_all
from server.magento.request import Route, graphql_query
from server.tools.products.values import stored_values
from tests.support.shop import unique

# Both stores have a set 9 with size, color and material, and these labels.
CLOTHING = 9


class Merchandise:
    def __init__(self, shop):
        self.shop, self.prefix = shop, unique("tw")
        self.set_name, self.category = ("Clothing", "Gear/Camp") if shop.store.demo else ("Top", "Gear/Bags")
        self.colours = ["Black", "Moss", "Rust"] if shop.store.demo else ["Black", "Blue", "Red"]

    def sku(self, ending=""):
        """Whatever is called so is removed after the test."""
        return f"{self.prefix}-{ending or unique()}"

    async def option(self, code, label):
        options = await self.shop.get("products/attributes/{}/options", code)
        return next(each["value"] for each in options if each["label"] == label)

    async def product(self, *, type_id="simple", price=40, more=None, **attributes):
        sku = self.sku()
        custom = {"color": None, "size": None, **attributes}
        product = {
            "sku": sku,
            "name": f"Name {sku}",
            "type_id": type_id,
            "attribute_set_id": CLOTHING,
            "price": price,
            "custom_attributes": [{"attribute_code": code, "value": each} for code, each in custom.items()],
            "extension_attributes": {"website_ids": [1], "stock_item": {"qty": 5, "is_in_stock": True}}
            | (more or {}),
        }
        await self.shop.send("POST", "products", body={"product": product})
        return sku

    async def family(self, *sizes):
        """A parent that varies by size under a label of its own, and its children."""
        ids = [await self.option("size", size) for size in sizes]
        children = [await self.product(size=each) for each in ids]
        size = await self.shop.get("products/attributes/size")
        option = {"attribute_id": size["attribute_id"], "label": "Fit", "values": [{"value_index": ids[0]}]}
        more = {
            "configurable_product_options": [option],
            "configurable_product_links": [(await self.read(each))["id"] for each in children],
        }
        return await self.product(type_id="configurable", more=more), children

    async def save(self, sku, scope="all", **product):
        await self.shop.send("PUT", "products/{}", sku, body={"product": product}, scope=scope)

    async def read(self, sku, scope="all"):
        """None if it does not exist. Its attributes are by code, since their order means nothing."""
        with suppress(NotFound):
            record = await self.shop.send("GET", "products/{}", sku, scope=scope)
            return record | {"custom_attributes": stored_values(record), "updated_at": None}
        return None

    async def held(self, sku, scope="all"):
        return (await self.read(sku, scope))["custom_attributes"]

    async def leads_to(self, url_key):
        """The key of the page on which a shopper of the default view lands."""
        if demo := self.shop.store.demo:
            return value_in(product_at(demo.shop, 1, url_key), 1, "url_key")
        query = "query ($url: String!) { route(url: $url) { relative_url } }"
        answer = await self.shop.store.send(graphql_query(query, {"url": f"{url_key}.html"}, "default"))
        return answer["route"]["relative_url"].removesuffix(".html")

    async def own(self, route):
        criteria = Criteria().where("sku", f"{self.prefix}%", "like")
        return await search_all(self.shop.store.send, Route("GET", route, None), criteria)

    async def remove(self):
        for product in await self.own("products"):
            await self.shop.send("DELETE", "products/{}", product["sku"])
        if items := await self.own("inventory/source-items"):
            await self.shop.send("POST", "inventory/source-items-delete", body={"sourceItems": items})


@pytest.fixture
async def merchandise(shop):
    made = Merchandise(shop)
    yield made
    if not shop.store.demo:
        await made.remove()
