"""Products and order histories for the tests of orders and shipments, on the demo store and a real one."""

from decimal import Decimal

from server.demo.subjects import stock
from server.demo.subjects.products import add_product, product_by_sku
from server.magento.errors import NotFound
from tests.support.shop import unique

_SPLIT_BUNDLE = "ZS-SPLIT"  # a real store keeps it for the next run


def named(order):
    return {"order": order["increment_id"]}


def changed(outcome):
    return {each["field"]: (each.get("before"), each.get("after")) for each in outcome["changes"]}


def said(outcome):
    return " ".join([*outcome["effects"], *outcome["warnings"]])


def counts(order, counter):
    return [line[f"qty_{counter}"] for line in order["items"]]


def so_many(order, *quantities):
    """Of the order's lines, in turn."""
    pairs = zip(order["items"], quantities, strict=False)
    return [{"order_item_id": line["item_id"], "qty": qty} for line, qty in pairs if qty]


async def invoice(shop, order, *quantities):
    body = {"capture": True, "items": so_many(order, *quantities)}
    await shop.send("POST", "order/{}/invoice", order["entity_id"], body=body)


async def refund(shop, order, *quantities):
    body = {"items": so_many(order, *quantities), "arguments": {"shipping_amount": 0}}
    await shop.send("POST", "order/{}/refund", order["entity_id"], body=body)


async def ship(shop, order, *quantities, **more):
    body = {"items": so_many(order, *quantities), **more}
    return await shop.get(
        "shipment/{}", await shop.send("POST", "order/{}/ship", order["entity_id"], body=body)
    )


async def comment(shop, order, text, **more):
    body = {"statusHistory": {"comment": text, "status": order["status"], **more}}
    await shop.send("POST", "orders/{}/comments", order["entity_id"], body=body)


async def shipments_of(shop, order):
    return await shop.search("shipments", order_id=order["entity_id"])


async def configurable(shop, qty):
    """An item for `shop.order`."""
    sku = "JK-10" if shop.store.demo else "MH01"
    options = (await shop.get("products/{}", sku))["extension_attributes"]["configurable_product_options"]
    chosen = [
        {"option_id": each["attribute_id"], "option_value": each["values"][0]["value_index"]}
        for each in options
    ]
    return sku, qty, {"configurable_item_options": chosen}


async def bundle(shop, qty, *, separately=False):
    """An item for `shop.order`: a bundle that is priced by its parts."""
    sku = "KIT-800" if shop.store.demo else _SPLIT_BUNDLE if separately else "24-WG080"
    if separately and shop.store.demo:
        product_by_sku(shop.store.demo.shop, sku)["_values"][0]["shipment_type"] = "1"
    try:
        product = await shop.get("products/{}", sku)
    except NotFound:
        product = await _add_split_bundle(shop)
    chosen = [
        {"option_id": option["option_id"], "option_qty": link["qty"], "option_selections": [int(link["id"])]}
        for option in product["extension_attributes"]["bundle_product_options"]
        for link in option["product_links"][:1]
    ]
    return sku, qty, {"bundle_options": chosen}


async def own_product(shop, quantity, *, managed=True, type_id="simple"):
    """The SKU of a new product, whose stock no other test moves."""
    sku = unique("ZS-")
    if demo := shop.store.demo:
        values = {"name": sku, "price": "10", "status": "1", "visibility": "4"}
        product = add_product(demo.shop, sku, type_id, values)
        stock.set_quantity(demo.shop, sku, "default", Decimal(quantity), in_stock=True)
        demo.shop.stock_items[product["id"]]["manage_stock"] = managed
        return sku
    item = {"qty": quantity, "is_in_stock": True, "manage_stock": managed, "use_config_manage_stock": False}
    await _add_product(shop, sku, type_id, price=10, extension_attributes={"stock_item": item})
    return sku


async def set_on_hand(shop, sku, quantity, source="default", status=1):
    item = {"sku": sku, "source_code": source, "quantity": quantity, "status": status}
    await shop.send("POST", "inventory/source-items", body={"sourceItems": [item]})


async def on_hand(shop, sku):
    return {
        each["source_code"]: each["quantity"] for each in await shop.search("inventory/source-items", sku=sku)
    }


async def serve_from_two_sources(server, demo):
    """The demo store's first website gets the second one's stock: Leipzig, and after it Porto."""
    demo.shop.sources["porto"] = demo.shop.sources["leipzig"] | {
        "source_code": "porto",
        "name": "Porto Depot",
    }
    demo.shop.stocks[1]["_websites"] = []
    demo.shop.stocks[2].update(_websites=["base", "europe"], _sources=["leipzig", "porto"])
    server.configure(model=await server.store.model())


async def _add_product(shop, sku, type_id, **more):
    product = {"sku": sku, "name": sku, "type_id": type_id, "attribute_set_id": 4, "status": 1, **more}
    product["extension_attributes"]["website_ids"] = [1]
    return await shop.send("POST", "products", body={"product": product})


async def _add_split_bundle(shop):
    options = [
        {
            "title": sku,
            "required": True,
            "type": "radio",
            "position": qty,
            "product_links": [{"sku": sku, "qty": qty, "is_default": True, "can_change_quantity": 0}],
        }
        for qty, sku in enumerate((shop.sku, shop.other_sku), 1)
    ]
    settings = {"price_type": "0", "sku_type": "0", "price_view": "0", "shipment_type": "1"}
    return await _add_product(
        shop,
        _SPLIT_BUNDLE,
        "bundle",
        custom_attributes=[{"attribute_code": code, "value": value} for code, value in settings.items()],
        extension_attributes={"bundle_product_options": options, "stock_item": {"is_in_stock": True}},
    )
