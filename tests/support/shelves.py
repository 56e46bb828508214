"""Throw-away categories, attributes and products, made past Storehand and removed after the test."""

from contextlib import suppress

import pytest

from server.magento.errors import Refused
from tests.support.shop import unique

ROOT = 2
DEFAULT_SET = 4


def custom(record):
    return {each["attribute_code"]: each["value"] for each in record.get("custom_attributes", ())}


def as_custom(**values):
    return {"custom_attributes": [{"attribute_code": code, "value": each} for code, each in values.items()]}


class Shelves:
    def __init__(self, shop):
        self.shop, self._made = shop, []

    async def category(self, parent=ROOT, name=None, **fields):
        """Its id. One below the root stays out of the menu."""
        category = {"name": name or unique("Zt "), "is_active": True, "include_in_menu": parent != ROOT}
        body = {"category": category | {"parent_id": parent} | fields}
        made = (await self.shop.send("POST", "categories", body=body))["id"]
        if parent == ROOT:
            self._made.append(("categories/{}", made))
        return made

    async def edit_category(self, category_id, scope="all", **fields):
        await self.shop.send("PUT", "categories/{}", category_id, body={"category": fields}, scope=scope)

    async def category_now(self, category_id, scope="all"):
        record = await self.shop.send("GET", "categories/{}", category_id, scope=scope)
        return record | custom(record)

    async def order_in(self, parent):
        children = await self.shop.search("categories/list", parent_id=parent)
        return [each["id"] for each in sorted(children, key=lambda each: each["position"])]

    def code(self):
        """A free attribute code, whose attribute is removed afterwards if there is one."""
        code = unique("zt_")
        self._made.append(("products/attributes/{}", code))
        return code

    async def attribute(self, *options, kind="select", in_set=None, **fields):
        """Its code. An option is a label, or a record."""
        code = self.code()
        attribute = {"attribute_code": code, "frontend_input": kind, "default_frontend_label": "Fit"}
        listed = [{"label": each} if isinstance(each, str) else each for each in options]
        body = {"attribute": attribute | {"scope": "global", "options": listed} | fields}
        await self.shop.send("POST", "products/attributes", body=body)
        if in_set:
            group, *_ = await self.shop.search("products/attribute-sets/groups/list", attribute_set_id=in_set)
            place = {"attributeSetId": in_set, "attributeGroupId": group["attribute_group_id"]}
            body = place | {"attributeCode": code, "sortOrder": 900}
            await self.shop.send("POST", "products/attribute-sets/attributes", body=body)
        return code

    async def attribute_now(self, code, scope="all"):
        return await self.shop.send("GET", "products/attributes/{}", code, scope=scope)

    async def options(self, code, scope="all"):
        """Id by label."""
        listed = (await self.attribute_now(code, scope))["options"]
        return {each["label"]: each["value"] for each in listed if each["value"]}

    async def product(self, **values):
        """Its SKU."""
        sku = unique("ZT-")
        product = {"sku": sku, "name": sku, "price": 5, "type_id": "simple", "attribute_set_id": DEFAULT_SET}
        await self.shop.send("POST", "products", body={"product": product | as_custom(**values)})
        self._made.append(("products/{}", sku))
        return sku

    async def assign(self, sku, category_id, position=0):
        link = {"sku": sku, "position": position, "category_id": str(category_id)}
        await self.shop.send("POST", "categories/{}/products", category_id, body={"productLink": link})

    async def clear(self):
        for path, key in reversed(self._made):
            with suppress(Refused):
                await self.shop.send("DELETE", path, key)


@pytest.fixture
async def shelves(shop):
    made = Shelves(shop)
    yield made
    if not shop.store.demo:
        await made.clear()
