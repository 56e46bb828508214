"""Throw-away catalog price rules, made past Storehand."""

import json

from server.magento.request import graphql_query
from server.magento.routes.companion import catalog_rules
from tests.support.shop import unique

GROUP = "Magento\\CatalogRule\\Model\\Rule\\Condition\\Combine"
TEST = "Magento\\CatalogRule\\Model\\Rule\\Condition\\Product"
_PRICE = """query ($sku: String) {
    products(filter: {sku: {eq: $sku}}) { items { price_range { minimum_price { final_price { value } } } } }
}"""


def condition(attribute, operator, value, **more):
    return {"type": TEST, "attribute": attribute, "operator": operator, "value": value, **more}


def group(*members, aggregator="all"):
    return {"type": GROUP, "aggregator": aggregator, "value": "1", "conditions": list(members)}


def new_rule(tree, **fields):
    """Inactive, 10% off, for guests."""
    usual = {"name": unique("Zt sale "), "website_ids": [1], "customer_group_ids": [0]}
    discount = {"simple_action": "by_percent", "discount_amount": 10}
    return usual | discount | {"conditions_serialized": json.dumps(tree)} | fields


class CatalogRules:
    def __init__(self, shop):
        self.shop, self.send = shop, shop.store.send
        # A simple product, and a configurable one with its first variant.
        self.bag, self.top, self.variant = (
            ("PK-130", "ST-10", "ST-10-S-Black") if shop.store.demo else ("24-MB03", "MH01", "MH01-XS-Black")
        )

    async def add(self, *conditions, **fields):
        """Its id."""
        return await self.send(
            catalog_rules.CREATE_RULE(body={"rule": new_rule(group(*conditions), **fields)})
        )

    async def stored(self, **equal):
        return await self.shop.search("storehand/catalog-rules", **equal)

    async def reindex(self):
        await self.send(catalog_rules.APPLY(body={"now": True}))

    async def on_the_storefront(self, sku):
        [product] = (await self.send(graphql_query(_PRICE, {"sku": sku}, "default")))["products"]["items"]
        return product["price_range"]["minimum_price"]["final_price"]["value"]

    async def clear(self):
        ours = [each for each in await self.stored() if each["name"].startswith("Zt ")]
        for rule in ours:
            await self.send(catalog_rules.DELETE_RULE(rule["rule_id"]))
        if any(each["is_active"] for each in ours):
            await self.reindex()
