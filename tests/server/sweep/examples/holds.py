from tests.server.sweep.examples import Example, example


@example()
async def hold_order(shop):
    order = await shop.order()
    return Example({"order": order["increment_id"]}, lambda: shop.again(order))


@example()
async def unhold_order(shop):
    order = await shop.order()
    await shop.send("POST", "orders/{}/hold", order["entity_id"])
    return Example({"order": order["increment_id"]}, lambda: shop.again(order))
