from tests.server.sweep.examples import Example, example

TRACK = {"carrier_code": "ups", "tracking_number": "1Z0001"}


def orders_and_shipments(shop, *orders):
    async def look():
        return [
            (await shop.again(each), await shop.search("shipments", order_id=each["entity_id"]))
            for each in orders
        ]

    return look


async def shipped(shop, *tracks):
    order = await shop.order()
    await shop.send("POST", "order/{}/ship", order["entity_id"], body={"tracks": tracks})
    (shipment,) = await shop.search("shipments", order_id=order["entity_id"])
    return {"shipment": shipment["increment_id"]}, orders_and_shipments(shop, order)


@example()
async def create_shipment(shop):
    order = await shop.order()
    arguments = {"items": [{"sku": shop.sku, "qty": 2}], "tracks": [TRACK], "notify": True}
    return Example({"order": order["increment_id"], **arguments}, orders_and_shipments(shop, order))


@example()
async def bulk_ship_orders(shop):
    orders = [await shop.order(), await shop.order(invoiced=True)]
    rows = [{"order": each["increment_id"], "tracking_number": f"1Z{each['entity_id']}"} for each in orders]
    return Example({"rows": rows, "carrier_code": "ups"}, orders_and_shipments(shop, *orders))


@example()
async def add_shipment_track(shop):
    shipment, look = await shipped(shop)
    return Example(shipment | TRACK, look)


@example()
async def delete_shipment_track(shop):
    shipment, look = await shipped(
        shop, {"carrier_code": "parcelco", "track_number": "PC-1", "title": "ParcelCo"}
    )
    return Example(shipment | {"tracking_number": "PC-1"}, look, renumbered=("entity_id", "created_at"))
