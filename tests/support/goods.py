"""The same few products and categories on the demo store and on Luma's sample data, for tests that read.

A real store gets them through REST and keeps them for the next run, so no test may change them.
"""

from dataclasses import dataclass, field
from decimal import Decimal

import pytest

from server.demo.subjects import stock
from server.demo.subjects.categories import add_category
from server.demo.subjects.products import add_product
from server.magento import client
from server.magento.criteria import Criteria
from server.magento.errors import NotFound
from server.magento.facts import fetch_model
from server.magento.paging import search_all
from server.magento.request import Route
from server.magento.routes import catalog

TOP, CAPS, OLD = "Zqshelf", "Zq Hats / Caps", "Zq Old"
ODD_SKUS = ("A/B 1", "A+B", "Ä%20é", "types", "ZQ,50% R&D #1?")
_ROOT_CATEGORY = 2
_CLOTHING_SET = 9
_TOP_LEVEL = ("name", "price", "status", "visibility")


@dataclass
class Item:
    sku: str
    values: dict  # options by label; `flag` stands for a Yes/No attribute
    category: str | None = None
    type_id: str = "simple"
    quantity: int = 5000
    in_default_view: dict = field(default_factory=dict)


# Neither by name, by SKU nor by price are they in the order of their making.
ITEMS = [
    Item(
        "ZQ-B",
        {
            "name": "Zqshelf Parka 100% Wool",
            "price": 120.5,
            "special_price": "99",
            "special_from_date": "2020-01-01 00:00:00",
            "special_to_date": "2020-02-01 00:00:00",
            "size": "M",
            "material": "Wool,Nylon",
            "flag": "1",
        },
        TOP,
        in_default_view={"name": "Zqshelf Anorak"},
    ),
    Item(
        "ZQ-D", {"name": "Zqshelf Cap 100", "price": 9, "size": "S", "material": "Nylon", "flag": "0"}, CAPS
    ),
    Item("ZQ-A", {"name": "Zqshelf Mitten", "price": 30, "status": 2, "visibility": 1, "size": "M"}, OLD),
    Item("ZQ-C", {"name": "Zqshelf Course", "price": 45}, type_id="virtual", quantity=0),
    *(Item(sku, {"name": f"Zqodd {number}", "price": 5}) for number, sku in enumerate(ODD_SKUS)),
]


@dataclass
class Goods:
    """What the two stores have under different names."""

    flag: str
    configurable: str
    bundle: str
    grouped: str
    downloadable: str

    def stored(self, values, model):
        def value(code, given):
            if code not in ("size", "material"):
                return given
            ids = {label: key for key, label in model.attributes[code].options.items()}
            return ",".join(ids[label] for label in given.split(","))

        return {self.flag if code == "flag" else code: value(code, given) for code, given in values.items()}


_DEMO = Goods("waterproof", "JK-10", "KIT-800", "SET-900", "GD-700")
_LUMA = Goods("eco_collection", "MH01", "24-WG080", "24-WG085_Group", "240-LV04")
_live_model = {}


def _stock_demo(shop, model):
    top = add_category(shop, _ROOT_CATEGORY, {"name": TOP, "is_active": True, "is_anchor": "1"})["id"]
    ids = {
        name: add_category(shop, top, {"name": name, "is_active": name != OLD})["id"] for name in (CAPS, OLD)
    }
    ids[TOP] = top
    for day, item in enumerate((each for each in ITEMS if each.sku.lower() not in shop.product_ids), 1):
        product = add_product(
            shop,
            item.sku,
            item.type_id,
            {code: str(value) for code, value in _DEMO.stored(item.values, model).items()},
            attribute_set_id=_CLOTHING_SET,
            created_at=f"2020-01-{day:02} 03:00:00",
            updated_at=f"2020-02-{28 if item.in_default_view else day:02} 03:00:00",
            _categories={ids[item.category]: 0} if item.category else {},
        )
        product["_values"][1] = item.in_default_view
        stock.set_quantity(shop, item.sku, "default", Decimal(item.quantity), in_stock=item.quantity > 0)


async def _stock_live(store, model):
    async def category(name, parent):
        found = await search_all(store.send, catalog.CATEGORIES, Criteria().where("name", name))
        body = {"category": {"name": name, "parent_id": parent, "is_active": name != OLD}}
        return (found[0] if found else await store.send(Route("POST", "categories", None)(body=body)))["id"]

    top = await category(TOP, _ROOT_CATEGORY)
    ids = {TOP: top, CAPS: await category(CAPS, top), OLD: await category(OLD, top)}
    for item in ITEMS:
        try:
            await store.send(catalog.PRODUCT(item.sku))
        except NotFound:
            await _create(store, item, _LUMA.stored(item.values, model), ids)


async def _create(store, item, values, category_ids):
    product = {name: values.pop(name) for name in _TOP_LEVEL if name in values}
    values["category_ids"] = [category_ids[item.category]] if item.category else []
    product |= {
        "sku": item.sku,
        "type_id": item.type_id,
        "attribute_set_id": _CLOTHING_SET,
        "custom_attributes": [{"attribute_code": code, "value": value} for code, value in values.items()],
        "extension_attributes": {
            "website_ids": [1],
            "stock_item": {"qty": item.quantity, "is_in_stock": item.quantity > 0},
        },
    }
    await store.send(Route("POST", "products", None)(body={"product": product}))
    if item.in_default_view:
        save = Route("PUT", "products/{sku}", None)
        await store.send(save(item.sku, body={"product": item.in_default_view}, scope="default"))


@pytest.fixture
async def goods(store, server):
    if store.demo:
        _stock_demo(store.demo.shop, server.runtime.model)
        server.configure(model=await store.model())
        return _DEMO
    if not _live_model:
        await _stock_live(store, server.runtime.model)
        async with store.client() as fresh:
            _live_model["with goods"] = await fetch_model(fresh)
    server.configure(model=_live_model["with goods"])
    return _LUMA


@pytest.fixture
def sent(monkeypatch):
    """The path of each request that this process sends to the store, on a real store too."""
    paths, send = [], client.StoreClient.send

    async def noting(self, request, actor=None):
        paths.append(request.path)
        return await send(self, request, actor)

    monkeypatch.setattr(client.StoreClient, "send", noting)
    return paths
