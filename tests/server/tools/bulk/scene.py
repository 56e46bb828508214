"""Shorthand for the tests of bulk_update_products."""

from datetime import datetime, timedelta

from server.demo.subjects import stock
from server.demo.subjects.products import add_product
from server.magento.request import graphql_query
from tests.server.changes.scene import reaches

TOOL = "bulk_update_products"
_PRICE = """query ($sku: String) { products(filter: {sku: {eq: $sku}}) {
    items { stock_status price_range { minimum_price { final_price { value } } } } } }"""
_LISTED = """query ($sku: String, $from: String, $to: String) {
    products(filter: {sku: {eq: $sku}, price: {from: $from, to: $to}}) { items { sku } } }"""


def day(server, ahead=0):
    return str(datetime.now(server.runtime.model.zone()).date() + timedelta(days=ahead))


async def shopper_pays(shop, sku):
    """On the product's page, having checked that the price index agrees. None if it is not on offer."""
    items = (await shop.store.send(graphql_query(_PRICE, {"sku": sku}, "default")))["products"]["items"]
    if not items or items[0]["stock_status"] != "IN_STOCK":
        return None
    price = items[0]["price_range"]["minimum_price"]["final_price"]["value"]
    bounds = {"sku": sku, "from": f"{price - 0.02:.2f}", "to": f"{price + 0.02:.2f}"}
    assert (await shop.store.send(graphql_query(_LISTED, bounds, "default")))["products"]["items"]
    return price


async def set_price(shop, sku, price):
    await shop.send(
        "POST", "products/base-prices", body={"prices": [{"sku": sku, "price": price, "store_id": 0}]}
    )


async def set_quantity(shop, sku, quantity, in_stock=True):
    item = {"sku": sku, "source_code": "default", "quantity": quantity, "status": int(in_stock)}
    await shop.send("POST", "inventory/source-items", body={"sourceItems": [item]})


async def quantity_of(shop, sku):
    return (await shop.get("stockItems/{}", sku))["qty"]


async def finished(assistant, preview):
    """Confirm it, and wait however busy the machine is."""
    await assistant.confirm(preview)
    ends = ("applied", "partly_applied", "failed", "cancelled", "unchanged")
    return await reaches(assistant, preview["plan_id"], *ends)


async def applied(assistant, tool=TOOL, /, **arguments):
    outcome = await finished(assistant, await assistant.preview(tool, **arguments))
    assert outcome["status"] == "applied", outcome
    return outcome


async def undone(assistant, outcome):
    return await applied(assistant, "undo_change", change_id=outcome["change_id"])


def changes_in(outcome):
    return {
        row["row"]: {
            each["field"]: (each.get("before"), each.get("after")) for each in row.get("changes", ())
        }
        for row in outcome["rows"]
    }


def stock_demo(demo, *skus):
    """Simple products at 10.00, with 5 of each."""
    for sku in skus:
        add_product(demo.shop, sku, "simple", {"name": sku, "price": "10.000000"})
        stock.set_quantity(demo.shop, sku, "default", 5, in_stock=True)
    return list(skus)


def many(demo, count):
    return stock_demo(demo, *(f"M-{number:04}" for number in range(count)))


def held(demo, sku, code="price", view=0):
    return demo.shop.products[demo.shop.product_ids[sku.lower()]]["_values"].get(view, {}).get(code)


def posts_to(ending):
    return lambda request: request.method == "POST" and request.path.endswith(ending)
